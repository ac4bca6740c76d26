"""Reads term lists, tables of triples and K-BERT's .spo files."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import dropwhile
from typing import IO

from kgbuild.english.names import tidy
from kgbuild.errors import KgbuildError
from kgbuild.knowledge.dates import DayOrder, date_in, is_unclear
from kgbuild.knowledge.headings import (
    SYNONYM_HEADING,
    TRIPLE_HEADINGS,
    Columns,
    find_header,
    missed_ids,
)
from kgbuild.knowledge.rows import Row, decode, read_rows
from kgbuild.knowledge.triples import (
    ALIAS,
    CELL,
    DEFINITION,
    GIVEN_ID,
    LABEL,
    LISTED,
    MENTIONED,
    NOTE,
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
VERSION = 2  # raise it whenever the same table would give another index

Records = Iterator[tuple[int, dict[str, str]]]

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
    header, columns, body = _layout(text, name, suffix)
    if "subject" in columns:
        yield from _triples(lambda: _records(body(), header, columns, name), name, base)
        return
    if note := missed_ids(header, columns):
        yield Triple("", NOTE, f"{name}: {note}", STRING)
    yield from _terms(_records(body(), header, columns, name), name, base)


def _layout(
    text: IO[str], name: str, suffix: str
) -> tuple[list[str], Columns, Callable[[], Iterator[Row]]]:
    """The header, its columns, and a way to read the rows below it from their start."""
    for delimiter in "\t" if suffix == ".spo" else "\t,;|":
        rows = partial(read_rows, text, name, delimiter, quoted=suffix != ".spo")
        if found := find_header(rows(), 1 if suffix == ".spo" else _TITLE_ROWS):
            break
    if found:
        header, columns = found
        return header, columns, lambda: dropwhile(lambda row: row[1] != header, rows())
    first = next(read_rows(text, name, "\t", quoted=False), (1, []))
    if suffix != ".spo" and len(first[1]) != len(TRIPLE_HEADINGS):
        raise KgbuildError(
            f"{name}, line {first[0]}: found no header that names the columns.\n"
            "A term list starts with id,label,type,synonyms (only label is required), and a "
            "table of triples with subject,predicate,object."
        )
    columns = {column: [index] for index, column in enumerate(TRIPLE_HEADINGS)}
    return list(columns), columns, partial(read_rows, text, name, "\t", quoted=False)


def _records(rows: Iterator[Row], header: list[str], columns: Columns, name: str) -> Records:
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise KgbuildError(
                f"{name}, line {line}: {len(cells)} cells, but the table has {len(header)} "
                "columns.\nPut quotes around a cell that holds the delimiter."
            )
        if cells != header:  # files that were joined repeat it
            cells += [""] * (len(header) - len(cells))
            yield line, {key: "|".join(cells[i] for i in at) for key, at in columns.items()}


def _triples(records: Callable[[], Records], name: str, base: str) -> Iterator[Triple]:
    dates, postponed = DayOrder(), False
    for line, record in records():
        if empty := [column for column, cell in record.items() if not tidy(cell)]:
            raise KgbuildError(
                f"{name}, line {line}: the {empty[0]} is missing.\n"
                "Each row needs a subject, a predicate and an object."
            )
        subject, predicate, end = (tidy(record[column]) for column in TRIPLE_HEADINGS)
        if _is_unclear(predicate, end):
            postponed = True
        else:
            dates.learn(end)
            yield from _statement(subject, predicate, end, base)
    for line, record in records() if postponed else ():
        subject, predicate, end = (tidy(record[column]) for column in TRIPLE_HEADINGS)
        if _is_unclear(predicate, end):
            yield from _statement(subject, predicate, dates.read(end, f"{name}, line {line}"), base)


def _is_unclear(predicate: str, end: str) -> bool:
    return is_unclear(end) and _role(predicate) not in (LABEL, ALIAS)


@lru_cache(maxsize=4096)
def _role(predicate: str) -> str | None:
    words = words_of(re.split("[#/]", predicate)[-1])
    if words in ("label", "rdfs label", "name"):
        return LABEL
    if SYNONYM_HEADING.fullmatch(words.removeprefix("skos ")):
        return ALIAS
    return TYPE if words in _TYPE_WORDS else None


def _statement(subject: str, predicate: str, end: str, base: str) -> Iterator[Triple]:
    start, verb, role = iri_for(subject, base), iri_for(predicate, base), _role(predicate)
    yield from _named(subject, start, GIVEN_ID if role == LABEL else MENTIONED)
    yield from _named(predicate, verb)
    if role and role != TYPE:
        yield Triple(start, role, end, STRING)
    elif datatype := next((iri for iri, form in _LITERALS.items() if form.fullmatch(end)), ""):
        yield Triple(start, verb, end, datatype)
    elif date := date_in(end):
        yield Triple(start, verb, *date)
    else:
        yield Triple(start, role or verb, iri := iri_for(end, base))
        yield from _named(end, iri, MENTIONED)


def _named(cell: str, iri: str, place: str | None = None) -> Iterator[Triple]:
    if cell != iri and not _CODE.fullmatch(cell):
        yield Triple(iri, CELL, cell.replace("_", " "), STRING)
        if place:
            yield Triple(iri, place, cell, STRING)


def _terms(records: Records, name: str, base: str) -> Iterator[Triple]:
    for line, record in records:
        if empty := [column for column in ("label", "id") if record.get(column) == ""]:
            raise KgbuildError(
                f"{name}, line {line}: the {empty[0]} is missing.\nFill it in, or remove the row."
            )
        # Not everything is in a register, and "n/a" or 0 must not join those that are not.
        registered = re.search("[1-9]", record.get("register", ""))
        given = record["register"] if registered else record.get("id")
        identifier = tidy(given or record["label"])
        term = iri_for(identifier, base)
        if term != identifier and not _CODE.fullmatch(identifier):
            yield Triple(term, GIVEN_ID if given else LISTED, identifier, STRING)
        yield Triple(term, LABEL, record["label"], STRING)
        yield Triple(term, TYPE, TERM)
        for kind in _split(record.get("type", ""), commas=False):
            yield from typed(term, tidy(kind), base)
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
