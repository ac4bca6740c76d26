"""The tables of `staging.sql`, for as long as a write lasts."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from kgbuild.graph.graph import Graph
from kgbuild.graph.sql import Database
from kgbuild.targets.neo4j import schema
from kgbuild.targets.neo4j.identifiers import node_label, relationship_types
from kgbuild.targets.settings import WriteSettings

_STAGING = Path(__file__).with_suffix(".sql").read_text(encoding="utf-8")
# Unused predicates count too, and the ontology's come first, so that no type depends on which
# documents came first.
_PREDICATES = "SELECT iri, label FROM graph.predicates ORDER BY NOT in_ontology, iri"


@contextmanager
def staged(
    graph: Graph, stored_types: Mapping[str, str], settings: WriteSettings
) -> Iterator[Database]:
    """`stored_types` gives the relationship types that predicates have had in earlier loads."""
    with graph.workspace() as db:
        predicates = db.execute(_PREDICATES)
        types = relationship_types(predicates, stored_types)
        rows = [(iri, label, types[iri]) for iri, label in predicates]
        db.load("predicates", "predicate TEXT, label TEXT, relationship_type TEXT", rows)
        kinds = db.execute("SELECT DISTINCT type FROM graph.entities")
        db.load("labels", "type TEXT, kg_label TEXT", [(k, node_label(k)) for (k,) in kinds])
        db.load("locations", "corpus TEXT, location TEXT", settings.locations.items())
        db.execute(_STAGING.replace("{name_columns}", schema.NAME_COLUMNS))
        yield db
