"""The merged graph, as streams in a stable order. Writers read nothing else."""

import json
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import duckdb

from kgbuild.records.facts import Evidence, Fact, Node, Predicate, Value

_NODE = "{0}.iri, {0}.label, {0}.type, {0}.type_iri, {0}.aliases"
_KEY = "subject, predicate, object, datatype"
# DuckDB shares its memory among all the joins and sorts of a query, and with too many it fails
# instead of spilling. So each of these is a step of its own.
_FACTS = f"""SELECT f.subject, s.label, s.type, s.type_iri, s.aliases, f.predicate,
        {_NODE.format("o")}, f.object, f.datatype, f.object_label, f.confidence, f.support, f.known
    FROM facts f JOIN nodes s ON s.iri = f.subject
    LEFT JOIN nodes o ON o.iri = if(f.datatype = '', f.object, NULL)"""
_BEST = f"""FROM evidence SELECT *, row_number() OVER (
        PARTITION BY {_KEY} ORDER BY confidence DESC, doc, subject_start, object_start
    ) AS rank QUALIFY {{0}} = 0 OR rank <= {{0}}"""
_PLACED = f"""SELECT {_KEY}, rank, source, document, start, "end", text, subject_start, subject_end,
        object_start, object_end, confidence,
        nullif(len(list_filter(pages, lambda page: page <= start)), 0) AS page, fields,
        title, date, url, subject_name, object_name
    FROM {{0}} JOIN documents USING (doc)"""
_JOINED = f"""SELECT f.*, e.* EXCLUDE ({_KEY}) FROM {{0}} f LEFT JOIN {{1}} e USING ({_KEY})"""


@dataclass(frozen=True)
class Graph:
    """Over the tables that a merge leaves: documents, evidence, namings, nodes and facts."""

    db: duckdb.DuckDBPyConnection
    base: str

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> Iterator[tuple[Any, ...]]:
        """Stream any query. Several streams may be open at once."""
        with self.db.cursor() as cursor:
            cursor.execute(sql, parameters)
            while batch := cursor.fetchmany(2048):
                yield from batch

    def count(self, table: str) -> int:
        return int(next(self.rows(f"SELECT count(*) FROM {table}"))[0])

    def predicates(self) -> list[Predicate]:
        """Those that some fact uses."""
        used = "WHERE iri IN (SELECT predicate FROM facts) GROUP BY iri ORDER BY iri"
        return [
            Predicate(*row) for row in self.rows(f"SELECT iri, min(label) FROM predicates {used}")
        ]

    def nodes(self) -> Iterator[Node]:
        """By IRI, in code point order."""
        return map(_node, self.rows(f"SELECT {_NODE.format('n')} FROM nodes n ORDER BY iri"))

    def facts(self, max_evidence: int = 0) -> Iterator[Fact]:
        """By subject, predicate and object. A `max_evidence` of 0 keeps all evidence."""
        predicates = {predicate.iri: predicate for predicate in self.predicates()}
        rows = self._fact_rows(max_evidence)
        for _, group in groupby(rows, lambda row: (row[0], row[5], row[11], row[12])):
            some = list(group)
            row = some[0]
            yield Fact(
                _node(row[:5]),
                predicates[row[5]],
                Value(*row[11:14]) if row[12] else _node(row[6:11]),
                confidence=row[14],
                support=row[15],
                known=row[16],
                evidence=tuple(_evidence(*r[18:]) for r in some if r[17] is not None),
            )

    def _fact_rows(self, max_evidence: int) -> Iterator[tuple[Any, ...]]:
        facts, best, placed, joined = names = [f"step_{uuid.uuid4().hex}" for _ in range(4)]
        steps = (
            _FACTS,
            _BEST.format(max_evidence),
            _PLACED.format(best),
            _JOINED.format(facts, placed),
        )
        with self.db.cursor() as cursor:
            for name, step in zip(names, steps, strict=True):
                cursor.execute(f"CREATE TABLE {name} AS {step}")
            cursor.execute(f"DROP TABLE {facts}; DROP TABLE {best}; DROP TABLE {placed}")
            yield from self.rows(f"FROM {joined} ORDER BY {_KEY}, rank")
            cursor.execute(f"DROP TABLE {joined}")

    def dropped(self) -> dict[str, int]:
        """Confident findings that are not in the graph, by reason."""
        by_reason = "WHERE reason IS NOT NULL GROUP BY reason ORDER BY reason"
        joined = "FROM findings JOIN documents USING (content)"
        return dict(self.rows(f"SELECT reason, count(*) {joined} {by_reason}"))


def _node(row: Sequence[Any]) -> Node:
    return Node(row[0], row[1], row[2], row[3], tuple(row[4]))


def _evidence(source: str, document: str, start: int, end: int, text: str, *rest: Any) -> Evidence:
    *spans, confidence, page, fields, title, date, url, subject_name, object_name = rest
    return Evidence(
        source,
        document,
        start,
        end,
        text,
        (spans[0], spans[1]),
        (spans[2], spans[3]),
        confidence,
        page,
        json.loads(fields) if fields else {},
        title,
        date,
        url,
        subject_name and tuple(subject_name),
        object_name and tuple(object_name),
    )
