"""What kgbuild wrote is an input graph, from a file or from Neo4j, as are other databases."""

import pytest

from kgbuild.errors import KgbuildError
from kgbuild.knowledge.building import build_index
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.knowledge.linking import Linker
from kgbuild.records.analysis import Branch
from kgbuild.records.facts import Node
from kgbuild.targets.locations import parse_target
from kgbuild.targets.settings import WriteSettings
from tests.graphs import Said, graph_of
from tests.tiny import kinds, named

BASE = "https://kg.test/"
WDT = "http://www.wikidata.org/prop/direct/"
TYPES = kinds("Person", "Organization", "Place", "Thing")
FINDINGS = [
    Said("Marit Oskarsen", "Person", "P19", "Lyon", "Place"),
    Said("Marit Oskarsen", "Person", "P569", "1970-03-02", "Date"),
]
DOCUMENTS = [(("marit.txt", "Marit Oskarsen was born in Lyon on 1970-03-02."), FINDINGS)]


def assert_reads_back(location, cache):
    with graph_of(DOCUMENTS) as graph:
        parse_target(location).write(graph, WriteSettings())
        facts = list(graph.facts(0))
    index = KnowledgeIndex(build_index([location], cache, BASE))
    marit = facts[0].subject
    ends = [f.object.iri if isinstance(f.object, Node) else f.object.value for f in facts]
    assert len(facts) == 2
    for fact, end in zip(facts, ends, strict=True):
        assert index.holds(marit.iri, fact.predicate.iri, end)
        assert not index.holds(marit.iri, WDT + "P20", end)
    assert [(verb.label, end.label) for _, verb, end in index.direct_facts(marit.iri)] == [
        ("type", "Person"),
        ("place of birth", "Lyon"),
        ("date of birth", "1970-03-02"),
    ]
    linker = Linker(index, TYPES)
    text = "Place of birth, in marit.txt: Lyon, for the Person named Marit Oskarsen."
    found = [(text[start:end], kind) for start, end, kind in linker.add_mentions(text, [])]
    assert found == [("Lyon", "Place"), ("Marit Oskarsen", "Person")]
    assert linker.link(text, [named("Person", "Marit Oskarsen", ((0, 1),))])[0].iri == marit.iri


@pytest.mark.parametrize("name", ["g.ttl", "g.nq.gz", "g.jsonld"])
def test_a_written_file_reads_back(tmp_path, name):
    assert_reads_back(str(tmp_path / name), tmp_path / "cache")


def test_a_loaded_database_reads_back(neo4j, tmp_path):
    assert_reads_back(neo4j.uri, tmp_path)


def test_qualified_places_and_lone_surnames_keep_their_scope(index_of):
    label = "<http://www.w3.org/2000/01/rdf-schema#label>"
    paris, smith = f"{BASE}place/paris.new_york", f"{BASE}person/smith.0123456789"
    linker = Linker(
        index_of("g.nt", f'<{paris}> {label} "Paris" .\n<{smith}> {label} "Smith" .'), TYPES
    )

    def link(kind, name, within=""):
        (found,) = linker.link(name, [named(kind, name, ((0, 5),), within=within)])
        return found and found.iri

    assert link("Place", "Paris", "New York") == paris
    assert link("Place", "Paris", "France") is link("Place", "Paris") is None
    assert link("Person", "Smith") is None


def test_an_ordinary_database_is_read_by_its_names(neo4j, tmp_path, monkeypatch):
    neo4j.query(
        """CREATE (a:TestNote:Drug {id: 'D1', name: 'Orvanol', synonyms: ['OV-1'], since: 1999}),
        (a)-[:IS_USED_FOR]->(:TestNote {id: 7, label: 'migraine'}), (a)-[:NOTED]->(:TestNote)"""
    )
    path = build_index([neo4j.uri], tmp_path, BASE)
    index = KnowledgeIndex(path)
    linker = Linker(index, TYPES)
    (drug,) = linker.link("OV-1", [named("Thing", "OV-1", ((0, 4),))])
    assert (drug.iri, drug.label) == (BASE + "id/D1", "Orvanol")
    assert {Branch("is used for migraine"), Branch("since 1999")} < set(drug.branches)
    assert index.holds(drug.iri, WDT + "P2175", linker.label_of("migraine"), "is used for")
    assert build_index([neo4j.uri], tmp_path, BASE) == path
    neo4j.query("MATCH (a:TestNote {id: 'D1'}) SET a.name = 'Orvanil'")
    assert build_index([neo4j.uri], tmp_path, BASE) != path
    monkeypatch.setenv("NEO4J_DATABASE", "absent")
    with pytest.raises(KgbuildError, match="NEO4J_DATABASE"):
        build_index([neo4j.uri], tmp_path, BASE)
