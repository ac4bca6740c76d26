"""Applies the rule `add`.

The added facts are stated by one more document, the table itself, so every target carries them as
it does any other. They come after resolution, which they do not sway.
"""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from kgbuild.english.cell_dates import date_in
from kgbuild.english.literals import parse_date, parse_number
from kgbuild.graph.corrections.entities import IRI, EntityEditor, new_entity
from kgbuild.graph.corrections.table import Correction
from kgbuild.graph.sql import Database
from kgbuild.io.digest import digest
from kgbuild.ontology.terms import local_name
from kgbuild.records.analysis import LITERAL_KINDS, Kinds
from kgbuild.records.facts import USER, Predicate

ADDED = digest("corrections")  # the corpus and the content of that document

# What the terms have become. A name, unlike an IRI, also means its parted namesakes.
_NOW = """
    WITH listed AS (SELECT unnest($1::TEXT[]) AS term), meant AS (
        FROM listed UNION SELECT iri FROM decisions
        WHERE other IN (FROM listed) AND $2 AND starts_with(reason, 'parted: a namesake')
        UNION SELECT new_term FROM joined SEMI JOIN listed USING (term)
    )
    SELECT term, type, label, linked, key FROM named SEMI JOIN meant USING (term)
    WHERE datatype = '' GROUP BY term, type, label, linked, key
    QUALIFY row_number() OVER (
        PARTITION BY term
        ORDER BY length(label) > 6 AND label = upper(label), count(*) DESC, label, type, key, linked
    ) = 1
    ORDER BY term"""
# The model's relation, by which conflicts are settled, and how the predicate is written.
_WAYS = """
    SELECT if(flip, object_type, subject_type), if(flip, subject_type, object_type), relation, flip,
        one_way
    FROM rules WHERE predicate = ? ORDER BY ALL"""


class _End(NamedTuple):
    term: str
    type: str
    label: str
    linked: bool = False
    key: str | None = None
    datatype: str = ""


class _Refused(Exception):
    pass


class Additions:
    def __init__(self, db: Database, editor: EntityEditor, base: str, kinds: Kinds) -> None:
        self._db, self._editor, self._base, self._kinds = db, editor, base, kinds
        self._entities: dict[_End, int] = {}
        self._new: dict[str, _End] = {}
        self._findings: list[dict[str, Any]] = []
        self._excerpts: list[dict[str, Any]] = []
        self.document, self.text = "", ""

    def add(self, rule: Correction, predicates: Sequence[Predicate]) -> Iterator[str]:
        """Yields what the user should hear about the rule."""
        try:
            yield from self._add(rule, predicates)
        except _Refused as refusal:
            yield f"{refusal}. The fact was not added"

    def _add(self, rule: Correction, predicates: Sequence[Predicate]) -> Iterator[str]:
        if len(predicates) != 1:
            some = ", ".join(predicate.iri for predicate in predicates)
            if some:
                raise _Refused(f'"{rule.relation}" names several relations. Use an IRI: {some}')
            raise _Refused(f'the ontology has no relation "{rule.relation}" that the model finds')
        [predicate] = predicates
        ways = self._db.execute(_WAYS, [predicate.iri])
        ends = []
        for side, name in enumerate((rule.subject, rule.object)):
            types = sorted({way[side] for way in ways})
            if not (end := self._value(name, types) or self._known(name, types)):
                end = self._made(name, types)
                yield f'no document gave an entity called "{name}", so it is new: {end.term}'
            elif end.type not in types:
                expected = " or ".join(types)
                yield f'"{name}" has the type {end.type}, where "{predicate.label}" has {expected}'
            ends.append(end)
        if ends[0].term == ends[1].term:
            raise _Refused(f'"{rule.subject}" and "{rule.object}" are one entity')
        own = {way[2] for way in ways if way[2] == local_name(predicate.iri)}
        relations = own or {way[2] for way in ways if not way[3]}
        relation = relations.pop() if len(relations) == 1 else ""
        if any(way[4] for way in ways):
            ends.sort()
        self._state(ends[0], predicate, ends[1], relation)
        if len({way[3] for way in ways if way[2] == relation}) == 2:  # symmetric, and written twice
            self._state(ends[1], predicate, ends[0], relation)

    def _value(self, name: str, types: Sequence[str]) -> _End | None:
        parsers: dict[str, Callable[[str], tuple[str, str] | None]] = {
            "date": lambda cell: date_in(cell) or parse_date(cell),
            "number": parse_number,
        }
        for type_ in types:
            parse = parsers.get(self._kinds[type_])
            if parse and (literal := parse(name)):
                return _End(literal[0], type_, name, datatype=literal[1])
        if all(self._kinds[type_] in LITERAL_KINDS for type_ in types):
            raise _Refused(f'"{name}" is no clear date or number. Write a date as <YYYY-MM-DD>')
        return None

    def _known(self, name: str, types: Sequence[str]) -> _End | None:
        called = self._editor.called(name) or self._editor.called(name, aliases=True)
        terms = sorted({name, *(variant.term for variant in called)})
        found = [_End(*row) for row in self._db.execute(_NOW, [terms, not IRI.fullmatch(name)])]
        fitting = [end for end in found if end.type in types] or found
        if len(fitting) > 1:
            iris = ", ".join(end.term for end in fitting[:5])
            raise _Refused(f'"{name}" names {len(fitting)} entities. Use an IRI: {iris}')
        return fitting[0] if fitting else self._new.get(name)

    def _made(self, name: str, types: Sequence[str]) -> _End:
        order = "organisation", "person", "place", "other", *LITERAL_KINDS
        type_ = min(types, key=lambda type_: order.index(self._kinds[type_]))
        term, label = new_entity(name, self._kinds[type_], self._base)
        if IRI.fullmatch(name):
            term, label = name, re.split("[/#:]", name.rstrip("/"))[-1].replace("_", " ")
        return self._new.setdefault(name, _End(term, type_, label))

    def _state(self, subject: _End, predicate: Predicate, end: _End, relation: str) -> None:
        start, line = len(self.text), f"{subject.label} – {predicate.label} – {end.label}"
        stop = start + len(line)
        self.text += f"{line}\n"
        numbers = (self._entities.setdefault(one, len(self._entities)) for one in (subject, end))
        self._findings.append(
            dict(zip(("subject_entity", "object_entity"), numbers, strict=True))
            | {"content": ADDED, "relation": relation, "predicate": predicate.iri, "flip": False}
            | {"subject": subject.term, "object": end.term, "datatype": end.datatype}
            | {"object_label": end.label if end.datatype else None, "confidence": 1.0}
            | {"subject_start": start, "subject_end": start + len(subject.label)}
            | {"object_start": stop - len(end.label), "object_end": stop}
            | {"excerpt": len(self._excerpts)}
        )
        quoted = {"start": start, "end": stop, "text": line}
        self._excerpts.append({"content": ADDED, "excerpt": len(self._excerpts)} | quoted)

    def write(self, file: str) -> None:
        """The document is there even with no facts, so that Neo4j drops those that it had."""
        self.document = name = PurePosixPath(file.partition("?")[0].replace("\\", "/")).name
        document = {"doc": 0, "corpus": ADDED, "content": ADDED, "source": USER, "copy": 1}
        self._db.insert("documents", [document | {"file": name, "document": name}])
        entities = [
            end._asdict() | {"content": ADDED, "entity": number, "names": [end.label]}
            for end, number in self._entities.items()
        ]
        self._db.insert("named", entities)
        self._db.insert("findings", self._findings)
        self._db.insert("excerpts", self._excerpts)
