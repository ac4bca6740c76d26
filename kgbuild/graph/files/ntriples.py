"""N-Triples: one triple a line."""

import hashlib
from collections.abc import Iterator
from typing import BinaryIO

from kgbuild.graph.files import rdf
from kgbuild.graph.files.escapes import to_json
from kgbuild.graph.merged import Graph
from kgbuild.graph.options import WriteOptions
from kgbuild.records import FORMAT_VERSION


def write(graph: Graph, stream: BinaryIO, options: WriteOptions, ending: str = " .\n") -> None:
    stream.write(f"# kgbuild format {FORMAT_VERSION}\n".encode())
    for subject, properties in rdf.describe(graph, options):
        # A blank node is named for its place under its subject, so a new fact renames no other.
        label = f"_:b{hashlib.sha256(subject.encode()).hexdigest()[:20]}"
        stream.write((ending.join(_triples(f"<{subject}>", properties, label)) + ending).encode())


def _triples(subject: str, properties: rdf.Properties, label: str) -> Iterator[str]:
    for place, (predicate, term) in enumerate(properties):
        if isinstance(term, rdf.Iri):
            yield f"{subject} <{predicate}> <{term}>"
        elif isinstance(term, str):
            yield f"{subject} <{predicate}> {to_json(term)}"
        elif isinstance(term, list):
            blank = f"{label}n{place}"
            yield f"{subject} <{predicate}> {blank}"
            yield from _triples(blank, term, blank)
        else:
            value, datatype = rdf.typed(term)
            yield f"{subject} <{predicate}> {to_json(value)}^^<{datatype}>"
