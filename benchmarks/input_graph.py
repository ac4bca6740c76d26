"""Measures indexing and linking, and writes Wiki27K as an input graph. See docs/input-graphs.md."""

import gzip
import json
import random
import re
import resource
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import click
from pyoxigraph import Literal, NamedNode, RdfFormat, Triple, serialize

from benchmarks.processes import measure, run_of, write_articles
from kgbuild.knowledge.building import build_index
from kgbuild.knowledge.triples import ALIAS, LABEL, TYPE

ENTITY = "http://www.wikidata.org/entity/"
PROPERTY = "http://www.wikidata.org/prop/direct/"
DESCRIPTION = "http://schema.org/description"
BASE = "https://example.org/"


@click.group()
def main() -> None:
    """Benchmarks of the input graph."""


@main.command()
@click.argument("triples", type=click.IntRange(min=1))
def index(triples: int) -> None:
    """Index this many synthetic triples, and print the time and the peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "graph.nt")
        with source.open("w", encoding="utf-8") as file:
            file.writelines(islice(synthetic(nodes=triples // 5 + 1), triples))
        wall, processor = time.perf_counter(), time.process_time()
        path = build_index([str(source)], Path(folder), BASE)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        report = {
            "triples": triples,
            "seconds": round(time.perf_counter() - wall, 1),
            "cpu_seconds": round(time.process_time() - processor, 1),
            "peak_memory_mb": round(peak * (1 if sys.platform == "darwin" else 1024) / 1e6),
            "index_mb": round(path.stat().st_size / 1e6),
        }
    click.echo(json.dumps(report))


def synthetic(nodes: int) -> Iterator[str]:
    """For each node a label, a class, a date and two edges to random nodes."""
    rng = random.Random(0)
    syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
    for number in range(nodes):
        node = f"<{BASE}n{number}>"
        name = " ".join("".join(rng.choices(syllables, k=3)).title() for _ in range(2))
        yield f'{node} <{LABEL}> "{name}"@en .\n'
        yield f"{node} <{TYPE}> <{BASE}c{number % 50}> .\n"
        yield f'{node} <{BASE}since> "{1800 + number % 200}-01-{1 + number % 28:02}" .\n'
        for _ in range(2):
            yield f"{node} <{BASE}p{rng.randrange(100)}> <{BASE}n{rng.randrange(nodes)}> .\n"


@main.command()
@click.argument("graph", type=click.Path(exists=True, dir_okay=False))
def cost(graph: str) -> None:
    """Time a run on 96 articles without this graph and with it, indexing included."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_articles(folder / "corpus")
        plain, linked = (
            measure(command, every=None).seconds
            for command in (run_of(folder, "plain"), run_of(folder, "linked", "--kg", graph))
        )
    click.echo(f"Without: {plain:.0f} s. With the graph: {linked / plain:.2f} times as long.")


@main.command()
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--data", envvar="KGBUILD_DATA", required=True, type=click.Path(True, path_type=Path))
def wiki27k(out: Path, data: Path) -> None:
    """Write Wiki27K as N-Triples, with LiterallyWikidata's aliases and types."""
    serialize(wiki27k_triples(data), out, RdfFormat.N_TRIPLES)


@main.command()
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
def stretches(out: Path) -> None:
    """Write characters 9,000 to 18,000 of each Wikipedia article that is so long."""
    write_articles(out)
    for path in out.iterdir():
        text = path.read_bytes().decode()
        path.write_bytes(text[9_000:18_000].encode()) if len(text) >= 18_000 else path.unlink()


def wiki27k_triples(data: Path) -> Iterator[Triple]:
    graph, extras = data / "wiki27k", data / "literallywikidata" / "Entities"
    edges = [
        row for split in ("train", "valid", "test") for row in _rows(graph / f"{split}.txt.gz")
    ]
    labels = {row[0]: row[1] for row in _rows(graph / "entity2label.txt.gz")}
    known = {row[0]: row[1] for row in _rows(extras / "entity_labels_en.txt.gz")} | labels
    types = [row for row in _rows(extras / "entity_types.txt.gz") if row[0] in labels]
    types = [row for row in types if row[1] in known]
    relations = json.loads(gzip.decompress((graph / "relation2label.json.gz").read_bytes()))
    for subject, relation, end in edges + [[node, "P31", kind] for node, kind in types]:
        yield Triple(_entity(subject), NamedNode(PROPERTY + relation), _entity(end))
    for relation in sorted({relation for _, relation, _ in edges} | {"P31"}):
        yield _text(NamedNode(PROPERTY + relation), LABEL, relations.get(relation, "instance of"))
    for node, label in (labels | {kind: known[kind] for _, kind in types}).items():
        yield _text(_entity(node), LABEL, label)
    for node, description in _rows(graph / "entity2definition.txt.gz"):
        yield _text(_entity(node), DESCRIPTION, description)
    for node, alias in _aliases(extras / "entity_aliases_en.txt.gz", labels, set(known.values())):
        yield _text(_entity(node), ALIAS, alias)


def _aliases(path: Path, labels: dict[str, str], taken: set[str]) -> list[tuple[str, str]]:
    """The file joins aliases by commas, so "Toronto, Canada" would make Canada a name of the city.

    A label keeps what follows it. A piece that is some label, or that three nodes share, goes.
    """
    pieces = [
        (node, piece)
        for node, aliases in _rows(path)
        if node in labels
        for piece in sorted(set(re.split(rf"(?<!, {re.escape(labels[node])}), ", f", {aliases}")))
    ]
    counts = Counter(piece for _, piece in pieces)
    return [(n, piece) for n, piece in pieces if piece and piece not in taken and counts[piece] < 3]


def _rows(path: Path) -> list[list[str]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        text = re.sub(r"\\u([0-9A-F]{4})", lambda code: chr(int(code[1], 16)), file.read())
    return [line.split("\t") for line in text.split("\n") if "\t" in line]


def _entity(identifier: str) -> NamedNode:
    return NamedNode(ENTITY + identifier)


def _text(subject: NamedNode, predicate: str, text: str) -> Triple:
    return Triple(subject, NamedNode(predicate), Literal(text, language="en"))


if __name__ == "__main__":
    main()
