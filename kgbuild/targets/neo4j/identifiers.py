"""Labels, relationship types and property keys, made of letters, digits and underscores only."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping

from kgbuild.errors import KgbuildError
from kgbuild.io.digest import digest
from kgbuild.targets.neo4j import schema

_LONGEST = 80  # characters; a longer name helps no one to write a query
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")


def quoted(name: str) -> str:
    """For a statement. Escaping would not do: Cypher reads \\u0060 as a backtick."""
    if not name or not all(map(_allowed, name)):
        raise KgbuildError(
            f"Neo4j holds {name!r} where kgbuild keeps a label or a relationship type.\n"
            "Undo that edit, or load into an empty database."
        )
    return f"`{name}`"


def node_label(type_name: str) -> str:
    """ "medical device" is MedicalDevice."""
    label = "".join(word[0].upper() + word[1:] for word in _words(type_name))[:_LONGEST]
    label = label if label[:1].isalpha() else f"Type{label}"
    return f"{label}Type" if label in schema.LABELS else label


def relationship_types(
    predicates: Iterable[tuple[str, str]], stored: Mapping[str, str]
) -> dict[str, str]:
    """A type for each (IRI, label). Of two that read alike, the stored or first keeps the name."""
    types = dict(stored)
    taken = {*schema.TYPES, *stored.values()}
    for iri, label in predicates:
        if iri not in types:
            name = "_".join(_words(_HUMP.sub(" ", label).upper()))[:_LONGEST]
            name = name if name[:1].isalpha() else f"R_{name}".rstrip("_")
            while name in taken:
                name = f"{name}_{digest(iri)[:6].upper()}"
            types[iri] = name
            taken.add(name)
    return types


def field_key(name: str) -> str:
    plain = "_".join(_words(name))[:_LONGEST]
    return f"field_{plain}" if plain == name else f"field_{plain}_{digest(name)[:6]}"


def field_properties(fields: str | None) -> dict[str, str]:
    """A document's kept fields, from their JSON, as properties."""
    return {field_key(name): value for name, value in json.loads(fields or "{}").items()}


def _allowed(character: str) -> bool:
    # Scripts such as Devanagari write their vowels as marks.
    return character == "_" or unicodedata.category(character).startswith(("L", "M", "Nd"))


def _words(text: str) -> list[str]:
    return "".join(c if _allowed(c) and c != "_" else " " for c in text).split()
