import gzip
import json
import subprocess
import sys

import fsspec
import pytest

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.targets.locations import FileTarget, ImportFolderTarget, ServerTarget, parse_target
from kgbuild.targets.settings import WriteSettings
from tests.graphs import Said, graph_of
from tests.targets.files.readers import FORMATS

DOCUMENTS = [
    (("a.txt", "Ada Voss was born in Lyon."), [Said("Ada Voss", "Person", "P19", "Lyon", "Place")])
]


@pytest.fixture(scope="module")
def graph():
    with graph_of(DOCUMENTS) as graph:
        yield graph


@pytest.mark.parametrize(
    "target",
    [
        FileTarget("out/Graph.TTL", "ttl", False),
        FileTarget("a.ttl.jsonl.GZ", "jsonl", True),
        FileTarget("s3://bucket/a.jsonld", "jsonld", False),
        FileTarget("neo4j.html", "html", False),
        ServerTarget("neo4j://localhost"),
        ServerTarget("bolt+ssc://graph.neo4j"),
        ImportFolderTarget("graph.Neo4j/"),
    ],
)
def test_the_scheme_or_extension_picks_the_format(target):
    assert parse_target(target.location) == target


@pytest.mark.parametrize("location", ["", "graph", "a.gz", "a.ttl.zip", "a.ttl/", "a.neo4j.gz"])
def test_an_unknown_target_lists_what_is_allowed(location):
    with pytest.raises(UsageError, match=r"(?s)unknown kind.*\.ttl.*\.graphml.*\.gz.*bolt://"):
        parse_target(location)


def test_a_refusal_shows_no_password():
    with pytest.raises(UsageError, match="^neo4js://localhost: unknown"):
        parse_target("neo4js://me:secret@localhost")


def test_parsing_imports_nothing_heavy():
    code = (
        "import sys, kgbuild.targets.locations as t; t.parse_target('a.ttl'); print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"duckdb", "pyarrow", "pyoxigraph", "neo4j", "fsspec"} & set(modules)


def test_check_refuses_an_unwritable_place_and_makes_nothing(tmp_path):
    (tmp_path / "folder.ttl").mkdir()
    (tmp_path / "file.neo4j").touch()
    for name in ("folder.ttl", "file.neo4j", "file.neo4j/a.ttl"):
        with pytest.raises(UsageError, match="cannot write|it is a file"):
            parse_target(str(tmp_path / name)).check()
    for name in ("new/a.ttl", "new.neo4j"):
        parse_target(str(tmp_path / name)).check()
    assert {path.name for path in tmp_path.rglob("*")} == {"folder.ttl", "file.neo4j"}


@pytest.mark.parametrize("extension", [*FORMATS, "nt.gz"])
def test_a_write_that_runs_out_of_room_leaves_the_old_file(graph, tmp_path, extension):
    resource = pytest.importorskip("resource")
    path = tmp_path / f"graph.{extension}"
    path.write_text("old")
    target = parse_target(str(path))
    soft, hard = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.raises(KgbuildError, match="cannot write the graph.*too large"):
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, hard))
        try:
            target.write(graph, WriteSettings())
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, (soft, hard))
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_invalid_iri_is_named_and_leaves_the_old_file(tmp_path):
    path = tmp_path / "graph.ttl"
    path.write_text("old")
    with (
        graph_of(DOCUMENTS, base="https://example.org/my graph/") as graph,
        pytest.raises(KgbuildError, match="my graph/' is not an IRI"),
    ):
        parse_target(str(path)).write(graph, WriteSettings())
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_target_can_be_a_url(graph):
    target = parse_target("memory://targets/graph.jsonl.gz")
    target.check()
    target.write(graph, WriteSettings())
    with fsspec.open(target.location) as stream:
        assert json.loads(gzip.decompress(stream.read()))["object"]["label"] == "Lyon"
