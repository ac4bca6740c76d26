"""A GPU against this machine's cores, in speed and in facts: `python -m benchmarks.gpu`.

Needs KGBUILD_DATA and CUDA.
"""

import argparse
import statistics
import subprocess
import tempfile
from pathlib import Path

from benchmarks.processes import measure, peer, run_of, write_articles
from kgbuild.models.backends import choose_device, usable_cores
from recipes.files import public
from tests.corpora import read_facts
from tests.ray_cluster import ray_environment

_ARTICLES = 16
_WATCH = "nvidia-smi --id=0 --query-gpu=utilization.gpu --format=csv,noheader,nounits -lms 200"
_PARTS = ("subject", "predicate", "object")
Facts = dict[tuple[str, ...], float]


def run_on(device: str, corpus: Path, folder: Path) -> tuple[float, Facts]:
    """The seconds of a whole run on local Ray, and the confidence of each of its facts."""
    options = "--device", device, "--ray", "local"
    command = run_of(folder, device, *options, corpus=corpus.absolute(), suffix="jsonl")
    seconds = measure(command, env=ray_environment(folder), every=None).seconds
    return seconds, {
        tuple(fact[part].get("iri") or fact[part]["value"] for part in _PARTS): fact["confidence"]
        for fact in read_facts(folder / f"{device}.jsonl")
    }


def compare(on_cpu: Facts, on_gpu: Facts) -> None:
    gaps = [abs(on_cpu[fact] - on_gpu[fact]) for fact in on_cpu.keys() & on_gpu.keys()]
    either = on_cpu | on_gpu
    alone = [either[fact] for fact in on_cpu.keys() ^ on_gpu.keys()]
    print(
        f"Facts: {len(on_cpu):,} on the CPU, {len(on_gpu):,} on the GPU, {len(gaps):,} on both, "
        f"whose confidences differ by {statistics.mean(gaps):.4f} on average."
    )
    if alone:
        print(f"Those of one device alone have a median confidence of {statistics.median(alone)}.")


def stage_rates(folder: Path) -> None:
    """Words a second of each stage, from one core and with no start-up."""
    words = write_articles(folder, _ARTICLES)
    seconds = peer("stages", folder)[1]
    for stage, spent in seconds.items():
        print(f"{stage}: {words / spent:,.0f} words a second")
    print(f"{seconds['detecting'] / seconds['scoring, cuda']:.1f} CPU actors feed a scoring actor.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, help="default: the `prose` set")
    corpus = parser.parse_args().corpus or public("prose")
    choose_device("cuda")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        stage_rates(folder / "articles")
        cpu, on_cpu = run_on("cpu", corpus, folder)
        with subprocess.Popen(_WATCH.split(), stdout=subprocess.PIPE, text=True) as watcher:
            try:
                gpu, on_gpu = run_on("cuda", corpus, folder)
            finally:
                watcher.terminate()
            busy = statistics.mean(map(int, watcher.communicate()[0].split()))
    print(f"{usable_cores()} cores: {cpu:.1f} s. With the GPU: {gpu:.1f} s, {busy:.0f}% busy.")
    compare(on_cpu, on_gpu)


if __name__ == "__main__":
    main()
