"""What the entity tagger learns from, and its loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from tokenizers import Tokenizer
from torch import Tensor

from kgbuild.english.sentences import keep_spans_whole, split_sentences
from kgbuild.labelled.document import Labelled
from kgbuild.labelled.metrics import Tally
from kgbuild.models import tagger
from kgbuild.models.batches import collate
from kgbuild.models.network import Network
from kgbuild.models.torch_backend import TorchBackend
from kgbuild.train.augment import in_capitals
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
    held_out: Sequence[Labelled]
    schedule: TaggerSchedule

    def examples(self, random: Random) -> list[Example]:
        types = self.network.spec.types
        examples = []
        for document in self.mix.draw("entities", random, self.schedule.invented):
            mentions = document.mentions
            complete = types if document.types is None else document.types
            sentences = keep_spans_whole(split_sentences(document.text), (m[:2] for m in mentions))
            if random.random() < self.schedule.capitals:
                document = in_capitals(document)
            for window in tagger.windows(
                self.network.spec, self.tokenizer, document.text, sentences
            ):
                allowed = tagger.allowed_tags(window, mentions, types, complete)
                examples.append(Example(window, allowed))
        return examples

    def loss(self, examples: Sequence[Example]) -> Tensor:
        """Cross-entropy over words, where any tag that agrees with the labels is right."""
        network = self.network
        batch = collate(network.spec, [example.window.input for example in examples])
        logits = network(network.tensors(batch)).float()
        places = [np.add(e.window.words, i * logits.shape[1]) for i, e in enumerate(examples)]
        words = logits.flatten(0, 1)[network.tensor(np.concatenate(places))]
        allowed = network.tensor(np.concatenate([e.allowed for e in examples]))
        return (words.logsumexp(1) - words.masked_fill(~allowed, -1e4).logsumexp(1)).mean()

    def score(self) -> float:
        spec = self.network.spec
        backend = TorchBackend(self.network, 2048)
        tally = Tally()
        for document in self.held_out:
            sentences = split_sentences(document.text)
            windows = list(tagger.windows(spec, self.tokenizer, document.text, sentences))
            outputs = backend([window.input for window in windows])
            found = {m for w in windows for m in tagger.decode(w, next(outputs), spec.types)}
            complete = spec.types if document.types is None else document.types
            tally += Tally.of(
                {m for m in found if m.type in complete},
                {m for m in document.mentions if m.type in complete},
            )
        return tally.f1
