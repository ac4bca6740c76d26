"""Recomputes each touched entity, its facts and their spells from all the evidence in Neo4j."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import duckdb

from kgbuild.graph.sql import Database, script
from kgbuild.io.batches import batches
from kgbuild.io.neo4j import Connection
from kgbuild.records.facts import USER
from kgbuild.targets.neo4j import schema, spells
from kgbuild.targets.neo4j.identifiers import node_label, quoted
from kgbuild.targets.neo4j.schema import ENTITY, columns, from_row, only_ours, unattached

_WEIGHT = 10  # the relationships that an entity has, roughly
_EACH = "UNWIND $iris AS iri MATCH (n:Entity {iri: iri})"
_MENTION = "(n)<-[m:MENTIONS WHERE m.kg_type IS NOT NULL AND m.kg_withdrawn IS NULL]-(:Document)"

# The union joins facts to their evidence in one pass, however many an entity has. The aggregates
# are those of the table `facts` in merge.sql. Returns the objects of the facts that went.
_FACTS = f"""{_EACH}
WITH n, EXISTS {{ {_MENTION} }} AS named
CALL (n) {{
    MATCH (n)-[e:STATED_IN]->(d:Document) WHERE e.fact_id IS NOT NULL
    RETURN e.fact_id AS id, e, d.document_date AS day, null AS f,
        CASE d.source WHEN '{USER}' THEN 'user' END AS origin
    UNION ALL
    MATCH (n)-[f]->(:Entity|Literal) WHERE f.fact_id IS NOT NULL AND type(f) IN $types
    RETURN f.fact_id AS id, null AS e, null AS day, f, null AS origin
}}
WITH n, named, id, collect(f) AS facts, count(DISTINCT e.text) AS support,
    max(e.confidence) AS confidence, min(e.written) AS written, min(day) AS first, max(day) AS last,
    min(origin) AS origin
UNWIND facts AS f
CALL (f, support, confidence, written, first, last, origin) {{
    WITH f WHERE support > 0 AND (f.support <> support OR f.confidence <> confidence
        OR f.written <> written OR f.kg_withdrawn OR coalesce(f.origin, '') <> coalesce(origin, '')
        OR NOT coalesce(f.first_seen = first AND f.last_seen = last,
            f.first_seen IS NULL AND first IS NULL))
    SET f.support = support, f.confidence = confidence, f.written = written,
        f.first_seen = first, f.last_seen = last, f.origin = origin
    REMOVE f.kg_withdrawn
}}
WITH f, named AND coalesce(f.origin = 'input graph', false) AS copied WHERE support = 0
CALL (f, copied) {{ WITH f WHERE copied REMOVE f.kg_withdrawn }}
WITH f, endNode(f).iri AS object, {only_ours("f", schema.FACT)} AS ours WHERE NOT copied
CALL (f, ours) {{ WITH f WHERE NOT ours
    SET f.kg_withdrawn = true, f.support = 0
    REMOVE f.confidence, f.origin, f.conflict, f.first_seen, f.last_seen }}
CALL (f, ours) {{ WITH f WHERE ours DELETE f }}
WITH object WHERE object IS NOT NULL RETURN DISTINCT object"""

# An entity without `kg_label` is the user's own node, which keeps its name.
_NAMINGS = f"""{_EACH} WHERE n.kg_label IS NOT NULL OPTIONAL MATCH {_MENTION}
RETURN n.iri, n.kg_label, m.kg_type, m.name, m.names, m.kg_same_as, count(m)"""

# No document names these. One stays while a fact from the input graph points to it.
_UNNAMED = f"""{_EACH}
WITH iri, n,
    EXISTS {{ (n)<-[f]-(:Entity) WHERE f.fact_id IS NOT NULL AND f.origin IS NOT NULL }} AS used
