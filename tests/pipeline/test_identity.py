"""A document keeps its identity when other files come, and when its corpus moves."""

import shutil
from pathlib import Path

import pytest

import kgbuild
from kgbuild.io.neo4j import Connection
from tests.corpora import life, read_facts, write_corpus


def test_a_records_id_does_not_depend_on_other_files():
    def ids():
        kgbuild.run("corpus", "out.jsonl")
        return {e["text"]: e["document"] for fact in read_facts() for e in fact["evidence"]}

    write_corpus({"jan.csv": f"id,text\n1,{life(0)}", "feb.csv": f"id,text\n1,{life(1)}"})
    assert ids() == {life(0): "jan.csv#1", life(1): "feb.csv#1"}
    write_corpus({"dec.csv": f"id,text\n1,{life(2)}"})
    assert ids() == {life(0): "jan.csv#1", life(1): "feb.csv#1", life(2): "dec.csv#1"}


def documents(neo4j):
    rows = neo4j.query("MATCH (d:Document) RETURN d.source + '/' + d.document AS name")
    return sorted(row["name"] for row in rows)


@pytest.mark.parametrize("cut_off", [False, True])
def test_a_corpus_that_moved_and_was_edited_is_loaded_once(neo4j, monkeypatch, cut_off):
    kgbuild.run(write_corpus(3, "before"), neo4j.uri)
    Path("before").rename("after")
    write_corpus({"002.txt": life(9)}, "after")
    if cut_off:
        write_rows = Connection.write_rows

        def only_one(connection, rename, pairs):
            write_rows(connection, rename, [next(iter(pairs))])
            raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Connection, "write_rows", only_one)
            kgbuild.run("after", neo4j.uri)
    kgbuild.run("after", neo4j.uri)
    followed = neo4j.snapshot()
    neo4j.clear()
    kgbuild.run("after", neo4j.uri)
    assert followed == neo4j.snapshot()


def test_a_renamed_file_is_followed_but_a_copy_or_another_days_file_is_not(neo4j):
    write_corpus({"a.txt": life(0), "monday/wire.txt": life(1), "tuesday/wire.txt": life(2)}, ".")
    kgbuild.run(["a.txt", "monday"], neo4j.uri)
    Path("a.txt").rename("b.txt")
    shutil.rmtree("monday")
    kgbuild.run(["b.txt", "tuesday"], neo4j.uri)
    kgbuild.run(shutil.copytree("tuesday", "copy"), neo4j.uri)
    assert documents(neo4j) == [
        "b.txt/b.txt",
        "copy/wire.txt",
        "monday/wire.txt",
        "tuesday/wire.txt",
    ]
