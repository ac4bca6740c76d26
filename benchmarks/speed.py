"""kgbuild and its peers in turn, as whole processes: `python -m benchmarks.speed`.

Needs KGBUILD_DATA, and EN_CORE_WEB_SM set to that pipeline's folder or name. CoreNLP joins in
where Java and Maven are installed.
"""

import argparse
import shutil
import tempfile
from pathlib import Path
from random import Random

from benchmarks import corenlp
from benchmarks.peers import paragraphs
from benchmarks.processes import Measured, measure, peer, run_of, write_articles
from kgbuild.models.backends import usable_cores

_PARAGRAPHS = 60  # timed on CoreNLP


def corenlp_estimate(corpus: Path, words: int) -> Measured:
    """Its start-up once, and a sample's rate for the rest."""
    sample = Random(0).sample(list(paragraphs(str(corpus))), _PARAGRAPHS)
    start, run = (corenlp.annotate(texts, corpus.parent)[0] for texts in (sample[:1], sample))
    share = sum(len(text.split()) for text in sample[1:]) / words
    return Measured(start.seconds + (run.seconds - start.seconds) / share, run.megabytes, "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=96)
    with tempfile.TemporaryDirectory() as name:
        corpus = Path(name, "articles")
        words = write_articles(corpus, parser.parse_args().articles)
        (ours, encoders), (parse, _), (pairs, passes) = (
            peer(name, corpus) for name in ("kgbuild_run", "parse", "pass_a_pair")
        )
        every_core = measure(run_of(Path(name), "every-core", "--device", "cpu", corpus=corpus))
        rows = {
            "kgbuild, one core": ours,
            "its encoders alone": Measured(encoders["seconds"], 0, ""),
            f"kgbuild, {usable_cores()} cores": every_core,
            "en_core_web_sm parsing, one core": parse,
            "a bert-base pass a pair, one core": Measured(passes["seconds"], pairs.megabytes, ""),
        }
        if shutil.which("java") and shutil.which("mvn"):
            rows["CoreNLP kbp, one core"] = corenlp_estimate(corpus, words)
    print(f"{words:,} words\n{'':36}{'seconds':>9}{'words/s':>9}{'peak MB':>9}{'time ratio':>12}")
    for title, row in rows.items():
        memory = f"{row.megabytes:,.0f}" if row.megabytes else ""
        print(
            f"{title:36}{row.seconds:9.1f}{words / row.seconds:9,.0f}{memory:>9}"
            f"{row.seconds / ours.seconds:12.2f}"
        )
    outside = ours.seconds - encoders["seconds"]
    print(f"Outside the encoders: {outside / parse.seconds:.0%} of the parse")


if __name__ == "__main__":
    main()
