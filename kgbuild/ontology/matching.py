"""Matches a model's types and relations to an ontology: what each finding is written as."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import NamedTuple

from kgbuild.ontology.exclusions import Exclusion, exclusions_of
from kgbuild.ontology.hierarchy import Hierarchy, key
from kgbuild.ontology.terms import OWL, RDF, RDFS, SCHEMA, Ontology, Property, kinds_of, local_name
from kgbuild.records.analysis import Kinds
from kgbuild.records.facts import XSD

_ANY_ENTITY = {key(iri) for iri in (f"{OWL}Thing", f"{RDFS}Resource", f"{SCHEMA}Thing")}
_XSD_NUMBERS = "decimal integer int long nonNegativeInteger positiveInteger double float"
_LITERAL_CLASSES = {
    "date": {f"{XSD}{name}" for name in ("date", "dateTime", "gYear", "gYearMonth")}
    | {key(f"{SCHEMA}Date"), key(f"{SCHEMA}DateTime"), f"{RDFS}Literal"},
    "number": {f"{XSD}{name}" for name in _XSD_NUMBERS.split()}
    | {key(f"{SCHEMA}{name}") for name in ("Number", "Integer", "Float")}
    | {f"{RDFS}Literal"},
}
_TEXT_CLASSES = {f"{RDF}langString", f"{RDF}PlainLiteral", key(f"{SCHEMA}Text")}
_DATATYPES = _TEXT_CLASSES.union(*_LITERAL_CLASSES.values())


class Rule(NamedTuple):
    """A relation between two types is written under `predicate`, perhaps the other way round."""

    relation: str
    subject_type: str
    object_type: str
    predicate: str
    flip: bool
    one_way: bool  # symmetric and written once: the smaller IRI is the subject
    excludes_reverse: bool
    keeps_qualifiers: bool = True


@dataclass(frozen=True)
class Rules:
    rules: tuple[Rule, ...]
    predicates: Mapping[str, str]  # IRI to label
    classes: Mapping[str, tuple[str, str | None]]  # the model's type to a class's label and IRI
    implied: tuple[tuple[str, str], ...]  # (a, b): "x a y" makes "y b x" not worth writing
    unmatched: tuple[Property, ...]  # what the ontology asks for and the model cannot extract
    unchecked: tuple[str, ...]  # domain and range classes that no type of the model is tied to
    kinds: Kinds
    exclusions: tuple[Exclusion, ...] = ()


def match(
    types: Mapping[str, str], relations: Mapping[str, str], own: Ontology, target: Ontology
) -> Rules:
    """`types` and `relations` give the IRI of each of the model's labels in its `own` ontology."""
    terms = Hierarchy([own, target])
    wanted = _wanted(own, target, terms)
    by_key: dict[str, list[Property]] = defaultdict(list)
    for prop in wanted.values():
        by_key[key(prop.iri)].append(prop)
    kinds = kinds_of(types, own)
    found, allowed = (_Signatures(types, kinds, one, terms) for one in (own, target))
    rules, extracted = set(), set()
    own_terms = Hierarchy([own])
    entailed = {key(iri): {name for name, _ in terms.entailed(iri)} for iri in relations.values()}
    for relation, iri in relations.items():
        # A broader relation of the model has its own qualifiers: a purchase has a price, and the
        # ownership that follows from it has none.
        broader = [entailed[name] for name, _ in own_terms.entailed(iri) if name in entailed]
        unqualified = set().union(*(names for names in broader if key(iri) not in names))
        ways: dict[tuple[str, str], list[tuple[Property, bool]]] = defaultdict(list)
        for name, flip in terms.entailed(iri):
            for prop in by_key.get(name, ()):
                for pair in found.pairs(iri, False) & allowed.pairs(prop.iri, flip):
                    ways[pair].append((prop, flip))
                    extracted.add(prop.iri)
        for pair, written in ways.items():
            for prop, flip in _worth_writing(written, terms):
                one_way = prop.implied and terms.reverses(prop.iri, prop.iri)
                asymmetric = terms.is_asymmetric(prop.iri)
                how = flip and not one_way, one_way, asymmetric, key(prop.iri) not in unqualified
                rules.add(Rule(relation, *pair, prop.iri, *how))
    used = [wanted[iri] for iri in sorted({rule.predicate for rule in rules})]
    return Rules(
        tuple(sorted(rules)),
        {prop.iri: prop.label for prop in used},
        {name: _class_for(name, iri, own, target, terms) for name, iri in types.items()},
        tuple(
            (said.iri, other.iri)
            for said, other in product(used, used)
            if other.implied and not said.implied and terms.reverses(said.iri, other.iri)
        ),
        tuple(prop for iri, prop in sorted(wanted.items()) if iri not in extracted),
        tuple(sorted(allowed.unchecked)),
        kinds,
        tuple(sorted(exclusions_of(relations, own))),
    )


