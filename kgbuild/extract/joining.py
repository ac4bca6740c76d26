"""Joins a document's mentions into entities: repeats, surnames, acronyms and short forms."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace

from kgbuild.english.literals import parse_date, parse_number
from kgbuild.english.names import coarse, normalise, tidy, without_title
from kgbuild.english.places import place_label, surroundings
from kgbuild.english.short_forms import Spelling, fuller_names
from kgbuild.records.analysis import Entity, Kinds, Mention, Sentence

_PARSERS = {"date": parse_date, "number": parse_number}


def join_mentions(
    text: str,
    sentences: Sequence[Sentence],
    mentions: Sequence[Mention],
    kinds: Kinds,
    listed_as: Callable[[str], Hashable] = lambda name: None,
) -> list[Entity]:
    """`listed_as` gives the id under which an input graph lists an exact spelling, if it does."""
    names = {mention: _name(text, mention, kinds) for mention in mentions}
    groups = _by_name(text, _vote_on_types(names, kinds), kinds, listed_as)
    full_names = fuller_names(text, sentences, groups, kinds)
    extra: dict[Spelling, list[Mention]] = defaultdict(list)
    kept = [group for group in groups if group not in full_names or full_names[group] in full_names]
    for short in set(groups).difference(kept):
        extra[full_names[short]] += short.mentions
    return [_entity(text, group, extra[group], kinds) for group in kept]


def _name(text: str, mention: Mention, kinds: Kinds) -> str:
    name = tidy(text[mention.start : mention.end])
    kind = kinds[mention.type]
    if kind == "person":
        return without_title(name)
    return place_label(name) if kind == "place" else name


def _vote_on_types(names: dict[Mention, str], kinds: Kinds) -> dict[Mention, str]:
    """One spelling keeps one type, unless it is also a surname here, as "Washington" can be."""
    votes: dict[str, Counter[str]] = defaultdict(Counter)
    surnames = set()
    for mention, name in names.items():
        votes[name][mention.type] += 1
        if " " in name and kinds[mention.type] == "person":
            surnames.add(name.split()[-1])
    voted = {}
    for mention, name in names.items():
        [(winner, most)] = votes[name].most_common(1)
        alike = coarse(kinds[winner]) == coarse(kinds[mention.type])
        outvoted = alike or (most > votes[name][mention.type] and name not in surnames)
        voted[mention._replace(type=winner) if outvoted else mention] = name
    return voted


def _by_name(
    text: str, names: dict[Mention, str], kinds: Kinds, listed_as: Callable[[str], Hashable]
) -> list[Spelling]:
    places = [mention for mention in names if kinds[mention.type] == "place"]
    written = dict(zip(places, surroundings(text, places), strict=True))
    # A bare town lies where its name last did, or else where it first will.
    latest = {names[m].casefold(): written[m] for m in reversed(places) if written[m]}
    listed = {name: listed_as(name) for name in set(names.values())}
    ids = {name.casefold(): listed[name] for name in sorted(listed) if listed[name]}
    groups: dict[Hashable, Spelling] = {}
    for mention, name in names.items():
        kind, within = coarse(kinds[mention.type]), ""
        if kind == "place":
            within = latest[name.casefold()] = written[mention] or latest.get(name.casefold(), "")
        normal = normalise(name, kind)
        key = (kind, normal, within.casefold(), listed[name] or ids.get(name.casefold()))
        groups.setdefault(key, Spelling(kind, normal.split(), within)).mentions.append(mention)
    return list(groups.values())


def _entity(text: str, group: Spelling, short_forms: Sequence[Mention], kinds: Kinds) -> Entity:
    mentions = sorted([*group.mentions, *short_forms])
    kind = Counter(mention.type for mention in group.mentions).most_common(1)[0][0]
    spellings = Counter(_name(text, mention, kinds) for mention in group.mentions)
    label = max(spellings, key=lambda n: (not n.isupper(), spellings[n], len(n)))
    spans = tuple((mention.start, mention.end) for mention in mentions)
    entity = Entity(kind, spans, label=label, kind=kinds[kind])
    if parse := _PARSERS.get(group.kind):
        value, datatype = parse(label) or (None, None)
        return replace(entity, value=value, datatype=datatype)
    names = {label, *(tidy(text[start:end]) for start, end in spans)}
    if group.within:
        names.add(f"{label}, {group.within}")
    return replace(entity, names=tuple(sorted(names)), within=group.within)
