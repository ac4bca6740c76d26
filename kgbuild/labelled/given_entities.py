"""Passes labelled documents through the later stages, with their entities given."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from kgbuild.english.references import add_references, free
from kgbuild.english.sentences import keep_spans_whole, split_sentences
from kgbuild.extract.cues import value_type, with_values
from kgbuild.extract.group import group
from kgbuild.extract.link import with_knowledge
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.knowledge.linking import Linker
from kgbuild.labelled.metrics import Judged, judge_findings
from kgbuild.models.scorer import Backend, Floor, Scorer
from kgbuild.ontology.terms import Property
from kgbuild.records.analysis import REFERENCE, ROLE, Analysis, Kinds, Mention


def prepared(documents: Sequence[Analysis], kinds: Kinds, index: Path | None) -> list[Analysis]:
    """Ready to be scored, and linked to an input graph as a run links what it finds."""
    linker = Linker(KnowledgeIndex(index), kinds) if index else None
    ready = (with_cues(document, kinds) for document in documents)
    return [with_knowledge(document, kinds, linker) if linker else document for document in ready]


def with_cues(document: Analysis, kinds: Kinds) -> Analysis:
    """As the link stage would leave it: its references, values and what patterns find are cues."""
    types = dict.fromkeys(("start", "end", "date"), value_type(kinds, "date"))
    types |= {"role": ROLE, "amount": value_type(kinds, "number")}
    names, cues = document.mentions, {cue[:2]: cue.type for cue in document.cues}
    cues |= {span: REFERENCE for entity in document.entities for span in entity.references}
    for spell in (spell for finding in document.findings for spell in finding.spells):
        cues |= {span: types[name] for name, span in spell.values.items()}
    named = {name[:2] for name in names}
    labelled = [Mention(*span, kind) for span, kind in cues.items() if span not in named]
    patterns = with_values(document.text, [], kinds) if document.has_qualifiers else []
    patterns = add_references(document.text, patterns) if document.has_references else patterns
    unmarked = set(free((mention[:2] for mention in patterns), sorted(names + labelled)))
    labelled += [mention for mention in patterns if mention[:2] in unmarked]
    entities = tuple(replace(e, kind=kinds.get(e.type, "other")) for e in document.entities)
    return replace(document, entities=entities, cues=tuple(sorted(labelled)))


def with_sentences(document: Analysis) -> Analysis:
    spans = (mention[:2] for mention in (*document.mentions, *document.cues))
    return replace(document, sentences=keep_spans_whole(split_sentences(document.text), spans))


def judge_given_entities(
    scorer: Scorer,
    backend: Backend,
    properties: Mapping[str, Property],
    documents: Sequence[Analysis],
    floor: float = -6.0,
) -> Iterator[Judged]:
    """Each document's findings whose logit passes the floor, with logits for scores."""
    found = read_given_entities(scorer, backend, properties, documents, floor)
    return map(judge_findings, documents, found)


def read_given_entities(
    scorer: Scorer,
    backend: Backend,
    properties: Mapping[str, Property],
    documents: Sequence[Analysis],
    floor: Floor,
) -> Iterator[Analysis]:
    """Each document with the network's findings in place of its labels."""
    for start in range(0, len(documents), 64):
        some = [scorer.cut(with_sentences(d)) for d in documents[start : start + 64]]
        yield from (group(one, properties) for one in scorer.score(backend, some, floor))
