"""JSON-LD with its context inline, one node a line."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import BinaryIO

from kgbuild.graph.graph import Graph
from kgbuild.records.facts import FORMAT_VERSION, XSD
from kgbuild.targets.escapes import to_json
from kgbuild.targets.rdf import model
from kgbuild.targets.rdf.prefixes import prefixes_for, shortener
from kgbuild.targets.settings import WriteSettings


def write(graph: Graph, stream: BinaryIO, settings: WriteSettings) -> None:
    prefixes = prefixes_for(graph, settings) | {"xsd": XSD}
    context = to_json(prefixes | {"kgbuildFormat": None})  # a null term gives no triple
    head = f'{{"@context": {context},\n"kgbuildFormat": {FORMAT_VERSION},\n"@graph": ['
    stream.write(head.encode())
    for number, part in enumerate(model.describe(graph, settings, partial(_nodes, prefixes))):
        stream.write(part if number else part.removeprefix(b","))
    stream.write(b"\n]}\n")


def _nodes(prefixes: dict[str, str], descriptions: Iterable[model.Description]) -> bytes:
    name = shortener(prefixes, "{}")
    nodes = ({"@id": name(iri)} | _node(properties, name) for iri, properties in descriptions)
    return b"".join(f",\n{to_json(node)}".encode() for node in nodes)


def _node(properties: model.Properties, name: Callable[[str], str]) -> dict[str, object]:
    values: dict[str, list[object]] = defaultdict(list)
    for predicate, term in properties:
        if predicate == model.TYPE and isinstance(term, model.Iri):
            values["@type"].append(name(term))
        else:
            values[name(predicate)].append(_value(term, name))
    return {key: some if len(some) > 1 else some[0] for key, some in values.items()}


def _value(term: model.Term, name: Callable[[str], str]) -> object:
    if isinstance(term, model.Iri):
        return {"@id": name(term)}
    if isinstance(term, list):
        return _node(term, name)
    if isinstance(term, str | int):
        return term
    value, datatype = model.typed(term)  # a bare fraction would be read as xsd:double
    return {"@value": value, "@type": name(datatype)}
