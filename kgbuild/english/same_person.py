"""Which of a document's names for people are one person's."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from kgbuild.english.alike import Spelling
from kgbuild.english.given_names import MEN, WOMEN, is_short_for, sex_of
from kgbuild.english.personal_names import COURTESY, OF_A_WIFE, courtesy_title, familiar_name

_KIN = re.compile(
    r"\b(?:(?:grand)?(?:son|daughter|father|mother)|brother|sister|uncle|aunt|nephew|niece|cousin"
    r"|child(?:ren)?|parent|wife|husband|namesake|named after|confused with|unrelated)s?\b"
)
_AS_KIN = re.compile(_KIN.pattern + r"[^.;]{0,25}\Z")
_MARRIAGE = re.compile(r"\b(?:wife|widow|married|marriage|couple)\b")
# The subject of the next sentence, or the "his" of "and his wife".
_PRONOUN = re.compile(r",? (?:and|with) (his|her) |[^.!?]{0,200}[.!?]\s+(He|His|She|Her)\b")
_NEAR = 200  # characters
SOON = 500  # characters after a short name, as in a headline, within which its full form may come
NUMERALS = frozenset(["ii", "iii", "iv"])
_MOST_NAMESAKES = 50  # beyond it a text is a directory, where like names are different people


class _Titles:
    """Hands each "Mr Lee" and "Mrs Lee" to a person whom that title can fit."""

    def __init__(self, text: str, people: Sequence[Spelling]) -> None:
        self.text = text
        self.taken: dict[Spelling, set[str]] = defaultdict(set)
        starts = sorted(mention.start for person in people for mention in person.mentions)
        self._next = dict(zip(starts, [*starts[1:], len(self.text)], strict=False))
        self._lone = {(p.words[0], p.title) for p in people if len(p.words) == 1}
        self._married = bool(_MARRIAGE.search(self.text))

    def fitting(self, short: Spelling, options: Sequence[Spelling]) -> list[Spelling]:
        sexes = {full: self._sex(full) for full in options}
        mother_and_daughter = {"Mrs", "Miss"}
        if known := [full for full in options if sexes[full] == COURTESY[short.title]]:
            return [f for f in known if not mother_and_daughter <= {short.title, *self.taken[f]}]
        husband = any((short.words[0], title) in self._lone for title in ("", "Mr"))
        if short.title in OF_A_WIFE and (husband or self._married):
            return []
        return [full for full in options if not sexes[full]]

    def _sex(self, person: Spelling) -> str:
        titles = {courtesy_title(self.text, m.start) for m in person.mentions} | self.taken[person]
        if len(sexes := {COURTESY[title] for title in titles if title}) == 1:
            return sexes.pop()
        if sex := sex_of(person.words[0]):
            return sex
        start, end, _ = person.mentions[0]
        pronoun = _PRONOUN.match(self.text, end, self._next[start])
        if not pronoun:
            return ""
        return MEN if (pronoun[1] or pronoun[2]).casefold() in ("he", "his") else WOMEN


def short_names(text: str, spellings: Sequence[Spelling]) -> Iterator[tuple[Spelling, Spelling]]:
    """A surname, given name or name less its middle goes to the person who has it."""
    people = [spelling for spelling in spellings if spelling.kind == "person" and spelling.words]
    by_last, by_first = defaultdict(list), defaultdict(list)
    for person in people:
        if len(person.words) > 1:
            by_last[_parts(person)[1]].append(person)
            by_first[person.words[0]].append(person)
    titles = _Titles(text, people)
    shortened = set()
    for short in sorted(people, key=lambda spelling: -len(spelling.words)):
        first, last, lone = short.words[0], short.words[-1], len(short.words) == 1
        options = [
            full
            for full in by_last[last] or (by_first[first] if lone else [])
            if full not in shortened and _shortens(short, full)
            if full.title == short.title or (lone and not full.title)
        ]
        if lone and short.title:
            options = titles.fitting(short, options)
        elif not lone and _is_a_relative(text, short):
            continue
        earlier = [full for full in options if full.start < short.start]
        if len(options) == 1 or (earlier and lone):
            # Among relatives, a bare surname means the one whom the text introduced first.
            full = (earlier or options)[0]
            shortened.add(short)
            titles.taken[full].add(short.title)
            yield short, full
    yield from _lone_surnames([p for p in people if len(p.words) == 1 and p not in shortened])


def _lone_surnames(lone: Sequence[Spelling]) -> Iterator[tuple[Spelling, Spelling]]:
    """With no full name in the text, "Smith" is its "Mr Smith", but seldom its "Mrs Smith"."""
    by_name = defaultdict(list)
    for person in lone:
        by_name[person.words[0]].append(person)
    for alike in by_name.values():
        bare = next((person for person in alike if not person.title), None)
        own = [person for person in alike if person.title not in ("", *OF_A_WIFE)]
        if bare and (titled := (own or alike)[0]) is not bare:
            yield bare, titled


def _shortens(short: Spelling, full: Spelling) -> bool:
    few, many = short.words, full.words
    if len(few) == 1:
        return True
    if len(few) < len(many) and many[-len(few) :] == few:  # "van Gogh"
        # A whole name that the text has long used is not that of a later relative with one more.
        return not sex_of(few[0]) or full.start < short.start + SOON
    initial = len(few[0]) == 1 < len(many[0]) and many[0].startswith(few[0])
    middle = few[0] == many[0] and few[-1] == many[-1] and len(few) == 2 < len(many)
    return (initial and len(few) == 2) or (middle and full.start < short.start)


def variants(
    text: str, spellings: Sequence[Spelling], starts: Sequence[int]
) -> Iterator[tuple[Spelling, Spelling]]:
    """Full names that differ by a nickname, an initial or a middle name."""
    families = defaultdict(list)
    for person in spellings:
        if person.kind == "person" and len(person.words) > 1 and not person.title:
            families[_parts(person)[1:]].append(person)
    for family in (f for f in families.values() if 1 < len(f) <= _MOST_NAMESAKES):
        fuller = {one: [f for f in family if _is_variant(text, one, f)] for one in family}
        for short, options in fuller.items():
            fullest = [full for full in options if not fuller[full]]
            if len(fullest) != 1 or _among_kin(text, short, fullest[0]):
                continue
            # One sentence names both only to tell them apart.
            if short.sentences(starts).isdisjoint(fullest[0].sentences(starts)):
                yield short, fullest[0]


def _is_variant(text: str, short: Spelling, full: Spelling) -> bool:
    (first, *middle), (full_first, *full_middle) = _parts(short)[0], _parts(full)[0]
    familiar = (familiar_name(text[start:end]) or "" for start, end, _ in full.mentions)
    called = any(name.casefold().split() == short.words for name in familiar)
    left = iter(full_middle)
    fits = all(any(is_short_for(word, other) for other in left) for word in middle)
    nickname = len(first) > 1 and is_short_for(first, full_first)
    return short is not full and (called or (fits and (nickname or first == full_first)))


def _parts(person: Spelling) -> tuple[tuple[str, ...], str, str]:
    """The given names, the surname, and "jr" or the like."""
    *words, last = (word.rstrip(",") or word for word in person.words)
    if last in ("jr", "sr", *NUMERALS) and len(words) > 1:
        return tuple(words[:-1]), words[-1], last
    return (tuple(words), words[0], last) if last in ("jr", "sr") else (tuple(words), last, "")


def _among_kin(text: str, one: Spelling, other: Spelling) -> bool:
    """Whether the text speaks of family where it brings in the later of two names."""
    later = max(one.start, other.start)
    return bool(_KIN.search(text, max(0, later - _NEAR), later + _NEAR // 2))


def _is_a_relative(text: str, person: Spelling) -> bool:
    """Whether the name is brought in as another's, as in "his father, George Bush"."""
    return bool(_AS_KIN.search(text, max(0, person.start - 45), person.start))
