"""N-Triples and N-Quads: one triple a line. Written here, as pyoxigraph takes twice as long."""

import hashlib
from collections.abc import Iterator
from typing import BinaryIO

from kgbuild.graph.graph import Graph
from kgbuild.records.facts import FORMAT_VERSION
from kgbuild.targets.escapes import to_json
from kgbuild.targets.rdf import model
from kgbuild.targets.settings import WriteSettings


def write(graph: Graph, stream: BinaryIO, settings: WriteSettings, named: bool = False) -> None:
    ending = f" <{graph.base}graph> .\n" if named else " .\n"
    stream.write(f"# kgbuild format {FORMAT_VERSION}\n".encode())
    for subject, properties in model.describe(graph, settings):
        # A blank node is named for its place under its subject, so a new fact renames no other.
        label = f"_:b{hashlib.sha256(subject.encode()).hexdigest()[:20]}"
        stream.write((ending.join(_triples(f"<{subject}>", properties, label)) + ending).encode())


def _triples(subject: str, properties: model.Properties, label: str) -> Iterator[str]:
    for place, (predicate, term) in enumerate(properties):
        if isinstance(term, model.Iri):
            yield f"{subject} <{predicate}> <{term}>"
        elif isinstance(term, str):
            yield f"{subject} <{predicate}> {to_json(term)}"
        elif isinstance(term, list):
            blank = f"{label}n{place}"
            yield f"{subject} <{predicate}> {blank}"
            yield from _triples(blank, term, blank)
        else:
            value, datatype = model.typed(term)
            yield f"{subject} <{predicate}> {to_json(value)}^^<{datatype}>"
