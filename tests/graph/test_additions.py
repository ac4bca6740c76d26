"""The correction `add`."""

import pytest

from kgbuild.graph.corrections.table import read_corrections
from kgbuild.ontology.iris import DEFAULT_BASE
from kgbuild.records.facts import USER
from kgbuild.targets.locations import parse_target
from kgbuild.targets.settings import WriteSettings
from tests.neo4j_graphs import (
    based,
    born,
    corpus_of,
    facts_in,
    facts_of,
    fresh,
    put,
    stating,
    works,
)

DOCUMENTS = [
    stating("a", works("Ann Roe", "Disney"), born("Ann Roe", "1950"), born("Dan Ek", "1931")),
    stating("b", works("Ann Roe", "Walt Disney Company"), based("Søn Oil", "Metz")),
    stating("c", born("Dan Ek", "1984"), born("Cy Ek", "1960-02-03")),
]
ROWS = f"""rule,subject,relation,object,note
add,Disney,headquarters location,"Burbank, California",private
add,Ann Roe,P569,<1951-03-04>
add,Søn Oil,P159,Metz
add,{DEFAULT_BASE}person/dan_ek~1984,spouse,Ann Roe
add,Cy Ek,date of birth,1960
add,Dan Ek,employer,Disney
add,Ann Roe,date of death,01/02/2020
add,Ann Roe,likes,Metz
add,Disney,parent organization,Walt Disney Company"""


def table(folder, rows, name="fixes.csv"):
    (folder / name).write_text(rows)
    return read_corrections(str(folder / name))


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    with corpus_of(*DOCUMENTS, corrections=table(tmp_path_factory.mktemp("add"), ROWS)) as graph:
        yield graph


def test_an_added_fact_is_the_users_and_goes_to_the_entities_that_its_names_mean(graph):
    added = [fact for fact in graph.facts(max_evidence=1) if fact.origin == "user"]
    assert {(f.subject.iri.removeprefix(DEFAULT_BASE), f.object.label) for f in added} == {
        ("thing/walt_disney_company", "Burbank"),
        ("person/ann_roe", "1951-03-04"),
        ("thing/søn_oil", "Metz"),
        ("person/ann_roe", "Dan Ek"),
        ("person/cy_ek", "1960"),
    }
    for fact in added:
        [evidence] = fact.evidence
        assert (evidence.source, evidence.document, fact.confidence) == (USER, "fixes.csv", 1)
        assert (
            evidence.text[slice(*(n - evidence.start for n in evidence.object))]
            == fact.object.label
        )
        assert "private" not in evidence.text and not fact.conflict
    assert graph.totals().documents == 3


def test_it_has_the_last_word_and_keeps_the_evidence_that_agrees(graph):
    assert graph.dropped() == {"an added fact contradicts it": 1}
    [seat] = (fact for fact in graph.facts() if fact.object.label == "Metz")
    assert [evidence.document for evidence in seat.evidence] == ["fixes.csv", "b"]


def test_a_row_that_is_unclear_or_names_something_new_is_reported(graph):
    expected = (
        "place/burbank.california",
        "names 2 entities",
        "no clear date",
        "no relation",
        "one entity",
    )
    for warning, words in zip(graph.corrector.warnings(), expected, strict=True):
        assert words in warning


@pytest.mark.parametrize(
    ("name", "mark"),
    [("g.jsonl", '"origin": "user"'), ("g.nt", 'origin> "user"'), ("g.graphml", 'origin">user<')],
)
def test_files_mark_it(graph, tmp_path, name, mark):
    parse_target(str(tmp_path / name)).write(graph, WriteSettings())
    assert (tmp_path / name).read_text().count(mark) == 5


def test_neo4j_follows_the_table_and_leaves_another_tables_facts(neo4j, graph, tmp_path):
    users = "MATCH ()-[f {origin: 'user'}]->() RETURN count(f) AS n"
    plain = fresh(neo4j, *DOCUMENTS)
    for rows in ("", ROWS):
        put(neo4j, *DOCUMENTS, corrections=table(tmp_path, rows))
    assert facts_in(neo4j) == facts_of(graph) and neo4j.query(users) == [{"n": 5}]
    put(neo4j, *DOCUMENTS, corrections=table(tmp_path, ""))
    assert neo4j.snapshot() == plain
    put(neo4j, *DOCUMENTS, corrections=table(tmp_path, "add,Bo Oz,employer,Arn"))
    put(neo4j, *DOCUMENTS, corrections=table(tmp_path, "", "other.csv"), prune=True)
    assert neo4j.query(users) == [{"n": 1}]
