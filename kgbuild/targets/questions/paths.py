"""The chains of entities that join two others."""

from collections.abc import Iterator, Sequence

from kgbuild.targets.questions.graph_file import GraphFile

Route = tuple[str, ...]  # IRIs
LONGEST = 4  # facts
_MOST_ROUTES = 1000  # of one length
_STEPS = """
CREATE OR REPLACE TABLE {table} AS
WITH usable AS NOT MATERIALIZED (
    FROM facts WHERE object != subject AND ($1 IS NULL OR list_contains($1, predicate)))
SELECT subject AS a, object AS b FROM usable WHERE subject IN ({nodes})
UNION SELECT object, subject FROM usable WHERE object IN ({nodes})"""
# `starts` and `ends` are steps out of the two entities, and `far` those out of their neighbours.
_ROUTES = {
    1: "SELECT [s.a, s.b], 0 FROM starts s WHERE list_contains($2, s.b)",
    2: "SELECT [s.a, s.b, e.a], s.degree FROM starts s JOIN ends e USING (b)",
    3: """SELECT [s.a, s.b, e.b, e.a], s.degree + e.degree
        FROM starts s JOIN far f ON f.a = s.b JOIN ends e ON e.b = f.b""",
    4: """SELECT [s.a, s.b, f.b, e.b, e.a], s.degree + e.degree + count(*) OVER (PARTITION BY f.b)
        FROM starts s JOIN far f ON f.a = s.b JOIN far g ON g.b = f.b JOIN ends e ON e.b = g.a""",
}


def routes(
    graph: GraphFile, starts: Sequence[str], ends: Sequence[str], relations: Sequence[str] | None
) -> Iterator[list[Route]]:
    """Those of each length. A hub, such as a country, says little, so routes over one come last."""
    graph.rows(_STEPS.format(table="near", nodes="SELECT unnest($2)"), relations, [*starts, *ends])
    graph.rows(_STEPS.format(table="far", nodes="SELECT b FROM near"), relations)
    for length in range(1, LONGEST + 1):
        query = f"""
            WITH steps AS (
                FROM near JOIN (SELECT a AS b, count(*) AS degree FROM far GROUP BY a) USING (b)),
            starts AS (FROM steps WHERE list_contains($1, a)),
            ends AS (FROM steps WHERE list_contains($2, a))
            SELECT route FROM ({_ROUTES[length]}) AS found(route, degree)
            WHERE list_unique(route) = len(route) ORDER BY degree, route LIMIT {_MOST_ROUTES}"""
        yield [tuple(route) for [route] in graph.rows(query, starts, ends)]
