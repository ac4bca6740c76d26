"""JSON lines: one fact a line."""

from typing import BinaryIO

from kgbuild.graph.merged import Graph
from kgbuild.targets.escapes import to_json
from kgbuild.targets.options import WriteOptions


def write(graph: Graph, stream: BinaryIO, options: WriteOptions) -> None:
    for fact in graph.facts(options.max_evidence):
        stream.write(f"{to_json(fact.to_json())}\n".encode())
