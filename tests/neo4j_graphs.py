"""Corpora for the Neo4j tests, and what a database should hold once they are loaded."""

import json

from kgbuild.ontology.matching import Rule, Rules
from kgbuild.records.documents import Document
from kgbuild.records.facts import Amount, Spell, Value
from kgbuild.targets.neo4j.load import load
from kgbuild.targets.settings import WriteSettings
from tests.graphs import Said, graph_of

NAMES = ["R&D <West>", "100% Oat", "C#", "C++", "Unit [7]", "Orvane Inc.", "東京", "x" * 9000]
NAMES += ["東" * 11_000, "a;b", 'say "hi"\\', "one\r\ntwo", "'}) DETACH DELETE n //", "u\x1fs"]
RELATIONS = ["Part-Whole(e1,e2)", "Part-Whole(e2,e1)", "/org/based_in", "org based in"]
RELATIONS += ["2nd owner", "a`b", "a\\u0060b", "a b", "mentions", "stated in", "?", "!", "出生地"]


def works(person, company, confidence=0.9, *spells):
    return Said(person, "Person", "P108", company, "Organization", confidence, spells)


def based(company, place, confidence=0.9, kind="Organization"):
    return Said(company, kind, "P159", place, "Place", confidence)


def born(person, date):
    return Said(person, "Person", "P569", date, "Date")


def stating(name, *findings, note=""):
    """A document whose text holds the names of its findings."""
    return name, " ".join(f"{f.subject} / {f.object}." for f in findings) + note, findings


def corpus_of(*documents, **options):
    return graph_of([((name, text), said) for name, text, said in documents], **options)


def put(database, *documents, prune=False, unread=(), **options):
    with corpus_of(*documents, **options) as graph:
        skipped = [(corpus, path) for corpus in graph.sources for path in unread]
        load(graph, database.uri, WriteSettings(prune=prune, unread=skipped))


def fresh(database, *documents, **options):
    """The snapshot of one load into an empty database. It leaves the database empty."""
    database.clear()
    put(database, *documents, **options)
    snapshot = database.snapshot()
    database.clear()
    return snapshot


def rules_for(relations, kind="Thing"):
    """Each relation joins two entities of one type, under an IRI that shows nothing of its name."""
    iris = {name: f"urn:relation:{name.encode().hex()}" for name in relations}
    rules = tuple(Rule(name, kind, kind, iri, False, False, False) for name, iri in iris.items())
    labels = {iri: name for name, iri in iris.items()}
    return Rules(rules, labels, {kind: (kind, None)}, (), (), (), {kind: "other"})


def awkward_graph(names=NAMES, relations=RELATIONS, kind="Thing", text="\\", far=()):
    """Every name and relation in some fact, with the text in documents' ids and kept fields too."""
    documents = []
    for n in range(max(len(names), len(relations))):
        name = names[n % len(names)]
        said = Said(name, kind, relations[n % len(relations)], f"Hub {n % 2}", kind)
        spells = (
            Spell(name, "2011", "2020-02", True),
            Spell(date="2001-02-03", amount=Amount(n / 8)),
        )
        findings = [said, said._replace(qualifiers=spells[: n % 3])]
        findings += [said._replace(object=name) for name in far]
        fields = {"url": text, "URL": "", f"{text[:9]}: {n % 2}": name}
        body = f"{text} {name} {said.object} {text}"
        documents.append(
            (Document(f"{n}/{text}", body, fields, (0,), text, "2019-03", text), findings)
        )
    return graph_of(documents, rules_for(relations, kind))


def facts_of(graph):
    """What the file formats hold."""
    return sorted(
        (
            [_node(fact.subject), fact.predicate.iri, fact.predicate.label, _node(fact.object)]
            + [fact.confidence, fact.support, fact.known, fact.from_input_graph]
            + [fact.conflict]
            + [seen and f"{seen}-01-01"[:10] for seen in (fact.first_seen, fact.last_seen)]
            + [sorted((spell.to_json() for spell in fact.qualifiers), key=_order)]
            + [sorted((e.to_json() for e in fact.evidence), key=_order)]
            for fact in graph.facts()
        ),
        key=_order,
    )


def facts_in(database):
    """The same, read the way that the docs describe."""
    rows = database.query(
        """MATCH (s:Entity)-[f]->(o:Entity|Literal) RETURN s, properties(f) AS f, o, COLLECT {
            MATCH (s)-[e:STATED_IN {fact_id: f.fact_id}]->(d) RETURN [properties(e), properties(d)]
        } AS evidence, COLLECT {
            MATCH (s)-[:HAS_SPELL]->(spell {fact_id: f.fact_id}) RETURN properties(spell)
        } AS spells"""
    )
    return sorted(
        (
            [_stored(row["s"], f), f["predicate"], f["label"], _stored(row["o"], f)]
            + [f["confidence"], f["support"], f["known"], f.get("origin") == "input graph"]
            + [f.get("conflict", False)]
            + [f[key].iso_format() if key in f else None for key in ("first_seen", "last_seen")]
            + [sorted(map(_spell, row["spells"]), key=_order)]
            + [sorted((_evidence(*pair) for pair in row["evidence"]), key=_order)]
            for row in rows
            for f in [row["f"]]
        ),
        key=_order,
    )


def _order(item):
    return json.dumps(item, sort_keys=True)


def _node(end):
    if isinstance(end, Value):
        return [end.value, end.datatype, end.label]
    return [end.iri, end.label, list(end.aliases), list(end.same_as)]


def _stored(node, fact):
    if "value" in node:
        return [node["value"], node["datatype"], fact["written"]]
    return [
        node["iri"],
        node.get("full_name", node["name"]),
        node["aliases"],
        node.get("same_as", []),
    ]


def _spell(node):
    said = {key: node.get(f"{key}_text") for key in ("start", "end", "date")}
    amount = "amount" in node and {"value": node["amount"], "currency": node.get("currency")}
    said |= {"role": node.get("role"), "ended": node["ended"], "amount": amount}
    return Spell.from_json(said).to_json()


def _evidence(e, d):
    return (
        {key: d[key] for key in ("source", "document")}
        | {key: e[key] for key in ("start", "end", "text", "confidence", "page") if key in e}
        | {role: [e[f"{role}_start"], e[f"{role}_end"]] for role in ("subject", "object")}
        | {key: e[key] for key in ("subject_name", "object_name") if key in e}
        | {key: d[f"document_{key}"] for key in ("title", "url") if f"document_{key}" in d}
        | ({"date": d["document_date_text"]} if "document_date" in d else {})
        | {"qualifiers": json.loads(e.get("qualifiers", "[]"))}
        | ({"fields": json.loads(d["fields"])} if "fields" in d else {})
    )
