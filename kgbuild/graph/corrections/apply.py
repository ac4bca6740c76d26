"""Applies corrections: to entities, then to findings, then to facts from the input graph."""

import re
from collections import defaultdict
from itertools import product
from typing import NamedTuple

from kgbuild.english.cell_dates import date_in
from kgbuild.graph.corrections.additions import Additions
from kgbuild.graph.corrections.entities import EntityEditor, Variant, lookups, not_joined
from kgbuild.graph.corrections.namesakes import part_by_document
from kgbuild.graph.corrections.table import Correction, Corrections
from kgbuild.graph.sql import Database
from kgbuild.knowledge.index import KnowledgeIndex, agrees
from kgbuild.ontology.terms import local_name
from kgbuild.records.analysis import Kinds
from kgbuild.records.facts import Node, Predicate, Value

WRONG = "marked wrong by a correction"
DROPPED = "its entity was dropped by a correction"

_VARIANTS = """
    CREATE TABLE variants AS
    SELECT row_number() OVER (ORDER BY term, type, label, names, linked, key, former) AS id, *
    FROM (
        SELECT term, type, label, names, linked, if(datatype = '', key, NULL) AS key,
            regexp_matches(term, '\\.[0-9a-f]{10}$') AND ends_with(term, key) AS is_local, count(*),
            former
        FROM named WHERE term IS NOT NULL GROUP BY ALL
    )"""
_RENAMED = "id BIGINT, term TEXT, type TEXT, label TEXT, names TEXT[], linked BOOL, parted BOOL"
_RENAME = """
    UPDATE named n
    SET term = r.term, type = r.type, label = r.label, names = r.names, linked = r.linked,
        own = if(r.parted, NULL, own), former = if(r.parted, NULL, n.former)
    FROM variants v JOIN renamed r USING (id)
    WHERE n.term = v.term AND n.type = v.type AND n.label = v.label AND n.names = v.names
        AND n.linked = v.linked AND n.key = v.key AND n.former IS NOT DISTINCT FROM v.former"""
_DECIDE = """INSERT INTO decisions
    SELECT DISTINCT r.term, v.term, if(r.parted, 'parted', 'joined') || ': a correction'
    FROM variants v JOIN renamed r USING (id) WHERE r.term != v.term"""
_FOLLOW = """
    UPDATE wrong SET subject = new_term FROM joined WHERE term = subject;
    UPDATE wrong SET object = new_term FROM joined WHERE term = object"""
# A name also means its parted namesakes, where an IRI means one of them.
_DROP = """
    WITH listed AS (SELECT unnest($1) AS term), meant AS (
        FROM listed UNION SELECT new_term FROM joined SEMI JOIN listed USING (term)
        UNION SELECT iri FROM decisions WHERE $2 AND other IN (FROM listed)
            AND starts_with(reason, 'parted: a namesake')
    )
    UPDATE findings SET reason = $3
    WHERE reason IS NULL AND (subject IN (FROM meant) OR datatype = '' AND object IN (FROM meant))
"""
# A symmetric property is either written one way only, or both ways from one relation.
_SYMMETRIC = """
    SELECT predicate FROM rules GROUP BY relation, predicate
    HAVING bool_or(one_way) OR count(DISTINCT flip) = 2"""
_IS_WRONG = """f.reason IS NULL
    AND f.subject = w.subject AND f.predicate = w.predicate AND f.object = w.object"""
_REWRITTEN_DATE = re.compile(r"\d{1,4}[/.]\d{1,2}[/.]\d{1,4}|(\d{1,2}-)?[A-Za-z]{3}-\d{2,4}")


class _Denial(NamedTuple):
    rule: Correction
    predicate: Predicate  # empty where the ontology has none of that name
    objects: set[str]  # the IRIs, values and names that the rule's cell can mean


