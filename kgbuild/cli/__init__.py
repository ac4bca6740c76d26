"""The command line: thin commands over plain functions, imported only when called."""

import io
import logging
import os
import sys
from collections.abc import Sequence

import click

from kgbuild.cli.ask import ask, serve
from kgbuild.cli.evaluate import evaluate
from kgbuild.cli.info import info
from kgbuild.cli.run import run
from kgbuild.cli.teach import teach
from kgbuild.cli.train import train
from kgbuild.errors import KgbuildError
from kgbuild.errors.logins import without_passwords
from kgbuild.errors.redaction import redacted


@click.group(
    commands=[run, ask, serve, teach, train, evaluate, info],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="kgbuild")
def commands() -> None:
    """Turn documents into a knowledge graph, with the sentence behind every fact.

    Start with: kgbuild run corpus/ --out graph.ttl
    """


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
