"""What is still needed of the sentences that the gate passes over."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby

from kgbuild.english.references import kinds_pointed_at
from kgbuild.records.analysis import (
    LITERAL_KINDS,
    REFERENCE,
    ROLE,
    Analysis,
    Kind,
    Kinds,
    Mention,
    Span,
)


def with_context(analysis: Analysis, mentions: Sequence[Mention], kinds: Kinds) -> frozenset[Span]:
    """Those still passed over. The title is read, and so are a list's lead-in, and the last
    sentence with a name that a pronoun can stand for.
    """
    if not analysis.passed_over:
        return analysis.passed_over
    needed = {analysis.sentences[0][:2]}
    named: dict[Kind, Span] = {}
    waiting = sorted(mentions, reverse=True)
    lead_in, reached = None, 0
    for start, end, _ in analysis.sentences:
        if reached > start:
            needed.add((start, end))
        is_read = (start, end) not in analysis.passed_over
        if is_read and lead_in:
            needed.add(lead_in)
        lead_in = (start, end) if analysis.text[end - 1] == ":" else None
        while waiting and waiting[-1].start < end:
            mention = waiting.pop()
            reached = mention.end
            if reached > end:  # so the link stage will make one sentence of the two
                needed.add((start, end))
            if mention.type in kinds:
                named[kinds[mention.type]] = start, end
            elif is_read and mention.type == REFERENCE:
                pointed = kinds_pointed_at(analysis.words(mention))
                needed.update(sorted(named[kind] for kind in pointed if kind in named)[-1:])
    return analysis.passed_over - needed


def stretches_read(analysis: Analysis) -> list[Span]:
    runs = groupby(analysis.sentences, lambda sentence: sentence[:2] in analysis.passed_over)
    read = (list(run) for is_passed_over, run in runs if not is_passed_over)
    return [(run[0].start, run[-1].end) for run in read]


def of_use(analysis: Analysis, kinds: Kinds) -> Sequence[Mention]:
    """Names and references tell who is who from anywhere, but a value only where it is read."""
    if not analysis.passed_over:
        return analysis.detected
    values = {ROLE, *(name for name in kinds if kinds[name] in LITERAL_KINDS)}
    edges = [edge for span in stretches_read(analysis) for edge in span]
    return [
        m for m in analysis.detected if m.type not in values or bisect_right(edges, m.start) % 2
    ]
