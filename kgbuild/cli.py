"""The command line: thin commands over plain functions, imported only when called."""

import importlib.util
import io
import json
import logging
import os
import sys
from collections.abc import Sequence
from typing import Any

import click
from click import argument, option

import kgbuild
from kgbuild.errors import KgbuildError, UsageError
from kgbuild.logins import without_passwords
from kgbuild.redaction import redacted


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="kgbuild")
def commands() -> None:
    """Turn documents into a knowledge graph, with the sentence behind every fact.

    Start with: kgbuild run corpus/ --out graph.ttl
    """


def _switch(name: str, help: str) -> Any:
    """A flag that can override the config file either way, and is None when not given."""
    return option(f"--{name}/--no-{name}", default=None, help=help)


@commands.command()
@argument("corpus", nargs=-1)
@option(
    "--out",
    "-o",
    multiple=True,
    metavar="TARGET",
    help="A file (.ttl, .jsonl, .html, …) or neo4j://HOST. May repeat.",
)
@option("--model", metavar="DIR_OR_HUB_ID", help="Default: the bundled model.")
@option("--entities", metavar="PIPELINE", help="A spaCy package or folder. Default: the model's.")
@option(
    "--ontology", metavar="FILE", help="Which relations and classes to write, under which IRIs."
)
@option("--kg", multiple=True, metavar="SOURCE", help="An input graph or term list. May repeat.")
@_switch("only-new", "Leave out the facts that the input graph holds.")
@_switch("add-known", "Add the input graph's types and facts for linked entities.")
@option("--corrections", metavar="FILE", help="A table of names to join or part, and wrong facts.")
@option("--min-confidence", type=float, metavar="P", help="Default: the model's own.")
@option(
    "--max-evidence",
    type=int,
    metavar="N",
    help="Kept for each fact in files; 0 keeps all. Default: 5.",
)
@_switch("statements", "In RDF, give each fact a node with its evidence. Default: on.")
@option("--base", metavar="IRI", help="What entities' IRIs start with.")
@option(
    "--text-field",
    multiple=True,
    metavar="NAME",
    help="The field of a record that holds its text. May repeat, or be a pattern: 'item_*'.",
)
@option("--id-field", metavar="NAME", help="The field of a record that holds its id.")
@option("--title-field", metavar="NAME", help="The field of a record that holds its title.")
@option("--date-field", metavar="NAME", help="The field of a record that holds its date.")
@option("--url-field", metavar="NAME", help="The field of a record that holds its URL.")
@option(
    "--keep-field",
    multiple=True,
    metavar="NAME",
    help="A field to copy to the evidence. May repeat.",
)
@option("--encoding", metavar="NAME", help="Default: as each file declares, or as detected.")
@option("--work", metavar="DIR_OR_URL", help="Where finished work is kept. Default: .kgbuild.")
@option(
    "--ray", metavar="ADDRESS", help="local, off or a cluster's address. Default: by corpus size."
)
@option("--device", metavar="DEVICE", help="cpu or cuda. Default: a GPU if there is one.")
@_switch("strict", "Fail if a document is skipped.")
@_switch("prune", "Remove from Neo4j the documents that these corpora no longer hold.")
@option("--report", metavar="FILE", help="Write the summary as JSON.")
@option("--texts", metavar="FILE", help="Write each document's text, as read, as JSON lines.")
@option("--config", metavar="FILE", help="TOML. Every flag has a key, and the flag wins.")
def run(**flags: Any) -> None:
    """Build the graph of each CORPUS: a file, a folder or a URL, or NAME=PATH."""
    click.echo(kgbuild.run(**flags), err=True)


@commands.command()
@argument("data", nargs=-1)
@option("--out", "-o", metavar="DIR", help="The model folder to write.")
@option("--head", metavar="redn|rbert", help="Default: redn.")
@option(
    "--from",
    "from_",
    metavar="MODEL_OR_ENCODER",
    help="A model folder, `bundled`, or a Hugging Face encoder.",
)
@option(
    "--dev", multiple=True, metavar="DATA", help="Held-out documents. Default: a tenth of DATA."
)
@option("--ontology", metavar="FILE", help="Default: derived from the labels.")
@option("--kg", multiple=True, metavar="SOURCE", help="An input graph to read with (K-BERT).")
@_switch("check", "Check the data, print its counts and stop.")
@option("--config", metavar="FILE", help="TOML, with a [train] table. The flag wins.")
def train(config: str | None, from_: str | None, **flags: Any) -> None:
    """Train entities and relations from labelled documents."""
    from kgbuild.config import load_settings
    from kgbuild.train.settings import TrainSettings

    settings = load_settings(TrainSettings, config, flags | {"from": from_}, "train")
    if not all(map(importlib.util.find_spec, ("torch", "transformers", "accelerate", "onnx"))):
        raise UsageError("Training needs torch and transformers.\nInstall kgbuild's `train` extra.")
    from kgbuild.train.job import train

    if model := train(settings):
        for name, scores in model.manifest.scores.items():
            click.echo(f"Held-out F1 on {name}: {scores['f1']:.3f}", err=True)
        click.echo(redacted(f"Wrote {settings.out}"), err=True)


@commands.command()
@argument("data")
@option("--model", metavar="DIR_OR_HUB_ID", help="Default: the bundled model.")
@option("--predictions", metavar="FILE", help="Score these, in DocRED's submission format.")
@option("--end-to-end", is_flag=True, help="From raw text: the model finds the entities too.")
@option("--kg", multiple=True, metavar="SOURCE", help="An input graph to read with.")
@option(
    "--min-confidence", type=click.FloatRange(0, 1), metavar="P", help="Default: the model's own."
)
@option("--errors", metavar="FILE", help="Write each wrong or missed fact as JSON lines.")
@option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def evaluate(as_json: bool, **flags: Any) -> None:
    """Score a model, or predictions, against labelled documents."""
    from kgbuild.train.evaluate import as_text, evaluate

    scores = evaluate(**flags)
    click.echo(json.dumps(scores) if as_json else as_text(scores))


@commands.command()
@argument("model", required=False)
def info(model: str | None) -> None:
    """Show a model's entity types, relations, scores and licence."""
    from kgbuild.models.describe import describe
    from kgbuild.models.folder import open_model

    click.echo(describe(open_model(model)))


def main(arguments: Sequence[str] | None = None) -> None:
    log = logging.getLogger("kgbuild")
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
    log.propagate = False
    try:
        with without_passwords(sys.argv[1:] if arguments is None else arguments):
            try:
                sys.exit(commands.main(arguments, "kgbuild", standalone_mode=False))
            except click.ClickException as error:
                error.show(message := io.StringIO())
                click.echo(redacted(message.getvalue()), err=True, nl=False)
                sys.exit(error.exit_code)
    except click.Abort:
        sys.exit("Stopped. Finished work is safe: run the same command again to go on from it.")
    except KgbuildError as error:
        click.echo(f"Error: {error}", err=True)
        sys.exit(error.exit_code)
    except OSError as error:
        sys.exit(f"Error: {error}\nRemove the cause and run the same command again to go on.")
