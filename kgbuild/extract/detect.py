"""The detect stage: finds mentions with a spaCy pipeline, and gives them the model's types."""

from collections.abc import Iterator, Mapping, Sequence

import spacy
from spacy.language import Language

from kgbuild.english.countries import ADJECTIVES
from kgbuild.english.edges import can_be_a_name, is_ticker, join_people, mend_open_ends, trim
from kgbuild.english.literals import FULL_DATE, add_values
from kgbuild.english.names import THINGS, usual_kind
from kgbuild.english.office_holders import as_people
from kgbuild.errors import UsageError
from kgbuild.extract.spacy_components import Tagger
from kgbuild.records.analysis import REFERENCE, ROLE, Kinds, Mention, Sentence

_UNUSED = ("tagger", "morphologizer", "parser", "senter", "lemmatizer", "attribute_ruler")
_CHUNK = 20_000  # characters; spaCy's memory grows with the length of a text
_MOST_STRINGS = 300_000  # spaCy's vocabulary keeps every new word; after so many it is reloaded


class Detector:
    def __init__(
        self, pipeline: str, types: Kinds, renames: Mapping[str, str], threads: int = 1
    ) -> None:
        """`renames` maps the pipeline's labels to `types` where the usual names do not."""
        self._pipeline, self._threads = pipeline, threads
        self._types, self._renames = types, renames
        self._nlp = self._load()
        labels = {label for labels in self._nlp.pipe_labels.values() for label in labels}
        if not any(map(self._type_of, labels)):
            raise UsageError(
                f"{pipeline}: none of this pipeline's entity types ({', '.join(sorted(labels))}) "
                f"is one of the model's ({', '.join(types)}).\n"
                'Map them in the config file, as in `entity_types = { LABEL = "Type" }`.'
            )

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
        for _, component in nlp.pipeline:
            if isinstance(component, Tagger):
                component.use_threads(self._threads)
        return nlp

    def _type_of(self, label: str) -> str | None:
        if label in self._renames:
            return self._renames[label]
        if label in (REFERENCE, ROLE):
            return label
        name, kind = label.casefold(), usual_kind(label)
        family = THINGS if name in THINGS else ()
        options = (
            *(t for t in self._types if t.casefold() == name),
            *(t for t in self._types if kind != "other" and self._types[t] == kind),
            *(t for t in self._types if t.casefold() in family),
        )
        return options[0] if options else None

    def __call__(self, text: str, sentences: Sequence[Sentence]) -> tuple[list[Mention], int]:
        """The mentions, and how many more were of a type that the model lacks."""
        if len(self._nlp.vocab.strings) > self._first_strings + _MOST_STRINGS:
            self._nlp = self._load()
        mentions, untyped = [], 0
        types: dict[str, str | None] = {}
        for start, end in _chunks(sentences):
            for span in self._nlp(text[start:end]).ents:
                first, last = trim(text, start + span.start_char, start + span.end_char)
                label = span.label_
                if label == "NORP" and text[first:last].casefold() in ADJECTIVES:
                    label = "GPE"
                if label not in types:
                    types[label] = self._type_of(label)
                if not (kind := types[label]):
                    untyped += 1
                elif can_be_a_name(text[first:last]) and not is_ticker(text, first, last):
                    mentions.append(Mention(first, last, kind))
        mentions = join_people(text, mend_open_ends(text, mentions), self._types)
        mentions = as_people(text, mentions, self._types)
        if date_type := self._type_of("date"):
            mentions = add_values(text, mentions, self._types, FULL_DATE, date_type)
        return mentions, untyped


def _chunks(sentences: Sequence[Sentence]) -> Iterator[tuple[int, int]]:
    first = 0
    for index, sentence in enumerate(sentences, 1):
        if index == len(sentences) or sentences[index].end - sentences[first].start > _CHUNK:
            yield sentences[first].start, sentence.end
            first = index
