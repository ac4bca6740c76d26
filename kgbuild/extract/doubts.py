"""Lowers the facts whose names the tagger may have cut wrongly, or taken for another type."""

import math
from bisect import bisect_right
from collections.abc import Container
from dataclasses import replace
from functools import cache

from kgbuild.records.analysis import Analysis, Finding, Span

_LEAST = 0.1  # of a chance


def with_doubts(analysis: Analysis, weight: float, taught: Container[str] = ()) -> Analysis:
    """`weight` is in logits, for each unit of the logarithm of a name's chance.

    A `taught` relation is left alone. Its names are often new to the tagger, and on FewRel the
    doubt cost it more right facts than wrong ones.
    """
    if not (weight and analysis.doubts):
        return analysis
    doubts, ends = analysis.doubts, [doubt.end for doubt in analysis.doubts]

    def chance(span: Span) -> float:
        place = bisect_right(ends, span[0])
        return doubts[place].chance if place < len(ends) and doubts[place].start < span[1] else 1

    @cache
    def spellings(entity: int) -> dict[str, float]:
        """Each is as sure as at its surest mention, and a name that the user gave is sure."""
        mentions, found = analysis.entities[entity].mentions, dict[str, float]()
        for span in mentions:
            own = 1 if span == analysis.subject else chance(span)
            found[analysis.words(span)] = max(own, found.get(analysis.words(span), _LEAST))
        return found

    @cache
    def loss(entity: int, words: Span) -> float:
        if analysis.entities[entity].link or analysis.entities[entity].value:
            return 0
        known = spellings(entity)
        return math.log(known.get(analysis.words(words)) or max(known.values()))

    def lowered(finding: Finding) -> Finding:
        if finding.relation in taught:
            return finding
        lost = sum(map(loss, finding.triple[::2], finding.words or ()))
        return replace(finding, logit=finding.logit + weight * lost) if lost else finding

    return replace(analysis, findings=tuple(map(lowered, analysis.findings)))
