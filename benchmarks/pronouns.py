"""KnowledgeNet's facts that a pronoun states: `python -m benchmarks.pronouns [MODEL]`.

Its documents come as a few passages each, with gaps, so some pronouns have no name before them. It
does not say whom a pronoun stands for, so this cannot tell whether the right person was chosen.
"""

import json
import sys
from collections import defaultdict
from typing import Any

from kgbuild.extract.stages import Setup, Stages
from kgbuild.models.folder import open_model
from kgbuild.records.analysis import Analysis, Entity
from recipes.files import read_text
from recipes.pair_sets import KNOWLEDGENET, PRONOUNS


def _is_at(entity: Entity, span: list[int], shift: int) -> bool:
    spans = entity.mentions + entity.references
    return any(start < span[1] + shift and span[0] + shift < end for start, end in spans)


def _has_pronoun(row: dict[str, Any]) -> bool:
    ends = (row[end] for end in ("subject", "object") if row[end])
    return any(row["text"][start:end].lower() in PRONOUNS for start, end in ends)


def main(name: str | None = None) -> None:
    model, documents = open_model(name), defaultdict(list)
    stages, confidence = Stages(Setup(model)), model.manifest.calibration.confidence
    for row in map(json.loads, read_text("knowledgenet/folds_1_to_3.jsonl.gz").splitlines()):
        if row["fold"] == 3:
            documents[row["doc"]].append(row)
    found: dict[bool, list[bool]] = {True: [], False: []}
    for rows in documents.values():
        rows.sort(key=lambda row: row["passage_start"])
        if not (asked := [r for r in rows if r["property"] in KNOWLEDGENET and _has_pronoun(r)]):
            continue
        text = " ".join(dict.fromkeys(row["text"] for row in rows))
        [analysis] = stages([Analysis("", text)])
        for row in asked:
            relation, shift = KNOWLEDGENET[row["property"]], text.index(row["text"])
            ends = [row["subject"], row["object"]][:: -1 if relation == "P40" else 1]
            found[shift > 0].append(
                any(
                    finding.relation == relation
                    and confidence(finding.logit, relation) >= model.manifest.threshold
                    and _is_at(analysis.entities[finding.subject], ends[0], shift)
                    and _is_at(analysis.entities[finding.object], ends[1], shift)
                    for finding in analysis.findings
                )
            )
    for title, hits in (("after another passage", found[True]), ("in the first", found[False])):
        print(f"Pronoun facts {title}: {sum(hits)} of {len(hits)} found")


if __name__ == "__main__":
    main(*sys.argv[1:])
