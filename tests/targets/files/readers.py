"""Each format read back, by a parser that did not write it, into the facts of a `.jsonl` file."""

import json
import shutil
import subprocess
from collections import defaultdict

import duckdb
import networkx as nx
import pyoxigraph as ox
import pytest
import rdflib

RDF_FORMATS = ["ttl", "nt", "nq", "trig", "jsonld"]
FORMATS = [*RDF_FORMATS, "jsonl", "parquet", "graphml"]
_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rdfs": "http://www.w3.org/2000/01/rdf-schema#",
    "owl": "http://www.w3.org/2002/07/owl#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "prov": "http://www.w3.org/ns/prov#",
    "oa": "http://www.w3.org/ns/oa#",
    "kg": "urn:kgbuild:",
    "pq": "http://www.wikidata.org/prop/qualifier/",
}
_SYNTAXES = {"ttl": "turtle", "nt": "ntriples", "nq": "nquads", "trig": "trig"}


def in_order(facts):
    """Without the version, which only JSON lines keep on each fact."""
    plain = ({key: value for key, value in fact.items() if key != "format"} for fact in facts)
    return sorted(plain, key=lambda fact: json.dumps(fact, sort_keys=True))


def oxigraph_quads(path):
    return list(ox.parse(path=path))


def serd_quads(path):
    if not shutil.which("serdi"):
        pytest.skip("serdi is not installed (Debian: serdi)")
    command = ["serdi", "-i", _SYNTAXES[path.suffix[1:]], "-o", "nquads", str(path)]
    done = subprocess.run(command, capture_output=True, check=True)
    assert not done.stderr
    return list(ox.parse(done.stdout, ox.RdfFormat.N_QUADS))


def rdflib_quads(path):
    dataset = rdflib.Dataset()
    dataset.parse(path, format={"jsonld": "json-ld", **_SYNTAXES}[path.suffix[1:]])
    return [ox.Quad(*map(_from_rdflib, quad[:3])) for quad in dataset.quads()]


def _from_rdflib(term):
    if isinstance(term, rdflib.Literal):
        datatype = {"datatype": ox.NamedNode(term.datatype)} if term.datatype else {}
        return ox.Literal(str(term), **datatype)
    return ox.BlankNode(term) if isinstance(term, rdflib.BNode) else ox.NamedNode(term)


def read(path, parse=oxigraph_quads):
    """Sorted, since RDF has no order."""
    readers = {".jsonl": _jsonl, ".parquet": _parquet, ".graphml": _graphml}
    facts = readers[path.suffix](path) if path.suffix in readers else _Rdf(parse(path)).facts()
    return in_order(facts)


