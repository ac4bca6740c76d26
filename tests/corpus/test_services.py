import http.server
import json
import threading
import time

import aiohttp
import pytest

from kgbuild.errors import UsageError
from kgbuild.io import services
from kgbuild.records.documents import Document
from tests.ports import free_ports


class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        if path[1:].isdigit():
            return self.send_error(int(path[1:]))
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=ISO-8859-2")
        self.end_headers()
        for _ in range({"/slow": 8, "/silent": 1}.get(path, 0)):
            self.wfile.write(b"<!-- -->")
            time.sleep(0.1 if path == "/slow" else 1)
        return self.wfile.write("<title>City</title><p>Łódź</p>".encode("iso-8859-2"))


@pytest.fixture
def web():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize("name", ["page", "St._Louis", "index.php", "a.html"])
def test_a_page_is_read_as_its_server_says(read_corpus, web, name):
    expected = Document(name, "Łódź", title="City", url=f"http://{web}/{name}")
    assert read_corpus(f"http://ada:s3cret@{web}/{name}?token=s3cret") == [expected]


@pytest.mark.parametrize(
    ("status", "message"),
    [(404, "not found"), (403, "403 Forbidden"), (503, "503 Service Unavailable")],
)
def test_a_refusal_is_named(read_corpus, web, status, message):
    with pytest.raises(UsageError, match=message) as refusal:
        read_corpus(f"http://ada:s3cret@{web}/{status}")
    assert "s3cret" not in str(refusal.value)


def test_a_server_that_is_down_is_not_a_missing_page(read_corpus):
    with pytest.raises(UsageError, match="Cannot connect"):
        read_corpus(f"http://127.0.0.1:{free_ports(1)[0]}/a.txt")


def test_only_silence_ends_a_download(read_corpus, web, monkeypatch):
    monkeypatch.setattr(aiohttp.client, "DEFAULT_TIMEOUT", aiohttp.ClientTimeout(total=0.5))
    monkeypatch.setattr(services, "SILENCE_SECONDS", 0.5)
    assert read_corpus(f"http://{web}/slow")[0].text == "Łódź"
    with pytest.raises(OSError, match="Timeout"):
        read_corpus(f"http://{web}/silent")


def test_a_public_bucket_needs_no_credentials(s3, read_corpus, monkeypatch, tmp_path):
    s3.pipe({"bucket/open/a.txt": b"Ada."})
    s3.mkdir("private")
    s3.pipe({"private/a.txt": b"Bob."})
    rule = {"Effect": "Allow", "Principal": "*", "Action": ["s3:GetObject", "s3:ListBucket"]}
    rule["Resource"] = ["arn:aws:s3:::bucket", "arn:aws:s3:::bucket/*"]
    policy = json.dumps({"Version": "2012-10-17", "Statement": [rule]})
    s3.call_s3("put_bucket_policy", Bucket="bucket", Policy=policy)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    assert read_corpus("s3://private") == [Document("a.txt", "Bob.")]

    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_PROFILE"):
        monkeypatch.delenv(name, raising=False)
    for name in ("AWS_SHARED_CREDENTIALS_FILE", "AWS_CONFIG_FILE"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))
    type(s3).clear_instance_cache()
    assert read_corpus("s3://bucket/open") == [Document("a.txt", "Ada.")]
    with pytest.raises(UsageError, match="credentials"):
        read_corpus("s3://private/a.txt")
