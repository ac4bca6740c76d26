"""Lets an input graph raise or lower, by a bounded amount, the facts that a text suggests."""

from dataclasses import replace

from kgbuild.english.lists import are_listed
from kgbuild.models.folder import Calibration, Prior
from kgbuild.records.analysis import Analysis, Finding


def weigh(analysis: Analysis, prior: Prior, calibration: Calibration) -> Analysis:
    """No fact rises above the likeliest that the text alone gives the same two entities.

    So at any threshold, the graph relates no two entities that the text leaves unrelated.
    """
    if not prior.moves_facts:
        return analysis
    odds = [calibration.odds(finding.logit, finding.relation) for finding in analysis.findings]
    ends = [frozenset(finding.triple[::2]) for finding in analysis.findings]
    likeliest = dict(sorted(zip(ends, odds, strict=True), key=lambda pair: pair[1]))

    def weighed(finding: Finding, own: float, pair: frozenset[int]) -> Finding:
        subject, object_ = (analysis.entities[end].type for end in finding.triple[::2])
        shift = prior.types.get(finding.relation, {}).get(subject, {}).get(object_, 0.0)
        if finding.triple in analysis.known:
            shift += prior.known.get(finding.relation, 0.0)
        shift = min(shift, likeliest[pair] - own)
        if shift > 0 and not may_rise(analysis, finding):
            return finding
        slope = calibration.slopes.get(finding.relation, calibration.slope)
        return replace(finding, logit=finding.logit + shift / slope)

    return replace(analysis, findings=tuple(map(weighed, analysis.findings, odds, ends)))


def may_rise(analysis: Analysis, finding: Finding) -> bool:
    """Whether its evidence is one sentence that does more than list the two ends."""
    if not finding.words or finding.subject == finding.object:
        return False
    one, other = sorted(finding.words)
    if not any(s.start <= one[0] and other[1] <= s.end for s in analysis.sentences):
        return False
    names = (span for entity in analysis.entities for span in entity.mentions)
    return not are_listed(analysis.text, one, other, names)
