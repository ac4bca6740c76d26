"""The group stage: from scored pairs of mentions to the facts of a document's entities."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from kgbuild.english.names import coarse
from kgbuild.extract.references import Owner, owners
from kgbuild.extract.spells import SpellReader, keep_best, not_ended_by_their_cause
from kgbuild.ontology.terms import Property
from kgbuild.records.analysis import LITERAL_KINDS, Analysis, Entity, Finding, Pair, Span, Triple

_AS_GOOD = 1.5  # mentions within this many logits of the best pair state the fact as well
_DOUBT = 2.0  # a fact is at most this many logits likelier than the reference that it rests on


def group(analysis: Analysis, properties: Mapping[str, Property]) -> Analysis:
    """A fact's logit is that of its best pair of mentions."""
    followed = owners(analysis)
    entities = _with_references(analysis, followed)
    owner = {index: index for index in range(len(entities))}
    owner |= {participant: to.entity for participant, to in followed.items()}
    facts: dict[Triple, list[Pair]] = defaultdict(list)
    for pair in _not_misled(list(_within_reach(analysis, properties)), followed):
        one, other = pair.subject.entity, pair.object.entity
        if one in owner and other in owner and (owner[one] != owner[other] or one == other):
            for end in (one, other):
                if end in followed and pair.logit > followed[end].logit + _DOUBT:
                    pair = pair._replace(logit=followed[end].logit + _DOUBT)
            facts[owner[one], pair.channel, owner[other]].append(pair)
    read_spells = SpellReader(analysis, owner)
    order = {name: place for place, name in enumerate(properties)}
    findings = [
        finding
        for fact in sorted(facts, key=lambda fact: (fact[0], order[fact[1]], fact[2]))
        if entities[fact[0]].kind not in LITERAL_KINDS
        for finding in _findings(fact, facts[fact], properties[fact[1]], read_spells)
    ]
    findings = list(_without_rivals(findings, properties))
    findings = list(not_ended_by_their_cause(findings, facts, properties))
    relations = tuple(dict.fromkeys(finding.triple for finding in findings))
    return replace(analysis, entities=entities, findings=tuple(findings), relations=relations)


def _within_reach(analysis: Analysis, properties: Mapping[str, Property]) -> Iterator[Pair]:
    """The pairs on relations' channels. In all but one short paragraph, some keep to a sentence."""
    pairs = (pair for pair in analysis.scored if pair.channel in properties)
    if analysis.is_one_paragraph:
        return pairs
    local = {name for name, prop in properties.items() if prop.within_sentence}
    return (
        pair
        for pair in pairs
        if pair.channel not in local or pair.subject.sentence == pair.object.sentence
    )


def _not_misled(pairs: Sequence[Pair], followed: Mapping[int, Owner]) -> Iterator[Pair]:
    """A reference that has a relation most surely with its own supposed entity was followed
    wrongly, so its other pairs on that channel are left out.
    """
    to_itself: dict[tuple[str, int, int], float] = {}  # by channel, side and participant
    stands_for = {participant: to.entity for participant, to in followed.items()}
    for one, channel, other, logit in pairs:
        if stands_for.get(one.entity) == other.entity:
            keep_best(to_itself, (channel, 0, one.entity), logit)
        if stands_for.get(other.entity) == one.entity:
            keep_best(to_itself, (channel, 1, other.entity), logit)
    return (
        pair
        for pair in pairs
        if to_itself.get((pair.channel, 0, pair.subject.entity), pair.logit) <= pair.logit
        and to_itself.get((pair.channel, 1, pair.object.entity), pair.logit) <= pair.logit
    )


def _with_references(analysis: Analysis, followed: Mapping[int, Owner]) -> tuple[Entity, ...]:
    entities, participants = list(analysis.entities), analysis.participants
    references: dict[int, list[Span]] = defaultdict(list)
    for participant, (index, _) in sorted(followed.items()):
        entity, short = entities[index], participants[participant]
        if participant < len(entities):
            names = tuple(sorted({*entity.names, *short.names}))
            mentions = tuple(sorted(entity.mentions + short.mentions))
            own = (short.label,) if coarse(short.kind) == coarse(entity.kind) else ()
            former = entity.former_labels + own + short.former_labels
            entities[index] = replace(entity, mentions=mentions, names=names, former_labels=former)
            # It has no facts left, and must let go of its keys.
            entities[participant] = replace(short, label=entity.label, former_labels=())
        else:
            references[index] += short.mentions
    return tuple(
        replace(e, references=tuple(references[n])) if e.references or n in references else e
        for n, e in enumerate(entities)
    )


def _findings(
    fact: Triple, pairs: Sequence[Pair], prop: Property, read_spells: SpellReader
) -> Iterator[Finding]:
    """The nearest mentions that score well, then each other sentence that adds a qualifier."""
    top = max(pair.logit for pair in pairs)
    least = min(top - _AS_GOOD, max(top / 2, _AS_GOOD))
    ranked = sorted(
        pairs,
        key=lambda p: (
            p.logit < least,
            abs(p.subject.sentence - p.object.sentence),
            -p.logit,
            p.subject,
            p.object,
        ),
    )
    allowed = prop.qualifiers
    sentences: set[int] = set()
    for pair in ranked if allowed else ranked[:1]:
        sentence = pair.sentence
        if sentence not in sentences:
            spells = read_spells(fact, pair, allowed) if allowed else ()
            if spells or not sentences:
                words = pair.subject.span, pair.object.span
                logit = pair.logit if sentences else top
                yield Finding(*fact, max(words), spells, logit=logit, words=words)
            sentences.add(sentence)


def _without_rivals(
    findings: Sequence[Finding], properties: Mapping[str, Property]
) -> Iterator[Finding]:
    """Where a subject can have one object only, such as one father, the likeliest stays."""
    best = {(f.subject, f.relation): f.object for f in sorted(findings, key=lambda f: f.logit)}
    for finding in findings:
        prop = properties[finding.relation]
        if not prop.functional or best[finding.triple[:2]] == finding.object:
            yield finding
