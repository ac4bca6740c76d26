"""Joins what several pieces of evidence say of one fact's roles, dates and sums.

The result depends on the set of spells alone, never on their order or on how often each is said.
"""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import replace
from functools import reduce
from itertools import groupby
from typing import Any

from kgbuild.records.facts import Evidence, Spell, spells_from_json


def join_spells(spells: Iterable[Spell]) -> tuple[Spell, ...]:
    """The earliest first. Spells of one role are joined before those with no role find theirs."""
    joined, before = _spelt_alike(set(spells) - {Spell()}), 0
    while 1 < len(joined) != before:
        before, by_role = len(joined), defaultdict(set)
        for spell in joined:
            by_role[spell.role].add(spell)
        roleless = by_role.pop(None, set())
        joined = roleless.union(*map(_join_once, by_role.values()))
        if len(joined) == before:
            joined = _join_once(joined)
    return tuple(sorted(joined, key=lambda s: (s.start or s.date or s.end or "~", repr(s))))


def join_rows(rows: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    """Rows are a fact's key and then qualifiers as JSON, sorted by key. Gives one row a fact."""
    for key, group in groupby(rows, lambda row: row[:-1]):
        spells = join_spells(spell for row in group for spell in spells_from_json(row[-1]))
        yield *key, json.dumps([spell.to_json() for spell in spells])


def best_evidence(spell: Spell, evidence: Sequence[Evidence]) -> Evidence | None:
    """The first of those that say most of a spell."""
    if len(evidence) < 2:
        return next(iter(evidence), None)
    return max(evidence, key=lambda piece: share_said(spell, piece.qualifiers))


def share_said(spell: Spell, said: Iterable[Spell]) -> int:
    """How many of a spell's values one of `said` gives, while agreeing with it."""
    values = spell.to_json().keys()
    alike = (other for other in said if _agree(*map(folded, (spell, other))))
    return max((len(values & other.to_json().keys()) for other in alike), default=0)


def folded(spell: Spell) -> Spell:
    """A role in other capitals is the same role."""
    return replace(spell, role=spell.role.casefold()) if spell.role else spell


def _spelt_alike(spells: Set[Spell]) -> set[Spell]:
    """Of a role's spellings, the one with the earliest capitals wins, unless it is all capitals."""
    roles = sorted(
        {s.role for s in spells if s.role}, key=lambda r: (r.isupper() and len(r) > 6, r)
    )
    spelling = {role.casefold(): role for role in reversed(roles)}
    return {replace(s, role=spelling[s.role.casefold()]) if s.role else s for s in spells}


def _join_once(spells: Set[Spell]) -> set[Spell]:
    """Spells become one where they fit the same others, so one that could be either of two stays.

    Before that, a spell goes if another says all that it does.
    """
    kept = {
        a for a in spells if not any(a != b and _agree(a, b) and _both(a, b) == b for b in spells)
    }
    alike = defaultdict(list)
    for a in kept:
        fitting = (b for b in kept if a == b or (_agree(a, b) and not _interrupted(a, b, kept)))
        alike[frozenset(fitting)].append(a)
    return {reduce(_both, group) for group in alike.values()}


def _agree(a: Spell, b: Spell) -> bool:
    if a.role and b.role and a.role != b.role:
        return False
    if a.amount and b.amount:
        currencies = {a.amount.currency, b.amount.currency} - {None}
        if a.amount.value != b.amount.value or len(currencies) > 1:
            return False
    ordered = [(a.start, b.start), (a.end, b.end), (a.date, b.date)]
    ordered += [pair[::-1] for pair in ordered] + [(a.start, b.end), (b.start, a.end)]
    return not any(is_before(later, earlier) for earlier, later in ordered)


def is_before(one: str | None, other: str | None) -> bool:
    """Certainly so: 2019 is neither before nor after 2019-03."""
    return bool(one and other and one[: len(other)] < other[: len(one)])


def _interrupted(a: Spell, b: Spell, spells: Set[Spell]) -> bool:
    """Whether one has only a start, the other only an end, and the role starts or ends between."""
    first, last = (a, b) if a.start else (b, a)
    if first.end or last.start or not (first.start and last.end):
        return False
    roles = (None, a.role, b.role)
    days = (day for spell in spells if spell.role in roles for day in (spell.start, spell.end))
    return any(is_before(first.start, day) and is_before(day, last.end) for day in days)


def _both(a: Spell, b: Spell) -> Spell:
    """Of two that agree."""

    def exacter(one: str | None, other: str | None) -> str | None:
        return max(one or "", other or "") or None

    return Spell(
        a.role or b.role,
        exacter(a.start, b.start),
        exacter(a.end, b.end),
        a.ended or b.ended,
        exacter(a.date, b.date),
        a.amount if a.amount and a.amount.currency else b.amount or a.amount,
    )
