"""Makes entities for the tools that link mentions.

A relation is drawn once, between two mentions. Were each mention an entity, every other pair of
the same two names would be taught as a negative.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from kgbuild.english.names import tidy
from kgbuild.labelled.formats.checks import Notes
from kgbuild.records.analysis import Analysis, Entity, Span

_PRONOUNS = frozenset(
    "i me my we us our you your he him his she her it its they them their this that these those"
    " who whose which".split()
)


class Marked(NamedTuple):
    span: Span
    type: str
    words: str


def name_key(words: str) -> str:
    """Equal for repeats of a name, whatever their case and spacing."""
    return tidy(words).casefold()


def entity_of(mentions: Sequence[Marked]) -> Entity:
    kind = Counter(mention.type for mention in mentions).most_common(1)[0][0]
    return Entity(kind, tuple(sorted({mention.span for mention in mentions})))


def _repeats(mentions: Mapping[str, Marked]) -> Iterable[list[str]]:
    repeats = defaultdict(list)
    for key, mention in mentions.items():
        name = name_key(mention.words)
        acronym = len(name) > 1 and mention.words.isupper()  # "US", "WHO"
        # One "she" need not be another.
        identity = mention.span if name in _PRONOUNS and not acronym else name
        repeats[identity, mention.type].append(key)
    return repeats.values()


def link(
    name: str,
    text: str,
    mentions: Mapping[str, Marked],
    links: Iterable[tuple[str, str, str]],
    notes: Notes,
    equivalents: Iterable[Sequence[str]] = (),
) -> Analysis:
    """The document, from mentions by id and relations between those ids. Entities in text order."""
    groups = {key: frozenset([key]) for key in mentions}
    for same in (*_repeats(mentions), *equivalents):
        joined = frozenset[str]().union(*(groups[key] for key in same))
        groups.update(dict.fromkeys(joined, joined))
    members: dict[frozenset[str], list[Marked]] = defaultdict(list)
    for key in sorted(mentions, key=mentions.__getitem__):
        members[groups[key]].append(mentions[key])
    index = {group: number for number, group in enumerate(members)}
    relations = sorted({(index[groups[s]], p, index[groups[o]]) for s, p, o in links})
    notes["relations that join two mentions of one entity"] += sum(s == o for s, _, o in relations)
    return Analysis(name, text, tuple(map(entity_of, members.values())), tuple(relations))
