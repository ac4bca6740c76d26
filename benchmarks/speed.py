"""kgbuild, its last release and its peers, as whole processes: `python -m benchmarks.speed`.

Needs KGBUILD_DATA, the git history, and EN_CORE_WEB_SM set to that pipeline's folder or name.
`--slow-peers` adds bert-base, and CoreNLP where Java and Maven are installed.
"""

import argparse
import csv
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from io import StringIO
from pathlib import Path
from random import Random

from benchmarks import corenlp
from benchmarks.peers import paragraphs
from benchmarks.processes import KGBUILD, Measured, measure, peer, run_of, write_articles
from kgbuild.models.backends import usable_cores
from recipes.files import ROOT, read_text
from recipes.statements.sources import filings

_PARAGRAPHS = 60  # timed on CoreNLP
_RELEASE = "483dc7b"


def write_news(folder: Path) -> int:
    rows = csv.DictReader(StringIO(read_text("wikinews/wikinews_2020.csv.gz")))
    return _write(folder, (f"{row['title']}\n\n{row['text']}" for row in rows))


def write_filings(folder: Path) -> int:
    """The 10-Ks of the filers that no network was trained on."""
    reports: dict[str, str] = {}
    for item in (item for item in filings() if item.held_out and item.name.startswith("10k")):
        name = item.name.rpartition(":")[0]
        reports[name] = f"{reports.get(name, item.title)}\n\n{item.text}"
    return _write(folder, reports.values())


def _write(folder: Path, texts: Iterable[str]) -> int:
    folder.mkdir(parents=True)
    words = 0
    for number, text in enumerate(texts):
        (folder / f"{number:03}.txt").write_bytes(text.encode())
        words += len(text.split())
    return words


def installed_release(folder: Path) -> Path:
    """With its own metadata, from which spaCy takes its components."""
    archive, target = folder / "release.tar", folder / "release"
    subprocess.run(["git", "archive", "-o", archive, _RELEASE], cwd=ROOT, check=True)
    install = [KGBUILD[0], "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
    subprocess.run([*install, str(target), str(archive)], check=True)
    return target


def corenlp_estimate(corpus: Path, words: int) -> Measured:
    """Its start-up once, and a sample's rate for the rest."""
    sample = Random(0).sample(list(paragraphs(str(corpus))), _PARAGRAPHS)
    start, run = (corenlp.annotate(texts, corpus.parent)[0] for texts in (sample[:1], sample))
    share = sum(len(text.split()) for text in sample[1:]) / words
    return Measured(start.seconds + (run.seconds - start.seconds) / share, run.megabytes, "")


def compare(corpus: Path, words: int, release: Path, slow_peers: bool) -> None:
    as_released = [KGBUILD[0], "-P", *run_of(corpus.parent, "released", corpus=corpus)[1:]]
    released = measure(
        [*as_released, "--device", "cpu"], 1, os.environ | {"PYTHONPATH": str(release)}
    )
    (ours, encoders), (parse, _) = (peer(name, corpus) for name in ("kgbuild_run", "parse"))
    every_core = measure(run_of(corpus.parent, "every-core", "--device", "cpu", corpus=corpus))
    rows = {
        "kgbuild, one core": ours,
        "its encoders alone": Measured(encoders["seconds"], 0, ""),
        f"kgbuild, {usable_cores()} cores": every_core,
        f"kgbuild at {_RELEASE}, one core": released,
        "en_core_web_sm parsing, one core": parse,
    }
    if slow_peers:
        pairs, passes = peer("pass_a_pair", corpus)
        rows["a bert-base pass a pair, one core"] = Measured(passes["seconds"], pairs.megabytes, "")
    if slow_peers and shutil.which("java") and shutil.which("mvn"):
        rows["CoreNLP kbp, one core"] = corenlp_estimate(corpus, words)
    title = f"{corpus.parent.name}, {words:,} words"
    print(f"{title:36}{'seconds':>9}{'words/s':>9}{'peak MB':>9}{'time ratio':>12}")
    for title, row in rows.items():
        memory = f"{row.megabytes:,.0f}" if row.megabytes else ""
        print(
            f"{title:36}{row.seconds:9.1f}{words / row.seconds:9,.0f}{memory:>9}"
            f"{row.seconds / ours.seconds:12.2f}"
        )
    outside = ours.seconds - encoders["seconds"]
    print(f"Outside the encoders: {outside / parse.seconds:.0%} of the parse\n", flush=True)


def main() -> None:
    corpora = {"articles": write_articles, "news": write_news, "10-Ks": write_filings}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=list(corpora))
    parser.add_argument("--slow-peers", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        release = installed_release(Path(name))
        for title in [given.only] if given.only else corpora:
            corpus = Path(name, title, "corpus")
            compare(corpus, corpora[title](corpus), release, given.slow_peers)


if __name__ == "__main__":
    main()
