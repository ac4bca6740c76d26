"""Writes Turtle for synthetic facts, against building and serialising an rdflib Graph.

    python -m benchmarks.write_rdf --facts 1000000

Each step has a process of its own, so the peak memory shown is that of merging and writing alone.
"""

import argparse
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from benchmarks.synthetic import general_rules, write_shards
from kgbuild.graph.graph import Graph
from kgbuild.graph.merge import MergeSettings, merge
from kgbuild.targets.locations import parse_target
from kgbuild.targets.rdf import model
from kgbuild.targets.settings import WriteSettings

_CLOCKS = {"wall": time.perf_counter, "cpu": lambda: sum(os.times()[:4])}  # with helpers


@contextmanager
def _merged(shards: Any, folder: Path, memory: int) -> Iterator[Graph]:
    texts, scores, sources = shards
    options = MergeSettings(general_rules(), 0.5, memory_mb=memory)
    with merge(texts, scores, sources, options, folder) as graph:
        yield graph


def time_kgbuild(shards: Any, folder: Path, memory: int, clock: str) -> tuple[float, float]:
    """Seconds to write, its queries included, and the process's peak memory in megabytes."""
    with _merged(shards, folder, memory) as graph:
        start = _CLOCKS[clock]()
        parse_target(str(folder / "graph.ttl")).write(graph, WriteSettings())
        seconds = _CLOCKS[clock]() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


def time_rdflib(shards: Any, folder: Path, memory: int, clock: str) -> tuple[float, int]:
    """Seconds and triples. The triples are fetched before the clock starts, in rdflib's favour."""
    import rdflib

    with _merged(shards, folder, memory) as graph:
        descriptions = [d for part in model.describe(graph, WriteSettings(), list) for d in part]
    built = rdflib.Graph()

    def add(subject: Any, properties: model.Properties) -> Any:
        for predicate, term in properties:
            if isinstance(term, list):
                end = add(rdflib.BNode(), term)
            elif isinstance(term, str):
                end = rdflib.URIRef(term) if isinstance(term, model.Iri) else rdflib.Literal(term)
            else:
                value, datatype = model.typed(term)
                end = rdflib.Literal(value, datatype=datatype, normalize=False)
            built.add((subject, rdflib.URIRef(predicate), end))
        return subject

    start = _CLOCKS[clock]()
    for iri, properties in descriptions:
        add(rdflib.URIRef(iri), properties)
    built.serialize(folder / "graph.ttl", format="turtle")
    return _CLOCKS[clock]() - start, len(built)


def alone(function: Callable[..., Any], *arguments: object) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description="Turtle writing, against rdflib on a tenth.")
    parser.add_argument("--facts", type=int, default=1_000_000)
    parser.add_argument("--memory", type=int, default=500, help="as merge_memory_mb")
    parser.add_argument("--clock", choices=_CLOCKS, default="wall", help="cpu suits a busy machine")
    arguments = parser.parse_args()

    def measure(function: Callable[..., Any], facts: int) -> Any:
        with tempfile.TemporaryDirectory() as name:
            shards = alone(write_shards, Path(name), facts)
            return alone(function, shards, Path(name), arguments.memory, arguments.clock)

    facts, sample = arguments.facts, max(arguments.facts // 10, 1)
    ours, peak = measure(time_kgbuild, facts)
    print(f"kgbuild: {facts:,} facts in {ours:.1f} s ({arguments.clock})", flush=True)
    print(f"peak memory: {peak:.0f} MB, with DuckDB held to {arguments.memory} MB", flush=True)
    theirs, triples = measure(time_rdflib, sample)
    print(f"rdflib: {sample:,} facts ({triples:,} triples) in {theirs:.1f} s")
    print(f"ratio: {(facts / ours) / (sample / theirs):.1f} times as many facts a second")


if __name__ == "__main__":
    main()
