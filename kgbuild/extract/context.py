"""Takes back from the gate the sentences that those it lets through point back to."""

from collections.abc import Sequence

from kgbuild.english.references import kinds_pointed_at
from kgbuild.records.analysis import REFERENCE, Analysis, Kind, Kinds, Mention, Span


def with_context(analysis: Analysis, mentions: Sequence[Mention], kinds: Kinds) -> frozenset[Span]:
    """Those still passed over. The title is read, and so are a list's lead-in, and the last
    sentence with a name that a pronoun can stand for.
    """
    if not analysis.passed_over:
        return analysis.passed_over
    needed = {analysis.sentences[0][:2]}
    named: dict[Kind, Span] = {}
    waiting = sorted(mentions, reverse=True)
    lead_in = None
    for start, end, _ in analysis.sentences:
        is_read = (start, end) not in analysis.passed_over
        if is_read and lead_in:
            needed.add(lead_in)
        lead_in = (start, end) if analysis.text[end - 1] == ":" else None
        while waiting and waiting[-1].start < end:
            mention = waiting.pop()
            if mention.type in kinds:
                named[kinds[mention.type]] = start, end
            elif is_read and mention.type == REFERENCE:
                pointed = kinds_pointed_at(analysis.words(mention))
                needed.update(sorted(named[kind] for kind in pointed if kind in named)[-1:])
    return analysis.passed_over - needed
