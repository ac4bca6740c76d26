"""Reads the parts of an RDFS or OWL ontology that decide what is written."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pyoxigraph as ox

from kgbuild import storage
from kgbuild.errors import UsageError

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
KG = "urn:kgbuild:"
SCHEMA = "https://schema.org/"

_PROPERTY_TYPES = {
    f"{RDF}Property",
    *(f"{OWL}{kind}Property" for kind in ("Object", "Datatype", "Symmetric", "Asymmetric")),
}
_PROPERTY_AXIOMS = (f"{RDFS}domain", f"{RDFS}range", f"{OWL}equivalentProperty", f"{OWL}inverseOf")
_CLASS_AXIOMS = (f"{RDFS}subClassOf", f"{OWL}equivalentClass")
_SYNTAXES = {"owl": "rdf", "xml": "rdf", "rdfs": "rdf", "json": "jsonld"}


@dataclass(frozen=True)
class Class:
    iri: str
    label: str
    parents: frozenset[str]
    equivalents: frozenset[str]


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


@dataclass(frozen=True)
class Ontology:
    classes: Mapping[str, Class]
    properties: Mapping[str, Property]


def local_name(iri: str) -> str:
    return re.split(r"[/#:]", iri.rstrip("/#"))[-1]


def read_ontology(location: str) -> Ontology:
    """From a file or a URL. Its imports are never fetched."""
    name = storage.shown(location)
    suffix = Path(location).suffix.lstrip(".").lower()
    try:
        content = storage.read_bytes(location).removeprefix(b"\xef\xbb\xbf")
        syntax = ox.RdfFormat.from_extension(_SYNTAXES.get(suffix, suffix))
        if suffix == "owl" and not re.match(rb"\s*<(\?xml|!|rdf:)", content):
            syntax = ox.RdfFormat.TURTLE  # editors save either syntax under this extension
        if syntax is None:
            raise UsageError(
                f"{name}: unknown ontology syntax.\nUse .ttl, .owl, .rdf, .nt or .jsonld."
            )
        return _collect(ox.parse(content, syntax, base_iri=f"{KG}ontology/"))
    except OSError as error:
        raise UsageError(
            f"{name}: cannot read this ontology ({error.strerror or error}).\n"
            "Give the path of an RDFS or OWL file."
        ) from error
    except SyntaxError as error:
        raise UsageError(f"{name}: {error.msg}\nCorrect the ontology's syntax.") from error


def _collect(quads: Iterable[ox.Quad]) -> Ontology:
    said: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    labels: dict[str, list[tuple[bool, str]]] = defaultdict(list)
    for quad in quads:
        subject, predicate = _name(quad.subject), quad.predicate.value
        said[subject][predicate].add(_name(quad.object))
        if predicate == f"{RDFS}label" and isinstance(quad.object, ox.Literal):
            foreign = not (quad.object.language or "en").startswith("en")
            labels[subject].append((foreign, quad.object.value))

    def values(subject: str, *predicates: str) -> frozenset[str]:
        """Named values, with each `owl:unionOf` list opened up."""
        found = {v for predicate in predicates for v in said.get(subject, {}).get(predicate, ())}
        opened: set[str] = set()
        while blank := {value for value in found if value.startswith("_:")} - opened:
            opened |= blank
            for link in (f"{OWL}unionOf", f"{RDF}first", f"{RDF}rest"):
                found |= {value for node in blank for value in said.get(node, {}).get(link, ())}
        return frozenset(found - opened - {f"{RDF}nil"})

    def label(iri: str) -> str:
        return min(labels[iri])[1] if iri in labels else local_name(iri)

    classes, properties = {}, {}
    for iri in sorted(subject for subject in said if not subject.startswith("_:")):
        types = values(iri, f"{RDF}type")
        if types & {f"{RDFS}Class", f"{OWL}Class", f"{RDFS}Datatype"} or values(
            iri, *_CLASS_AXIOMS
        ):
            classes[iri] = Class(iri, label(iri), *(values(iri, axiom) for axiom in _CLASS_AXIOMS))
        elif types & _PROPERTY_TYPES or values(iri, *_PROPERTY_AXIOMS):
            properties[iri] = Property(
                iri,
                label(iri),
                domain=values(iri, f"{RDFS}domain", f"{SCHEMA}domainIncludes"),
                range=values(iri, f"{RDFS}range", f"{SCHEMA}rangeIncludes"),
                parents=values(iri, f"{RDFS}subPropertyOf"),
                equivalents=values(iri, f"{OWL}equivalentProperty"),
                inverses=values(iri, f"{OWL}inverseOf", f"{SCHEMA}inverseOf"),
                symmetric=f"{OWL}SymmetricProperty" in types,
                asymmetric=f"{OWL}AsymmetricProperty" in types,
                implied="true" in values(iri, f"{KG}implied"),
                takes_adjective="true" in values(iri, f"{KG}takesAdjective"),
            )
    return Ontology(classes, properties)


def _name(term: object) -> str:
    return str(term) if isinstance(term, ox.BlankNode) else str(getattr(term, "value", term))
