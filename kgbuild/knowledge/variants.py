"""Where a table gives no id, a name is the id. This makes one node of its spellings."""

import sqlite3
from collections.abc import Iterator
from itertools import groupby

from kgbuild.knowledge.triples import CELL_RANK, FIRST_ALIAS_RANK, GIVEN_ID, TERM, TYPE, id_of

_GROUPS = """
    SELECT key, node, min(source), min(spelling) FROM written
    WHERE key IN (SELECT key FROM written GROUP BY key HAVING min(node) != max(node))
    GROUP BY key, node ORDER BY key"""
_CLASSES = f"""SELECT lower(iri) FROM edge JOIN node ON id = object
    WHERE subject = ? AND predicate = {id_of(TYPE)} AND object != {id_of(TERM)}"""
_MOVE = """UPDATE OR REPLACE {0} SET {1} = (SELECT new FROM moved WHERE old = {1})
    WHERE {1} IN (SELECT old FROM moved)"""


def join_variants(db: sqlite3.Connection) -> None:
    """Within an index that is being built, after its edges are sorted."""
    if db.executemany("INSERT OR IGNORE INTO moved VALUES (?, ?)", _moves(db)).rowcount < 1:
        return
    db.execute(
        f"""DELETE FROM names WHERE node IN (SELECT old FROM moved)
        AND (rank < {FIRST_ALIAS_RANK} OR rank = {CELL_RANK})"""
    )
    for place in ("names.node", "edge.subject", "edge.object", "literal.subject", "codes.node"):
        db.execute(_MOVE.format(*place.split(".")))


def _moves(db: sqlite3.Connection) -> Iterator[tuple[int, int]]:
    for _, rows in groupby(db.execute(_GROUPS), lambda row: row[0]):
        # The choice never depends on the order of rows, so that an IRI outlives a new sort.
        group = sorted(rows, key=lambda row: (row[2], *_oddness(row[3])))
        classes = {frozenset(db.execute(_CLASSES, [row[1]])) for row in group}
        if len(classes - {frozenset()}) < 2:  # the country Turkey is not the bird
            yield from ((row[1], group[0][1]) for row in group[1:] if row[2] != GIVEN_ID)


def _oddness(name: str) -> tuple[bool, bool, str]:
    return name.isupper(), name.islower(), name
