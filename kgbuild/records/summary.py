"""What a run did, for people and as JSON."""

from collections import Counter
from dataclasses import asdict, dataclass, field
from typing import Any

from kgbuild.errors.redaction import redacted, redacted_values
from kgbuild.records.documents import Skipped

_NAMED = 20  # skips named on the terminal; the report names them all


@dataclass
class Summary:
    documents: int = 0
    extracted: int = 0  # the distinct texts that this run scored; the rest were in the work folder
    words: int = 0
    entities: int = 0
    facts: int = 0
    known: int = 0
    seconds: float = 0.0
    targets: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    dropped: dict[str, int] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    # Of the entities in extracted facts, before --only-new and --add-known. None without --kg.
    linked: int | None = None
    unlinked: int | None = None
    conflicts: int = 0  # the facts that are marked as contradicted
    changes: dict[str, int] | None = None  # the facts of each kind of change, with --changes

    def to_json(self) -> dict[str, Any]:
        return {"format": 1} | redacted_values(asdict(self))

    def __str__(self) -> str:
        known = f" ({self.known:,} already known)" if self.known else ""
        lines = [
            f"{_count(self.documents, 'document')} ({self.extracted:,} newly extracted), "
            f"{_count(self.words, 'word')}",
            f"{_count(self.entities, 'entity', 'entities')}, {_count(self.facts, 'fact')}{known}, "
            f"in {self.seconds:.1f} s",
        ]
        if self.changes is not None:
            counts = ", ".join(f"{count:,} {kind}" for kind, count in self.changes.items())
            lines.append(f"Facts since the last run: {counts}")
        if self.linked is not None:
            found = _count(self.linked + (self.unlinked or 0), "entity", "entities")
            lines.append(f"Linked to the input graph: {self.linked:,} of the {found} found")
        if self.conflicts:
            lines.append(f"Marked as in conflict: {_count(self.conflicts, 'fact')}")
        if self.skipped:
            reasons = Counter(skip.reason for skip in self.skipped).most_common()
            lines.append("Skipped: " + ", ".join(f"{n:,} {reason}" for reason, n in reasons))
            lines += [f"  {skip}" for skip in self.skipped[:_NAMED]]
            if len(self.skipped) > _NAMED:
                lines.append(f"  and {len(self.skipped) - _NAMED:,} more, which --report lists")
        if self.dropped:
            lines.append("Left out:")
            lines += [f"  {count:>7,}  {reason}" for reason, count in self.dropped.items()]
        lines += [f"Warning: {warning}" for warning in self.warnings]
        return redacted("\n".join([*lines, *(f"Wrote {target}" for target in self.targets)]))


def _count(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"
