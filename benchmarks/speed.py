"""kgbuild and its peers in turn, as whole processes: `python -m benchmarks.speed`.

Needs KGBUILD_DATA, and EN_CORE_WEB_SM set to that pipeline's folder or name.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path

from benchmarks.processes import KGBUILD, Measured, measure, write_articles
from kgbuild.models.backends import has_cuda, usable_cores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=96)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        corpus = folder / "articles"
        words = write_articles(corpus, parser.parse_args().articles)
        ours, parse, pairs = (
            measure([sys.executable, "-m", "benchmarks.peers", peer, corpus], cores=1)
            for peer in ("kgbuild_run", "parse", "pass_a_pair")
        )
        encoders, passes = (json.loads(run.output)["seconds"] for run in (ours, pairs))
        rows = {
            "kgbuild, one core": ours,
            "its encoders alone": Measured(encoders, 0, ""),
            "en_core_web_sm parsing, one core": parse,
            "a bert-base pass a pair, one core": Measured(passes, pairs.megabytes, ""),
        }
        for device in ("cpu", "cuda") if has_cuda() else ("cpu",):
            places = ["--out", folder / "graph.ttl", "--work", folder / device]
            run = measure([*KGBUILD, "run", corpus, *places, "--device", device])  # type: ignore[list-item]
            rows[f"kgbuild, {usable_cores()} cores, {device}"] = run
    print(f"{words:,} words\n{'':36}{'seconds':>9}{'words/s':>9}{'peak MB':>9}{'time ratio':>12}")
    for title, row in rows.items():
        memory = f"{row.megabytes:,.0f}" if row.megabytes else ""
        print(
            f"{title:36}{row.seconds:9.1f}{words / row.seconds:9,.0f}{memory:>9}"
            f"{row.seconds / ours.seconds:12.2f}"
        )
    print(f"Outside the encoders: {(ours.seconds - encoders) / parse.seconds:.0%} of the parse")


if __name__ == "__main__":
    main()
