"""`kgbuild teach`."""

import sys
from pathlib import Path
from typing import Any

import click
from click import argument, option

from kgbuild.cli.run import run
from kgbuild.errors import KgbuildError
from kgbuild.errors.redaction import redacted


@click.command()
@argument("corpus", nargs=-1, required=True)
@option("--ontology", required=True, metavar="FILE", help="The relations to teach: TOML or RDF.")
@option("--out", "-o", required=True, metavar="MODEL", help="The model folder to write.")
@option("--from", "from_", metavar="MODEL", help="The model to add to. Default: the bundled one.")
@option("--questions", type=int, metavar="N", help="For each relation; 0 asks none. Default: 30.")
@option("--kg", multiple=True, metavar="SOURCE", help="Learn from this graph's facts. May repeat.")
@option("--llm", metavar="URL", help="Send passages to this OpenAI-compatible endpoint to label.")
@option("--llm-model", metavar="NAME", help="Its model. Any key goes in KGBUILD_LLM_KEY.")
@option("--config", metavar="FILE", help="TOML, whose [train] table sets how --llm fine-tunes.")
@option("--passages", type=int, metavar="N", help="How many to read. Default: 3000; --llm, 500.")
@option("--labels", multiple=True, metavar="FILE", help="Labelled documents, which win.")
def teach(from_: str | None, config: str | None, **flags: Any) -> None:
    """Add relations of your own to a model, from a few examples and a sample of CORPUS."""
    from kgbuild.pipeline.settings import load_settings
    from kgbuild.teach import job, notebook, terminal
    from kgbuild.teach.settings import TeachSettings
    from kgbuild.train.settings import TrainSettings

    settings = load_settings(TeachSettings, None, flags | {"from": from_})
    settings = settings.model_copy(
        update={"train": load_settings(TrainSettings, config, {}, "train")}
    )
    can_ask = bool(sys.stdin and sys.stdin.isatty())
    if flags["questions"] and not can_ask:
        click.echo("There is no terminal, so no questions are asked.", err=True)
    outcomes = job.teach(settings, terminal.ask if can_ask else None)
    click.echo("".join(f"\n{outcome}\n" for outcome in outcomes), err=True)
    if (
        labels := notebook.folder_of(Path(settings.out).absolute()) / notebook.LABELS_FILE
    ).exists():
        click.echo(f"The labels are in {labels}", err=True)
    if all(outcome.problem for outcome in outcomes):
        raise KgbuildError("No relation was learnt, so no model was written.")
    use = f"kgbuild run CORPUS --model {settings.out} --out graph.ttl"
    click.echo(redacted(f"Wrote {settings.out}. Use it with: {use}"), err=True)


teach.params += [
    flag
    for flag in run.params
    if str(flag.name).endswith("_field") or flag.name in ("encoding", "device")
]
