"""Gives a fact the roles, dates and sums that its sentence ties to both of its ends."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from kgbuild.english.names import tidy
from kgbuild.english.sums import parse_sum
from kgbuild.english.times import time_at
from kgbuild.models.architecture import ENDED, SPELL, VALUE_CHANNELS
from kgbuild.ontology.terms import Property
from kgbuild.records.analysis import (
    LITERAL_KINDS,
    ROLE,
    Analysis,
    Finding,
    Pair,
    Slot,
    Span,
    SpellWords,
    Triple,
)
from kgbuild.records.facts import Amount, Spell

_LEAST = -0.5  # the logit that both ends must give a value
LEAST_FOR_RELATION = -2.0  # this channel only chooses among the facts of one pair
_MOST_SUPPORT = 3.0
LEAST_FOR_VALUE = _LEAST - _MOST_SUPPORT
_KINDS = {"role": None, "start": "date", "end": "date", "date": "date", "amount": "number"}


class _Value(NamedTuple):
    logit: float
    name: str
    span: Span


class SpellReader:
    def __init__(self, analysis: Analysis, owners: Mapping[int, int]) -> None:
        """`owners` has the entity of each participant that stands for one."""
        self._analysis = analysis
        self._values: dict[int, dict[Span, Slot]] = defaultdict(dict)  # by sentence
        self._to_entity: dict[tuple[Span, str, int], float] = {}
        self._to_span: dict[tuple[Span, str, Span], float] = {}
        named = {n for n, e in enumerate(analysis.entities) if e.kind not in LITERAL_KINDS}
        naming = {*VALUE_CHANNELS.values()}
        for one, channel, other, logit in analysis.scored:
            if channel in naming:
                self._values[one.sentence][one.span] = one
            if channel in (ENDED, SPELL):
                keep_best(self._to_span, (one.span, channel, other.span), logit)
            if one.entity not in named and other.entity in owners:
                keep_best(self._to_entity, (one.span, channel, owners[other.entity]), logit)

    def __call__(
        self, fact: Triple, pair: Pair, allowed: Collection[str]
    ) -> tuple[SpellWords, ...]:
        found = (self._value(slot, fact, allowed) for slot in self._values[pair.sentence].values())
        values = sorted(filter(None, found), reverse=True)
        # Each role opens a spell. With no role, each value of the commonest name does.
        names = [value.name for value in values]
        opener = "role" if "role" in names else max(names, key=names.count, default="")
        spells: list[dict[str, Any]] = [{opener: v.span} for v in values if v.name == opener]
        for value in (value for value in values if value.name != opener):
            scores = [self._together(value.span, spell[opener]) for spell in spells]
            for spell, score in zip(spells, scores, strict=True):
                if score > 0 or score == max(scores):
                    spell.setdefault(value.name, value.span)
        spells = sorted(spells, key=lambda spell: spell[opener]) or [{}]
        for spell in spells if "ended" in allowed else ():
            ended = self._to_span.get((pair.subject.span, ENDED, pair.object.span), -math.inf)
            if "role" in spell:
                ended = self._to_entity.get((spell["role"], ENDED, fact[0]), -math.inf)
            if ended > 0 or "end" in spell:
                spell["ended"] = True
        return tuple(SpellWords(**spell) for spell in spells if spell)

    def _value(self, slot: Slot, fact: Triple, allowed: Collection[str]) -> _Value | None:
        subject, relation, object_ = fact

        def scores(channel: str) -> list[float]:
            keys = ((slot.span, channel, end) for end in (subject, object_))
            return [self._to_entity.get(key, -math.inf) for key in keys]

        options = [
            _Value(min(scores(channel)), name, slot.span)
            for name, channel in VALUE_CHANNELS.items()
            if name in allowed and self._fits(slot, name)
        ]
        best = max(options, default=None)
        if not best or max(scores(relation)) < LEAST_FOR_RELATION:
            return None
        # The relation's channel also says that a value belongs here, whatever its name is.
        support = min(max(min(scores(relation)), 0), _MOST_SUPPORT)
        return best if best.logit + support > _LEAST else None

    def _fits(self, slot: Slot, name: str) -> bool:
        entities = self._analysis.entities
        if slot.entity < len(entities):
            return entities[slot.entity].kind == _KINDS[name]
        return (slot.type == ROLE) == (name == "role")

    def _together(self, one: Span, other: Span) -> float:
        keys = (one, SPELL, other), (other, SPELL, one)
        return sum(self._to_span.get(key, -10.0) for key in keys) / 2


def keep_best(table: dict[Any, float], key: object, logit: float) -> None:
    table[key] = max(logit, table.get(key, -math.inf))


def spell_of(analysis: Analysis, words: SpellWords) -> Spell:
    """A date or a sum that the words do not fix is left out."""
    start, end, date = (
        time_at(analysis.text, span, analysis.date) if span else None
        for span in (words.start, words.end, words.date)
    )
    role = tidy(analysis.words(words.role)) if words.role else None
    amount = parse_sum(analysis.words(words.amount)) if words.amount else None
    return Spell(role, start, end, words.ended, date, Amount(*amount) if amount else None)


def not_ended_by_their_cause(
    findings: Sequence[Finding],
    pairs: Mapping[Triple, Sequence[Pair]],
    properties: Mapping[str, Property],
) -> Iterator[Finding]:
    """The sentence that completes a purchase begins an ownership, which only another date ends."""
    by_iri = {prop.iri: prop for prop in properties.values()}
    days = {spell.date for finding in findings for spell in finding.spells}
    begun = set()
    caused = {
        name: [(iri, _inverses(iri, by_iri)) for iri in event.parents & by_iri.keys()]
        for name, event in properties.items()
        if "date" in event.qualifiers
    }
    for (subject, relation, object_), scored in pairs.items():
        for iri, turned in caused.get(relation, ()):
            for sentence in {pair.sentence for pair in scored if pair.logit > 0}:
                begun.add((subject, iri, object_, sentence))
                begun |= {(object_, inverse, subject, sentence) for inverse in turned}
    for finding in findings:
        fact = finding.subject, properties[finding.relation].iri, finding.object
        own = (p for p in pairs[finding.triple] if (p.subject.span, p.object.span) == finding.words)
        if finding.spells and (*fact, next(own).sentence) in begun:
            spells = (
                spell._replace(end=None, ended=False) if spell.end in (None, *days) else spell
                for spell in finding.spells
            )
            finding = replace(finding, spells=tuple(filter(any, spells)))
        yield finding


def _inverses(iri: str, by_iri: Mapping[str, Property]) -> frozenset[str]:
    return by_iri[iri].inverses | {prop.iri for prop in by_iri.values() if iri in prop.inverses}
