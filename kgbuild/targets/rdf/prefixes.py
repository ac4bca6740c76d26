"""Short names for IRIs, such as `wdt:P19`. A file declares only the prefixes that it needs."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from kgbuild.graph.graph import Graph
from kgbuild.ontology.terms import KG, OWL, RDF, RDFS, SCHEMA
from kgbuild.records.facts import XSD
from kgbuild.targets.rdf.model import OA, PQ, PROV, SKOS, TYPE
from kgbuild.targets.settings import WriteSettings

_WELL_KNOWN = {
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
    "pq": PQ,
    "schema": SCHEMA,
    "foaf": "http://xmlns.com/foaf/0.1/",
    "owl": OWL,
    "rdf": RDF,
    "rdfs": RDFS,
    "skos": SKOS,
    "xsd": XSD,
    "kg": KG,
    "prov": PROV,
    "oa": OA,
}
# The part of Turtle's PN_LOCAL that needs no backslash. It cannot end in a full stop.
_LETTER = r"[A-Za-z0-9_À-ÖØ-öø-\u02ff\u0370-\u037d\u037f-\u04ff\u3041-\u9fff]|%[0-9A-Fa-f]{2}"
_SPLIT = re.compile(rf"(.*[/#:])((?:{_LETTER})(?:{_LETTER}|[.-])*(?<!\.))")


def prefixes_for(graph: Graph, settings: WriteSettings) -> dict[str, str]:
    """Prefix to namespace. The user's own vocabulary is named for its IRI's last word."""
    names = {kind: f"{graph.base}{kind}/" for kind in ("person", "place", "thing", "fact")}
    names |= _WELL_KNOWN
    terms, homes = {p.iri for p in graph.predicates() if p.iri != TYPE} | graph.datatypes(), set()
    for home, type_iri, has_aliases, has_other_iris in graph.entity_kinds():
        terms |= {type_iri or KG, RDFS, SKOS if has_aliases else RDFS}
        terms |= {OWL} if has_other_iris else set()
        homes.add(home)
    used = set(map(_namespace, terms))
    for namespace in sorted(used - set(names.values())):
        word = re.findall("[a-z]{2,}", f"ns {namespace.lower()}")[-1]
        taken = word in names or namespace.lower().startswith(f"{word}:")
        names[f"{word}{len(names)}" if taken else word] = namespace
    used |= homes
    if settings.statements and graph.totals().facts:
        used |= {names["fact"], RDF, KG, PROV, OA}
        used |= {XSD} if graph.has_dates() else set()
        used |= {PQ, XSD} if graph.has_qualifiers() else set()
    return {prefix: namespace for prefix, namespace in names.items() if namespace in used}


def _namespace(iri: str) -> str:
    return iri[: max(map(iri.rfind, "/#:")) + 1]


def shortener(prefixes: Mapping[str, str], otherwise: str) -> Callable[[str], str]:
    """`otherwise` is the format of an IRI that has no short name."""
    by_namespace = {namespace: prefix for prefix, namespace in prefixes.items()}

    @lru_cache(maxsize=4096)
    def shorten(iri: str) -> str:
        parts = _SPLIT.fullmatch(iri)
        if parts and parts[1] in by_namespace:
            return f"{by_namespace[parts[1]]}:{parts[2]}"
        return otherwise.format(iri)

    return shorten
