"""No way of giving a location, right or wrong, shows its password."""

import base64
import json
import logging
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import kgbuild
from kgbuild.cli import main
from kgbuild.errors import redaction
from kgbuild.errors.logins import protect_logins
from tests import tiny
from tests.corpora import life, write_corpus

PASSWORDS = [f"Zq7{mark}Xv9" for mark in ("", "/", "@", "#", "?", " ", "%2F", "' \\")]
FILES = {
    "/a.txt": life(0),
    "/t.csv": "name,staff no\nAnna Brook,7",
    "/c.csv": "same,Elm,,Oak",
    "/o.ttl": "<urn:x:likes> a <http://www.w3.org/2002/07/owl#ObjectProperty> .",
}
RUN = "run corpus --ray off --out out.ttl"
FLAGS = "out kg ontology corrections work model entities report texts config base device".split()
CALLS = [f"{RUN} --{flag} URL" for flag in [*FLAGS, "min-confidence", "encoding", "typo"]]
CALLS += [f"{RUN} URL", f"{RUN} news=URL", f"{RUN} --kg=URL", "URL", "info URL", "info a URL"]
CALLS += ["evaluate URL", "evaluate d --errors URL", "train --head URL", "train --config URL"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        login = base64.b64decode(self.headers.get("Authorization", "")[6:])
        body = FILES.get(self.path, "").encode()
        allowed = login.startswith(b"bob:Zq7") and "403" not in self.path
        self.send_response((200 if body else 404) if allowed else 403)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body * (self.command == "GET"))

    do_HEAD = do_GET

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def host():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(autouse=True)
def _nothing_known(monkeypatch):
    monkeypatch.setattr(redaction, "_secrets", frozenset())


def assert_clean(text):
    assert text and "zq7" not in text.lower() and "xv9" not in text.lower(), text


@pytest.mark.parametrize("call", CALLS)
def test_no_wrong_call_shows_a_password(host, capsys, call):
    write_corpus(1)
    urls = [f"http://bob:{password}@{host}/404.ttl" for password in PASSWORDS]
    urls.append(f"http://bob:Zq7@{host}/403.ttl")
    if not any(flag in call for flag in ("--work", "--report", "--texts")):  # those make the path
        starts = ["neo4j:/", "neo4j//", "neo4j:", ""]
        urls += [f"{start}bob:Zq7/Xv9@{host}" for start in starts] + [f"bolt://bob:Zq7/Xv9@{host}"]
    for url in urls:
        redaction._secrets = frozenset()
        with pytest.raises(SystemExit) as stop:
            main([word.replace("URL", url) for word in call.split()])
        assert stop.value.code
        assert_clean("".join(capsys.readouterr()) + str(stop.value.code))


@pytest.mark.parametrize("key", ["corpus", "kg", "ontology", "corrections", "work", "strict"])
@pytest.mark.parametrize("in_file", [False, True])
def test_no_traceback_or_log_shows_a_password(host, caplog, key, in_file):
    caplog.set_level(logging.DEBUG)
    for password in PASSWORDS:
        given = {"corpus": write_corpus(1), key: f"http://bob:{password}@{host}/404.ttl"}
        Path("a.toml").write_text("\n".join(f"{k} = {json.dumps(v)}" for k, v in given.items()))
        with pytest.raises(kgbuild.UsageError) as caught:
            kgbuild.run(out="out.ttl", ray="off", **({"config": "a.toml"} if in_file else given))
        assert_clean("".join(traceback.format_exception(caught.value)) + caplog.text)


def test_an_ontology_that_is_read_and_refused_is_named_without_its_password(host):
    url = f"http://bob:Zq7 Xv9@{host}/o.ttl"
    with pytest.raises(kgbuild.UsageError, match="o.ttl: the model can extract none") as caught:
        kgbuild.load(ontology=url)
    assert_clean(str(caught.value))


@pytest.mark.parametrize("password", ["Zq7@Xv9", "Zq7 Xv9"])
def test_a_run_that_logs_in_writes_no_password(host, password):
    site = f"http://bob:{password}@{host}"
    settings = {"kg": f"{site}/t.csv", "corrections": f"{site}/c.csv", "report": "r.json"}
    summary = kgbuild.run(f"{site}/a.txt", ["out.ttl", "out.html"], ray="off", **settings)
    assert (summary.linked, len(summary.warnings)) == (1, 2)
    assert_clean(f"{summary} {summary!r}")
    for path in filter(Path.is_file, Path().rglob("*")):
        assert b"Zq7" not in path.read_bytes(), path


def test_a_model_card_shows_no_password(host, tmp_path, tiny_encoder):
    from kgbuild.train.job import train
    from kgbuild.train.settings import TrainSettings

    short = {"entities": {"epochs": 1}, "relations": {"epochs": 1}}
    settings = tiny.toy_settings(tmp_path, tiny_encoder) | short
    model = train(TrainSettings(**settings | {"kg": [f"http://bob:Zq7@{host}/t.csv"]}))
    card = (model.folder / "README.md").read_text()
    assert f"http://{host}/t.csv" in card
    assert_clean(card)


def test_a_piece_of_a_password_that_passes_for_a_host_is_hidden():
    protect_logins(url := "http://bob:a@Zq7/Xv9@files.test/g.ttl")
    assert_clean(redaction.redacted(f"{redaction.shown(url)}: Cannot connect to host zq7:80"))


@pytest.mark.parametrize(
    "location",
    ["http://files.test:8000/@bob/a.html", "s3://bucket/10:00/a@b.txt", r"C:\mail\bob@x.org"]
    + ["abfs://box@account.test/a", "zip://a.txt::s3://bucket/a@b.zip", "http://[::1]:80/a@b"],
)
def test_a_location_with_no_password_is_shown_whole(location):
    protect_logins(location)
    assert redaction.redacted(location) == location


@pytest.mark.parametrize("password", ["123/Zq7", "123/", "123/a/Zq7", "123?Zq7"])
def test_a_login_that_passes_for_a_host_and_port_is_hidden(password):
    protect_logins(url := f"http://bob.smith:{password}@files.test/g.ttl")
    message = f"{redaction.shown(url)}: Cannot connect to host bob.smith:123"
    assert redaction.redacted(message) == "http://files.test/g.ttl: Cannot connect to host ***"
