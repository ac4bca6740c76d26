"""The terms that the tagger is shown in training: some dropped, some wrong, some no names."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

from kgbuild.english.spelling import TOKEN, words_of
from kgbuild.records.analysis import LITERAL_KINDS, Analysis, Kinds, Term
from kgbuild.train.settings import TaggerSchedule

_UNTYPED = 0.15  # of term lists that are made from labels


@dataclass(frozen=True)
class TermDrawer:
    schedule: TaggerSchedule
    kinds: Kinds
    spot: Callable[[str], Sequence[Term]] | None  # with no graph, labelled names stand in for one

    def __call__(self, document: Analysis, random: Random) -> Analysis:
        schedule, text = self.schedule, document.text
        if random.random() >= schedule.knowledge_share:
            return replace(document, terms=())
        terms = self.spot(text) if self.spot else list(self._labelled(document, random))
        # A name fares alike throughout a document, as it would in a graph.
        said = {text[t.start : t.end].casefold(): t.branches for t in terms}
        others = [*said.values(), *((words_of(name),) for name in self.kinds)]
        dropped, wrong = random.random() * 2 * schedule.dropped_terms, schedule.wrong_terms
        fates = {
            name: random.choice(others) if random.random() < wrong else branches
            for name, branches in said.items()
            if random.random() >= dropped
        }
        names = ((term, text[term.start : term.end].casefold()) for term in terms)
        kept = [term._replace(branches=fates[name]) for term, name in names if name in fates]
        words = [match.span() for match in TOKEN.finditer(text) if match[0].isalnum()]
        count = sum(random.random() < wrong for _ in kept[: len(words)])
        decoys = [Term(*span, random.choice(others)) for span in random.sample(words, count)]
        return replace(document, terms=list(_apart(kept + decoys)))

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


def _apart(terms: Iterable[Term]) -> Iterator[Term]:
    """The longest, from left to right."""
    reached = 0
    for term in sorted(terms, key=lambda term: (term.start, -term.end)):
        if term.start >= reached:
            reached = term.end
            yield term
