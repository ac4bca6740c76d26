"""Judges what the whole pipeline writes for raw text, against labelled entities and relations."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from kgbuild.english.countries import ADJECTIVES
from kgbuild.extract.floors import FLOOR
from kgbuild.extract.stages import Setup, Stages
from kgbuild.graph.in_memory import merge_rows
from kgbuild.graph.merge import MergeSettings
from kgbuild.graph.score_rows import score_row
from kgbuild.graph.shards import unanalysed
from kgbuild.io.progress import progress
from kgbuild.labelled.metrics import Judged, Tally, judge, qualifiers_of
from kgbuild.ontology.hierarchy import inverses_of
from kgbuild.records.analysis import Analysis, Mention, Triple
from kgbuild.records.documents import Document
from kgbuild.records.facts import Evidence


def judge_end_to_end(
    setup: Setup, documents: Sequence[Analysis]
) -> tuple[list[Judged], dict[str, Tally]]:
    """The judged facts, with confidences for scores, and the mentions' tally by type."""
    stages, model, rows = Stages(setup), setup.model, []
    texts = [Document(str(n), d.text, date=d.date) for n, d in enumerate(documents)]
    with progress("Extracting") as advance:
        for start in range(0, len(texts), 16):
            some = [unanalysed(text, model.reads_context) for text in texts[start : start + 16]]
            rows += [score_row(analysis, setup) for analysis in stages(some)]
            advance(len(rows) / len(texts))
    settings = MergeSettings(model.rules(), FLOOR, switched_off=model.manifest.switched_off)
    names = {iri: name for name, iri in model.manifest.relations.items()}
    found: list[list[tuple[str, Evidence]]] = [[] for _ in documents]
    with merge_rows(texts, rows, settings) as graph:
        for fact in graph.facts():
            for evidence in fact.evidence:
                relation = names.get(fact.predicate.iri, fact.predicate.iri)
                found[int(evidence.document)].append((relation, evidence))
    tallies: dict[str, Tally] = defaultdict(Tally)
    for document, row in zip(documents, rows, strict=True):
        named = [mention for mention in row["mentions"] if mention[2] in model.kinds]
        for kind, tally in _mention_tallies(document, named).items():
            tallies[kind] += tally
    # A graph holds one direction of such facts, and labels may have both.
    inverses = inverses_of(model.manifest.relations, model.ontology)
    return [_judged(*one, inverses) for one in zip(documents, found, strict=True)], dict(tallies)


def _judged(
    document: Analysis, found: Sequence[tuple[str, Evidence]], inverses: Mapping[str, list[str]]
) -> Judged:
    predicted: dict[Triple, float] = {}
    unlabelled: list[str] = []
    qualifiers = set()
    for relation, evidence in found:
        subject = entity_at(document, *(evidence.subject_name or evidence.subject), unlabelled)
        object_ = entity_at(document, *(evidence.object_name or evidence.object), unlabelled)
        turned = ((object_, inverse, subject) for inverse in inverses.get(relation, ()))
        for triple in [(subject, relation, object_), *turned] if subject != object_ else ():
            predicted[triple] = max(predicted.get(triple, 0), evidence.confidence)
            values = (value for spell in evidence.qualifiers for value in qualifiers_of(spell))
            qualifiers |= {(triple, value, evidence.confidence) for value in values}
    return replace(judge(document, predicted), unlabelled=unlabelled, qualifiers=qualifiers)


def entity_at(document: Analysis, start: int, end: int, unlabelled: list[str]) -> int:
    """The entity whose mention this overlaps most, by at least half their union.

    Words that match none join `unlabelled`, and get a negative number by their place in it.
    """
    overlaps = [
        (shared, -index)
        for index, entity in enumerate(document.entities)
        for first, last in entity.mentions
        if 2 * (shared := min(end, last) - max(start, first)) >= max(end, last) - min(start, first)
    ]
    if overlaps:
        return -max(overlaps)[1]
    if document.text[start:end] not in unlabelled:
        unlabelled.append(document.text[start:end])
    return -1 - unlabelled.index(document.text[start:end])


def _mention_tallies(document: Analysis, found: Sequence[tuple[int, int, str]]) -> dict[str, Tally]:
    """Exact span and type. Sets that mark only some types do not mark "Dutch" as a place."""
    predicted, gold = {Mention(*mention) for mention in found}, set(document.mentions)
    if document.types is not None:
        predicted -= {
            m for m in predicted - gold if document.text[m.start : m.end].casefold() in ADJECTIVES
        }
    return {
        kind: Tally.of(
            {m for m in predicted if m.type == kind}, {m for m in gold if m.type == kind}
        )
        for kind in document.types or {mention.type for mention in predicted | gold}
    }
