"""A model's four stages: detect, link, score and group. None knows of files, Ray or the command."""

import re
from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kgbuild.english.language import looks_foreign
from kgbuild.english.references import add_references
from kgbuild.english.sentences import split_sentences
from kgbuild.extract.context import stretches_read, with_context
from kgbuild.extract.cues import with_values
from kgbuild.extract.detect import Detector
from kgbuild.extract.doubts import with_doubts
from kgbuild.extract.floors import FLOOR, floors_of
from kgbuild.extract.group import group
from kgbuild.extract.link import link
from kgbuild.extract.rivals import Rivals
from kgbuild.extract.weigh import weigh
from kgbuild.models.architecture import ENDED, SAME
from kgbuild.models.backends import load_network_backend, load_scorer
from kgbuild.models.folder import RELATIONS, TAGGER, Model
from kgbuild.models.scorer import MAX_MENTIONS
from kgbuild.models.tagging import Tagging
from kgbuild.records.analysis import LITERAL_KINDS, Analysis, Mention, Span, Term

if TYPE_CHECKING:
    from kgbuild.knowledge.edges import Edges
    from kgbuild.knowledge.linking import Linker
    from kgbuild.models.backends.onnx import CpuBackend
    from kgbuild.models.backends.torch import TorchBackend

# Raising it makes every user score every text again. So raise it only where the stored rows are no
# longer fit to use, and not for a better rule for names.
VERSION = 1
FOREIGN = "documents that are not in the model's language"
# Base64, hex dumps and the like. Scripts that put no space between words are exempt.
_NOT_WORDS = re.compile(r"(?<![^\s\u2e80-\uffef])[^\s\u2e80-\uffef]{1000,}")


@dataclass(frozen=True)
class Setup:
    """All that decides a text's facts, and where the work is done."""

    model: Model
    entities: str | None = None  # a spaCy pipeline in place of the model's own
    entity_types: Mapping[str, str] = field(default_factory=dict)
    index: Path | None = None  # of the input graph
    max_mentions: int = MAX_MENTIONS
    gate: bool = True  # false: the relation network reads every sentence
    detector: str = ""  # the fingerprint of the pipeline, kept with its mentions
    device: str = "cpu"
    batch_tokens: int = 32_768
    threads: int = 1

    def load(self, network: str) -> "CpuBackend | TorchBackend":
        """By its place in the model's folder."""
        folder = self.model.folder / network
        return load_network_backend(folder, self.device, self.threads, self.batch_tokens)

    @property
    def tags_terms(self) -> bool:
        """Whether the tagger reads the input graph's names and what it says of them."""
        tagger = None if self.entities else self.model.tagger
        return bool(self.index and tagger and tagger.knowledge_tokens)


