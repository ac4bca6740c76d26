"""The graph that a merge gives, as streams of records in a stable order."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from kgbuild.graph.corrections.apply import Corrector
from kgbuild.graph.rows import (
    BEST_FIRST,
    FACT_STEPS,
    KEY,
    PAGE,
    Triples,
    entity_from,
    fact_from,
    node_from,
    triples_from,
)
from kgbuild.graph.sql import Database, script
from kgbuild.graph.stream import Stream
from kgbuild.records.analysis import REFERENCE, ROLE
from kgbuild.records.facts import Fact, Node, Predicate
from kgbuild.records.period import Period

_ACCOUNT_STEPS = """
CREATE TABLE {id} AS
SELECT subject AS iri, NULL::BIGINT AS doc FROM facts
UNION ALL SELECT object, NULL FROM facts WHERE datatype = ''
UNION ALL SELECT DISTINCT iri, doc FROM namings;

CREATE OR REPLACE TABLE {id} AS
SELECT iri, count(*) - count(doc) AS facts, count(doc) AS documents FROM {id} GROUP BY iri;
CREATE OR REPLACE TABLE {id} AS FROM nodes JOIN {id} USING (iri);
CREATE OR REPLACE TABLE {id} AS
FROM {id} LEFT JOIN (SELECT DISTINCT * FROM decisions) USING (iri)"""


class MergedDocument(NamedTuple):
    corpus: str  # its digest
    source: str  # its short name
    id: str
    copy: int  # over 1 where an earlier record has the same id, so that `id` ends in "#2"
    content: str
    date: str | None
    words: int
    mentions: int  # of names
    left_out: list[dict[str, Any]]  # each has a reason and a count


class Decision(NamedTuple):
    iri: str  # of the entity that was joined, or from which this one was parted
    reason: str


class Account(NamedTuple):
    """An entity, how many facts and documents name it, and how it came to be one."""

    node: Node
    facts: int
    documents: int
    decisions: list[Decision]


class Naming(NamedTuple):
    """One document's own label for an entity, and the IRI that resolution joined into it."""

    iri: str
    label: str
    joined: str | None
    reason: str | None
    source: str
    document: str


class Reading(NamedTuple):
    """Sums over the documents."""

    words: int
    repeated: int  # those whose `copy` is over 1
    left_out: dict[str, int]  # by reason


class Totals(NamedTuple):
    facts: int
    entities: int
    documents: int


