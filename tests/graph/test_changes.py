"""Changes are the difference of two graphs, less what is only named otherwise or left out."""

import csv
import json
import random
import uuid
from dataclasses import replace
from pathlib import Path

import pytest

from kgbuild import Spell
from kgbuild.graph.changes import compare
from kgbuild.graph.corrections.table import read_corrections
from kgbuild.graph.snapshot import write_snapshot
from kgbuild.records.period import Period
from kgbuild.targets.tables.changes import ChangesFile
from tests.graphs import CFO, Said, dated, graph_of
from tests.neo4j_graphs import based, born, works

UTE, IVO, HALDEN = "Ute Brandis", "Ivo Brandt", "Halden Marine"


class Runs:
    """Each call is a run, and gives its changes as kinds and labels."""

    last = None

    def __call__(self, *documents, max_evidence=0, prepare=None, **options):
        path = Path(f"{uuid.uuid4().hex}.parquet")
        with graph_of(documents, **options) as graph:
            if prepare:
                prepare(graph)
            write_snapshot(graph, self.last, path, "")
            self.last, self.changes = path, list(compare(graph, max_evidence)[0])
            self.facts = list(graph.facts())
        return sorted((c.kind, c.fact.subject.label, c.fact.object.label) for c in self.changes)


@pytest.fixture
def run():
    return Runs()


def test_changes_equal_the_difference_of_two_fresh_graphs(run):
    chance, before, kinds = random.Random(3), {}, set()
    spells = [Spell(), Spell(), Spell(CFO, "2011"), Spell(CFO, end="2019")]

    def document(number):
        person = chance.choice([UTE, IVO, "Ada Voss"])
        post = works(person, chance.choice([HALDEN, "Fjord Bank"]), 0.7, chance.choice(spells))
        birth = born(person, chance.choice(["1971", "1971-03-02"]))
        return dated(str(2000 + number), post, birth._replace(confidence=chance.uniform(0.5, 0.8)))

    pool = list(map(document, range(16)))
    for threshold in (0.5, 0.5, 0.65, 0.5, 0.5):
        run(*chance.sample(pool, 7), threshold=threshold)
        now = {(f.subject.label, f.object.label): f for f in run.facts}
        expected = {("added", key): now[key] for key in now.keys() - before.keys()}
        expected |= {("removed", key): before[key] for key in before.keys() - now.keys()}
        for key in now.keys() & before.keys():
            if now[key].qualifiers != before[key].qualifiers:
                is_ended = now[key].ended and not before[key].ended
                expected["ended" if is_ended else "updated", key] = now[key]
        found = {(c.kind, (c.fact.subject.label, c.fact.object.label)): c.fact for c in run.changes}
        assert list(map(plain, sorted(found.items()))) == list(map(plain, sorted(expected.items())))
        before, kinds = now, kinds | {kind for kind, _ in found}
    assert kinds == {"added", "ended", "removed", "updated"}


def plain(item):
    key, fact = item
    return key, fact.to_json() | {"evidence": set(map(repr, fact.evidence))}


def test_a_post_that_ends_is_told_from_one_that_begins_and_one_long_past(run):
    held = [dated(str(year), works(UTE, HALDEN, 0.9, Spell(CFO, "2011"))) for year in (2011, 2012)]
    past = dated("2013", works(UTE, HALDEN, 0.6, Spell("Controller", end="2010")))
    shouted = dated("2014", works(UTE, HALDEN, 0.6, Spell("CONTROLLER", end="2010")))
    left, rose = Spell(CFO, end="2019"), Spell("President", "2019")
    moves = [dated(f"2019-0{n}", works(UTE, HALDEN, 0.6, s)) for n, s in [(1, left), (2, rose)]]
    run(*held)
    assert run(*held, shouted) == [("updated", UTE, HALDEN)]
    assert run(*held, past) == []
    assert run(*held, past, *moves, max_evidence=1) == [("ended", UTE, HALDEN)]
    [change] = run.changes
    assert change.by_spell() == [("ended", replace(left, start="2011")), ("updated", rose)]
    assert [evidence.date for evidence in change.fact.evidence] == ["2019-01", "2019-02"]
    assert change.before[1] == Spell(CFO, "2011")


def test_the_row_of_an_ended_post_quotes_the_sentence_that_ends_it(run):
    joins = dated("2011", works(UTE, HALDEN, 0.9, Spell(CFO, "2011")))
    run(joins)
    run(joins, dated("2019", works(UTE, HALDEN, 0.6, Spell(ended=True))))
    assert ChangesFile("new.csv").write(run.changes, [])["ended"] == 1
    [row] = csv.DictReader(Path("new.csv").read_text("utf-8-sig").splitlines())
    assert [row[name] for name in ("change", "role", "document")] == ["ended", CFO, "2019"]
    assert json.loads(row["qualifiers_before"]) == [{"role": CFO, "start": "2011"}]


