"""Joins a document's mentions into entities: repeats, surnames, acronyms and short forms."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from kgbuild.english.alike import Spelling
from kgbuild.english.bodies import owned_names
from kgbuild.english.families import completed_names
from kgbuild.english.former_names import renamed
from kgbuild.english.legal_forms import legal_form, telling_forms, without_registrars_tag
from kgbuild.english.literals import parse_date, parse_number
from kgbuild.english.names import coarse, normalise, tidy, without_title
from kgbuild.english.personal_names import familiar_name, personal_names, telling_titles
from kgbuild.english.places import place_label, surroundings
from kgbuild.english.same_person import NUMERALS, variants
from kgbuild.english.short_forms import fuller_names
from kgbuild.records.analysis import Entity, Kinds, Mention, Sentence

_PARSERS: dict[str, Callable[[str], tuple[str, str] | None]] = {
    "date": parse_date,
    "number": parse_number,
}


@dataclass
class _Joined:
    """A spelling, and what has been joined to it."""

    label: str
    others: list[Mention] = field(default_factory=list)
    former_labels: set[str] = field(default_factory=set)


def join_mentions(
    text: str,
    sentences: Sequence[Sentence],
    mentions: Sequence[Mention],
    kinds: Kinds,
    listed_as: Callable[[str], Hashable] = lambda name: None,
) -> list[Entity]:
    """`listed_as` gives the id under which an input graph lists an exact spelling, if it does."""
    plain = _vote_on_types({mention: _name(text, mention, kinds) for mention in mentions}, kinds)
    names = _whole_names(text, plain, kinds, listed_as)
    starts = [sentence.start for sentence in sentences]
    groups = _by_name(text, starts, names, kinds, listed_as)
    full_names = fuller_names(text, sentences, groups, kinds)
    kept = [group for group in groups if group not in full_names or full_names[group] in full_names]
    joined = {group: _Joined(label) for group, label in _labels(kept, names).items()}
    for short in set(groups).difference(kept):
        joined[full_names[short]].others += short.mentions
    for group, found in joined.items():
        found.former_labels = _former_labels(group, found.others, plain, names)
    _unite(joined, list(renamed(text, kept)), listed_as)
    _unite(joined, list(variants(text, list(joined), starts)), listed_as)
    return [_entity(text, group, found, names, kinds) for group, found in joined.items()]


def _former_labels(
    group: Spelling,
    others: Sequence[Mention],
    plain: Mapping[Mention, str],
    names: Mapping[Mention, str],
) -> set[str]:
    """Earlier versions took each `plain` name as it stood."""
    former = {plain[m] for m in (*group.mentions, *others) if plain[m] != names[m]}
    if group.title and len(group.words) == 1:
        former.add(plain[group.mentions[0]])
    if group.kind == "person" and (former or NUMERALS.intersection(group.words[2:])):
        # Nor could they find the surname in "Ann Lee, Ph.D." or "John Lee III".
        former |= {plain[mention] for mention in others if " " not in plain[mention]}
    return former


def _unite(
    joined: dict[Spelling, _Joined],
    pairs: Sequence[tuple[Spelling, Spelling]],
    listed_as: Callable[[str], Hashable],
) -> None:
    """Move each pair's first into its second, unless an input graph lists it on its own."""
    for other, main in pairs:
        if listed_as(joined[other].label) in (None, listed_as(joined[main].label)):
            gone = joined.pop(other)
            joined[main].others += other.mentions + gone.others
            joined[main].former_labels |= {gone.label, *gone.former_labels}


