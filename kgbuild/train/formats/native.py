"""kgbuild's own labelled documents, one a line."""

from typing import Any

from kgbuild.records import Branch, Entity
from kgbuild.train.labelled import EVERY_OTHER, Labelled


def convert(item: dict[str, Any]) -> Labelled:
    index = {entity["id"]: number for number, entity in enumerate(item["entities"])}
    entities = tuple(
        Entity(
            entity["type"],
            tuple((start, end) for start, end in entity["mentions"]),
            tuple(Branch(*branch) for branch in entity.get("knowledge", [])),
        )
        for entity in item["entities"]
    )
    relations = tuple(
        (index[r["subject"]], r["predicate"], index[r["object"]]) for r in item.get("relations", [])
    )
    coverage = item.get("coverage", {EVERY_OTHER: 1.0})
    if "complete_for" in item:
        coverage = dict.fromkeys(item["complete_for"], 1.0)
    pairs = frozenset((index[a], index[b]) for a, b in item["pairs"]) if "pairs" in item else None
    types = tuple(item["complete_types"]) if "complete_types" in item else None
    return Labelled(
        str(item.get("id", "")), item["text"], entities, relations, coverage, pairs, types
    )
