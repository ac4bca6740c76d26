"""Reads the parts of an RDFS or OWL ontology that decide what is written."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

import pyoxigraph as ox

from kgbuild.english.names import usual_kind
from kgbuild.errors import UsageError
from kgbuild.errors.redaction import shown
from kgbuild.io import storage
from kgbuild.ontology.short_form import turtle_of
from kgbuild.records.analysis import QUALIFIERS, Kind

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
KG = "urn:kgbuild:"
SCHEMA = "https://schema.org/"

_CLASS_TYPES = {f"{RDFS}Class", f"{OWL}Class", f"{RDFS}Datatype"}
_PROPERTY_KINDS = "Object Datatype Symmetric Asymmetric Transitive Functional InverseFunctional"
_PROPERTY_TYPES = {f"{RDF}Property", *(f"{OWL}{kind}Property" for kind in _PROPERTY_KINDS.split())}
_DOMAIN = (f"{RDFS}domain", f"{SCHEMA}domainIncludes")
_RANGE = (f"{RDFS}range", f"{SCHEMA}rangeIncludes")
_INVERSE = (f"{OWL}inverseOf", f"{SCHEMA}inverseOf")
_SUBPROPERTY, _SAME_PROPERTY = f"{RDFS}subPropertyOf", f"{OWL}equivalentProperty"
_SUBCLASS, _SAME_CLASS = f"{RDFS}subClassOf", f"{OWL}equivalentClass"
_UNION, _INTERSECTION = f"{OWL}unionOf", f"{OWL}intersectionOf"
_SKOS = "http://www.w3.org/2004/02/skos/core#"
_LABELS = (f"{RDFS}label", f"{_SKOS}prefLabel")
_DESCRIPTIONS = (
    f"{RDFS}comment",
    f"{_SKOS}definition",
    f"{SCHEMA}description",
    "http://purl.org/dc/terms/description",
)
_SYNTAXES = {"owl": "rdf", "xml": "rdf", "rdfs": "rdf", "json": "jsonld"}
# OWL/XML, the functional syntax and the Manchester syntax, which editors also save as .owl.
_NOT_RDF = re.compile(r"\s*(<\?xml[^>]*>\s*)?(<Ontology\s|(Prefix|Ontology)(\(|: ))")


@dataclass(frozen=True)
class Class:
    iri: str
    label: str
    parents: frozenset[str]
    equivalents: frozenset[str]
    kind: Kind | None = None
    description: str = ""


@dataclass(frozen=True)
class Property:
    """An empty domain or range allows anything; one of several classes is enough."""

    iri: str
    label: str
    domain: frozenset[str]
    range: frozenset[str]
    parents: frozenset[str]
    equivalents: frozenset[str]
    inverses: frozenset[str]
    symmetric: bool
    asymmetric: bool
    implied: bool  # not written where a fact in the other direction already says it
    takes_adjective: bool  # "French" is its object as written, and does not stand for France
    within_sentence: bool = False  # each end must be named or referred to where it is stated
    functional: bool = False  # a subject has one object at most
    one_place: bool = False  # its object is one spot, though the places around it are true too
    qualifiers: frozenset[str] = frozenset()
    disjoint: frozenset[str] = frozenset()  # properties that cannot hold between the same two
    not_after: frozenset[str] = frozenset()  # properties whose date is never before this one's
    description: str = ""
    examples: tuple[str, ...] = ()  # "[Kerrow Mills] has engaged {Pell LLP} as its auditor."


@dataclass(frozen=True)
class Ontology:
    classes: Mapping[str, Class]
    properties: Mapping[str, Property]
    undeclared: frozenset[str] = frozenset()  # terms that it only links to other terms
    imports: tuple[str, ...] = ()  # what `owl:imports` names; never read


def local_name(iri: str) -> str:
    return re.split(r"[/#:]", iri.rstrip("/#"))[-1]


def kinds_of(types: Mapping[str, str], ontology: Ontology) -> dict[str, Kind]:
    """For types by name and IRI. One whose class states no kind has the usual one for its name."""
    stated = {entry.iri: entry.kind for entry in ontology.classes.values()}
    return {name: stated.get(iri) or usual_kind(name) for name, iri in types.items()}


def read_ontology(location: str, known: Ontology | None = None) -> Ontology:
    """From a file or a URL. Its imports are never fetched.

    The TOML form has names for IRIs, and they may stand for the terms of a `known` ontology.
    """
    return _collect(_Triples(read_quads(location, known)))


def parse_ontology(turtle: str) -> Ontology:
    return _collect(_Triples(ox.parse(turtle, ox.RdfFormat.TURTLE, base_iri=f"{KG}ontology/")))


def read_quads(location: str, known: Ontology | None = None) -> list[ox.Quad]:
    """All that an ontology's file says, whatever its syntax."""
    name = shown(location)
    advice = "Give the path of an RDFS, OWL or TOML file."
    with storage.trying_to("read this ontology", location, advice):
        content = storage.read_bytes(location)
    try:
        text = content.decode("utf-8-sig")
        if name.lower().endswith(".toml"):
            return list(ox.parse(turtle_of(text, name, known), ox.RdfFormat.TURTLE))
        return list(ox.parse(text, _syntax(text, name), base_iri=f"{KG}ontology/"))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(
            f"{name}, line {line}: this ontology is not UTF-8 text.\n"
            "Save it as UTF-8, uncompressed."
        ) from error
    except SyntaxError as error:
        raise UsageError(f"{name}: {error.msg}\nCorrect the ontology's syntax.") from error


