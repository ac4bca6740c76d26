"""Models by their Hugging Face id, from a Hub on loopback."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.corpora import command


class Hub(BaseHTTPRequestHandler):
    """The server's `revisions` maps each repository and revision to a folder."""

    def do_GET(self):
        self.server.asked.append(self.path)
        path = self.path.partition("?")[0]
        pattern = r"/(?:api/models/)?([^/]+/[^/]+)(?:/(revision|tree|resolve)/([^/]+)/?(.*))?"
        found = re.fullmatch(pattern, path)
        repository, kind, revision, name = found.groups() if found else [None] * 4
        for (held, tag), folder in self.server.revisions.items():
            commit = hashlib.sha1(f"{held}{tag}".encode()).hexdigest()
            if held == repository and (revision or "main") in (tag, commit):
                return self.serve(held, folder, commit, kind, name)
        return self.answer(404, b"", {"X-Error-Code": "RepoNotFound"})

    do_HEAD = do_GET

    def serve(self, repository, folder, commit, kind, name):
        files = {p.relative_to(folder).as_posix(): p for p in folder.rglob("*") if p.is_file()}
        headers = {"X-Repo-Commit": commit}
        if name and name not in files:
            return self.answer(404, b"", headers | {"X-Error-Code": "EntryNotFound"})
        if kind == "resolve":
            return self.answer(200, files[name].read_bytes(), headers | {"ETag": oid(files[name])})
        listing = {"id": repository, "sha": commit, "siblings": [{"rfilename": f} for f in files]}
        if kind == "tree":
            listing = [
                {"type": "file", "path": name, "size": file.stat().st_size, "oid": oid(file)}
                for name, file in files.items()
            ]
        return self.answer(200, json.dumps(listing).encode(), headers)

    def answer(self, status, body, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *_):
        pass


def oid(file):
    return hashlib.sha1(file.read_bytes()).hexdigest()


@pytest.fixture
def hub(toy_model, tiny_encoder, tmp_path):
    older = Path(shutil.copytree(toy_model.folder, tmp_path / "older"))
    (older / "model.json").write_text(
        toy_model.manifest.model_copy(update={"name": "first-edition"}).model_dump_json()
    )
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.asked = []
        server.revisions = {
            ("acme/model", "main"): toy_model.folder,
            ("acme/model", "v1"): older,
            ("acme/encoder", "v2"): Path(tiny_encoder),
        }
        server.env = os.environ | {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path / "hf"),
            "HF_HUB_OFFLINE": "0",
        }
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("name", ["acme/model", "acme/model@v1"])
def test_an_id_gives_its_revision_though_a_folder_has_its_owners_name(hub, name):
    Path("acme").mkdir()
    result = command("info", name, env=hub.env)
    assert result.returncode == 0, result.stderr
    assert ("first-edition" in result.stdout) == name.endswith("@v1")


def test_a_path_is_not_looked_up_and_an_unknown_revision_is_named(hub):
    result = command("info", "./acme/model", env=hub.env)
    assert result.returncode == 2 and "no such model folder" in result.stderr and not hub.asked
    result = command("info", "acme/model@v9", env=hub.env)
    assert result.returncode == 2 and "acme/model@v9: no such model" in result.stderr


def test_a_model_is_told_from_an_encoder_which_loads_at_its_revision(hub):
    code = """
from kgbuild.models.folder import is_model
from kgbuild.models.encoders.pretrained import load_encoder
assert is_model("acme/model@v1") and not is_model("acme/encoder@v2")
assert load_encoder("acme/encoder@v2")[0].layers
"""
    subprocess.run([sys.executable, "-c", code], env=hub.env, check=True)
