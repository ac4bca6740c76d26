"""What commit 483dc7b stored opens whole. `store.py` made `format-1.tar.xz` with that commit."""

import json
import shutil
import tarfile
from pathlib import Path

import pyarrow.parquet as pq
import pytest

import kgbuild
from kgbuild.pipeline.work import WorkFolder
from kgbuild.targets.questions.answers import Answers
from kgbuild.targets.questions.graph_file import open_graph
from tests.corpora import read_facts, triples

HERE = Path(__file__).parent
FILES = "ttl nt nq trig jsonld jsonl parquet graphml neo4j".split()


@pytest.fixture(autouse=True)
def _stored(_own_folders):
    with tarfile.open(HERE / "format-1.tar.xz") as archive:
        archive.extractall(filter="data")
    shutil.copytree(HERE / "corpus", "corpus")


def run(out="out.jsonl", corpus="notes=corpus", **settings):
    common = {"model": "model", "work": "work", "min_confidence": 0.05}
    return kgbuild.run(corpus, out, **common | settings)


def test_the_work_folder_gives_a_fresh_runs_graph_with_nothing_scored_again():
    summary = run(changes="new.jsonl")
    assert summary.extracted == 0 and "every fact is listed as added" in summary.warnings[-1]
    assert triples(read_facts()) == triples(read_facts("graph.jsonl"))
    assert triples(read_facts("new.jsonl")) == triples(read_facts())
    assert any("subject_name" in e for fact in read_facts() for e in fact["evidence"])
    assert run("fresh.jsonl", work="fresh").extracted == 5
    for old, new in zip(read_facts(), read_facts("fresh.jsonl"), strict=True):
        for fact in (old, new):  # processors differ in the last place
            del fact["confidence"], fact["evidence"][0]["confidence"]
        assert old == new
    assert Path("work").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("file", ["graph.parquet", "graph.jsonl"])
def test_the_graph_files_answer_questions(file):
    first = read_facts("graph.jsonl")[0]
    with open_graph(file) as graph:
        answer = Answers(graph).facts(first["subject"]["label"].lower(), day="2020")
    assert first["evidence"][0]["text"] in [
        e["text"] for f in answer["facts"] for e in f["evidence"]
    ]


def test_a_migration_that_is_cut_off_loses_nothing(monkeypatch):
    remove = WorkFolder.remove

    def dies(work, path):
        if "/scores/" in path:
            raise KeyboardInterrupt
        remove(work, path)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(WorkFolder, "remove", dies)
        run()
    assert run().extracted == 0
    assert triples(read_facts()) == triples(read_facts("graph.jsonl"))


def test_its_files_are_known_as_ours_so_they_are_replaced_and_not_read():
    for path in [*Path().glob("graph.*"), Path("texts.jsonl"), Path("report.json")]:
        path.rename(Path("corpus", path.name))
    assert run(strict=True).documents == 5
    run([f"corpus/graph.{name}" for name in FILES], texts="corpus/texts.jsonl")
    run(report="corpus/report.json")
    assert pq.read_schema("corpus/graph.parquet").metadata[b"kgbuild_format"] == b"2"


def test_its_rdf_is_an_input_graph_that_holds_every_fact():
    Path("corpus/far.txt").unlink()
    summary = run(kg="graph.ttl", min_confidence=0.5)
    assert summary.known == summary.facts == 4


@pytest.mark.parametrize("moved", [False, True])
def test_its_neo4j_becomes_a_fresh_loads_and_keeps_the_users_notes(neo4j, moved):
    corpus = Path("corpus").rename("notes") if moved else "notes=corpus"
    run(neo4j.uri, corpus)
    expected = neo4j.snapshot()
    neo4j.clear()
    stored, ids = json.loads(Path("neo4j.json").read_text()), {}
    for node in stored["nodes"]:
        create = f"CREATE (n:{':'.join(node['labels'])}) SET n = $n RETURN elementId(n) AS id"
        ids[node["id"]] = neo4j.query(create, n=node["n"])[0]["id"]
    for link in stored["links"]:
        neo4j.query(
            "MATCH (a), (b) WHERE elementId(a) = $a AND elementId(b) = $b "
            f"CREATE (a)-[r:{link['type']}]->(b) SET r = $r",
            **link | {"a": ids[link["a"]], "b": ids[link["b"]]},
        )
    neo4j.query("MATCH (d:Document {document: '1#2'}) SET d.note = 'mine'")
    run(neo4j.uri, corpus)
    noted = "MATCH (d:Document {note: 'mine'}) REMOVE d.note RETURN d.document AS document"
    assert neo4j.query(noted) == [{"document": "jan.csv#1"}]
    assert neo4j.snapshot() == expected
