"""A large graph is written in parts, by several processes."""

import os
import signal
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest

from benchmarks.synthetic import general_rules, write_shards
from kgbuild.graph import stream
from kgbuild.graph.merge import MergeSettings, merge
from kgbuild.io.processes import in_processes
from kgbuild.targets.locations import parse_target
from kgbuild.targets.settings import WriteSettings


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's parted")
    shards = write_shards(folder, 200, 3, spells=True)
    with merge(*shards, MergeSettings(general_rules(), 0.5), folder) as graph:
        yield graph


def written(graph, path, cores):
    graph = replace(graph, db=replace(graph.db, cores=cores))
    parse_target(str(path)).write(graph, WriteSettings())
    return path.read_bytes()


@pytest.mark.parametrize("kind", ["ttl", "nq", "jsonld", "jsonl", "csv", "graphml", "parquet"])
def test_parts_and_processes_change_no_byte(graph, kind, tmp_path, monkeypatch):
    path = tmp_path / f"graph.{kind}"
    whole = written(graph, path, 1)
    monkeypatch.setattr(stream, "_ROWS_A_PART", 13)  # which ends within a fact
    in_parts = written(graph, path, 1)
    assert in_parts == whole or kind == "parquet"  # whose row groups are made of parts
    started = []

    def counted(function, items, workers):
        started.append(workers)
        return in_processes(function, items, 1)

    monkeypatch.setattr(stream, "in_processes", counted)
    assert written(graph, path, 2) == in_parts
    assert set(started) == {2}


def test_rows_keep_their_order_on_many_threads(graph):
    graph.db.execute("SET threads = 4")
    graph.db.execute("CREATE TABLE numbers AS SELECT hash(range) AS n FROM range(300000)")
    batches = graph.db.batches("FROM numbers ORDER BY n")
    numbers = [n for batch in batches for n in batch["n"].to_pylist()]
    assert numbers == sorted(numbers) and len(numbers) == 300_000


def test_results_come_in_order_and_few_items_are_held():
    items = iter(range(100))
    results = in_processes(str, items, 3)
    assert next(results) == "0"
    assert next(items) == 6
    assert list(results) == [str(n) for n in range(1, 100) if n != 6]


def test_a_workers_error_or_death_reaches_the_caller():
    before = psutil.Process().children()
    with pytest.raises(ValueError, match="'x'"):
        list(in_processes(int, ["1", "x", *"234567"], 2))
    for _ in range(3):  # whether the next item is in the pipe when it dies is a race
        with pytest.raises(ChildProcessError, match="helper process ended"):
            list(in_processes(os._exit, [1] * 5, 1))
    assert psutil.Process().children() == before


def test_a_script_with_no_main_guard_runs_once_and_its_kill_leaves_no_worker(tmp_path):
    (tmp_path / "script.py").write_text(
        "import itertools, time\nfrom kgbuild.io.processes import in_processes\n"
        "results = in_processes(bytes, itertools.repeat(1_000_000), 2)\n"
        "print(len(next(results)), flush=True)\ntime.sleep(600)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, tmp_path / "script.py"], **pipes) as script:
        assert script.stdout.readline() == b"1000000\n"
        script.send_signal(signal.SIGKILL)
        # The workers share its standard error, which therefore closes only when they have ended.
        assert script.communicate(timeout=60) == (b"", b"")
