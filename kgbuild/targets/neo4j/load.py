"""Loads a graph into a Neo4j database, on top of whatever earlier loads left there.

A load holds a lock, and leaves a `KgbuildLoad` node until it is done. Whichever load finds that
node settles the whole graph, so a load may be cut off at any point.
"""

import logging

from kgbuild.errors import KgbuildError
from kgbuild.graph.graph import Graph
from kgbuild.graph.sql import Database
from kgbuild.io.neo4j import Connection, connect
from kgbuild.targets.neo4j import adding, changes, documents, joins, moves, schema, settling
from kgbuild.targets.neo4j.staging import staged
from kgbuild.targets.settings import WriteSettings

log = logging.getLogger(__name__)

_UNFINISHED = "(:KgbuildLoad)"
_MARK = ":Kgbuild {kg_id: 'graph'}"  # holds the format, and is what a load locks
_SET_FORMAT = f"""MERGE (k{_MARK}) WITH k WHERE k.format IS NULL OR k.format < $format
    SET k.format = $format"""


def check(uri: str) -> None:
    """Fail now, and not after the extraction, if this database cannot be loaded."""
    with connect(uri, "--out") as connection:
        for (found,) in connection.read(f"MATCH (k{_MARK}) RETURN k.format"):
            if found not in range(1, schema.FORMAT + 1):
                raise KgbuildError(
                    f"{uri}: the graph there has format {found}, and this kgbuild writes format "
                    f"{schema.FORMAT}.\nUpgrade kgbuild, or load into another database."
                )


def load(graph: Graph, uri: str, settings: WriteSettings) -> None:
    if settings.prune:
        changes.refuse_empty_corpora(graph)
    check(uri)
    with connect(uri, "--out") as connection:
        if connection.finds(_UNFINISHED):
            log.warning("%s: another load is unfinished. If it still runs, this one waits.", uri)
        for constraint in schema.CONSTRAINTS:
            connection.write(constraint)
        connection.write(_SET_FORMAT, format=schema.FORMAT)
        with (
            connection.locked(_MARK),
            staged(graph, settling.stored_types(connection), settings) as db,
        ):
            moves.follow(db, connection)
            changes.compare(db, connection, graph, settings)
            _apply(db, connection)
        connection.write(schema.NAME_INDEX)  # last, since one pass fills it faster than each write


def _apply(db: Database, connection: Connection) -> None:
    cut_off = connection.finds(_UNFINISHED)
    changed, gone = db.count("changed"), db.count("gone")
    if changed or gone or cut_off:
        connection.write(f"MERGE {_UNFINISHED}")
        adding.add(db, connection)
        documents.write_changed(db, connection)
        documents.remove_gone(db, connection)
        if cut_off:
            everything = "MATCH (e:Entity) WHERE e.iri IS :: STRING NOT NULL RETURN e.iri"
            db.load("touched", "iri TEXT", connection.read(everything))
        if db.count("touched"):
            settling.settle(db, connection)
            joins.hand_on(db, connection)
        connection.write("MATCH (l:KgbuildLoad) DETACH DELETE l")
    unchanged = db.count("documents") - changed
    log.info("Neo4j documents: %d written, %d unchanged, %d removed", changed, unchanged, gone)
