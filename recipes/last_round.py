"""Writes the last round's data, given the model before it: `python -m recipes.last_round MODEL`."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kgbuild.extract.stages import Setup, Stages
from kgbuild.labelled.given_entities import with_sentences
from kgbuild.models.backends import usable_cores
from kgbuild.models.folder import Model, open_model
from kgbuild.records.analysis import Analysis, Finding, Sentence
from recipes.files import PREPARED, write
from recipes.second_round import prepared
from recipes.statements.documents import LABELLED, NAMED, Lexicon, document_of
from recipes.statements.labels import labelled_batches, read_labels
from recipes.statements.passages import read_batch

_REPLAYED = (
    "contrasts_short_linked contrasts_long_linked contrasts_atlas news_linked voa_linked "
    "redocred_linked docred_filled knowledgenet fewrel redocred_dev contrasts_dev news_dev voa_dev"
).split()
_SURE, _UNSURE = 0.7, 0.35  # confidences
_TAUGHT = 0.6  # about the share of stated facts that the earlier model is sure of


def with_other_relations(model: Model, documents: Sequence[Analysis]) -> Iterator[Analysis]:
    """The guide has 35 relations. The earlier model labels its others, within a sentence."""
    stages, calibration = Stages(Setup(model, threads=usable_cores())), model.manifest.calibration
    others = [name for name in model.manifest.relations if name not in LABELLED]
    for document in documents:
        cut = stages.scorer.cut(with_sentences(replace(document, cues=())))
        analysis = stages.group(stages.score([cut])[0])
        findings = []
        for found in analysis.findings:
            confidence = calibration.confidence(found.logit)
            if found.words and found.relation in others and confidence > _UNSURE:
                one, other = sorted(found.words)
                apart = any(one[0] < sentence.start <= other[0] for sentence in cut.sentences)
                if has_both_ends(document, cut.sentences, found):
                    doubtful = apart or confidence < _SURE
                    findings.append(Finding(*found.triple, found.stated_at, doubtful=doubtful))
        yield replace(
            document,
            relations=(*document.relations, *(f.triple for f in findings if not f.doubtful)),
            findings=(*document.findings, *findings),
            coverage={**document.coverage, **dict.fromkeys(others, _TAUGHT)},
        )


def has_both_ends(document: Analysis, sentences: Sequence[Sentence], finding: Finding) -> bool:
    """Whether its sentence names each end or refers to it. If not, the fact is only a guess."""
    assert finding.stated_at
    sentence = next(s for s in sentences if s.end > finding.stated_at[0])
    return all(
        any(sentence.start <= start < sentence.end for start, _ in end.mentions + end.references)
        for end in (document.entities[finding.subject], document.entities[finding.object])
    )


def main(earlier: str) -> None:
    """A batch that is already there stays, so a run goes on where it was stopped."""
    model = open_model(earlier)
    unknown = {name: 0.0 for name in LABELLED if name not in model.manifest.relations}
    for name in _REPLAYED:
        replayed = (replace(d, coverage={**d.coverage, **unknown}) for d in prepared(name))
        write(f"replayed/{name}", replayed)
    batches = {name: read_labels(name) for name in labelled_batches() if "." not in name}
    lexicon = Lexicon.of([p for name in batches if "tune" not in name for p in batches[name]])
    for name, passages in batches.items():
        if (PREPARED / "statements" / name.rpartition("-")[0] / f"{name}.jsonl").exists():
            continue
        cuts, genres = read_batch(name), defaultdict(list)
        for passage in passages:
            document = document_of(passage, lexicon)
            # Their other relations reach across sentences, and are learnt from DocRED's labels.
            opening = passage.id in cuts and cuts[passage.id].source.name.startswith("docred")
            genres[opening or "tune" in name].append(document)
        documents = [*genres[True], *with_other_relations(model, genres[False])]
        # Only patterns marked the dates and numbers, so the tagger may find more.
        marked = (d if "tune" in name else replace(d, types=NAMED) for d in documents)
        write(f"statements/{name.rpartition('-')[0]}/{name}", marked)


if __name__ == "__main__":
    main(sys.argv[1])
