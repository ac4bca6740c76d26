"""Reads `data/contrasts`, whose format `GUIDE.md` gives."""

import re
from collections import defaultdict
from pathlib import Path

from kgbuild.labelled.formats.docred import TYPES
from kgbuild.records.analysis import EVERY_OTHER, Analysis, Entity
from recipes.files import ROOT
from recipes.implied import complete

FOLDER = ROOT / "data" / "contrasts"
_MARK = re.compile(r"\[([^\[\]|]+)\|([A-Z]+)\|(\d+)\]")
_FURTHER = "# further relations"
# The passages were written around the guide's relations, so others are rare in them: an
# unlabelled pair counts as half a negative for those.
_UNLISTED = 0.5
_GEOGRAPHY = ("P17", "P131", "P150", "P495", "P30")


def guide_coverage(further: bool) -> dict[str, float]:
    guide = (FOLDER / "GUIDE.md").read_text(encoding="utf-8").partition("## Relations")[2]
    listed = re.findall(r"P\d+", guide if further else guide.partition("## Further")[0])
    inverses = ["P355", "P1376", *(["P156", "P1366", "P1344"] if further else [])]
    unknown = ("P150",) if further else _GEOGRAPHY
    return (
        {EVERY_OTHER: _UNLISTED}
        | dict.fromkeys(unknown, 0.0)
        | dict.fromkeys(listed + inverses, 1.0)
    )


def _parse(name: str, line: str, coverage: dict[str, float]) -> Analysis:
    marked, facts = line.split("##")
    text, done = "", 0
    spans: dict[str, list[tuple[int, int]]] = defaultdict(list)
    types = {}
    for mark in _MARK.finditer(marked):
        text += marked[done : mark.start()]
        spans[mark[3]].append((len(text), len(text) + len(mark[1])))
        types[mark[3]] = TYPES[mark[2]]
        text, done = text + mark[1], mark.end()
    ids = list(spans)
    triples = (fact.split() for fact in facts.split(";") if fact.strip())
    return Analysis(
        name,
        text + marked[done:].rstrip(),
        tuple(Entity(types[key], tuple(spans[key])) for key in ids),
        tuple((ids.index(s), p, ids.index(o)) for s, p, o in triples),
        coverage,
    )


def read(path: Path) -> list[Analysis]:
    lines = path.read_text(encoding="utf-8").splitlines()
    coverage = guide_coverage(lines[0] == _FURTHER)
    return [
        complete(_parse(f"{path.name}:{number}", line, coverage))
        for number, line in enumerate(lines, 1)
        if line.strip() and line != _FURTHER
    ]


def splits() -> dict[str, list[Analysis]]:
    """Neighbouring lines are near copies, so each file gives one block to dev and one to test."""
    sets: dict[str, list[Analysis]] = defaultdict(list)
    for path in sorted(FOLDER.glob("*.txt")):
        passages = read(path)
        dev, test, rest = (round(len(passages) * share) for share in (0.40, 0.44, 0.50))
        sets["contrasts_dev"] += passages[dev:test]
        sets["contrasts_test"] += passages[test:rest]
        style = path.name.partition("_")[0]
        sets[f"contrasts_{style if style in ('long', 'atlas') else 'short'}"] += (
            passages[:dev] + passages[rest:]
        )
    return sets
