"""Gives stored documents the ids that they have now, so that none is loaded a second time.

An id changes when its corpus moves, and when a record of format 1 gains its file's name. The node
stays, with whatever the user has added to it.
"""

import logging
from typing import Any

from kgbuild.graph.sql import Database
from kgbuild.io import storage
from kgbuild.io.neo4j import Connection

log = logging.getLogger(__name__)

_CORPORA = """MATCH (d:Document) WHERE d.kg_digest IS NOT NULL AND d.kg_id CONTAINS ':'
RETURN split(d.kg_id, ':')[0], max(d.kg_location), max(d.kg_content) IS NULL, max(d.source)"""
_DOCUMENTS = """MATCH (d:Document) WHERE d.kg_id STARTS WITH $corpus + ':' {}
RETURN d.kg_id, d.source, d.document, d.file, d.kg_content, d.kg_digest"""
_COLUMNS = "kg_id TEXT, source TEXT, document TEXT, file TEXT, kg_content TEXT, kg_digest TEXT"

# Format 1 kept no digest of the text. There the digest of its evidence stands in, or its file if
# the period leaves it out.
_SAME = """WITH own AS (FROM documents WHERE corpus = $1)
SELECT count(*) FILTER (
    kg_content IN (SELECT kg_content FROM listed WHERE corpus = $1) OR kg_digest IN (
        SELECT md5(to_json([$2, file, fields, links_digest])) FROM own WHERE links > 0)
    OR kg_content IS NULL AND file IN (SELECT file FROM listed WHERE corpus = $1 AND doc IS NULL)
) / count(*) FROM earlier WHERE kg_digest IS NOT NULL"""
# A corpus of one file may have been renamed, which changes the start of each document's id.
_MOVED = """SELECT e.kg_id, coalesce(d.kg_id, $1 || ':' || split_part(e.kg_id, ':', 2))
FROM earlier e LEFT JOIN (FROM listed WHERE corpus = $1) d
    ON e.file = e.source AND d.file = d.source
    AND d.document[length(d.file) + 1:] = e.document[length(e.file) + 1:]
    AND starts_with(e.document, e.file)
QUALIFY row_number() OVER (PARTITION BY e.kg_id ORDER BY d.kg_id) = 1"""
# In format 1 a record was its bare id, and `#2` if an earlier file had that id too.
_RECORDS = r"""WITH old AS (
    SELECT kg_id, file, document, if(
        ends_with(kg_id, md5('1 ' || document)), document, regexp_replace(document, '#\d+$', '')
    ) AS record
    FROM earlier ANTI JOIN documents USING (kg_id)
), new AS (
    SELECT n.kg_id, n.file, n.document, regexp_replace(
        if(copy = 1, n.document, regexp_replace(n.document, '#\d+$', '')),
        '^.*?\.(csv|tsv|json|jsonl|ndjson|parquet)(\.(gz|bz2|xz))*#', '', 'i') AS record
    FROM documents n JOIN graph.documents USING (doc)
    WHERE n.corpus = $1 AND n.kg_id NOT IN (SELECT kg_id FROM earlier)
)
SELECT old.kg_id, new.kg_id
FROM (SELECT *, row_number() OVER (PARTITION BY file, record ORDER BY document) AS n FROM old) old
JOIN (SELECT *, row_number() OVER (PARTITION BY file, record ORDER BY document) AS n FROM new) new
USING (file, record, n)"""
_RENAME = """MATCH (d:Document {kg_id: row[0]})
WHERE NOT EXISTS { (:Document {kg_id: row[1]}) } SET d.kg_id = row[1]"""
_MOVING = "MATCH (l:KgbuildLoad) WHERE l.kg_from IS NOT NULL RETURN l.kg_from, l.kg_to"


def follow(db: Database, connection: Connection) -> None:
    for old, new in list(connection.read(_MOVING)):  # a load was cut off halfway through a move
        _move(db, connection, old, new)
    own = list(db.rows("SELECT DISTINCT corpus, source FROM listed WHERE doc IS DISTINCT FROM 0"))
    for corpus, source in sorted(own):
        if not connection.finds("(d:Document) WHERE d.kg_id STARTS WITH $id", id=f"{corpus}:"):
            others = [row for row in connection.read(_CORPORA) if row[0] not in {r[0] for r in own}]
            if old := _earlier_self(db, connection, corpus, source, others):
                log.info("Neo4j holds %s from where it was before, and now follows it", source)
                _move(db, connection, old, corpus)
        _fetch(db, connection, corpus, "AND d.kg_content IS NULL")
        if db.count("earlier"):
            connection.write_rows(_RENAME, db.rows(_RECORDS, [corpus]))


def _earlier_self(
    db: Database, connection: Connection, corpus: str, source: str, others: list[Any]
) -> str | None:
    """The stored corpus that has left its place, and at least half of whose texts are in this one.

    A copy is no move. Format 1 did not keep the place, so there the short name must be the same.
    """
    shares = []
    for other, place, is_format_1, name in others:
        if name == source if is_format_1 else place and storage.is_gone(place):
            _fetch(db, connection, other)
            [(share,)] = db.rows(_SAME, [corpus, name])
            shares.append((share, other))
    share, other = max(shares, default=(0, None))
    return other if share >= 0.5 else None


def _move(db: Database, connection: Connection, old: str, new: str) -> None:
    connection.write("MERGE (l:KgbuildLoad) SET l.kg_from = $old, l.kg_to = $new", old=old, new=new)
    _fetch(db, connection, old)
    connection.write_rows(_RENAME, db.rows(_MOVED, [new]))
    connection.write("MATCH (l:KgbuildLoad) REMOVE l.kg_from, l.kg_to")


def _fetch(db: Database, connection: Connection, corpus: str, condition: str = "") -> None:
    db.execute(f"CREATE OR REPLACE TABLE earlier ({_COLUMNS})")
    db.load("earlier", _COLUMNS, connection.read(_DOCUMENTS.format(condition), corpus=corpus))
