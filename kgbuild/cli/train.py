"""`kgbuild train`."""

import importlib.util
from typing import Any

import click
from click import argument, option

from kgbuild.cli.flags import switch
from kgbuild.errors import UsageError
from kgbuild.errors.redaction import redacted


@click.command()
@argument("data", nargs=-1)
@option("--out", "-o", metavar="DIR", help="The model folder to write.")
@option("--head", metavar="redn|rbert", help="Default: redn.")
@option(
    "--from",
    "from_",
    metavar="MODEL_OR_ENCODER",
    help="A model folder, `bundled`, or a Hugging Face encoder.",
)
@switch("forget", "Drop the labels of the --from model that DATA lacks. Default: keep them.")
@option(
    "--dev", multiple=True, metavar="DATA", help="Held-out documents. Default: a tenth of DATA."
)
@option("--ontology", metavar="FILE", help="Default: derived from the labels.")
@option("--kg", multiple=True, metavar="SOURCE", help="An input graph to read with.")
@switch("check", "Check the data, print its counts and stop.")
@option("--config", metavar="FILE", help="TOML, with a [train] table. The flag wins.")
def train(config: str | None, from_: str | None, **flags: Any) -> None:
    """Train entities and relations from labelled documents."""
    from kgbuild.pipeline.settings import load_settings
    from kgbuild.train.settings import TrainSettings

    settings = load_settings(TrainSettings, config, flags | {"from": from_}, "train")
    if not all(map(importlib.util.find_spec, ("torch", "transformers", "accelerate"))):
        raise UsageError("Training needs torch and transformers.\nInstall kgbuild's `train` extra.")
    from kgbuild.train.job import train

    if model := train(settings):
        for name, scores in model.manifest.scores.items():
            click.echo(f"Held-out F1 on {name}: {scores['f1']:.3f}", err=True)
        click.echo(redacted(f"Wrote {settings.out}"), err=True)