def _syntax(text: str, name: str) -> ox.RdfFormat:
    suffix = Path(name).suffix.lstrip(".").lower()
    if _NOT_RDF.match(text):
        raise UsageError(
            f"{name}: this is one of OWL's own syntaxes, and not RDF.\n"
            "Save the ontology as Turtle or RDF/XML."
        )
    if suffix == "owl" and not re.match(r"\s*<(\?xml|!|rdf:)", text):
        return ox.RdfFormat.TURTLE  # editors save either syntax under this extension
    syntax = ox.RdfFormat.from_extension(_SYNTAXES.get(suffix, suffix))
    if syntax is None:
        raise UsageError(
            f"{name}: unknown ontology syntax.\nUse .ttl, .owl, .rdf, .nt, .jsonld or .toml."
        )
    return syntax


class _Triples:
    """An ontology's triples, by subject. A blank node's name starts with `_:`."""

    def __init__(self, quads: Iterable[ox.Quad]) -> None:
        self._said: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._labels: dict[str, list[tuple[bool, int, str]]] = defaultdict(list)
        for quad in quads:
            subject, end = _name(quad.subject), quad.object
            predicate = quad.predicate.value.replace("http://schema.org/", SCHEMA)
            self._said[subject][predicate].add(_name(end))
            if predicate in _LABELS and isinstance(end, ox.Literal) and end.value.strip():
                foreign = (end.language or "en").split("-")[0] != "en"
                text = " ".join(end.value.split())
                self._labels[subject].append((foreign, _LABELS.index(predicate), text))

    def subjects(self) -> list[str]:
        return sorted(_named(self._said))

    def label(self, iri: str) -> str:
        return min(self._labels[iri])[2] if iri in self._labels else local_name(iri)

    def description(self, iri: str) -> str:
        return " ".join(sorted(self.values([iri], *_DESCRIPTIONS)))

    def values(self, subjects: Iterable[str], *predicates: str) -> set[str]:
        return {v for s in subjects for p in predicates for v in self._said.get(s, {}).get(p, ())}

    def members(self, found: set[str], *operators: str) -> frozenset[str]:
        """The named terms among these, and within their unions or intersections."""
        links = (*operators, f"{RDF}first", f"{RDF}rest")
        while more := self.values(found - _named(found), *links) - found:
            found = found | more
        return _named(found) - {f"{RDF}nil"}


