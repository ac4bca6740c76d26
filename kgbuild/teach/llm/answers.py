"""Turns an answer into labels. Only words that are found in the passage become spans."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from pydantic import BaseModel, ValidationError

from kgbuild.english.references import is_pronoun
from kgbuild.records.analysis import (
    QUALIFIERS,
    REFERENCE,
    Analysis,
    Entity,
    Finding,
    Span,
    SpellWords,
)
from kgbuild.teach.llm.endpoint import Unusable
from kgbuild.teach.llm.quotes import found, plain, touches
from kgbuild.teach.llm.syllabus import Syllabus

_IN_DOUBT = 0.5  # a relation's coverage in a passage where one of its facts could not be placed
_THINKING = re.compile(r"\A.*</think>", re.S)


class _Entity(BaseModel):
    names: list[str]
    type: str


class _Fact(BaseModel, coerce_numbers_to_str=True):
    subject: str
    relation: str
    object: str
    quote: str | None = None
    role: str | None = None
    start: str | None = None
    end: str | None = None
    date: str | None = None
    amount: str | None = None
    ended: bool | None = None


class Answer(BaseModel):
    entities: list[_Entity]
    facts: list[_Fact]


def parse_answer(content: str) -> Answer:
    """Servers that do not enforce the schema may wrap the object in a code fence or in thoughts."""
    content = _THINKING.sub("", content)
    try:
        return Answer.model_validate_json(content[content.find("{") : content.rfind("}") + 1])
    except ValidationError:
        raise Unusable(f"the answer does not follow the schema ({content[:80]!r})") from None


def labelled(
    passage: Analysis, answer: Answer, syllabus: Syllabus, counts: Counter[str]
) -> Analysis:
    """`passage` has the mentions that the old model detected. What is left out goes in `counts`."""
    entities, index = _entities(passage, answer, syllabus, counts)
    coverage = dict.fromkeys(syllabus.lessons, 1.0)
    findings: list[Finding] = []
    for fact in answer.facts:
        subject, object_ = (index.get(plain(name), -1) for name in (fact.subject, fact.object))
        lesson = syllabus.lessons.get(fact.relation)
        if not lesson:
            counts["facts of a relation that was not asked for"] += 1
        elif min(subject, object_) < 0:
            counts["facts with a name that is not in the passage"] += 1
            coverage[fact.relation] = _IN_DOUBT
        elif subject == object_:
            counts["facts that relate an entity to itself"] += 1
        elif (entities[subject].type, entities[object_].type) not in lesson.type_pairs:
            counts["facts whose subject or object is of the wrong type"] += 1
            coverage[fact.relation] = _IN_DOUBT
        else:
            finding = Finding(subject, fact.relation, object_)
            findings.append(_placed(finding, fact, passage, entities, lesson.property.qualifiers))
            if lesson.property.symmetric:
                findings.append(replace(findings[-1], subject=object_, object=subject))
    return Analysis(
        passage.id,
        passage.text,
        tuple(_as_detected(n, entities, findings, passage, syllabus) for n in range(len(entities))),
        tuple(dict.fromkeys(finding.triple for finding in findings)),
        coverage,
        types=tuple(syllabus.new_types),
        date=passage.date,
        findings=tuple(dict.fromkeys(f for f in findings if f.stated_at or f.spells)),
    )


def _entities(
    passage: Analysis, answer: Answer, syllabus: Syllabus, counts: Counter[str]
) -> tuple[list[Entity], dict[str, int]]:
    """And the entity that each name stands for. Of two that overlap, the longer is kept."""
    given = [entity for entity in answer.entities if entity.type in syllabus.kinds]
    counts["entities of a type that was not asked for"] += len(answer.entities) - len(given)
    given += _unlisted(passage, answer, syllabus)
    options = [
        (span, number)
        for number, entity in enumerate(given)
        for name in entity.names
        for span in _mentions(passage, name, entity.type, entity.type in syllabus.new_types)
    ]
    owners: dict[Span, int] = {}
    for span, number in sorted(options, key=lambda option: option[0][0] - option[0][1]):
        if not touches(span, owners):
            owners[span] = number
    entities: list[Entity] = []
    index: dict[str, int] = {}
    for number, entity in enumerate(given):
        if mentions := tuple(sorted(span for span in owners if owners[span] == number)):
            index = dict.fromkeys(map(plain, entity.names), len(entities)) | index
            entities.append(Entity(entity.type, mentions))
        else:
            counts["entities that are not in the passage, or are listed twice"] += 1
    return entities, index


def _unlisted(passage: Analysis, answer: Answer, syllabus: Syllabus) -> list[_Entity]:
    """The ends of facts that the answer lists no entity for, where the old model knows them."""
    listed = {plain(name) for entity in answer.entities for name in entity.names}
    types = {plain(passage.words(m)): m.type for m in passage.detected if m.type in syllabus.kinds}
    ends = {plain(name): name for fact in answer.facts for name in (fact.subject, fact.object)}
    return [_Entity(names=[ends[n]], type=types[n]) for n in ends if n in types and n not in listed]


def _mentions(passage: Analysis, name: str, kind: str, is_new: bool) -> list[Span]:
    """For an old type, the edges are the old model's, which a run will also give."""
    references = {m[:2] for m in passage.detected if m.type == REFERENCE}
    spans = [s for s in found(passage.text, name) if is_new or s not in references]
    if is_pronoun(name) and not name.isupper():
        return []
    if is_new:
        return spans
    alike = [m[:2] for m in passage.detected if m.type == kind]
    others = [m[:2] for m in passage.detected if m.type != kind]
    apart = [s for s in spans if s in others or not touches(s, others)]
    return [next((a for a in alike if touches(s, [a])), s) for s in apart or spans]


def _as_detected(
    number: int,
    entities: Sequence[Entity],
    findings: Sequence[Finding],
    passage: Analysis,
    syllabus: Syllabus,
) -> Entity:
    """Whether a museum is a place or an organisation is the old model's to say, if either fits."""
    entity = entities[number]
    kind = next((m.type for m in passage.detected if m[:2] in entity.mentions), "")
    fits = all(
        any(pair[side] == kind for pair in syllabus.lessons[finding.relation].type_pairs)
        for finding in findings
        for side, end in enumerate((finding.subject, finding.object))
        if end == number
    )
    is_old = kind in syllabus.old.kinds and entity.type in syllabus.old.kinds
    return replace(entity, type=kind) if fits and is_old else entity


def _placed(
    finding: Finding,
    fact: _Fact,
    passage: Analysis,
    entities: Sequence[Entity],
    allowed: frozenset[str],
) -> Finding:
    quoted = next(found(passage.text, fact.quote), None)
    ends = [*entities[finding.subject].mentions, *entities[finding.object].mentions]
    names = [span for entity in entities for span in entity.mentions]
    values = {}
    for name in (name for name in QUALIFIERS if name in allowed):
        spans = found(passage.text, getattr(fact, name))
        free = [span for span in spans if span in names or not touches(span, names)]
        if free:
            near = [quoted] if quoted else ends
            values[name] = min(free, key=lambda s: min(abs(s[0] - a) for a, _ in near))  # noqa: B023
    ended = "ended" in allowed and bool(fact.ended or "end" in values)
    spells = (SpellWords(**values, ended=ended),) if values or ended else ()
    return replace(finding, stated_at=quoted, spells=spells)