class Corrector:
    def __init__(self, db: Database, corrections: Corrections, base: str, kinds: Kinds) -> None:
        """Edits `named`. Parting comes first, so that a parted entity can then be joined."""
        self._db, self._corrections = db, corrections
        self._denials: dict[str, list[_Denial]] = defaultdict(list)  # by what the subject can mean
        variants = _variants(db, corrections, kinds) if corrections.rows else []
        self._editor = editor = EntityEditor(variants, base)
        different = corrections.of("different")
        self._notes = {
            r.line: list(editor.part(r)) for r in different if not editor.already_apart(r)
        }
        self._notes |= {rule.line: list(editor.join(rule)) for rule in corrections.of("same")}
        if rows := [_renamed(variant) for variant in variants if variant.key]:
            db.load("renamed", _RENAMED, rows)
            db.execute(f"{_RENAME}; {_DECIDE}")
        self._namesakes = part_by_document(db, corrections.of("namesake"), editor, self._notes)
        self._written = [Predicate(*row) for row in db.rows("FROM predicates ORDER BY iri")]
        self.additions = Additions(db, editor, base, kinds)
        self._dropped: set[str] = set()
        # What resolution must leave as it is. It lists in `heeded` each rule that stopped a join.
        self._notes = {rule.line: [not_joined(rule)] for rule in different} | self._notes
        pairs = [(rule.line, *pair) for rule in different for pair in editor.already_apart(rule)]
        db.load("apart", "line INT, subject TEXT, object TEXT", pairs)
        db.load("whole", "term TEXT", [[term] for term in editor.chosen])
        db.load("heeded", "line INT", [])

    def follow_resolution(self) -> None:
        """A fact that is wrong under one of an entity's names is wrong under all of them."""
        self._notes |= {line: [] for (line,) in self._db.rows("FROM heeded")}
        if self._corrections.of("wrong"):
            self._db.execute(_FOLLOW)
            self._mark()
        for rule in self._corrections.of("add"):
            self._notes[rule.line] = list(self.additions.add(rule, self._predicates(rule)))
        if self._corrections.file:
            self.additions.write(self._corrections.file)
        for rule in self._corrections.of("drop"):
            self._drop(rule)

    def _drop(self, rule: Correction) -> None:
        meanings = self._meanings(rule.subject, aliases=False)
        self._dropped |= meanings
        by_iri = rule.subject in {variant.term for variant in self._editor.called(rule.subject)}
        ((count,),) = self._db.execute(_DROP, [sorted(meanings), not by_iri, DROPPED])
        self._notes[rule.line] = [] if count else [f'no fact has an entity called "{rule.subject}"']

    def mark_wrong_findings(self) -> None:
        """Give each its reason, by which it is left out and counted."""
        if not (rules := self._corrections.of("wrong")):
            return
        symmetric = {iri for (iri,) in self._db.rows(_SYMMETRIC)}
        wrong: list[tuple[int, str, str, str]] = []
        for rule in rules:
            named = self._predicates(rule)
            self._notes[rule.line] = [self._why_not(rule, named)]
            ends = self._meanings(rule.subject), self._meanings(rule.object)
            for predicate in named or [Predicate("", "")]:
                for subjects, objects in [ends, ends[::-1]][: 1 + (predicate.iri in symmetric)]:
                    wrong += product([rule.line], subjects, [predicate.iri], objects)
                    for subject in subjects:
                        self._denials[subject].append(_Denial(rule, predicate, objects))
        self._db.load("wrong", "line INT, subject TEXT, predicate TEXT, object TEXT", wrong)
        self._mark()

    def _predicates(self, rule: Correction) -> list[Predicate]:
        return [p for p in self._written if _names_relation(rule.relation, p)]

    def _mark(self) -> None:
        for (line,) in self._db.rows(f"SELECT line FROM wrong w JOIN findings f ON {_IS_WRONG}"):
            self._notes[line] = []
        mark = f"UPDATE findings f SET reason = ? FROM wrong w WHERE {_IS_WRONG}"
        self._db.execute(mark, [WRONG])

    def denies(
        self, index: KnowledgeIndex, subject: Node, predicate: Predicate, end: Node | Value
    ) -> bool:
        """For a fact of the input graph, which has its own predicates and names."""
        if (
            self._dropped
            and isinstance(end, Node)
            and self._dropped & {end.iri, *lookups(end.label)}
        ):
            return True
        lines = [
            rule.line
            for name in (_names(subject) if self._denials else ())
            for rule, own, objects in self._denials.get(name, ())
            if _names_relation(rule.relation, predicate)
            or predicate.iri in index.same_predicates(own.iri, own.label)
            if _is_among(end, objects)
        ]
        self._notes |= {line: [] for line in lines}
        return bool(lines)

    def warnings(self) -> list[str]:
        """For each rule that matched nothing, or that could be applied only in part."""
        file, notes = self._corrections.file, sorted(self._notes.items())
        return [f"{file}, line {line}: {text}." for line, texts in notes for text in texts]

    def _meanings(self, name: str, aliases: bool = True) -> set[str]:
        called = self._editor.called(name, aliases)
        meanings = {variant.term for variant in called}
        meanings |= {new for v in called if v.term != name for new in self._namesakes[v.term]}
        if not any(variant.parted for variant in called):  # those answer to one spelling alone
            meanings |= lookups(name)
        if date := date_in(name):  # a spreadsheet may have rewritten it
            meanings.add(date[0])
        return meanings

    def _why_not(self, rule: Correction, predicates: list[Predicate]) -> str:
        if not predicates:
            return f'the ontology has no relation "{rule.relation}" that the model finds'
        for name in (rule.subject, rule.object):
            if self._editor.called(name, aliases=True) or date_in(name):
                continue
            if _REWRITTEN_DATE.fullmatch(name):
                fix = "Write <YYYY-MM-DD>, which spreadsheets leave alone"
                return f'no date is written "{name}". {fix}'
            return f'no entity or value is called "{name}"'
        return f'the graph has no fact "{rule.subject}", "{rule.relation}", "{rule.object}"'


