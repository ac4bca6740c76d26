"""Facts that follow from others. Re-DocRED labels them, so every other set must too."""

from dataclasses import replace

from kgbuild.labelled.document import Labelled
from kgbuild.labelled.end_to_end import INVERSES

REVERSED = INVERSES | {"P150": "P131", "P674": "P1441", "P50": "P800", "P57": "P800"}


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
