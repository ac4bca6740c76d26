"""The `s3` fixture: a bucket on a SeaweedFS server on loopback."""

import json
import shutil
import subprocess

import pytest

from tests.ports import free_ports, wait_until

KEYS = {"accessKey": "kgbuild", "secretKey": "only-for-tests"}


@pytest.fixture
def s3(tmp_path_factory, monkeypatch):
    import fsspec

    if not shutil.which("weed"):
        pytest.skip("SeaweedFS's `weed` is not on PATH")
    folder = tmp_path_factory.mktemp("s3")
    identity = {
        "name": "tests",
        "credentials": [KEYS],
        "actions": ["Admin", "Read", "Write", "List"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    names = [
        f"{part}.port{kind}"
        for part in ("s3", "master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    ports = free_ports(len(names))
    command = ["weed", "server", "-s3", "-s3.config=s3.json", "-dir=.", "-master.telemetry=false"]
    command += [
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        "-master.volumeSizeLimitMB=64",
        "-volume.max=50",
    ]
    command += [f"-{name}={port}" for name, port in zip(names, ports, strict=True)]
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", KEYS["accessKey"])
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", KEYS["secretKey"])
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{ports[0]}")
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
    fs = fsspec.filesystem("s3", skip_instance_cache=True, use_listings_cache=False)

    def ready():
        assert server.poll() is None, (folder / "log").read_text()
        try:
            fs.makedirs("bucket", exist_ok=True)
            fs.pipe_file("bucket/ready", b"ready")
        except Exception:
            return False
        return True

    try:
        wait_until(ready, "the S3 server")
        yield fs
    finally:
        server.kill()
        server.wait()
        type(fs).clear_instance_cache()
