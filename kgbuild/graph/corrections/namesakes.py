"""Applies the rule `namesake`: what one document calls by a name is another entity."""

from collections import defaultdict
from collections.abc import Iterable

from kgbuild.graph.corrections.entities import EntityEditor
from kgbuild.graph.corrections.table import Correction
from kgbuild.graph.sql import Database
from kgbuild.ontology.iris import slug

_PART = """
    UPDATE named
    SET term = getvariable('base') || key || $3, linked = false, own = NULL, former = NULL
    WHERE term = $1 AND content IN (
        SELECT content FROM documents WHERE $2 IN (document, source || '/' || document))
    RETURNING term"""


def part_by_document(
    db: Database, rules: Iterable[Correction], editor: EntityEditor, notes: dict[int, list[str]]
) -> defaultdict[str, set[str]]:
    """Edits `named` and `notes`. Returns the new IRIs by the one that each had."""
    parted = defaultdict(set)
    for rule in rules:
        notes[rule.line] = [f'no document "{rule.object}" has an entity called "{rule.subject}"']
        suffix = f"~{slug((rule.relation or rule.object).casefold())}"
        for term in sorted({variant.term for variant in editor.called(rule.subject)}):
            for (new,) in db.execute(_PART, [term, rule.object, suffix]):
                db.execute(
                    "INSERT INTO decisions VALUES (?, ?, 'parted: a correction')", [new, term]
                )
                parted[term].add(new)
                notes[rule.line] = []
    return parted