SET n.kg_withdrawn = CASE WHEN NOT used THEN true END
WITH iri, n, used
CALL (n) {{ WITH n WHERE {unattached("n", ENTITY, "'Entity', n.kg_label")} DELETE n }}
WITH iri WHERE used RETURN iri"""

_LITERALS = f"""MATCH (l:Literal) WHERE l.kg_id IS NOT NULL
    AND {unattached("l", schema.LITERAL, "'Literal'")}
WITH l LIMIT 10000 DELETE l RETURN 1"""

_PREDICATES = f"""MATCH (p:Predicate) WHERE p.relationship_type IN $unused
    AND {unattached("p", schema.PREDICATE, "'Predicate'")} DELETE p"""


def stored_types(connection: Connection) -> dict[str, str]:
    """The relationship type of each predicate that has facts."""
    stored = """MATCH (p:Predicate) WHERE p.relationship_type IS NOT NULL
        RETURN p.predicate, p.relationship_type"""
    return dict(connection.read(stored))


def settle(db: Database, connection: Connection) -> None:
    types, size = stored_types(connection), connection.BATCH // _WEIGHT
    # All facts come first, since an entity can only go after the facts that point to it.
    for iris in _touched(db, size):
        objects = connection.write(_FACTS, iris=iris, types=list(types.values()))
        db.load("touched", "iri TEXT", objects)
        spells.settle(connection, iris)
    for iris in _touched(db, size):
        _settle_entities(db, connection, iris)
    while connection.write(_LITERALS):
        pass
    any_fact = "()-[f:{}]->() WHERE f.fact_id IS NOT NULL"
    unused = [t for t in types.values() if not connection.finds(any_fact.format(quoted(t)))]
    connection.write(_PREDICATES, unused=unused)


def _touched(db: Database, size: int) -> Iterator[list[str]]:
    return batches((iri for (iri,) in db.rows("SELECT DISTINCT iri FROM touched ORDER BY 1")), size)


def _settle_entities(db: Database, connection: Connection, iris: list[str]) -> None:
    rows = list(connection.read(_NAMINGS, iris=iris))
    settled = _vote([(iri, *naming) for iri, _, *naming in rows if naming[-1]])
    if unnamed := [row[0] for row in rows if not row[-1]]:
        used = [iri for (iri,) in connection.write(_UNNAMED, iris=unnamed)]
        from_run = f"SELECT {columns(ENTITY)} FROM entities WHERE iri IN (SELECT unnest(?))"
        settled += db.rows(from_run, [used]) if used else []
    old_labels = {row[0]: row[1] for row in rows}
    by_labels = defaultdict(list)
    for row in settled:
        by_labels[old_labels[row[0]], row[-1]].append(row)
    for (old, new), group in by_labels.items():
        relabel = f"REMOVE n:{quoted(old)} SET n:{quoted(new)}" if old != new else ""
        connection.write_rows(
            f"""MATCH (n:Entity {{iri: row[0]}})
            WHERE n.kg_withdrawn IS NOT NULL OR NOT coalesce(
                [coalesce(n.full_name, n.name), n.aliases, coalesce(n.same_as, []), n.kg_label]
                = [coalesce(row[2], row[1]), row[3], coalesce(row[4], []), row[5]], false)
            SET n += {from_row(ENTITY)}, n.kg_withdrawn = null {relabel}""",
            group,
        )


def _vote(namings: list[Any]) -> list[Any]:
    """Entity rows, chosen as in a merge."""
    with duckdb.connect() as connection:
        db = Database(connection, "memory")
        tally = "iri TEXT, type TEXT, label TEXT, names TEXT[], same_as TEXT[], n BIGINT"
        db.load("tally", tally, namings)
        db.execute("CREATE VIEW namings AS SELECT *, '' AS type_iri, unnest(range(n)) FROM tally")
        db.execute(script("vote"))
        rows = db.execute(f"SELECT iri, {schema.NAME_COLUMNS}, aliases, same_as, type FROM nodes")
    return [(*row[:-1], node_label(row[-1])) for row in rows]
