"""Writes what the changed documents name and state, before the documents themselves.

A new entity, and each fact about it, gets its final values at once, since this run holds all of
its evidence. One that was already stored goes into the table `touched`, to be settled afterwards.
"""

from collections.abc import Iterable
from itertools import groupby

from kgbuild.graph.merged import Graph
from kgbuild.graph.tables import load_table
from kgbuild.targets.neo4j.connection import Connection, Row, batches
from kgbuild.targets.neo4j.identifiers import quoted
from kgbuild.targets.neo4j.schema import ENTITY, FACT, LITERAL, columns, from_row

_DUE = """
CREATE TABLE neo4j.due_names AS
SELECT DISTINCT iri FROM neo4j.mentions SEMI JOIN neo4j.changed USING (doc);

CREATE TABLE neo4j.due_facts AS
WITH stated AS (SELECT subject, fact_id FROM neo4j.evidence SEMI JOIN neo4j.changed USING (doc))
SELECT * FROM neo4j.facts SEMI JOIN stated USING (subject, fact_id)
UNION ALL
SELECT * FROM neo4j.facts WHERE support = 0 AND subject IN (FROM neo4j.due_names);

CREATE TABLE neo4j.due_entities AS
FROM neo4j.due_names UNION SELECT target FROM neo4j.due_facts WHERE NOT is_literal"""


def touch(graph: Graph, iris: Iterable[Row]) -> None:
    for batch in batches(iris):
        load_table(graph.db, "neo4j.touched", "iri TEXT", batch)


def add(graph: Graph, connection: Connection) -> None:
    graph.db.execute(_DUE)
    _add_entities(graph, connection)
    _add_literals(graph, connection)
    _add_predicates(graph, connection)
    _add_facts(graph, connection)


def _add_entities(graph: Graph, connection: Connection) -> None:
    if list(connection.read("MATCH (e:Entity) RETURN 1 LIMIT 1")):
        stored = "UNWIND $rows AS row MATCH (e:Entity {iri: row[0]}) RETURN e.iri"
        for batch in batches(graph.rows("FROM neo4j.due_entities ORDER BY iri")):
            touch(graph, connection.read(stored, rows=batch))
    rows = graph.rows(
        f"""SELECT {columns(ENTITY)} FROM neo4j.entities SEMI JOIN neo4j.due_entities USING (iri)
        ANTI JOIN neo4j.touched USING (iri) ORDER BY kg_label, iri"""
    )
    for label, group in groupby(rows, lambda row: row[-1]):
        create = f"UNWIND $rows AS row CREATE (:Entity:{quoted(label)} {from_row(ENTITY)})"
        for batch in batches(group):
            connection.write(create, rows=batch)


def _add_literals(graph: Graph, connection: Connection) -> None:
    rows = graph.rows(
        f"""SELECT {columns(LITERAL)} FROM neo4j.literals
        WHERE kg_id IN (SELECT target FROM neo4j.due_facts WHERE is_literal) ORDER BY kg_id"""
    )
    merge = f"""UNWIND $rows AS row
        MERGE (l:Literal {{kg_id: row[0]}}) ON CREATE SET l += {from_row(LITERAL)}"""
    for batch in batches(rows):
        connection.write(merge, rows=batch)


def _add_predicates(graph: Graph, connection: Connection) -> None:
    rows = graph.rows("FROM neo4j.predicates SEMI JOIN neo4j.due_facts USING (predicate)")
    connection.write(
        """UNWIND $rows AS row
        MERGE (p:Predicate {predicate: row[0], relationship_type: row[2]})
        SET p.original_label = row[1]""",
        rows=list(rows),
    )


def _add_facts(graph: Graph, connection: Connection) -> None:
    # A batch has one predicate, so its IRI and label are sent once.
    own = {name: kind for name, kind in FACT.items() if name not in ("predicate", "label")}
    values = from_row(own).replace("{", "{predicate: $predicate, label: $label, ")
    rows = graph.rows(
        f"""SELECT relationship_type, predicate, label, is_literal,
            subject IN (FROM neo4j.touched) AS stored, {columns(own)}, subject, target
        FROM neo4j.due_facts JOIN neo4j.predicates USING (predicate, label)
        ORDER BY predicate, is_literal, stored, subject, target"""
    )
    for (kind, predicate, label, is_literal, stored), group in groupby(rows, lambda row: row[:5]):
        target = "Literal {kg_id: row[-1]}" if is_literal else "Entity {iri: row[-1]}"
        match = f"UNWIND $rows AS row MATCH (s:Entity {{iri: row[-2]}}) MATCH (o:{target})"
        write = (
            f"MERGE (s)-[f:{quoted(kind)} {{fact_id: row[0]}}]->(o) SET f += {values}"
            if stored
            else f"CREATE (s)-[:{quoted(kind)} {values}]->(o)"
        )
        for batch in batches(row[5:] for row in group):
            connection.write(f"{match} {write}", rows=batch, predicate=predicate, label=label)
