"""The TOML form of an ontology, for people who write no RDF. It is short for some Turtle."""

import tomllib
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import pyoxigraph as ox
from pydantic import BaseModel, ValidationError

from kgbuild.english.names import usual_kind
from kgbuild.errors import UsageError
from kgbuild.ontology.iris import DERIVED, slug

if TYPE_CHECKING:
    from kgbuild.ontology.terms import Class, Ontology

PREFIXES = """@prefix kg: <urn:kgbuild:> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""
_SAMPLE = """A relation is written as:
[relations.auditor]
description = "the firm that audits a company's accounts"
examples = ["[Kerrow Mills] has engaged {Pell & Stroud LLP} as its accountants."]
It may also have subject, object, symmetric, qualifiers and iri.
A [types.NAME] has a description."""


class _Type(BaseModel, extra="forbid"):
    description: str = ""


class _Relation(_Type):
    subject: list[str] | str = []
    object: list[str] | str = []
    examples: list[str] | str = []
    qualifiers: list[str] | str = []
    symmetric: bool = False
    iri: str | None = None


class _File(BaseModel, extra="forbid"):
    relations: dict[str, _Relation]
    types: dict[str, _Type] = {}


def turtle_of(toml: str, file: str, known: "Ontology | None") -> str:
    """A type is the `known` class of its name. So is a relation, unless it has examples."""
    given = _parsed(toml, file)
    classes = list(known.classes.values()) if known else []
    labelled = {p.label.casefold(): p.iri for p in known.properties.values()} if known else {}
    ends = (_many(r.subject) + _many(r.object) for r in given.relations.values())
    names = dict.fromkeys([*given.types, *(name for some in ends for name in some)])
    types = {name: _class_named(name, classes) for name in names}
    lines = [f"<{c.iri}> a owl:Class ; rdfs:label {ox.Literal(c.label)} ." for c in classes]
    for name, iri in types.items():
        if iri.startswith(DERIVED):
            lines.append(f"<{iri}> a owl:Class ; rdfs:label {ox.Literal(name)} .")
        if name in given.types:
            lines.append(f"<{iri}> rdfs:comment {ox.Literal(given.types[name].description)} .")
    for name, relation in given.relations.items():
        theirs = None if relation.examples else labelled.get(name.casefold())
        try:
            node = ox.NamedNode(relation.iri or theirs or DERIVED + slug(name))
        except ValueError as error:
            raise UsageError(
                f"{file}: relations.{name}.iri: {error}.\n"
                "Give a whole IRI, such as https://example.com/auditor."
            ) from None
        lines.append(f"{node} {' ; '.join(_said_of(name, relation, types))} .")
    return PREFIXES + "\n".join(lines)


def union_of(classes: list[str]) -> str:
    members = " ".join(f"<{iri}>" for iri in classes)
    return members if len(classes) == 1 else f"[ owl:unionOf ( {members} ) ]"


def _parsed(toml: str, file: str) -> _File:
    try:
        return _File.model_validate(tomllib.loads(toml))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{file}: {error}.\n{_SAMPLE}") from None
    except ValidationError as error:
        problems = dict.fromkeys(f"{file}: {_problem(one)}." for one in error.errors())
        raise UsageError("\n".join([*problems, _SAMPLE])) from None


def _problem(error: Mapping[str, Any]) -> str:
    where = ".".join(map(str, error["loc"][:3]))
    return f"{where}: {'unknown key' if error['type'] == 'extra_forbidden' else error['msg']}"


def _class_named(name: str, known: list["Class"]) -> str:
    if name.casefold() == "thing":  # a tagger may take a building for a place, or a firm
        return "http://www.w3.org/2002/07/owl#Thing"
    same = (entry.iri for entry in known if entry.label.casefold() == name.casefold())
    alike = (entry.iri for entry in known if entry.kind == usual_kind(name) != "other")
    return [*same, *alike, f"{DERIVED}class/{slug(name)}"][0]


def _said_of(name: str, relation: _Relation, types: Mapping[str, str]) -> Iterator[str]:
    yield f"a owl:ObjectProperty ; rdfs:label {ox.Literal(name)}"
    if relation.description:
        yield f"rdfs:comment {ox.Literal(relation.description)}"
    if relation.symmetric:
        yield "a owl:SymmetricProperty ; kg:implied true"
    for end, names in (("domain", relation.subject), ("range", relation.object)):
        if names:
            yield f"rdfs:{end} {union_of([types[one] for one in _many(names)])}"
    yield from (f"skos:example {ox.Literal(text)}" for text in _many(relation.examples))
    yield from (f"kg:qualifier {ox.Literal(text)}" for text in _many(relation.qualifiers))


def _many(given: list[str] | str) -> list[str]:
    return [given] if isinstance(given, str) else given
