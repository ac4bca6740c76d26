"""DocRED and Re-DocRED."""

from collections import Counter
from itertools import accumulate
from typing import Any

from kgbuild.records import Entity
from kgbuild.train.formats.tokens import rejoin
from kgbuild.train.labelled import Labelled

TYPES = {
    "PER": "Person",
    "ORG": "Organization",
    "LOC": "Place",
    "TIME": "Date",
    "NUM": "Number",
    "MISC": "Thing",
}


def convert(item: dict[str, Any]) -> Labelled:
    text, spans = rejoin([token for sentence in item["sents"] for token in sentence])
    starts = [0, *accumulate(map(len, item["sents"]))]
    entities = []
    for mentions in item["vertexSet"]:
        places = set()
        for mention in mentions:
            first, last = (starts[mention["sent_id"]] + place for place in mention["pos"])
            places.add((spans[first][0], spans[last - 1][1]))
        kind = Counter(mention["type"] for mention in mentions).most_common(1)[0][0]
        entities.append(Entity(TYPES.get(kind, kind), tuple(sorted(places))))
    relations = {(label["h"], label["r"], label["t"]) for label in item.get("labels", [])}
    return Labelled(item["title"], text, tuple(entities), tuple(sorted(relations)))
