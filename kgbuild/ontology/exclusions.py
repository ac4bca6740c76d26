"""Which of a model's relations cannot both hold, by its ontology."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from kgbuild.ontology.terms import Ontology


class Exclusion(NamedTuple):
    """With `s relation o`, this cannot hold:

    one: `s other x`, for any x but o. order: `s other x`, for a date x before o.
    alike: `s other o`. reversed: `o other s`.
    place: `s other x` may hold, but is not worth writing for a place x around o.
    """

    relation: str
    other: str
    how: Literal["one", "order", "alike", "reversed", "place"]


def exclusions_of(relations: Mapping[str, str], ontology: Ontology) -> Iterator[Exclusion]:
    """`relations` gives the IRI of each of the model's labels."""
    known = {name: p for name, iri in relations.items() if (p := ontology.properties.get(iri))}
    for name, prop in known.items():
        if prop.functional:
            yield Exclusion(name, name, "one")
        if prop.one_place:
            yield Exclusion(name, name, "place")
        if prop.asymmetric:
            yield Exclusion(name, name, "reversed")
        for other_name, other in known.items():
            if other.iri in prop.not_after:
                yield Exclusion(name, other_name, "order")
            if other.iri in prop.disjoint:
                yield Exclusion(name, other_name, "alike")
                if prop.symmetric or other.symmetric:
                    yield Exclusion(name, other_name, "reversed")
