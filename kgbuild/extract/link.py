"""The link stage: makes entities of a document's names, and finds them in the input graph."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from kgbuild.english.bodies import companies_named, company_of_board, is_board
from kgbuild.english.countries import ADJECTIVES
from kgbuild.english.families import join_pieces, one_person_each
from kgbuild.english.legal_forms import without_party
from kgbuild.english.line_ends import within_lines
from kgbuild.english.names import normalise, tidy
from kgbuild.english.sentences import keep_spans_whole
from kgbuild.extract.context import of_use
from kgbuild.extract.joining import join_mentions
from kgbuild.records.analysis import LITERAL_KINDS, Analysis, Entity, Kinds, Mention, Span

if TYPE_CHECKING:
    from kgbuild.knowledge.linking import Linker

BOARDS = "mentions of a board, a committee or a division"


def link(analysis: Analysis, kinds: Kinds, linker: "Linker | None") -> Analysis:
    text = analysis.text
    listed_as = linker.label_of if linker else lambda name: None
    mentions = of_use(analysis, kinds)
    names = [mention for mention in mentions if mention.type in kinds]
    cues = [mention for mention in mentions if mention.type not in kinds]
    as_given = {m for m in names if m[:2] == analysis.subject or listed_as(analysis.words(m))}
    starts = {mention.start for mention in analysis.detected}
    mended, former = _mend(text, [m for m in names if m not in as_given], kinds, starts)
    names = sorted([*as_given, *mended])
    if linker:
        names = [m for m in linker.add_mentions(text, [*names, *cues]) if m.type in kinds]
    sentences = keep_spans_whole(list(analysis.sentences), (m[:2] for m in [*names, *cues]))
    entities, counts = [], analysis.counts.copy()
    for entity in join_mentions(text, sentences, names, kinds, listed_as):
        board = entity.kind == "organisation" and is_board(normalise(entity.label))
        if board and not listed_as(entity.label):
            counts[BOARDS] += len(entity.mentions)
        else:
            if labels := [label for span in entity.mentions for label in former.get(span, ())]:
                entity = replace(entity, former_labels=(*entity.former_labels, *labels))
            entities.append(entity)
    analysis = replace(
        analysis, sentences=sentences, entities=tuple(entities), cues=tuple(cues), counts=counts
    )
    return with_knowledge(analysis, kinds, linker) if linker else analysis


def _mend(
    text: str, names: Sequence[Mention], kinds: Kinds, starts: Container[int]
) -> tuple[list[Mention], dict[Span, list[str]]]:
    """The mentions with their true edges, and the names that those were taken for before."""
    people: list[Mention] = []
    others: list[Mention] = []
    former: dict[Span, list[str]] = defaultdict(list)
    companies = companies_named(text[m[0] : m[1]] for m in names if kinds[m.type] == "organisation")
    for mention in names:
        kind = kinds[mention.type]
        pieces = [mention] if kind in LITERAL_KINDS else list(within_lines(text, mention))
        if kind == "person":
            pieces = [one for piece in pieces for one in one_person_each(text, piece, starts)]
        if len(pieces) == 1 and pieces != [mention]:
            former[pieces[0][:2]].append(tidy(text[mention.start : mention.end]))
        if kind == "organisation":
            pieces = [
                company_of_board(text, without_party(text, piece), companies) for piece in pieces
            ]
        (people if kind == "person" else others).extend(pieces)
    whole = join_pieces(text, people)
    for start, end, _ in set(whole).difference(people):
        parts = (part.strip() for part in re.split(r'[,"“”()]', text[start:end]))
        former[start, end] += [part for part in parts if part and " " not in part]
    return whole + others, former


def with_knowledge(analysis: Analysis, kinds: Kinds, linker: "Linker") -> Analysis:
    """Also for labelled entities, which come with no names."""

    def named(entity: Entity) -> Entity:
        if entity.label:
            return as_country(entity)
        names = tuple(sorted({tidy(analysis.words(span)) for span in entity.mentions}))
        kind = kinds.get(entity.type, "other")
        return replace(entity, label=max(names, key=len), names=names, kind=kind)

    given = {
        n: analysis.ids for n, e in enumerate(analysis.entities) if analysis.subject in e.mentions
    }
    links = linker.link(analysis.text, list(map(named, analysis.entities)), given)
    entities = (
        replace(entity, link=link, branches=link.branches) if link else entity
        for entity, link in zip(analysis.entities, links, strict=True)
    )
    return replace(analysis, entities=tuple(entities))


def as_country(entity: Entity) -> Entity:
    country = ADJECTIVES.get(entity.label.casefold()) if entity.kind == "place" else None
    return replace(entity, label=country, names=(country,)) if country else entity
