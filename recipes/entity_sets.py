"""The data sets that label entities only, mapped to the bundled model's types."""

import re
from collections.abc import Iterator, Sequence

from kgbuild.english.countries import ADJECTIVES
from kgbuild.labelled.formats.tokens import rejoin
from kgbuild.records.analysis import Analysis, Entity
from recipes.files import public, read_text

NAMES = ("Person", "Organization", "Place")
_TAGS = {
    "Person": "PER person musicalartist politician researcher scientist writer",
    "Organization": "ORG corporation group band organisation politicalparty university",
    "Place": "LOC location country",
    "Thing": "MISC album award book conference election event poem product programlang song "
    "creative-work",
}
_TYPES = {tag: kind for kind, tags in _TAGS.items() for tag in tags.split()}
_ROLES = ("borrower", "lender")  # the SEC set tags these as people
_GUM_TYPES = {"person": "PER", "organization": "ORG", "place": "LOC"}

Tagged = Sequence[tuple[str, str]]


def columns(name: str, word: int, tag: int) -> Iterator[Tagged]:
    for block in re.split(r"\n\s*\n", read_text(name)):
        rows = [line.split() for line in block.splitlines() if not line.startswith(("# ", "-DOC"))]
        if sentence := [(row[word], row[tag]) for row in rows if len(row) > 1]:
            yield sentence


def _document(name: str, sentence: Tagged, adjectives: bool) -> Analysis:
    """With `adjectives`, "Dutch" is a place, as it is in DocRED."""
    text, spans = rejoin([word for word, _ in sentence])
    found: list[tuple[int, int, str | None]] = []
    previous = "O"
    for (word, tag), (start, end) in zip(sentence, spans, strict=True):
        tag = "O" if word.lower() in _ROLES else tag
        if tag.startswith("I-") and tag[2:] == previous[2:]:
            found[-1] = (found[-1][0], end, found[-1][2])
        elif tag != "O" or (adjectives and word.casefold() in ADJECTIVES):
            found.append((start, end, _TYPES.get(tag[2:])))
        previous = tag
    entities = []
    for start, end, kind in found:
        if adjectives and text[start:end].casefold() in ADJECTIVES:
            kind = "Place"
        if kind:
            entities.append(Entity(kind, ((start, end),)))
    return Analysis(name, text, tuple(entities), coverage={}, types=NAMES)


def _read(files: Sequence[str], word: int, tag: int, adjectives: bool = True) -> list[Analysis]:
    return [_document(f, s, adjectives) for f in files for s in columns(f, word, tag)]


def _gum() -> Iterator[Analysis]:
    """GUM marks whole noun phrases. Keep the sentences whose proper nouns each fill one."""
    for name in ("news", "interview"):
        for block in read_text(f"gum_wikinews/{name}.conllu.gz").split("\n\n"):
            rows = [r for line in block.splitlines() if (r := line.split("\t"))[0].isdigit()]
            tags = ["O"] * len(rows)
            stack = []
            unexplained = {index for index, row in enumerate(rows) if row[3] == "PROPN"}
            for index, row in enumerate(rows):
                marks = "".join(re.findall(r"Entity=([^|]*)", row[9]))
                for kind, closes in re.findall(r"(?:\(\d+-(\w+)[^()]*|\d+)(\)?)", marks):
                    if kind:
                        stack.append((index + (row[1].lower() == "the"), kind))
                    if closes and stack:
                        first, kind = stack.pop()
                        words = range(first, index + 1)
                        if words and all(rows[i][3] == "PROPN" for i in words):
                            unexplained -= set(words)
                            for i in words if kind in _GUM_TYPES else ():
                                tags[i] = f"{'BI'[i > first]}-{_GUM_TYPES[kind]}"
            if rows and not unexplained:
                yield _document(name, list(zip((r[1] for r in rows), tags, strict=True)), True)


def sets() -> dict[str, list[Analysis]]:
    crossner = sorted(str(path) for path in public("crossner").resolve().glob("*/*.txt.gz"))
    wnut = ["wnut17train.conll", "emerging.dev.conll", "emerging.test.annotated"]
    return {
        "crossner": _read(crossner, 0, -1),
        "wnut17": _read([f"wnut17/{name}.gz" for name in wnut], 0, -1),
        "sec_fin": _read(["sec_fin/FIN5.txt.gz", "sec_fin/FIN3.txt.gz"], 0, -1),
        "web_and_news": [
            *_read(["wikigold/wikigold.conll.txt.gz"], 0, -1),
            *_read(["uner_ewt/en_ewt-ud-dev.iob2.gz"], 1, 2),
            *_gum(),
        ],
        "uner_pud_test": _read(["uner_pud/en_pud-ud-test.iob2.gz"], 1, 2, adjectives=False),
        "uner_ewt_test": _read(["uner_ewt/en_ewt-ud-test.iob2.gz"], 1, 2, adjectives=False),
    }
