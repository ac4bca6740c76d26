"""Which row of a table is its header, and what each column holds."""

from kgbuild.english import headings
from kgbuild.english.registers import register_of
from kgbuild.english.spelling import words_of
from kgbuild.io.tables import Cells
from kgbuild.knowledge.triples import REGISTER

Columns = dict[str, list[int]]

_MOST_TITLE_ROWS = 20


def find_headers(rows: list[Cells]) -> list[int]:
    for at, cells in enumerate(rows[:_MOST_TITLE_ROWS]):
        columns = columns_of(cells)
        # A lone "name" further down, or between two other cells, is a triple's predicate.
        is_alone = sum(map(len, columns.values())) == 1
        between = (len(cells), columns.get("label")) == (3, [1])
        if columns and not (is_alone and (at or between)):
            return [at]
    return []


def columns_of(header: Cells) -> Columns:
    """Those of a table of triples or of a term list; none for a row that heads neither."""
    names = [words_of(cell) for cell in header]
    if len(columns := _columns(names, headings.TRIPLE_HEADINGS)) == len(headings.TRIPLE_HEADINGS):
        return columns
    columns = _columns(names, headings.TERM_HEADINGS)
    columns["synonyms"] = [
        i for i, words in enumerate(names) if headings.SYNONYM_HEADING.fullmatch(words)
    ]
    registers = [i for i, words in enumerate(names) if headings.REGISTER_HEADING.fullmatch(words)]
    if registers and "id" not in columns:
        columns["register"] = registers[:1]
    # Only beside such an id: elsewhere, "company" may be the object in a first row of triples.
    if "label" not in columns and any(map(register_of, header)):
        columns |= _columns(names, {"label": f"{headings.COMPANY_HEADINGS}, title"})
    elif "label" in columns and names[columns["label"][0]] == "symbol":  # a ticker
        columns |= _columns(names, {"label": headings.COMPANY_HEADINGS})
    return columns if "label" in columns else {}


def register_columns(header: Cells) -> Columns:
    """Those with ids that a record or a text may give, each under its predicate."""
    columns: Columns = {}
    for at, register in enumerate(map(register_of, header)):
        if register:
            columns.setdefault(REGISTER + register, []).append(at)
    return columns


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


def _columns(names: list[str], known: dict[str, str]) -> Columns:
    found = {
        column: [names.index(word) for word in words.split(", ") if word in names][:1]
        for column, words in known.items()
    }
    return {column: indexes for column, indexes in found.items() if indexes}
