"""Kills and growth: `python -m benchmarks.scale kills|resume|cores|tenfold|merge|driver`."""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from random import Random

from benchmarks.driver import time_driver
from benchmarks.processes import measure, run_of, write_articles
from benchmarks.synthetic import write_shards
from kgbuild.corpus.listing import File, list_files, resolve_corpora
from kgbuild.corpus.reading import read_file
from kgbuild.corpus.settings import ReadSettings
from kgbuild.graph.merge import MergeSettings, merge
from kgbuild.models.folder import open_model
from kgbuild.records.documents import Document
from recipes.files import public
from tests.ports import wait_until
from tests.ray_cluster import kill_tree, local_cluster, ray_environment


def killed_after(command: list[str], seconds: float) -> bool:
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        kill_tree(process)
        return True
    return False


def check_same(folder: Path, name: str) -> None:
    if (folder / f"{name}.ttl").read_bytes() != (folder / "clean.ttl").read_bytes():
        raise SystemExit(f"{name}: the graph differs from the clean run's")
    print(f"{name}: the same bytes as the clean run", flush=True)


def kills(folder: Path, articles: int) -> None:
    """Each kill falls at a random moment of a run of its own, which one rerun must finish."""
    write_articles(folder / "corpus", articles)
    (folder / "small.toml").write_text("batch_chars = 5000")
    small = ("--config", str(folder / "small.toml"))
    clean = measure(run_of(folder, "clean", *small))
    random, done = Random(0), 0
    for attempt in range(100):
        command = run_of(folder, f"driver-{attempt}", *small)
        if killed_after(command, random.uniform(0, clean.seconds)):
            subprocess.run(command, check=True, stderr=subprocess.DEVNULL)
            check_same(folder, f"driver-{attempt}")
            if (done := done + 1) == 20:
                break
    (folder / "split.toml").write_text("batch_chars = 5000\nscoring_actors = 1")
    with local_cluster() as cluster:
        for name, config, actor in (
            ("actor", "split", "ray::Score"),
            ("node", "small", "(Extract)"),
        ):
            options = "--ray", cluster.address, "--config", str(folder / f"{config}.toml")
            process = subprocess.Popen(run_of(folder, name, *options), env=cluster.env)
            wait_until(lambda: list(folder.glob(f"{name}/*/*/scores/*/*.parquet")), "a shard")  # noqa: B023
            node, worker = cluster.actors(actor)[-1]
            worker.kill() if name == "actor" else kill_tree(node)
            if process.wait():
                measure(run_of(folder, name, *options), env=cluster.env)
            check_same(folder, name)


def resume(folder: Path, articles: int) -> None:
    write_articles(folder / "corpus", articles)
    whole = measure(run_of(folder, "clean")).seconds
    rerun = measure(run_of(folder, "clean")).seconds
    killed_after(run_of(folder, "killed"), 0.7 * whole)
    rest = measure(run_of(folder, "killed")).seconds
    check_same(folder, "killed")
    print(
        f"A run: {whole:.1f} s. After a kill at 70%: {rest / whole:.0%}. "
        f"Unchanged: {rerun / whole:.0%}."
    )


def cores(folder: Path) -> None:
    """All of the `prose` set with no flags, on one core and on two."""
    (folder / "corpus").symlink_to(public("prose").resolve())
    one, two = (
        measure(run_of(folder, name), n, ray_environment(folder), every=None)
        for name, n in (("clean", 1), ("two", 2))
    )
    check_same(folder, "two")
    print(f"One core: {one.seconds:.0f} s. Two are {one.seconds / two.seconds:.2f} times as fast.")


def tenfold(folder: Path, model: str) -> None:
    """All of the `prose` set, then ten copies, each with its own capitals, and so its own names."""
    [prose] = resolve_corpora([str(public("prose"))])
    files = [file for file in list_files(prose) if isinstance(file, File)]
    items = (item for file in files for item in read_file(file, ReadSettings()))
    texts = [item.text for item in items if isinstance(item, Document)]
    capitals, runs = "BCDFGKLMNPR", []
    for copies in (1, 10):
        with (folder / f"{copies}.jsonl").open("w") as stream:
            for copy in range(copies):
                shift = str.maketrans(capitals, capitals[copy:] + capitals[:copy])
                stream.writelines(json.dumps({"text": t.translate(shift)}) + "\n" for t in texts)
        command = run_of(folder, f"x{copies}", "--model", model, corpus=f"{copies}.jsonl")
        runs.append(measure(command, env=ray_environment(folder)))
        print(f"{copies} times: {runs[-1].seconds:.0f} s, {runs[-1].megabytes:,.0f} MB", flush=True)
    one, ten = runs
    print(
        f"Time: {ten.seconds / one.seconds:.1f} times. "
        f"Memory: {ten.megabytes / one.megabytes:.2f} times."
    )


def merging(folder: Path) -> None:
    (folder / "shards.json").write_text(json.dumps(write_shards(folder, 2_000_000, 5)))
    code = "import sys; from benchmarks.scale import merge_shards; merge_shards(sys.argv[1])"
    run = measure([sys.executable, "-c", code, folder])
    print(f"{run.output.strip()}, at a peak of {run.megabytes:,.0f} MB")


def merge_shards(folder: str) -> None:
    started = time.monotonic()
    texts, scores, sources = json.loads(Path(folder, "shards.json").read_text())
    with merge(
        texts, scores, sources, MergeSettings(open_model().rules(), 0.05), Path(folder)
    ) as graph:
        sizes = [len(fact.evidence) for fact in graph.facts()]
    seconds = time.monotonic() - started
    print(f"{sum(sizes):,} evidence rows streamed as {len(sizes):,} facts in {seconds:.0f} s")


def main() -> None:
    cases: dict[str, Callable[[Path], None]] = {
        "kills": lambda folder: kills(folder, options.articles),
        "resume": lambda folder: resume(folder, options.articles),
        "cores": cores,
        "tenfold": lambda folder: tenfold(folder, options.model),
        "merge": merging,
        "driver": lambda folder: time_driver(folder, options.documents, options.cores, options.out),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=cases)
    parser.add_argument("--articles", type=int, default=96, help="for kills and resume")
    parser.add_argument("--model", default="bundled", help="for tenfold")
    parser.add_argument("--documents", type=int, default=1_000_000, help="for driver")
    parser.add_argument("--cores", type=int, default=16, help="for driver")
    parser.add_argument("--out", nargs="+", default=["ttl"], help="for driver: kinds of target")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        cases[options.case](Path(folder))


if __name__ == "__main__":
    main()
