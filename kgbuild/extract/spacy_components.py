"""kgbuild's spaCy components, and the pipeline that a model ships."""

import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import compile_infix_regex, filter_spans

from kgbuild.english.sentences import split_sentences
from kgbuild.models.tagging import Tagging
from kgbuild.records.analysis import Analysis

# spaCy's entities are whole tokens, so tokens must end wherever the tagger's words can.
_INFIXES = [r"[\[\](){}<>/;\"“”|*–—\u200b\u2e80-\uffef]", r"(?<=[\w.])-(?=[^\W\d])"]


@Language.factory("kgbuild_sentences", assigns=["token.is_sent_start"])
def make_sentences(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    return _mark_sentences


def _mark_sentences(doc: Doc) -> Doc:
    starts = {sentence.start for sentence in split_sentences(doc.text)[1:]} | {0}
    marks = [[1 if offset in starts else -1] for offset in doc.to_array("IDX").tolist()]
    if marks:
        doc.from_array(["SENT_START"], np.array(marks, np.int64).view(np.uint64))  # type: ignore[arg-type]
    return doc


class Tagger:
    """Sets `doc.ents`. Entities that an earlier component set, such as a ruler's, are kept."""

    @property
    def labels(self) -> Sequence[str]:
        return self._tagging.labels

    def from_disk(self, path: Path, *, exclude: Sequence[str] = ()) -> "Tagger":
        self._folder = Path(path)
        self._tagging = Tagging(self._folder)
        return self

    def to_disk(self, path: Path, *, exclude: Sequence[str] = ()) -> None:
        if Path(path).resolve() != self._folder.resolve():
            shutil.copytree(self._folder, path, dirs_exist_ok=True)

    def __call__(self, doc: Doc) -> Doc:
        [found] = self._tagging([Analysis("", doc.text, sentences=split_sentences(doc.text))])
        taken = {index for span in doc.ents for index in range(span.start, span.end)}
        spans = (doc.char_span(*mention, alignment_mode="expand") for mention in found.detected)
        free = [span for span in spans if span and taken.isdisjoint(range(span.start, span.end))]
        doc.set_ents([*doc.ents, *filter_spans(free)])
        return doc


@Language.factory("kgbuild_tagger", assigns=["doc.ents"])
def make_tagger(nlp: Language, name: str) -> Tagger:
    return Tagger()


def write_pipeline(folder: Path, name: str) -> None:
    """Wrap the network in `folder/tagger` as a pipeline that `spacy.load(folder)` opens."""
    nlp = spacy.blank("en")
    infixes = compile_infix_regex([*(nlp.Defaults.infixes or ()), *_INFIXES])
    nlp.tokenizer.infix_finditer = infixes.finditer  # type: ignore[union-attr]
    nlp.add_pipe("kgbuild_sentences", name="sentences")
    nlp.add_pipe("kgbuild_tagger", name="tagger").from_disk(folder / "tagger")  # type: ignore[attr-defined]
    nlp.meta |= {"name": name, "spacy_version": ">=3.8.0,<4.0.0"}
    nlp.to_disk(folder)
