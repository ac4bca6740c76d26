"""The terms that the tagger is shown in training: some dropped, some wrong, some no names."""

import re
from collections import Counter
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from kgbuild.english.spelling import TOKEN, words_of
from kgbuild.records.analysis import LITERAL_KINDS, Analysis, Kinds, Term
from kgbuild.train.settings import TaggerSchedule

_USUAL = 0.15  # how often such a name is dropped, against a rare one
_UNTYPED = 0.15  # of term lists that are made from labels


@dataclass(frozen=True)
class TermDrawer:
    schedule: TaggerSchedule
    kinds: Kinds
    spot: Callable[[str], Sequence[Term]] | None  # with no graph, labelled names stand in for one
    usual: Container[str]  # the names that several documents have, which a graph seldom lacks

    def __call__(self, document: Analysis, random: Random) -> Analysis:
        schedule, text = self.schedule, document.text
        if random.random() >= schedule.knowledge_share:
            return replace(document, terms=())
        terms = self.spot(text) if self.spot else list(self._labelled(document, random))
        others = [*(t.branches for t in terms), *((words_of(name),) for name in self.kinds)]
        kept = list(self._varied(text, terms, others, random))
        words = [match.span() for match in TOKEN.finditer(text) if match[0].isalnum()]
        count = sum(random.random() < schedule.wrong_terms / 2 for _ in kept[: len(words)])
        decoys = [Term(*span, random.choice(others)) for span in random.sample(words, count)]
        return replace(document, terms=list(_apart(kept + decoys)))

    def _varied(
        self, text: str, terms: Sequence[Term], others: Sequence[tuple[str, ...]], random: Random
    ) -> Iterator[Term]:
        """A name fares alike throughout a document. Where one is dropped, its pieces may show."""
        dropped = self.schedule.dropped_terms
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
                        if text[start + first : start + last].casefold() in self.usual:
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


def usual_names(documents: Iterable[Analysis]) -> set[str]:
    counts = Counter(n for d in documents for n in {d.words(m).casefold() for m in d.mentions})
    return {name for name, count in counts.items() if count > 1}


def _apart(terms: Iterable[Term]) -> Iterator[Term]:
    """The longest, from left to right."""
    reached = 0
    for term in sorted(terms, key=lambda term: (term.start, -term.end)):
        if term.start >= reached:
            reached = term.end
            yield term
