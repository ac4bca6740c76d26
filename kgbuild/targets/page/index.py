"""What the page holds, in the compact form that `scripts/data.js` reads."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from kgbuild.graph.graph import Graph, Naming
from kgbuild.records.facts import XSD, Evidence, Fact, Node, Predicate, Value

_DATES = {XSD + name for name in ("date", "gYearMonth", "gYear")}
_COLUMNS = "subject predicate object confidence support marks first last".split()


class Index:
    """The facts without their evidence, as columns of numbers, which a browser parses fastest."""

    def __init__(self, predicates: Sequence[Predicate]) -> None:
        self._predicates = {predicate: number for number, predicate in enumerate(predicates)}
        self._ends: dict[Node | Value, int] = {}
        self._dates: dict[str | None, int] = {}
        self._rows: list[tuple[float, ...]] = []
        self._spells: dict[int, list[dict[str, Any]]] = {}  # by row, as most facts have none
        self._quoted: set[tuple[str, str]] = set()  # the documents of joined entities

    def add(self, facts: Iterable[Fact]) -> None:
        for fact in facts:
            subject = self._ends.setdefault(fact.subject, len(self._ends))
            object_ = self._ends.setdefault(fact.object, len(self._ends))
            triple = (subject, self._predicates[fact.predicate], object_)
            if fact.qualifiers:
                self._spells[len(self._rows)] = [spell.to_json() for spell in fact.qualifiers]
            first = self._dates.setdefault(fact.first_seen, len(self._dates))
            last = self._dates.setdefault(fact.last_seen, len(self._dates))
            weight = round(fact.confidence, 4), fact.support
            self._rows.append((*triple, *weight, _marks(fact), first, last))
            if fact.subject.same_as or (isinstance(fact.object, Node) and fact.object.same_as):
                self._quoted.update((one.source, one.document) for one in fact.evidence)

    def to_json(self) -> dict[str, Any]:
        return {
            "predicates": [[predicate.iri, predicate.label] for predicate in self._predicates],
            "ends": [
                [end.iri, end.label, end.type, end.aliases, end.same_as]
                if isinstance(end, Node)
                else [end.value, end.label, int(end.datatype in _DATES)]
                for end in self._ends
            ],
            "facts": {name: [row[n] for row in self._rows] for n, name in enumerate(_COLUMNS)},
            "spells": self._spells,
            "dates": list(self._dates),
        }

    def namings(self, namings: Iterable[Naming]) -> dict[str, Any]:
        """By IRI: the names that a correction can part from it, and the documents that use each."""
        held = {end.iri for end in self._ends if isinstance(end, Node)}
        found: dict[str, dict[tuple[str | None, ...], list[str]]] = defaultdict(dict)
        for iri, label, joined, reason, source, document in namings:
            if iri in held:
                documents = found[iri].setdefault((label, joined, reason), [])
                if joined and (source, document) in self._quoted:
                    documents.append(f"{source}/{document}")
        return {iri: [[*name, names[name]] for name in names] for iri, names in found.items()}


def _marks(fact: Fact) -> int:
    copied, added = fact.from_input_graph, fact.origin == "user"
    return fact.known | copied << 1 | fact.conflict << 2 | fact.ended << 3 | added << 4


def evidence_row(evidence: Evidence) -> list[object]:
    spans = [offset - evidence.start for offset in (*evidence.subject, *evidence.object)]
    where = [evidence.source, evidence.document, evidence.page, dict(evidence.fields)]
    about = [evidence.title, evidence.date, evidence.url]
    spells = [spell.to_json() for spell in evidence.qualifiers]
    return [evidence.text, spans, round(evidence.confidence, 4), *where, *about, spells]


def skipped_rows(summary: Mapping[str, Any]) -> list[list[str]]:
    keys = "reason", "source", "document", "detail"
    skipped = sorted(summary.get("skipped", ()), key=lambda s: (s["source"], s["document"]))
    return [[skip[key] for key in keys] for skip in skipped]


def overview(graph: Graph, summary: Mapping[str, Any]) -> dict[str, Any]:
    """Of the whole run, also where the page holds only some of its facts."""
    skipped = Counter(skip["reason"] for skip in summary.get("skipped", ()))
    read = {name: summary[name] for name in ("documents", "words") if name in summary}
    return {
        "sources": graph.used_sources(),
        "totals": graph.totals()._asdict() | {"words": None} | read,
        "skipped": sorted(skipped.items()),
        "dropped": list(graph.dropped().items()),
    }
