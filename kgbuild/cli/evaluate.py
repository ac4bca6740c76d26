"""`kgbuild evaluate`."""

import json
from typing import Any

import click
from click import argument, option


@click.command()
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
    from kgbuild.labelled.evaluate import as_text, evaluate

    scores = evaluate(**flags)
    click.echo(json.dumps(scores) if as_json else as_text(scores))
