"""Finds mentions with a spaCy pipeline of the user's choice."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import spacy
from spacy.language import Language

from kgbuild.errors import UsageError
from kgbuild.records.analysis import Analysis, Mention, Sentence

_UNUSED = ("tagger", "morphologizer", "parser", "senter", "lemmatizer", "attribute_ruler")
_CHUNK = 20_000  # characters; spaCy's memory grows with the length of a text
_MOST_STRINGS = 300_000  # spaCy's vocabulary keeps every new word; after so many it is reloaded


class SpacyPipeline:
    def __init__(self, pipeline: str) -> None:
        self._pipeline = pipeline
        self._nlp = self._load()
        self.labels = sorted({label for some in self._nlp.pipe_labels.values() for label in some})

    def _load(self) -> Language:
        try:
            nlp = spacy.load(self._pipeline)
        except (OSError, ValueError) as error:
            raise UsageError(
                f"{self._pipeline}: spaCy cannot load this pipeline ({error})\n"
                "Give an installed spaCy package or a pipeline's folder."
            ) from error
        self._first_strings = len(nlp.vocab.strings)
        factories = {name: nlp.get_pipe_meta(name).factory for name in nlp.pipe_names}
        # Rules and custom components may read tags or parses; a trained `ner` does not.
        if set(factories.values()) <= {*_UNUSED, "tok2vec", "transformer", "ner"}:
            nlp.select_pipes(disable=[name for name, f in factories.items() if f in _UNUSED])
        return nlp

    def __call__(self, analyses: Sequence[Analysis]) -> Iterator[Analysis]:
        for analysis in analyses:
            if len(self._nlp.vocab.strings) > self._first_strings + _MOST_STRINGS:
                self._nlp = self._load()
            mentions = [
                Mention(start + span.start_char, start + span.end_char, span.label_)
                for start, end in _chunks(analysis.sentences)
                for span in self._nlp(analysis.text[start:end]).ents
            ]
            yield replace(analysis, detected=mentions)


def _chunks(sentences: Sequence[Sentence]) -> Iterator[tuple[int, int]]:
    first = 0
    for index, sentence in enumerate(sentences, 1):
        if index == len(sentences) or sentences[index].end - sentences[first].start > _CHUNK:
            yield sentences[first].start, sentence.end
            first = index
