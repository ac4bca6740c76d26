"""Judges what the whole pipeline writes for raw text, against labelled entities and relations."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from kgbuild.english.countries import ADJECTIVES
from kgbuild.extract.stages import FLOOR, Finisher, Preparer, Setup
from kgbuild.graph.in_memory import merge_rows
from kgbuild.graph.merge import MergeSettings
from kgbuild.io.progress import progress
from kgbuild.labelled.document import Labelled, Triple
from kgbuild.labelled.metrics import Judged, Tally, judge
from kgbuild.records.analysis import Mention
from kgbuild.records.documents import Document

# A graph holds one direction of these, and Re-DocRED labels both.
_MUTUAL = (
    "P26/P26 P3373/P3373 P190/P190 P749/P355 P361/P527 P155/P156 P1365/P1366 P710/P1344 P36/P1376"
)
INVERSES = {"P22": "P40", "P25": "P40"} | {
    one: other
    for pair in (text.split("/") for text in _MUTUAL.split())
    for one, other in (pair, pair[::-1])
}


def judge_end_to_end(
    setup: Setup, documents: Sequence[Labelled]
) -> tuple[list[Judged], dict[str, Tally]]:
    """The judged facts, with confidences for scores, and the mentions' tally by type."""
    prepare, finish = Preparer(setup), Finisher(setup)
    manifest = setup.model.manifest
    rows = []
    with progress("Extracting") as advance:
        for start in range(0, len(documents), 16):
            rows += finish([prepare(document.text) for document in documents[start : start + 16]])
            advance(len(rows) / len(documents))
    texts = [Document(str(number), document.text) for number, document in enumerate(documents)]
    options = MergeSettings(setup.model.rules(), FLOOR, switched_off=manifest.switched_off)
    names = {iri: name for name, iri in manifest.relations.items()}
    predicted: list[dict[Triple, float]] = [{} for _ in documents]
    unlabelled: list[list[str]] = [[] for _ in documents]
    with merge_rows(texts, rows, options) as graph:
        for iri, evidence in ((f.predicate.iri, e) for f in graph.facts() for e in f.evidence):
            number, confidence = int(evidence.document), evidence.confidence
            relation, found = names.get(iri, iri), predicted[number]
            subject, object_ = (
                entity_at(documents[number], *span, unlabelled[number])
                for span in (evidence.subject, evidence.object)
            )
            triples = [(subject, relation, object_)]
            if relation in INVERSES:
                triples.append((object_, INVERSES[relation], subject))
            for triple in triples if subject != object_ else ():
                found[triple] = max(found.get(triple, 0), confidence)
    tallies: dict[str, Tally] = defaultdict(Tally)
    for document, row in zip(documents, rows, strict=True):
        for kind, tally in _mention_tallies(document, row["mentions"]).items():
            tallies[kind] += tally
    results = zip(documents, predicted, unlabelled, strict=True)
    return [replace(judge(d, found), unlabelled=names) for d, found, names in results], dict(
        tallies
    )


def entity_at(document: Labelled, start: int, end: int, unlabelled: list[str]) -> int:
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


def _mention_tallies(document: Labelled, found: Sequence[tuple[int, int, str]]) -> dict[str, Tally]:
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