def _collect(triples: _Triples) -> Ontology:
    classes, properties, undeclared = {}, {}, set()
    unions: dict[str, set[str]] = defaultdict(set)  # a class, to the unions that it is a part of
    for iri in triples.subjects():
        types = triples.values([iri], f"{RDF}type")
        declared = types or triples.values([iri], *_DOMAIN, *_RANGE, *_LABELS)
        if types & _CLASS_TYPES or triples.values([iri], _SUBCLASS, _SAME_CLASS):
            classes[iri] = _class(iri, triples)
            same = triples.values([iri], _SAME_CLASS)
            parts = triples.values({iri, *same - _named(same)}, _UNION)
            for part in triples.members(parts, _UNION):
                unions[part].add(iri)
        elif f"{OWL}AnnotationProperty" not in types and (
            types & _PROPERTY_TYPES
            or triples.values([iri], *_DOMAIN, *_RANGE, *_INVERSE, _SUBPROPERTY, _SAME_PROPERTY)
        ):
            properties[iri] = _property(iri, types, triples)
        else:
            continue
        if not declared:
            undeclared.add(iri)
    undeclared |= unions.keys() - classes.keys()
    for part, wholes in sorted(unions.items()):
        entry = classes.get(part) or _class(part, triples)
        classes[part] = replace(entry, parents=entry.parents | wholes)
    imports = triples.values(triples.subjects(), f"{OWL}imports")
    return Ontology(classes, properties, frozenset(undeclared), tuple(sorted(imports)))


def _class(iri: str, triples: _Triples) -> Class:
    same = triples.values([iri], _SAME_CLASS)
    wider = triples.values([iri], _SUBCLASS, _INTERSECTION) | (same - _named(same))
    kind: Any = min(_chosen(iri, "kind", get_args(Kind), triples), default=None)
    parents = triples.members(wider, _INTERSECTION)
    return Class(iri, triples.label(iri), parents, _named(same), kind, triples.description(iri))


def _chosen(iri: str, term: str, allowed: Sequence[str], triples: _Triples) -> frozenset[str]:
    values = triples.values([iri], f"{KG}{term}")
    if wrong := values - set(allowed):
        raise UsageError(
            f"<{iri}>: {min(wrong)!r} is no kg:{term}.\nGive one of {', '.join(allowed)}."
        )
    return frozenset(values)


def _property(iri: str, types: set[str], triples: _Triples) -> Property:
    same = triples.values([iri], _SAME_PROPERTY)
    return Property(
        iri,
        triples.label(iri),
        domain=triples.members(triples.values([iri], *_DOMAIN), _UNION, _INTERSECTION),
        range=triples.members(triples.values([iri], *_RANGE), _UNION, _INTERSECTION),
        parents=_named(triples.values([iri], _SUBPROPERTY)),
        equivalents=_named(same),
        inverses=_named(triples.values({iri, *same - _named(same)}, *_INVERSE)),
        symmetric=f"{OWL}SymmetricProperty" in types,
        asymmetric=f"{OWL}AsymmetricProperty" in types,
        implied="true" in triples.values([iri], f"{KG}implied"),
        takes_adjective="true" in triples.values([iri], f"{KG}takesAdjective"),
        one_place="true" in triples.values([iri], f"{KG}onePlace"),
        within_sentence="true" in triples.values([iri], f"{KG}withinSentence"),
        functional=f"{OWL}FunctionalProperty" in types,
        qualifiers=_chosen(iri, "qualifier", (*QUALIFIERS, "ended"), triples),
        disjoint=_named(triples.values([iri], f"{OWL}propertyDisjointWith")),
        not_after=_named(triples.values([iri], f"{KG}notAfter")),
        description=triples.description(iri),
        examples=tuple(sorted(triples.values([iri], f"{_SKOS}example"))),
    )


def _named(terms: Iterable[str]) -> frozenset[str]:
    return frozenset(term for term in terms if not term.startswith("_:"))


def _name(term: object) -> str:
    return str(term) if isinstance(term, ox.BlankNode) else str(getattr(term, "value", term))
