"""Which of a document's names are other ways to say a fuller one."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from kgbuild.english.names import coarse, tidy
from kgbuild.records.analysis import Kind, Kinds, Mention, Sentence

# Capitalised, each of these stands for whichever body its document is about.
COMMON_BODIES = frozenset(
    "academy administration agency army assembly association authority bank board cabinet church "
    "club college commission committee company corporation council court crown department "
    "federation foundation government group house institute league ministry museum navy parliament "
    "party school senate society state union university".split()
)
_SMALL_WORDS = {"of", "the", "and", "for", "&", "de", "on", "in", "to"}
_BRACKET = re.compile(r"\s*\(\s*[\"“]?")
_ALSO_CALLED = re.compile(
    r"\s*(?:\([^()]{0,80}\))?\s*[,(]\s*(?:officially(?: known as)?|(?:also|better|commonly) "
    r"(?:known as|called)|a\.?k\.?a\.?|(?:doing business|trading) as)\s+(?:the\s+)?[\"“]?"
)


@dataclass(eq=False)
class Spelling:
    """The mentions that are written alike."""

    kind: Kind
    words: list[str]  # of the normalised name
    within: str = ""
    mentions: list[Mention] = field(default_factory=list)

    @property
    def start(self) -> int:
        return self.mentions[0].start


def fuller_names(
    text: str, sentences: Sequence[Sentence], spellings: Sequence[Spelling], kinds: Kinds
) -> dict[Spelling, Spelling]:
    """For each spelling that is a short or other form, the spelling that it stands for."""
    found = [
        *_people(spellings),
        *_acronyms(text, spellings),
        *_first_words(spellings, [sentence.start for sentence in sentences], kinds),
        *_common_bodies(spellings),
        *_other_names(text, spellings, kinds),
    ]
    return dict(reversed(found))  # the first rule that applies wins


def _people(spellings: Sequence[Spelling]) -> Iterator[tuple[Spelling, Spelling]]:
    """A surname, given name or name less its middle goes to the person who has it."""
    people = [spelling for spelling in spellings if spelling.kind == "person" and spelling.words]
    by_last, by_first = defaultdict(list), defaultdict(list)
    for person in people:
        if len(person.words) > 1:
            by_last[person.words[-1 - (person.words[-1] in ("jr", "sr"))].rstrip(",")].append(
                person
            )
            by_first[person.words[0]].append(person)
    shortened = set()
    for short in sorted(people, key=lambda spelling: -len(spelling.words)):
        first, last = short.words[0], short.words[-1]
        options = [
            full
            for full in by_last[last] or (by_first[first] if len(short.words) == 1 else [])
            if full not in shortened and _shortens(short, full)
        ]
        earlier = [full for full in options if full.start < short.start]
        if len(options) == 1 or (earlier and len(short.words) == 1):
            # Among relatives, a bare surname means the one whom the text introduced first.
            shortened.add(short)
            yield short, (earlier or options)[0]


def _shortens(short: Spelling, full: Spelling) -> bool:
    few, many = short.words, full.words
    if len(few) == 1:
        return True
    if len(few) < len(many) and many[-len(few) :] == few:  # "van Gogh"
        return True
    initial = len(few[0]) == 1 < len(many[0]) and many[0].startswith(few[0])
    middle = few[0] == many[0] and few[-1] == many[-1] and len(few) == 2 < len(many)
    return (initial and len(few) == 2) or (middle and full.start < short.start)


def _acronyms(text: str, spellings: Sequence[Spelling]) -> Iterator[tuple[Spelling, Spelling]]:
    """Capitals that spell a name's initials, or that follow it in brackets and draw on it."""
    spelled, bracketed = defaultdict(set), {}
    for full in spellings:
        if full.kind in ("other", "place"):
            written = tidy(text[full.start : full.mentions[0].end]).casefold().split()
            for words in (full.words, written, [w for w in full.words if w not in _SMALL_WORDS]):
                if len(words) > 1:
                    spelled["".join(word[0] for word in words)].add(full)
            for mention in full.mentions:
                if bracket := _BRACKET.match(text, mention.end):
                    bracketed[bracket.end()] = full
    for short in spellings:
        written_as = text[short.start : short.mentions[0].end]
        if len(short.words) != 1 or not written_as.isupper() or short.kind in ("date", "number"):
            continue
        letters = short.words[0]
        before = bracketed.get(short.start)
        if before and re.match(".*?".join(map(re.escape, letters[:12])), "".join(before.words)):
            if before is not short:
                yield short, before
        elif len(options := [full for full in spelled[letters] if full.kind == short.kind]) == 1:
            yield short, options[0]


def _first_words(
    spellings: Sequence[Spelling], starts: list[int], kinds: Kinds
) -> Iterator[tuple[Spelling, Spelling]]:
    """An organisation's first word, used later on its own, as "Halcyon" for "Halcyon Securities".

    Not where one sentence has both, which is how a parent and its subsidiary are told apart.
    """
    by_first = defaultdict(list)
    for spelling in spellings:
        if len(spelling.words) > 1 and kinds[spelling.mentions[0].type] == "organisation":
            by_first[spelling.words[0]].append(spelling)
    for short in spellings:
        if len(short.words) == 1 and short.kind in ("other", "person"):
            options = by_first[short.words[0]]
            if len(options) == 1 and options[0].start < short.start:
                own, other = (
                    {bisect_right(starts, mention.start) for mention in spelling.mentions}
                    for spelling in (short, options[0])
                )
                if own.isdisjoint(other):
                    yield short, options[0]


def _common_bodies(spellings: Sequence[Spelling]) -> Iterator[tuple[Spelling, Spelling]]:
    """A bare "Institute" is the one institute that the document has named before."""
    for short in (g for g in spellings if g.kind == "other" and " ".join(g.words) in COMMON_BODIES):
        earlier = (g for g in spellings if g.kind == "other" and g.start < short.start)
        if len(options := [full for full in earlier if short.words[0] in full.words]) == 1:
            yield short, options[0]


def _other_names(
    text: str, spellings: Sequence[Spelling], kinds: Kinds
) -> Iterator[tuple[Spelling, Spelling]]:
    """As in "Peru, officially the Republic of Peru"."""
    owners = {mention: spelling for spelling in spellings for mention in spelling.mentions}
    for first, second in pairwise(sorted(owners)):
        one, other = owners[first], owners[second]
        alike = one is not other and coarse(kinds[first.type]) == coarse(kinds[second.type])
        if alike and _ALSO_CALLED.fullmatch(text, first.end, second.start):
            yield other, one
