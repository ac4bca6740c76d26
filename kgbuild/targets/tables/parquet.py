"""Parquet: one row a fact, with its evidence as a list."""

from collections.abc import Iterable
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from kgbuild.graph.graph import Graph
from kgbuild.io.batches import batches
from kgbuild.records.facts import FORMAT_VERSION, Fact, Node, Spell, Value
from kgbuild.targets.settings import WriteSettings

_TEXT, _INT = pa.string(), pa.int64()
_AMOUNT = pa.struct({"value": pa.float64(), "currency": _TEXT})
_SPELL = {"role": _TEXT, "start": _TEXT, "end": _TEXT, "ended": pa.bool_(), "date": _TEXT}
_QUALIFIERS = pa.list_(pa.struct(_SPELL | {"amount": _AMOUNT}))
_EVIDENCE = {
    "source": _TEXT,
    "document": _TEXT,
    "start": _INT,
    "end": _INT,
    "text": _TEXT,
    "subject": pa.list_(_INT),
    "object": pa.list_(_INT),
    "confidence": pa.float64(),
    "page": _INT,
    "fields": pa.map_(_TEXT, _TEXT),
    "title": _TEXT,
    "date": _TEXT,
    "url": _TEXT,
    "subject_name": pa.list_(_INT),
    "object_name": pa.list_(_INT),
    "qualifiers": _QUALIFIERS,
}
_SCHEMA = pa.schema(
    {
        "subject": _TEXT,
        "subject_label": _TEXT,
        "subject_type": _TEXT,
        "subject_aliases": pa.list_(_TEXT),
        "predicate": _TEXT,
        "predicate_label": _TEXT,
        "object": _TEXT,  # null for a literal, which has `value` and `datatype`
        "object_label": _TEXT,
        "object_type": _TEXT,
        "object_aliases": pa.list_(_TEXT),
        "value": _TEXT,
        "datatype": _TEXT,
        "confidence": pa.float64(),
        "support": _INT,
        "known": pa.bool_(),
        "origin": _TEXT,
        "evidence": pa.list_(pa.struct(_EVIDENCE)),
        "qualifiers": _QUALIFIERS,
        "subject_same_as": pa.list_(_TEXT),
        "object_same_as": pa.list_(_TEXT),
        "conflict": pa.bool_(),
        "first_seen": _TEXT,
        "last_seen": _TEXT,
    },
    metadata={"kgbuild_format": str(FORMAT_VERSION)},
)
_PARTS_A_GROUP = 12  # some tens of megabytes


def write(graph: Graph, stream: BinaryIO, settings: WriteSettings) -> None:
    with pq.ParquetWriter(stream, _SCHEMA, compression="zstd") as writer:
        parts = graph.facts(settings.max_evidence).in_parts(_rows)
        for group in batches(parts, _PARTS_A_GROUP):
            writer.write_table(pa.Table.from_batches(group, _SCHEMA))


def _rows(facts: Iterable[Fact]) -> pa.RecordBatch:
    return pa.RecordBatch.from_pylist(list(map(_row, facts)), _SCHEMA)


def _row(fact: Fact) -> dict[str, Any]:
    return {
        **_end("subject", fact.subject),
        "predicate": fact.predicate.iri,
        "predicate_label": fact.predicate.label,
        **_end("object", fact.object),
        "confidence": fact.confidence,
        "support": fact.support,
        "known": fact.known,
        "conflict": fact.conflict,
        "first_seen": fact.first_seen,
        "last_seen": fact.last_seen,
        "origin": fact.origin,
        "evidence": [
            e.to_json() | {"qualifiers": list(map(_spell, e.qualifiers))} for e in fact.evidence
        ],
        "qualifiers": list(map(_spell, fact.qualifiers)),
    }


def _spell(spell: Spell) -> dict[str, Any]:
    row: dict[str, Any] = spell.to_json() | {"ended": spell.ended}
    if spell.amount:  # Arrow refuses an int that a float cannot hold exactly
        row["amount"]["value"] = float(spell.amount.value)
    return row


def _end(role: str, end: Node | Value) -> dict[str, Any]:
    label = {f"{role}_label": end.label}
    if isinstance(end, Value):
        return label | {"value": end.value, "datatype": end.datatype}
    lists = {f"{role}_aliases": end.aliases, f"{role}_same_as": end.same_as}
    return {role: end.iri, **label, f"{role}_type": end.type, **lists}
