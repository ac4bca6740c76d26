"""Reads a Neo4j database: one that kgbuild wrote, or any whose nodes have names."""

import os
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import urlsplit

from kgbuild.errors import KgbuildError
from kgbuild.knowledge.triples import (
    ALIAS,
    CELL,
    DEFINITION,
    LABEL,
    STRING,
    XSD,
    Triple,
    iri_for,
    typed,
    words_of,
)

SCHEMES = tuple(f"{name}{tls}://" for name in ("neo4j", "bolt") for tls in ("", "+s", "+ssc"))

_IDS = ("iri", "uri", "id")
_NAMES = ("name", "label", "title")
_ALIASES = ("aliases", "synonyms")
_DATATYPES = {"str": "string", "int": "integer", "float": "double", "Date": "date"}
_END = "{0} {{.iri, .uri, .id, element: elementId({0}), labels: labels({0})}}"
_NAMED = "coalesce({0}.name, {0}.label, {0}.title) IS NOT NULL"
_NODES = f"MATCH (a) WHERE {_NAMED.format('a')} RETURN {_END.format('a')}, properties(a)"
_EDGES = (
    f"MATCH (a)-[r]->(b) WHERE {_NAMED.format('a')} AND {_NAMED.format('b')} "
    f"RETURN {_END.format('a')}, type(r), properties(r)['predicate'], {_END.format('b')}"
)


def read_database(url: str, base: str) -> Iterator[Triple]:
    import neo4j

    password = os.environ.get("NEO4J_PASSWORD")
    auth = (os.environ.get("NEO4J_USERNAME", "neo4j"), password) if password else None
    try:
        with (
            neo4j.GraphDatabase.driver(url, auth=auth, notifications_min_severity="OFF") as driver,
            driver.session(
                database=os.environ.get("NEO4J_DATABASE"), default_access_mode=neo4j.READ_ACCESS
            ) as session,
        ):
            for node, properties in session.run(_NODES):
                yield from _node(node, properties, base)
            for start, kind, predicate, end in session.run(_EDGES):
                verb = iri_for(predicate if isinstance(predicate, str) else kind, base)
                yield Triple(_iri(start, base), verb, _iri(end, base))
                yield Triple(verb, CELL, words_of(kind), STRING)
    except (neo4j.exceptions.Neo4jError, neo4j.exceptions.DriverError, ValueError) as error:
        raise KgbuildError(
            f"Cannot read the input graph from Neo4j at {urlsplit(url).hostname}: {error}\n"
            "Check the address, NEO4J_USERNAME, NEO4J_PASSWORD and NEO4J_DATABASE."
        ) from error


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
            elif datatype and key not in _IDS:
                yield Triple(iri, iri_for(key, base), str(value), XSD + datatype)
                yield Triple(iri_for(key, base), CELL, words_of(key), STRING)
