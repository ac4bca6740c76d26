"""Chooses the passages worth reading, in one pass over a corpus of any size."""

import heapq
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, chain, islice, zip_longest

from kgbuild.corpus.listing import Corpus, File, list_files
from kgbuild.corpus.reading import read_file
from kgbuild.corpus.settings import ReadSettings
from kgbuild.english.keywords import may_relate, stems
from kgbuild.english.sentences import split_sentences
from kgbuild.graph.shards import unanalysed
from kgbuild.io.digest import digest
from kgbuild.io.progress import log, progress
from kgbuild.records.analysis import LITERAL_KINDS, Analysis, Kinds
from kgbuild.records.documents import Document
from kgbuild.teach.brief import Lesson

_CHARACTERS = 600  # a passage's, unless one sentence has more
_LONGEST = 3000  # a longer "sentence" is a table or a list
_FIRST = 20_000  # passages that tell how rare each word is
_SPARE = 10  # the shortlist holds this many for each that will be read
_RANDOM, _LATER = 0.25, 0.2  # the shares of the budget that go by chance, and on going back
_SKIPS_SHOWN, _MILESTONE = 5, 200_000


def passages_of(
    corpora: Sequence[Corpus], settings: ReadSettings, excluded: Collection[str], context: bool
) -> Iterator[Analysis]:
    """Runs of whole sentences, each after its document's subject or title if `context`."""
    listed = [item for corpus in corpora for item in list_files(corpus, excluded)]
    sizes = [item.size if isinstance(item, File) else 0 for item in listed]
    skipped, total = 0, sum(sizes) + 1
    with progress("Choosing passages") as advance:
        for done, file in zip(accumulate([0, *sizes]), listed, strict=False):
            advance(done / total)
            for item in read_file(file, settings) if isinstance(file, File) else [file]:
                if isinstance(item, Document):
                    yield from _cut(item, context)
                elif item.detail and (skipped := skipped + 1) <= _SKIPS_SHOWN:
                    log.warning("Skipped %s: %s. %s", item.document, item.reason, item.detail)
    if skipped > _SKIPS_SHOWN:
        log.warning("Skipped %d more.", skipped - _SKIPS_SHOWN)


def _cut(document: Document, context: bool) -> Iterator[Analysis]:
    spans: list[list[int]] = []
    for start, end, _ in split_sentences(document.text):
        if spans and end - spans[-1][0] <= _CHARACTERS:
            spans[-1][1] = end
        elif end - start <= _LONGEST:
            spans.append([start, end])
    for start, end in spans:
        passage = unanalysed(replace(document, text=document.text[start:end]), context)
        yield replace(passage, id=f"{document.id}@{start}")


class Shortlist:
    """The passages likest to each lesson, and a random sample, which no order of files changes."""

    def __init__(
        self,
        passages: Iterable[Analysis],
        lessons: Sequence[Lesson],
        kinds: Kinds,
        budget: int,
        is_wanted: Callable[[Analysis], bool] | None = None,
    ) -> None:
        """Passages for which `is_wanted` holds come before all others."""
        self._budget, self.total = budget, 0
        self._taken: set[str] = set()
        first = list(islice(passages := iter(passages), _FIRST))
        self._counts = Counter(stem for passage in first for stem in stems(_body(passage)))
        self._size = len(first)
        queries = [self._query(_words_of(lesson)) for lesson in lessons]
        values = [all(kinds[o] in LITERAL_KINDS for _, o in x.type_pairs) for x in lessons]
        self._random = _Best(budget)
        self._likest = [_Best(_SPARE * budget // len(lessons) + 1) for _ in lessons]
        for passage in chain(first, passages):
            self.total += 1
            if not self.total % _MILESTONE:  # a corpus may be one file, whose end is unknown
                log.info("Ranked %s passages so far.", f"{self.total:,}")
            key, words = digest(passage.text), stems(_body(passage))
            wanted = bool(is_wanted and is_wanted(passage))
            self._random.offer(0, key, passage)
            for best, query, value in zip(self._likest, queries, values, strict=True):
                likeness = _likeness(words, query) * may_relate(passage.text, value)
                best.offer(likeness + 1e6 * wanted, key, passage)

    def random(self) -> list[Analysis]:
        """The whole corpus, if the budget allows."""
        share = 1 if self.total <= self._budget else _RANDOM
        return self._take([self._random.ranked()], share)

    def likest(self) -> list[Analysis]:
        return self._take([best.ranked() for best in self._likest], 1 - _RANDOM - _LATER)

    def like(self, sentences: Sequence[Sequence[str]]) -> list[Analysis]:
        """With the rest of the budget, those likest to some sentences for each lesson."""
        queries = map(self._query, sentences)
        rankings = [_by_likeness(b.ranked(), q) for b, q in zip(self._likest, queries, strict=True)]
        return self._take(rankings, 1)

    def _take(self, rankings: Sequence[list[Analysis]], share: float) -> list[Analysis]:
        """From each ranking in turn."""
        room = min(math.ceil(share * self._budget), self._budget - len(self._taken))
        in_turn = filter(None, chain.from_iterable(zip_longest(*rankings)))
        chosen = list({p.text: p for p in in_turn if p.text not in self._taken}.values())[:room]
        self._taken.update(passage.text for passage in chosen)
        return chosen

    def _query(self, texts: Iterable[str]) -> dict[str, float]:
        """A word counts by its rarity, and more if several of the texts have it."""
        used = Counter(stem for text in texts for stem in stems(text))
        return {
            stem: math.sqrt(count) * math.log((self._size + 1) / (self._counts[stem] + 0.5))
            for stem, count in used.items()
        }


class _Best:
    """The distinct passages with the highest scores. Their digests break ties."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._heap: list[tuple[float, str]] = []
        self._held: dict[str, Analysis] = {}

    def offer(self, score: float, key: str, passage: Analysis) -> None:
        if key not in self._held:
            self._held[key] = passage
            heapq.heappush(self._heap, (score, key))
            if len(self._heap) > self._size:
                del self._held[heapq.heappop(self._heap)[1]]

    def ranked(self) -> list[Analysis]:
        return [self._held[key] for _, key in sorted(self._heap, reverse=True)]


def _body(passage: Analysis) -> str:
    return passage.text[passage.body :]


def _words_of(lesson: Lesson) -> list[str]:
    label, description = lesson.property.label, lesson.property.description
    return [label, f"{label} {description}", *(example.text for example in lesson.examples)]


def _likeness(words: set[str], query: dict[str, float]) -> float:
    """Damped by length, as a long passage holds any word more often."""
    return math.fsum(query[stem] for stem in words & query.keys()) / (len(words) + 10) ** 0.25


def _by_likeness(passages: list[Analysis], query: dict[str, float]) -> list[Analysis]:
    return sorted(passages, key=lambda passage: -_likeness(stems(_body(passage)), query))
