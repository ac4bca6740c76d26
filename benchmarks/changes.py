"""Compares two graphs of synthetic facts, which differ by a day's documents.

python -m benchmarks.changes --facts 1000000
"""

import argparse
import resource
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.synthetic import general_rules, write_shards
from benchmarks.write_rdf import alone
from kgbuild.graph.changes import compare
from kgbuild.graph.merge import MergeSettings, merge
from kgbuild.graph.snapshot import write_snapshot
from kgbuild.targets.tables.changes import ChangesFile


def time_run(shards: Any, folder: Path, memory: int, earlier: Path | None) -> str:
    folder.mkdir()
    texts, scores, sources = shards
    options = MergeSettings(general_rules(), 0.5, memory_mb=memory)
    marks = [time.process_time()]
    with merge(texts, scores, sources, options, folder) as graph:
        marks.append(time.process_time())
        write_snapshot(graph, earlier, folder / "snapshot.parquet", "")
        marks.append(time.process_time())
        counts = earlier and ChangesFile(str(folder / "new.csv")).write(*compare(graph, 5))
        marks.append(time.process_time())
    merging, storing, comparing = (b - a for a, b in zip(marks, marks[1:], strict=False))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return (
        f"CPU seconds: merge {merging:.1f}, snapshot {storing:.1f}, changes {comparing:.1f}; "
        f"snapshot {(folder / 'snapshot.parquet').stat().st_size / 1e6:.0f} MB; "
        f"peak {peak * (1 if sys.platform == 'darwin' else 1024) / 1e6:.0f} MB; {counts}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="50,000 facts go, and as many come.")
    parser.add_argument("--facts", type=int, default=1_000_000, help="at least 100,000")
    parser.add_argument("--memory", type=int, default=500, help="as merge_memory_mb")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        texts, scores, sources = alone(write_shards, folder, arguments.facts + 50_000, 1, True)
        first, second = (texts[:-1], scores[:-1], sources), (texts[1:], scores[1:], sources)
        print(alone(time_run, first, folder / "1", arguments.memory, None), flush=True)
        print(
            alone(time_run, second, folder / "2", arguments.memory, folder / "1/snapshot.parquet")
        )


if __name__ == "__main__":
    main()
