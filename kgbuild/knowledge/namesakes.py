"""Which of the nodes that bear an entity's name it is, if any."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from kgbuild.english.graph_words import ORGANIZATION, PERSON, PLACE, WITHIN, WORK, kind_of_class
from kgbuild.english.spelling import (
    SHORT_NAME,
    is_common,
    is_symbol,
    key_of,
    keys_of,
    letters,
    words_of,
)
from kgbuild.knowledge.index import KnowledgeIndex, Name, Profile
from kgbuild.records.analysis import Entity

_MARGIN = 1.0  # the lead that the best node needs over the next
_TIE = 1.5  # for each entity nearby that the graph joins to the node; a doubtful node needs one
_FAME = 10  # times as many edges as every namesake, to be the one that a bare name means
_WELL_KNOWN = 10  # edges
_HOPS = 3  # town, county, state, country
_MENTIONS_READ, _NEIGHBOURS, _REACH = 3, 8, 600  # mentions, mentions on each side, characters


class Candidate(NamedTuple):
    """`doubtful` marks a match that stands only if the context supports it."""

    node: int
    score: float
    doubtful: bool


class Namesakes:
    def __init__(self, index: KnowledgeIndex) -> None:
        self._index = index
        self._whereabouts = lru_cache(4096)(self._find_whereabouts)

    def bearers(self, name: str) -> list[Name]:
        """The graph's names that this one can be. An exact symbol shuts out other cases."""
        found = next(filter(None, map(self._index.names, keys_of(name))), ())
        if not found:
            return []
        spelt = letters(name)
        exact = [n for n in found if letters(n.spelling) == spelt]
        if exact and any(is_symbol(n.spelling) for n in found):
            return exact
        return [n for n in found if not is_symbol(n.spelling)]

    def candidates(self, entity: Entity) -> list[Candidate]:
        """The nodes that fit the entity's names, type and qualifier."""
        if entity.within and (found := self._by_name(entity, f"{entity.label}, {entity.within}")):
            return found
        found = self._by_name(entity, entity.label)
        # A part of a longer name, such as a surname, identifies nothing by itself.
        words = set(key_of(entity.label).split())
        for name in entity.names:
            if not found and not set(key_of(name).split()) <= words:
                found = self._by_name(entity, name)
                if " " not in name:
                    found = [candidate._replace(doubtful=True) for candidate in found]
        return self._qualified(found, entity.within) if entity.within else found

    def choose(
        self, candidates: Sequence[Candidate], nodes: Iterable[int], keys: Iterable[str]
    ) -> int | None:
        """`nodes` and `keys` are the sure links and the names of the entities nearby."""
        nodes, keys = set(nodes), set(keys)
        degrees = sorted(self._index.profile(c.node).degree for c in candidates)
        famous = _FAME * (degrees[-2] + 1) if len(degrees) > 1 else 0
        scored = []
        for candidate in candidates:
            support = self._support(candidate.node, nodes, keys)
            fame = self._index.profile(candidate.node).degree >= famous
            scored.append((candidate.score + support + fame, support, candidate))
        scored.sort(key=lambda row: -row[0])
        score, support, best = scored[0]
        if len(scored) > 1 and score - scored[1][0] < _MARGIN:
            return None
        if best.doubtful and self._index.is_encyclopedia:
            # Half of such a graph is tied to the United States, so that tie settles no doubt.
            keys = {k for k in keys if not any(self._is_hub(n.node) for n in self._index.names(k))}
            support = self._support(best.node, {n for n in nodes if not self._is_hub(n)}, keys)
        return None if best.doubtful and support < _TIE else best.node

    def _is_hub(self, node: int) -> bool:
        return self._index.profile(node).degree >= _FAME * _WELL_KNOWN

    def _by_name(self, entity: Entity, written: str) -> list[Candidate]:
        best: dict[int, Candidate] = {}
        for name in self.bearers(written):
            profile = self._index.profile(name.node)
            fit = _type_fit(entity.type, profile)
            if fit is not None and not (self._index.is_encyclopedia and _is_stray(written, name)):
                doubtful = fit < 0 or self._is_doubtful(written, name, profile)
                if self._index.is_encyclopedia and not profile.is_term:
                    doubtful = doubtful or _may_be_a_namesake(entity.type, written, name, profile)
                candidate = Candidate(name.node, fit + 0.5 * name.is_label - doubtful, doubtful)
                if name.node not in best or candidate.score > best[name.node].score:
                    best[name.node] = candidate
        return list(best.values())

    def _is_doubtful(self, written: str, name: Name, profile: Profile) -> bool:
        key = key_of(written)
        if profile.scope:
            return True
        if profile.is_term:
            case_matters = is_common(key) or len(key) <= SHORT_NAME
            return case_matters and letters(written) != letters(name.spelling)
        if written.islower() and not name.spelling.islower():
            return bool(profile.kind) or self._index.capitals_matter
        if " " in key:
            return False
        if profile.kind == PERSON:
            return not name.is_label
        return is_common(key) and not is_symbol(written) and self._index.capitals_matter

    def _qualified(self, candidates: list[Candidate], qualifier: str) -> list[Candidate]:
        """Those that lie in the named place; failing that, those that the graph puts nowhere."""
        nodes = {name.node for name in self.bearers(qualifier)}
        key = f" {key_of(qualifier)} "
        inside = [
            c._replace(doubtful=False)
            for c in candidates
            if nodes & self._whereabouts(c.node)[0] or key in self._whereabouts(c.node)[1]
        ]
        if inside or len(candidates) > 1:
            return inside
        return [c for c in candidates if not any(self._whereabouts(c.node))]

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

    def _support(self, node: int, nodes: set[int], keys: set[str]) -> float:
        profile = self._index.profile(node)
        places, words = self._whereabouts(node)
        ends = {end for verb, end in profile.edges if not verb.gives_class}
        ties, shares_a_place = sum(f" {key} " in words for key in keys), False
        for other in nodes - {node}:
            theirs = {end for verb, end in self._index.profile(other).edges if not verb.gives_class}
            if other in ends or other in places or node in theirs:
                ties += 1
            elif places & self._whereabouts(other)[0]:
                shares_a_place = True
        return _TIE * ties + _MARGIN * shares_a_place


