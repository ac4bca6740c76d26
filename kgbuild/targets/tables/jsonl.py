"""JSON lines: one fact a line."""

from collections.abc import Iterable
from typing import BinaryIO

from kgbuild.graph.graph import Graph
from kgbuild.records.facts import Fact
from kgbuild.targets.escapes import to_json
from kgbuild.targets.settings import WriteSettings


def write(graph: Graph, stream: BinaryIO, settings: WriteSettings) -> None:
    stream.writelines(graph.facts(settings.max_evidence).in_parts(_lines))


def _lines(facts: Iterable[Fact]) -> bytes:
    return b"".join(f"{to_json(fact.to_json())}\n".encode() for fact in facts)
