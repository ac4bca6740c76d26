"""Every format holds the same facts, and gives back any text."""

import gzip
import json
import re
from contextlib import contextmanager
from pathlib import Path

import networkx as nx
import pyarrow.parquet as pq
import pyoxigraph as ox
import pytest
import rdflib
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from benchmarks.synthetic import write_shards
from kgbuild.graph.merge import MergeSettings, merge
from kgbuild.ontology.terms import RDF
from kgbuild.records.documents import Document
from kgbuild.records.facts import XSD
from kgbuild.targets.locations import parse_target
from kgbuild.targets.settings import WriteSettings
from tests.graphs import CAREER, ONTOLOGIES, Called, Said, dated, general_rules, graph_of
from tests.targets.files import readers
from tests.targets.files.readers import FORMATS, RDF_FORMATS, in_order, read

pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning:rdflib")

ADA = "Ada Lovelace was born in London on 1815-12-10."
BORN = Said("Ada Lovelace", "Person", "P19", "London", "Place", 0.97)
NOTES = Called("Notes", former_keys=["thing/notes_by", "thing/a%20b"])
DOCUMENTS = [
    (
        Document("people/ada.txt", ADA, {"url": "https://example.org/?a=1&b", "by": ""}, (0, 20)),
        [BORN, Said("Ada Lovelace", "Person", "P569", "1815-12-10", "Date", 1.0)],
    ),
    (
        ("../two words #1.txt", 'ADA LOVELACE, "born"\r\nin London, wrote Notes.'),
        [
            BORN._replace(subject="ADA LOVELACE", confidence=0.6),
            Said("ADA LOVELACE", "Person", "P800", NOTES, "Thing", 1e-05),
        ],
    ),
]
NAMES = [
    "R&D <West>",
    "100% Oat",
    "C#",
    "C++",
    "Unit [7]",
    "Orvane Inc.",
    "東京",
    "Ab " * 2999 + "End",
]
NAMES += ["-1", "v2.0", 'say "hi" \\u0060', "a\x00b\x0cc", "]]> 🙂", "ª×µ"]
TEXT = st.text(st.characters(codec="utf-8") | st.sampled_from('"\\\r\n\t\0\x85\u2028\uffff<&#. '))
NOT_EMPTY = TEXT.filter(bool)


@contextmanager
def with_input_graph(documents):
    """Adds what a run copies from an input graph: facts with no evidence, and outside IRIs."""
    ada, outside, poet = "https://example.org/kg/person/ada_lovelace", "urn:x:Q1.", "urn:x:Poet"
    with graph_of(documents, threshold=0) as graph:
        graph.db.connection.executemany(
            "INSERT INTO nodes (iri, label, type, type_iri, aliases) VALUES (?, ?, ?, ?, [])",
            [[outside, "Byron", "Poet", poet], [poet, "poet", "Class", None]],
        )
        graph.db.connection.executemany(
            "INSERT INTO predicates VALUES (?, ?)",
            [[f"{RDF}type", "type"], ["urn:x:p", "two\nlines \r."]],
        )
        graph.db.connection.executemany(
            "INSERT INTO facts (subject, predicate, object, datatype, object_label, confidence, "
            "support, known) VALUES (?, ?, ?, ?, ?, 1, 0, true)",
            [
                [outside, f"{RDF}type", poet, "", None],
                [ada, "urn:x:p", outside, "", None],
                [outside, "urn:x:p", "36", f"{XSD}integer", "36"],
            ],
        )
        graph.db.execute("UPDATE facts SET known = true WHERE predicate LIKE '%P19'")
        graph.db.execute("UPDATE facts SET conflict = true WHERE predicate LIKE '%P569'")
        yield graph


@pytest.fixture(scope="module")
def graph():
    with with_input_graph(DOCUMENTS) as graph:
        yield graph


def write(graph, folder, extension, **options):
    path = folder / f"graph.{extension}"
    parse_target(str(path)).write(graph, WriteSettings(**options))
    return path


def facts_of(graph):
    return in_order(fact.to_json() for fact in graph.facts())


@pytest.mark.parametrize("extension", FORMATS)
def test_each_format_holds_the_whole_graph(graph, tmp_path, extension):
    facts = read(write(graph, tmp_path, extension))
    assert facts == facts_of(graph)
    assert [fact.get("origin") for fact in facts].count("input graph") == 3
    (born,) = [fact for fact in facts if fact["predicate"]["label"] == "place of birth"]
    assert (born["known"], born["support"], born["confidence"]) == (True, 2, 0.97)
    assert [len(fact["object"].get("same_as", ())) for fact in facts].count(2) == 1
    assert [fact.get("conflict") for fact in facts].count(True) == 1
    assert born["subject"]["aliases"] == ["ADA LOVELACE"]
    assert born["evidence"][0] == {
        **{"source": "corpus", "document": "people/ada.txt", "start": 0, "end": 46, "text": ADA},
        **{"subject": [0, 12], "object": [25, 31], "confidence": 0.97, "page": 1},
        "qualifiers": [],
        "fields": {"url": "https://example.org/?a=1&b", "by": ""},
    }


