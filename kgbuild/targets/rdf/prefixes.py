"""Short names for IRIs, such as `wdt:P19`. A file declares only the prefixes that it needs."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from kgbuild.graph.merged import Graph
from kgbuild.ontology.terms import KG, OWL, RDF, RDFS, SCHEMA
from kgbuild.records.facts import XSD
from kgbuild.targets.options import WriteOptions
from kgbuild.targets.rdf.triples import OA, PROV, SKOS, TYPE

_WELL_KNOWN = {
    "wd": "http://www.wikidata.org/entity/",
    "wdt": "http://www.wikidata.org/prop/direct/",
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
_NAMESPACE = "^.*[/#:]"
# The part of Turtle's PN_LOCAL that needs no backslash. It cannot end in a full stop.
_LETTER = r"[A-Za-z0-9_À-ÖØ-öø-\u02ff\u0370-\u037d\u037f-\u04ff\u3041-\u9fff]|%[0-9A-Fa-f]{2}"
_SPLIT = re.compile(rf"({_NAMESPACE})((?:{_LETTER})(?:{_LETTER}|[.-])*(?<!\.))")

_VOCABULARY = f"""
    SELECT regexp_extract(term, $1) AS namespace FROM (
        SELECT coalesce(type_iri, '{KG}') FROM nodes
        UNION SELECT predicate FROM facts WHERE predicate != '{TYPE}'
        UNION SELECT datatype FROM facts WHERE datatype != ''
        UNION SELECT '{RDFS}' FROM nodes
        UNION SELECT '{SKOS}' FROM nodes WHERE len(aliases) > 0
    ) AS terms(term) GROUP BY ALL ORDER BY ALL"""
_ENTITIES = """
    SELECT DISTINCT regexp_extract(iri, $1) AS namespace FROM nodes
    WHERE list_contains($2, namespace)"""


def prefixes_for(graph: Graph, options: WriteOptions) -> dict[str, str]:
    """Prefix to namespace. The user's own vocabulary is named for its IRI's last word."""
    names = {kind: f"{graph.base}{kind}/" for kind in ("person", "place", "thing", "fact")}
    names |= _WELL_KNOWN
    used = {namespace for (namespace,) in graph.rows(_VOCABULARY, [_NAMESPACE])}
    for namespace in sorted(used - set(names.values())):
        word = re.findall("[a-z]{2,}", f"ns {namespace.lower()}")[-1]
        taken = word in names or namespace.lower().startswith(f"{word}:")
        names[f"{word}{len(names)}" if taken else word] = namespace
    used |= {row[0] for row in graph.rows(_ENTITIES, [_NAMESPACE, list(names.values())])}
    if options.statements and graph.count("facts"):
        used |= {names["fact"], RDF, KG, PROV, OA}
        used |= {XSD} if graph.count("documents WHERE date IS NOT NULL") else set()
    return {prefix: namespace for prefix, namespace in names.items() if namespace in used}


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
