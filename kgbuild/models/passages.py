"""Cuts a document into overlapping passages that fit the encoder."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from tokenizers import Tokenizer

from kgbuild.models.tokens import tokenize, tokenize_spans
from kgbuild.records.analysis import Analysis, Passage, Slot

PASSED_OVER = "words in sentences that the gate passed over"
_TITLE_TOKENS, _NAME_TOKENS, _CARRIED = 32, 11, 2
OPENING_TOKENS = _TITLE_TOKENS + _CARRIED * (_NAME_TOKENS + 1)  # a passage's, beyond the window


class _Unit(NamedTuple):
    """A sentence, or a piece of one too long to keep whole. Slots count from its first token."""

    tokens: list[int]
    slots: list[Slot]
    sentence: int


@dataclass(frozen=True)
class Cutter:
    """A paragraph stays whole if it fits the window; short ones are packed to half of it.

    Each passage repeats the sentence before it. Within a long paragraph it also repeats the
    first sentence that names something, so that a later pronoun still has its name in view.

    For a network that follows references, `carried` names the types that one may stand for. Then
    a passage opens with the document's title, and the last name of each such type before it.
    """

    tokenizer: Tokenizer
    window: int
    max_mentions: int
    carried: frozenset[str] | None = None

    def cut(self, analysis: Analysis, counts: Counter[str]) -> list[Passage]:
        """The passages that hold two entities or more. What it leaves out goes into `counts`."""
        paragraphs = list(self._paragraphs(analysis, counts))
        groups = list(self._group(paragraphs))
        if parted := _parted_pairs(groups):
            counts["pairs too far apart in one sentence"] += parted
        if self.carried is not None and groups:
            groups = list(self._introduced(groups, [u for p in paragraphs for u in p]))
        passages = map(_join, groups)
        return [p for p in passages if len({slot.entity for slot in p.slots}) > 1]

    def _paragraphs(self, analysis: Analysis, counts: Counter[str]) -> Iterator[list[_Unit]]:
        text, entities = analysis.text, analysis.participants
        mentions = sorted(
            (span, index) for index, entity in enumerate(entities) for span in entity.mentions
        )
        mention_ends = [span[0] + 1 for span, _ in mentions]
        paragraph: list[_Unit] = []
        done, last_read = 0, -1
        last_seen: dict[str, int] = {}
        read = [s for s in analysis.sentences if s[:2] not in analysis.passed_over]
        rows, edges = tokenize_spans(self.tokenizer, text, read)
        ids, starts, ends = (rows[column].tolist() for column in ("id", "start", "end"))
        ranges = pairwise(edges)
        for number, (start, end, opens) in enumerate(analysis.sentences):
            earlier = last_seen.get(text[start:end])
            last_seen[text[start:end]] = number
            upto = bisect_right(mention_ends, end)
            if (start, end) in analysis.passed_over:
                counts[PASSED_OVER] += len(text[start:end].split())
                done = upto
                continue
            low, high = next(ranges)
            tokens, slots = ids[low:high], []
            for span, index in mentions[done:upto]:
                first = bisect_right(ends, span[0], low, high) - low
                last = min(bisect_left(starts, span[1], low, high) - low, first + self.window // 8)
                if first < last:
                    kind, room = entities[index].type, (first, len(tokens) - last)
                    repeat = earlier is not None
                    slots.append(Slot(first, last, number, index, kind, span, repeat, room))
            done = upto
            again, last_read = earlier == last_read, number
            if slots and again:
                continue  # said twice running, it would sway the score of its first copy
            if paragraph and (opens or _skipped_a_break(analysis, paragraph[-1].sentence, number)):
                yield paragraph
                paragraph = []
            paragraph.extend(self._pieces(_Unit(tokens, slots, number)))
        if paragraph:
            yield paragraph

    def _pieces(self, sentence: _Unit) -> Iterator[_Unit]:
        """Pieces small enough that a lead, an overlap and a new piece fit one passage."""
        tokens, slots, number = sentence
        if self._fits([sentence], share=2):
            yield sentence
            return
        first = taken = 0
        while first < len(tokens):
            last, held = min(first + self.window // 5, len(tokens)), taken
            while held < len(slots) and slots[held].first < last:
                if held - taken >= self.max_mentions // 3 and slots[held].first > first:
                    last = max(slots[held].first, *(s.last for s in slots[taken:held]))
                    if slots[held].first >= last:
                        break
                last = max(last, slots[held].last)
                held += 1
            yield _Unit(tokens[first:last], [_shift(s, -first) for s in slots[taken:held]], number)
            first, taken = last, held

    def _introduced(self, groups: list[list[_Unit]], units: list[_Unit]) -> Iterator[list[_Unit]]:
        stop = tokenize(self.tokenizer, ".")
        title = units[0]
        named = next(((u, s) for u in units[:3] for s in u.slots if s.type in self._carried), None)
        if len(title.tokens) > _TITLE_TOKENS or len(title.slots) > _TITLE_TOKENS // 2:
            title = _name_alone(*named, stop) if named else _Unit([], [], 0)
        latest: dict[str, tuple[_Unit, Slot]] = {}
        remaining = iter(units)
        unit = next(remaining)
        for group in groups:
            while unit.sentence < group[0].sentence:
                # The first name of a sentence is the likeliest to be spoken of again.
                latest |= {s.type: (unit, s) for s in unit.slots[::-1] if s.type in self._carried}
                unit = next(remaining)
            opening = [title] if title.sentence < group[0].sentence else []
            titled = {slot.entity for slot in title.slots}
            names = sorted(latest.values(), key=lambda name: name[1].span)[-_CARRIED:]
            opening += (
                _name_alone(u, slot, stop) for u, slot in names if slot.entity not in titled
            )
            # An earlier passage has scored these among themselves.
            seen = (u._replace(slots=[s._replace(repeat=True) for s in u.slots]) for u in opening)
            yield [*seen, *group]

    @property
    def _carried(self) -> frozenset[str]:
        return self.carried or frozenset()

    def _group(self, paragraphs: Iterable[list[_Unit]]) -> Iterator[list[_Unit]]:
        group: list[_Unit] = []
        for paragraph in paragraphs:
            if group and not self._fits(group + paragraph, share=2):
                yield group
                follows = paragraph[0].sentence - group[-1].sentence < 3
                group = group[-1:] if follows and self._fits(group[-1:], share=8) else []
            lead: list[_Unit] = []
            for unit in paragraph:
                if group and not self._fits([*group, unit]):
                    yield group
                    overlap = [] if lead and lead[0] is group[-1] else group[-1:]
                    mid_sentence = group[-1].sentence == unit.sentence
                    options = (lead + overlap, group[-1:] if mid_sentence else lead, group[-1:])
                    group = next((o for o in options if self._fits([*o, unit])), [])
                group = [*group, unit]
                if not lead and unit.slots and self.carried is None:
                    lead = [unit]
        if group:
            yield group

    def _fits(self, units: list[_Unit], share: int = 1) -> bool:
        return (
            sum(len(unit.tokens) for unit in units) <= self.window // share
            and sum(len(unit.slots) for unit in units) <= self.max_mentions // share
        )


def _skipped_a_break(analysis: Analysis, last: int, number: int) -> bool:
    between = analysis.sentences[last + 1 : number]
    return any(s.opens_paragraph and s[:2] in analysis.passed_over for s in between)


def _name_alone(unit: _Unit, slot: Slot, stop: list[int]) -> _Unit:
    tokens = unit.tokens[slot.first : slot.last][:_NAME_TOKENS]
    alone = slot._replace(first=0, last=len(tokens), carried=True)
    return _Unit(tokens + stop[:1], [alone], slot.sentence)


def _shift(slot: Slot, by: int) -> Slot:
    return Slot(slot.first + by, slot.last + by, *slot[2:])


def _join(units: list[_Unit]) -> Passage:
    tokens: list[int] = []
    slots: list[Slot] = []
    for unit in units:
        slots.extend(_shift(slot, len(tokens)) for slot in unit.slots)
        tokens.extend(unit.tokens)
    return Passage(tokens, slots)


def _parted_pairs(groups: list[list[_Unit]]) -> int:
    """Pairs of mentions that share a sentence but no passage."""
    sizes = {id(unit): unit for group in groups for unit in group}
    mentions: Counter[int] = Counter()
    parted = 0
    for unit in sizes.values():
        parted += mentions[unit.sentence] * len(unit.slots)
        mentions[unit.sentence] += len(unit.slots)
    if not parted:
        return 0
    met = {
        (id(a), id(b)): len(a.slots) * len(b.slots)
        for group in groups
        for index, a in enumerate(group)
        for b in group[index + 1 :]
        if a.sentence == b.sentence
    }
    return parted - sum(met.values())