def test_a_join_or_a_new_base_is_no_news_even_where_the_old_document_is_gone(run):
    group = "Halcyon Steel Group"
    short = dated("2001", works(UTE, "HSG"), based("HSG", "Lyon"))
    gone, anew = dated("2002", works(IVO, "HSG")), dated("2003", works(IVO, group))
    run(short, gone)
    full = dated("2004", works(UTE, group), works("Ada Voss", group))
    assert run(short, anew, full) == [("added", "Ada Voss", group)]
    assert {fact.subject.label for fact in run.facts if fact.object.label == "Lyon"} == {group}
    assert run(short, anew, full, base="urn:ours:") == []
    assert run(short, gone) == [("removed", "Ada Voss", group)]


def test_a_namesake_who_takes_over_the_iri_is_news_and_the_first_one_is_not(run):
    citizen = Said(IVO, "Person", "P27", "Norway", "Place")
    first = dated("2001", born(IVO, "1931"), citizen, works(IVO, "Fjord Bank"))
    second = [dated(year, born(IVO, "1984"), citizen) for year in ("2002", "2003")]
    run(first)
    iri = run.facts[0].subject.iri
    assert run(first, *second) == [("added", IVO, "1984"), ("added", IVO, "Norway")]
    assert {change.fact.subject.iri for change in run.changes} == {iri}


def test_an_edit_that_moves_a_lone_surnames_iri_is_no_news_though_it_turns_a_fact_round(run):
    married = Said("Brandis", "Person", "P26", "Voss", "Person")
    run(dated("2001", married))
    [before] = run.facts

    def turn_round(graph):
        for table in ("facts", "evidence"):
            graph.db.execute(f"UPDATE {table} SET subject = object, object = subject")
        swap = "subject_entity = object_entity, object_entity = subject_entity"
        graph.db.execute(f"UPDATE evidence SET {swap}")

    assert run(dated("2001", married, note=" Edited."), prepare=turn_round) == []
    assert run.facts[0].object.label == "Brandis" and run.facts[0].object != before.subject


def test_what_a_period_leaves_out_is_not_removed_and_is_no_news_when_it_returns(run):
    old = dated("2001", works(UTE, HALDEN, 0.9, Spell(CFO, "2001")), based(HALDEN, "Lyon"))
    deleted, undated = dated("2002", works(IVO, HALDEN)), dated(None, born(IVO, "1960"))
    new = dated("2003", works(UTE, HALDEN, 0.9, Spell(CFO, end="2003")), based(HALDEN, "Lyon"))
    moved = dated("2003-05", born(UTE, "1971"), name="moved")
    run(old, deleted, undated, moved, dated("2003-06", works("Ada Voss", HALDEN)))
    documents = old, undated, new, dated("1999", born(UTE, "1971"), name="moved")
    assert run(*documents, period=Period("2003")) == [
        ("ended", UTE, HALDEN),
        ("removed", "Ada Voss", HALDEN),
    ]
    assert run.changes[0].fact.qualifiers == (Spell(CFO, "2001", "2003"),)
    assert run(*documents, period=Period(until="2001")) == []
    assert run(*documents) == [("removed", IVO, HALDEN)]


def test_a_fact_that_a_correction_adds_comes_and_goes_with_its_row_in_any_period(run):
    Path("fixes.csv").write_text(f"add,{IVO},employer,{HALDEN}\n")
    document, period = dated("2001", works(UTE, HALDEN)), Period("2001")
    run(document)
    fixes = read_corrections("fixes.csv")
    assert run(document, corrections=fixes, period=period) == [("added", IVO, HALDEN)]
    assert run(document, period=period) == [("removed", IVO, HALDEN)]
    assert run.changes[0].fact.origin == "user"


def test_a_fact_from_the_input_graph_stays_while_the_period_leaves_its_subject_out(run):
    def copy(graph):
        graph.db.execute(
            """INSERT INTO facts (subject, predicate, object, datatype, object_label, confidence,
                support, known)
            SELECT subject, predicate, '7', 'urn:number', '7', 1, 0, true FROM facts"""
        )

    old = dated("2001", works(UTE, HALDEN))
    assert ("added", UTE, "7") in run(old, prepare=copy)
    assert run(old, period=Period("2002")) == []
    assert run(old) == [("removed", UTE, "7")] and run.changes[0].fact.from_input_graph


@pytest.mark.parametrize(
    ("date", "word"),
    [("2020-02-01", None), ("2020-02", None), ("2021-02", None), ("2021-02-28", None)]
    + [("2020-01-31", "outside"), ("2021-03", "outside"), ("2019", "outside")]
    + [("2020", "partly"), ("2021", "partly"), (None, "no date")],
)
def test_a_period_holds_all_of_both_its_ends(date, word):
    reason = Period("2020-02", "2021-02-28").why_not(date)
    assert word in reason if word else reason is None
