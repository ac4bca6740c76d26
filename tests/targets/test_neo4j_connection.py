import socket
import traceback

import pytest

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.targets.neo4j.load import check
from tests.neo4j_graphs import put, stating, works

SECRET = "hunter" + "2"  # so that the source lines in a traceback do not hold it


def refusal(uri, kind=KgbuildError):
    with pytest.raises(kind) as caught:
        check(uri)
    assert SECRET not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


@pytest.fixture
def closed_port():
    with socket.socket() as held:  # bound but not listening, so nothing else can answer there
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


def test_a_check_writes_nothing(neo4j):
    check(neo4j.uri)
    check(neo4j.uri.replace("bolt", "neo4j"))
    assert neo4j.is_empty()


@pytest.mark.parametrize("password", [SECRET, ""])
def test_a_wrong_or_missing_password_is_named_and_never_shown(neo4j, monkeypatch, caplog, password):
    caplog.set_level("DEBUG")
    monkeypatch.setenv("NEO4J_PASSWORD", password)
    assert "refused the user name or the password" in refusal(neo4j.uri)
    assert SECRET not in caplog.text


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_missing_database_is_named(neo4j, monkeypatch, scheme):
    monkeypatch.setenv("NEO4J_DATABASE", "elsewhere")
    assert "no database named 'elsewhere'" in refusal(neo4j.uri.replace("bolt", scheme))


@pytest.mark.parametrize("scheme", ["bolt", "neo4j", "neo4j+s"])
def test_a_server_that_is_down_is_named(closed_port, scheme):
    assert "cannot reach Neo4j" in refusal(f"{scheme}://127.0.0.1:{closed_port}")


@pytest.mark.parametrize("form", ["neo4j:{}@{}", "neo4j:a/{}#@{}", "{1}?password={0}", "{1}/{0}"])
def test_an_address_with_more_than_a_host_and_a_port_is_refused(closed_port, form):
    address = form.format(SECRET, f"127.0.0.1:{closed_port}")
    assert "NEO4J_PASSWORD" in refusal(f"bolt://{address}", UsageError)


def test_a_newer_format_is_left_alone(neo4j):
    neo4j.query("CREATE (:Kgbuild {kg_id: 'graph', format: 3})")
    before = neo4j.snapshot()
    assert "has format 3" in refusal(neo4j.uri)
    with pytest.raises(KgbuildError, match="Upgrade kgbuild"):
        put(neo4j, stating("a.txt", works("Ivo Brandt", "Fjord Bank")))
    assert neo4j.snapshot() == before
