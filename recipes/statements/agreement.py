"""Compares two labellings of the same passages."""

from collections.abc import Sequence
from dataclasses import replace

from kgbuild.labelled.end_to_end import entity_at
from kgbuild.labelled.metrics import Tally, by_qualifier, judge_findings, overall
from recipes.statements.documents import CORE, Lexicon, document_of
from recipes.statements.labels import Passage


def compare(first: Sequence[Passage], second: Sequence[Passage]) -> tuple[Tally, Tally]:
    """Facts, and the qualifiers of those that both have. A fact that either doubts is left out."""
    lexicon, others, judged = Lexicon.of(first), {p.id: p for p in second}, []
    for passage in first:
        one, other = document_of(passage, lexicon), document_of(others[passage.id], lexicon)
        unmatched: list[str] = []
        same = [entity_at(one, *entity.mentions[0], unmatched) for entity in other.entities]
        findings = [
            replace(f, subject=same[f.subject], object=same[f.object]) for f in other.findings
        ]
        sure = tuple(finding for finding in findings if not finding.doubtful)
        doubted = {finding.triple for finding in findings} - {finding.triple for finding in sure}
        item = judge_findings(one, replace(other, findings=sure))
        judged.append(replace(item, gold=item.gold - doubted).only(CORE))
    return overall(judged, 0), sum(by_qualifier(judged, 0).values(), Tally())
