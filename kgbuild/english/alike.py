"""The mentions of a document that are written alike."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from kgbuild.records.analysis import Kind, Mention


@dataclass(eq=False)
class Spelling:
    kind: Kind
    words: list[str]  # of the normalised name
    within: str = ""
    title: str = ""  # "Mrs", where only that tells her from someone else of the name
    form: str = ""  # "ltd", where only that tells it from another company of the name
    mentions: list[Mention] = field(default_factory=list)

    @property
    def start(self) -> int:
        return self.mentions[0].start

    def sentences(self, starts: Sequence[int]) -> set[int]:
        """The numbers of those that it occurs in."""
        return {bisect_right(starts, mention.start) for mention in self.mentions}
