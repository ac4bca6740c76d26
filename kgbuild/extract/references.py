"""Decides which entity each reference and each defined short name stands for."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from kgbuild.english import references as english
from kgbuild.english.same_person import SOON
from kgbuild.models.architecture import SAME
from kgbuild.records.analysis import REFERENCE, Analysis, Span

_LEAST = 0.0  # the logit from which a reference is followed; the tuning set chose it
LEAST_VOTE = -3.0  # under which one use of a term says next to nothing of what it means
_SURE = 8.0
_DEFINITION = 20  # a term's definition counts as this many of its uses


class Owner(NamedTuple):
    entity: int
    logit: float


def owners(analysis: Analysis) -> dict[int, Owner]:
    """For each participant that stands for an entity other than itself."""
    options: dict[int, dict[int, float]] = defaultdict(dict)
    for one, channel, other, logit in analysis.scored:
        if channel == SAME and other.entity < len(analysis.entities):
            kind = analysis.entities[other.entity].kind
            if english.can_stand_for(analysis.words(one.span), kind):
                scores = options[one.entity]
                scores[other.entity] = max(logit, scores.get(other.entity, -math.inf))
    defined = dict(_definitions(analysis))
    for participant, entity in defined.items():
        if entity is not None:
            options[participant] = {entity: _SURE}
    found = {
        participant: Owner(*max(scores.items(), key=lambda option: option[1]))
        for participant, scores in options.items()
    }
    terms = _terms(analysis)
    votes: dict[str, Counter[int]] = defaultdict(Counter)
    for participant, term in terms.items():
        for entity, logit in options[participant].items():
            weight = _DEFINITION if participant in defined else 1
            votes[term][entity] += weight * (1 + math.tanh(logit / 2)) / 2  # type: ignore[assignment]
    for participant, term in terms.items():
        own = found.get(participant)
        # "We" is whoever speaks, so the rest of the document counts only where its passage fails.
        if votes[term] and not (term == "we" and own and own.logit > _LEAST):
            [(entity, weight)] = votes[term].most_common(1)
            if term != "we" or _is_subject(analysis, entity):
                found[participant] = Owner(entity, min(_SURE, math.log(2 * weight) * 2))
    followed = {
        participant: owner
        for participant, owner in found.items()
        if owner.logit > _LEAST and _refers(analysis, participant, owner, participant in defined)
    }
    return {
        participant: followed.get(owner.entity, owner)._replace(logit=owner.logit)
        for participant, owner in followed.items()
        if followed.get(owner.entity, owner).entity not in followed
    }


def _refers(analysis: Analysis, participant: int, owner: Owner, defined: bool) -> bool:
    """A name gives way only to a longer one, which brackets or its own words tie it to.

    One that stood alone for long is no short form of a later name, such as that of its division.
    """
    entities = analysis.entities
    if participant >= len(entities):
        return analysis.cues[participant - len(entities)].type == REFERENCE
    short, full = entities[participant], entities[owner.entity]
    if short.link or len(short.label) >= len(full.label):
        return False
    in_time = full.mentions[0][0] < short.mentions[0][0] + SOON
    return defined or (
        in_time and short.kind == full.kind != "place" and english.shortens(short.label, full.label)
    )


def _is_subject(analysis: Analysis, entity: int) -> bool:
    """Whether the document's title, or its subject field, is this entity's name."""
    return analysis.entities[entity].mentions[0] == analysis.sentences[0][:2]


def _terms(analysis: Analysis) -> dict[int, str]:
    """The references that mean one thing throughout a document."""
    terms = {}
    for participant, cue in enumerate(analysis.cues, len(analysis.entities)):
        words = analysis.words(cue)
        if cue.type == REFERENCE and english.is_first_plural(words):
            terms[participant] = "we"
        elif cue.type == REFERENCE and words[0].isupper() and not english.is_pronoun(words):
            terms[participant] = " ".join(words.casefold().split())
    return terms


def _definitions(analysis: Analysis) -> Iterator[tuple[int, int | None]]:
    """Each participant that brackets define, with the entity that they plainly follow, if any."""
    names: list[tuple[Span, int]] = sorted(
        (span, index)
        for index, entity in enumerate(analysis.entities)
        if entity.kind in ("person", "organisation")
        for span in entity.mentions
    )
    firsts = [
        *(entity.mentions[0] for entity in analysis.entities),
        *(c[:2] for c in analysis.cues),
    ]
    for index, term in enumerate(firsts):
        if english.is_defined_at(analysis.text, term):
            place = bisect_right(names, term[0] - 1, key=lambda name: name[0][0]) - 1
            plain = place >= 0 and english.defines(analysis.text, names[place][0], term)
            yield index, names[place][1] if plain else None
