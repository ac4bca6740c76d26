"""`kgbuild run`."""

from typing import Any

import click
from click import argument, option

import kgbuild
from kgbuild.cli.flags import switch


@click.command()
@argument("corpus", nargs=-1)
@option(
    "--out",
    "-o",
    multiple=True,
    metavar="TARGET",
    help="A file (.ttl, .csv, .jsonl, .html, …) or neo4j://HOST. May repeat.",
)
@option("--model", metavar="DIR_OR_HUB_ID", help="Default: the bundled model.")
@option("--entities", metavar="PIPELINE", help="A spaCy package or folder. Default: the model's.")
@option(
    "--ontology", metavar="FILE", help="Which relations and classes to write, under which IRIs."
)
@option("--kg", multiple=True, metavar="SOURCE", help="An input graph or term list. May repeat.")
@switch("only-new", "Leave out the facts that the input graph holds.")
@switch("add-known", "Add the input graph's types and facts for linked entities.")
@option("--corrections", metavar="FILE", help="A table of names to join or part, and wrong facts.")
@option("--min-confidence", type=float, metavar="P", help="Default: the model's own.")
@switch("gate", "Pass over the sentences that are unlikely to state a fact. Default: on.")
@option(
    "--max-evidence",
    type=int,
    metavar="N",
    help="Kept for each fact in files; 0 keeps all. Default: 5.",
)
@switch("statements", "In RDF, give each fact a node with its evidence. Default: on.")
@option("--base", metavar="IRI", help="What entities' IRIs start with.")
@option(
    "--text-field",
    multiple=True,
    metavar="NAME",
    help="The field of a record that holds its text. May repeat, or be a pattern: 'item_*'.",
)
@option("--id-field", metavar="NAME", help="The field of a record that holds its id.")
@option("--title-field", metavar="NAME", help="The field of a record that holds its title.")
@option(
    "--subject-field",
    metavar="NAME",
    help='The field of a record that names what it is about: "we", "the Company".',
)
@option("--date-field", metavar="NAME", help="The field of a record that holds its date.")
@option("--url-field", metavar="NAME", help="The field of a record that holds its URL.")
@option(
    "--keep-field",
    multiple=True,
    metavar="NAME",
    help="A field to copy to the evidence. May repeat.",
)
@option("--since", metavar="DATE", help="Only documents of this year, month or day, or later.")
@option("--until", metavar="DATE", help="Only documents of this year, month or day, or earlier.")
@option("--encoding", metavar="NAME", help="Default: as each file declares, or as detected.")
@option("--work", metavar="DIR_OR_URL", help="Where finished work is kept. Default: .kgbuild.")
@option("--ray", metavar="ADDRESS", help="local, off or a cluster's address. Default: no Ray.")
@option("--device", metavar="DEVICE", help="cpu or cuda. Default: a GPU if there is one.")
@switch("strict", "Fail if a document is skipped.")
@switch("prune", "Remove from Neo4j the documents that these corpora no longer hold.")
@option("--report", metavar="FILE", help="Write the summary as JSON.")
@option("--texts", metavar="FILE", help="Write each document's text, as read, as JSON lines.")
@option(
    "--entity-table",
    metavar="FILE",
    help="Write a row for each entity, with why it was joined: .csv, .tsv, .jsonl or .parquet.",
)
@option(
    "--changes",
    metavar="FILE",
    help="Write the facts added, ended and removed since the last run: .csv, .tsv or .jsonl.",
)
@option("--config", metavar="FILE", help="TOML. Every flag has a key, and the flag wins.")
def run(**flags: Any) -> None:
    """Build the graph of each CORPUS: a file, a folder or a URL, or NAME=PATH."""
    click.echo(kgbuild.run(**flags), err=True)