def _whole_names(
    text: str, plain: Mapping[Mention, str], kinds: Kinds, listed_as: Callable[[str], Hashable]
) -> dict[Mention, str]:
    """Each name without its titles, and with the surname or owner that the text leaves unsaid."""
    people, places, bodies = (
        {mention: name for mention, name in plain.items() if kinds[mention.type] == kind}
        for kind in ("person", "place", "organisation")
    )
    people = personal_names(people)
    whole = people | completed_names(text, people)
    whole |= {mention: without_registrars_tag(name) for mention, name in bodies.items()}
    whole |= owned_names(text, bodies, places)
    return {
        mention: whole[mention]
        if whole.get(mention, name) != name and not listed_as(name)
        else name
        for mention, name in plain.items()
    }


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
    voted, winners = {}, {name: max(some, key=some.__getitem__) for name, some in votes.items()}
    for mention, name in names.items():
        winner = winners[name]
        if winner != mention.type:
            alike = coarse(kinds[winner]) == coarse(kinds[mention.type])
            if alike or (votes[name][winner] > votes[name][mention.type] and name not in surnames):
                mention = mention._replace(type=winner)
        voted[mention] = name
    return voted


def _by_name(
    text: str,
    starts: Sequence[int],
    names: dict[Mention, str],
    kinds: Kinds,
    listed_as: Callable[[str], Hashable],
) -> list[Spelling]:
    places = [mention for mention in names if kinds[mention.type] == "place"]
    written = dict(zip(places, surroundings(text, places), strict=True))
    # A bare town lies where its name last did, or else where it first will.
    latest = {names[m].casefold(): written[m] for m in reversed(places) if written[m]}
    listed = {name: listed_as(name) for name in set(names.values())}
    ids = {name.casefold(): listed[name] for name in sorted(listed) if listed[name]}
    titles = telling_titles(text, {m: n for m, n in names.items() if kinds[m.type] == "person"})
    forms = telling_forms(
        {m: n for m, n in names.items() if kinds[m.type] == "organisation"}, starts
    )
    groups: dict[Hashable, Spelling] = {}
    for mention, name in names.items():
        kind, within = coarse(kinds[mention.type]), ""
        if kind == "place":
            within = latest[name.casefold()] = written[mention] or latest.get(name.casefold(), "")
        normal = normalise(name, kind)
        marks = titles.get(mention, ""), forms.get(mention, "")
        key = (kind, normal, within.casefold(), marks, listed[name] or ids.get(name.casefold()))
        group = groups.setdefault(key, Spelling(kind, normal.split(), within, *marks))
        group.mentions.append(mention)
    return list(groups.values())


def _labels(groups: Sequence[Spelling], names: Mapping[Mention, str]) -> dict[Spelling, str]:
    """The commonest spelling. "Mr" stays only where a surname alone would name someone else too."""
    surnames = Counter(g.words[-1] for g in groups if g.kind == "person" and g.words)
    labels = {}
    for group in groups:
        spellings = Counter(names[mention] for mention in group.mentions)
        telling = (name for name in spellings if not group.form or legal_form(name))
        label = max(telling, key=lambda n: (not n.isupper(), spellings[n], len(n)))
        titled = group.title and (group.title == "Mrs" or surnames[group.words[-1]] > 1)
        labels[group] = f"{group.title} {label}" if titled else label
    return labels


def _entity(
    text: str, group: Spelling, joined: _Joined, names: Mapping[Mention, str], kinds: Kinds
) -> Entity:
    label, mentions = joined.label, sorted([*group.mentions, *joined.others])
    types = [mention.type for mention in group.mentions]
    kind = max(dict.fromkeys(types), key=types.count)
    spans = tuple((mention.start, mention.end) for mention in mentions)
    entity = partial(Entity, kind, spans, label=label, kind=kinds[kind])
    if parse := _PARSERS.get(group.kind):
        value, datatype = parse(label) or (None, None)
        return entity(value=value, datatype=datatype)
    written = {label, *(tidy(text[start:end]) for start, end in spans)}
    if group.kind == "person":
        written |= {
            *filter(None, map(familiar_name, written)),
            *(names[m] for m in joined.others if " " in names[m]),
        }
    if group.within:
        written.add(f"{label}, {group.within}")
    return entity(
        names=tuple(sorted(written)),
        within=group.within,
        former_labels=tuple(sorted(joined.former_labels)),
    )
