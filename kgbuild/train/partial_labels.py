"""Data that adds to a model says nothing of the labels that it lacks. The model fills those in."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from kgbuild.extract.stages import Stages
from kgbuild.labelled.end_to_end import entity_at
from kgbuild.models.architecture import ENDED, SAME
from kgbuild.models.folder import Model
from kgbuild.records.analysis import REFERENCE, Analysis, Entity, Span


def lacks_labels(documents: Sequence[Analysis], old: Model) -> bool:
    links = old.architecture.links
    return bool(
        old.manifest.types.keys() - _types(documents)
        or old.manifest.relations.keys() - _relations(documents)
        or (SAME in links and not any(document.has_references for document in documents))
        or (ENDED in links and not any(document.has_qualifiers for document in documents))
    )


def masked(source: Sequence[Analysis], old: Model, new_types: Sequence[str]) -> list[Analysis]:
    """One data set is complete only for the old labels that it uses, or that it names as such."""
    unused = dict.fromkeys(sorted(old.manifest.relations.keys() - _relations(source)), 0.0)
    types = tuple(sorted({*_types(source), *new_types}))
    return [
        replace(d, coverage=unused | dict(d.coverage), types=types if d.types is None else d.types)
        for d in source
    ]


def _types(documents: Sequence[Analysis]) -> set[str]:
    return {entity.type for document in documents for entity in document.entities}


def _relations(documents: Sequence[Analysis]) -> set[str]:
    return {name for document in documents for _, name, _ in document.relations}


def read_by(stages: Stages, documents: Sequence[Analysis]) -> Iterator[Analysis]:
    """What a model makes of each text."""
    for start in range(0, len(documents), 32):
        yield from stages([Analysis(d.id, d.text) for d in documents[start : start + 32]])


def filled_in(document: Analysis, found: Analysis) -> Analysis:
    """Adds the names, references and cues that the old model `found` where the labels are silent.

    A run will show them all to the relation network, so training must too.
    """
    taken = _Taken(document)
    entities = list(document.entities)
    # A short name that was joined to a longer one is listed under both.
    for entity in sorted(found.entities, key=lambda entity: -len(entity.mentions)):
        is_open = entity.type not in (document.types or ())
        mentions = taken.claim(entity.mentions if is_open else ())
        references = () if document.has_references else entity.references
        same = max(entity_at(document, *span, []) for span in entity.mentions)
        if same >= 0:
            own = entities[same]
            entities[same] = replace(
                own,
                mentions=tuple(sorted(own.mentions + mentions)),
                references=own.references + taken.claim(references),
            )
        elif mentions:
            entities.append(
                Entity(entity.type, mentions, (), taken.claim(references), kind=entity.kind)
            )
    cues = (c for c in found.cues if not (c.type == REFERENCE and document.has_references))
    added = tuple(cue for cue in cues if taken.claim([cue[:2]]))
    return replace(document, entities=tuple(entities), cues=document.cues + added)


class _Taken:
    """The stretches of a text that a label has, or that were given out since."""

    def __init__(self, document: Analysis) -> None:
        spans = [span for e in document.entities for span in e.mentions + e.references]
        spans += [cue[:2] for cue in document.cues]
        spans += [v for f in document.findings for s in f.spells for v in s.values.values()]
        self._starts = sorted(start for start, _ in spans)
        self._reach = [0, *accumulate((end for _, end in sorted(spans)), max)]
        self._given: set[Span] = set()

    def claim(self, spans: Sequence[Span]) -> tuple[Span, ...]:
        unlabelled = (s for s in spans if self._reach[bisect_left(self._starts, s[1])] <= s[0])
        free = tuple(span for span in unlabelled if span not in self._given)
        self._given.update(free)
        return free
