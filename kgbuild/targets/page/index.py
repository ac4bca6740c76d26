"""What the page holds, in the compact form that `scripts/data.js` reads."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from kgbuild.graph.graph import Graph
from kgbuild.records.facts import Evidence, Fact, Node, Predicate, Value

_SKIPS_LISTED = 200  # for each reason
_COLUMNS = (
    "subject",
    "predicate",
    "object",
    "confidence",
    "support",
    "known",
    "copied",
    "conflict",
)


class Index:
    """The facts without their evidence, as columns of numbers, which a browser parses fastest."""

    def __init__(self, predicates: Sequence[Predicate]) -> None:
        self._predicates = {predicate: number for number, predicate in enumerate(predicates)}
        self._ends: dict[Node | Value, int] = {}
        self._rows: list[tuple[float, ...]] = []
        self._spells: dict[int, list[dict[str, Any]]] = {}  # by row, as most facts have none

    def add(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            subject = self._ends.setdefault(fact.subject, len(self._ends))
            object_ = self._ends.setdefault(fact.object, len(self._ends))
            triple = (subject, self._predicates[fact.predicate], object_)
            flags = (int(fact.known), int(fact.from_input_graph), int(fact.conflict))
            if fact.qualifiers:
                self._spells[len(self._rows)] = [spell.to_json() for spell in fact.qualifiers]
            self._rows.append((*triple, round(fact.confidence, 4), fact.support, *flags))

    def to_json(self) -> dict[str, Any]:
        return {
            "predicates": [[predicate.iri, predicate.label] for predicate in self._predicates],
            "ends": [
                [end.iri, end.label, end.type, end.aliases, *end.same_as]
                if isinstance(end, Node)
                else [end.value, end.label, None, []]
                for end in self._ends
            ],
            "facts": {name: [row[n] for row in self._rows] for n, name in enumerate(_COLUMNS)},
            "spells": self._spells,
        }


def evidence_row(evidence: Evidence) -> list[object]:
    spans = [offset - evidence.start for offset in (*evidence.subject, *evidence.object)]
    where = [evidence.source, evidence.document, evidence.page, dict(evidence.fields)]
    about = [evidence.title, evidence.date, evidence.url]
    spells = [spell.to_json() for spell in evidence.qualifiers]
    return [evidence.text, spans, round(evidence.confidence, 4), *where, *about, spells]


def overview(graph: Graph, summary: Mapping[str, Any]) -> dict[str, Any]:
    """Of the whole run, also where the page holds only some of its facts."""
    counts: Counter[str] = Counter()
    listed = defaultdict(list)
    for skip in sorted(summary.get("skipped", ()), key=lambda s: (s["source"], s["document"])):
        counts[skip["reason"]] += 1
        if counts[skip["reason"]] <= _SKIPS_LISTED:
            listed[skip["reason"]].append([skip["source"], skip["document"], skip["detail"]])
    read = {name: summary[name] for name in ("documents", "words") if name in summary}
    return {
        "sources": sorted({document.source for document in graph.documents()}),
        "totals": graph.totals()._asdict() | {"words": None} | read,
        "skipped": [[reason, counts[reason], listed[reason]] for reason in sorted(counts)],
        "dropped": list(graph.dropped().items()),
    }
