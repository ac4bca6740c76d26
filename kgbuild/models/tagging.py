"""Runs a model's own tagger on any backend: its mentions, and what its gates pass over."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from kgbuild.models.architecture import read_network
from kgbuild.models.backends import load_network_backend
from kgbuild.models.batches import collate
from kgbuild.models.heads.tagger import decode
from kgbuild.models.windows import Window, sentence_of_words, sentences_at, windows
from kgbuild.records.analysis import REFERENCE, ROLE, Analysis, Mention


class Tagging:
    def __init__(
        self,
        folder: Path,
        device: str = "cpu",
        threads: int = 1,
        batch_tokens: int = 32_768,
        backend: Any = None,
    ) -> None:
        """A `backend` stands in for the network, where another process holds that."""
        self.architecture, self._tokenizer = read_network(folder)
        self.labels = self.architecture.types
        self._backend = backend or load_network_backend(folder, device, threads, batch_tokens)

    def __call__(self, analyses: Sequence[Analysis]) -> Iterator[Analysis]:
        """The windows of all of them go to the backend together, which fills a GPU's batches."""
        cut = [windows(self.architecture, self._tokenizer, analysis) for analysis in analyses]
        outputs = self._backend([window.input for some in cut for window in some])
        count = len(self.architecture.gates)
        for analysis, some in zip(analyses, cut, strict=True):
            mentions, gates = [], []
            for window, logits in zip(some, outputs, strict=False):
                mentions += decode(window, logits, self.labels)
                gates.append(logits[window.words, logits.shape[1] - count :])
            closed = (
                _closed(_means(gates, some, analysis), mentions, analysis) if count and some else ()
            )
            spans = (s[:2] for s, shut in zip(analysis.sentences, closed, strict=False) if shut)
            yield replace(analysis, detected=mentions, passed_over=frozenset(spans))

    def sentence_states(self, analysis: Analysis) -> np.ndarray:
        """What a gate reads: (sentences, hidden)."""
        some = windows(self.architecture, self._tokenizer, analysis)
        rows = (collate(self.architecture, [window.input]) for window in some)
        states = [self._backend.encode(r)[1][0, w.words] for r, w in zip(rows, some, strict=True)]
        return _means([np.zeros((0, self.architecture.encoder.hidden)), *states], some, analysis)


def _closed(gates: np.ndarray, mentions: Sequence[Mention], analysis: Analysis) -> np.ndarray:
    """Later gates were fitted to little text, so they open only sentences that name something."""
    named = [mention.start for mention in mentions if mention.type not in (REFERENCE, ROLE)]
    has_name = np.isin(np.arange(len(gates)), sentences_at(named, analysis))
    return (gates[:, 0] < 0) & ~(has_name & (gates[:, 1:] >= 0).any(1))


def _means(values: Sequence[np.ndarray], some: Sequence[Window], analysis: Analysis) -> np.ndarray:
    """From a row for each word of each window, to one for each sentence."""
    rows, sentences = np.concatenate(values), sentence_of_words(some, analysis)
    sums = np.zeros((len(analysis.sentences), rows.shape[1]))
    np.add.at(sums, sentences, rows)
    return sums / np.bincount(sentences, minlength=len(sums)).clip(min=1)[:, None]
