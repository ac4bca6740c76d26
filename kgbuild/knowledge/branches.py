"""K-BERT's knowledge query: which of a node's facts to read beside the text."""

from collections import Counter
from collections.abc import Mapping

from kgbuild.english.spelling import key_of
from kgbuild.knowledge.index import KnowledgeIndex, Verb
from kgbuild.records.analysis import Branch

MOST_BRANCHES = 6
_MOST_WITH_TARGETS = 4  # the scorer may hide these, so some room is kept for the others
_LONGEST_LITERAL = 40

Twig = tuple[str, int | None, str]  # the words, the node at the end, and that end's key


def ranked_facts(index: KnowledgeIndex, node: int) -> tuple[Twig, ...]:
    """A node's facts, the most telling first, whatever the document.

    Its class leads. Then each predicate has one turn before any has a second, and those with few
    objects go first: a town's country says more than one of its twenty twin towns.
    """
    profile = index.profile(node)
    facts: list[tuple[Verb, str, int | None]] = [
        (verb, label, end)
        for verb, end in profile.edges
        if end != node and (label := index.readable(end) if verb.gives_class else index.label(end))
    ]
    facts += [(verb, v, None) for verb, v in profile.literals if 0 < len(v) <= _LONGEST_LITERAL]
    sizes = Counter(verb for verb, _, _ in facts)
    turns: Counter[Verb] = Counter()
    ranked = []
    for verb, label, end in sorted(facts, key=lambda fact: fact[:2]):
        rank = (turns[verb], not verb.gives_class, end is None, sizes[verb], verb.label, label)
        turns[verb] += 1
        key = key_of(label) if end else _literal_key(label)
        ranked.append((rank, (f"{verb.label} {label}", end, key)))
    return tuple(twig for _, twig in sorted(ranked, key=lambda pair: pair[0]))


def choose_branches(
    facts: tuple[Twig, ...], own: int, by_node: Mapping[int, int], by_key: Mapping[str, int]
) -> tuple[Branch, ...]:
    """Facts that point at another of the document's entities come first."""
    pointing: dict[str, Branch] = {}
    others: dict[str, Branch] = {}
    for text, end, key in facts:
        target = by_node[end] if end is not None and end in by_node else by_key.get(key)
        if target is not None and target != own:
            pointing.setdefault(text, Branch(text, target))
        elif len(others) < MOST_BRANCHES:
            others.setdefault(text, Branch(text))
    room = max(_MOST_WITH_TARGETS, MOST_BRANCHES - len(others))
    return (*list(pointing.values())[:room], *others.values())[:MOST_BRANCHES]


def value_keys(value: str) -> tuple[str, str]:
    """The keys under which a date or number of the document meets one of the graph."""
    return key_of(value), _literal_key(value)


def _literal_key(value: str) -> str:
    """Dates meet by year, so "born 1815-12-10" points at a text's "December 1815"."""
    return value[:4] if value[:4].isdigit() and value[4:5] == "-" else key_of(value)
