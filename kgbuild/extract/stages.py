"""A model's four stages: detect, link, score and group. None knows of files, Ray or the command."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kgbuild.english.language import looks_foreign
from kgbuild.english.sentences import split_sentences
from kgbuild.extract.cues import with_patterns
from kgbuild.extract.group import group
from kgbuild.extract.link import link
from kgbuild.models.architecture import ENDED, SAME
from kgbuild.models.backends import load_backend, load_scorer
from kgbuild.models.folder import ENTITIES, Model
from kgbuild.models.scorer import MAX_MENTIONS
from kgbuild.records.analysis import Analysis, Mention, Span

if TYPE_CHECKING:
    from kgbuild.extract.detect import Detector
    from kgbuild.knowledge.linking import Linker
    from kgbuild.models.backends.onnx import CpuBackend
    from kgbuild.models.backends.torch import TorchBackend

# Raising it makes every user score every text again. So raise it only where the stored rows are no
# longer fit to use, and not for a better rule for names.
VERSION = 1
FLOOR = 0.05  # shards keep every finding down to this confidence, for later thresholds
FOREIGN = "documents that are not in the model's language"
UNTYPED = "mentions of a type that the model lacks"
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
    detector: str = ""  # the fingerprint of the pipeline, kept with its mentions
    device: str = "cpu"
    batch_tokens: int = 32_768
    threads: int = 1


class Stages:
    """Loads each network when it is first needed, as a worker may run only some of the stages."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._model = setup, setup.model
        self.scorer = load_scorer(setup.model, setup.max_mentions)

    @cached_property
    def detector(self) -> "Detector":
        from kgbuild.extract.detect import Detector

        setup = self._setup
        pipeline = setup.entities or str(setup.model.folder / ENTITIES)
        return Detector(pipeline, setup.model.kinds, setup.entity_types, setup.threads)

    @cached_property
    def linker(self) -> "Linker | None":
        if not self._setup.index:
            return None
        from kgbuild.knowledge.index import KnowledgeIndex
        from kgbuild.knowledge.linking import Linker

        return Linker(KnowledgeIndex(self._setup.index), self._model.kinds)

    @cached_property
    def backend(self) -> "CpuBackend | TorchBackend":
        setup = self._setup
        return load_backend(setup.model, setup.device, setup.threads, setup.batch_tokens)

    def __call__(self, analyses: Sequence[Analysis]) -> list[Analysis]:
        return list(map(self.group, self.score(list(map(self.prepare, analyses)))))

    def prepare(self, analysis: Analysis, detected: bool = False) -> Analysis:
        """All that comes before the relation network. `detected` keeps the mentions as they are."""
        return self.scorer.cut(self.link(self.detect(analysis, detected)))

    def detect(self, analysis: Analysis, detected: bool = False) -> Analysis:
        counts, model = analysis.counts.copy(), self._model
        text, blanked = _NOT_WORDS.subn(lambda run: "\n" * len(run[0]), analysis.text)
        counts["runs of 1,000 characters with no space"] += blanked
        language = model.manifest.language
        counts[FOREIGN] += bool(language and looks_foreign(text, language))
        sentences, mentions = split_sentences(text), analysis.detected
        if not detected:
            mentions, counts[UNTYPED] = self.detector(text, sentences)
            if analysis.subject:
                mentions = self._with_subject(mentions, analysis.subject)
            links = model.architecture.links
            mentions = with_patterns(text, mentions, model.kinds, SAME in links, ENDED in links)
        return replace(analysis, sentences=sentences, detected=mentions, counts=counts)

    def _with_subject(self, mentions: Sequence[Mention], subject: Span) -> list[Mention]:
        """The subject is one name, and an organisation's unless the tagger takes it whole."""
        kinds = self._model.kinds
        whole = (m.type for m in mentions if m[:2] == subject and m.type in kinds)
        usual = (name for name in kinds if kinds[name] == "organisation")
        name = Mention(*subject, [*whole, *usual, *kinds][0])
        return [name, *(mention for mention in mentions if mention.start >= subject[1])]

    def link(self, analysis: Analysis) -> Analysis:
        return link(analysis, self._model.kinds, self.linker)

    def score(self, analyses: Sequence[Analysis]) -> list[Analysis]:
        floor = self._model.manifest.calibration.logit(FLOOR)
        return self.scorer.score(self.backend, analyses, floor)

    def group(self, analysis: Analysis) -> Analysis:
        return group(analysis, self._model.properties)
