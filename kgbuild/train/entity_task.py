"""What the entity tagger learns from, and its loss."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn import functional

from kgbuild.english.sentences import split_sentences
from kgbuild.extract.gating import stating
from kgbuild.labelled.given_entities import with_sentences
from kgbuild.labelled.metrics import Tally
from kgbuild.models.backends.torch import TorchBackend
from kgbuild.models.batches import collate
from kgbuild.models.heads import tagger
from kgbuild.models.network import Network
from kgbuild.models.windows import Window, sentence_of_words, windows
from kgbuild.records.analysis import EVERY_OTHER, REFERENCE, ROLE, Analysis, Mention
from kgbuild.train.augment import in_case
from kgbuild.train.imitation import OldTagger
from kgbuild.train.mix import Mix
from kgbuild.train.settings import TaggerSchedule
from kgbuild.train.terms import TermDrawer

_GATE_WEIGHT = 0.15  # of a sentence's loss, beside the mean word's


@dataclass(frozen=True)
class Example:
    window: Window
    allowed: np.ndarray  # (words, tags)
    sentences: np.ndarray  # each word's, counted from the window's first
    stating: np.ndarray  # whether each of those states a fact; empty if the labels do not say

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
    draw_terms: TermDrawer | None = None
    old: OldTagger | None = None

    def examples(self, random: Random) -> list[Example]:
        documents = self.mix.draw("entities", random, self.schedule.invented)
        return [example for document in documents for example in self._examples(document, random)]

    def _examples(self, document: Analysis, random: Random) -> Iterator[Example]:
        architecture = self.network.architecture
        mentions, complete = self._labels(document)
        document = with_sentences(document)
        is_placed = document.has_references and document.covers(EVERY_OTHER) == 1
        states = stating(document) if is_placed else np.zeros(0, bool)
        if self.draw_terms:
            document = self.draw_terms(document, random)
        chance = random.random()
        if chance < self.schedule.capitals:
            document = in_case(document, str.upper)
        elif chance > 1 - self.schedule.lower_case:
            document = in_case(document, str.lower)
        for window in windows(architecture, self.tokenizer, document):
            if self.draw_terms and document.terms:
                window = self.draw_terms.scrambled(window, random, architecture.encoder.vocabulary)
            allowed = tagger.allowed_tags(window, mentions, architecture.types, complete)
            numbers = sentence_of_words([window], document)
            yield Example(
                window, allowed, numbers - numbers[0], states[numbers[0] : numbers[-1] + 1]
            )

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
        outputs = logits.flatten(0, 1)[places]
        allowed = network.tensor(np.concatenate([e.allowed for e in examples]))
        words, gates = outputs[:, : allowed.shape[1]], outputs[:, allowed.shape[1] :]
        loss = (words.logsumexp(1) - words.masked_fill(~allowed, -1e4).logsumexp(1)).mean()
        if self.old:
            return loss + self.old.loss(batch, places, outputs, allowed)
        return loss + self._gate_loss(examples, gates[:, 0]) if gates.shape[1] else loss

    def _gate_loss(self, examples: Sequence[Example], gates: Tensor) -> Tensor:
        """It teaches the encoder what a gate needs. The gate itself is fitted again at the end."""
        pools = np.zeros((sum(len(e.stating) for e in examples), len(gates)), np.float32)
        row = column = 0
        for example in examples:
            if len(example.stating):
                pools[row + example.sentences, column + np.arange(len(example.sentences))] = 1
            row, column = row + len(example.stating), column + len(example.sentences)
        means = self.network.tensor(pools / pools.sum(1, keepdims=True).clip(min=1)) @ gates
        wanted = self.network.tensor(np.concatenate([e.stating for e in examples])).float()
        losses = functional.binary_cross_entropy_with_logits(means, wanted, reduction="none")
        return _GATE_WEIGHT * losses.sum() / max(len(losses), len(examples))

    def score(self) -> float:
        architecture = self.network.architecture
        backend = TorchBackend(self.network, 2048)
        tally = Tally()
        for document in self.held_out:
            spot = self.draw_terms.spot if self.draw_terms else None
            terms, sentences = spot(document.text) if spot else (), split_sentences(document.text)
            some = windows(
                architecture, self.tokenizer, replace(document, sentences=sentences, terms=terms)
            )
            outputs = backend([window.input for window in some])
            found = tagger.decode(some, outputs, architecture.types).mentions
            mentions, complete = self._labels(document)
            tally += Tally.of(
                {m for m in found if m.type in complete},
                {m for m in mentions if m.type in complete},
            )
        return tally.f1
