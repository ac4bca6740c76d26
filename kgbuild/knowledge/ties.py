"""How the input graph joins a node to the other entities of a document."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from kgbuild.english.gazetteer import REGIONS
from kgbuild.english.graph_words import COUNTRY, WITHIN
from kgbuild.english.spelling import key_of
from kgbuild.knowledge.doubts import FAMOUS
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.records.analysis import Entity

TIE = 1.5  # for each entity nearby that the graph joins to the node
_SAME_PLACE = 1.0
_HOPS = 3  # town, county, state, country
_MENTIONS_READ, _NEIGHBOURS, _REACH = 12, 8, 600  # mentions, mentions on each side, characters


class Context(NamedTuple):
    """The sure links and the names of the entities nearby, and the document's main country."""

    nodes: set[int]
    keys: set[str]
    country: int | None


class Ties:
    def __init__(self, index: KnowledgeIndex) -> None:
        self._index = index
        self.whereabouts = lru_cache(4096)(self._find_whereabouts)

    def support(self, node: int, context: Context) -> float:
        places, words = self.whereabouts(node)
        ends = self._ends(node)
        ties, shares_a_place = sum(f" {key} " in words for key in context.keys), False
        for other in context.nodes - {node}:
            if other in ends or other in places or node in self._ends(other):
                ties += 1
            elif places & self.whereabouts(other)[0]:
                shares_a_place = True
        return TIE * ties + _SAME_PLACE * shares_a_place

    def without_hubs(self, context: Context) -> Context:
        """Half of an encyclopedia is tied to the United States, so that tie settles no doubt."""

        def is_hub(node: int) -> bool:
            return self._index.profile(node).degree >= FAMOUS

        keys = {k for k in context.keys if not any(is_hub(n.node) for n in self._index.names(k))}
        return context._replace(nodes={n for n in context.nodes if not is_hub(n)}, keys=keys)

    def countries(self, node: int) -> set[int]:
        return {end for verb, end in self._index.profile(node).edges if verb.role in COUNTRY}

    def main_country(self, entities: Sequence[Entity], nodes: Mapping[int, int]) -> int | None:
        """The one that most mentions lie in, unless it is one that the graph lacks."""
        votes: Counter[int | str] = Counter()
        for number, entity in enumerate(entities):
            if number in nodes and len(countries := self.countries(nodes[number])) == 1:
                votes[countries.pop()] += len(entity.mentions)
            elif number not in nodes and entity.label in REGIONS:
                votes[entity.label] += len(entity.mentions)
        main = max(votes, key=votes.__getitem__, default=None)
        return main if isinstance(main, int) else None

    def _ends(self, node: int) -> set[int]:
        return {end for verb, end in self._index.profile(node).edges if not verb.gives_class}

    def _find_whereabouts(self, node: int) -> tuple[frozenset[int], str]:
        """The nodes that contain this one, and the words that say where it is."""
        profile = self._index.profile(node)
        places: set[int] = set()
        level = {node}
        for _ in range(_HOPS):
            edges = (edge for inner in level for edge in self._index.profile(inner).edges)
            level = {end for verb, end in edges if WITHIN.fullmatch(verb.role)} - places
            places |= level
        texts = [profile.description, profile.scope, *map(self._index.readable, sorted(places))]
        texts += [value for verb, value in profile.literals if WITHIN.fullmatch(verb.role)]
        return frozenset(places), "|".join(f" {key_of(text)} " for text in texts if text)


def nearby(entities: Sequence[Entity], wanted: Iterable[int]) -> Mapping[int, set[int]]:
    """For each wanted entity, those mentioned close to its first few mentions."""
    order = sorted((start, n) for n, entity in enumerate(entities) for start, _ in entity.mentions)
    close: dict[int, set[int]] = {number: set() for number in wanted}
    seen = dict.fromkeys(close, 0)
    for at, (start, number) in enumerate(order):
        if number in close and seen[number] < _MENTIONS_READ:
            seen[number] += 1
            around = order[max(0, at - _NEIGHBOURS) : at + _NEIGHBOURS + 1]
            close[number] |= {n for s, n in around if n != number and abs(s - start) <= _REACH}
    return close
