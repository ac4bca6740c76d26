"""Reads term lists, tables of triples and K-BERT's .spo files."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path

from kgbuild.english import headings
from kgbuild.english.cell_dates import date_in, day_comes_first, is_unclear, settled
from kgbuild.english.names import tidy
from kgbuild.english.registers import register_of
from kgbuild.english.spelling import words_of
from kgbuild.errors import KgbuildError, Unreadable
from kgbuild.io.compression import unzipped
from kgbuild.io.tables import Cells, Layout, sniff, split_rows
from kgbuild.io.text import Line, read_lines
from kgbuild.knowledge.columns import (
    Columns,
    columns_of,
    find_headers,
    missed_ids,
    register_columns,
)
from kgbuild.knowledge.triples import (
    ALIAS,
    CELL,
    DEFINITION,
    GIVEN_ID,
    LABEL,
    LISTED,
    MENTIONED,
    NOTE,
    REGISTER,
    STRING,
    TERM,
    TYPE,
    Triple,
    iri_for,
    typed,
)
from kgbuild.records.facts import XSD

TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".spo")
VERSION = 4  # raise it whenever the same table would give another index

Rows = Iterator[tuple[int, Cells | Unreadable]]
Records = Iterator[tuple[str, dict[str, str]]]  # where each is, and its cells by column

_CODE = re.compile(r"(?:[A-Za-z]+:[A-Z]?|[QP])?\d+")  # Q42, MESH:D001241: an id, and no name
_LITERALS = {
    XSD + "date": re.compile(r"\d{4}-\d\d-\d\d"),
    XSD + "gYearMonth": re.compile(r"\d{4}-\d\d"),
    XSD + "decimal": re.compile(r"-?\d+\.\d+"),
}


def read_table(path: Path, name: str, suffix: str, base: str) -> Iterator[Triple]:
    def lines() -> Iterator[Line]:
        with path.open("rb") as file, unzipped(file) as content:
            for line in read_lines(content):
                # The csv module allows no space between a closing quote and the end of the line.
                yield line.rstrip(" \r\n") + "\n" if isinstance(line, str) else line

    head, delimiters = (islice(lines(), 1), "\t") if suffix == ".spo" else (lines(), "\t,;|")
    layout, _ = sniff(head, find_headers, delimiters)
    if not layout.is_recognised:
        _check_three_columns(lines(), name, suffix)
        layout = Layout("\t", 0, list(headings.TRIPLE_HEADINGS), is_recognised=False)
    header = _stripped(layout.header)
    columns = columns_of(header)

    def records() -> Records:
        quoted = layout.is_recognised and suffix != ".spo"
        rows = split_rows(lines(), layout.delimiter) if quoted else _split_at_tabs(lines())
        body = (row for row in rows if row[0] > layout.header_line)
        return _records(body, header, columns | register_columns(header), name)

    if "subject" in columns:
        yield from _triples(records, base)
        return
    if note := missed_ids(header, columns):
        yield Triple("", NOTE, f"{name}: {note}", STRING)
    yield from _terms(records(), base)


def _check_three_columns(lines: Iterator[Line], name: str, suffix: str) -> None:
    line, first = next(_split_at_tabs(lines), (1, []))
    if suffix != ".spo" and isinstance(first, list) and len(first) != len(headings.TRIPLE_HEADINGS):
        raise KgbuildError(
            f"{name}, line {line}: found no header that names the columns.\n"
            "A term list starts with id,label,type,synonyms (only label is required), and a "
            "table of triples with subject,predicate,object."
        )


def _split_at_tabs(lines: Iterator[Line]) -> Rows:
    """In a table with no header, a quote is a character like any other."""
    for number, line in enumerate(lines, 1):
        if str(line).strip():
            yield number, line.split("\t") if isinstance(line, str) else line


def _stripped(cells: Cells) -> Cells:
    return [cell.strip().strip("\0").strip() for cell in cells]  # fixed-width exports pad with NUL


def _records(rows: Rows, header: Cells, columns: Columns, name: str) -> Records:
    for line, row in rows:
        where = f"{name}, line {line}"
        if isinstance(row, Unreadable):
            raise KgbuildError(f"{where}: {row.detail}")
        cells = _stripped(row)
        if any(cells[len(header) :]):
            raise KgbuildError(
                f"{where}: {len(cells)} cells, but the table has {len(header)} columns.\n"
                "Put quotes around a cell that holds the delimiter."
            )
        if any(cells) and cells != header:  # files that were joined repeat the header
            cells += [""] * (len(header) - len(cells))
            yield where, {key: "|".join(cells[i] for i in at) for key, at in columns.items()}


def _triples(records: Callable[[], Records], base: str) -> Iterator[Triple]:
    # Only a table with an unclear date is read a second time.
    day_first = cache(lambda: day_comes_first(tidy(record["object"]) for _, record in records()))
    for where, record in records():
        cells = {column: tidy(record[column]) for column in headings.TRIPLE_HEADINGS}
        if empty := [column for column, cell in cells.items() if not cell]:
            raise KgbuildError(
                f"{where}: the {empty[0]} is missing.\n"
                "Each row needs a subject, a predicate and an object."
            )
        subject, predicate, end = cells.values()
        if is_unclear(end) and _role(predicate) not in (LABEL, ALIAS):
            end = settled(end, day_first(), where)
        yield from _statement(subject, predicate, end, base)


@lru_cache(maxsize=4096)
def _role(predicate: str) -> str | None:
    words = words_of(re.split("[#/]", predicate)[-1])
    if words in headings.LABEL_PREDICATES:
        return LABEL
    if headings.SYNONYM_HEADING.fullmatch(words.removeprefix("skos ")):
        return ALIAS
    return TYPE if words in headings.TYPE_PREDICATES else None


def _statement(subject: str, predicate: str, end: str, base: str) -> Iterator[Triple]:
    start, verb, role = iri_for(subject, base), iri_for(predicate, base), _role(predicate)
    yield from _named(subject, start, GIVEN_ID if role == LABEL else MENTIONED)
    yield from _named(predicate, verb)
    if register := register_of(predicate):
        yield Triple(start, REGISTER + register, end, STRING)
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


def _terms(records: Records, base: str) -> Iterator[Triple]:
    for where, record in records:
        if empty := [column for column in ("label", "id") if record.get(column) == ""]:
            raise KgbuildError(
                f"{where}: the {empty[0]} is missing.\nFill it in, or remove the row."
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
        for column in filter(lambda column: column.startswith(REGISTER), record):
            yield Triple(term, column, record[column], STRING)
        if record.get("description"):
            yield Triple(term, DEFINITION, record["description"], STRING)


def _split(cell: str, commas: bool) -> list[str]:
    """Commas separate only where nothing else does, and never in "1,2-diol"."""
    parts = re.split(r"[|;\n]", cell)
    if commas and len(parts) == 1:
        parts = re.split(r"(?<!\d),|,(?!\d)", cell)
    return [part.strip() for part in parts if part.strip()]
