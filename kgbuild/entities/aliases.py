"""Joins a document's mentions into entities: repeats, surnames, acronyms and short forms."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field

from kgbuild.entities.literals import parse_date, parse_number
from kgbuild.entities.places import place_label, qualifiers
from kgbuild.names import ORGANISATIONS, Kind, kind_of, normalise, tidy
from kgbuild.records import Mention, Named, Sentence

_TITLE = re.compile(
    r"^(?:(?:mr|mrs|ms|miss|dr|prof|professor|sir|dame|rev|senator|president|general)\.? )+",
    re.IGNORECASE,
)
_SMALL_WORDS = {"of", "the", "and", "for", "&", "de", "on", "in", "to"}
_BRACKET = re.compile(r"\s*\(\s*[\"“]?")
_PARSERS = {"date": parse_date, "number": parse_number}


@dataclass(eq=False)
class _Group:
    kind: Kind
    words: list[str]  # of the normalised name
    qualifier: str = ""
    mentions: list[Mention] = field(default_factory=list)

    @property
    def start(self) -> int:
        return self.mentions[0].start


def join_mentions(
    text: str,
    sentences: Sequence[Sentence],
    mentions: Sequence[Mention],
    listed_as: Callable[[str], Hashable] = lambda name: None,
) -> list[Named]:
    """`listed_as` gives the id under which an input graph lists an exact spelling, if it does."""
    names = {mention: _name(text, mention) for mention in mentions}
    groups = _by_name(text, _vote_on_types(names), listed_as)
    starts = [sentence.start for sentence in sentences]
    short_forms = [*_people(groups), *_acronyms(text, groups), *_first_words(groups, starts)]
    full_names = dict(reversed(short_forms))  # the first rule that applies wins
    extra: dict[_Group, list[Mention]] = defaultdict(list)
    kept = [group for group in groups if group not in full_names or full_names[group] in full_names]
    for short in set(groups).difference(kept):
        extra[full_names[short]] += short.mentions
    return [_entity(text, group, extra[group]) for group in kept]


def _name(text: str, mention: Mention) -> str:
    name = tidy(text[mention.start : mention.end])
    kind = kind_of(mention.type)
    if kind == "person":
        return _TITLE.sub("", name)
    return place_label(name) if kind == "place" else name


def _vote_on_types(names: dict[Mention, str]) -> dict[Mention, str]:
    """One spelling keeps one type, unless it is also a surname here, as "Washington" can be."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    surnames = set()
    for mention, name in names.items():
        votes[name][mention.type] += 1
        if " " in name and kind_of(mention.type) == "person":
            surnames.add(name.split()[-1])
    voted = {}
    for mention, name in names.items():
        [(winner, most)] = votes[name].most_common(1)
        alike = kind_of(winner) == kind_of(mention.type)
        outvoted = alike or (most > votes[name][mention.type] and name not in surnames)
        voted[mention._replace(type=winner) if outvoted else mention] = name
    return voted


def _by_name(
    text: str, names: dict[Mention, str], listed_as: Callable[[str], Hashable]
) -> list[_Group]:
    places = [mention for mention in names if kind_of(mention.type) == "place"]
    written = dict(zip(places, qualifiers(text, places), strict=True))
    # A place with no qualifier takes the one that its name last had, or else the first to come.
    latest = {names[m].casefold(): written[m] for m in reversed(places) if written[m]}
    listed = {name: listed_as(name) for name in set(names.values())}
    ids = {name.casefold(): listed[name] for name in sorted(listed) if listed[name]}
    groups: dict[Hashable, _Group] = {}
    for mention, name in names.items():
        kind, qualifier = kind_of(mention.type), ""
        if kind == "place":
            qualifier = latest[name.casefold()] = written[mention] or latest.get(
                name.casefold(), ""
            )
        normal = normalise(name, kind)
        key = (kind, normal, qualifier.casefold(), listed[name] or ids.get(name.casefold()))
        groups.setdefault(key, _Group(kind, normal.split(), qualifier)).mentions.append(mention)
    return list(groups.values())


