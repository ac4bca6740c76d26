"""A `Spell` node for each spell of a fact, since a relationship can hold no list of maps."""

import calendar
import json
from collections.abc import Iterable, Iterator
from typing import Any

from kgbuild.graph.spells import join_rows
from kgbuild.io.digest import digest
from kgbuild.io.neo4j import Connection
from kgbuild.records.facts import spells_from_json
from kgbuild.targets.neo4j.schema import SPELL, from_row, only_ours

_MERGE = f"""MATCH (subject:Entity {{iri: row[-1]}})
MERGE (s:Spell {{kg_id: row[0]}}) SET s += {from_row(SPELL)}, s.kg_withdrawn = null
MERGE (subject)-[:HAS_SPELL]->(s)"""
_EACH = "UNWIND $iris AS iri MATCH (n:Entity {iri: iri})"
_SAID = f"""{_EACH}-[e:STATED_IN]->(:Document)
WHERE e.fact_id IS NOT NULL AND e.qualifiers IS NOT NULL
RETURN DISTINCT iri, e.fact_id AS id, e.qualifiers ORDER BY iri, id"""
_STORED = f"""{_EACH}-[:HAS_SPELL]->(s:Spell)
WHERE s.kg_id IS NOT NULL AND s.kg_withdrawn IS NULL RETURN s.kg_id"""
# What the user has annotated is marked, not deleted. It then leaves its fact.
_WITHDRAW = f"""MATCH (s:Spell {{kg_id: row[0]}})<-[link:HAS_SPELL]-()
WITH s, {only_ours("s", SPELL)} AND size(labels(s)) = 1 AND size(keys(link)) = 0
    AND COUNT {{ (s)--() }} = 1 AS ours
CALL (s, ours) {{ WITH s WHERE NOT ours SET s.kg_withdrawn = true REMOVE s.fact_id }}
WITH s WHERE ours DETACH DELETE s"""


def spell_rows(facts: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    """From each fact's subject, id and qualifiers: the properties of `SPELL`, and the subject."""
    for subject, fact_id, qualifiers in facts:
        for spell in spells_from_json(qualifiers):
            kg_id, amount = digest(subject, str(fact_id), json.dumps(spell.to_json())), spell.amount
            days = _first_day(spell.start), _last_day(spell.end), _first_day(spell.date)
            texts = spell.start, spell.end, spell.date
            money = (float(amount.value), amount.currency) if amount else (None, None)
            yield kg_id, fact_id, spell.role, spell.ended, *days, *texts, *money, subject


def add(connection: Connection, facts: Iterable[tuple[Any, ...]]) -> None:
    connection.write_rows(_MERGE, spell_rows(facts))


def settle(connection: Connection, iris: list[str]) -> None:
    """Join the spells of the facts about these entities again, from all their evidence."""
    due = {row[0]: row for row in spell_rows(join_rows(connection.read(_SAID, iris=iris)))}
    stored = {kg_id for (kg_id,) in connection.read(_STORED, iris=iris)}
    connection.write_rows(_WITHDRAW, ([kg_id] for kg_id in stored - due.keys()))
    connection.write_rows(_MERGE, (row for kg_id, row in due.items() if kg_id not in stored))


def _first_day(date: str | None) -> str | None:
    return date and f"{date}-01-01"[:10]


def _last_day(date: str | None) -> str | None:
    if not date or len(date) == 10:
        return date
    year, month = f"{date}-12".split("-")[:2]
    return f"{year}-{month}-{calendar.monthrange(int(year), int(month))[1]}"
