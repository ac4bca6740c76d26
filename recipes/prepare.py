"""Writes the first round's training data to `build/data`: `python -m recipes.prepare`."""

import csv
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from kgbuild.english.countries import ADJECTIVES, COUNTRIES
from kgbuild.labelled.formats import docred
from kgbuild.records.analysis import Analysis
from recipes import contrasts, entity_sets, news
from recipes.files import PREPARED, read_json, read_text, write
from recipes.implied import complete

HELD_OUT = 50  # of Re-DocRED dev's 500 documents
_IN_REDOCRED = ("Lark Force", "ABBA Live")
_TITLES = "Inc Ltd Corp LLC PLC GmbH Holdings Holding Labs Systems Technologies Industries Sir"


def read_docred(name: str) -> list[Analysis]:
    return [docred.convert(item, Counter()) for item in read_json(name)]


def coverage_of(sparse: Sequence[Analysis], full: Sequence[Analysis]) -> dict[str, float]:
    """The share of each relation's facts that the sparse set labels, from facts a document."""
    few, many = (Counter(p for d in docs for _, p, _ in d.relations) for docs in (sparse, full))
    scale = len(full) / len(sparse)
    return {p: round(min(0.95, (few[p] * scale + 2) / (many[p] + 3)), 2) for p in sorted(few)}


def _rows(name: str) -> Iterator[dict[str, str]]:
    return csv.DictReader(read_text(f"names/{name}.csv.gz").splitlines())


def name_pools() -> dict[str, list]:
    def words(names: Iterator[str]) -> list[str]:
        return sorted({name for name in names if name.isalpha() and len(name) > 2})

    forenames = list(_rows("common-forenames-by-country"))
    cities = list(_rows("world-cities"))
    surnames = words(row["Romanized Name"] for row in _rows("common-surnames-by-country"))
    towns = words(row["name"] for row in cities)
    tickers = read_json("names/company_tickers.json.gz").values()
    firms = words(row["title"].split()[0].capitalize() for row in tickers)
    regions = [row["subcountry"] for row in cities if row["country"] == "United States"]
    return {
        "Person": surnames * 3 + towns[::8],
        "Place": towns,
        "Organization": firms + surnames[::2] + towns[::25],
        "Thing": firms + surnames[::2],
        "groups": [
            words(row["Romanized Name"] for row in forenames if row["Gender"] == sex)
            for sex in "FM"
        ],
        "keep": sorted({*" ".join([*ADJECTIVES, *COUNTRIES, *regions, _TITLES]).split()}),
    }


def main() -> None:
    full = read_docred("redocred/dev_revised.json.gz")
    write("redocred", map(complete, full[:-HELD_OUT]))
    write("redocred_dev", full[-HELD_OUT:])
    train = read_docred("docred/train_annotated.json.gz")
    sparse = [complete(document) for document in train if document.id not in _IN_REDOCRED]
    coverage = coverage_of(sparse, [complete(document) for document in full[:-HELD_OUT]])
    write("docred", (replace(document, coverage=coverage) for document in sparse))
    unlabelled = read_docred("docred/test.json.gz")
    write(
        "docred_entities", (replace(d, coverage={}) for d in unlabelled if d.id not in _IN_REDOCRED)
    )
    for name, documents in (contrasts.splits() | news.splits() | entity_sets.sets()).items():
        write(name, documents)
    (PREPARED / "names.json").write_text(json.dumps(name_pools()), encoding="utf-8")


if __name__ == "__main__":
    main()
