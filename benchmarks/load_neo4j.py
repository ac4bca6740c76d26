"""How fast a graph loads into Neo4j: `python -m benchmarks.load_neo4j --facts 1000000`.

Starts a server of its own. Each load begins with an empty database, and its time runs until the
index of names is ready. The baseline stores the same data, in one transaction for each fact.
"""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.synthetic import general_rules, write_shards
from kgbuild.graph.graph import Graph
from kgbuild.graph.merge import MergeSettings, merge
from kgbuild.targets.neo4j import schema
from kgbuild.targets.neo4j.identifiers import quoted
from kgbuild.targets.neo4j.load import load
from kgbuild.targets.neo4j.staging import staged
from kgbuild.targets.settings import WriteSettings
from tests.neo4j_server import Server

_JVM = ("-Xms2g", "-Xmx2g", "-XX:+UseParallelGC")


def _map(table: str, properties: schema.Properties) -> str:
    return "{" + ", ".join(f"'{name}': {table}.\"{name}\"" for name in properties) + "}"


_ONE_ROW_A_FACT = f"""
SELECT relationship_type, {_map("f", schema.FACT)}, {_map("e", schema.EVIDENCE)},
    {_map("d", schema.DOCUMENT)}, {_map("s", schema.ENTITY)}, {_map("sm", schema.MENTION)},
    is_literal, {_map("l", schema.LITERAL)}, {_map("o", schema.ENTITY)},
    {_map("om", schema.MENTION)}
FROM facts f JOIN predicates USING (predicate)
JOIN evidence e USING (subject, fact_id) JOIN documents d USING (doc)
JOIN entities s ON s.iri = f.subject
JOIN mentions sm ON sm.iri = f.subject AND sm.doc = d.doc
LEFT JOIN literals l ON l.kg_id = f.target LEFT JOIN entities o ON o.iri = f.target
LEFT JOIN mentions om ON om.iri = f.target AND om.doc = d.doc ORDER BY d.doc, e.start"""
_ENTITY = """MERGE ({0}:Entity {{iri: ${0}.iri}}) ON CREATE SET {0} = ${0}, {0}:{1}
    MERGE (d)-[{0}m:MENTIONS]->({0}) ON CREATE SET {0}m = ${0}m"""
_LITERAL = "MERGE (o:Literal {kg_id: $o.kg_id}) ON CREATE SET o = $o, o.date = date($o.date)"


def merge_each_fact(graph: Graph, server: Server) -> float:
    """The seconds that the facts take. Setting up and reading the graph are left out."""
    with staged(graph, {}, WriteSettings()) as db:
        rows = db.execute(_ONE_ROW_A_FACT)
        predicates = db.execute("FROM predicates SEMI JOIN facts USING (predicate)")
    server.query(
        """CREATE (:Kgbuild {kg_id: 'graph', format: $format}) FOREACH (p IN $predicates |
        CREATE (:Predicate {predicate: p[0], original_label: p[1], relationship_type: p[2]}))""",
        format=schema.FORMAT,
        predicates=predicates,
    )
    start = time.perf_counter()
    with server.driver.session(database="neo4j") as session:
        for kind, f, e, d, s, sm, is_literal, literal, o, om in rows:
            session.run(
                f"""MERGE (d:Document {{kg_id: $d.kg_id}}) ON CREATE SET d = $d
                {_ENTITY.format("s", quoted(s["kg_label"]))}
                {_LITERAL if is_literal else _ENTITY.format("o", quoted(o["kg_label"]))}
                MERGE (s)-[f:{quoted(kind)}]->(o) SET f = $f
                CREATE (s)-[e:STATED_IN]->(d) SET e = $e""",
                {"f": f, "e": e, "d": d, "s": s, "sm": sm, "om": om}
                | {"o": literal if is_literal else o},
            ).consume()
    return time.perf_counter() - start


def load_batched(graph: Graph, server: Server) -> float:
    start = time.perf_counter()
    load(graph, server.uri, WriteSettings())
    server.query("CALL db.awaitIndexes(3600)")
    return time.perf_counter() - start


@contextmanager
def _graph(facts: int) -> Iterator[Graph]:
    with tempfile.TemporaryDirectory() as folder:
        shards = write_shards(Path(folder), facts, 1)
        with merge(*shards, MergeSettings(general_rules(), 0.5), Path(folder)) as graph:
            yield graph


def _rate(server: Server, facts: int, method: Callable[[Graph, Server], float]) -> float:
    server.query("DROP INDEX kgbuild_name IF EXISTS")
    server.query("MATCH (n) CALL (n) { DETACH DELETE n } IN TRANSACTIONS")
    with _graph(facts) as graph:
        seconds = method(graph, server)
    (stored,) = server.query("MATCH (:Entity)-[f]->(:Entity|Literal) RETURN count(f) AS facts")
    if stored["facts"] != facts:
        raise SystemExit(f"{method.__name__} stored {stored['facts']:,} of {facts:,} facts.")
    return facts / seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=1_000_000)
    parser.add_argument("--sample", type=int, default=5_000, help="facts for the baseline")
    arguments = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as home,
        Server(Path(home), _JVM, "server.memory.pagecache.size=2g\n") as server,
    ):
        os.environ.update(server.environment)
        # A first round warms the JVM for both methods, and shows that they store the same.
        snapshots = []
        for method in (load_batched, merge_each_fact):
            _rate(server, arguments.sample, method)
            snapshots.append(server.snapshot())
        if snapshots[0] != snapshots[1]:
            raise SystemExit("The baseline does not store what a load stores.")
        baseline = _rate(server, arguments.sample, merge_each_fact)
        tenth = _rate(server, arguments.facts // 10, load_batched)
        whole = _rate(server, arguments.facts, load_batched)
    rates = {"one_merge_a_fact": baseline, "load_of_a_tenth": tenth, "load": whole}
    result = {
        "facts": arguments.facts,
        "facts_per_second": {name: round(rate) for name, rate in rates.items()},
        "times_the_baseline": round(whole / baseline, 1),
        "share_of_the_rate_at_a_tenth": round(whole / tenth, 2),
    }
    print(json.dumps(result, indent=2))


if __name__ == "__main__":
    main()
