"""Judges a relation network on labelled documents, with their entities given."""

from collections import Counter
from collections.abc import Iterator, Sequence

from kgbuild.english.sentences import keep_spans_whole, split_sentences
from kgbuild.labelled.document import Labelled
from kgbuild.labelled.metrics import Judged, judge
from kgbuild.models.passages import Passage
from kgbuild.models.scorer import Backend, Scorer


def labelled_passages(scorer: Scorer, document: Labelled) -> list[Passage]:
    spans = (mention[:2] for mention in document.mentions)
    sentences = keep_spans_whole(split_sentences(document.text), spans)
    return scorer.passages(document.text, sentences, document.entities, Counter())


def judge_given_entities(
    scorer: Scorer, backend: Backend, documents: Sequence[Labelled], floor: float = -6.0
) -> Iterator[Judged]:
    """Each document's findings whose logit passes the floor, with logits for scores."""
    names = scorer.spec.relations
    for start in range(0, len(documents), 64):
        some = documents[start : start + 64]
        scores = scorer.score(backend, [labelled_passages(scorer, d) for d in some], floor)
        for document, found in zip(some, scores, strict=True):
            yield judge(
                document, {(s.subject, names[s.relation], s.object): s.logit for s in found}
            )
