"""Facts that follow from others. Re-DocRED labels them, so every other set must too."""

from dataclasses import replace

from kgbuild.ontology.hierarchy import inverses_of
from kgbuild.ontology.terms import local_name, read_ontology
from kgbuild.records.analysis import Analysis
from recipes.files import ROOT

ONTOLOGY = read_ontology(str(ROOT / "ontologies" / "general.ttl"))
_NAMES = {local_name(iri): iri for iri in ONTOLOGY.properties if iri not in ONTOLOGY.undeclared}
INVERSES = {name: found[0] for name, found in inverses_of(_NAMES, ONTOLOGY).items() if found}
REVERSED = INVERSES | {"P150": "P131", "P674": "P1441", "P50": "P800", "P57": "P800"}


def complete(document: Analysis) -> Analysis:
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
