"""`kgbuild ask` and `kgbuild serve`."""

import click
from click import argument, option


@click.command()
@argument("graph")
@argument("name", required=False)
@argument("other", required=False)
@option("--relation", "relations", multiple=True, metavar="R", help="Its label, id or IRI.")
@option("--on", "day", metavar="DATE", help="Keep what held then, and mark what has no dates.")
@option("--limit", type=click.IntRange(1), metavar="N", help="Default: all facts, or 20 paths.")
@option(
    "--evidence",
    type=click.IntRange(0),
    default=1,
    metavar="N",
    help="Sentences shown for each fact; 0 shows all. Default: 1.",
)
@option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def ask(
    graph: str,
    name: str | None,
    other: str | None,
    relations: tuple[str, ...],
    day: str | None,
    limit: int | None,
    evidence: int,
    as_json: bool,
) -> None:
    """Show the facts of NAME, or the paths from NAME to OTHER.

    GRAPH is a .parquet or .jsonl file that `kgbuild run` wrote. With no NAME, show the facts of
    each --relation.
    """
    from kgbuild.targets.escapes import to_json
    from kgbuild.targets.questions.answers import PATHS, Answers
    from kgbuild.targets.questions.graph_file import open_graph
    from kgbuild.targets.questions.text import as_lines

    if name is None and not relations:
        raise click.UsageError("Give an entity's NAME, or a --relation.")
    with open_graph(graph) as file:
        if name is not None and other is not None:
            answer = Answers(file).paths(name, other, relations, day, limit or PATHS)
        else:
            answer = Answers(file).facts(name, relations, day, limit)
    click.echo(to_json(answer) if as_json else "\n".join(as_lines(answer, evidence)).strip())


@click.command()
@argument("graph")
def serve(graph: str) -> None:
    """Offer a graph's questions to an assistant, as MCP tools over stdio."""
    from kgbuild.targets.questions.server import serve

    serve(graph)