class Stages:
    """Loads each network when it is first needed, as a worker may run only some of the stages."""

    def __init__(self, setup: Setup, load: Callable[[str], Any] | None = None) -> None:
        """`load` stands in for the setup's, where another process holds the networks."""
        self._setup, self._model, self._load = setup, setup.model, load or setup.load
        self.scorer = load_scorer(setup.model, setup.max_mentions)
        self._rivals, self._floors = Rivals(setup.model), floors_of(setup.model)

    @cached_property
    def detector(self) -> Detector:
        setup, kinds = self._setup, self._model.kinds
        if setup.entities:
            from kgbuild.extract.spacy_pipeline import SpacyPipeline  # takes seconds to import

            pipeline = SpacyPipeline(setup.entities)
            return Detector(pipeline, setup.entities, kinds, setup.entity_types)
        folder = self._model.folder / TAGGER
        return Detector(Tagging(folder, self._load(TAGGER)), str(folder), kinds, setup.entity_types)

    @cached_property
    def linker(self) -> "Linker | None":
        if not self._setup.index:
            return None
        from kgbuild.knowledge.index import KnowledgeIndex
        from kgbuild.knowledge.linking import Linker

        return Linker(KnowledgeIndex(self._setup.index), self._model.kinds, self._setup.tags_terms)

    @cached_property
    def edges(self) -> "Edges | None":
        if not (self._setup.index and self._model.manifest.prior.known):
            return None
        from kgbuild.knowledge.edges import Edges
        from kgbuild.knowledge.index import KnowledgeIndex

        return Edges(KnowledgeIndex(self._setup.index), self._model.properties)

    @cached_property
    def backend(self) -> Any:
        return self._load(RELATIONS)

    def __call__(self, analyses: Sequence[Analysis]) -> list[Analysis]:
        return list(map(self.group, self.score(self.prepare_all(analyses))))

    def prepare(self, analysis: Analysis) -> Analysis:
        return self.prepare_all([analysis])[0]

    def prepare_all(
        self, analyses: Sequence[Analysis], detected: Container[str] = ()
    ) -> list[Analysis]:
        """All that comes before the relation network. `detected` has ids whose mentions stay."""
        return [self.scorer.cut(self.link(a)) for a in self.detect_all(analyses, detected)]

    def detect(self, analysis: Analysis) -> Analysis:
        return self.detect_all([analysis])[0]

    def detect_all(
        self, analyses: Sequence[Analysis], detected: Container[str] = ()
    ) -> list[Analysis]:
        split = list(map(self._split, analyses))
        new = [analysis for analysis in split if analysis.id not in detected]
        found = map(self._completed, self.detector(new) if new else ())
        return [
            replace(one if one.id in detected else next(found), text=analysis.text)
            for analysis, one in zip(analyses, split, strict=True)
        ]

    def terms(self, text: str) -> Sequence[Term]:
        return self.linker.terms(_readable(text)[0]) if self.linker else ()

    def _split(self, analysis: Analysis) -> Analysis:
        counts, language = analysis.counts.copy(), self._model.manifest.language
        text, blanked = _readable(analysis.text)
        counts["runs of 1,000 characters with no space"] += blanked
        counts[FOREIGN] += bool(language and looks_foreign(text, language))
        sentences, terms = split_sentences(text), analysis.terms or self.terms(text)
        return replace(analysis, text=text, sentences=sentences, terms=terms, counts=counts)

    def _completed(self, found: Analysis) -> Analysis:
        mentions, links = found.detected, self._model.architecture.links
        if found.subject:
            mentions = self._with_subject(mentions, found.subject)
        kinds = self._model.kinds
        mentions = add_references(found.text, mentions) if SAME in links else mentions
        gated = self._setup.gate and not found.is_one_paragraph
        found = replace(
            found, passed_over=with_context(found, mentions, kinds) if gated else frozenset()
        )
        if ENDED in links:
            mentions = with_values(found.text, mentions, kinds, stretches_read(found))
        return replace(found, detected=mentions)

    def _with_subject(self, mentions: Sequence[Mention], subject: Span) -> list[Mention]:
        """The subject is one name, and an organisation's unless the tagger takes it whole.

        One that looks like a number, as a CIK does, is a name all the same.
        """
        kinds = self._model.kinds
        named = [name for name in kinds if kinds[name] not in LITERAL_KINDS]
        whole = (m.type for m in mentions if m[:2] == subject and m.type in named)
        usual = (name for name in kinds if kinds[name] == "organisation")
        name = Mention(*subject, [*whole, *usual, *named, *kinds][0])
        return [name, *(mention for mention in mentions if mention.start >= subject[1])]

    def link(self, analysis: Analysis) -> Analysis:
        linked = link(analysis, self._model.kinds, self.linker)
        return replace(linked, known=self.edges.between(linked.entities)) if self.edges else linked

    def score(self, analyses: Sequence[Analysis]) -> list[Analysis]:
        floor = self._model.manifest.calibration.logit(FLOOR)
        scored = self.scorer.score(self.backend, analyses, self._floors)
        return [self._rivals(analysis, floor) for analysis in scored]

    def group(self, analysis: Analysis) -> Analysis:
        manifest, grouped = self._model.manifest, group(analysis, self._model.properties)
        doubted = with_doubts(
            grouped, manifest.calibration.name_doubt, self._model.architecture.taught
        )
        return weigh(doubted, manifest.prior, manifest.calibration)


def _readable(text: str) -> tuple[str, int]:
    return _NOT_WORDS.subn(lambda run: "\n" * len(run[0]), text)
