"""The two stages that turn a text into a row of a score shard.

`Preparer` detects, links and cuts passages on a CPU. `Finisher` scores them on a CPU or a GPU.
Neither knows of files, Ray or the command line.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgbuild.english.bridges import opening_end, points_back
from kgbuild.english.countries import ADJECTIVES
from kgbuild.english.language import looks_foreign
from kgbuild.english.names import kind_of
from kgbuild.english.sentences import keep_spans_whole, split_sentences
from kgbuild.extract.excerpts import Excerpt, excerpt_of
from kgbuild.extract.joining import join_mentions
from kgbuild.graph.keys import key_of
from kgbuild.io.digest import digest
from kgbuild.models.backends import load_backend, load_scorer
from kgbuild.models.folder import ENTITIES, Model
from kgbuild.models.passages import Passage
from kgbuild.models.scorer import MAX_MENTIONS
from kgbuild.records.analysis import Entity, Mention, Named, Score, Sentence

if TYPE_CHECKING:
    from kgbuild.extract.detect import Detector

VERSION = 1  # raise it whenever the same text and model would give another row
FLOOR = 0.05  # shards keep every finding down to this confidence, for later thresholds
FOREIGN = "documents that are not in the model's language"
_UNTYPED = "mentions of a type that the model lacks"
# Base64, hex dumps and the like. Scripts that put no space between words are exempt.
_NOT_WORDS = re.compile(r"(?<![^\s\u2e80-\uffef])[^\s\u2e80-\uffef]{1000,}")


@dataclass(frozen=True)
class Setup:
    """All that decides a text's row, and where the work is done."""

    model: Model
    entities: str | None = None  # a spaCy pipeline in place of the model's own
    entity_types: Mapping[str, str] = field(default_factory=dict)
    index: Path | None = None  # of the input graph
    max_mentions: int = MAX_MENTIONS
    detector: str = ""  # the fingerprint of the pipeline, kept with its mentions
    device: str = "cpu"
    batch_tokens: int = 32_768
    threads: int = 1


@dataclass(frozen=True)
class Prepared:
    text: str
    sentences: list[Sentence]
    mentions: list[Mention]  # as the detector found them
    entities: list[Named]
    passages: list[Passage]
    counts: Counter[str]


class Preparer:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._scorer = load_scorer(setup.model, setup.max_mentions)
        self._linker = None
        if setup.index:
            from kgbuild.knowledge.index import KnowledgeIndex
            from kgbuild.knowledge.linking import Linker

            self._linker = Linker(KnowledgeIndex(setup.index), list(setup.model.manifest.types))

    @cached_property
    def detector(self) -> "Detector":
        from kgbuild.extract.detect import Detector

        setup = self._setup
        pipeline = setup.entities or str(setup.model.folder / ENTITIES)
        return Detector(
            pipeline, list(setup.model.manifest.types), setup.entity_types, setup.threads
        )

    def load(self) -> "Detector":
        return self.detector

    def __call__(self, text: str, earlier: Mapping[str, Any] | None = None) -> Prepared:
        """`earlier` is a row for this text by the same detector, whose mentions still hold."""
        counts: Counter[str] = Counter()
        prose, blanked = _NOT_WORDS.subn(lambda run: "\n" * len(run[0]), text)
        counts["runs of 1,000 characters with no space"] += blanked
        language = self._setup.model.manifest.language
        counts[FOREIGN] += bool(language and looks_foreign(prose, language))
        sentences = split_sentences(prose)
        if earlier:
            found = [Mention(**mention) for mention in earlier["mentions"]]
            counts[_UNTYPED] += sum(
                c["count"] for c in earlier["counts"] if c["reason"] == _UNTYPED
            )
        else:
            found, counts[_UNTYPED] = self.detector(prose, sentences)
        mentions = found
        if self._linker:
            mentions = self._linker.add_mentions(prose, found)
        sentences = keep_spans_whole(sentences, (mention[:2] for mention in mentions))
        if self._linker:
            named = join_mentions(prose, sentences, mentions, self._linker.label_of)
            links = self._linker.link(prose, [_as_country(entity) for entity in named])
            named = [replace(e, link=link) for e, link in zip(named, links, strict=True)]
        else:
            named = join_mentions(prose, sentences, mentions)
        entities = [Entity(e.type, e.mentions, e.link.branches if e.link else ()) for e in named]
        passages = self._scorer.passages(prose, sentences, entities, counts)
        return Prepared(text, sentences, list(found), named, passages, +counts)