def test_a_fact_is_first_and_last_seen_in_all_its_evidence_in_each_format(tmp_path):
    documents = [dated(date, BORN) for date in ("2020-10", None, "2019", "2019-03-04")]
    documents += [dated("2020-10-10", BORN._replace(subject="Ivo Brandt"))]
    documents += [dated(None, BORN._replace(subject="Jon Berg"), name="undated")]
    with graph_of(documents) as graph:
        seen = [(fact.first_seen, fact.last_seen) for fact in graph.facts(max_evidence=1)]
        assert seen == [("2019", "2020-10"), ("2020-10-10", "2020-10-10"), (None, None)]
        for extension in FORMATS:
            assert read(write(graph, tmp_path, extension)) == facts_of(graph), extension


@pytest.mark.parametrize("statements", [True, False])
def test_the_rdf_syntaxes_hold_the_same_triples(graph, tmp_path, statements):
    datasets = []
    for extension in RDF_FORMATS:
        quads = readers.oxigraph_quads(write(graph, tmp_path, extension, statements=statements))
        named = ox.NamedNode(f"{graph.base}graph") if extension in ("nq", "trig") else None
        assert {quad.graph_name for quad in quads} == {named or ox.DefaultGraph()}
        datasets.append(ox.Dataset(ox.Quad(*quad.triple) for quad in quads))
        datasets[-1].canonicalize(ox.CanonicalizationAlgorithm.UNSTABLE)
    assert all(set(dataset) == set(datasets[0]) for dataset in datasets)
    stated = [quad for quad in datasets[0] if quad.predicate.value == f"{RDF}subject"]
    assert len(stated) == (6 if statements else 0)


def test_max_evidence_keeps_the_best_and_leaves_support(graph, tmp_path):
    for extension in FORMATS:
        facts = read(write(graph, tmp_path, extension, max_evidence=1))
        (born,) = [fact for fact in facts if fact["support"] == 2]
        assert [evidence["confidence"] for evidence in born["evidence"]] == [0.97]


def test_bytes_depend_on_neither_document_order_nor_name_nor_time(graph, tmp_path):
    with with_input_graph(DOCUMENTS[::-1]) as other:
        for extension in FORMATS:
            packed = write(other, tmp_path, f"{extension}.gz").read_bytes()
            assert gzip.decompress(packed) == write(graph, tmp_path, extension).read_bytes()
            assert packed[3:8] == bytes(5)  # the header's flags and time


def test_a_statement_keeps_its_iri_when_documents_are_added(graph, tmp_path):
    def statements(graph):
        return set(re.findall(r"^fact:\w+", write(graph, tmp_path, "ttl").read_text(), re.M))

    with graph_of(DOCUMENTS[1:]) as smaller:
        assert set() < statements(smaller) < statements(graph)


def test_each_json_line_has_the_format_version(graph, tmp_path):
    lines = write(graph, tmp_path, "jsonl").read_bytes().splitlines()
    assert [json.loads(line)["format"] for line in lines] == [2] * 6


def test_an_empty_graph_is_valid_and_holds_only_its_format_version(tmp_path):
    with graph_of([]) as graph:
        paths = {extension: write(graph, tmp_path, extension) for extension in FORMATS}
    assert not any(read(path) for path in paths.values())
    for extension in RDF_FORMATS:
        assert readers.oxigraph_quads(paths[extension]) == []
        assert readers.rdflib_quads(paths[extension]) == []
    for extension in ("ttl", "nt", "nq", "trig"):
        assert paths[extension].read_text().startswith("# kgbuild format 2\n")
    assert json.loads(paths["jsonld"].read_text())["kgbuildFormat"] == 2
    assert pq.read_schema(paths["parquet"]).metadata[b"kgbuild_format"] == b"2"
    network = nx.read_graphml(paths["graphml"])
    assert (len(network), network.graph["kgbuild_format"]) == (0, 2)


def assert_every_parser_reads_it_back(graph, folder):
    expected = facts_of(graph)
    for extension in FORMATS:
        path = write(graph, folder, extension, max_evidence=0)
        assert read(path) == expected, extension
        if extension in RDF_FORMATS:
            assert read(path, readers.rdflib_quads) == expected, extension
        if extension in ("ttl", "nt", "nq", "trig"):
            assert read(path, readers.serd_quads) == expected, extension
    return expected


