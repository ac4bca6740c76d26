"""On real Ray, the graph is the one that a single process gives, whatever fails."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import kgbuild
from kgbuild.models.folder import BUNDLED
from kgbuild.pipeline.pools import Pools, plan_pools
from kgbuild.pipeline.settings import RunSettings
from tests.corpora import (
    KGBUILD,
    assert_as_with_int8,
    command,
    life,
    shards,
    write_corpus,
)
from tests.ports import wait_until
from tests.ray_cluster import autoscaling_cluster, kill_tree, local_cluster, telemetry_checks

pytestmark = pytest.mark.heavy

ROOT = Path(__file__).parent.parent.parent


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster() as running:
        yield running


def arguments(ray, **settings):
    Path("run.toml").write_text("".join(f"{k} = {json.dumps(v)}\n" for k, v in settings.items()))
    return [
        "run",
        "corpus",
        "--out",
        "out.jsonl",
        "--ray",
        ray,
        "--config",
        "run.toml",
        "--report",
        "r.json",
    ]


def run_on(cluster, **settings):
    result = command(*arguments(cluster.address, **settings), env=cluster.env)
    assert result.returncode == 0, result.stderr
    return json.loads(Path("r.json").read_text())


def assert_as_one_process(**settings):
    kgbuild.run("corpus", "alone.jsonl", work="alone", ray="off", **settings)
    assert Path("out.jsonl").read_bytes() == Path("alone.jsonl").read_bytes() != b""


def test_one_file_spreads_over_nodes_that_are_sent_the_model_and_the_input_graph(cluster):
    write_corpus({"all.jsonl": "".join(json.dumps({"text": life(n)}) + "\n" for n in range(60))})
    Path("terms.csv").write_text("id,label,type\nhttp://known.example/1,Anna Brook,Person\n")
    assert run_on(cluster, batch_chars=200, kg="terms.csv")["extracted"] == 60
    assert_as_one_process(kg="terms.csv")
    assert "known.example" in Path("out.jsonl").read_text() and len(shards("scores")) > 10
    shipped = list(cluster.folder.glob("cache-*/kgbuild/shipped"))
    assert [(f.stat().st_mode & 0o777, list(f.iterdir())) for f in shipped] == [(0o700, [])] * 2
    assert len(telemetry_checks(cluster.folder)) >= 2


def test_the_split_form_with_the_gpu_scorer_agrees_with_int8(cluster):
    write_corpus(12)
    run_on(cluster, scoring_actors=1, device="torch-cpu", batch_chars=200)
    assert_as_with_int8()


def test_a_gpu_that_the_cluster_lacks_and_does_not_start_is_refused(cluster):
    write_corpus(1)
    result = command(*arguments(cluster.address, device="cuda"), env=cluster.env)
    assert result.returncode == 2 and "cluster's 0 GPUs" in result.stderr


def test_a_cluster_with_no_workers_is_asked_for_them_and_a_gpu_without_cuda_is_not_used():
    write_corpus(12)
    # As on Apple Silicon: Ray reports a GPU, and torch has no CUDA.
    with autoscaling_cluster({"CPU": 1, "GPU": 1}) as empty:
        run_on(empty, batch_chars=200)
        result = command(*arguments(empty.address, device="cuda", work="new"), env=empty.env)
    assert_as_one_process()
    assert result.returncode == 2 and "Node 127.0.0.1: device cuda: torch finds no" in result.stderr


@pytest.mark.parametrize("given", ["ray://127.0.0.1:1", "http://127.0.0.1:1", "auto"])
def test_a_client_address_is_refused_with_the_way_to_go(given, monkeypatch):
    monkeypatch.setenv("RAY_ADDRESS", "ray://127.0.0.1:1")
    with pytest.raises(kgbuild.UsageError, match="ray job submit"):
        kgbuild.run(write_corpus(1), "out.jsonl", ray=given)


def test_a_work_folder_that_the_nodes_do_not_share_is_refused(cluster):
    write_corpus(1)
    result = command(*arguments(cluster.address, work="memory://work"), env=cluster.env)
    assert result.returncode == 2 and "does not see this work folder" in result.stderr


def test_documents_that_raise_hang_or_kill_their_worker_are_named(cluster, tmp_path):
    shutil.copytree(BUNDLED / "entities", "pipeline")
    config = Path("pipeline/config.cfg")
    text = config.read_text().replace('pipeline = ["', 'pipeline = ["faulty","')
    config.write_text(f'{text}\n[components.faulty]\nfactory = "faulty"\n')
    # spaCy finds the component through this package's entry point, on the nodes' PYTHONPATH.
    package = {
        "METADATA": "Name: faulty\nVersion: 1\n",
        "entry_points.txt": "[spacy_factories]\nfaulty = tests.pipeline.faulty:faulty\n",
    }
    write_corpus(package, cluster.folder / "faulty-1.dist-info")
    bad = {"001-raise.txt": "RAISE", "004-crash.txt": "CRASH", "008-hang.txt": "HANG"}
    write_corpus(10)
    write_corpus(bad)
    report = run_on(cluster, entities="pipeline", document_timeout=4, batch_chars=150)
    assert {skip["document"]: skip["reason"] for skip in report["skipped"]} == {
        "001-raise.txt": "failed",
        "004-crash.txt": "hung or killed its worker",
        "008-hang.txt": "hung or killed its worker",
    }
    for name in bad:
        Path("corpus", name).unlink()
    assert_as_one_process()


def test_a_job_submitted_through_the_jobs_api_writes_the_graph(cluster, tmp_path):
    write_corpus(4)
    Path("job.toml").write_text("batch_chars = 100")
    job = [
        str(tmp_path / "corpus"),
        "--out",
        str(tmp_path / "out.jsonl"),
        "--work",
        str(tmp_path / "w"),
    ]
    submit = [
        sys.executable,
        ROOT / "jobs/submit.py",
        "--address",
        cluster.jobs,
        "--upload",
        "job.toml",
    ]
    subprocess.run(
        [*submit, "--", *job, "--config", "job.toml"], env=cluster.env, check=True, timeout=400
    )
    assert_as_one_process()


@pytest.mark.parametrize("victim", ["scoring actor", "worker node"])
def test_a_run_outlives_a_kill(cluster, victim):
    write_corpus(300)
    split = {"scoring_actors": 1} if victim == "scoring actor" else {}
    process = subprocess.Popen(
        [*KGBUILD, *arguments(cluster.address, batch_chars=100, **split)], env=cluster.env
    )
    try:
        wait_until(lambda: len(shards("scores")) > 10, "shards")
        node, actor = cluster.actors("ray::Score" if split else "(Extract)")[-1]
        actor.kill() if split else kill_tree(node)
        assert len(shards("scores")) < 140, "the kill came too late to test anything"
        assert process.wait(timeout=300) == 0
    finally:
        kill_tree(process)
        if not split:
            cluster.start_node()
    assert_as_one_process()


@pytest.mark.parametrize(
    ("settings", "resources", "pools"),
    [
        ({}, {"CPU": 8}, Pools(8, 0, 0, "cpu", grows=True)),
        ({}, {"CPU": 16, "GPU": 2}, Pools(14, 2, 1, "cuda", grows=True)),
        ({}, {"CPU": 32, "GPU": 2}, Pools(28, 4, 0.5, "cuda", grows=True)),
        ({}, {"CPU": 200, "GPU": 1}, Pools(196, 4, 0.25, "cuda", grows=True)),
        ({"scoring_actors": 1}, {"CPU": 32, "GPU": 2}, Pools(31, 1, 1, "cuda", grows=True)),
        ({"gpus_per_actor": 0.25}, {"CPU": 32, "GPU": 2}, Pools(24, 8, 0.25, "cuda", grows=True)),
        ({"device": "cpu", "cpu_actors": 3}, {"CPU": 8, "GPU": 1}, Pools(3, 0, 0, "cpu")),
    ],
)
def test_pools_come_from_the_clusters_resources(settings, resources, pools):
    assert plan_pools(RunSettings(**settings), resources) == pools


def test_more_actors_than_cores_are_refused():
    with pytest.raises(kgbuild.UsageError, match="3 actors need a core each"):
        plan_pools(RunSettings(cpu_actors=2, scoring_actors=1), {"CPU": 2})