def _people(groups: Sequence[_Group]) -> Iterator[tuple[_Group, _Group]]:
    """A surname, given name or name less its middle goes to the person who has it."""
    people = [group for group in groups if group.kind == "person" and group.words]
    by_last, by_first = defaultdict(list), defaultdict(list)
    for person in people:
        if len(person.words) > 1:
            by_last[person.words[-1 - (person.words[-1] in ("jr", "sr"))].rstrip(",")].append(
                person
            )
            by_first[person.words[0]].append(person)
    shortened = set()
    for short in sorted(people, key=lambda group: -len(group.words)):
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


def _shortens(short: _Group, full: _Group) -> bool:
    few, many = short.words, full.words
    if len(few) == 1:
        return True
    if len(few) < len(many) and many[-len(few) :] == few:  # "van Gogh"
        return True
    initial = len(few[0]) == 1 < len(many[0]) and many[0].startswith(few[0])
    middle = few[0] == many[0] and few[-1] == many[-1] and len(few) == 2 < len(many)
    return (initial and len(few) == 2) or (middle and full.start < short.start)


def _acronyms(text: str, groups: Sequence[_Group]) -> Iterator[tuple[_Group, _Group]]:
    """Capitals that spell a name's initials, or that follow it in brackets and draw on it."""
    spelled, bracketed = defaultdict(set), {}
    for full in groups:
        if full.kind in ("other", "place"):
            written = tidy(text[full.start : full.mentions[0].end]).casefold().split()
            for words in (full.words, written, [w for w in full.words if w not in _SMALL_WORDS]):
                if len(words) > 1:
                    spelled["".join(word[0] for word in words)].add(full)
            for mention in full.mentions:
                if bracket := _BRACKET.match(text, mention.end):
                    bracketed[bracket.end()] = full
    for short in groups:
        written_as = text[short.start : short.mentions[0].end]
        if len(short.words) != 1 or not written_as.isupper() or short.kind in _PARSERS:
            continue
        letters = short.words[0]
        before = bracketed.get(short.start)
        if before and re.match(".*?".join(map(re.escape, letters[:12])), "".join(before.words)):
            if before is not short:
                yield short, before
        elif len(options := [full for full in spelled[letters] if full.kind == short.kind]) == 1:
            yield short, options[0]


def _first_words(groups: Sequence[_Group], starts: list[int]) -> Iterator[tuple[_Group, _Group]]:
    """An organisation's first word, used later on its own, as "Halcyon" for "Halcyon Securities".

    Not where one sentence has both, which is how a parent and its subsidiary are told apart.
    """
    by_first = defaultdict(list)
    for group in groups:
        if len(group.words) > 1 and group.mentions[0].type.casefold() in ORGANISATIONS:
            by_first[group.words[0]].append(group)
    for short in groups:
        if len(short.words) == 1 and short.kind in ("other", "person"):
            options = by_first[short.words[0]]
            if len(options) == 1 and options[0].start < short.start:
                own, other = (
                    {bisect_right(starts, mention.start) for mention in group.mentions}
                    for group in (short, options[0])
                )
                if own.isdisjoint(other):
                    yield short, options[0]


def _entity(text: str, group: _Group, short_forms: Sequence[Mention]) -> Named:
    mentions = sorted([*group.mentions, *short_forms])
    kind = Counter(mention.type for mention in group.mentions).most_common(1)[0][0]
    spellings = Counter(_name(text, mention) for mention in group.mentions)
    label = max(spellings, key=lambda n: (not n.isupper(), spellings[n], len(n)))
    spans = tuple((mention.start, mention.end) for mention in mentions)
    if parse := _PARSERS.get(group.kind):
        value, datatype = parse(label) or (None, None)
        return Named(kind, label, spans, value=value, datatype=datatype)
    names = {label, *(tidy(text[start:end]) for start, end in spans)}
    if group.qualifier:
        names.add(f"{label}, {group.qualifier}")
    return Named(kind, label, spans, tuple(sorted(names)), group.qualifier)
