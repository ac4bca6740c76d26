"""The RDF model: which triples a graph is. The syntaxes only spell them."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import lru_cache, partial
from typing import TypeVar
from urllib.parse import quote

import pyoxigraph as ox

from kgbuild.errors import KgbuildError
from kgbuild.graph.graph import Graph
from kgbuild.graph.rows import Triples
from kgbuild.ontology.terms import KG, OWL, RDF, RDFS
from kgbuild.records.facts import XSD, Evidence, Fact, Node, Spell, Value
from kgbuild.targets.settings import WriteSettings

SKOS = "http://www.w3.org/2004/02/skos/core#"
PROV = "http://www.w3.org/ns/prov#"
PQ = "http://www.wikidata.org/prop/qualifier/"
OA = "http://www.w3.org/ns/oa#"


class Iri(str):
    """Tells an IRI from a string literal, which is a plain `str`."""

    __slots__ = ()


# A list of properties is a blank node. Built-in types keep a large graph quick to write.
Properties = list[tuple[str, "Term"]]
Term = Iri | str | int | bool | Decimal | Value | Properties
Description = tuple[Iri, Properties]
Part = TypeVar("Part")
Syntax = Callable[[Iterable[Description]], Part]

TYPE, LABEL, ALIAS = f"{RDF}type", f"{RDFS}label", f"{SKOS}altLabel"
_SUBJECT, _PREDICATE, _OBJECT = f"{RDF}subject", f"{RDF}predicate", f"{RDF}object"
_CONFIDENCE, _SUPPORT, _KNOWN = f"{KG}confidence", f"{KG}support", f"{KG}known"
_SPELL, _ENDED = f"{KG}spell", f"{KG}ended"
_FIRST_SEEN, _LAST_SEEN = f"{KG}firstSeen", f"{KG}lastSeen"
_CORPUS, _DOCUMENT = f"{KG}source", f"{KG}document"
_SUBJECT_MENTION, _OBJECT_MENTION = f"{KG}subjectMention", f"{KG}objectMention"
_DERIVED_FROM, _HAS_SOURCE = f"{PROV}wasDerivedFrom", f"{OA}hasSource"
_SELECTOR, _START, _END, _EXACT = f"{OA}hasSelector", f"{OA}start", f"{OA}end", f"{OA}exact"
_STATEMENT, EXCERPT = Iri(f"{RDF}Statement"), Iri(f"{OA}SpecificResource")
_POSITION, _QUOTE = Iri(f"{OA}TextPositionSelector"), Iri(f"{OA}TextQuoteSelector")
_DATE_TYPES = {4: f"{XSD}gYear", 7: f"{XSD}gYearMonth", 10: f"{XSD}date"}


def describe(graph: Graph, settings: WriteSettings, spell: Syntax[Part]) -> Iterator[Part]:
    """Entities with their plain facts, then the predicates' labels, then the statements.

    `spell` is given a part at a time, perhaps in another process. The labels are one part.
    """
    _checked(graph.base)
    yield from graph.triples().in_parts(partial(_entities, spell))
    yield spell((_checked(p.iri), [(LABEL, p.label)]) for p in graph.predicates())
    if settings.statements:
        facts = graph.facts(settings.max_evidence)
        yield from facts.in_parts(partial(_statements, spell, graph.base))


def statement_iri(fact: Fact, base: str) -> Iri:
    """From the triple alone, so new evidence never moves it."""
    end = fact.object
    tail = f"{end.datatype} {end.value}" if isinstance(end, Value) else end.iri
    digest = hashlib.sha256(f"{fact.subject.iri} {fact.predicate.iri} {tail}".encode())
    return Iri(f"{base}fact/{digest.hexdigest()[:24]}")


def typed(term: int | Decimal | Value) -> tuple[str, str]:
    """A literal's lexical form and datatype."""
    if isinstance(term, Value):
        return term.value, term.datatype
    if isinstance(term, bool):
        return str(term).lower(), f"{XSD}boolean"
    if isinstance(term, int):
        return str(term), f"{XSD}integer"
    return f"{term:f}", f"{XSD}decimal"


def _entities(spell: Syntax[Part], entities: Iterable[Triples]) -> Part:
    return spell(_entity(*entity) for entity in entities)


def _statements(spell: Syntax[Part], base: str, facts: Iterable[Fact]) -> Part:
    return spell(_statement(fact, base) for fact in facts)


def _entity(node: Node, triples: Iterable[tuple[str, str, str]]) -> Description:
    kind = (TYPE, Iri(node.type_iri)) if node.type_iri else (f"{KG}type", node.type)
    properties: Properties = [kind, (LABEL, node.label), *((ALIAS, a) for a in node.aliases)]
    properties += [(f"{OWL}sameAs", _checked(iri)) for iri in node.same_as]
    for predicate, end, datatype in triples:
        if (predicate, end) != kind:  # an input graph can repeat the class
            properties.append((predicate, Value(end, datatype, "") if datatype else Iri(end)))
    return _checked(node.iri), properties


