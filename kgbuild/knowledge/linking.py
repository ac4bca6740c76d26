"""The linking stage: the input graph adds mentions, and gives entities its IRIs and facts."""

from collections.abc import Sequence
from functools import lru_cache, partial

from kgbuild.english.names import tidy
from kgbuild.english.place_senses import is_language_or_people, is_no_state_of_today
from kgbuild.english.spelling import key_of
from kgbuild.knowledge.branches import choose_branches, ranked_facts, value_keys
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.knowledge.namesakes import Candidate, Namesakes, nearby
from kgbuild.knowledge.spotting import spot
from kgbuild.knowledge.terms import Terms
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

    def link(self, text: str, entities: Sequence[Entity]) -> list[Link | None]:
        """The node that each entity is. None for a literal, an unknown name or a doubtful one."""
        candidates = [self._candidates(text, entity) for entity in entities]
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
        if found and entity.mentions and self._index.is_encyclopedia:
            in_pieces = all(self._is_piece(text, *span) for span in entity.mentions)
            return [] if in_pieces or is_place and is_no_state_of_today(text, entity) else found
        return found

    def _is_piece(self, text: str, start: int, end: int) -> bool:
        """Whether a longer name of the graph starts here, as "Trinidad and Tobago" can."""
        limit = min(start + _LONGEST_NAME, len(text))
        left, right, _ = next(spot(self._index, text, start, limit), (start, end, ()))
        more = text[end:right]
        return left == start and bool(more) and "," not in more

    def _resolve(
        self, entities: Sequence[Entity], candidates: Sequence[Sequence[Candidate]]
    ) -> dict[int, int]:
        """Sure entities first; they then speak for the others."""
        sure = {
            number: found[0].node
            for number, found in enumerate(candidates)
            if len(found) == 1 and not found[0].doubtful
        }
        unsure = [number for number, found in enumerate(candidates) if found and number not in sure]
        chosen = {}
        for number, others in nearby(entities, unsure).items():
            own = key_of(entities[number].label)
            node = self._namesakes.choose(
                candidates[number],
                (sure[other] for other in others if other in sure),
                {key_of(entities[n].label) for n in others if entities[n].value is None} - {own},
            )
            if node is not None:
                chosen[number] = node
        return sure | chosen
