"""From the lines of printed pages back to paragraphs."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from kgbuild.english.hyphens import Hyphens
from kgbuild.english.titles import PAGE_NUMBER

_BULLET = re.compile("[•◦▪‣●■\uf0a7\uf0b7] ?")  # the last two are Word's, in its symbol fonts
_ITEM = re.compile(r"(?:[-*]|\d{1,2}[.)]) ")
_STOPS = (".", "!", "?", '."', ".”")


@dataclass(slots=True)
class Line:
    """In points, from the page's lower left corner."""

    text: str
    left: float
    right: float
    bottom: float
    height: float
    first_word: float  # its width
    in_margin: bool
    is_cell: bool = False


def paragraphs(pages: list[list[Line]]) -> tuple[str, tuple[int, ...]]:
    """The text, a paragraph a line with blank lines between, and where each page starts."""
    pages = _without_running_heads(pages)
    hyphens = Hyphens([line.text for page in pages for line in page])
    pitch = _usual_pitch(pages)
    pieces: list[str] = []
    starts: list[int] = []
    size = 0
    previous, room = None, 0.0
    for page in pages:
        edges = _column_edges(page)
        first = len(starts)
        for line in page:
            bullet = _BULLET.match(line.text)
            text = line.text[bullet.end() :] if bullet else line.text
            if not text:
                previous = None
                continue
            if previous is None or bullet or _breaks(previous, line, room, pitch):
                joint = "\n\n" if pieces else ""
            elif pieces[-1].endswith(("-", "\u00ad")) and pieces[-1][-2:-1].isalnum():
                joint = ""
                if hyphens.splits_word(pieces[-1], text):
                    pieces[-1], size = pieces[-1][:-1], size - 1
            else:
                joint = " "
            if len(starts) == first:
                starts.append(size + len(joint))
            pieces.append(joint + text)
            size += len(pieces[-1])
            previous, room = line, edges[round(line.left)] - line.right
        if len(starts) == first:  # a blank page
            starts.append(size)
            previous = None
    return "".join(pieces), tuple(starts)


def _without_running_heads(pages: list[list[Line]]) -> list[list[Line]]:
    """Less page numbers, and titles repeated in the margins, which would split sentences."""

    def key(line: Line) -> tuple[str, int]:
        return re.sub(r"\d+", "0", line.text), round(line.bottom)

    counts = Counter(key(line) for page in pages for line in page if line.in_margin)
    first = next((page for page in pages if page), [])

    def is_running(line: Line, page: list[Line], number: int) -> bool:
        if not line.in_margin:  # LaTeX prints the number well above the edge
            return line is page[-1] and line.text == str(number) and not line.is_cell
        if PAGE_NUMBER.fullmatch(line.text):
            return True
        repeated = counts[key(line)] >= max(2, len(pages) / 3) and not line.text.endswith(_STOPS)
        return repeated and not (page is first and line.bottom == max(o.bottom for o in page))

    return [
        [line for line in page if not is_running(line, page, number)]
        for number, page in enumerate(pages, 1)
    ]


def _usual_pitch(pages: list[list[Line]]) -> float:
    """The distance between a paragraph's lines, in line heights, from lines that plainly run on."""
    pitches = Counter(
        round((upper.bottom - lower.bottom) / lower.height, 1)
        for page in pages
        for upper, lower in pairwise(page)
        if lower.text[:1].islower() and 0.8 * lower.height < upper.bottom - lower.bottom
        if upper.bottom - lower.bottom < 2.6 * lower.height and not upper.is_cell
    )
    return pitches.most_common(1)[0][0] if pitches else 1.3


def _column_edges(page: list[Line]) -> dict[int, float]:
    """For each left edge, how far right the lines that start there reach."""
    edges: dict[int, float] = {}
    for line in page:
        edges[round(line.left)] = max(edges.get(round(line.left), 0.0), line.right)
    return edges


def _breaks(upper: Line, lower: Line, room: float, pitch: float) -> bool:
    """Whether a new block starts at `lower`. `room` is what `upper` left of its column."""
    if upper.is_cell or lower.is_cell or _ITEM.match(lower.text):
        return True
    if upper.text.endswith("-") or lower.text[:1].islower() and not upper.text.endswith(_STOPS):
        return False
    drop = upper.bottom - lower.bottom
    return (
        abs(upper.height - lower.height) > 0.15 * lower.height
        or drop > (pitch + 0.25) * lower.height
        # The next word would have fitted, with slack for text that was wrapped by counting letters.
        or room > lower.first_word + max(lower.height, (upper.right - upper.left) / 3)
    )
