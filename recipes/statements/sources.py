"""The public documents that passages are cut from, each under a name that finds it again."""

import csv
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from io import StringIO
from urllib.parse import unquote

from kgbuild.labelled.formats.tokens import rejoin
from kgbuild.models.folder import open_model
from recipes.entity_sets import columns
from recipes.files import public, read_json, read_text


@dataclass(frozen=True)
class Source:
    name: str  # such as `8k:12:item_5.02` or `tne:r4912`
    title: str
    text: str
    held_out: bool  # it may be tuned on, and never trained on


# SanDisk, NetApp, Asta Funding, Marygold, Cotelligent and Turner.
_HELD_OUT_FILERS = {"1000180", "1002047", "1001258", "1005101", "1004963", "100240"}
_FEWREL_EACH = 200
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


def extracts() -> Iterator[Source]:
    """Sentences from anywhere in Wikipedia's articles, where DocRED has only their openings."""
    sentences: dict[str, Sequence[str]] = {}
    for path in sorted(public("crossner").glob("*/*.txt.gz")):
        name = f"crossner/{path.parent.name}/{path.name}"
        for number, tagged in enumerate(columns(name, 0, -1)):
            sentences[f"{name.partition('.')[0]}:{number}"] = [word for word, _ in tagged]
    for number, line in enumerate(read_text("hyperred/test.json.gz").splitlines()):
        sentences[f"hyperred:{number}"] = json.loads(line)["sentences"][0]
    known = open_model().properties
    for relation, examples in read_json("fewrel_train/train_wiki_partial.json.gz").items():
        for number, example in enumerate(examples[:_FEWREL_EACH] if relation in known else ()):
            sentences[f"fewrel:{relation}:{number}"] = example["tokens"]
    for name, words in sentences.items():
        yield Source(name, "Extract", rejoin(words)[0], name.endswith("0"))


GENRES = {"filings": filings, "news": news, "lives": encyclopedia, "extracts": extracts}


@cache
def all_sources() -> dict[str, Source]:
    return {source.name: source for read in GENRES.values() for source in read()}
