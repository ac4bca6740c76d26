"""Sentence and paragraph boundaries, by rule."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator

from kgbuild.records.analysis import Sentence

# Words whose full stop seldom ends a sentence, even before a capital.
_TITLES = frozenset(
    "mr mrs ms mx dr prof sr sra st mt ft gen lt col maj capt cpt sgt cpl adm cmdr gov sen rep "
    "rev hon pres fr messrs mme mlle vs cf".split()
)
_BEFORE_NUMBERS = frozenset(
    "no nos vol pp fig art sec ch ca approx "
    "jan feb mar apr jun jul aug sep sept oct nov dec".split()
)
# These end a sentence only if the next word plainly starts one.
_SUFFIXES = frozenset("inc ltd co corp bros plc jr etc al ave blvd dept univ".split())
_STARTERS = frozenset(
    "The He She It Its They We I You His Her Their This That These Those In On At But However "
    "After Before When While As If There An By For From Since Although".split()
)
_GAP = re.compile(r"(?<=[.!?…])[\"'”’)\]]*(\s+)|(?<=[。！？])[”’」]*(\s*)|(?<!\s)([^\S\n]*\n\s*)")
_LONE_RETURN = re.compile(r"\r(?!\n)")
_LAST_WORD = re.compile(r"[\w.]*$")
_NEXT_WORD = re.compile(r"[\"'“‘(\[]*(\w*)(\.?)")
_BLOCK = re.compile(r"#{1,6} |[-*+•] |\d{1,3}[.)] |\|")
_INITIALS = re.compile(r"(?:\w{1,2}\.)+\w|[^\W\d]")
_LONGEST = 10_000  # characters
_WRAP_WIDTH = 120  # a longer line shows that the text is not hard-wrapped


def split_sentences(text: str) -> list[Sentence]:
    """The sentences of a text, without the white space between them."""
    text = _LONE_RETURN.sub("\n", text)
    sentences = []
    start, opens = len(text) - len(text.lstrip()), True
    last = len(text.rstrip())
    for gap in _GAP.finditer(text, start, last):
        end, following = gap.span(gap.lastindex or 0)
        breaks = _breaks_paragraph(text, end, following)
        if start < end < last and (breaks or _ends_sentence(text, gap.start(), following)):
            sentences.append(Sentence(start, end, opens))
            start, opens = following, breaks
    if start < last:
        sentences.append(Sentence(start, last, opens))
    return [piece for sentence in sentences for piece in _bounded(text, sentence)]


def _bounded(text: str, sentence: Sentence) -> Iterator[Sentence]:
    """Text with no full stops is still read in pieces of a bounded size."""
    start, end, opens = sentence
    while end - start > _LONGEST:
        cut = text.rfind(" ", start + _LONGEST // 2, start + _LONGEST) + 1 or start + _LONGEST
        yield Sentence(start, cut, opens)
        start, opens = cut, False
    yield Sentence(start, end, opens)


def keep_spans_whole(sentences: list[Sentence], spans: Iterable[tuple[int, int]]) -> list[Sentence]:
    """Join the sentences that a mention runs across, as in "Yahoo! Japan"."""
    starts = [sentence.start for sentence in sentences]
    inside = {
        index
        for start, end in spans
        for index in range(bisect_left(starts, start + 1), bisect_left(starts, end))
    }
    joined: list[Sentence] = []
    for index, sentence in enumerate(sentences):
        if index in inside and joined:
            joined[-1] = joined[-1]._replace(end=sentence.end)
        else:
            joined.append(sentence)
    return joined


def _breaks_paragraph(text: str, end: int, following: int) -> bool:
    line_ends = text.count("\n", end, following)
    if line_ends != 1:
        return line_ends > 1
    before = text[max(0, end - _WRAP_WIDTH) : end].rpartition("\n")[2]
    after = text[following : following + _WRAP_WIDTH].partition("\n")[0]
    if _BLOCK.match(after) or before.startswith("#"):
        return True
    return _WRAP_WIDTH in (len(before), len(after)) and not after[:1].islower()


def _ends_sentence(text: str, stop: int, following: int) -> bool:
    mark = text[stop - 1]
    if mark not in ".!?…":
        return mark in "。！？"
    after = _NEXT_WORD.match(text, following)
    before = _LAST_WORD.search(text, max(0, stop - 16), stop - 1)
    assert after and before  # both patterns match the empty string
    if after[1][:1].islower():
        return False
    word = before[0].lower()
    if mark != ".":
        return True
    if word in _SUFFIXES or word in _TITLES or _INITIALS.fullmatch(word):
        return after[1] in _STARTERS and not after[2] and word not in ("vs", "v", "e.g", "i.e")
    return not (word in _BEFORE_NUMBERS and after[1][:1].isdigit())