def test_awkward_names_get_distinct_iris_and_load(tmp_path):
    documents = [
        ((f"{n}.txt", f"{name} is in Lyon."), [Said(name, "Organization", "P159", "Lyon", "Place")])
        for n, name in enumerate(NAMES)
    ]
    with graph_of(documents) as graph:
        facts = assert_every_parser_reads_it_back(graph, tmp_path)
    assert sorted(fact["subject"]["label"] for fact in facts) == sorted(NAMES)
    assert len({fact["subject"]["iri"] for fact in facts}) == len(NAMES)


# No shrinking: each try costs a merge.
@settings(derandomize=True, max_examples=6, deadline=None, phases=[Phase.generate])
@given(st.lists(st.tuples(NOT_EMPTY, NOT_EMPTY, TEXT), min_size=12, max_size=12), NOT_EMPTY)
def test_any_names_and_texts_come_back(tmp_path_factory, rows, source):
    documents = []
    for n, (first, second, rest) in enumerate(rows):
        document = Document(f"{n}/{rest}", f"{first}{rest}{second}", {second: rest})
        documents.append((document, [Said(first, "Person", "P19", second, "Place", 0.5 + n / 30)]))
    with graph_of(documents, source=source) as graph:
        facts = assert_every_parser_reads_it_back(graph, tmp_path_factory.mktemp("any"))
    texts = {evidence["text"] for fact in facts for evidence in fact["evidence"]}
    assert texts == {document.text for document, _ in documents}


def test_a_graph_of_many_batches_is_whole(tmp_path, monkeypatch):
    monkeypatch.setattr("kgbuild.graph.stream._ROWS_A_PART", 49)
    with merge(*write_shards(tmp_path, 1103, 2), MergeSettings(general_rules(), 0.5)) as graph:
        facts = read(write(graph, tmp_path, "ttl"))
        assert read(write(graph, tmp_path, "parquet")) == facts == facts_of(graph)
    assert (len(facts), {fact["support"] for fact in facts}) == (1103, {2})
    assert pq.read_metadata(tmp_path / "graph.parquet").num_row_groups == 4


def test_turtle_names_a_users_vocabulary_and_declares_no_other(tmp_path):
    said = Said("Orvane", "Organization", "P159", "Lyon", "Place")
    rules = general_rules(ONTOLOGIES / "business.ttl")
    with graph_of([(("a", "Orvane, Lyon"), [said])], rules, base="urn:acme:") as graph:
        text = write(graph, tmp_path, "ttl", statements=False).read_text()
    assert re.findall(r"@prefix (\w+):", text) == ["place", "thing", "rdfs", "business"]
    assert "    business:basedIn place:lyon .  # based in\n" in text


def blocks(language):
    page = Path(__file__).parents[3] / "docs" / "graph.md"
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture(scope="module")
def ada():
    with graph_of([(("people/ada.txt", "Ada Lovelace was born in London."), [BORN])]) as graph:
        yield graph


def test_the_docs_show_what_is_written(ada, tmp_path):
    assert blocks("turtle")[0] == write(ada, tmp_path, "ttl").read_text()
    line = blocks("json")[1]
    assert json.loads(line) == json.loads(write(ada, tmp_path, "jsonl").read_bytes())


def assert_answers(path, queries, answers):
    store, in_rdflib = ox.Store(), rdflib.Graph().parse(path)
    store.load(path=path)
    for query, answer in zip(queries, answers, strict=True):
        assert [[term.value for term in row] for row in store.query(query)] == answer
        assert [[str(term) for term in row] for row in in_rdflib.query(query)] == answer


def test_the_queries_in_the_docs_answer(graph, tmp_path):
    born_where = [["Ada Lovelace", "London"]]
    why = [
        ["0.97", "people/ada.txt", "0", "46", ADA],
        ["0.6", "../two words #1.txt", "0", "45", DOCUMENTS[1][0][1]],
    ]
    assert_answers(write(graph, tmp_path, "ttl"), blocks("sparql")[:2], [born_where, why])


def test_every_format_holds_the_spells_and_the_docs_ask_for_them(tmp_path):
    with graph_of(CAREER) as graph:
        facts = assert_every_parser_reads_it_back(graph, tmp_path)
    assert sorted(len(fact["qualifiers"]) for fact in facts) == [0, 1, 1, 1, 2, 2]
    _, _, held, lasting = blocks("sparql")
    days = {"2020-06-01": "Ute Brandis", "2019-02-28": "Ivo Brandt", "2010-01-01": None}
    queries = [lasting, *(held.replace("2020-06-01", day) for day in days)]
    answers = [[["Ada Voss", "Halden Marine"], ["Ute Brandis", "Halden Marine"]]]
    answers += [[[name, "Halden Marine"]] if name else [] for name in days.values()]
    assert_answers(tmp_path / "graph.ttl", queries, answers)
    [shown] = blocks("turtle")[1:]
    assert shown in (tmp_path / "graph.ttl").read_text()
