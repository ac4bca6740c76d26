"""JSON lines: one fact a line."""

from typing import BinaryIO

from kgbuild.graph.graph import Graph
from kgbuild.targets.escapes import to_json
from kgbuild.targets.settings import WriteSettings


def write(graph: Graph, stream: BinaryIO, settings: WriteSettings) -> None:
    for fact in graph.facts(settings.max_evidence):
        stream.write(f"{to_json(fact.to_json())}\n".encode())
