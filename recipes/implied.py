"""Facts that follow from others. Re-DocRED labels them, so every other set must too."""

from dataclasses import replace

from kgbuild.train.labelled import Labelled

_MUTUAL = "P26/P26 P3373/P3373 P190/P190 P749/P355 P361/P527 P155/P156 P1365/P1366 P710/P1344"
_ONE_WAY = "P36/P1376 P1376/P36 P22/P40 P25/P40 P150/P131 P674/P1441 P50/P800 P57/P800"
_PAIRS = [pair.split("/") for pair in _MUTUAL.split()]
REVERSED = {a: b for a, b in [*_PAIRS, *(p[::-1] for p in _PAIRS)]} | {
    a: b for a, b in (pair.split("/") for pair in _ONE_WAY.split())
}


def complete(document: Labelled) -> Labelled:
    facts = set(document.relations)
    while True:
        within = {(s, o) for s, p, o in facts if p == "P131"}
        more = {(o, REVERSED[p], s) for s, p, o in facts if p in REVERSED}
        more |= {
            (s, "P131", o)
            for s, p, o in facts
            if p == "P17" and document.entities[s].type in ("Place", "Organization")
        }
        more |= {
            (inner, p, o)
            for inner, outer in within
            for s, p, o in facts
            if s == outer and p in ("P131", "P17") and o != inner
        }
        if more <= facts:
            return replace(document, relations=tuple(sorted(facts)))
        facts |= more
