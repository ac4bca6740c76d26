"""The words that are quoted as a fact's evidence."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import Any, NamedTuple

from kgbuild.english.references import reference_in
from kgbuild.records.analysis import Analysis, Finding, Kind, Sentence, Span

MOST_SENTENCES = 3
MOST_CHARS = 1500


class Excerpt(NamedTuple):
    """`subject` and `object` lie within it. A name that stands further off is given apart."""

    start: int
    end: int
    subject: Span
    object: Span
    subject_name: Span | None = None
    object_name: Span | None = None

    def shifted(self, by: int) -> "Excerpt":
        if not by:
            return self
        spans: list[Any] = [span and (span[0] + by, span[1] + by) for span in self[2:]]
        return Excerpt(self.start + by, self.end + by, *spans)


def evidence_of(analysis: Analysis, finding: Finding) -> Excerpt | None:
    """None for a fact that only a title from outside the text states."""
    assert finding.words
    text, sentences, body = analysis.text, analysis.sentences, analysis.body
    words, ends = finding.words, [analysis.entities[n] for n in finding.triple[::2]]
    if max(words)[0] < body:
        return None
    kind = ends[words[1] < words[0]].kind
    excerpt = excerpt_of(text, sentences, *words, kind, apart=min(words)[0] < body)
    names = []
    for entity, span in zip(ends, words, strict=True):
        place = max(bisect_right(entity.mentions, span) - 1, 0)
        name = entity.mentions[place]
        names.append(
            name if name[0] >= body else next((m for m in entity.mentions if m[0] >= body), None)
        )
    # A name that stands close before its pronoun is quoted with it.
    first = min(filter(None, names), default=words[0])
    if first[0] < excerpt.start:
        wider = excerpt_of(text, sentences, first, (excerpt.end - 1, excerpt.end), kind)
        excerpt = excerpt if wider.subject_name else excerpt._replace(start=wider.start)
    return Excerpt(
        *excerpt[:4],
        names[0] if names[0] != excerpt.subject else None,
        names[1] if names[1] != excerpt.object else None,
    )


def excerpt_of(
    text: str,
    sentences: Sequence[Sentence],
    subject: Span,
    object_: Span,
    earlier_kind: Kind,
    apart: bool = False,
) -> Excerpt:
    """The sentences from one mention to the other, or the later one's alone if those are long."""
    earlier, later = sorted((subject, object_))
    both = earlier[0], max(earlier[1], later[1])
    first, last = _sentence_at(sentences, both[0]), _sentence_at(sentences, both[1] - 1)
    whole = sentences[first].start, sentences[last].end
    if not apart and last - first < MOST_SENTENCES and both[1] - both[0] <= MOST_CHARS:
        return Excerpt(*_around(text, both, whole), subject, object_)
    quoted = later[0], min(later[1], later[0] + MOST_CHARS)
    start, end = _around(
        text, quoted, (sentences[_sentence_at(sentences, later[0])].start, whole[1])
    )
    # Where no word stands for the far name, the excerpt as a whole does.
    reference = reference_in(text, (start, end), earlier_kind, later) or (start, end)
    if earlier == subject:
        return Excerpt(start, end, reference, quoted, subject_name=subject)
    return Excerpt(start, end, quoted, reference, object_name=object_)


def _sentence_at(sentences: Sequence[Sentence], offset: int) -> int:
    return bisect_left(sentences, (offset + 1,)) - 1


def _around(text: str, needed: Span, limits: Span) -> Span:
    """As much within the limits as an excerpt may hold, cut between words."""
    if limits[1] - limits[0] <= MOST_CHARS:
        return limits
    room = MOST_CHARS - (needed[1] - needed[0])
    start = max(limits[0], min(needed[0] - room // 2, limits[1] - MOST_CHARS))
    end = min(limits[1], start + MOST_CHARS)
    if start > limits[0]:
        start = text.find(" ", start, needed[0]) + 1 or start
    if end < limits[1] and (space := text.rfind(" ", needed[1], end)) >= 0:
        end = space
    return start, end
