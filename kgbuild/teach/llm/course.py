"""Settles the notebook's labels into one document a passage, for training."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from kgbuild.english.names import usual_kind
from kgbuild.io.digest import digest
from kgbuild.records.analysis import REFERENCE, Analysis, Entity
from kgbuild.teach.llm.syllabus import Syllabus
from kgbuild.teach.notebook import Label
from kgbuild.teach.settle import by_passage

LEAST_PASSAGES = 5  # that state a relation, for it to be learnt and judged
_HELD_OUT = slice(2, None, 6)


def settled(labels: Sequence[Label], teacher: str, syllabus: Syllabus) -> list[Analysis]:
    """From this teacher and from people. Other passages stay as plain text, to rehearse on."""
    usable = (
        Label(by, _within(document, syllabus))
        for by, document in labels
        if all(entity.type != REFERENCE for entity in document.entities)
    )
    heeded = [
        label
        for label in usable
        if (label.authority or label.by == teacher) and any(label.document.coverage.values())
    ]
    plain = {d.text: Analysis(d.id, d.text, coverage={}, types=()) for _, d in labels}
    return list((plain | {text: x.document for text, x in by_passage(heeded).items()}).values())


def _within(document: Analysis, syllabus: Syllabus) -> Analysis:
    """With only the syllabus's relations and types. The old model will find the references."""
    lessons, kinds = syllabus.lessons, syllabus.kinds

    def known(name: str) -> str:
        same = (kind for kind in kinds if kind.casefold() == name.casefold())
        alike = (kind for kind in kinds if kinds[kind] == usual_kind(name))
        return [*same, *alike, *kinds][0]

    facts = [fact for fact in document.relations if fact[1] in lessons]
    facts += [f[::-1] for f in facts if document.undirected or lessons[f[1]].property.symmetric]
    marked = syllabus.new_types if document.types is None else document.types
    return replace(
        document,
        entities=tuple(Entity(known(entity.type), entity.mentions) for entity in document.entities),
        relations=tuple(dict.fromkeys(facts)),
        findings=tuple(finding for finding in document.findings if finding.relation in lessons),
        coverage={name: document.covers(name) for name in lessons},
        types=tuple(name for name in syllabus.new_types if name in marked),
        undirected=False,
        cues=(),
    )


def passages_stating(documents: Sequence[Analysis]) -> Counter[str]:
    return Counter(name for d in documents for name in {fact[1] for fact in d.relations})


def split(documents: Sequence[Analysis]) -> tuple[list[Analysis], list[Analysis]]:
    """To train on, and held out: a sixth of the passages of each relation, however rare it is."""
    counts = passages_stating(documents)
    rare = {name for name in counts if counts[name] < LEAST_PASSAGES}
    groups: dict[str, list[Analysis]] = defaultdict(list)
    for document in sorted(documents, key=lambda document: digest(document.text)):
        facts = tuple(fact for fact in document.relations if fact[1] not in rare)
        findings = tuple(f for f in document.findings if f.relation not in rare)
        rarest = min(((counts[name], name) for _, name, _ in facts), default=(0, ""))[1]
        coverage = {
            n: share for n, share in document.coverage.items() if counts[n] and n not in rare
        }
        groups[rarest].append(
            replace(document, relations=facts, findings=findings, coverage=coverage)
        )
    held_out = []
    for group in groups.values():
        whole = [d for d in group if d.pairs is None and any(d.coverage.values())]
        held_out += whole[_HELD_OUT] or [d for d in group[_HELD_OUT] if d.relations]
    texts = {document.text for document in held_out}
    return [d for group in groups.values() for d in group if d.text not in texts], held_out
