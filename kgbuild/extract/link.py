"""The link stage: makes entities of a document's names, and finds them in the input graph."""

from dataclasses import replace
from typing import TYPE_CHECKING

from kgbuild.english.countries import ADJECTIVES
from kgbuild.english.names import tidy
from kgbuild.english.sentences import keep_spans_whole
from kgbuild.extract.joining import join_mentions
from kgbuild.records.analysis import Analysis, Entity, Kinds

if TYPE_CHECKING:
    from kgbuild.knowledge.linking import Linker


def link(analysis: Analysis, kinds: Kinds, linker: "Linker | None") -> Analysis:
    text = analysis.text
    names = [mention for mention in analysis.detected if mention.type in kinds]
    cues = [mention for mention in analysis.detected if mention.type not in kinds]
    if linker:
        found = linker.add_mentions(text, analysis.detected)
        names = [mention for mention in found if mention.type in kinds]
    sentences = keep_spans_whole(list(analysis.sentences), (m[:2] for m in [*names, *cues]))
    listed_as = linker.label_of if linker else lambda name: None
    entities = tuple(join_mentions(text, sentences, names, kinds, listed_as))
    analysis = replace(analysis, sentences=sentences, entities=entities, cues=tuple(cues))
    return with_knowledge(analysis, kinds, linker) if linker else analysis


def with_knowledge(analysis: Analysis, kinds: Kinds, linker: "Linker") -> Analysis:
    """Also for labelled entities, which come with no names."""

    def named(entity: Entity) -> Entity:
        if entity.label:
            return as_country(entity)
        names = tuple(sorted({tidy(analysis.words(span)) for span in entity.mentions}))
        kind = kinds.get(entity.type, "other")
        return replace(entity, label=max(names, key=len), names=names, kind=kind)

    links = linker.link(analysis.text, list(map(named, analysis.entities)))
    entities = (
        replace(entity, link=link, branches=link.branches) if link else entity
        for entity, link in zip(analysis.entities, links, strict=True)
    )
    return replace(analysis, entities=tuple(entities))


def as_country(entity: Entity) -> Entity:
    country = ADJECTIVES.get(entity.label.casefold()) if entity.kind == "place" else None
    return replace(entity, label=country, names=(country,)) if country else entity
