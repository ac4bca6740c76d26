"""Varies labelled documents, so that a model learns from the wording and not from the names."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from random import Random

from kgbuild.labelled.document import Labelled
from kgbuild.records.analysis import Branch, Entity

_WORD = re.compile(r"[^\W\d_]{3,}")
_ONSETS = "b br c ch d dr f g gr h j k l m n p pr qu r s sh st t th tr v w x z".split()
_RHYMES = "a al an ar ax e el en er ex i ia il in is o ol on or u um ur y".split()


class Renamer:
    """Swaps the words that occur only in names for others from names of the same type.

    `names` may add pools by entity type, pools of words that swap only among themselves (under
    `groups`: given names of one sex, say), and words that never change (under `keep`).
    """

    def __init__(self, documents: Iterable[Labelled], names: Mapping[str, list]) -> None:
        common = {word.lower() for word in names.get("keep", [])}
        found: dict[str, set[str]] = defaultdict(set)
        for document in documents:
            done = 0
            for start, end, kind in document.mentions:
                common.update(w.lower() for w in _WORD.findall(document.text, done, start))
                found[kind].update(_WORD.findall(document.text, start, end))
                done = max(done, end)
            common.update(w.lower() for w in _WORD.findall(document.text, done))
        self._common = common
        self._groups = {word: group for group in names.get("groups", []) for word in group}
        self._pools = {
            kind: names.get(kind) or sorted(w for w in words if w.lower() not in common)
            for kind, words in found.items()
            if not names or kind in names
        }

    def __call__(self, document: Labelled, random: Random, invented: float = 0) -> Labelled:
        swaps: dict[str, str] = {}
        edits = []
        done = 0
        for start, end, kind in document.mentions:
            for match in _WORD.finditer(document.text, max(start, done), end):
                word = match[0]
                pool = self._groups.get(word) or self._pools.get(kind)
                if word not in swaps and pool and word.lower() not in self._common:
                    made_up = word not in self._groups and random.random() < invented
                    swaps[word] = _cased(_invent(random) if made_up else random.choice(pool), word)
                if word in swaps:
                    edits.append((match.start(), match.end(), swaps[word]))
            done = max(done, end)
        return _edit(document, edits)


def _invent(random: Random) -> str:
    return "".join(
        random.choice(_ONSETS) + random.choice(_RHYMES) for _ in range(random.randint(2, 3))
    )


def _cased(word: str, like: str) -> str:
    if like.isupper():
        return word[: len(like) + 1].upper()
    return word.lower() if like.islower() else word[0].upper() + word[1:]


def _moved(entity: Entity, move: Callable[[int], int]) -> Entity:
    return replace(entity, mentions=tuple((move(s), move(e)) for s, e in entity.mentions))


def _edit(document: Labelled, edits: Sequence[tuple[int, int, str]]) -> Labelled:
    def move(offset: int) -> int:
        return offset + sum(
            len(new) - (end - start) if end <= offset else min(0, start + len(new) - offset)
            for start, end, new in edits
            if start < offset
        )

    text = document.text
    for start, end, new in reversed(edits):
        text = text[:start] + new + text[end:]
    return replace(document, text=text, entities=tuple(_moved(e, move) for e in document.entities))


def in_capitals(document: Labelled) -> Labelled:
    text = document.text.upper()
    return replace(document, text=text) if len(text) == len(document.text) else document


def join(documents: Sequence[Labelled]) -> Labelled:
    """One document after another, so that a text's length says nothing about its style.

    One that shares a name with an earlier one is left out: the pair could not be called unrelated.
    """
    whole = documents[0]
    for document in documents[1:]:
        if _names(whole) & _names(document):
            continue
        shift, base = len(whole.text) + 1, len(whole.entities)
        entities = [_moved(entity, shift.__add__) for entity in document.entities]
        whole = replace(
            whole,
            text=f"{whole.text} {document.text}",
            entities=(*whole.entities, *(replace(e, branches=()) for e in entities)),
            relations=(
                *whole.relations,
                *((s + base, p, o + base) for s, p, o in document.relations),
            ),
            coverage={
                name: min(whole.covers(name), document.covers(name))
                for name in {*whole.coverage, *document.coverage}
            },
        )
    return whole


def _names(document: Labelled) -> set[str]:
    return {document.text[start:end] for start, end, _ in document.mentions}


def vary_knowledge(
    document: Labelled,
    random: Random,
    share: float,
    wrong_links: float,
    others: Sequence[tuple[Branch, ...]],
) -> Labelled:
    """Keep the knowledge of a share of documents, and give a few entities somebody else's."""
    keep = random.random() < share

    def vary(entity: Entity) -> Entity:
        if not keep:
            return replace(entity, branches=())
        if entity.branches and random.random() < wrong_links:
            return replace(entity, branches=tuple(Branch(b.text) for b in random.choice(others)))
        return entity

    return replace(document, entities=tuple(map(vary, document.entities)))
