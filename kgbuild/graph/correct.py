"""Applies corrections within the merge: to entities before findings are made, then to findings."""

import re
from collections.abc import Iterator

import duckdb

from kgbuild.graph.corrections import Correction, Corrections
from kgbuild.graph.identities import Identities, Variant, lookups
from kgbuild.graph.tables import load_table
from kgbuild.knowledge.dates import date_in
from kgbuild.ontology.terms import local_name

WRONG = "marked wrong by a correction"

_VARIANTS = """
    CREATE TABLE variants AS
    SELECT row_number() OVER (ORDER BY term, type, label, names, linked, key) AS id, * FROM (
        SELECT term, type, label, names, linked, if(datatype = '', key, NULL) AS key,
            ends_with(term, '.' || content[:10]) AS is_local, count(*)
        FROM named WHERE term IS NOT NULL GROUP BY ALL
    )"""
_RENAME = """
    UPDATE named n
    SET term = r.term, type = r.type, label = r.label, names = r.names, linked = r.linked
    FROM variants v JOIN renamed r USING (id)
    WHERE n.term = v.term AND n.type = v.type AND n.label = v.label AND n.names = v.names
        AND n.linked = v.linked AND n.key = v.key"""
# A symmetric property is either written one way only, or both ways from one relation.
_SYMMETRIC = """
    SELECT predicate FROM rules GROUP BY relation, predicate
    HAVING bool_or(one_way) OR count(DISTINCT flip) = 2"""
_IS_WRONG = """f.reason IS NULL
    AND f.subject = w.subject AND f.predicate = w.predicate AND f.object = w.object"""
# For refuted.py. Each end is the IRIs, values and names that a rule's cell can mean.
_DENIALS = "line INT, subjects TEXT[], relation TEXT, predicate TEXT, label TEXT, objects TEXT[]"
_REWRITTEN_DATE = re.compile(r"\d{1,4}[/.]\d{1,2}[/.]\d{1,4}|(\d{1,2}-)?[A-Za-z]{3}-\d{2,4}")


def correct_entities(
    db: duckdb.DuckDBPyConnection, corrections: Corrections, base: str
) -> Identities:
    """Edit `named`. Parting comes first, so that a parted entity can then be joined."""
    variants = _variants(db, corrections) if corrections.rows else []
    identities = Identities(variants, base)
    said = [(row, text) for row in corrections.of("different") for text in identities.part(row)]
    said += [(row, text) for row in corrections.of("same") for text in identities.join(row)]
    _report(db, corrections, said)
    if rows := [(v.id, v.term, v.type, v.label, v.names, v.linked) for v in variants if v.key]:
        columns = "id BIGINT, term TEXT, type TEXT, label TEXT, names TEXT[], linked BOOL"
        load_table(db, "renamed", columns, rows)
        db.execute(_RENAME)
    return identities


def correct_findings(
    db: duckdb.DuckDBPyConnection, corrections: Corrections, identities: Identities
) -> None:
    """Give each finding of a wrong fact its reason, by which it is left out and counted."""
    load_table(db, "denials", _DENIALS, [])
    if not (rows := corrections.of("wrong")):
        return
    labels = db.execute("SELECT iri, label FROM predicates").fetchall()
    symmetric = {predicate for (predicate,) in db.execute(_SYMMETRIC).fetchall()}
    predicates = {
        row: [p for p, label in labels if names_relation(row.relation, p, label)] for row in rows
    }
    triples = [
        (row.line, *triple)
        for row in rows
        for predicate in predicates[row]
        for triple in _triples(row, predicate, predicate in symmetric, identities)
    ]
    label_of, denials = dict(labels), []
    for row in rows:
        subjects, objects = _meanings(row.subject, identities), _meanings(row.object, identities)
        for predicate in predicates[row] or [""]:
            relation = row.relation, predicate, label_of.get(predicate, "")
            denials.append((row.line, subjects, *relation, objects))
            if predicate in symmetric:
                denials.append((row.line, objects, *relation, subjects))
    load_table(db, "denials", _DENIALS, denials)
    load_table(db, "wrong", "line INT, subject TEXT, predicate TEXT, object TEXT", triples)
    matches = db.execute(f"SELECT DISTINCT line FROM wrong w JOIN findings f ON {_IS_WRONG}")
    matched = {line for (line,) in matches.fetchall()}
    db.execute(f"UPDATE findings f SET reason = ? FROM wrong w WHERE {_IS_WRONG}", [WRONG])
    missed = [row for row in rows if row.line not in matched]
    _report(db, corrections, [(r, _why_not(r, predicates[r], identities)) for r in missed])


def _variants(db: duckdb.DuckDBPyConnection, corrections: Corrections) -> list[Variant]:
    """Of the entities that some rule may mean. The others only stream past."""
    wanted = {key for r in corrections.rows for key in lookups(r.subject) | lookups(r.object)}
    db.execute(_VARIANTS)
    db.execute("SELECT term, list_append(names, label) FROM variants")
    terms = {
        term
        for batch in iter(lambda: db.fetchmany(2048), [])
        for term, names in batch
        if term in wanted or any(lookups(name) & wanted for name in set(names))
    }
    load_table(db, "meant", "term TEXT", [[term] for term in terms])
    rows = db.execute("SELECT * FROM variants SEMI JOIN meant USING (term) ORDER BY id").fetchall()
    return [Variant(*row) for row in rows]


def names_relation(written: str, iri: str, label: str) -> bool:
    """By IRI, by id ("P19", "wdt:P19"), or by label, also as Neo4j writes it (PLACE_OF_BIRTH)."""

    def words(text: str) -> list[str]:
        return re.findall(r"[^\W_]+", text.casefold())

    by_id = written.rpartition(":")[2].casefold() == local_name(iri).casefold()
    return written == iri or by_id or words(written) == words(label)


def _meanings(name: str, identities: Identities) -> list[str]:
    called = identities.called(name, aliases=True)
    meanings = {variant.term for variant in called}
    if not any(variant.parted for variant in called):  # those answer to one spelling alone
        meanings |= lookups(name)
    if date := date_in(name):
        meanings.add(date[0])
    return sorted(meanings)


def _triples(
    row: Correction, predicate: str, symmetric: bool, identities: Identities
) -> Iterator[tuple[str, str, str]]:
    objects = {variant.term for variant in identities.called(row.object, aliases=True)}
    if date := date_in(row.object):  # a spreadsheet may have rewritten it
        objects.add(date[0])
    for subject in {variant.term for variant in identities.called(row.subject, aliases=True)}:
        for object_ in objects:
            yield subject, predicate, object_
            if symmetric:
                yield object_, predicate, subject


def _why_not(row: Correction, predicates: list[str], identities: Identities) -> str:
    if not predicates:
        return f'the ontology has no relation "{row.relation}" that the model finds'
    for name in (row.subject, row.object):
        if identities.called(name, aliases=True) or date_in(name):
            continue
        if _REWRITTEN_DATE.fullmatch(name):
            return (
                f'no date is written "{name}". Write <YYYY-MM-DD>, which spreadsheets leave alone'
            )
        return f'no entity or value is called "{name}"'
    return f'the graph has no fact "{row.subject}", "{row.relation}", "{row.object}"'


def _report(
    db: duckdb.DuckDBPyConnection, corrections: Corrections, said: list[tuple[Correction, str]]
) -> None:
    rows = [(row.line, f"{corrections.file}, line {row.line}: {text}.") for row, text in said]
    load_table(db, "unmatched_rules", "line INT, message TEXT", rows)
