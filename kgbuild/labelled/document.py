"""The labelled document that every data format is read into."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from kgbuild.records.analysis import Entity, Mention

Triple = tuple[int, str, int]
EVERY_OTHER = "*"


@dataclass(frozen=True, slots=True)
class Labelled:
    """A text with its entities and the relations between them, by entity index.

    `coverage` gives, for a predicate, the chance that a true fact was labelled: at 1 a pair with
    no label is a negative, and at 0 it says nothing. `pairs`, if given, are the only pairs that
    were looked at, and `types` the only entity types of which every mention is marked. If
    `undirected`, each relation holds both ways and is listed once.
    """

    id: str
    text: str
    entities: tuple[Entity, ...]
    relations: tuple[Triple, ...] = ()
    coverage: Mapping[str, float] = field(default_factory=lambda: {EVERY_OTHER: 1.0})
    pairs: frozenset[tuple[int, int]] | None = None
    types: tuple[str, ...] | None = None
    undirected: bool = False

    @property
    def mentions(self) -> list[Mention]:
        return sorted({Mention(*span, e.type) for e in self.entities for span in e.mentions})

    def covers(self, predicate: str) -> float:
        return self.coverage.get(predicate, self.coverage.get(EVERY_OTHER, 0.0))

    def asks(self, subject: int, object_: int) -> bool:
        """Whether the labels say anything about this pair."""
        return self.pairs is None or bool({(subject, object_), (object_, subject)} & self.pairs)

    def to_json(self) -> dict[str, Any]:
        """As one line of kgbuild's own format."""
        line: dict[str, Any] = {
            "id": self.id,
            "text": self.text,
            "entities": [
                {"id": index, "type": entity.type, "mentions": entity.mentions}
                | ({"knowledge": entity.branches} if entity.branches else {})
                for index, entity in enumerate(self.entities)
            ],
            "relations": [
                {"subject": s, "predicate": p, "object": o} for s, p, o in self.relations
            ],
        }
        if self.coverage != {EVERY_OTHER: 1.0}:
            line["coverage"] = self.coverage
        if self.pairs is not None:
            line["pairs"] = sorted(self.pairs)
        if self.types is not None:
            line["complete_types"] = self.types
        if self.undirected:
            line["undirected"] = True
        return line
