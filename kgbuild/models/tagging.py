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
    def __init__(self, folder: Path, backend: Any = None) -> None:
        """With no backend, it runs on one core."""
        self.architecture, self._tokenizer = read_network(folder)
        self.labels = self.architecture.types
        self._backend = backend or load_network_backend(folder, "cpu", 1, 0)

    def __call__(self, analyses: Sequence[Analysis]) -> Iterator[Analysis]:
        """The windows of all of them go to the backend together, which fills a GPU's batches."""
        cut = [windows(self.architecture, self._tokenizer, analysis) for analysis in analyses]
        outputs = self._backend([window.input for some in cut for window in some])
        for analysis, some in zip(analyses, cut, strict=True):
            mentions, doubts, gates = decode(some, outputs, self.labels)
            closed = (
                self._closed(_means(gates, some, analysis), mentions, analysis)
                if gates.size
                else ()
            )
            spans = (s[:2] for s, shut in zip(analysis.sentences, closed, strict=False) if shut)
            yield replace(analysis, detected=mentions, doubts=doubts, passed_over=frozenset(spans))

    def _closed(
        self, gates: np.ndarray, mentions: Sequence[Mention], analysis: Analysis
    ) -> np.ndarray:
        """Later gates were fitted to little text, so each opens only where a name could fit."""
        closed = gates[:, 0] < 0
        for name, scores in zip(self.architecture.gates[1:], gates.T[1:], strict=True):
            types = self.architecture.gate_types.get(name) or {*self.labels} - {REFERENCE, ROLE}
            named = sentences_at([m.start for m in mentions if m.type in types], analysis)
            closed[named] &= scores[named] < 0
        return closed

    def sentence_states(self, analysis: Analysis) -> np.ndarray:
        """What a gate reads: (sentences, hidden)."""
        some = windows(self.architecture, self._tokenizer, analysis)
        rows = (collate(self.architecture, [window.input]) for window in some)
        states = [self._backend.encode(r)[1][0, w.words] for r, w in zip(rows, some, strict=True)]
        none = np.zeros((0, self.architecture.encoder.hidden))
        return _means(np.concatenate([none, *states]), some, analysis)


def _means(rows: np.ndarray, some: Sequence[Window], analysis: Analysis) -> np.ndarray:
    """From a row for each word of each window, to one for each sentence."""
    sentences = sentence_of_words(some, analysis)
    sums = np.zeros((len(analysis.sentences), rows.shape[1]))
    firsts = np.flatnonzero(np.diff(sentences, prepend=-1))
    sums[sentences[firsts]] = np.add.reduceat(rows, firsts, dtype=float)
    return sums / np.bincount(sentences, minlength=len(sums)).clip(min=1)[:, None]
