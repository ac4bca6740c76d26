"""Which terms of some ontologies are the same, which lie above which, and which are inverses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from kgbuild.ontology.terms import Ontology

_SPELLINGS = re.compile(r"^https?://(?:www\.(wikidata)\.org/[\w/:]*?(?=[PQ]\d+$)|(schema)\.org/)")


def key(iri: str) -> str:
    """Equal for the several IRIs that a term of Wikidata or of schema.org goes by."""
    return _SPELLINGS.sub(r"\1\2:", iri)


class Hierarchy:
    """Takes IRIs, and answers with their keys."""

    def __init__(self, ontologies: Iterable[Ontology]) -> None:
        self._same: dict[str, set[str]] = defaultdict(set)
        self._up: dict[str, set[str]] = defaultdict(set)
        self._inverse: dict[str, set[str]] = defaultdict(set)
        self._asymmetric: set[str] = set()
        for ontology in ontologies:
            for terms in (ontology.classes, ontology.properties):
                for term in terms.values():
                    _tie(self._same, term.iri, term.equivalents)
                    self._up[key(term.iri)].update(map(key, term.parents))
            for prop in ontology.properties.values():
                _tie(self._inverse, prop.iri, prop.inverses)
                if prop.symmetric:
                    _tie(self._inverse, prop.iri, [prop.iri])
                if prop.asymmetric:
                    self._asymmetric.add(key(prop.iri))

    def same(self, iri: str) -> set[str]:
        return _reach(iri, self._same)

    def above(self, iri: str) -> set[str]:
        return _reach(iri, self._same, self._up)

    def entailed(self, iri: str) -> set[tuple[str, bool]]:
        """The properties that hold wherever this one does, and whether from object to subject."""
        found: set[tuple[str, bool]] = set()
        more = {(key(iri), False)}
        while more:
            found |= more
            alike = {(b, flip) for a, flip in more for b in self._same[a] | self._up[a]}
            more = (alike | {(b, not flip) for a, flip in more for b in self._inverse[a]}) - found
        return found

    def reverses(self, said: str, other: str) -> bool:
        """Whether "x said y" entails "y other x"."""
        return (key(other), True) in self.entailed(said)

    def is_asymmetric(self, iri: str) -> bool:
        declared = _reach(iri, self._same, self._up, self._inverse) & self._asymmetric
        return bool(declared) and not self.reverses(iri, iri)


def inverses_of(relations: Mapping[str, str], ontology: Ontology) -> dict[str, list[str]]:
    """For relations by name and IRI, those that each one entails from its object to its subject."""
    terms, names = Hierarchy([ontology]), {key(iri): name for name, iri in relations.items()}
    return {
        name: sorted(names[to] for to, turned in terms.entailed(iri) if turned and to in names)
        for name, iri in relations.items()
    }


def _tie(table: dict[str, set[str]], iri: str, others: Iterable[str]) -> None:
    for other in others:
        table[key(iri)].add(key(other))
        table[key(other)].add(key(iri))


def _reach(iri: str, *tables: Mapping[str, set[str]]) -> set[str]:
    found = {key(iri)}
    while more := {b for table in tables for a in found for b in table[a]} - found:
        found |= more
    return found
