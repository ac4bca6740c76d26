"""Writes, replaces and removes documents, each with all its evidence in one transaction."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from kgbuild.graph.sql import Database
from kgbuild.io.batches import batches
from kgbuild.io.neo4j import Connection
from kgbuild.targets.neo4j.identifiers import field_properties
from kgbuild.targets.neo4j.schema import (
    DOCUMENT,
    EVIDENCE,
    MENTION,
    columns,
    from_row,
    only_ours,
    unattached,
)

_STORED = "UNWIND $stored AS row MATCH (d:Document {kg_id: row[0]})"

# What the user has annotated is marked, not deleted. Evidence then leaves its fact.
_WITHDRAW = (
    f"{_STORED} SET d += row[1]",
    f"""{_STORED} MATCH (d)<-[e:STATED_IN]-() WHERE e.fact_id IS NOT NULL
    WITH e, {only_ours("e", EVIDENCE)} AS ours
    CALL (e, ours) {{ WITH e WHERE NOT ours SET e.kg_withdrawn = true, e.kg_fact_id = e.fact_id
        REMOVE e.fact_id }}
    WITH e WHERE ours DELETE e""",
    f"""{_STORED} MATCH (d)-[m:MENTIONS]->(entity) WHERE m.kg_type IS NOT NULL
    WITH m, entity, {only_ours("m", MENTION)} AS ours
    CALL (m, ours) {{ WITH m WHERE NOT ours SET m.kg_withdrawn = true }}
    CALL (m, ours) {{ WITH m WHERE ours DELETE m }}
    RETURN DISTINCT entity.iri""",
)

_WRITE = f"""
UNWIND $documents AS row
MERGE (d:Document {{kg_id: row[0]}})
SET d += {from_row(DOCUMENT)}, d += row[-3], d.kg_withdrawn = null
WITH d, row
CALL (d, row) {{
    UNWIND row[-2] AS m MATCH (entity:Entity {{iri: m[-1]}})
    CREATE (d)-[:MENTIONS {from_row(MENTION, "m")}]->(entity)
}}
CALL (d, row) {{
    UNWIND row[-1] AS e MATCH (subject:Entity {{iri: e[-1]}})
    CREATE (subject)-[:STATED_IN {from_row(EVIDENCE, "e")}]->(d)
}}"""

# Where the new text still says the same, the annotated relationship takes the new one's place.
_REINSTATE = tuple(
    f"""{_STORED} MATCH (d)-[old:{kind} {{kg_withdrawn: true}}]-(entity)
    MATCH (d)-[new:{kind}]-(entity) WHERE new.kg_withdrawn IS NULL AND {same}
    WITH old, head(collect(new)) AS new WITH new, head(collect(old)) AS old
    SET old += new {{{", ".join(f".{name}" for name in properties)}}}
    REMOVE old.kg_withdrawn, old.kg_fact_id DELETE new"""
    for kind, properties, same in (
        ("MENTIONS", MENTION, "new.kg_type IS NOT NULL"),
        ("STATED_IN", EVIDENCE, "new.fact_id = old.kg_fact_id AND new.text = old.text"),
    )
)

_REMOVE = f"""{_STORED} SET d.kg_withdrawn = true REMOVE d.kg_digest, d.fields
    WITH d WHERE {unattached("d", DOCUMENT, "'Document'")} DELETE d"""


def write_changed(db: Database, connection: Connection) -> None:
    for batch in batches(_changed(db), connection.BATCH, lambda item: item[0]):
        documents = [document for _, document, _ in batch]
        stored = [old for _, _, old in batch if old]
        statements = (*_WITHDRAW, _WRITE, *_REINSTATE) if stored else (_WRITE,)
        named = connection.write(*statements, documents=documents, stored=stored)
        db.load("touched", "iri TEXT", named)


def remove_gone(db: Database, connection: Connection) -> None:
    gone = db.rows("SELECT kg_id, fields, links FROM gone ORDER BY kg_id")
    for batch in batches(gone, connection.BATCH, lambda row: 1 + row[2]):
        stored = [_stored(kg_id, fields) for kg_id, fields, _ in batch]
        db.load("touched", "iri TEXT", connection.write(*_WITHDRAW, _REMOVE, stored=stored))


def _stored(kg_id: str, fields: str | None) -> list[Any]:
    """A stored document's id, and the nulls that remove its kept fields."""
    return [kg_id, dict.fromkeys(field_properties(fields))]


def _changed(db: Database) -> Iterator[tuple[int, list[Any], list[Any] | None]]:
    """Each changed document's weight, its row, and what it replaces."""
    due = "SEMI JOIN changed USING (doc) ORDER BY doc"
    mentions = db.rows(f"SELECT {columns(MENTION)}, iri FROM mentions {due}, iri")
    evidence = db.rows(f"SELECT {columns(EVIDENCE)}, subject FROM evidence {due}, start")
    documents = db.rows(
        f"""SELECT {columns(DOCUMENT)}, fields, stored_fields, stored_links, links,
            (SELECT count(*) FROM mentions m WHERE m.doc = c.doc)
        FROM changed c ORDER BY doc"""
    )
    for *row, fields, stored_fields, stored_links, links, named in documents:
        stated = list(islice(evidence, links - named))
        row += [field_properties(fields), list(islice(mentions, named)), stated]
        characters = len(fields or "") + sum(len(item[1]) for item in stated)
        weight = 1 + links + (stored_links or 0) + characters // 1000
        yield weight, row, None if stored_links is None else _stored(row[0], stored_fields)
