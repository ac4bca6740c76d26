"""The public documents that passages are cut from, each under a name that finds it again."""

import csv
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from io import StringIO
from urllib.parse import unquote

from kgbuild.labelled.formats.tokens import rejoin
from recipes.files import read_json, read_text


@dataclass(frozen=True)
class Source:
    name: str  # such as `8k:12:item_5.02` or `tne:r4912`
    title: str
    text: str
    held_out: bool  # it may be tuned on, and never trained on


# SanDisk, NetApp, Asta Funding, Marygold, Cotelligent and Turner.
_HELD_OUT_FILERS = {"1000180", "1002047", "1001258", "1005101", "1004963", "100240"}
_IN_REDOCRED = {"Lark Force", "ABBA Live"}


def filings() -> Iterator[Source]:
    for form in ("8k", "10k"):
        for row, line in enumerate(read_text(f"edgar/{form}.jsonl.gz").splitlines()):
            filing = json.loads(line)
            held_out = filing["cik"] in _HELD_OUT_FILERS
            for item, text in filing.items():
                if item.startswith("item_") and text:
                    yield Source(f"{form}:{row}:{item}", filing["company"], text, held_out)


def news() -> Iterator[Source]:
    for split in ("train", "dev"):
        for line in read_text(f"tne/{split}.jsonl.gz").split("\n")[:-1]:
            article = json.loads(line)
            title, _, text = article["text"].partition("\n")
            yield Source(f"tne:{article['id']}", title, text, split == "dev")
    rows = csv.DictReader(StringIO(read_text("wikinews/wikinews_2019.csv.gz")))
    for row, article in enumerate(rows):
        yield Source(f"wikinews:{row}", article["title"], article["text"], row % 7 == 0)


def encyclopedia() -> Iterator[Source]:
    for split in ("development", "validation"):
        table = StringIO(read_text(f"gap/gap-{split}.tsv.gz"))
        for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE):
            title = unquote(row["URL"].partition("/wiki/")[2]).replace("_", " ")
            yield Source(f"gap:{row['ID']}", title, row["Text"], split == "validation")
    for split in ("train_annotated", "test"):
        for number, article in enumerate(read_json(f"docred/{split}.json.gz")):
            if article["title"] not in _IN_REDOCRED:
                text = " ".join(rejoin(words)[0] for words in article["sents"])
                yield Source(f"docred:{split}:{number}", article["title"], text, split == "test")


GENRES = {"filings": filings, "news": news, "lives": encyclopedia}


@cache
def all_sources() -> dict[str, Source]:
    return {source.name: source for read in GENRES.values() for source in read()}
