"""Adds the mentions that patterns find better than a tagger: times and sums."""

from collections.abc import Sequence

from kgbuild.english.literals import add_values
from kgbuild.english.sums import SUM
from kgbuild.english.times import TIME
from kgbuild.records.analysis import Kind, Kinds, Mention, Span

_UNNAMED: dict[Kind, str] = {"date": "Date", "number": "Number"}  # where a model has no such type


def value_type(kinds: Kinds, kind: Kind) -> str:
    return next((name for name in kinds if kinds[name] == kind), _UNNAMED[kind])


def with_values(
    text: str, mentions: Sequence[Mention], kinds: Kinds, within: Sequence[Span] | None = None
) -> list[Mention]:
    mentions = add_values(text, mentions, kinds, TIME, value_type(kinds, "date"), within)
    return add_values(text, mentions, kinds, SUM, value_type(kinds, "number"), within)