def _wanted(own: Ontology, target: Ontology, terms: Hierarchy) -> dict[str, Property]:
    """The target's properties, less those of the model that it names only to link to them."""
    wanted = dict(target.properties)
    if target == own:
        return wanted
    models = {key(iri) for iri in own.properties}
    links = [prop for iri, prop in wanted.items() if key(iri) in models]
    for prop in links:
        if prop.iri in target.undeclared:
            del wanted[prop.iri]
            for iri in prop.equivalents | prop.inverses | prop.parents:
                wanted.setdefault(iri, _bare(iri))
    # An ontology editor declares both sides of an equivalence. The user's side is the one meant.
    users = {key(iri) for iri in wanted} - models
    return {i: p for i, p in wanted.items() if key(i) in users or not terms.same(i) & users}


def _bare(iri: str) -> Property:
    none: frozenset[str] = frozenset()
    return Property(iri, local_name(iri), none, none, none, none, none, False, False, False, False)


def _worth_writing(
    written: list[tuple[Property, bool]], terms: Hierarchy
) -> Iterable[tuple[Property, bool]]:
    """An implied property gives way to one that says as much in the other direction."""
    for prop, flip in written:
        if not prop.implied or not any(
            other_flip != flip
            and (flip or not other.implied)  # of two implied ones, the direction found is kept
            and terms.reverses(other.iri, prop.iri)
            for other, other_flip in written
        ):
            yield prop, flip


class _Signatures:
    """The pairs of the model's types that one ontology's domains and ranges allow."""

    def __init__(
        self, types: Mapping[str, str], kinds: Kinds, ontology: Ontology, terms: Hierarchy
    ) -> None:
        self._kinds = kinds
        self._types, self._terms, self._properties = types, terms, ontology.properties
        self._entities = {name for name in types if kinds[name] not in _LITERAL_CLASSES}
        self._types_within = cache(self._within)
        self.unchecked: set[str] = set()

    def pairs(self, iri: str, flip: bool) -> set[tuple[str, str]]:
        subjects = self._allowed(iri, "domain", {iri}) & self._entities
        objects = self._allowed(iri, "range", {iri})
        return {(o, s) if flip else (s, o) for s, o in product(subjects, objects)}

    def _allowed(self, iri: str, end: str, seen: set[str]) -> set[str]:
        """A property that states no domain or range has those of the properties it is linked to."""
        prop = self._properties.get(iri) or _bare(iri)
        if classes := getattr(prop, end):
            return set().union(*map(self._types_within, classes))
        same, inverses = prop.parents | prop.equivalents, prop.inverses
        same |= {p.iri for p in self._properties.values() if iri in p.equivalents}
        inverses |= {p.iri for p in self._properties.values() if iri in p.inverses}
        other_end = "range" if end == "domain" else "domain"
        return set(self._types).intersection(
            *(self._allowed(other, end, seen | same) for other in same - seen),
            *(self._allowed(other, other_end, seen | inverses) for other in inverses - seen),
        )

    def _within(self, iri: str) -> set[str]:
        """The model's types whose entities may be of this class: it lies above or below theirs."""
        same, above = self._terms.same(iri), self._terms.above(iri)
        found = set()
        for name, own in self._types.items():
            if literal := _LITERAL_CLASSES.get(self._kinds[name]):
                if above & {*literal, key(own)}:
                    found.add(name)
            elif same & (_ANY_ENTITY | self._terms.above(own)) or key(own) in above:
                found.add(name)
        if found or above & _DATATYPES or iri.startswith(XSD):
            return found
        self.unchecked.add(iri)
        return self._entities


def _class_for(
    name: str, iri: str, own: Ontology, target: Ontology, terms: Hierarchy
) -> tuple[str, str | None]:
    """The most specific class of the target that every entity of this type belongs to."""
    named = {c for p in target.properties.values() for c in p.domain | p.range}
    named |= {c for entry in target.classes.values() for c in {entry.iri, *entry.parents}}
    named |= {c for entry in target.classes.values() for c in entry.equivalents}
    above = terms.above(iri) | {key(f"{SCHEMA}Thing")}
    candidates = [c for c in sorted(named) if key(c) in above]
    if not candidates:
        return name, None
    models = {key(c) for entry in own.classes.values() for c in {entry.iri, *entry.equivalents}}

    def rank(candidate: str) -> tuple[bool, int, bool, bool, bool]:
        is_users = key(candidate) not in models
        only_linked = target != own and candidate in target.undeclared and not is_users
        depth = len(terms.above(candidate) - _ANY_ENTITY)
        declared = candidate in target.classes and not (target == own and candidate != iri)
        return not only_linked, depth, declared, is_users, key(candidate) == key(iri)

    best = max(candidates, key=rank)
    if best in target.classes:
        return target.classes[best].label, best
    return (name if key(best) in terms.same(iri) else local_name(best)), best
