"""The input graph's names in a text: as terms for the tagger, or as mentions beside its own."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from kgbuild.english.abbreviations import defined_in, is_kind_of
from kgbuild.english.graph_words import CATCH_ALL_TYPES, kind_of_class
from kgbuild.english.references import free
from kgbuild.english.spelling import words_of
from kgbuild.knowledge.branches import Twig
from kgbuild.knowledge.index import KnowledgeIndex, Name
from kgbuild.knowledge.spotting import spot
from kgbuild.records.analysis import LITERAL_KINDS, Kinds, Mention, Term

_BRANCHES = 2  # as in K-BERT's paper
_NAMESAKES = 4  # whose facts are looked at


class Terms:
    def __init__(
        self,
        index: KnowledgeIndex,
        types: Kinds,
        facts: Callable[[int], Sequence[Twig]],
        tagged: bool,
    ) -> None:
        self._index, self._facts, self._tagged = index, facts, tagged
        named = [name for name in types if types[name] not in LITERAL_KINDS] or list(types)
        self._by_words = {words_of(name): name for name in named}
        self._by_kind = {kind_of_class(name): name for name in reversed(named)}
        catch_alls = (self._by_words[word] for word in CATCH_ALL_TYPES if word in self._by_words)
        self._catch_all = next(catch_alls, None)
        self._other = self._catch_all or self._by_kind.get(None, named[0])
        self._branches = lru_cache(4096)(self._said_of)

    def spot(self, text: str) -> list[Term]:
        """For a tagger that reads them. They include everyday words, and pieces of longer names."""
        if not self._tagged:
            return []
        found = spot(self._index, text, 0, len(text), leniently=True)
        terms = [Term(a, b, self._branches(tuple(n.node for n in names))) for a, b, names in found]
        return _as_defined(text, terms) if terms else terms

    def add_mentions(self, text: str, mentions: Sequence[Mention]) -> list[Mention]:
        """The detector's mentions, and the graph's names that lie between them.

        A tagger that read those names has the last word, but for a sort of thing that it never
        learned, such as a gene where its types are people, places, organisations and the rest.
        """
        found = list(mentions)
        start = 0
        for end, following, _ in [*sorted(mentions), (len(text), len(text), "")]:
            spotted = spot(self._index, text, start, end)
            added = (Mention(left, right, self._type(names)) for left, right, names in spotted)
            found += (m for m in added if not self._tagged or m.type == self._catch_all)
            start = max(start, following)
        return sorted(found)

    def _said_of(self, nodes: Sequence[int]) -> tuple[str, ...]:
        """The model's own word for each namesake's type, then the graph's other facts."""
        types: list[str] = []
        facts: list[str] = []
        for node in nodes[:_NAMESAKES]:
            classes = self._index.profile(node).classes
            own = self.own_type(node)
            types += filter(None, [own or (self._catch_all if classes else None)])
            said = [text for text, *_ in self._facts(node)[: _BRANCHES + 1]]
            facts += said[bool(own and classes) :]
        return tuple(dict.fromkeys([*map(words_of, sorted(types)), *facts]))[:_BRANCHES]

    def _type(self, names: Sequence[Name]) -> str:
        """The model's type for these nodes, or its catch-all where they differ."""
        types = {self.own_type(name.node) or self._other for name in names}
        return types.pop() if len(types) == 1 else self._other

    def own_type(self, node: int) -> str | None:
        profile = self._index.profile(node)
        own = (self._by_words[w] for w in map(words_of, profile.classes) if w in self._by_words)
        return next(own, self._by_kind.get(profile.kind) if profile.kind else None)


def _as_defined(text: str, terms: list[Term]) -> list[Term]:
    """An abbreviation means what the text defines it as, whatever the graph has under it."""
    by_end = {term.end: term for term in terms}
    meanings = {
        short: head if (head := by_end.get(long[1])) and is_kind_of(text, long, head[:2]) else None
        for short, long in defined_in(text)
    }
    kept = [term for term in terms if text[term.start : term.end] not in meanings]
    if not (known := {short: head.branches for short, head in meanings.items() if head}):
        return kept
    any_of = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    uses = (use.span() for use in re.finditer(rf"(?<!\w)(?:{any_of})(?!\w)", text))
    return sorted([*kept, *(Term(a, b, known[text[a:b]]) for a, b in free(uses, kept))])
