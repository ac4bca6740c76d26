"""A run reaches no other machine, and leaves nothing where other users could read it."""

import ipaddress
import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

import kgbuild
from kgbuild.models.folder import BUNDLED
from kgbuild.ontology.iris import DEFAULT_BASE
from kgbuild.pipeline import cache
from tests.corpora import write_corpus
from tests.ray_cluster import telemetry_checks, watching_telemetry

pytestmark = pytest.mark.heavy

# Both ends of the cable stay inside the namespace, so the route leads nowhere. With an address
# and a route, a program that would bind or call beyond loopback does try to.
SEALED = """ip link set lo up && ip link add near type veth peer name far &&
ip link set near up && ip link set far up &&
ip address add 192.0.2.2/24 dev near && ip route add default via 192.0.2.1 &&
exec strace -f -qq --seccomp-bpf -e trace=bind,connect,sendto,sendmsg,sendmmsg -o calls "$@"
"""
UNSHARE = ["unshare", "--map-root-user", "--net"]
CALLER = """
import json, os, pathlib, ray, kgbuild, kgbuild.pipeline.cluster as cluster
from ray._private.authentication.authentication_utils import *

def spy(self, check=cluster.Cluster.check_shared):
    seen["home"] = ray.get(ray.remote(num_cpus=0)(lambda: os.path.expanduser("~")).remote())
    seen["takes any token"] = ray.get(
        ray.remote(num_cpus=0)(lambda: validate_request_token("Bearer wrong")).remote()
    )
    seen["checks tokens"] = is_token_auth_enabled()
    temp = pathlib.Path(ray._private.worker._global_node.get_temp_dir_path())
    seen["temp"], seen["temp mode"] = str(temp), temp.parent.stat().st_mode & 0o777
    seen["environment"] = dict(os.environ)
    check(self)

seen, cluster.Cluster.check_shared = {"before": dict(os.environ)}, spy
kgbuild.run("corpus", "out.jsonl", ray="local", batch_chars=130)
seen["after"] = dict(os.environ)
seen["token kept"] = ray._raylet.AuthenticationTokenLoader.instance().has_token(True)
pathlib.Path("seen.json").write_text(json.dumps(seen))
"""


def addresses_beyond_loopback(calls):
    found = set()
    for call, host in re.findall(r'(\w+)\(\d+, .*?inet_(?:addr|pton)\([^"]*"([^"]+)"', calls):
        address = ipaddress.ip_address(host)
        if not (getattr(address, "ipv4_mapped", None) or address).is_loopback:
            found.add((call, host))
    return found


def test_a_local_ray_keeps_to_itself_though_the_caller_has_imported_ray(tmp_path):
    tools = all(map(shutil.which, ["unshare", "ip", "strace"]))
    if not tools or subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("needs strace, iproute2 and leave to make a network namespace")
    write_corpus(30)
    home, watch = tmp_path / "home", tmp_path / "watch"
    home.mkdir(), watch.mkdir()
    env = {k: v for k, v in watching_telemetry(watch).items() if not k.startswith(("RAY_", "XDG_"))}
    command = [*UNSHARE, "sh", "-c", SEALED, "sh", sys.executable, "-c", CALLER]
    subprocess.run(command, env=env | {"HOME": str(home)}, check=True, timeout=600)

    calls = Path("calls").read_text()
    assert "127.0.0.1" in calls and addresses_beyond_loopback(calls) == set()
    assert "htons(53)" not in calls
    assert list(home.iterdir()) == [] and telemetry_checks(watch)
    seen = json.loads(Path("seen.json").read_text())
    assert seen["before"] == seen["environment"] == seen["after"] and not seen["token kept"]
    assert seen["home"] == str(home)
    assert seen["checks tokens"] and not seen["takes any token"]
    assert seen["temp mode"] == 0o700 and not Path(seen["temp"]).parent.exists()
    kgbuild.run("corpus", "alone.jsonl", work="alone", ray="off")
    assert Path("out.jsonl").read_bytes() == Path("alone.jsonl").read_bytes() != b""


@pytest.mark.parametrize(
    "way_in",
    [
        ["-m", "kgbuild", "run", "corpus", "--out", "out.jsonl", "--ray", "off"],
        ["-c", f"import spacy; spacy.load({str(BUNDLED / 'entities')!r})('Ada left London.')"],
    ],
    ids=["command", "spaCy"],
)
def test_onnx_runtime_loads_with_its_telemetry_off(way_in, tmp_path):
    write_corpus(1)
    subprocess.run([sys.executable, *way_in], env=watching_telemetry(tmp_path), check=True)
    assert telemetry_checks(tmp_path)


def test_the_cache_is_shut_and_loses_what_was_not_used_for_a_week(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    names = ["shipped/old/index.sqlite", "shipped/new/index.sqlite", "indexes/old.sqlite", "other"]
    root = Path(write_corpus(dict.fromkeys(names, ""), tmp_path / "kgbuild"))
    Path("terms.csv").write_text("id,label,type\nhttp://known.example/1,Anna Brook,Person\n")

    def age(days, *paths):
        for path in paths:
            os.utime(path, (time.time() - days * 86_400,) * 2)

    used = cache.cached_index(["terms.csv"], DEFAULT_BASE)
    age(6, used, root / "shipped/new")
    age(8, root / "shipped/old", root / "indexes/old.sqlite", root / "other")
    assert cache.cached_index(["terms.csv"], DEFAULT_BASE) == used
    assert time.time() - used.stat().st_mtime < 3600
    assert set(root.glob("*/*")) == {used, root / "shipped/new"} and (root / "other").exists()
    assert {(root / name).stat().st_mode & 0o777 for name in ("shipped", "indexes")} == {0o700}
