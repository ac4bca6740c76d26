"""Reads `data/news`: labels for passages of real news, whose text stays in the public data."""

import csv
import gzip
import re
from collections import defaultdict
from functools import cache
from io import StringIO
from pathlib import Path

from kgbuild.labelled.formats.docred import TYPES
from kgbuild.labelled.formats.tokens import rejoin
from kgbuild.records.analysis import Analysis, Entity
from recipes.contrasts import guide_coverage
from recipes.files import ROOT, public, read_text
from recipes.implied import complete

FOLDER = ROOT / "data" / "news"
_HELD_OUT = 7  # every seventh article, or hundred of sentences


@cache
def articles() -> list[str]:
    rows = csv.DictReader(StringIO(read_text("wikinews/wikinews_2019.csv.gz")))
    return [row["text"] for row in rows]


@cache
def voa_sentences() -> list[list[str]]:
    packed = public("gmb_voa/ner_dataset.csv.gz").read_bytes()
    sentences: list[list[str]] = []
    for row in csv.DictReader(StringIO(gzip.decompress(packed).decode("cp1252"))):
        if row["Sentence #"]:
            sentences.append([])
        sentences[-1].append(row["Word"])
    return sentences


def passage(place: str) -> str:
    """The text that `article:start-end` or `voa:first-end` stands for, with plain white space."""
    source, start, end = re.split("[:-]", place)
    if source == "voa":
        return " ".join(rejoin(words)[0] for words in voa_sentences()[int(start) : int(end)])
    return " ".join(articles()[int(source)][int(start) : int(end)].split())


def parse(line: str) -> Analysis:
    place, listed, facts = (part.strip() for part in line.split("##"))
    text = passage(place)
    types = {}
    owners: dict[str, str] = {}
    for entry in filter(str.strip, listed.split(";")):
        key, kind, names = entry.split(maxsplit=2)
        types[key] = TYPES[kind]
        owners |= dict.fromkeys(map(str.strip, names.split("|")), key)
    spans = defaultdict(list)
    if owners:
        longest_first = "|".join(map(re.escape, sorted(owners, key=len, reverse=True)))
        for found in re.finditer(rf"(?<!\w)(?:{longest_first})(?!\w)", text):
            spans[owners[found[0]]].append(found.span())
    if missing := types.keys() - spans.keys():
        raise ValueError(f"{place}: the text has no name of entity {', '.join(sorted(missing))}.")
    ids = list(types)
    triples = (fact.split() for fact in facts.split(";") if fact.strip())
    return Analysis(
        place,
        text,
        tuple(Entity(types[key], tuple(spans[key])) for key in ids),
        tuple((ids.index(s), p, ids.index(o)) for s, p, o in triples),
        guide_coverage(further=True),
    )


def read(path: Path) -> list[Analysis]:
    return [complete(parse(line)) for line in path.read_text(encoding="utf-8").splitlines()]


def splits() -> dict[str, list[Analysis]]:
    sets: dict[str, list[Analysis]] = defaultdict(list)
    for path in sorted(FOLDER.glob("*.txt")):
        for document in read(path):
            source, start, _ = re.split("[:-]", document.id)
            name, block = ("voa", int(start) // 100) if source == "voa" else ("news", int(source))
            sets[name if block % _HELD_OUT else f"{name}_dev"].append(document)
    return sets
