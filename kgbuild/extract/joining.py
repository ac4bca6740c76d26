"""Joins a document's mentions into entities: repeats, surnames, acronyms and short forms."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence

from kgbuild.english.literals import parse_date, parse_number
from kgbuild.english.names import kind_of, normalise, tidy
from kgbuild.english.places import place_label, qualifiers
from kgbuild.english.short_forms import Group, fuller_names
from kgbuild.records.analysis import Mention, Named, Sentence

_TITLE = re.compile(
    r"^(?:(?:mr|mrs|ms|miss|dr|prof|professor|sir|dame|rev|senator|president|general)\.? )+",
    re.IGNORECASE,
)
_PARSERS = {"date": parse_date, "number": parse_number}


def join_mentions(
    text: str,
    sentences: Sequence[Sentence],
    mentions: Sequence[Mention],
    listed_as: Callable[[str], Hashable] = lambda name: None,
) -> list[Named]:
    """`listed_as` gives the id under which an input graph lists an exact spelling, if it does."""
    names = {mention: _name(text, mention) for mention in mentions}
    groups = _by_name(text, _vote_on_types(names), listed_as)
    full_names = fuller_names(text, sentences, groups)
    extra: dict[Group, list[Mention]] = defaultdict(list)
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
) -> list[Group]:
    places = [mention for mention in names if kind_of(mention.type) == "place"]
    written = dict(zip(places, qualifiers(text, places), strict=True))
    # A place with no qualifier takes the one that its name last had, or else the first to come.
    latest = {names[m].casefold(): written[m] for m in reversed(places) if written[m]}
    listed = {name: listed_as(name) for name in set(names.values())}
    ids = {name.casefold(): listed[name] for name in sorted(listed) if listed[name]}
    groups: dict[Hashable, Group] = {}
    for mention, name in names.items():
        kind, qualifier = kind_of(mention.type), ""
        if kind == "place":
            qualifier = latest[name.casefold()] = written[mention] or latest.get(
                name.casefold(), ""
            )
        normal = normalise(name, kind)
        key = (kind, normal, qualifier.casefold(), listed[name] or ids.get(name.casefold()))
        groups.setdefault(key, Group(kind, normal.split(), qualifier)).mentions.append(mention)
    return list(groups.values())


def _entity(text: str, group: Group, short_forms: Sequence[Mention]) -> Named:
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
