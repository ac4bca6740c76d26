"""The linking stage: the input graph adds mentions, and gives entities its IRIs and facts."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache, partial

from kgbuild.english.names import tidy
from kgbuild.english.pieces import earlier_starts, is_piece, names_a_river
from kgbuild.english.place_senses import (
    is_language_or_people,
    is_no_state_of_today,
    is_only_the_land,
)
from kgbuild.english.spelling import key_of
from kgbuild.english.twin_places import place_meant
from kgbuild.knowledge.branches import choose_branches, ranked_facts, value_keys
from kgbuild.knowledge.identifiers import narrowed
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.knowledge.namesakes import Candidate, Namesakes
from kgbuild.knowledge.spotting import spot
from kgbuild.knowledge.terms import Terms
from kgbuild.knowledge.ties import Context, nearby
from kgbuild.records.analysis import LITERAL_KINDS, Entity, Kinds, Link

_LONGEST_NAME = 80


class Linker:
    """`types` are the model's entity types. A document's result depends on no other document."""

    def __init__(self, index: KnowledgeIndex, types: Kinds, tagged: bool = False) -> None:
        """`tagged`: the tagger reads the graph's names, and so has decided on them."""
        self._index = index
        self._namesakes = Namesakes(index)
        self._facts = lru_cache(4096)(partial(ranked_facts, index))
        terms = Terms(index, types, self._facts, tagged)
        self.terms, self.add_mentions = terms.spot, terms.add_mentions

    def link(
        self,
        text: str,
        entities: Sequence[Entity],
        ids: Mapping[int, Sequence[tuple[str, str]]] | None = None,
    ) -> list[Link | None]:
        """The node that each entity is. None for a literal, an unknown name or a doubtful one.

        `ids` are those that the document's record gives, by entity.
        """
        by_name = [self._candidates(text, entity) for entity in entities]
        candidates = narrowed(self._index, text, entities, by_name, ids or {})
        nodes = self._resolve(entities, candidates)
        if not nodes:
            return [None] * len(entities)
        by_node = {nodes[number]: number for number in sorted(nodes, reverse=True)}  # first wins
        by_key: dict[str, int] = {}
        for number, entity in enumerate(entities):
            keys = [key_of(name) for name in (entity.label, *entity.names)]
            for key in keys + list(value_keys(entity.value) if entity.value else ()):
                by_key.setdefault(key, number)
                for name in self._index.names(key):
                    by_node.setdefault(name.node, number)
        links: list[Link | None] = [None] * len(entities)
        for number, node in nodes.items():
            branches = choose_branches(self._facts(node), number, by_node, by_key)
            links[number] = Link(self._index.iri(node), self._index.label(node), branches)
        return links

    def label_of(self, name: str) -> str | None:
        """The IRI of the one node that has exactly this spelling as a label or an alias."""
        spelling = tidy(name)
        nodes = {n.node for n in self._index.names(key_of(name)) if n.spelling == spelling}
        return self._index.iri(nodes.pop()) if len(nodes) == 1 else None

    def _candidates(self, text: str, entity: Entity) -> list[Candidate]:
        if entity.value is not None or entity.kind in LITERAL_KINDS:
            return []
        is_place = entity.kind == "place"
        if is_place and is_language_or_people(text, entity):
            return []
        found = self._namesakes.candidates(entity)
        if not found or not entity.mentions:
            return found
        if is_place and all(is_piece(text, *span) for span in entity.mentions):
            return []
        if not self._index.is_encyclopedia:
            return found
        if all(self._is_in_a_name(text, *span, found) for span in entity.mentions):
            return []
        if is_place:
            return self._in_its_sense(text, entity, found)
        word = entity.label.lower()
        is_capitalised = entity.label.istitle() and " " not in word
        if is_capitalised and re.search(rf" {re.escape(word)}[ ,]", text):
            # "Adobe" that opens a sentence about adobe is not the company.
            nouns = [c for c in found if self._index.label(c.node) == word]
            return [c if c in nouns else c._replace(doubtful=True) for c in found]
        return found

    def _in_its_sense(self, text: str, place: Entity, found: list[Candidate]) -> list[Candidate]:
        if is_no_state_of_today(text, place) or not (meant := place_meant(text, place)):
            return []
        if meant != place.label:
            return self._namesakes.candidates(replace(place, label=meant, names=()))
        profiles = {c: self._index.profile(c.node) for c in found}
        if all(names_a_river(text, *span) for span in place.mentions):
            words = {c: f"{p.description} {p.classes}".lower() for c, p in profiles.items()}
            return [c for c in found if "river" in words[c]]
        return [c for c in found if not is_only_the_land(place.label, profiles[c].description)]

    def _is_in_a_name(self, text: str, start: int, end: int, own: Sequence[Candidate]) -> bool:
        """Whether another node's longer name holds these words, as "Trinidad and Tobago" can."""
        limit = min(start + _LONGEST_NAME, len(text))
        for first in (start, *earlier_starts(text, start)):
            left, right, names = next(spot(self._index, text, first, limit), (start, end, ()))
            holds = left == first and right >= end and (left, right) != (start, end)
            if holds and "," not in text[end:right]:
                return {name.node for name in names}.isdisjoint(c.node for c in own)
        return False

    def _resolve(
        self, entities: Sequence[Entity], candidates: Sequence[Sequence[Candidate]]
    ) -> dict[int, int]:
        """Sure entities first; they then speak for the others."""
        sure = {
            number: found[0].node
            for number, found in enumerate(candidates)
            if len(found) == 1 and not found[0].doubtful
        }
        unsure = [
            number
            for number, found in enumerate(candidates)
            if found and (number not in sure or found[0].needs_company)
        ]
        country, chosen = self._namesakes.ties.main_country(entities, sure), {}
        for number, others in nearby(entities, unsure).items():
            own = key_of(entities[number].label)
            keys = {key_of(entities[n].label) for n in others if entities[n].value is None} - {own}
            context = Context({sure[other] for other in others if other in sure}, keys, country)
            node = self._namesakes.choose(candidates[number], context)
            chosen[number] = node
        return {number: node for number, node in (sure | chosen).items() if node is not None}
