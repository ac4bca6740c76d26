"""Loads a graph into a Neo4j database, on top of whatever earlier loads left there.

A load holds a lock, and leaves a `KgbuildLoad` node until it is done. Whichever load finds that
node settles the whole graph, so a load may be cut off at any point.
"""

import logging

from kgbuild.graph.merged import Graph
from kgbuild.targets.neo4j import adding, changes, documents, moves, schema, settling
from kgbuild.targets.neo4j.connection import Connection, connect
from kgbuild.targets.neo4j.staging import staged
from kgbuild.targets.options import WriteOptions

log = logging.getLogger(__name__)

_UNFINISHED = "MATCH (l:KgbuildLoad) RETURN 1"


def check(uri: str) -> None:
    """Fail now, and not after the extraction, if this database cannot be loaded."""
    with connect(uri):
        pass


def load(graph: Graph, uri: str, options: WriteOptions) -> None:
    if options.prune:
        changes.refuse_empty_corpora(graph, options)
    with connect(uri) as connection:
        if list(connection.read(_UNFINISHED)):
            log.warning("%s: another load is unfinished. If it still runs, this one waits.", uri)
        for constraint in schema.CONSTRAINTS:
            connection.write(constraint)
        connection.write(
            "MERGE (k:Kgbuild {kg_id: 'graph'}) WITH k WHERE k.format IS NULL "
            "OR k.format < $format SET k.format = $format",
            format=schema.FORMAT,
        )
        with connection.locked(), staged(graph, settling.stored_types(connection), options):
            _apply(graph, connection, options)
        connection.write(schema.NAME_INDEX)  # last, since one pass fills it faster than each write


def _apply(graph: Graph, connection: Connection, options: WriteOptions) -> None:
    moves.follow(graph, connection)
    cut_off = bool(list(connection.read(_UNFINISHED)))
    changes.compare(graph, connection, options)
    changed, gone = graph.count("neo4j.changed"), graph.count("neo4j.gone")
    if changed or gone or cut_off:
        connection.write("MERGE (:KgbuildLoad)")
        graph.db.execute("CREATE TABLE neo4j.touched (iri TEXT)")
        adding.add(graph, connection)
        documents.write_changed(graph, connection)
        documents.remove_gone(graph, connection)
        if cut_off:
            settling.touch_everything(graph, connection)
        if graph.count("neo4j.touched"):
            settling.settle(graph, connection)
        connection.write("MATCH (l:KgbuildLoad) DETACH DELETE l")
    unchanged = graph.count("documents") - changed
    log.info("Neo4j documents: %d written, %d unchanged, %d removed", changed, unchanged, gone)
