"""Bulk import, and what else needs a server that a test may stop."""

import os
import random
import shlex
import subprocess

import pytest

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.io.neo4j import Connection
from kgbuild.targets.neo4j import bulk
from kgbuild.targets.neo4j.load import load
from kgbuild.targets.settings import WriteSettings
from tests.neo4j_graphs import (
    NAMES,
    awkward_graph,
    born,
    corpus_of,
    facts_in,
    facts_of,
    stating,
    works,
)
from tests.neo4j_server import Server

A = stating("a.txt", works("Ivo Brandt", "Fjord Bank"), born("Ivo Brandt", "1971-03-02"))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def run_import(server, folder):
    admin = server.home / "neo4j-admin"
    java = shlex.join([*server.java, "org.neo4j.cli.AdminTool"])
    admin.write_text(f'#!/bin/sh\nexec {java} "$@"\n')
    admin.chmod(0o755)
    environment = {"NEO4J_HOME": str(server.home), "NEO4J_CONF": str(server.home / "conf")}
    environment["PATH"] = f"{server.home}{os.pathsep}{os.environ['PATH']}"
    command = ["sh", str(folder / "import.sh"), "neo4j"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-1000:] + done.stderr[:2000]


def test_an_import_equals_a_load_and_a_load_on_top_survives_a_restart(neo4j, tmp_path, monkeypatch):
    chance = random.Random(4)
    planes = [range(1, 0x80), range(0x80, 0xD800), range(0xE000, 0x110000)]
    names = [
        "".join(chr(chance.choice(chance.choice(planes))) for _ in range(9)) for _ in range(99)
    ]
    names += [*NAMES, " padded ", "PADDED", " PADDED", "nul\0byte", "\ufeffmark", "NULL"]
    folder = tmp_path / "with space" / "graph.neo4j"
    with awkward_graph(names, text='"\\\r\n, é', far=["Far Off"]) as graph:
        graph.db.execute(
            """INSERT INTO facts (subject, predicate, object, datatype, object_label, confidence,
                support, known)
            SELECT subject, predicate, v, 'http://www.w3.org/2001/XMLSchema#' || t, v, 1, 0, true
            FROM (FROM facts ORDER BY subject LIMIT 1), (VALUES ('1971-03-02', 'date'),
                ('-0044', 'gYear'), ('2.5', 'decimal'), ('', 'string')) AS literals(v, t)"""
        )
        bulk.write(graph, str(folder), WriteSettings(max_evidence=1))
        load(graph, neo4j.uri, WriteSettings())
        assert facts_in(neo4j) == facts_of(graph)

    server = Server(tmp_path / "server")
    run_import(server, folder)
    with server, awkward_graph([*names[::2], "New"], text='"\\\r\n, é') as later:
        for statement in (folder / "constraints.cypher").read_text().split(";\n")[:-1]:
            server.query(statement)
        assert server.snapshot() == neo4j.snapshot()
        load(later, neo4j.uri, WriteSettings(prune=True))

        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        write = Connection.write

        def write_then_kill(self, *statements, **parameters):
            rows = write(self, *statements, **parameters)
            if "documents" in parameters:
                server.kill()
            return rows

        with monkeypatch.context() as patch, pytest.raises(KgbuildError, match="command again"):
            patch.setattr(Connection, "write", write_then_kill)
            load(later, server.uri, WriteSettings(prune=True))
        server.start()
        assert server.snapshot() != neo4j.snapshot()
        load(later, server.uri, WriteSettings(prune=True))
        assert server.snapshot() == neo4j.snapshot()
        assert facts_in(server) == facts_of(later)


def test_a_folder_is_replaced_only_by_a_complete_one(tmp_path):
    folder = tmp_path / "graph.neo4j"
    with corpus_of() as empty, corpus_of(A) as graph:
        bulk.write(empty, str(folder), WriteSettings())
        bulk.write(graph, str(folder), WriteSettings())
        before = contents(folder)
        assert b"Fjord Bank" in before["entities.csv"]
        empty.db.execute("ALTER TABLE nodes DROP COLUMN aliases")
        with pytest.raises(Exception, match="aliases"):
            bulk.write(empty, str(folder), WriteSettings())
    assert contents(folder) == before
    assert list(tmp_path.iterdir()) == [folder]


def test_a_folder_with_other_files_is_refused(tmp_path):
    (tmp_path / "thesis.tex").write_text("mine")
    with corpus_of(A) as graph, pytest.raises(UsageError, match="thesis.tex"):
        bulk.write(graph, str(tmp_path), WriteSettings())
    assert contents(tmp_path) == {"thesis.tex": b"mine"}
