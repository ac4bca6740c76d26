"""What the entity tagger learns from, and its loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from tokenizers import Tokenizer
from torch import Tensor

from kgbuild.english.sentences import split_sentences
from kgbuild.labelled.given_entities import with_sentences
from kgbuild.labelled.metrics import Tally
from kgbuild.models.backends.torch import TorchBackend
from kgbuild.models.batches import collate
from kgbuild.models.heads import tagger
from kgbuild.models.network import Network
from kgbuild.records.analysis import REFERENCE, ROLE, Analysis, Mention
from kgbuild.train.augment import in_case
from kgbuild.train.imitation import OldTagger
from kgbuild.train.mix import Mix
from kgbuild.train.settings import TaggerSchedule


@dataclass(frozen=True)
class Example:
    window: tagger.Window
    allowed: np.ndarray  # (words, tags)

    @property
    def size(self) -> int:
        return len(self.window.input.row.tokens)


@dataclass
class EntityTask:
    network: Network
    tokenizer: Tokenizer
    mix: Mix
    held_out: Sequence[Analysis]
    schedule: TaggerSchedule
    old: OldTagger | None = None

    def examples(self, random: Random) -> list[Example]:
        types = self.network.architecture.types
        examples = []
        for document in self.mix.draw("entities", random, self.schedule.invented):
            mentions, complete = self._labels(document)
            sentences = with_sentences(document).sentences
            chance = random.random()
            if chance < self.schedule.capitals:
                document = in_case(document, str.upper)
            elif chance > 1 - self.schedule.lower_case:
                document = in_case(document, str.lower)
            for window in tagger.windows(
                self.network.architecture, self.tokenizer, document.text, sentences
            ):
                allowed = tagger.allowed_tags(window, mentions, types, complete)
                examples.append(Example(window, allowed))
        return examples

    def _labels(self, document: Analysis) -> tuple[list[Mention], list[str]]:
        """Its mentions, and the types of which they are all that there are."""
        types = self.network.architecture.types
        old_roles = self.old and ROLE in self.old.types  # those of facts that have no label here
        cues = {REFERENCE: document.has_references, ROLE: document.has_qualifiers and not old_roles}
        named = types if document.types is None else document.types
        mentions = document.mentions + [cue for cue in document.cues if cue.type in types]
        return mentions, [name for name in types if cues.get(name, name in named)]

    def loss(self, examples: Sequence[Example]) -> Tensor:
        """Cross-entropy over words, where any tag that agrees with the labels is right."""
        network = self.network
        batch = network.tensors(collate(network.architecture, [e.window.input for e in examples]))
        logits = network(batch).float()
        firsts = [np.add(e.window.words, i * logits.shape[1]) for i, e in enumerate(examples)]
        places = network.tensor(np.concatenate(firsts))
        words = logits.flatten(0, 1)[places]
        allowed = network.tensor(np.concatenate([e.allowed for e in examples]))
        loss = (words.logsumexp(1) - words.masked_fill(~allowed, -1e4).logsumexp(1)).mean()
        return loss + self.old.loss(batch, places, words, allowed) if self.old else loss

    def score(self) -> float:
        architecture = self.network.architecture
        backend = TorchBackend(self.network, 2048)
        tally = Tally()
        for document in self.held_out:
            sentences = split_sentences(document.text)
            windows = list(tagger.windows(architecture, self.tokenizer, document.text, sentences))
            outputs = backend([window.input for window in windows])
            found = {
                m for w in windows for m in tagger.decode(w, next(outputs), architecture.types)
            }
            mentions, complete = self._labels(document)
            tally += Tally.of(
                {m for m in found if m.type in complete},
                {m for m in mentions if m.type in complete},
            )
        return tally.f1
