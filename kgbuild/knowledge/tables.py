"""Reads term lists, tables of triples and K-BERT's .spo files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import IO

from kgbuild.errors import KgbuildError
from kgbuild.knowledge.rows import Row, decode, read_rows
from kgbuild.knowledge.triples import (
    ALIAS,
    CELL,
    DEFINITION,
    LABEL,
    STRING,
    TERM,
    TYPE,
    XSD,
    Triple,
    iri_for,
    typed,
    words_of,
)

SUFFIXES = (".csv", ".tsv", ".txt", ".spo")

Columns = dict[str, list[int]]

# The headings of each column, best first.
_TRIPLE_HEADINGS = {
    "subject": "subject, head, source, from, s",
    "predicate": "predicate, relation, relationship, property, p, type",
    "object": "object, tail, target, to, o",
}
_TERM_HEADINGS = {
    "id": "id, iri, uri, identifier, term id, concept id, curie, code",
    "label": "label, preferred label, pref label, preflabel, name, term, preferred name, symbol",
    "type": "type, class, category, entity type",
    "description": "description, definition",
}
_SYNONYM_HEADING = re.compile(r"(synonyms?|alias(es)?|alt(ernative)? ?(label|name)s?) ?\d*")
_TITLE_ROWS = 20
_CODE = re.compile(r"(?:[A-Za-z]+:[A-Z]?|[QP])?\d+")  # Q42, MESH:D001241: an id, and no name
_LITERALS = {
    XSD + "date": re.compile(r"\d{4}-\d\d-\d\d"),
    XSD + "gYearMonth": re.compile(r"\d{4}-\d\d"),
    XSD + "decimal": re.compile(r"-?\d+\.\d+"),
}
_TYPE_WORDS = ("rdf type", "type", "a")


def read_table(file: IO[bytes], name: str, suffix: str, base: str) -> Iterator[Triple]:
    text = decode(file, name)
    for delimiter in "\t" if suffix == ".spo" else "\t,;|":
        rows = read_rows(text, name, delimiter, quoted=suffix != ".spo")
        if header := _find_header(rows, 1 if suffix == ".spo" else _TITLE_ROWS):
            cells, columns = header
            if "subject" in columns:
                return _triples(_records(rows, cells, columns, name), name, base)
            return _terms(_records(rows, cells, columns, name), name, base)
    first = next(read_rows(text, name, "\t", quoted=False), (1, []))
    if suffix != ".spo" and len(first[1]) != len(_TRIPLE_HEADINGS):
        raise KgbuildError(
            f"{name}, line {first[0]}: found no header that names the columns.\n"
            "A term list starts with id,label,type,synonyms (only label is required), and a "
            "table of triples with subject,predicate,object."
        )
    columns = {column: [index] for index, column in enumerate(_TRIPLE_HEADINGS)}
    rows = read_rows(text, name, "\t", quoted=False)
    return _triples(_records(rows, list(columns), columns, name), name, base)


def _find_header(rows: Iterator[Row], within: int) -> tuple[list[str], Columns] | None:
    with suppress(KgbuildError):  # quotes look broken under the wrong delimiter
        for position, (_, cells) in enumerate(islice(rows, within)):
            headings = [words_of(cell) for cell in cells]
            columns = _columns(headings, _TRIPLE_HEADINGS)
            if len(columns) == len(_TRIPLE_HEADINGS):
                return cells, columns
            columns = _columns(headings, _TERM_HEADINGS)
            synonyms = [i for i, words in enumerate(headings) if _SYNONYM_HEADING.fullmatch(words)]
            # A lone "name" further down, or between two other cells, is a triple's predicate.
            alone = position == 0 and (len(cells), columns.get("label")) != (3, [1])
            if "label" in columns and (len(columns) > 1 or synonyms or alone):
                return cells, columns | {"synonyms": synonyms}
    return None


def _columns(headings: list[str], known: dict[str, str]) -> Columns:
    found = {
        column: [headings.index(word) for word in words.split(", ") if word in headings][:1]
        for column, words in known.items()
    }
    return {column: indexes for column, indexes in found.items() if indexes}


def _records(
    rows: Iterator[Row], header: list[str], columns: Columns, name: str
) -> Iterator[tuple[int, dict[str, str]]]:
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise KgbuildError(
                f"{name}, line {line}: {len(cells)} cells, but the table has {len(header)} "
                "columns.\nPut quotes around a cell that holds the delimiter."
            )
        if cells != header:  # files that were joined repeat it
            cells += [""] * (len(header) - len(cells))
            yield line, {key: "|".join(cells[i] for i in at) for key, at in columns.items()}


def _triples(
    records: Iterator[tuple[int, dict[str, str]]], name: str, base: str
) -> Iterator[Triple]:
    for line, record in records:
        if empty := [column for column, cell in record.items() if not cell]:
            raise KgbuildError(
                f"{name}, line {line}: the {empty[0]} is missing.\n"
                "Each row needs a subject, a predicate and an object."
            )
        subject, predicate, end = record["subject"], record["predicate"], record["object"]
        start, verb = iri_for(subject, base), iri_for(predicate, base)
        yield from _named(subject, start)
        yield from _named(predicate, verb)
        words = words_of(re.split("[#/]", predicate)[-1])
        if words in ("label", "rdfs label", "name"):
            yield Triple(start, LABEL, end, STRING)
        elif _SYNONYM_HEADING.fullmatch(words.removeprefix("skos ")):
            yield Triple(start, ALIAS, end, STRING)
        elif datatype := next((iri for iri, form in _LITERALS.items() if form.fullmatch(end)), ""):
            yield Triple(start, verb, end, datatype)
        else:
            yield Triple(start, TYPE if words in _TYPE_WORDS else verb, iri_for(end, base))
            yield from _named(end, iri_for(end, base))


def _named(cell: str, iri: str) -> Iterator[Triple]:
    if cell != iri and not _CODE.fullmatch(cell):
        yield Triple(iri, CELL, cell.replace("_", " "), STRING)


def _terms(records: Iterator[tuple[int, dict[str, str]]], name: str, base: str) -> Iterator[Triple]:
    for line, record in records:
        if empty := [column for column in ("label", "id") if record.get(column) == ""]:
            raise KgbuildError(
                f"{name}, line {line}: the {empty[0]} is missing.\nFill it in, or remove the row."
            )
        term = iri_for(record.get("id", record["label"]), base)
        yield Triple(term, LABEL, record["label"], STRING)
        yield Triple(term, TYPE, TERM)
        for kind in _split(record.get("type", ""), commas=False):
            yield from typed(term, kind, base)
        for synonym in _split(record["synonyms"], commas=True):
            yield Triple(term, ALIAS, synonym, STRING)
        if record.get("description"):
            yield Triple(term, DEFINITION, record["description"], STRING)


def _split(cell: str, commas: bool) -> list[str]:
    """Commas separate only where nothing else does, and never in "1,2-diol"."""
    parts = re.split(r"[|;\n]", cell)
    if commas and len(parts) == 1:
        parts = re.split(r"(?<!\d),|,(?!\d)", cell)
    return [part.strip() for part in parts if part.strip()]