def _jsonl(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def _present(**values):
    return {name: value for name, value in values.items() if value not in (None, [], {})}


def _parquet(path):
    table = duckdb.read_parquet(str(path))
    for values in table.fetchall():
        row = dict(zip(table.columns, values, strict=True))
        ends = {
            role: _present(
                iri=row[role],
                **{k: row[f"{role}_{k}"] for k in ("label", "type", "aliases", "same_as")},
            )
            for role in ("subject", "object")
        }
        ends["object"] |= _present(value=row["value"], datatype=row["datatype"])
        yield {
            **ends,
            "predicate": {"iri": row["predicate"], "label": row["predicate_label"]},
            **_present(**{k: row[k] for k in ("confidence", "support", "known", "origin")}),
            **_present(conflict=row["conflict"] or None),
            **_present(first_seen=row["first_seen"], last_seen=row["last_seen"]),
            "evidence": [_present(**evidence) | _spells(evidence) for evidence in row["evidence"]],
            **_spells(row),
        }


def _spells(row):
    def spell(said):
        return {name: value for name, value in said.items() if value} | _present(
            amount=said["amount"] and _present(**said["amount"])
        )

    return {"qualifiers": list(map(spell, row["qualifiers"]))}


def _graphml(path):
    graph = nx.read_graphml(path, force_multigraph=True)

    def exact(data):
        data = dict(data)
        return data | json.loads(data.pop("exact", "{}"))

    def end(iri):
        data = exact(graph.nodes[iri])
        if "value" in data:
            return {key: data[key] for key in ("value", "datatype", "label")}
        lists = {key: json.loads(data.pop(key, "[]")) for key in ("aliases", "same_as")}
        return _present(iri=iri, **lists, **data)

    for subject, object_, data in graph.edges(data=True):
        data = exact(data)
        yield {
            "subject": end(subject),
            "predicate": {"iri": data.pop("predicate"), "label": data.pop("label")},
            "object": end(object_),
            **{name: json.loads(data.pop(name)) for name in ("evidence", "qualifiers")},
            **data,
        }


class _Rdf:
    def __init__(self, quads):
        self.said = defaultdict(lambda: defaultdict(list))
        for quad in quads:
            self.said[quad.subject][quad.predicate.value].append(quad.object)

    def all(self, node, name):
        prefix, local = name.split(":")
        return self.said[node][_NAMESPACES[prefix] + local]

    def one(self, node, name):
        (term,) = self.all(node, name)
        return term

    def value(self, node, name):
        if not self.all(node, name):
            return None
        term = self.one(node, name)
        convert = {"integer": int, "decimal": float, "boolean": json.loads, "string": str}
        return convert[term.datatype.value.split("#")[1]](term.value)

    def facts(self):
        statement = ox.NamedNode(_NAMESPACES["rdf"] + "Statement")
        for node in [node for node in self.said if statement in self.all(node, "rdf:type")]:
            subject, predicate, end = (
                self.one(node, f"rdf:{role}") for role in ("subject", "predicate", "object")
            )
            assert self.said[subject][predicate.value].count(end) == 1, "the plain fact"
            evidence = map(self.evidence, self.all(node, "prov:wasDerivedFrom"))
            names = ("confidence", "support", "known", "origin", "conflict")
            yield {
                "subject": self.entity(subject),
                "predicate": {"iri": predicate.value, "label": self.value(predicate, "rdfs:label")},
                "object": self.literal(end, node) if type(end) is ox.Literal else self.entity(end),
                **_present(**{name: self.value(node, f"kg:{name}") for name in names}),
                **self.dates(node, first_seen="kg:firstSeen", last_seen="kg:lastSeen"),
                "evidence": sorted(evidence, key=lambda e: (-e["confidence"], e["document"])),
                **self.spells(node),
            }

    def dates(self, node, **verbs):
        return {name: term.value for name, verb in verbs.items() for term in self.all(node, verb)}

    def spells(self, owner):
        """Earliest first, which is how the tests' evidence has them too."""
        dates = {"start": "pq:P580", "end": "pq:P582", "date": "pq:P585"}
        spells = [
            _present(
                **{name: self.value(node, f"kg:{name}") for name in ("role", "ended")},
                **self.dates(node, **dates),
                amount=_present(
                    value=self.value(node, "kg:amount"), currency=self.value(node, "kg:currency")
                ),
            )
            for node in self.all(owner, "kg:spell")
        ]
        return {"qualifiers": sorted(spells, key=lambda s: s.get("start") or s.get("date") or "~")}

    def literal(self, term, statement):
        label = self.value(statement, "kg:objectLabel")
        return {"value": term.value, "datatype": term.datatype.value, "label": label}

    def entity(self, node):
        """The tests' classes are labelled as their IRIs end."""
        kind = self.value(node, "kg:type") or self.one(node, "rdf:type").value
        return _present(
            iri=node.value,
            label=self.value(node, "rdfs:label"),
            type=kind.split("/")[-1].split(":")[-1],
            aliases=sorted(term.value for term in self.all(node, "skos:altLabel")),
            same_as=sorted(term.value for term in self.all(node, "owl:sameAs")),
        )

    def span(self, node):
        return [self.value(node, "oa:start"), self.value(node, "oa:end")]

    def evidence(self, node):
        quote, position = sorted(
            self.all(node, "oa:hasSelector"), key=lambda s: not self.all(s, "oa:exact")
        )
        names = ("source", "document", "confidence", "page")
        return self.spells(node) | _present(
            **{name: self.value(node, f"kg:{name}") for name in names},
            **dict(zip(("start", "end"), self.span(position), strict=True)),
            **self.dates(node, date="kg:documentDate"),
            text=self.value(quote, "oa:exact"),
            subject=self.span(self.one(node, "kg:subjectMention")),
            object=self.span(self.one(node, "kg:objectMention")),
            fields={
                self.value(field, "kg:name"): self.value(field, "rdf:value")
                for field in self.all(node, "kg:field")
            },
        )
