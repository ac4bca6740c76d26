"""N-Triples and N-Quads: one triple a line. Written here, as pyoxigraph takes twice as long."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import partial
from typing import BinaryIO

from kgbuild.graph.graph import Graph
from kgbuild.records.facts import FORMAT_VERSION
from kgbuild.targets.escapes import to_json
from kgbuild.targets.rdf import model
from kgbuild.targets.settings import WriteSettings


def write(graph: Graph, stream: BinaryIO, settings: WriteSettings, named: bool = False) -> None:
    ending = f" <{graph.base}graph> .\n" if named else " .\n"
    stream.write(f"# kgbuild format {FORMAT_VERSION}\n".encode())
    stream.writelines(model.describe(graph, settings, partial(_lines, ending)))


def _lines(ending: str, descriptions: Iterable[model.Description]) -> bytes:
    lines = []
    for subject, properties in descriptions:
        # A blank node is named for its place under its subject, so a new fact renames no other.
        label = f"_:b{hashlib.sha256(subject.encode()).hexdigest()[:20]}"
        lines.append((ending.join(_triples(f"<{subject}>", properties, label)) + ending).encode())
    return b"".join(lines)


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
