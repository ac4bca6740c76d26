"""The entities that corrections name: finds them, parts them and joins them.

A new IRI depends on the rule alone, never on which documents a run holds, so that loads into one
Neo4j database agree with each other.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import product

from kgbuild.english.legal_forms import legal_form
from kgbuild.english.names import coarse, normalise
from kgbuild.graph.corrections.table import Correction, Corrections
from kgbuild.graph.keys import SEGMENTS
from kgbuild.ontology.iris import slug
from kgbuild.records.analysis import Kind

IRI = re.compile(r"(?:[a-z][a-z0-9+.-]*://|urn:)[^\s<>\"{}|^`\\]+")


@dataclass(eq=False)
class Variant:
    """All the rows of `named` that are equal but for their document. Rules change it in place."""

    id: int
    term: str
    type: str
    label: str
    names: list[str]
    linked: bool
    key: str | None  # None for a date or a number
    local: bool  # a lone surname, which is an entity of its own document only
    count: int
    kind: Kind
    former: set[str] = field(default_factory=set)  # its IRIs and full names before it was joined
    parted: bool = False

    @property
    def full_name(self) -> str:
        """The label, with what a place is within: "Paris, Texas" is not "Paris"."""
        qualified = [name for name in self.names if name.startswith(f"{self.label}, ")]
        return qualified[0] if qualified and self.kind == "place" else self.label

    def known_as(self, aliases: bool) -> set[str]:
        return {self.full_name, *self.former, *([self.label, *self.names] if aliases else ())}


def lookups(name: str) -> set[str]:
    """Two names can match only if these overlap."""
    return {name, normalise(name, "other"), normalise(name, "person")}


def _spelling(name: str, exact: bool) -> str:
    return name if exact else re.sub(r"[.,]", "", name.casefold()).removeprefix("the ")


class EntityEditor:
    """Each method that applies a rule yields what the user should hear about it."""

    def __init__(self, variants: Iterable[Variant], base: str) -> None:
        self._base = base
        self.chosen: set[str] = set()  # the IRIs that `same` rules keep
        self._parted: set[tuple[str, bool]] = set()  # spellings, and whether case counts
        self._by_term: dict[str, list[Variant]] = defaultdict(list)
        self._by_name: dict[str, list[Variant]] = defaultdict(list)
        for variant in variants:
            self._by_term[variant.term].append(variant)
            for name in {variant.term, *variant.former}.union(
                *map(lookups, [variant.label, *variant.names])
            ):
                self._by_name[name].append(variant)

    def called(self, name: str, aliases: bool = False) -> list[Variant]:
        """By IRI or normalised name. A parted entity answers to its own spelling alone."""
        if self._by_term.get(name):
            return list(self._by_term[name])
        parted = [
            exact for exact in (True, False) if (_spelling(name, exact), exact) in self._parted
        ]

        def matches(variant: Variant, own: str) -> bool:
            if parted:
                return variant.parted and _spelling(own, parted[0]) == _spelling(name, parted[0])
            kind = variant.kind
            alike = normalise(own, kind) == normalise(name, kind)
            return own == name or (alike and not variant.parted)

        found = [
            variant
            for variant in self._near(name)
            if name == variant.term or any(matches(variant, n) for n in variant.known_as(aliases))
        ]
        # Where the texts have parted "Orvane Inc." from "Orvane Ltd", the form picks one.
        if (form := legal_form(name)) and any("~" in variant.term for variant in found):
            terms = {v.term for v in found if form in map(legal_form, [v.label, *v.names])}
            return [variant for variant in found if variant.term in terms] or found
        return found

    def already_apart(self, row: Correction) -> list[tuple[str, str]]:
        """The pairs of IRIs that the rule means, where only resolution could join them."""
        ends = [{v.term for v in self.called(name) if v.key} for name in (row.subject, row.object)]
        return [] if ends[0] & ends[1] else sorted(product(ends[0], ends[1]))

    def part(self, row: Correction) -> Iterator[str]:
        exact = _spelling(row.subject, False) == _spelling(row.object, False)
        first, second = _spelling(row.subject, exact), _spelling(row.object, exact)

        def spelt(variant: Variant, spelling: str) -> bool:
            return any(_spelling(n, exact) == spelling for n in [variant.label, *variant.names])

        held = {v.term for v in self._near(row.subject) if spelt(v, first)}
        found = [v for v in self._near(row.object) if v.key and spelt(v, second)]
        alike = [v for v in found if v.term in held or _alike(row, v.kind)]
        if alike or _alike(row, "other"):
            self._parted.add((second, exact))
        if not found:
            yield f'no entity is spelt "{row.object}"'
        elif not alike:
            yield not_joined(row)
        if both := sum(v.count for v in alike if spelt(v, first)):
            yield (
                f"{both} document(s) use both names for one entity. Each stays whole, under the "
                "name that is its label there"
            )
        for variant in alike:
            moves = not spelt(variant, first) or _spelling(variant.label, exact) == second
            lost = first if moves else second
            variant.names = [name for name in variant.names if _spelling(name, exact) != lost]
            if moves:
                self._move(variant, f"{self._base}{variant.key}~{slug(second)}")
                variant.linked, variant.parted = False, True

    def join(self, row: Correction) -> Iterator[str]:
        # Aliases do not count: "Oskarsen" is an alias of everyone whose document shortens it so.
        firsts, seconds = ([v for v in self.called(n) if v.key] for n in (row.subject, row.object))
        if shared := {coarse(v.kind) for v in firsts} & {coarse(v.kind) for v in seconds}:
            firsts = [v for v in firsts if coarse(v.kind) in shared]
            seconds = [v for v in seconds if coarse(v.kind) in shared]
        for name, found, other in ((row.subject, firsts, seconds), (row.object, seconds, firsts)):
            terms = sorted({v.term for v in found if not v.local})
            if len(terms) > 1:
                yield f'"{name}" names {len(terms)} entities. Use an IRI: {", ".join(terms[:5])}'
                return
            if not found and (owners := [v for v in self.called(name, aliases=True) if v.key]):
                if not {v.term for v in owners} & {v.term for v in other}:
                    yield f'"{name}" is only an alias, of "{owners[0].full_name}". Use that name'
                return
        if not seconds:
            yield f'no entity is called "{row.object}"'
            return
        if not firsts:
            yield f'no entity is called "{row.subject}", so "{row.object}" was only renamed'
        self._unite(row.subject, firsts, seconds)

    def _unite(self, name: str, firsts: list[Variant], seconds: list[Variant]) -> None:
        keeper = next((v for v in firsts if not v.local or name == v.term), None)
        model = keeper or (firsts or seconds)[0]
        if keeper:
            term, label = keeper.term, _label(self._by_term[keeper.term], name)
        elif IRI.fullmatch(name):
            term, label = name, _label(seconds, name)
        else:
            term, label = new_entity(name, model.kind, self._base)
        self.chosen.add(term)
        linked, typed = bool(keeper and keeper.linked), (model.type, model.kind)
        for old in sorted({v.term for v in firsts + seconds}):
            for variant in list(self._by_term[old]):
                variant.former |= {variant.term, variant.full_name}
                variant.names = sorted({*variant.names, variant.label})
                if old != term:
                    self._move(variant, term)
                    variant.type, variant.kind = typed
                variant.label, variant.linked, variant.local = label, linked, False
                self._by_name[label].append(variant)

    def _near(self, name: str) -> list[Variant]:
        near = {variant for key in lookups(name) for variant in self._by_name[key]}
        return sorted(near, key=lambda variant: (-variant.count, variant.id))

    def _move(self, variant: Variant, term: str) -> None:
        self._by_term[variant.term].remove(variant)
        self._by_term[term].append(variant)
        self._by_name[term].append(variant)
        variant.term = term


def new_entity(name: str, kind: Kind, base: str) -> tuple[str, str]:
    """The IRI and the label that a document would give this name."""
    parts = name.split(", ", 1) if kind == "place" else [name]
    path = ".".join(slug(normalise(part, kind)) for part in parts)
    return f"{base}{SEGMENTS[coarse(kind)]}/{path}", parts[0]


def ruled_on(corrections: Corrections, base: str) -> set[str]:
    """The IRIs of companies whose legal forms a rule has already joined or parted."""
    rows = (row for row in corrections.rows if row.rule in ("same", "different"))
    names = {row.subject for row in rows if _alike(row, "other")}
    return names | {new_entity(name, "other", base)[0] for name in names}


def not_joined(row: Correction) -> str:
    return f'"{row.subject}" and "{row.object}" are not joined, so there is nothing to part'


def _alike(row: Correction, kind: Kind) -> bool:
    return normalise(row.subject, kind) == normalise(row.object, kind)


def _label(variants: list[Variant], written: str) -> str:
    """The rule's own spelling if a document has it, or else the commonest."""
    counts: Counter[str] = Counter()
    for variant in variants:
        counts[variant.label] += variant.count
    return min(counts, key=lambda label: (label != written, -counts[label], -len(label), label))
