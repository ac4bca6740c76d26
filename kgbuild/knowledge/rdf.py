"""Reads RDF in any common syntax, SKOS term lists and kgbuild's own output among it."""

import logging
from codecs import BOM_UTF8
from collections.abc import Iterator
from pathlib import Path

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from kgbuild.errors import KgbuildError
from kgbuild.io.compression import unzipped
from kgbuild.knowledge.triples import NAME_RANKS, STRING, Triple, typed
from kgbuild.ontology.terms import KG

RDF_SUFFIXES = (".ttl", ".nt", ".nq", ".trig", ".n3", ".jsonld", ".rdf", ".xml", ".owl")

log = logging.getLogger(__name__)


def read_rdf(path: Path, name: str, suffix: str, base: str) -> Iterator[Triple]:
    """The triples of every graph in the file, less those that touch a blank node."""
    syntax = RdfFormat.from_extension(suffix[1:]) or RdfFormat.RDF_XML  # it does not know .owl
    blank_names = 0
    try:
        with path.open("rb") as file, unzipped(file) as content:
            content.seek(len(BOM_UTF8) if content.peek().startswith(BOM_UTF8) else 0)
            for quad in parse(content, syntax, base_iri=f"{base}id/"):
                subject, predicate, end = quad.subject, quad.predicate.value, quad.object
                if not isinstance(subject, NamedNode):
                    blank_names += isinstance(subject, BlankNode) and predicate in NAME_RANKS
                elif isinstance(end, NamedNode):
                    yield Triple(subject.value, predicate, end.value)
                elif isinstance(end, Literal) and predicate == KG + "type":  # a class with no IRI
                    yield from typed(subject.value, end.value, base)
                elif isinstance(end, Literal):
                    datatype = STRING if end.language else end.datatype.value
                    yield Triple(subject.value, predicate, end.value, datatype, end.language)
    except SyntaxError as error:
        where = f"{name}, line {error.lineno}" if error.lineno else name
        raise KgbuildError(
            f"{where}: not valid {syntax.name}: {error.msg}\n"
            "Correct the file, or give it the extension of the syntax that it is in."
        ) from error
    if blank_names:
        advice = "Give a node an IRI to link to it."
        log.warning("%s: left out %d names of blank nodes. %s", name, blank_names, advice)