class Finisher:
    def __init__(self, setup: Setup) -> None:
        model = setup.model
        self._scorer = load_scorer(model, setup.max_mentions)
        self._backend = load_backend(model, setup.device, setup.threads, setup.batch_tokens)
        self._calibration = model.manifest.calibration
        self._detector = setup.detector
        self._adjective_types = adjective_types(model)

    def __call__(self, documents: Sequence[Prepared]) -> list[dict[str, Any]]:
        """A row of `shards.SCORES` for each document."""
        return self.rows(documents, self.score(documents))

    def score(self, documents: Sequence[Prepared]) -> list[list[Score]]:
        floor = self._calibration.logit(FLOOR)
        return self._scorer.score(self._backend, [d.passages for d in documents], floor)

    def rows(
        self, documents: Sequence[Prepared], scores: Sequence[Sequence[Score]]
    ) -> list[dict[str, Any]]:
        return [self._row(*pair) for pair in zip(documents, scores, strict=True)]

    def _row(self, document: Prepared, scores: Sequence[Score]) -> dict[str, Any]:
        text, sentences = document.text, document.sentences
        starts = [sentence.start for sentence in sentences]
        entities: dict[tuple[int, str | None], int] = {}
        excerpts: dict[tuple[int, int], int] = {}
        facts, opening = [], opening_end(sentences)
        for subject, number, object_, logit, one, other in scores:
            relation = self._scorer.spec.relations[number]
            as_written = self._adjective_types.get(relation)
            if document.entities[object_].label.casefold() not in ADJECTIVES:
                as_written = None
            first = sentences[bisect_right(starts, min(one[0], other[0])) - 1]
            last = sentences[bisect_right(starts, max(one[1], other[1]) - 1) - 1]
            earlier = document.entities[subject if one < other else object_]
            needs_tie = first != last and last.start >= opening
            if needs_tie and not points_back(text[last.start : last.end], earlier.type):
                logit -= self._calibration.untied
            if (confidence := self._calibration.confidence(logit)) < FLOOR:
                continue
            excerpt = excerpt_of(text, sentences, one, other, earlier.type)
            facts.append(
                {
                    "subject": entities.setdefault((subject, None), len(entities)),
                    "relation": relation,
                    "object": entities.setdefault((object_, as_written), len(entities)),
                    "confidence": confidence,
                    "excerpt": excerpts.setdefault(excerpt[:2], len(excerpts)),
                }
                | offset_columns(excerpt)
            )
        content = digest(text)
        return {
            "content": content,
            "detector": self._detector,
            "words": len(text.split()),
            "counts": sorted(document.counts.items()),
            "mentions": list(map(tuple, document.mentions)),
            "entities": [_entity(document.entities[n], kind, content) for n, kind in entities],
            "excerpts": [(start, end, text[start:end]) for start, end in excerpts],
            "facts": facts,
        }


def offset_columns(excerpt: Excerpt) -> dict[str, Any]:
    return {
        "subject_start": excerpt.subject[0],
        "subject_end": excerpt.subject[1],
        "object_start": excerpt.object[0],
        "object_end": excerpt.object[1],
        "subject_name": excerpt.subject_name,
        "object_name": excerpt.object_name,
    }


def adjective_types(model: Model) -> dict[str, str]:
    """For relations such as "official language", the type that their object "French" has."""
    manifest = model.manifest
    return {
        relation: name
        for relation, iri in manifest.relations.items()
        if (prop := model.ontology.properties[iri]).takes_adjective
        for name, class_iri in manifest.types.items()
        if class_iri in prop.range
    }


def _as_country(entity: Named) -> Named:
    country = ADJECTIVES.get(entity.label.casefold()) if kind_of(entity.type) == "place" else None
    return replace(entity, label=country, names=(country,)) if country else entity


def _entity(entity: Named, as_written: str | None, content: str) -> dict[str, Any]:
    entity = replace(entity, type=as_written, link=None) if as_written else _as_country(entity)
    link = entity.link
    return {
        "key": key_of(entity, content),
        "link": link and link.iri,
        "type": entity.type,
        "label": link.label if link else entity.label,
        "names": entity.names,
        "value": entity.value,
        "datatype": entity.datatype,
    }
