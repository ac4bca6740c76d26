"""Hands what the user added to an entity on to the entity that it was joined into.

The first has lost its evidence by then, and is still there only for those additions.
"""

from kgbuild.graph.sql import Database
from kgbuild.io.batches import batches
from kgbuild.io.neo4j import Connection
from kgbuild.targets.neo4j import schema

_PAIRS = "SELECT unnest(same_as) AS other, iri FROM entities ORDER BY ALL"
_EACH = """UNWIND $rows AS row
MATCH (old:Entity {iri: row[0]}) WHERE old.kg_withdrawn AND old.kg_label IS NOT NULL
MATCH (new:Entity {iri: row[1]})"""


def _users(variable: str, ours: schema.Properties) -> str:
    return f"[key IN keys({variable}) WHERE NOT key IN {[*ours, 'kg_withdrawn', 'kg_fact_id']}]"


# A relationship cannot change its ends, so it is copied. One from `old` to itself moves twice.
_RELATIONSHIPS = tuple(
    f"""{_EACH} MATCH (old){left}[r]{right}(other)
    CREATE (new){left}[copy:$(type(r))]{right}(other) SET copy = properties(r) DELETE r"""
    for left, right in (("-", "->"), ("<-", "-"))
)
# An annotated relationship of ours gives its annotations to the one that now says the same.
_ANNOTATIONS = tuple(
    f"""{_EACH} MATCH (new)-[was{kind} {{kg_withdrawn: true}}]-(other)
    MATCH (new)-[now{kind}]-(other) WHERE now.kg_withdrawn IS NULL AND {same}
    WITH was, head(collect(now)) AS now WITH now, head(collect(was)) AS was
    WITH was, now, {_users("was", ours)} AS added
    WHERE all(key IN added WHERE coalesce(now[key] = was[key], true))
    FOREACH (key IN added | SET now[key] = was[key]) DELETE was"""
    for kind, ours, same in (
        ("", schema.FACT, "now.predicate = was.predicate AND startNode(now) = startNode(was)"),
        (":MENTIONS", schema.MENTION, "now.kg_type IS NOT NULL"),
        (
            ":STATED_IN",
            schema.EVIDENCE,
            "[now.text, now.subject_start, now.object_start]"
            " = [was.text, was.subject_start, was.object_start]",
        ),
    )
)
# Where both have a property with two values, the old node stays to keep its own.
_NODE = f"""{_EACH}
CALL (old, new) {{
    WITH [label IN labels(old) WHERE NOT label IN ['Entity', old.kg_label]] AS added,
        [key IN {_users("old", schema.ENTITY)} WHERE coalesce(new[key] = old[key], true)] AS free
    FOREACH (label IN added | SET new:$(label) REMOVE old:$(label))
    FOREACH (key IN free | SET new[key] = old[key] REMOVE old[key])
}}
WITH old WHERE {schema.unattached("old", schema.ENTITY, "'Entity', old.kg_label")} DELETE old"""


def hand_on(db: Database, connection: Connection) -> None:
    for batch in batches(db.rows(_PAIRS), connection.BATCH):
        for row in list(connection.read(f"{_EACH} RETURN row", rows=batch)):
            connection.write(*_RELATIONSHIPS, *_ANNOTATIONS, _NODE, rows=list(row))
