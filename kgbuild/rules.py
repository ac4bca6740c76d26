"""Matches a model's types and relations to an ontology: what each finding is written as."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from kgbuild.names import kind_of
from kgbuild.ontology import OWL, RDFS, SCHEMA, XSD, Ontology, Property

_ANY_ENTITY = {f"{OWL}Thing", f"{RDFS}Resource", f"{SCHEMA}Thing"}
_LITERAL_CLASSES = {
    "date": {f"{XSD}{name}" for name in ("date", "dateTime", "gYear", "gYearMonth")}
    | {f"{SCHEMA}Date", f"{SCHEMA}DateTime", f"{RDFS}Literal"},
    "number": {f"{XSD}{name}" for name in ("decimal", "integer", "int", "double", "float")}
    | {f"{SCHEMA}Number", f"{RDFS}Literal"},
}
# Wikidata's properties go by three IRIs, and schema.org's terms by two.
_SPELLINGS = re.compile(r"^https?://(?:www\.(wikidata)\.org/[\w/:]*?(?=P\d+$)|(schema)\.org/)")


class Rule(NamedTuple):
    """A relation between two types is written under `predicate`, perhaps the other way round."""

    relation: str
    subject_type: str
    object_type: str
    predicate: str
    flip: bool
    one_way: bool  # symmetric and written once: the smaller IRI is the subject
    excludes_reverse: bool


@dataclass(frozen=True)
class Rules:
    rules: tuple[Rule, ...]
    relations: frozenset[str]  # the model's relations that the ontology has a property for
    predicates: Mapping[str, str]  # IRI to label
    classes: Mapping[str, tuple[str, str | None]]  # the model's type to a class's label and IRI
    implied: tuple[tuple[str, str], ...]  # (a, b): "x a y" makes "y b x" not worth writing
    unmatched: tuple[Property, ...]  # what the ontology asks for and the model cannot extract
    unchecked: tuple[str, ...]  # domain and range classes that no type of the model is tied to


class _Hierarchy:
    """Which terms of two ontologies are the same, and which lie above which."""

    def __init__(self, ontologies: Iterable[Ontology]) -> None:
        self._same: dict[str, set[str]] = defaultdict(set)
        self._up: dict[str, set[str]] = defaultdict(set)
        self._inverse: dict[str, set[str]] = defaultdict(set)
        for ontology in ontologies:
            for terms in (ontology.classes, ontology.properties):
                for term in terms.values():
                    self._tie(self._same, term.iri, term.equivalents)
                    self._up[_key(term.iri)].update(map(_key, term.parents))
            for prop in ontology.properties.values():
                self._tie(self._inverse, prop.iri, prop.inverses)
                if prop.symmetric:
                    self._tie(self._inverse, prop.iri, [prop.iri])

    @staticmethod
    def _tie(table: dict[str, set[str]], iri: str, others: Iterable[str]) -> None:
        for other in others:
            table[_key(iri)].add(_key(other))
            table[_key(other)].add(_key(iri))

    def same(self, iri: str) -> set[str]:
        return self._reach({_key(iri)}, self._same)

    def above(self, iri: str) -> set[str]:
        return self._reach({_key(iri)}, self._same, self._up)

    def reverse(self, iri: str) -> set[str]:
        """The properties that hold from object to subject wherever this one holds."""
        inverses = {inverse for key in self.above(iri) for inverse in self._inverse[key]}
        return self._reach(inverses, self._same, self._up)

    @staticmethod
    def _reach(found: set[str], *tables: Mapping[str, set[str]]) -> set[str]:
        while more := {b for table in tables for a in found for b in table[a]} - found:
            found |= more
        return found


def _key(iri: str) -> str:
    return _SPELLINGS.sub(r"\1\2:", iri)


def match(
    types: Mapping[str, str], relations: Mapping[str, str], own: Ontology, target: Ontology
) -> Rules:
    """`types` and `relations` give the IRI, in the model's `own` ontology, of each of its labels."""
    terms = _Hierarchy([own, target])
    wanted: dict[str, list[Property]] = defaultdict(list)
    for prop in target.properties.values():
        wanted[_key(prop.iri)].append(prop)
    unchecked: set[str] = set()

    def allowed(classes: frozenset[str]) -> set[str]:
        tied = {iri: _types_within(iri, types, terms) for iri in classes}
        unchecked.update(iri for iri in classes if not tied[iri])
        entity_types = {name for name in types if kind_of(name) not in _LITERAL_CLASSES}
        return set().union(*(names or entity_types for names in tied.values())) or set(types)

    def pairs(prop: Property, flip: bool) -> set[tuple[str, str]]:
        subjects = [t for t in allowed(prop.domain) if kind_of(t) not in _LITERAL_CLASSES]
        return {(o, s) if flip else (s, o) for s, o in product(subjects, allowed(prop.range))}

    def written(iri: str) -> set[tuple[Property, bool]]:
        forward = {p for key in terms.above(iri) for p in wanted.get(key, ())}
        backward = {p for key in terms.reverse(iri) for p in wanted.get(key, ())}
        found = {(p, False) for p in forward} | {(p, True) for p in backward}
        needed = {(p, flip) for p, flip in found if not p.implied}
        return needed or {(p, False) for p in forward} or found

    rules, matched, implied = [], set(), set()
    for relation, iri in relations.items():
        possible = pairs(own.properties[iri], False)
        for prop, flip in written(iri):
            matched.add(relation)
            one_way = prop.symmetric and prop.implied
            rules += [
                Rule(relation, s, o, prop.iri, flip, one_way, prop.asymmetric)
                for s, o in possible & pairs(prop, flip)
            ]
            implied |= {
                (prop.iri, other.iri)
                for key in terms.reverse(prop.iri)
                for other in wanted.get(key, ())
                if other.implied and not prop.implied
            }
    reached = {k for iri in relations.values() for k in terms.above(iri) | terms.reverse(iri)}
    used = sorted({rule.predicate for rule in rules})
    return Rules(
        tuple(sorted(rules)),
        frozenset(matched),
        {iri: target.properties[iri].label for iri in used},
        {name: _class_for(name, iri, target, terms) for name, iri in types.items()},
        tuple(sorted(implied)),
        tuple(p for p in target.properties.values() if _key(p.iri) not in reached),
        tuple(sorted(unchecked)),
    )


def _types_within(iri: str, types: Mapping[str, str], terms: _Hierarchy) -> set[str]:
    """The model's types whose entities may be of this class: it lies above or below theirs."""
    same, above = terms.same(iri), terms.above(iri)
    found = set()
    for name, own in types.items():
        if literal := _LITERAL_CLASSES.get(kind_of(name)):
            if above & {*map(_key, literal), _key(own)}:
                found.add(name)
        elif same & {*map(_key, _ANY_ENTITY), *terms.above(own)} or _key(own) in above:
            found.add(name)
    return found


def _class_for(name: str, iri: str, target: Ontology, terms: _Hierarchy) -> tuple[str, str | None]:
    """The most specific class of the target that every entity of this type belongs to."""
    above = terms.above(iri)
    mentioned = {c for p in target.properties.values() for c in p.domain | p.range}
    options = [c for c in sorted({*target.classes, *mentioned}) if _key(c) in above]
    if not options:
        return name, None
    best = max(options, key=lambda c: (len(terms.above(c)), c in target.classes, c != iri))
    return (target.classes[best].label if best in target.classes else name), best
