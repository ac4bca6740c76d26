"""Graphs for tests, from stated findings through the real merge, with no model."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa

from kgbuild.graph import shards
from kgbuild.graph.keys import key_of
from kgbuild.graph.merge import MergeSettings, merge
from kgbuild.io.digest import digest
from kgbuild.ontology.matching import match
from kgbuild.ontology.terms import local_name, read_ontology
from kgbuild.records.documents import Document
from kgbuild.records.facts import XSD, Amount, Spell
from tests.tiny import named

ONTOLOGIES = Path(__file__).parent.parent / "ontologies"


class Called(str):
    """A name, with what else its document knows of the entity."""

    def __new__(cls, name, *aliases, within="", former_keys=None):
        self = super().__new__(cls, f"{name}, {within}" if within else name)
        self.label, self.aliases, self.within, self.former_keys = name, aliases, within, former_keys
        return self


class Said(NamedTuple):
    """A finding. A Date's name is its ISO value, and any other may be a `Called`."""

    subject: str
    subject_type: str
    relation: str
    object: str
    object_type: str
    confidence: float = 0.9
    qualifiers: tuple = ()


def employed(name, person, *spells, confidence=0.9):
    said = Said(person, "Person", "P108", "Halden Marine", "Organization", confidence, spells)
    return (name, f"{name}: {person}, Halden Marine."), [said]


def dated(date, *findings, name=None, note=""):
    """A document of this date, whose text holds the names of its findings."""
    text = " ".join(f"{said.subject} / {said.object}." for said in findings)
    return Document(name or str(date), f"{text} {date}{note}", date=date), findings


def _owned(company, *spells):
    said = Said(company, "Organization", "P749", "Halden Marine", "Organization", 0.9, spells)
    return (company, f"{company}, Halden Marine."), [said]


CFO = "Chief Financial Officer"
CAREER = [
    employed("a", "Ute Brandis", Spell("Controller", "2011")),
    employed("b", "Ute Brandis", Spell("Controller", end="2019", ended=True), confidence=0.8),
    employed("c", "Ute Brandis", Spell(CFO, "2019-03-04"), confidence=0.7),
    employed("d", "Ivo Brandt", Spell(CFO, "2015", "2019-02", True)),
    employed("e", "Jon Berg", Spell('"Chief" <b>\\\n; 長', ended=True)),
    employed("f", "Ada Voss"),
    _owned("Sefton Yards", Spell(date="2018-06", amount=Amount(41_500_000, "USD"))),
    _owned("Orvane", Spell(date="2001", amount=Amount(2.5)), Spell(amount=Amount(0, "EUR"))),
]


@cache
def general_rules(target=None):
    own = read_ontology(str(ONTOLOGIES / "general.ttl"))
    types = {c.label: iri for iri, c in own.classes.items()}
    relations = {local_name(iri): iri for iri in own.properties}
    return match(types, relations, own, read_ontology(str(target)) if target else own)


def graph_of(documents, rules=None, source="corpus", identity=None, threshold=0.5, **options):
    """A context manager. `documents` is a list of (Document or (id, text), [Said, ...])."""
    corpus = digest(identity or source)
    texts, scores = [], {}
    for number, (document, findings) in enumerate(documents):
        document = document if isinstance(document, Document) else Document(*document)
        row = shards.text_row(document)
        texts.append(row | {"corpus": corpus, "file": document.id, "sequence": number})
        scores[row["content"]] = _scored(document.text, row["content"], findings)
    return merge(
        pa.Table.from_pylist(texts, shards.TEXTS),
        pa.Table.from_pylist(list(scores.values()), shards.SCORES),
        {corpus: source},
        MergeSettings(rules or general_rules(), threshold, **options),
    )


def _scored(text, content, findings):
    ends = list(dict.fromkeys(end for said in findings for end in (said[0:2], said[3:5])))
    entities = []
    for name, kind in ends:
        called = name if isinstance(name, Called) else Called(name)
        entity = {"type": kind, "label": called.label, "names": [name, *called.aliases]}
        entity["key"] = key_of(named(kind, called.label, (), within=called.within), content)
        entity["former_keys"] = called.former_keys
        if kind == "Date":
            datatype = {4: "gYear", 7: "gYearMonth", 10: "date"}[len(name)]
            entity |= {"value": name, "datatype": XSD + datatype}
        entities.append(entity)
    facts = [
        {"subject": ends.index(said[0:2]), "object": ends.index(said[3:5]), "excerpt": 0}
        | {"relation": said.relation, "confidence": said.confidence}
        | {"qualifiers": json.dumps([spell.to_json() for spell in said.qualifiers])}
        | _span("subject", text, said.subject)
        | _span("object", text, said.object)
        for said in findings
    ]
    excerpts = [{"start": 0, "end": len(text), "text": text}]
    row = {"content": content, "words": len(text.split()), "counts": []}
    return row | {"entities": entities, "excerpts": excerpts, "facts": facts}


def _span(role, text, name):
    if name not in text:  # it stands further off than the evidence reaches
        return {f"{role}_start": 0, f"{role}_end": len(text), f"{role}_name": [900, 909]}
    return {f"{role}_start": text.index(name), f"{role}_end": text.index(name) + len(name)}
