"""Scores the text read from web pages: `python -m benchmarks.web_pages FOLDER`.

FOLDER holds `html/` and `ground-truth.json.gz`, from scrapinghub/article-extraction-benchmark.
"""

import gzip
import json
import re
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import click

from kgbuild.corpus.formats.markup import html_text
from kgbuild.corpus.formats.web_page import page_document
from kgbuild.corpus.settings import ReadSettings


def shingles(text: str) -> Counter[tuple[str, ...]]:
    """Each run of four words, as the benchmark's makers count."""
    words = re.findall(r"\w+", text)
    return Counter(tuple(words[start : start + 4]) for start in range(len(words) - 3))


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
def main(folder: Path) -> None:
    truth = json.loads(gzip.decompress((folder / "ground-truth.json.gz").read_bytes()))
    pages = [gzip.decompress((folder / f"html/{key}.html.gz").read_bytes()) for key in truth]
    wanted = [shingles(page["articleBody"]) for page in truth.values()]
    settings = ReadSettings()
    readers: dict[str, Callable[[str], str]] = {
        "all visible text": lambda page: html_text(page, settings),
        "kgbuild": lambda page: page_document("", page, settings, "").text,
    }
    for name, read in readers.items():
        started = time.process_time()
        found = [shingles(read(page.decode())) for page in pages]
        seconds = time.process_time() - started
        pairs = list(zip(found, wanted, strict=True))
        precision = mean((ours & right).total() / max(ours.total(), 1) for ours, right in pairs)
        recall = mean((ours & right).total() / right.total() for ours, right in pairs)
        f1 = 2 * precision * recall / (precision + recall)
        click.echo(f"{name}: P {precision:.3f}, R {recall:.3f}, F1 {f1:.3f}, {seconds:.1f} s")


if __name__ == "__main__":
    main()
