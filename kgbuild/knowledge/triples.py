"""What every source is read into, and the vocabulary that the index understands."""

import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from pyoxigraph import NamedNode

from kgbuild.ontology.iris import slug
from kgbuild.ontology.terms import OWL, RDF, RDFS
from kgbuild.records.facts import XSD

SKOS = "http://www.w3.org/2004/02/skos/core#"
OA = "http://www.w3.org/ns/oa#"
_FOAF = "http://xmlns.com/foaf/0.1/"
_TERMS = "http://purl.org/dc/terms/"
_OBO = "http://www.geneontology.org/formats/oboInOwl#"
_SCHEMA = ("http://schema.org/", "https://schema.org/")

TYPE = RDF + "type"
LABEL = RDFS + "label"
ALIAS = SKOS + "altLabel"
TERM = "urn:kgbuild:Term"  # marks the rows of a term list; it never leaves the index
DEFINITION = SKOS + "definition"
STRING = XSD + "string"
CELL = "cell"  # a table's own word for a node: its label, unless some source gives it a real one
# Where a table's word for a node stood. Of several spellings, the first in this order is kept.
WRITTEN = GIVEN_ID, LISTED, MENTIONED = "1 as an id", "2 as a term", "3 in a triple"
REGISTER = "register/"  # before a register's name: its object is an id there, and is no fact
NOTE = "note"  # its object is something that the user should hear at each run

FIRST_ALIAS_RANK = 4
CELL_RANK = 20
NAME_RANKS = {
    SKOS + "prefLabel": 0,
    LABEL: 1,
    **dict.fromkeys([_FOAF + "name", *(schema + "name" for schema in _SCHEMA)], 2),
    **dict.fromkeys([_TERMS + "title", "http://purl.org/dc/elements/1.1/title"], 3),
    **dict.fromkeys([ALIAS, SKOS + "hiddenLabel", _OBO + "hasExactSynonym"], FIRST_ALIAS_RANK),
    **dict.fromkeys([schema + "alternateName" for schema in _SCHEMA], FIRST_ALIAS_RANK),
    CELL: CELL_RANK,
}
DESCRIPTIONS = frozenset(
    [DEFINITION, RDFS + "comment", _TERMS + "description"]
    + [schema + "description" for schema in _SCHEMA]
)
NOT_ENTITIES = frozenset(
    [RDF + "Statement", RDF + "Property", SKOS + "ConceptScheme", SKOS + "Collection"]
    + [OA + name for name in ("Annotation", "SpecificResource")]
    + [OA + name for name in ("TextPositionSelector", "TextQuoteSelector")]
    + [OWL + name for name in ("Ontology", "ObjectProperty", "DatatypeProperty")]
    + [OWL + "AnnotationProperty"]
)

_IRI = re.compile(r"(?:[a-z][a-z0-9+.-]*://|urn:|tag:|mailto:)\S+", re.IGNORECASE)
_WIKIDATA = re.compile(r"(?:https?://www\.wikidata\.org/[a-z/-]+/|.*/id/|wdt:)?(P\d+)")


class Triple(NamedTuple):
    """`object` is an IRI when `datatype` is None."""

    subject: str
    predicate: str
    object: str
    datatype: str | None = None
    language: str | None = None


def id_of(iri: str) -> int:
    """A hash needs no table in memory. One graph of 10^7 nodes in 370,000 has a collision."""
    digest = hashlib.blake2b(iri.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def is_iri(identifier: str) -> bool:
    if not _IRI.fullmatch(identifier):
        return False
    try:
        NamedNode(identifier)
    except ValueError:
        return False
    return True


def iri_for(identifier: str, base: str) -> str:
    return identifier if is_iri(identifier) else f"{base}id/{slug(identifier)}"


def typed(iri: str, name: str, base: str) -> Iterator[Triple]:
    """The triples that put a node in the class of this name."""
    yield Triple(iri, TYPE, iri_for(name, base))
    if not is_iri(name):
        yield Triple(iri_for(name, base), CELL, name, STRING)


def wikidata_property(iri: str) -> str | None:
    """The "P19" of any of Wikidata's IRIs for that property, or of a table's bare id."""
    match = _WIKIDATA.fullmatch(iri)
    return match[1] if match else None
