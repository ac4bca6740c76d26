"""Settles all the labels of a passage into one."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from kgbuild.labelled.end_to_end import entity_at
from kgbuild.records.analysis import Analysis, Entity
from kgbuild.teach.notebook import Label


def by_passage(labels: Iterable[Label]) -> dict[str, Label]:
    """By text. A label of a whole passage replaces lesser ones, and one of a pair corrects them."""
    settled: dict[str, Label] = {}
    for label in sorted(labels, key=lambda label: label.authority):
        text = label.document.text
        if label.document.pairs is not None and text in settled:
            label = Label(label.by, _corrected(settled[text].document, label.document))
        settled[text] = label
    return settled


def _corrected(whole: Analysis, verdict: Analysis) -> Analysis:
    entities, numbers = list(whole.entities), []
    for entity in verdict.entities:
        if (same := same_entity(whole, entity)) < 0:
            same, entities = len(entities), [*entities, entity]
        references = tuple(sorted({*entities[same].references, *entity.references}))
        entities[same] = replace(entities[same], references=references)
        numbers.append(same)
    pairs = frozenset((numbers[a], numbers[b]) for a, b in verdict.pairs or ())
    standing = [
        (s, name, o)
        for s, name, o in whole.relations
        if not (verdict.covers(name) and {(s, o), (o, s)} & pairs)
    ]
    facts = dict.fromkeys(standing + [(numbers[s], p, numbers[o]) for s, p, o in verdict.relations])
    return replace(
        whole,
        entities=tuple(entities),
        relations=tuple(facts),
        findings=tuple(finding for finding in whole.findings if finding.triple in facts),
        pairs=None if whole.pairs is None else whole.pairs | pairs,
    )


def same_entity(document: Analysis, entity: Entity) -> int:
    """Its index in the document, or a negative number."""
    return max(entity_at(document, *span, []) for span in entity.mentions)


def restored(checked: Analysis, before: Analysis) -> Analysis:
    """Label Studio shows no references, qualifiers or other spellings, so those are put back."""
    owners = [same_entity(before, entity) for entity in checked.entities]
    parted = {owners[s] for s, _, o in checked.relations if owners[s] == owners[o]}
    groups: dict[object, list[int]] = defaultdict(list)
    for number, (owner, entity) in enumerate(zip(owners, checked.entities, strict=True)):
        groups[number if owner < 0 or owner in parted else (owner, entity.type)].append(number)
    entities: list[Entity] = []
    numbers: dict[int, int] = {}  # of the checked entities among these
    successors: dict[int, int] = {}  # of the earlier ones
    for first, *others in groups.values():
        owner, parts = owners[first], [checked.entities[number] for number in (first, *others)]
        numbers |= dict.fromkeys((first, *others), len(entities))
        inherits = owner >= 0 and successors.setdefault(owner, len(entities)) == len(entities)
        mentions = tuple(sorted(span for part in parts for span in part.mentions))
        references = before.entities[owner].references if inherits else ()
        entities.append(Entity(parts[0].type, mentions, references=references))
    facts = dict.fromkeys((numbers[s], name, numbers[o]) for s, name, o in checked.relations)
    findings = (
        replace(f, subject=successors.get(f.subject, -1), object=successors.get(f.object, -1))
        for f in before.findings
    )
    return replace(
        checked,
        id=before.id,
        date=before.date,
        entities=tuple(entities),
        relations=tuple(facts),
        findings=tuple(finding for finding in findings if finding.triple in facts),
    )
