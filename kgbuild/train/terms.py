"""The terms that the tagger is shown in training: some dropped, some wrong, some no names."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from kgbuild.english.spelling import TOKEN, words_of
from kgbuild.models.heads import Input
from kgbuild.models.windows import Window, term_tokens
from kgbuild.records.analysis import LITERAL_KINDS, Analysis, Kinds, Term
from kgbuild.train.settings import TaggerSchedule

Spot = Callable[[str], Sequence[Term]]
_SAMPLE = 2000  # documents that tell how many rare names a graph has
_USUAL = 0.15  # how often such a name is dropped, against a rare one
_UNTYPED = 0.15  # of term lists that are made from labels


@dataclass(frozen=True)
class TermDrawer:
    schedule: TaggerSchedule
    kinds: Kinds
    spot: Spot | None  # with no graph, labelled names stand in for one
    usual: Container[str]  # the names that several documents have, which a graph seldom lacks
    dropped: float  # the share of the other names that is hidden

    @classmethod
    def of(
        cls, schedule: TaggerSchedule, kinds: Kinds, spot: Spot | None, labelled: Sequence[Analysis]
    ) -> "TermDrawer":
        """A graph with nearly all the rare names was made from the labels, and will lack new ones.

        One that already lacks many will lack as many in new text, so few need to be hidden.
        """
        usual, dropped = _usual_names(labelled), schedule.dropped_terms
        if dropped is None:
            held = _share_held(spot, labelled, usual, kinds) if spot else 1
            dropped = float(np.interp(held, (0.7, 0.9), (0.05, 0.75)))
        return cls(schedule, kinds, spot, usual, dropped)

    def __call__(self, document: Analysis, random: Random) -> Analysis:
        schedule, text = self.schedule, document.text
        if random.random() >= schedule.knowledge_share:
            return replace(document, terms=())
        terms = self.spot(text) if self.spot else list(self._labelled(document, random))
        others = [*(t.branches for t in terms), *((words_of(name),) for name in self.kinds)]
        kept = list(self._varied(document, terms, others, random))
        words = [match.span() for match in TOKEN.finditer(text) if match[0].isalnum()]
        count = sum(random.random() < schedule.wrong_terms / 2 for _ in kept[: len(words)])
        decoys = [Term(*span, random.choice(others)) for span in random.sample(words, count)]
        return replace(document, terms=list(_apart(kept + decoys)))

    def scrambled(self, window: Window, random: Random, vocabulary: int) -> Window:
        """Some terms get random tokens, or the tagger would learn the names and not the graph."""
        row = window.input.row
        tokens = row.tokens.copy()
        common = range(vocabulary // 20, vocabulary // 3)  # past the special and the unused ones
        for places in term_tokens(window):
            if random.random() < self.schedule.scrambled_terms:
                tokens[places] = random.choices(common, k=len(places))
        return replace(window, input=Input(replace(row, tokens=tokens)))

    def _varied(
        self,
        document: Analysis,
        terms: Sequence[Term],
        others: Sequence[tuple[str, ...]],
        random: Random,
    ) -> Iterator[Term]:
        """A name fares alike throughout a document. Where one is dropped, its pieces may show."""
        text, dropped = document.text, self.dropped
        own = {
            n for m in document.mentions if (n := document.words(m).casefold()) not in self.usual
        }
        dropped = random.uniform(max(0, 2 * dropped - 1), min(1, 2 * dropped))
        fates: dict[str, tuple[str, ...] | None] = {}
        for term in terms:
            name = text[term.start : term.end].casefold()
            if name not in fates:
                is_dropped = random.random() < dropped * (_USUAL if name in self.usual else 1)
                is_wrong = random.random() < self.schedule.wrong_terms
                said = random.choice(others) if is_wrong else term.branches
                fates[name] = None if is_dropped else said
            if (branches := fates[name]) is not None:
                yield term._replace(branches=branches)
            elif self.spot and len(words := list(TOKEN.finditer(text, *term[:2]))) > 1:
                for start, end in ((term.start, words[-2].end()), (words[1].start(), term.end)):
                    for first, last, said in self.spot(text[start:end]):
                        if text[start + first : start + last].casefold() not in own:
                            yield Term(start + first, start + last, said)

    def _labelled(self, document: Analysis, random: Random) -> Iterator[Term]:
        """Wherever the names of some of its types stand, also within longer names."""
        named = [name for name, kind in self.kinds.items() if kind not in LITERAL_KINDS]
        listed = random.sample(named, random.randint(min(1, len(named)), len(named)))
        typed = random.random() >= _UNTYPED
        names = {document.words(m): m.type for m in document.mentions if m.type in listed}
        for name, kind in names.items():
            words = name.split()
            if len(words) > 1 and random.random() < self.schedule.wrong_terms:
                name = random.choice(words)  # a graph may have a piece of a name, and not the whole
            case = "" if len(name) < 5 else "(?i)"
            for match in re.finditer(rf"{case}(?<!\w){re.escape(name)}(?!\w)", document.text):
                yield Term(*match.span(), (words_of(kind),) * typed)


def _share_held(
    spot: Spot, documents: Sequence[Analysis], usual: Container[str], kinds: Kinds
) -> float:
    held = []
    for document in Random(0).sample(documents, min(len(documents), _SAMPLE)):
        names = (m for m in document.mentions if kinds.get(m.type) not in LITERAL_KINDS)
        rare = [m[:2] for m in names if document.words(m).casefold() not in usual]
        spotted = {term[:2] for term in spot(document.text)} if rare else set()
        held += [span in spotted for span in rare]
    return sum(held) / len(held) if held else 1


def _usual_names(documents: Iterable[Analysis]) -> set[str]:
    counts = Counter(n for d in documents for n in {d.words(m).casefold() for m in d.mentions})
    return {name for name, count in counts.items() if count > 1}


def _apart(terms: Iterable[Term]) -> Iterator[Term]:
    """The longest, from left to right."""
    reached = 0
    for term in sorted(terms, key=lambda term: (term.start, -term.end)):
        if term.start >= reached:
            reached = term.end
            yield term