def _is_stray(written: str, name: Name) -> bool:
    """A common word that is some node's alias ("Navy"), or a title that spells a plain noun."""
    if not name.is_label and is_common(key_of(written)):
        return not is_symbol(written)
    return " " in written and written.istitle() and name.spelling.islower()


def _may_be_a_namesake(entity_type: str, written: str, name: Name, profile: Profile) -> bool:
    """In a graph of everything, a short name is often borne by something else that it lacks."""
    if kind_of_class(entity_type) == PERSON and profile.kind is None:
        return True  # a ship, a prize or a given name: people have edges that mark them as such
    if profile.kind == WORK:
        return True  # a novel, its film and its series share a title
    if " " in key_of(written):
        return not name.is_label and profile.kind == PLACE and profile.degree < _WELL_KNOWN
    if profile.kind == PERSON:
        return True  # Paul is seldom the apostle
    if name.is_label:  # GUAM is a union of states, and Guam an island
        return profile.degree < _WELL_KNOWN or (written.isupper() and not name.spelling.isupper())
    famous = profile.degree >= _FAME * _WELL_KNOWN
    return not (famous and is_symbol(written) and profile.kind == PLACE)


def _type_fit(entity_type: str, profile: Profile) -> float | None:
    """None where the types rule the node out, and below zero where they make it doubtful."""
    if words_of(entity_type) in map(words_of, profile.classes):
        return 1.5
    seen, held = kind_of_class(entity_type), profile.kind
    if held is None:
        return 0.5
    if seen == held or (seen is None and held == WORK):
        return 1.5
    if seen is None or {seen, held} == {PLACE, ORGANIZATION}:
        return 0.0 if held == ORGANIZATION or profile.is_term else -0.5
    return None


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
