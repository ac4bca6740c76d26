"""Finds out, from the words that it quotes, how a labelling tool counted its offsets."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, product

from kgbuild.labelled.formats.checks import same_words
from kgbuild.records.analysis import Span

Quotation = tuple[Sequence[Span], str]  # the pieces of one mention, and its words


@dataclass(frozen=True, slots=True)
class Counting:
    """`units[i]` is the tool's offset for character i of `text`; the last is for its end."""

    text: str
    units: Sequence[int]

    def span(self, span: Span) -> Span:
        """The tool's span in code points. What lies outside the text stays outside."""
        start, end = (
            bisect_left(self.units, min(offset, self.units[-1]))
            + min(0, offset)
            + max(0, offset - self.units[-1])
            for offset in span
        )
        return start, end

    def words(self, pieces: Sequence[Span]) -> str:
        return " ".join(self.text[slice(*self.span(piece))] for piece in pieces)

    def fits(self, quotations: Sequence[Quotation]) -> int:
        return sum(
            all(end <= self.units[-1] for _, end in pieces)
            and same_words(self.words(pieces), words)
            for pieces, words in quotations
        )


def is_wide(character: str) -> bool:
    """Whether JavaScript counts it as two, as it does most emoji."""
    return character > "\uffff"


def counting_of(text: str, quotations: Sequence[Quotation], marked: bool = False) -> Counting:
    """Code points if they fit, or else the way that fits the most quotations.

    `marked` says that the tool may have seen a byte-order mark before the text.
    """
    plain = Counting(text, range(len(text) + 1))
    if plain.fits(quotations) == len(quotations):
        return plain
    ways = product(range(1 + marked), (False, True), (False, True))
    return max((_counting(text, *way) for way in ways), key=lambda way: way.fits(quotations))


def _counting(text: str, mark: int, utf16: bool, crlf_as_one: bool) -> Counting:
    widths = (
        1 + (utf16 and is_wide(character)) - (crlf_as_one and text.startswith("\r\n", index))
        for index, character in enumerate(text)
    )
    return Counting(text, list(accumulate(widths, initial=mark)))
