"""CSV and TSV: one row for each spell of a fact, or one for a fact that has none."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import BinaryIO

from kgbuild.graph.graph import Graph
from kgbuild.graph.spells import best_evidence
from kgbuild.records.facts import Evidence, Fact, Spell, Value
from kgbuild.targets.settings import WriteSettings
from kgbuild.targets.tables.cells import lines, opening

_COLUMNS = """subject_label predicate_label object_label role start end ended date amount currency
    confidence support first_seen last_seen known conflict origin subject_type object_type
    subject predicate object value datatype sentence source document page title document_date
    url""".split()
_NO_EVIDENCE = Evidence("", "", 0, 0, "", (0, 0), (0, 0), 0)


def write(graph: Graph, stream: BinaryIO, settings: WriteSettings, delimiter: str) -> None:
    fields = graph.field_names()
    stream.write(opening(flat_header(fields), delimiter))
    stream.writelines(graph.facts_by_spell().in_parts(partial(_lines, fields, delimiter)))


def _lines(fields: Sequence[str], delimiter: str, facts: Iterable[Fact]) -> bytes:
    rows = (
        flat_row(fact, spell, best_evidence(spell, fact.evidence), fields)
        for fact in facts
        for spell in fact.qualifiers or [Spell()]
    )
    return lines(rows, delimiter)


def flat_header(fields: Sequence[str]) -> list[str]:
    return [*_COLUMNS, *(f"field_{name}" for name in fields)]


def flat_row(
    fact: Fact, spell: Spell, evidence: Evidence | None, fields: Sequence[str]
) -> list[object]:
    subject, end, amount = fact.subject, fact.object, spell.amount
    best = evidence or _NO_EVIDENCE
    object_: tuple[str | None, ...]
    if isinstance(end, Value):
        object_type, object_ = None, (None, end.value, end.datatype)
    else:
        object_type, object_ = end.type, (end.iri, None, None)
    return [
        *(subject.label, fact.predicate.label, end.label),
        *(spell.role, spell.start, spell.end, spell.is_over, spell.date),
        *((amount.value, amount.currency) if amount else (None, None)),
        *(fact.confidence, fact.support, fact.first_seen, fact.last_seen),
        *(fact.known, fact.conflict, fact.origin),
        *(subject.type, object_type, subject.iri, fact.predicate.iri, *object_),
        *(best.text, best.source, best.document, best.page, best.title, best.date, best.url),
        *map(best.fields.get, fields),
    ]
