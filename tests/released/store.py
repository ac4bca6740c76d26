"""Stores a model, a work folder, graph files and a Neo4j database, for `test_format_1.py`.

Run it from this folder, with the release's code and tests: `PYTHONPATH=CHECKOUT python store.py`
"""

import json
import os
import shutil
import tempfile
from pathlib import Path

import kgbuild
from kgbuild.train.job import train
from kgbuild.train.settings import TrainSettings
from tests import tiny
from tests.neo4j_server import Server

HERE = Path.cwd()
FORMATS = "ttl nt nq trig jsonld jsonl parquet graphml neo4j".split()

with tempfile.TemporaryDirectory() as name, Server(Path(name, "neo4j")) as server:
    os.chdir(name)
    os.environ.update(server.environment)
    Path("stored").mkdir()
    settings = tiny.toy_settings(Path(), tiny.write_encoder("encoder"), float_weights=False)
    train(TrainSettings(**settings | {"out": "stored/model"}))
    os.chdir("stored")
    shutil.copytree(HERE / "corpus", "corpus")
    common = {"model": "model", "work": "work", "min_confidence": 0.05, "ray": "off"}
    targets = [server.uri, *(f"graph.{extension}" for extension in FORMATS)]
    kgbuild.run("notes=corpus", targets, texts="texts.jsonl", report="report.json", **common)
    nodes = server.query("MATCH (n) RETURN elementId(n) AS id, labels(n) AS labels, n")
    links = server.query(
        "MATCH (a)-[r]->(b) RETURN elementId(a) AS a, elementId(b) AS b, type(r) AS type, "
        "properties(r) AS r"
    )
    Path("neo4j.json").write_text(json.dumps({"nodes": nodes, "links": links}))
    shutil.rmtree("corpus")
    shutil.make_archive(str(HERE / "format-1"), "xztar")
    os.chdir(HERE)
