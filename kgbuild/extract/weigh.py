"""Lets an input graph raise or lower, by a bounded amount, the facts that a text suggests."""

from dataclasses import replace

from kgbuild.english.lists import are_listed
from kgbuild.models.folder import Prior
from kgbuild.records.analysis import Analysis, Finding


def weigh(analysis: Analysis, prior: Prior) -> Analysis:
    """Only findings move, so a pair that the network left under its floor stays out."""

    def weighed(finding: Finding) -> Finding:
        subject, object_ = (analysis.entities[end].type for end in finding.triple[::2])
        shift = prior.types.get(finding.relation, {}).get(subject, {}).get(object_, 0.0)
        if finding.triple in analysis.known:
            shift += prior.known.get(finding.relation, 0.0)
        if shift > 0 and not may_rise(analysis, finding):
            return finding
        return replace(finding, logit=finding.logit + shift)

    if not prior.moves_facts:
        return analysis
    return replace(analysis, findings=tuple(map(weighed, analysis.findings)))


def may_rise(analysis: Analysis, finding: Finding) -> bool:
    """Whether its evidence is one sentence that does more than list the two ends."""
    if not finding.words or finding.subject == finding.object:
        return False
    one, other = sorted(finding.words)
    if not any(s.start <= one[0] and other[1] <= s.end for s in analysis.sentences):
        return False
    names = (span for entity in analysis.entities for span in entity.mentions)
    return not are_listed(analysis.text, one, other, names)
