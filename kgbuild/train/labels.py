"""The types and relations of the data, and the ontology that a new model gives them."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import pyoxigraph as ox

from kgbuild.errors import UsageError
from kgbuild.io import storage
from kgbuild.models.folder import Model
from kgbuild.ontology.iris import DERIVED, slug
from kgbuild.ontology.terms import (
    KG,
    OWL,
    RDFS,
    Class,
    Ontology,
    Property,
    kinds_of,
    local_name,
    parse_ontology,
    read_ontology,
    read_quads,
)
from kgbuild.records.analysis import Analysis, Kinds
from kgbuild.train.inheritance import inherited_labels

_PREFIXES = {"kg": KG, "owl": OWL, "rdfs": RDFS}


@dataclass(frozen=True)
class Labels:
    types: dict[str, str]  # each label's IRI, sorted by label
    relations: dict[str, str]
    turtle: str
    stand_ins: Mapping[str, str] = field(default_factory=dict)  # for new types, an older model's

    @cached_property
    def _ontology(self) -> Ontology:
        return parse_ontology(self.turtle)

    @property
    def kinds(self) -> Kinds:
        return kinds_of(self.types, self._ontology)

    @property
    def properties(self) -> dict[str, Property]:
        return {name: self._ontology.properties[iri] for name, iri in self.relations.items()}


def labels_of(
    documents: Sequence[Analysis], ontology: str | None, old: Model | None, keep: bool = False
) -> Labels:
    """The ontology also gets each type's kind, and each relation's qualifiers in the data.

    `keep` adds all the labels of the `old` model.
    """
    labels = _terms(documents, ontology, old, keep)
    fixed = {iri for iri, p in parse_ontology(labels.turtle).properties.items() if p.qualifiers}
    labels = inherited_labels(labels, old) if old and keep else labels
    stated = parse_ontology(labels.turtle)
    lines = [
        f'<{iri}> <{KG}kind> "{(old.kinds if old else {}).get(name, labels.kinds[name])}" .'
        for name, iri in labels.types.items()
        if not (iri in stated.classes and stated.classes[iri].kind)
    ]
    used = {
        (labels.relations[finding.relation], name)
        for document in documents
        for finding in document.findings
        for spell in finding.spells
        for name, value in spell._asdict().items()
        if value and finding.relation in labels.relations
    }
    lines += [
        f'<{iri}> <{KG}qualifier> "{name}" .'
        for iri, name in sorted(used)
        if iri not in fixed and name not in stated.properties[iri].qualifiers
    ]
    return replace(
        labels, turtle="\n".join([labels.turtle, *lines, ""]) if lines else labels.turtle
    )


def _terms(
    documents: Sequence[Analysis], ontology: str | None, old: Model | None, keep: bool
) -> Labels:
    """With no ontology, derive one. Labels that survive from an `old` model keep their IRIs."""
    type_names = sorted({entity.type for document in documents for entity in document.entities})
    ends: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for document in documents:
        for subject, predicate, object_ in document.relations:
            pair = document.entities[subject].type, document.entities[object_].type
            ends[predicate] |= {pair, pair[::-1]} if document.undirected else {pair}
    if ontology:
        return _from_file(ontology, type_names, sorted(ends), old if keep else None)
    types = _iris(type_names, old.manifest.types if old else {}, "class/")
    relations = _iris(sorted(ends), old.manifest.relations if old else {}, "")
    undirected = {
        p for document in documents if document.undirected for _, p, _ in document.relations
    }
    turtle = "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in _PREFIXES.items())
    turtle += _classes(types)
    for name, iri in relations.items():
        kept = old.ontology.properties.get(iri) if old else None
        lines = [
            f"<{iri}> a owl:ObjectProperty",
            f"rdfs:label {ox.Literal(kept.label if kept else name)}",
        ]
        for side, axiom in enumerate(("domain", "range")):
            union = " ".join(sorted({f"<{types[pair[side]]}>" for pair in ends[name]}))
            if not (keep and kept and not getattr(kept, axiom)):  # there it allows anything
                lines.append(
                    f"rdfs:{axiom} " + (f"[ owl:unionOf ( {union} ) ]" if " " in union else union)
                )
        if name in undirected or (kept and kept.symmetric and not keep):
            lines += ["a owl:SymmetricProperty", "kg:implied true"]
        if kept and kept.functional:
            lines.append("a owl:FunctionalProperty")
        turtle += "\n" + " ;\n    ".join(lines) + " .\n"
    return Labels(types, relations, turtle)


def _iris(names: Iterable[str], known: Mapping[str, str], segment: str) -> dict[str, str]:
    return {name: known.get(name, f"{DERIVED}{segment}{slug(name)}") for name in names}


def _classes(types: Mapping[str, str]) -> str:
    return "".join(
        f"\n<{iri}> a <{OWL}Class> ; <{RDFS}label> {ox.Literal(name)} .\n"
        for name, iri in types.items()
    )


def _from_file(
    location: str, type_names: Sequence[str], relation_names: Sequence[str], old: Model | None
) -> Labels:
    ontology = read_ontology(location)
    known = old.manifest.relations if old else {}
    relations = {name: known[name] for name in relation_names if name in known}
    relations = dict(
        sorted((relations | _find(relation_names, ontology.properties.values())).items())
    )
    if missing := [name for name in relation_names if name not in relations]:
        raise UsageError(
            f"{location}: no property for the data's relations {', '.join(missing)}.\n"
            "A property matches by its IRI, the end of its IRI, or its rdfs:label. Add them, or "
            "leave out --ontology to have one derived."
        )
    found = _find(type_names, ontology.classes.values())
    types = _iris(type_names, (old.manifest.types if old else {}) | found, "class/")
    added = _classes({name: iri for name, iri in types.items() if name not in found})
    return Labels(types, relations, as_turtle(location) + added)


def _find(names: Iterable[str], terms: Iterable[Class | Property]) -> dict[str, str]:
    terms = list(terms)
    by_name = {local_name(t.iri).casefold(): t.iri for t in terms}
    by_name |= {t.label.casefold(): t.iri for t in terms} | {t.iri.casefold(): t.iri for t in terms}
    return {name: by_name[name.casefold()] for name in names if name.casefold() in by_name}


def as_turtle(location: str) -> str:
    if location.lower().endswith(".ttl"):
        return storage.read_bytes(location).decode("utf-8-sig")
    triples = [quad.triple for quad in read_quads(location)]
    return (ox.serialize(triples, format=ox.RdfFormat.TURTLE, prefixes=_PREFIXES) or b"").decode()
