"""What a graph has gained and lost since an earlier snapshot. `changes.sql` pairs their facts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from typing import Any

from kgbuild.graph.graph import Graph
from kgbuild.graph.rows import KEY, evidence_from
from kgbuild.graph.spells import best_evidence, folded, join_spells, share_said
from kgbuild.graph.sql import script
from kgbuild.records.facts import Evidence, Fact, Node, Predicate, Spell, Value, spells_from_json

CHANGES = ADDED, ENDED, REMOVED, UPDATED = "added", "ended", "removed", "updated"
_SAYINGS = f"SELECT fact, qualifiers, before, now FROM history.sayings ORDER BY {KEY}"
_REMOVED = f"""SELECT {KEY}, subject_label, subject_type, predicate_label, object_label,
    object_type, known, conflict, source, document, start, "end", text, subject_start, subject_end,
    object_start, object_end, confidence, page, fields, title, date, url, subject_name, object_name,
    qualifiers
FROM history.removed
ORDER BY {KEY}, confidence DESC, source, document, subject_start, object_start, qualifiers"""
_FIELDS = """SELECT DISTINCT unnest(json_keys(fields))
    FROM (SELECT fields FROM documents UNION ALL SELECT fields FROM history.removed) ORDER BY 1"""


@dataclass(frozen=True, slots=True)
class Change:
    kind: str  # one of `CHANGES`
    fact: Fact
    before: tuple[Spell, ...] = ()  # the spells that a fact which stays had
    new_evidence: tuple[Evidence, ...] = ()  # that which gives it spells that none gave before

    def evidence_for(self, spell: Spell) -> Evidence | None:
        """The sentence that ends a post is the news, though an older one may say more of it."""
        telling = [piece for piece in self.new_evidence if share_said(spell, piece.qualifiers)]
        return best_evidence(spell, telling or self.fact.evidence)

    def by_spell(self) -> list[tuple[str, Spell]]:
        """The spells that are news, each with its own kind: one post may end as another begins."""
        spells = self.fact.qualifiers
        if self.kind in (ADDED, REMOVED):
            return [(self.kind, spell) for spell in spells or [Spell()]]
        news = [
            (ENDED if _ends(spell, self.before, spells) else UPDATED, spell)
            for spell in _unlike(spells, self.before)
        ]
        return news or [(self.kind, spell) for spell in spells or [Spell()]]

    def to_json(self) -> dict[str, Any]:
        line = {"change": self.kind} | self.fact.to_json()
        if self.kind in (ENDED, UPDATED):
            line["qualifiers_before"] = [spell.to_json() for spell in self.before]
        return line


def compare(graph: Graph, max_evidence: int) -> tuple[Iterator[Change], list[str]]:
    """After `write_snapshot`: the changes, those removed last, and their kept fields' names."""
    with graph.db.within("history") as db:
        db.execute(script("changes"))

    def changes() -> Iterator[Change]:
        sayings = groupby(graph.db.rows(_SAYINGS), itemgetter(0))
        for fact, (_, rows) in zip(graph.facts_among("history.suspects"), sayings, strict=True):
            if change := _change(fact, list(rows)):
                yield _trimmed(change, max_evidence)
        for _, rows in groupby(graph.db.rows(_REMOVED), itemgetter(0, 1, 2, 3)):
            yield _trimmed(Change(REMOVED, _earlier_fact(list(rows))), max_evidence)

    return changes(), [name for (name,) in graph.db.rows(_FIELDS)]


def _change(fact: Fact, rows: Sequence[Any]) -> Change | None:
    """Each row has some evidence's qualifiers, and whether it said so before, and says so now."""
    if not any(before for _, _, before, _ in rows):
        return Change(ADDED, fact)
    old = {spell for _, said, before, _ in rows if before for spell in spells_from_json(said)}
    before = join_spells(old)
    now = join_spells(spell for _, said, _, now in rows if now for spell in spells_from_json(said))
    if not _unlike(now, before) and not _unlike(before, now):
        return None
    news_first = sorted(fact.evidence, key=lambda piece: old.issuperset(piece.qualifiers))
    new = tuple(piece for piece in fact.evidence if not old.issuperset(piece.qualifiers))
    fact = replace(fact, qualifiers=now, evidence=tuple(news_first))
    is_ended = any(_ends(spell, before, now) for spell in _unlike(now, before))
    return Change(ENDED if is_ended else UPDATED, fact, before, new)


def _unlike(spells: Iterable[Spell], others: Iterable[Spell]) -> list[Spell]:
    known = set(map(folded, others))
    return [spell for spell in spells if folded(spell) not in known]


def _ends(spell: Spell, before: Sequence[Spell], now: Sequence[Spell]) -> bool:
    """Whether it closes what held: the whole fact, or a spell that it takes the place of."""
    held = [old for old in before or [Spell()] if not old.is_over]
    if not spell.is_over or not held:
        return False
    closed = (old for old in _unlike(held, now) if share_said(old, [spell]))
    return all(other.is_over for other in now) or any(closed)


def _trimmed(change: Change, most: int) -> Change:
    """Each spell that is news keeps its best sentence, even beyond `most`."""
    evidence = change.fact.evidence
    if not most or len(evidence) <= most:
        return change
    best = [evidence.index(change.evidence_for(spell)) for _, spell in change.by_spell()]
    places = list(dict.fromkeys([*best, *range(most)]))[: max(most, len(set(best)))]
    kept = tuple(evidence[place] for place in sorted(places))
    return replace(change, fact=replace(change.fact, evidence=kept))


def _earlier_fact(rows: Sequence[Any]) -> Fact:
    subject, predicate, end, datatype, label, kind, verb, written, end_kind, *marks = rows[0][:11]
    evidence = tuple(evidence_from(*row[11:]) for row in rows if row[11] is not None)
    dates = [e.date for e in evidence if e.date]
    return Fact(
        Node(subject, label, kind),
        Predicate(predicate, verb),
        Value(end, datatype, written) if datatype else Node(end, written, end_kind),
        confidence=evidence[0].confidence if evidence else 1.0,
        support=len({e.text for e in evidence}),
        known=marks[0],
        evidence=evidence,
        qualifiers=join_spells(spell for e in evidence for spell in e.qualifiers),
        conflict=bool(marks[1]),
        first_seen=min(dates, default=None),
        last_seen=max(dates, default=None),
    )
