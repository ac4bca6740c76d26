"""The `s3` fixture: a bucket on a MinIO server on loopback.

SeaweedFS 4.18 will not do: just after it starts, it often fails uploads that arrive together.
"""

import os
import shutil
import subprocess

import pytest

from tests.ports import free_ports, wait_until

USER, PASSWORD = "kgbuild", "only-for-tests"


@pytest.fixture
def s3(tmp_path_factory, monkeypatch):
    import fsspec

    if not shutil.which("minio"):
        pytest.skip("`minio` is not on PATH")
    folder = tmp_path_factory.mktemp("s3")
    address = f"127.0.0.1:{free_ports(1)[0]}"
    command = ["minio", "server", "--quiet", f"--address={address}", "--certs-dir=certs", "data"]
    env = os.environ | {
        "MINIO_ROOT_USER": USER,
        "MINIO_ROOT_PASSWORD": PASSWORD,
        "MINIO_BROWSER": "off",
        "MINIO_UPDATE": "off",
    }
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", USER)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", PASSWORD)
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{address}")
    with (folder / "log").open("w") as log:
        server = subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)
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
