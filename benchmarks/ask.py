"""Times `kgbuild ask` on a million synthetic facts: `python -m benchmarks.ask`."""

import argparse
import tempfile
from pathlib import Path

from benchmarks.processes import KGBUILD, measure
from benchmarks.synthetic import general_rules, write_shards
from kgbuild.graph.merge import MergeSettings, merge
from kgbuild.targets.locations import parse_target
from kgbuild.targets.settings import WriteSettings

_QUESTIONS = {
    "an entity": ["Orvane Labs 4242"],
    "on a day": ["Marit Oskarsen 77", "--on", "1950-06-01"],
    "in another spelling": ["tromso 1234"],
    "misspelt": ["Orvnae Labs 4242"],
    "paths": ["Marit Oskarsen 77", "Marit Oskarsen 78"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--facts", type=int, default=1_000_000)
    parser.add_argument("--graph", type=Path, help="a .parquet or .jsonl file, made if absent")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        file = options.graph or folder / "graph.parquet"
        if not file.exists():
            shards = write_shards(folder, options.facts, spells=True)
            with merge(*shards, MergeSettings(general_rules(), 0.5), folder) as graph:
                parse_target(str(file)).write(graph, WriteSettings())
        for title, words in _QUESTIONS.items():
            command = [*KGBUILD, "ask", str(file), *words]
            timed, weighed = measure(command, every=None), measure(command, every=0.02)
            lines = len(timed.output.splitlines())
            print(f"{title}: {timed.seconds:.1f} s, {weighed.megabytes:.0f} MB, {lines} lines")


if __name__ == "__main__":
    main()