def _variants(db: Database, corrections: Corrections, kinds: Kinds) -> list[Variant]:
    """Of the entities that some rule may mean. The others only stream past."""
    wanted = {key for r in corrections.rows for key in lookups(r.subject) | lookups(r.object)}
    db.execute(_VARIANTS)
    meant = (
        [term]
        for term, iris, names in db.rows(
            "SELECT term, list_append(former, term), list_append(names, label) FROM variants"
        )
        if wanted.intersection(iris) or any(lookups(name) & wanted for name in set(names))
    )
    db.load("meant", "term TEXT", meant)
    rows = db.rows("FROM variants SEMI JOIN meant USING (term) ORDER BY id")
    return [
        Variant(*row, kind=kinds[row[2]], former=set(former or ()))  # type: ignore[misc]
        for *row, former in rows
    ]


def _renamed(v: Variant) -> tuple[object, ...]:
    return v.id, v.term, v.type, v.label, v.names, v.linked, v.parted


def _names_relation(written: str, predicate: Predicate) -> bool:
    """By IRI, by id ("P19", "wdt:P19"), or by label, also as Neo4j writes it (PLACE_OF_BIRTH)."""
    given, own = (re.findall(r"[^\W_]+", text.casefold()) for text in (written, predicate.label))
    by_id = written.rpartition(":")[2].casefold() == local_name(predicate.iri).casefold()
    return written == predicate.iri or by_id or given == own


def _names(node: Node) -> set[str]:
    return {node.iri}.union(*map(lookups, [node.label, *node.aliases]))


def _is_among(end: Node | Value, objects: set[str]) -> bool:
    if isinstance(end, Node):
        return bool(_names(end) & objects)
    return bool(lookups(end.value) & objects) or any(agrees(o, end.value) for o in objects)