def _statement(fact: Fact, base: str) -> Description:
    end = fact.object
    properties: Properties = [
        (TYPE, _STATEMENT),
        (_SUBJECT, Iri(fact.subject.iri)),
        (_PREDICATE, Iri(fact.predicate.iri)),
        (_OBJECT, end if isinstance(end, Value) else Iri(end.iri)),
        (_CONFIDENCE, Decimal(repr(fact.confidence))),
        (_SUPPORT, fact.support),
        (_KNOWN, fact.known),
    ]
    if isinstance(end, Value):
        properties.append((f"{KG}objectLabel", end.label))
    if fact.origin:
        properties.append((f"{KG}origin", fact.origin))
    if fact.conflict:
        properties.append((f"{KG}conflict", True))
    if fact.ended:
        properties.append((_ENDED, True))
    if fact.first_seen and fact.last_seen:
        properties += [(_FIRST_SEEN, _date(fact.first_seen)), (_LAST_SEEN, _date(fact.last_seen))]
    properties += map(_spell, fact.qualifiers)
    properties += [(_DERIVED_FROM, _evidence(evidence, base)) for evidence in fact.evidence]
    return statement_iri(fact, base), properties


def _evidence(evidence: Evidence, base: str) -> Properties:
    properties: Properties = [
        (TYPE, EXCERPT),
        (_HAS_SOURCE, _document_iri(base, evidence.source, evidence.document)),
        (_CORPUS, evidence.source),
        (_DOCUMENT, evidence.document),
        (_CONFIDENCE, Decimal(repr(evidence.confidence))),
        (_SELECTOR, [(TYPE, _QUOTE), (_EXACT, evidence.text)]),
        (_SELECTOR, _position(evidence.start, evidence.end)),
        (_SUBJECT_MENTION, _position(*evidence.subject)),
        (_OBJECT_MENTION, _position(*evidence.object)),
    ]
    properties += map(_spell, evidence.qualifiers)
    if evidence.subject_name:
        properties.append((f"{KG}subjectName", _position(*evidence.subject_name)))
    if evidence.object_name:
        properties.append((f"{KG}objectName", _position(*evidence.object_name)))
    if evidence.title:
        properties.append((f"{KG}title", evidence.title))
    if evidence.date:
        properties.append((f"{KG}documentDate", _date(evidence.date)))
    if evidence.url:  # as text, since what a record calls a URL need not be a valid IRI
        properties.append((f"{KG}url", evidence.url))
    if evidence.page is not None:
        properties.append((f"{KG}page", evidence.page))
    for name, value in evidence.fields.items():
        properties.append((f"{KG}field", [(f"{KG}name", name), (f"{RDF}value", value)]))
    return properties


def _spell(spell: Spell) -> tuple[str, Properties]:
    """Wikidata's qualifiers for a role and a sum take items and quantities, so those are ours."""
    properties: Properties = [(f"{KG}role", spell.role)] if spell.role else []
    dates = {"P580": spell.start, "P582": spell.end, "P585": spell.date}
    properties += [(PQ + name, _date(date)) for name, date in dates.items() if date]
    if spell.ended:
        properties.append((_ENDED, True))
    if amount := spell.amount:
        value = amount.value if isinstance(amount.value, int) else Decimal(repr(amount.value))
        properties.append((f"{KG}amount", value))
        properties += [(f"{KG}currency", amount.currency)] if amount.currency else []
    return _SPELL, properties


def _date(date: str) -> Value:
    return Value(date, _DATE_TYPES[len(date)], date)


def _position(start: int, end: int) -> Properties:
    return [(TYPE, _POSITION), (_START, start), (_END, end)]


@lru_cache(maxsize=4096)
def _document_iri(base: str, source: str, document: str) -> Iri:
    path = f"{quote(source, safe='')}/{quote(document)}"
    # Parsers resolve "." and ".." in an IRI, and a record's id can be either.
    segments = (s.replace(".", "%2E") if s in (".", "..") else s for s in path.split("/"))
    return Iri(f"{base}document/{'/'.join(segments)}")


def _checked(iri: str) -> Iri:
    """No RDF syntax can escape a space or a bracket in an IRI."""
    try:
        ox.NamedNode(iri)
    except ValueError as error:
        raise KgbuildError(
            f"{iri!r} is not an IRI, so RDF cannot hold it ({error}).\n"
            "Correct it in the base IRI, ontology or input graph that it came from."
        ) from error
    return Iri(iri)