@dataclass(frozen=True)
class Graph:
    db: Database  # the merge's tables, which nothing outside this package reads
    base: str
    sources: Mapping[str, str]  # each corpus's short name, by its digest
    corrector: Corrector
    period: Period

    def totals(self) -> Totals:
        return Totals(*map(self.db.count, ("facts", "nodes", "documents WHERE doc > 0")))

    def documents(self) -> Iterator[MergedDocument]:
        query = f"""SELECT corpus, source, document, copy, content, date, words,
            len(list_filter(mentions, lambda m: m.type NOT IN ('{REFERENCE}', '{ROLE}'))),
            counts FROM documents JOIN results USING (content) ORDER BY doc"""
        return map(MergedDocument._make, self.db.rows(query))

    def reading(self) -> Reading:
        read = "FROM documents JOIN scored USING (content)"
        [(words, repeated)] = self.db.execute(f"SELECT sum(words), count_if(copy > 1) {read}")
        query = f"SELECT c.reason, sum(c.count) FROM (SELECT unnest(counts) c {read}) GROUP BY ALL"
        return Reading(words or 0, repeated or 0, dict(self.db.rows(query)))

    def used_sources(self) -> list[str]:
        query = "SELECT DISTINCT source FROM documents WHERE doc > 0 ORDER BY source"
        return [source for (source,) in self.db.rows(query)]

    def has_dates(self) -> bool:
        return self.db.count("documents WHERE date != ''") > 0

    def entity_kinds(self) -> list[tuple[str, str | None, bool, bool]]:
        """Each distinct namespace and class, and whether with aliases, and with other IRIs."""
        return self.db.execute(
            """SELECT DISTINCT regexp_extract(iri, '(?s)^.*[/#:]'), type_iri, len(aliases) > 0,
                coalesce(len(same_as) > 0, false) FROM nodes"""
        )

    def left_out(self) -> dict[str, int]:
        """The documents that the period leaves out, by reason."""
        query = "SELECT reason, count(*) FROM absent WHERE reason IS NOT NULL GROUP BY reason"
        return dict(self.db.rows(query))

    def is_partial(self) -> bool:
        """Whether a period, or a document's failure, may hide facts."""
        return bool(self.period or self.db.count("absent"))

    def listed_corpora(self) -> set[str]:
        """Those that have a document, within the period or outside it."""
        query = "SELECT corpus FROM documents UNION SELECT corpus FROM absent WHERE reason NOT NULL"
        return {corpus for (corpus,) in self.db.rows(query)}

    def field_names(self) -> list[str]:
        query = "SELECT DISTINCT unnest(json_keys(fields)) FROM documents ORDER BY 1"
        return [name for (name,) in self.db.rows(query)]

    def predicates(self) -> list[Predicate]:
        """Those that some fact uses."""
        query = """SELECT iri, min(label) FROM predicates
            WHERE iri IN (SELECT predicate FROM facts) GROUP BY iri ORDER BY iri"""
        return [Predicate(*row) for row in self.db.rows(query)]

    def datatypes(self) -> set[str]:
        return {name for (name,) in self.db.rows("SELECT DISTINCT datatype FROM facts")} - {""}

    def count_conflicts(self) -> int:
        return self.db.count("facts WHERE conflict")

    def has_qualifiers(self) -> bool:
        return self.db.count("facts WHERE qualifiers IS NOT NULL") > 0

    def entities(self) -> Stream[Node]:
        """By IRI, in code point order."""
        return Stream(self.db, self.db.batches("FROM nodes ORDER BY iri"), 1, entity_from)

    def accounts(self) -> Iterator[Account]:
        """By IRI."""
        table = f"step_{uuid.uuid4().hex}"
        self.db.execute(_ACCOUNT_STEPS.format(id=table))
        for _, group in groupby(
            self.db.rows(f"FROM {table} ORDER BY iri, other, reason"), itemgetter(0)
        ):
            rows = list(group)
            decisions = [Decision(*row[-2:]) for row in rows if row[-1]]
            yield Account(node_from(rows[0]), rows[0][-4], rows[0][-3], decisions)
        self.db.execute(f"DROP TABLE {table}")

    def other_namings(self) -> Iterator[Naming]:
        """Where a document has an entity under another label or IRI than the graph has."""
        query = """SELECT n.iri, n.label, other, reason, source, document
            FROM (SELECT doc, iri, label, unnest(coalesce(same_as, [NULL])) AS own FROM namings) n
            JOIN nodes USING (iri) LEFT JOIN decisions d ON d.iri = n.iri AND other = own
                AND reason LIKE 'joined: %' AND reason != 'joined: a correction'
            JOIN documents USING (doc) WHERE n.label != nodes.label OR other IS NOT NULL
            ORDER BY ALL"""
        return map(Naming._make, self.db.rows(query))

    def triples(self) -> Stream[Triples]:
        """Each entity with the predicate, object and datatype (or "") of each fact about it."""
        query = f"SELECT nodes.*, {KEY} FROM nodes LEFT JOIN facts ON subject = iri"
        return Stream(self.db, self.db.batches(f"{query} ORDER BY iri, {KEY}"), 1, triples_from)

    def facts(self, max_evidence: int = 0, limit: int = 0) -> Stream[Fact]:
        """By subject, predicate and object. `limit` keeps the best supported, and 0 keeps all."""
        best = f"(FROM facts ORDER BY support DESC, confidence DESC, {KEY} LIMIT {limit})"
        return self._facts(best if limit else "facts", most=max_evidence)

    def facts_by_spell(self) -> Stream[Fact]:
        """Of the evidence that gives the same spells, each fact has only the best."""
        best = f"QUALIFY row_number() OVER (PARTITION BY {KEY}, qualifiers {BEST_FIRST}) = 1"
        return self._facts("facts", best)

    def facts_among(self, table: str) -> Stream[Fact]:
        """Those that have a row in one of the merge's tables, with all their evidence."""
        among = f"SEMI JOIN {table} USING ({KEY})"
        return self._facts(f"(FROM facts {among})", among)

    def _facts(self, facts: str, choice: str = "", most: int = 0) -> Stream[Fact]:
        """`choice` is a clause that keeps some of the evidence."""
        table, kind = f"step_{uuid.uuid4().hex}", "TABLE" if choice else "VIEW"
        steps = FACT_STEPS.format(id=table, facts=facts, choice=choice, kind=kind, most=most)
        rows = self.db.batches(f"FROM {table} ORDER BY {KEY}, rank", steps, f"DROP TABLE {table}")
        return Stream(self.db, rows, 4, partial(fact_from, {p.iri: p for p in self.predicates()}))

    def dropped(self) -> dict[str, int]:
        """Confident findings that are not in the graph, by reason."""
        query = """SELECT reason, count(*) FROM findings JOIN documents USING (content)
            WHERE reason IS NOT NULL GROUP BY reason ORDER BY reason"""
        return dict(self.db.rows(query))

    @contextmanager
    def workspace(self) -> Iterator[Database]:
        """A database with nothing but the views of `streams.sql`. It spills as the merge does."""
        with self.db.connection.cursor() as cursor:
            cursor.execute("ATTACH ':memory:' AS workspace; USE workspace")
            try:
                cursor.execute(script("streams").format(merge=f'"{self.db.name}"', page=PAGE))
                yield Database(cursor, "workspace")
            finally:
                self.db.execute("DETACH workspace")
