"""`python -m recipes.statements`: data/statements/README.md shows each command."""

from collections import Counter

import click

from recipes.statements.agreement import compare
from recipes.statements.choose import CUES, choose
from recipes.statements.labels import RELATIONS, faults, labelled_batches, read_labels
from recipes.statements.passages import read_batch, write_batch
from recipes.statements.sources import GENRES


@click.group()
def commands() -> None:
    """Choose passages, show them, and check and count their labels."""


@commands.command("choose")
@click.argument("genre", type=click.Choice(list(GENRES)))
@click.argument("names", nargs=-1)
@click.option("--words", default=30_000, help="In each batch.")
@click.option("--rare", multiple=True, type=click.Choice(list(CUES)), help="Seek only these.")
@click.option("--by", default="cues", type=click.Choice(["cues", "doubt", "chance"]))
def choose_batches(
    genre: str, names: tuple[str, ...], words: int, rare: tuple[str, ...], by: str
) -> None:
    """Make new batches. Those named `tune-…` come from the held-out documents."""
    held_out = all(name.startswith("tune-") for name in names)
    cuts = choose(genre, words * len(names), by, rare or CUES, held_out)
    for number, name in enumerate(names):
        write_batch(name, cuts[number :: len(names)])


@commands.command()
@click.argument("batch")
def show(batch: str) -> None:
    """Print a batch's passages, to be labelled."""
    for id_, cut in read_batch(batch).items():
        click.echo("\n".join([f"# {id_}", *cut.lines(), ""]))


@commands.command()
@click.argument("names", nargs=-1)
def check(names: tuple[str, ...]) -> None:
    """List the faults in these label files, or in all."""
    found = []
    for name in names or labelled_batches():
        passages = read_labels(name)
        ids = Counter(passage.id for passage in passages)
        expected = read_batch(name.partition(".")[0]) or ids
        found += [f"{id_}: labelled {ids[id_]} times" for id_ in expected if ids[id_] != 1]
        found += [f"{passage.id}: {fault}" for passage in passages for fault in faults(passage)]
    click.echo("\n".join([*found, f"{len(found)} faults"]))
    raise SystemExit(bool(found))


@commands.command()
def count() -> None:
    """Words and distinct facts, by kind of batch and by relation."""
    words: Counter[str] = Counter()
    facts: Counter[str] = Counter()
    for name in (name for name in labelled_batches() if "." not in name):
        kind = name.rpartition("-")[0]
        for passage in read_labels(name):
            words[kind] += sum(len(sentence.split()) for sentence in passage.sentences)
            sure = {(s.subject, s.relation, s.object) for s in passage.statements if not s.doubtful}
            facts[kind] += len(sure)
            facts.update(relation for _, relation, _ in sure if not kind.startswith("tune"))
    for kind in words:
        click.echo(f"{kind}: {words[kind]:,} words, {facts[kind]:,} facts")
    click.echo("For training: " + ", ".join(f"{r} {facts[r]:,}" for r in RELATIONS))


@commands.command()
def agreement() -> None:
    """How well each batch's second labelling matches its first, as F1."""
    for name in (name for name in labelled_batches() if name.endswith(".second")):
        first, second = read_labels(name.partition(".")[0]), read_labels(name)
        facts, qualifiers = compare(first, second)
        click.echo(f"{name}: facts {facts.f1:.2f} ({facts.gold:,}), qualifiers {qualifiers.f1:.2f}")


commands()
