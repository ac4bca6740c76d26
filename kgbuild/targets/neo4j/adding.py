"""Writes what the changed documents name and state, before the documents themselves.

A new entity gets its final values, facts and spells at once, since this run holds all of its
evidence. One that was already stored goes into the table `touched`, to be settled afterwards.
"""

from itertools import groupby

from kgbuild.graph.sql import Database
from kgbuild.io.batches import batches
from kgbuild.io.neo4j import Connection
from kgbuild.targets.neo4j import spells
from kgbuild.targets.neo4j.identifiers import quoted
from kgbuild.targets.neo4j.schema import ENTITY, FACT, LITERAL, columns, from_row

_DUE = """
CREATE TABLE touched (iri TEXT);

CREATE TABLE due_names AS
SELECT DISTINCT iri FROM mentions SEMI JOIN changed USING (doc);

CREATE TABLE due_facts AS
WITH stated AS (SELECT subject, fact_id FROM evidence SEMI JOIN changed USING (doc))
SELECT * FROM facts SEMI JOIN stated USING (subject, fact_id)
UNION ALL
SELECT * FROM facts WHERE support = 0 AND subject IN (FROM due_names);

CREATE TABLE due_entities AS
FROM due_names UNION SELECT target FROM due_facts WHERE NOT is_literal"""
_DUE_LITERALS = f"""SELECT {columns(LITERAL)} FROM literals
    WHERE kg_id IN (SELECT target FROM due_facts WHERE is_literal) ORDER BY kg_id"""
_DUE_PREDICATES = "FROM predicates SEMI JOIN due_facts USING (predicate)"
_NEW_SPELLS = """SELECT subject, fact_id, qualifiers FROM due_facts
    WHERE qualifiers IS NOT NULL AND subject NOT IN (FROM touched) ORDER BY ALL"""
_MERGE_LITERAL = f"MERGE (l:Literal {{kg_id: row[0]}}) ON CREATE SET l += {from_row(LITERAL)}"
_MERGE_PREDICATE = """MERGE (p:Predicate {predicate: row[0], relationship_type: row[2]})
    SET p.original_label = row[1]"""


def add(db: Database, connection: Connection) -> None:
    db.execute(_DUE)
    _add_entities(db, connection)
    connection.write_rows(_MERGE_LITERAL, db.rows(_DUE_LITERALS))
    connection.write_rows(_MERGE_PREDICATE, db.rows(_DUE_PREDICATES))
    _add_facts(db, connection)
    spells.add(connection, db.rows(_NEW_SPELLS))


def _add_entities(db: Database, connection: Connection) -> None:
    if connection.finds("(:Entity)"):
        stored = "UNWIND $rows AS row MATCH (e:Entity {iri: row[0]}) RETURN e.iri"
        for batch in batches(db.rows("FROM due_entities ORDER BY iri"), connection.BATCH):
            db.load("touched", "iri TEXT", connection.read(stored, rows=batch))
    rows = db.rows(
        f"""SELECT {columns(ENTITY)} FROM entities SEMI JOIN due_entities USING (iri)
        ANTI JOIN touched USING (iri) ORDER BY kg_label, iri"""
    )
    for label, group in groupby(rows, lambda row: row[-1]):
        connection.write_rows(f"CREATE (:Entity:{quoted(label)} {from_row(ENTITY)})", group)


def _add_facts(db: Database, connection: Connection) -> None:
    # A batch has one predicate, so its IRI and label are sent once.
    own = {name: kind for name, kind in FACT.items() if name not in ("predicate", "label")}
    values = from_row(own).replace("{", "{predicate: $predicate, label: $label, ")
    rows = db.rows(
        f"""SELECT relationship_type, predicate, label, is_literal,
            subject IN (FROM touched) AS stored, {columns(own)}, subject, target
        FROM due_facts JOIN predicates USING (predicate, label)
        ORDER BY predicate, is_literal, stored, subject, target"""
    )
    for (kind, predicate, label, is_literal, stored), group in groupby(rows, lambda row: row[:5]):
        target = "Literal {kg_id: row[-1]}" if is_literal else "Entity {iri: row[-1]}"
        match = f"MATCH (s:Entity {{iri: row[-2]}}) MATCH (o:{target})"
        write = (
            f"MERGE (s)-[f:{quoted(kind)} {{fact_id: row[0]}}]->(o) SET f += {values}"
            if stored
            else f"CREATE (s)-[:{quoted(kind)} {values}]->(o)"
        )
        facts = (row[5:] for row in group)
        connection.write_rows(f"{match} {write}", facts, predicate=predicate, label=label)
