"""The detect stage: mends the edges of what a tagger finds, and gives it the model's types."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Protocol

from kgbuild.english.countries import ADJECTIVES
from kgbuild.english.edges import (
    can_be_a_name,
    is_page_number,
    is_ticker,
    join_people,
    mend_open_ends,
    trim,
)
from kgbuild.english.literals import FULL_DATE, add_values
from kgbuild.english.names import THINGS, usual_kind
from kgbuild.english.office_holders import as_people
from kgbuild.errors import UsageError
from kgbuild.records.analysis import REFERENCE, ROLE, Analysis, Kinds, Mention

UNTYPED = "mentions of a type that the model lacks"


class Finder(Protocol):
    """The model's own tagger, or a spaCy pipeline."""

    @property
    def labels(self) -> Sequence[str]: ...

    def __call__(self, analyses: Sequence[Analysis]) -> Iterator[Analysis]:
        """Each with mentions under the finder's own labels."""


class Detector:
    def __init__(self, finder: Finder, name: str, types: Kinds, renames: Mapping[str, str]) -> None:
        """`renames` maps the finder's labels to `types` where the usual names do not."""
        self._finder, self._types, self._renames = finder, types, renames
        if not any(map(self._type_of, finder.labels)):
            raise UsageError(
                f"{name}: none of this pipeline's entity types ({', '.join(finder.labels)}) "
                f"is one of the model's ({', '.join(types)}).\n"
                'Map them in the config file, as in `entity_types = { LABEL = "Type" }`.'
            )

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

    def __call__(self, analyses: Sequence[Analysis]) -> list[Analysis]:
        return list(map(self._mended, self._finder(analyses)))

    def _mended(self, found: Analysis) -> Analysis:
        text, counts, mentions = found.text, found.counts.copy(), []
        types: dict[str, str | None] = {}
        for start, end, label in found.detected:
            first, last = trim(text, start, end)
            if label == "NORP" and text[first:last].casefold() in ADJECTIVES:
                label = "GPE"
            if label not in types:
                types[label] = self._type_of(label)
            if not (kind := types[label]):
                counts[UNTYPED] += 1
            elif can_be_a_name(text[first:last]) and not (
                is_ticker(text, first, last) or is_page_number(text, first, last)
            ):
                mentions.append(Mention(first, last, kind))
        mentions = join_people(text, mend_open_ends(text, mentions), self._types)
        mentions = as_people(text, mentions, self._types)
        if date_type := self._type_of("date"):
            mentions = add_values(text, mentions, self._types, FULL_DATE, date_type)
        return replace(found, detected=mentions, counts=counts)
