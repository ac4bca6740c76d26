"""A real Ray cluster on loopback, for tests and benchmarks."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from tests.ports import free_ports, wait_until

RAY = str(Path(sys.executable).with_name("ray"))

_FAKE_CLOUD = "ray.autoscaler._private.fake_multi_node.node_provider.FakeMultiNodeProvider"
_FAKE_HEAD = "f" * 51 + "0" * 5  # the id that Ray's fake cloud expects
_TELEMETRY_WATCH = """
import os, pathlib, sys

def watch(event, arguments):
    if event == "import" and arguments[0].startswith("onnxruntime"):
        if os.environ.get("ORT_DISABLE_TELEMETRY") != "1":
            raise SystemExit("ONNX Runtime would load with its telemetry on")
        pathlib.Path(__file__).with_name(f"telemetry-off-{os.getpid()}").touch()

sys.addaudithook(watch)
"""


def watching_telemetry(folder):
    """An environment whose Python processes end sooner than load ONNX Runtime with telemetry."""
    Path(folder, "sitecustomize.py").write_text(_TELEMETRY_WATCH)
    paths = os.pathsep.join([str(Path(__file__).parent.parent), str(folder)])
    kept = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    return kept | {"PYTHONPATH": paths}


def telemetry_checks(folder):
    """A file for each process that loaded ONNX Runtime under that watch."""
    return list(Path(folder).glob("telemetry-off-*"))


def ray_environment(home):
    """Keeps Ray on loopback and silent.

    A head node asks the clouds' metadata addresses where it runs, even with usage reports off,
    unless its home holds a cluster config.
    """
    Path(home, "ray_bootstrap_config.yaml").write_text("{}")
    return watching_telemetry(home) | {
        "HOME": str(home),
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": "0123456789abcdef" * 4,
    }


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        for member in [psutil.Process(process.pid), *psutil.Process(process.pid).children(True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


class LocalCluster:
    """A head with no cores of its own, and worker nodes of one core, each with its own cache."""

    def __init__(self, folder):
        self.folder, self.nodes = Path(folder), []
        # Allowed several nodes, Ray swaps 127.0.0.1 for the machine's address, but not 127.0.0.2.
        self.env = ray_environment(folder) | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1"}
        port, dashboard = free_ports(2)
        self.address, self.jobs = f"127.0.0.2:{port}", f"http://127.0.0.1:{dashboard}"
        self._head = [
            "--head",
            f"--port={port}",
            f"--dashboard-port={dashboard}",
            f"--temp-dir={folder}",
        ]

    def start_node(self, *options):
        number = len(self.nodes)
        log = self.folder / f"node-{number}.log"
        command = [
            RAY,
            "start",
            "--block",
            f"--node-ip-address={self.address.partition(':')[0]}",
            "--object-store-memory=400000000",
        ]
        command += [f"--dashboard-agent-listen-port={free_ports(1)[0]}"]
        command += [
            f"--min-worker-port={12000 + 500 * number}",
            f"--max-worker-port={12499 + 500 * number}",
        ]
        command += options or [f"--address={self.address}", "--num-cpus=1"]
        env = self.env | {
            "XDG_CACHE_HOME": str(self.folder / f"cache-{number}"),
            "PYTHONUNBUFFERED": "1",
        }
        with log.open("w") as stream:
            node = subprocess.Popen(command, env=env, stdout=stream, stderr=stream, cwd=self.folder)
        self.nodes.append(node)
        wait_until(lambda: "runtime started" in log.read_text() or node.poll() is not None, "Ray")
        assert node.poll() is None, log.read_text()

    def actors(self, name):
        """Each node's processes that run an actor of this class, as (node, process)."""
        found = []
        for node in (node for node in self.nodes if node.poll() is None):
            for child in psutil.Process(node.pid).children(True):
                with suppress(psutil.Error):
                    if name in " ".join(child.cmdline()):
                        found.append((node, child))
        return found


@contextmanager
def _stopped_afterwards():
    # Ray's sockets need a short path.
    with tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder:
        cluster = LocalCluster(folder)
        try:
            yield cluster
        finally:
            for node in reversed(cluster.nodes):
                kill_tree(node)


@contextmanager
def local_cluster(workers=2):
    with _stopped_afterwards() as cluster:
        cluster.start_node(*cluster._head, "--num-cpus=0")
        for _ in range(workers):
            cluster.start_node()
        yield cluster


@contextmanager
def autoscaling_cluster(resources, most=1):
    """Ray's own autoscaler, with no workers until it is asked. Its cloud is this machine."""
    with _stopped_afterwards() as cluster:
        cluster.address = cluster.address.replace("127.0.0.2", "127.0.0.1")
        cluster.env |= {
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "RAY_FAKE_CLUSTER": "1",
            "RAY_enable_autoscaler_v2": "1",
            "RAY_CLOUD_INSTANCE_ID": _FAKE_HEAD,
            "RAY_OVERRIDE_NODE_ID_FOR_TESTING": _FAKE_HEAD,
            "AUTOSCALER_UPDATE_INTERVAL_S": "1",
            "CUDA_VISIBLE_DEVICES": "99",  # not a GPU that this machine may have
        }
        provider = {"type": "external", "module": _FAKE_CLOUD}
        provider |= {"use_node_id_as_ip": True, "launch_multiple": True}
        provider |= {"disable_node_updaters": True, "disable_launch_config_check": True}
        provider |= {"head_node_id": _FAKE_HEAD, "gcs_address": cluster.address}
        worker = resources | {"object_store_memory": 400_000_000}
        config = {
            "cluster_name": "test",
            "max_workers": most,
            "provider": provider,
            "head_node_type": "ray.head.default",
            "available_node_types": {
                "ray.head.default": {"resources": {"CPU": 0}, "node_config": {}, "max_workers": 0},
                "worker": {"resources": worker, "node_config": {}, "max_workers": most},
            },
        }
        # Ray fills in no defaults for a provider that is named by its module.
        commands = "initialization setup head_setup worker_setup head_start_ray worker_start_ray"
        config |= {f"{name}_commands": [] for name in commands.split()}
        config |= {"file_mounts": {}, "cluster_synced_files": [], "auth": {}, "docker": {}}
        config |= {"upscaling_speed": 1.0, "idle_timeout_minutes": 5}
        file = cluster.folder / "autoscaling.yaml"
        file.write_text(json.dumps(config))
        cluster.start_node(*cluster._head, "--num-cpus=0", f"--autoscaling-config={file}")
        yield cluster
