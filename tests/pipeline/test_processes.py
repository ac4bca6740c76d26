"""Worker processes give the graph that one process gives, whatever fails."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

import kgbuild
from kgbuild.extract.stages import Setup
from kgbuild.io.processes import in_processes
from kgbuild.models.backends.torch import TorchBackend
from kgbuild.models.folder import open_model
from kgbuild.pipeline import executors, pools, processes
from kgbuild.pipeline.guard import Guard
from kgbuild.pipeline.networks import Request
from kgbuild.pipeline.processes import on_processes
from kgbuild.pipeline.settings import RunSettings
from kgbuild.pipeline.tasks import ScoreTask
from kgbuild.pipeline.work import WorkFolder
from tests.corpora import assert_as_with_int8, shards, stored_rows, write_corpus
from tests.pipeline.faulty_task import Words
from tests.ports import wait_until

pytestmark = pytest.mark.heavy

SCRIPT = "import kgbuild\nkgbuild.run('corpus', 'out.jsonl', cpu_actors=2, batch_chars=1)"


@pytest.fixture
def guard(tmp_path):
    return Guard(1, WorkFolder(str(tmp_path)), "attempts")


@pytest.fixture
def at_workers_start(tmp_path, monkeypatch):
    """Runs this code first in each worker."""
    monkeypatch.syspath_prepend(write_corpus({"sitecustomize.py": ""}, tmp_path / "site"))
    return (tmp_path / "site/sitecustomize.py").write_text


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def test_a_killed_script_leaves_no_worker_and_the_next_run_gives_the_same_bytes():
    write_corpus(24)
    Path("script.py").write_text(SCRIPT)  # with no test of __name__
    root = str(Path(kgbuild.__file__).parent.parent)
    script = psutil.Popen([sys.executable, "script.py"], env=os.environ | {"PYTHONPATH": root})
    wait_until(lambda: len(script.children()) == 2, "workers")
    workers = script.children()
    wait_until(lambda: shards("scores"), "a shard")
    script.kill()
    assert script.wait() == -signal.SIGKILL and len(workers) == 2
    wait_until(lambda: not any(map(is_alive, workers)), "the workers' end")
    finished = stored_rows("scores")
    assert kgbuild.run("corpus", "out.jsonl").extracted == 24 - finished
    kgbuild.run("corpus", "alone.jsonl", work="alone", cpu_actors=1)
    assert Path("out.jsonl").read_bytes() == Path("alone.jsonl").read_bytes() != b""


def test_a_document_that_raises_hangs_or_kills_its_worker_costs_no_other(guard, at_workers_start):
    at_workers_start("print('A greeting', end='', flush=True)")
    tasks = [Words(["HANG"]), Words(["a", "CRASH", "RAISE", "b"]), Words(["c"])]
    fatal = "hung or killed its worker"
    assert sorted(on_processes(tasks, 2, guard)) == [
        ([], {"HANG": fatal}),
        (["a", "b"], {"CRASH": fatal, "RAISE": "failed"}),
        (["c"], {}),
    ]


def test_ctrl_c_ends_a_busy_worker_at_once(guard):
    before = set(psutil.Process().children())
    outcomes = on_processes([Words(["a"]), *[Words(["HANG"])] * 9], 1, replace(guard, seconds=600))
    next(outcomes)
    [worker] = set(psutil.Process().children()) - before
    with pytest.raises(KeyboardInterrupt):
        outcomes.throw(KeyboardInterrupt)
    assert not worker.is_running() and set(psutil.Process().children()) <= before


def test_a_worker_that_cannot_start_fails_the_run_with_its_reason(guard, at_workers_start):
    at_workers_start("import os; os.write(2, b'no such library'); os._exit(1)")
    with pytest.raises(kgbuild.KgbuildError, match="no fault of the documents. no such library"):
        list(on_processes([Words(["a"])], 2, guard))


def test_workers_without_torch_feed_both_networks_of_the_gpus_code(monkeypatch, at_workers_start):
    at_workers_start("import sys; sys.modules['torch'] = sys.modules['onnxruntime'] = None")
    start, heads = TorchBackend._start, set()

    def watched(backend, batch):
        heads.add(backend.network.architecture.head)
        return start(backend, batch)

    monkeypatch.setattr(TorchBackend, "_start", watched)
    monkeypatch.setattr(executors, "_WORKER_CHARS", 100)
    monkeypatch.setattr(pools, "machine", lambda: pools.Machine(2, 2))
    kgbuild.run(write_corpus(6), "out.jsonl", device="torch-cpu", batch_chars=130)
    assert heads == {"tagger", "redn"}
    monkeypatch.setattr(pools, "machine", lambda: pools.Machine(1, 1))
    assert_as_with_int8()


@pytest.mark.parametrize(
    ("sizes", "settings", "expected"),
    [
        ([20_000] * 4, {}, None),
        ([9_000_000], {}, None),
        ([20_000] * 10, {}, (4, 2, [])),
        ([40_000] * 99, {"ray": "off"}, (8, 1, [])),
        ([2_000_000] + [40_000] * 50, {}, (8, 4, [])),
        ([40_000] * 99, {"cpu_actors": 1}, None),
        ([40_000] * 99, {"corpus": ["memory://docs"]}, None),
        ([10] * 9, {"cpu_actors": 3}, (3, 1, [])),
        ([20_000] * 10, {"device": "auto"}, (4, 2, [])),
        ([40_000] * 99, {"device": "auto"}, (8, 1, ["cuda:0"])),
        ([40_000] * 99, {"device": "auto", "cpu_actors": 16}, (16, 1, ["cuda:0"] * 2)),
    ],
)
def test_workers_threads_and_scorers_on_eight_cores_and_a_gpu(
    monkeypatch, guard, sizes, settings, expected
):
    started = [None]

    def record(tasks, workers, guard, setup, devices):
        started.append((workers, setup.threads, devices))
        return (task for task in tasks)

    monkeypatch.setattr(executors, "on_processes", record)
    monkeypatch.setattr(pools, "machine", lambda: pools.Machine(8, 8))
    monkeypatch.setattr("kgbuild.models.backends.has_cuda", lambda: True)
    monkeypatch.setattr("torch.cuda.device_count", lambda: 1)
    executor = executors.Executor(
        RunSettings(**{"device": "cpu"} | settings), guard.work, "", ExitStack()
    )
    executor.score(tasks_of(sizes), Setup(open_model()))
    assert started[-1] == expected


def tasks_of(sizes):
    return [ScoreTask("corpus", "shard", {}, size, "scores", "") for size in sizes]


def test_books_start_first_the_smallest_tasks_last_and_the_others_keep_their_order():
    sizes = [38, 41, 900, 12, 40, 300, 39, 5, 35, 30, 40, 7, 33, 36]
    ordered = [task.size for task in pools.in_even_order(tasks_of(sizes), 1)]
    assert ordered == [900, 300, 38, 41, 12, 40, 40, 39, 36, 35, 33, 30, 7, 5]


@pytest.mark.parametrize("total", [200_000, 2_500_000, 10**10])
def test_each_worker_gets_several_tasks(total):
    assert total / pools.task_chars(total, 4, "cpu") > 4 * 7


def test_a_helper_runs_no_file_of_the_current_folder_and_may_print(at_workers_start, monkeypatch):
    at_workers_start("print('hello', flush=True)")
    Path("pickle.py").write_text("raise SystemExit")
    monkeypatch.setattr(sys, "path", ["", Path.cwd(), *sys.path])
    assert list(in_processes(print, ["a", "b"], 1)) == [None, None]


def test_a_device_that_hangs_ends_the_run_with_a_message(tmp_path, monkeypatch):
    stuck = threading.Event()
    monkeypatch.setattr(processes, "_LOADING_SECONDS", 0)
    monkeypatch.setattr(processes, "Networks", lambda setup: lambda request: stuck.wait())
    with ExitStack() as stack, pytest.raises(kgbuild.KgbuildError, match="stopped answering"):
        stack.callback(stuck.set)
        guard = Guard(0.1, WorkFolder(str(tmp_path)))
        processes._scorer(Setup(None, device="cuda"), guard, stack)(Request("relations"))


@pytest.mark.parametrize(("waited", "worked", "status"), [(1.5, 0, 0), (0, 30, 1)])
def test_the_wait_for_a_scorer_is_not_held_against_a_document(waited, worked, status):
    script = f"""
import time
from kgbuild.pipeline.guard import exit_after
from kgbuild.pipeline.networks import AskingBackend
with exit_after(1):
    list(AskingBackend(lambda request: time.sleep({waited}) or [], "relations")([None]))
    time.sleep({worked})
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ended.returncode, "Timeout" in ended.stderr) == (status, bool(status))
