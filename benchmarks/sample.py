"""Draws facts or links from a run, to be judged by reading: `python -m benchmarks.sample`."""

import json
from pathlib import Path
from random import Random

import click

from kgbuild.english.spelling import key_of
from kgbuild.extract.stages import Setup, Stages
from kgbuild.io.storage import cache_folder
from kgbuild.knowledge.building import build_index
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.models.folder import open_model
from kgbuild.ontology.iris import DEFAULT_BASE
from kgbuild.records.analysis import Analysis

_CONTEXT = 60  # characters on each side of a linked mention
_File = click.Path(exists=True, path_type=Path)


@click.group()
def main() -> None:
    """Samples for reading."""


@main.command()
@click.argument("graph", type=_File)
@click.option("--count", default=200)
@click.option("--seed", default=0)
def facts(graph: Path, count: int, seed: int) -> None:
    """Facts of a .jsonl target, each with its best evidence and no confidence."""
    lines = Random(seed).sample(graph.read_bytes().splitlines(), count)
    for number, fact in enumerate(map(json.loads, lines), 1):
        triple = " | ".join(fact[part]["label"] for part in ("subject", "predicate", "object"))
        best = fact["evidence"][0]
        evidence = " ".join(best["text"].split())
        click.echo(f"{number}. {triple} :: [{Path(best['document']).stem}] {evidence}")


@main.command()
@click.argument("kg")
@click.argument("texts", type=_File, nargs=-1, required=True)
@click.option("--count", default=200)
@click.option("--seed", default=0)
def links(kg: str, texts: tuple[Path, ...], count: int, seed: int) -> None:
    """Entities of these text files that link to the graph KG, each at a random mention."""
    path = build_index([kg], cache_folder() / "indexes", DEFAULT_BASE)
    stages, index = Stages(Setup(open_model(), index=path)), KnowledgeIndex(path)
    random = Random(seed)
    lines, mentions, linked = [], 0, 0
    for file in texts:
        text = file.read_text(encoding="utf-8")
        for entity in stages.link(stages.detect(Analysis("", text))).entities:
            mentions += len(entity.mentions) * (entity.type not in ("Date", "Number"))
            if link := entity.link:
                linked += len(entity.mentions)
                start, end = random.choice(entity.mentions)
                before, after = text[max(0, start - _CONTEXT) : start], text[end : end + _CONTEXT]
                nodes = (name.node for name in index.names(key_of(link.label)))
                [about] = {index.profile(n).description for n in nodes if index.iri(n) == link.iri}
                lines.append(f"{before}[{text[start:end]}]{after} => {link.label}: {about}")
    for number, line in enumerate(random.sample(lines, min(count, len(lines))), 1):
        click.echo(f"{number}. {' '.join(line.split())}")
    click.echo(f"{linked:,} of {mentions:,} mentions are linked, in {len(lines):,} entities.")


if __name__ == "__main__":
    main()
