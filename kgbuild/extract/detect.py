"""Finds mentions with a spaCy pipeline, and gives them the relation model's types."""

import re
from collections.abc import Iterator, Mapping, Sequence

import spacy
from spacy.language import Language

from kgbuild.english.countries import ADJECTIVES
from kgbuild.english.literals import add_dates
from kgbuild.english.names import ORGANISATIONS, kind_of
from kgbuild.errors import UsageError
from kgbuild.extract import spacy_components as components
from kgbuild.records.analysis import Mention, Sentence

_THINGS = "thing misc product event work_of_art law language norp".split()
_JOINING_WORDS = frozenset("the The THE a an of Of OF and And AND in for on at to".split())
_OPEN_END = re.compile(r"\s+(?:of|for|and)(?:\s+the)?$")
_GAP = re.compile(r"\s+(?:the\s+)?")
_UNUSED = ("tagger", "morphologizer", "parser", "senter", "lemmatizer", "attribute_ruler")
_CHUNK = 20_000  # characters; spaCy's memory grows with the length of a text
_MOST_STRINGS = 300_000  # spaCy's vocabulary keeps every new word; after so many it is reloaded
_BEFORE = re.compile(r"(?:[\s\"“‘'(\[,;:*_\-–—]|the\s)*")
_AFTER = re.compile(r"(?:['’][sS]\b|[\s\"”’',;:*_(\[\-–—]|(?<= [IVX])\.|(?<= II)\.)+$")


class Detector:
    def __init__(
        self, pipeline: str, types: Sequence[str], renames: Mapping[str, str], threads: int = 1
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
            if isinstance(component, components.Tagger):
                component.use_threads(self._threads)
        return nlp

    def _type_of(self, label: str) -> str | None:
        if label in self._renames:
            return self._renames[label]
        name, kind = label.casefold(), kind_of(label)
        family = next((group for group in (ORGANISATIONS, _THINGS) if name in group), ())
        options = (
            *(t for t in self._types if t.casefold() == name),
            *(t for t in self._types if kind != "other" and kind_of(t) == kind),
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
                first, last = _trim(text, start + span.start_char, start + span.end_char)
                label = span.label_
                if label == "NORP" and text[first:last].casefold() in ADJECTIVES:
                    label = "GPE"
                if label not in types:
                    types[label] = self._type_of(label)
                if not (kind := types[label]):
                    untyped += 1
                elif _can_be_a_name(text[first:last]):
                    mentions.append(Mention(first, last, kind))
        mentions = _mend_open_ends(text, mentions)
        date_type = self._type_of("date")
        return add_dates(text, mentions, date_type) if date_type else mentions, untyped


def _chunks(sentences: Sequence[Sentence]) -> Iterator[tuple[int, int]]:
    first = 0
    for index, sentence in enumerate(sentences, 1):
        if index == len(sentences) or sentences[index].end - sentences[first].start > _CHUNK:
            yield sentences[first].start, sentence.end
            first = index


def _can_be_a_name(words: str) -> bool:
    """A tagger sometimes parts "the" or "of" from the name that it belongs to."""
    return any(map(str.isalnum, words)) and words not in _JOINING_WORDS


def _mend_open_ends(text: str, mentions: Sequence[Mention]) -> list[Mention]:
    """A name that ends in "of" takes in the name that follows, or else loses that word."""
    mended: list[Mention] = []
    for mention in reversed(mentions):
        start, end = mention.start, mention.end
        if open_end := _OPEN_END.search(text, start, end):
            runs_on = mended and _GAP.fullmatch(text, end, mended[-1].start)
            end = mended.pop().end if runs_on else open_end.start()
        mended.append(Mention(start, end, mention.type))
    return mended[::-1]


def _trim(text: str, start: int, end: int) -> tuple[int, int]:
    """Leave out a leading "the", a possessive and stray punctuation."""
    if before := _BEFORE.match(text, start, end):
        start = before.end()
    end = _before_stray_bracket(text, start, end)
    after = _AFTER.search(text, max(start, end - 8), end)
    return start, after.start() if after else end


def _before_stray_bracket(text: str, start: int, end: int) -> int:
    opening, closing = text.find("(", start, end), text.find(")", start, end)
    if closing >= 0 and not 0 <= opening < closing:
        return closing
    return opening if closing < 0 <= opening else end
