"""A GPU against this machine's cores, in speed and in facts: `python -m benchmarks.gpu`.

Needs KGBUILD_DATA and CUDA. `--device torch-cpu --articles 1 --copies 2` tries it without a GPU.
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from benchmarks.processes import measure, run_of, write_articles
from kgbuild.models.backends import choose_device, usable_cores
from tests.corpora import read_facts

_WATCH = "nvidia-smi --query-gpu=index,utilization.gpu --format=csv,noheader,nounits -lms 200"
_PARTS = ("subject", "predicate", "object")
_RATE_ARTICLES = 8  # about one of a GPU's tasks
Facts = dict[tuple[str, ...], float]


def write_copies(articles: Path, folder: Path, copies: int) -> None:
    """A run scores equal texts once, so each copy ends in a number of its own."""
    folder.mkdir()
    for path in articles.iterdir():
        for copy in range(copies):
            (folder / f"{copy}-{path.name}").write_bytes(path.read_bytes() + b"\n\n%d" % copy)


def seconds_of(folder: Path, corpus: str, device: str, cores: int = 0) -> float:
    """Of a whole run, from the start of Python to the written graph."""
    name = f"{corpus}-{device}"
    command = run_of(folder, name, "--device", device, corpus=corpus, suffix="jsonl")
    return measure(command, cores, every=None).seconds


@contextmanager
def watching_gpus(log: Path) -> Iterator[None]:
    with log.open("w") as stream, subprocess.Popen(_WATCH.split(), stdout=stream) as watcher:
        try:
            yield
        finally:
            watcher.terminate()


def report_busy(log: str) -> None:
    """Each line has a GPU's number, and for what share of a moment some kernel ran."""
    shares: dict[str, list[int]] = {}
    for line in log.split("\n")[:-1]:  # the last may be cut off
        gpu, _, share = line.partition(", ")
        if share.isdigit():  # a slice of a GPU gives "[N/A]"
            shares.setdefault(gpu, []).append(int(share))
    for gpu, samples in shares.items():
        if working := [moment for moment, share in enumerate(samples) if share]:
            print(
                f"GPU {gpu}: {statistics.mean(samples):.0f}% busy over the whole run, and "
                f"{statistics.mean(samples[working[0] : working[-1] + 1]):.0f}% from its first "
                "batch to its last."
            )


def facts_in(path: Path) -> Facts:
    return {
        tuple(fact[part].get("iri") or fact[part]["value"] for part in _PARTS): fact["confidence"]
        for fact in read_facts(path)
    }


def compare(on_cpu: Facts, on_gpu: Facts) -> None:
    gaps = [abs(on_cpu[fact] - on_gpu[fact]) for fact in on_cpu.keys() & on_gpu.keys()]
    either = on_cpu | on_gpu
    alone = [either[fact] for fact in on_cpu.keys() ^ on_gpu.keys()]
    print(
        f"Facts: {len(on_cpu):,} with int8, {len(on_gpu):,} with torch, {len(gaps):,} with both, "
        f"whose confidences differ by {statistics.mean(gaps):.4f} on average."
    )
    if alone:
        print(f"Those of one alone have a median confidence of {statistics.median(alone):.2f}.")


def stage_rates(folder: Path, articles: int, device: str) -> None:
    words = write_articles(folder, articles)
    command = [sys.executable, "-m", "benchmarks.peers", "stages", str(folder), device]
    seconds = json.loads(measure(command, every=None).output)
    for part, spent in seconds.items():
        pace = f", the pace of {seconds['worker'] / spent:.1f} workers" * (part != "worker")
        print(f"One {part}: {words / spent:,.0f} words a second{pace}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=("cuda", "torch-cpu"), default="cuda")
    parser.add_argument("--articles", type=int, default=96)
    parser.add_argument("--copies", type=int, default=25, help="of the articles, in the long run")
    options = parser.parse_args()
    device, cores = choose_device(options.device), usable_cores()
    with tempfile.TemporaryDirectory() as name:
        folder, log = Path(name), Path(name, "busy.csv")
        stage_rates(folder / "few", min(options.articles, _RATE_ARTICLES), device)
        words = write_articles(folder / "articles", options.articles)
        write_copies(folder / "articles", folder / "copies", options.copies)
        one_core = words / seconds_of(folder, "articles", "cpu", cores=1)
        print(f"{words:,} words on one core: {one_core:,.0f} words a second")

        def report(corpus: str, words: int, device: str) -> None:
            rate = words / seconds_of(folder, corpus, device)
            print(
                f"{words:,} words on {cores} cores, device {device}: {rate:,.0f} words a second, "
                f"{rate / one_core:.1f} times one core"
            )

        report("articles", words, device)
        compare(*(facts_in(folder / f"articles-{used}.jsonl") for used in ("cpu", device)))
        report("copies", words * options.copies, "cpu")
        log.touch()
        with watching_gpus(log) if device == "cuda" else nullcontext():
            report("copies", words * options.copies, device)
        report_busy(log.read_text())


if __name__ == "__main__":
    main()
