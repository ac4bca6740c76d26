"""`kgbuild info`."""

import click
from click import argument


@click.command()
@argument("model", required=False)
def info(model: str | None) -> None:
    """Show a model's entity types, relations, scores and licence."""
    from kgbuild.models.describe import describe
    from kgbuild.models.folder import open_model

    click.echo(describe(open_model(model)))
