"""Reads a Neo4j database: one that kgbuild wrote, or any whose nodes have names."""

from collections.abc import Iterator, Mapping
from typing import Any

from kgbuild.english.spelling import words_of
from kgbuild.knowledge.triples import (
    ALIAS,
    CELL,
    DEFINITION,
    LABEL,
    STRING,
    Triple,
    iri_for,
    is_iri,
    typed,
)
from kgbuild.records.facts import XSD

SCHEMES = tuple(f"{name}{tls}://" for name in ("neo4j", "bolt") for tls in ("", "+s", "+ssc"))

_IDS = ("iri", "uri", "id")
_NAMES = ("name", "label", "title")
_ALIASES = ("aliases", "synonyms")
_DATATYPES = {"str": "string", "int": "integer", "float": "double", "Date": "date"}
_END = "{0} {{.iri, .uri, .id, element: elementId({0}), labels: labels({0})}}"
# kgbuild marks what has lost its evidence, but carries a user's additions, as withdrawn.
_NAMED = "coalesce({0}.name, {0}.label, {0}.title) IS NOT NULL AND {0}.kg_withdrawn IS NULL"
_NODES = f"MATCH (a) WHERE {_NAMED.format('a')} RETURN {_END.format('a')}, properties(a)"
_EDGES = f"""
    MATCH (a)-[r]->(b) WHERE {_NAMED.format("a")} AND r.kg_withdrawn IS NULL
        AND ({_NAMED.format("b")} OR b:Literal AND b.datatype IS NOT NULL)
    RETURN {_END.format("a")}, type(r), r {{.predicate, .label}}, {_END.format("b")},
        CASE WHEN b:Literal AND b.datatype IS NOT NULL THEN [toString(b.value), b.datatype] END"""


def read_database(url: str, base: str) -> Iterator[Triple]:
    from kgbuild.io.neo4j import connect  # the driver is slow to import

    with connect(url, "--kg", read_only=True) as connection:
        for node, properties in connection.read(_NODES):
            yield from _node(node, properties, base)
        for start, kind, edge, end, literal in connection.read(_EDGES):
            own = isinstance(edge["predicate"], str) and is_iri(edge["predicate"])
            verb = edge["predicate"] if own else iri_for(kind, base)
            yield Triple(_iri(start, base), verb, *(literal or [_iri(end, base)]))
            yield Triple(verb, CELL, str(own and edge["label"] or words_of(kind)), STRING)


def _iri(node: Mapping[str, Any], base: str) -> str:
    identifier = next((node[key] for key in _IDS if node[key] not in (None, "")), node["element"])
    if not isinstance(identifier, str) or identifier.isdigit():  # row numbers repeat across labels
        identifier = f"{min(node['labels'], default='')}-{identifier}"
    return iri_for(identifier, base)


def _node(node: Mapping[str, Any], properties: Mapping[str, Any], base: str) -> Iterator[Triple]:
    iri = _iri(node, base)
    for label in node["labels"]:
        if label != "Entity":
            yield from typed(iri, label, base)
    name = next(key for key in _NAMES if key in properties)
    special = {name: LABEL, "description": DEFINITION} | dict.fromkeys(_ALIASES, ALIAS)
    for key, held in properties.items():
        for value in held if isinstance(held, list) else [held]:
            datatype = _DATATYPES.get(type(value).__name__)
            if key in special:
                yield Triple(iri, special[key], str(value), STRING)
            elif datatype and key not in _IDS and not key.startswith("kg_"):
                yield Triple(iri, iri_for(key, base), str(value), XSD + datatype)
                yield Triple(iri_for(key, base), CELL, words_of(key), STRING)
