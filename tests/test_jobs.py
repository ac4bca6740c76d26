"""What can be checked of the job files without Docker or Kubernetes."""

import re
import shlex
import tomllib
from pathlib import Path

import yaml
from packaging.requirements import Requirement
from packaging.version import Version

from kgbuild.cli import commands

ROOT = Path(__file__).parent.parent
DOCKERFILE = (ROOT / "jobs/Dockerfile").read_text()
JOB = yaml.safe_load((ROOT / "jobs/rayjob.yaml").read_text())["spec"]
CLUSTER = JOB["rayClusterSpec"]
GROUPS = [CLUSTER["headGroupSpec"], *CLUSTER["workerGroupSpecs"]]


def test_token_mode_names_the_ray_that_the_image_pins():
    """KubeRay refuses token mode without a version, or with one before 2.52."""
    assert CLUSTER["authOptions"] == {"mode": "token"}
    version = CLUSTER["rayVersion"]
    assert Version(version) >= Version("2.52") and f"ARG RAY_VERSION={version}\n" in DOCKERFILE
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    [ray] = [need for need in map(Requirement, needs) if need.name == "ray"]
    assert version in ray.specifier


def test_every_pod_runs_the_built_image_and_every_node_has_the_storage_keys():
    nodes = [group["template"]["spec"]["containers"][0] for group in GROUPS]
    submitter = JOB["submitterPodTemplate"]["spec"]["containers"][0]
    [built] = re.findall(r" -t (\S+)", DOCKERFILE)
    assert {container["image"] for container in [submitter, *nodes]} == {built}
    assert not built.endswith(":latest")  # Kubernetes would pull it, and miss a local image
    assert all(node["envFrom"] == [{"secretRef": {"name": "kgbuild"}}] for node in nodes)


def test_groups_have_what_kuberay_requires():
    for group in CLUSTER["workerGroupSpecs"]:
        assert group["groupName"]
        assert group["minReplicas"] <= group["replicas"] <= group["maxReplicas"]
    assert {type(value) for group in GROUPS for value in group["rayStartParams"].values()} == {str}


def test_the_entrypoint_is_a_command_of_ours():
    words = shlex.split(JOB["entrypoint"])
    assert words[:4] == ["python", "-m", "kgbuild", "run"]
    assert commands.commands["run"].make_context("run", words[4:]).params["ray"] == "auto"
