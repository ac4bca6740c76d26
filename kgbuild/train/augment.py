"""Varies labelled documents, so that a model learns from the wording and not from the names."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from random import Random

from kgbuild.records.analysis import Analysis, Branch, Entity, Mention, Span, SpellWords

_WORD = re.compile(r"[^\W\d_]{3,}")
_ACRONYM = 4  # letters, at most
_ONSETS = "b br c ch d dr f g gr h j k l m n p pr qu r s sh st t th tr v w x z".split()
_RHYMES = "a al an ar ax e el en er ex i ia il in is o ol on or u um ur y".split()


class Renamer:
    """Swaps the words that occur only in names for others from names of the same type.

    `names` may add pools by entity type, pools of words that swap only among themselves (under
    `groups`: given names of one sex, say), and words that never change (under `keep`).
    """

    def __init__(self, documents: Iterable[Analysis], names: Mapping[str, list]) -> None:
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

    def __call__(self, document: Analysis, random: Random, invented: float = 0) -> Analysis:
        swaps: dict[str, str] = {}
        edits = []
        done = 0
        for start, end, kind in document.mentions:
            for match in _WORD.finditer(document.text, max(start, done), end):
                word = match[0]
                pool = self._groups.get(word) or self._pools.get(kind)
                key = word.lower()
                if key not in swaps and pool and key not in self._common:
                    made_up = word not in self._groups and random.random() < invented
                    swaps[key] = _invent(random) if made_up else random.choice(pool)
                if key in swaps:
                    edits.append((match.start(), match.end(), _cased(swaps[key], word)))
            done = max(done, end)
        return _edit(document, edits)


def _invent(random: Random) -> str:
    return "".join(
        random.choice(_ONSETS) + random.choice(_RHYMES) for _ in range(random.randint(2, 3))
    )


def _cased(word: str, like: str) -> str:
    if like.isupper():
        return (word if len(like) > _ACRONYM else word[: len(like) + 1]).upper()
    return word.lower() if like.islower() else word[0].upper() + word[1:]


def _moved(document: Analysis, move: Callable[[int], int], first_entity: int = 0) -> Analysis:
    def moved(span: Span) -> Span:
        return move(span[0]), move(span[1])

    entities = (
        replace(
            e, mentions=tuple(map(moved, e.mentions)), references=tuple(map(moved, e.references))
        )
        for e in document.entities
    )
    findings = (
        replace(
            f,
            subject=f.subject + first_entity,
            object=f.object + first_entity,
            stated_at=f.stated_at and moved(f.stated_at),
            spells=tuple(
                SpellWords._make([*(span and moved(span) for span in s[:-1]), s.ended])
                for s in f.spells
            ),
        )
        for f in document.findings
    )
    return replace(
        document,
        entities=tuple(entities),
        relations=tuple((s + first_entity, p, o + first_entity) for s, p, o in document.relations),
        cues=tuple(Mention(*moved(cue[:2]), cue.type) for cue in document.cues),
        findings=tuple(findings),
        passed_over=frozenset(map(moved, document.passed_over)),
    )


def _edit(document: Analysis, edits: Sequence[tuple[int, int, str]]) -> Analysis:
    starts = [start for start, _, _ in edits]
    growth = [0, *accumulate(len(new) - (end - start) for start, end, new in edits)]

    def move(offset: int) -> int:
        before = bisect_left(starts, offset)
        if before and offset < edits[before - 1][1]:
            start, _, new = edits[before - 1]
            return min(offset, start + len(new)) + growth[before - 1]
        return offset + growth[before]

    text = document.text
    for start, end, new in reversed(edits):
        text = text[:start] + new + text[end:]
    return replace(_moved(document, move), text=text)


def in_case(document: Analysis, change: Callable[[str], str]) -> Analysis:
    text = change(document.text)
    return replace(document, text=text) if len(text) == len(document.text) else document


def join(documents: Sequence[Analysis]) -> Analysis:
    """One document after another, so that a text's length says nothing about its style.

    One that shares a name with an earlier one is left out: the pair could not be called unrelated.
    """
    whole = documents[0]
    for document in documents[1:]:
        if _names(whole) & _names(document):
            continue
        more = _moved(document, (len(whole.text) + 1).__add__, len(whole.entities))
        whole = replace(
            whole,
            text=f"{whole.text} {more.text}",
            entities=(*whole.entities, *(replace(e, branches=()) for e in more.entities)),
            relations=whole.relations + more.relations,
            cues=whole.cues + more.cues,
            findings=whole.findings + more.findings,
            coverage={
                name: min(whole.covers(name), document.covers(name))
                for name in {*whole.coverage, *document.coverage}
            },
        )
    return whole


def _names(document: Analysis) -> set[str]:
    return {document.text[start:end] for start, end, _ in document.mentions}


def vary_knowledge(
    document: Analysis,
    random: Random,
    share: float,
    wrong_links: float,
    others: Sequence[tuple[Branch, ...]],
) -> Analysis:
    """Keep the knowledge of a share of documents, and give a few entities somebody else's."""
    keep = random.random() < share

    def vary(entity: Entity) -> Entity:
        if not keep:
            return replace(entity, branches=())
        if entity.branches and random.random() < wrong_links:
            return replace(entity, branches=tuple(Branch(b.text) for b in random.choice(others)))
        return entity

    return replace(document, entities=tuple(map(vary, document.entities)))
