"""Lays the tables of `staging.sql` beside a graph's own, for as long as a write lasts."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from kgbuild.graph.merged import Graph
from kgbuild.graph.tables import load_table
from kgbuild.targets.neo4j import schema
from kgbuild.targets.neo4j.identifiers import node_label, relationship_types
from kgbuild.targets.options import WriteOptions

_STAGING = Path(__file__).with_suffix(".sql").read_text(encoding="utf-8")
# Unused predicates count too, and the ontology's come first, so that no type depends on which
# documents came first.
_PREDICATES = """SELECT iri, min(label) FROM predicates GROUP BY iri
    ORDER BY iri NOT IN (SELECT predicate FROM rules), iri"""


@contextmanager
def staged(graph: Graph, stored_types: Mapping[str, str], options: WriteOptions) -> Iterator[None]:
    """`stored_types` gives the relationship types that predicates have had in earlier loads."""
    predicates = list(graph.rows(_PREDICATES))
    types = relationship_types(predicates, stored_types)
    labels = [(name, node_label(name)) for (name,) in graph.rows("SELECT DISTINCT type FROM nodes")]
    graph.db.execute("CREATE SCHEMA neo4j")
    try:
        locations = list(options.locations.items())
        load_table(graph.db, "neo4j.locations", "corpus TEXT, location TEXT", locations)
        load_table(graph.db, "neo4j.labels", "type TEXT, kg_label TEXT", labels)
        load_table(
            graph.db,
            "neo4j.predicates",
            "predicate TEXT, label TEXT, relationship_type TEXT",
            [(iri, label, types[iri]) for iri, label in predicates],
        )
        graph.db.execute(_STAGING.replace("{name_columns}", schema.NAME_COLUMNS))
        yield
    finally:
        graph.db.execute("DROP SCHEMA neo4j CASCADE")
