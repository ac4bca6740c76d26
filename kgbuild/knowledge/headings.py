"""Which row of a table is its header, and what each column holds."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from kgbuild.errors import KgbuildError
from kgbuild.knowledge.rows import Row
from kgbuild.knowledge.triples import words_of

Columns = dict[str, list[int]]

# The headings of each column, best first.
TRIPLE_HEADINGS = {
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
# Each of these names one thing. A "country id" or a "parent id" would join unrelated rows.
_REGISTER = re.compile(
    r"(qid|wikidata|cik|lei|duns|orcid|ror|viaf|isni|gnd|geonames?|doi|cui|mesh|hgnc|uniprot"
    r"|drugbank|chebi|cas|accession|uuid|guid|entity(?= id))( ?(q?id|number|no|code))?"
)
SYNONYM_HEADING = re.compile(r"(synonyms?|alias(es)?|alt(ernative)? ?(label|name)s?) ?\d*")


def find_header(rows: Iterator[Row], within: int) -> tuple[list[str], Columns] | None:
    with suppress(KgbuildError):  # quotes look broken under the wrong delimiter
        for position, (_, cells) in enumerate(islice(rows, within)):
            headings = [words_of(cell) for cell in cells]
            columns = _columns(headings, TRIPLE_HEADINGS)
            if len(columns) == len(TRIPLE_HEADINGS):
                return cells, columns
            columns = _columns(headings, _TERM_HEADINGS)
            synonyms = [i for i, words in enumerate(headings) if SYNONYM_HEADING.fullmatch(words)]
            registers = [i for i, words in enumerate(headings) if _REGISTER.fullmatch(words)]
            between = (len(cells), columns.get("label")) == (3, [1])
            if registers and "id" not in columns:
                columns["register"] = registers[:1]
            # A lone "name" further down, or between two other cells, is a triple's predicate.
            if "label" in columns and (len(columns) > 1 or synonyms or not (position or between)):
                return cells, columns | {"synonyms": synonyms}
    return None


def missed_ids(header: list[str], columns: Columns) -> str | None:
    """What to tell the user about a term list whose ids may be in a column that is not read."""
    read = {index for indexes in columns.values() for index in indexes}
    others = [
        f'"{heading}"' for index, heading in enumerate(header) if heading and index not in read
    ]
    if not others or {"id", "register"} & columns.keys():
        return None
    return (
        "no column is headed id, so the names serve as ids. "
        f"If {' or '.join(others[:8])} holds the ids, change its heading to id."
    )


def _columns(headings: list[str], known: dict[str, str]) -> Columns:
    found = {
        column: [headings.index(word) for word in words.split(", ") if word in headings][:1]
        for column, words in known.items()
    }
    return {column: indexes for column, indexes in found.items() if indexes}
