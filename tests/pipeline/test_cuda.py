"""A GPU gives the CPU's facts, in one process, fed by several, and on Ray."""

from pathlib import Path

import pytest
import torch

import kgbuild
from tests.corpora import assert_as_with_int8, command, write_corpus
from tests.ray_cluster import ray_environment

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device"),
]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_run_takes_the_gpu_unasked(monkeypatch, workers):
    monkeypatch.setattr("kgbuild.pipeline.executors._GPU_CHARS", 0)
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    kgbuild.run(write_corpus(12), "out.jsonl", cpu_actors=workers)
    assert torch.cuda.max_memory_allocated() > before
    assert_as_with_int8()


def test_two_scoring_actors_share_a_gpu(tmp_path):
    Path("run.toml").write_text(
        "cpu_actors = 2\nscoring_actors = 2\ngpus_per_actor = 0.5\nbatch_chars = 100"
    )
    options = "--out", "out.jsonl", "--config", "run.toml", "--ray", "local"
    result = command("run", write_corpus(12), *options, env=ray_environment(tmp_path))
    assert result.returncode == 0, result.stderr
    assert_as_with_int8()
