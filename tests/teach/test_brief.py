from pathlib import Path

import pytest

import kgbuild
from kgbuild.errors import UsageError
from kgbuild.models.folder import open_model
from kgbuild.ontology.terms import read_ontology
from kgbuild.teach.brief import read_brief

TOML = r"""[relations.auditor]
description = 'the firm that "audits" a company'
subject = "company"
object = ["Organization", "Person"]
examples = ['[ Kerrow Mills] \[sic\] hired {Pell LLP} and {Ann Roe}.']
"""
TURTLE = r"""@prefix : <https://example.org/kg/ontology/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix schema: <https://schema.org/> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
:auditor a owl:ObjectProperty ; rdfs:comment 'the firm that "audits" a company' ;
    rdfs:domain schema:Organization ;
    rdfs:range [ owl:unionOf ( schema:Organization schema:Person ) ] ;
    skos:example '[ Kerrow Mills] \\[sic\\] hired {Pell LLP} and {Ann Roe}.' .
"""


@pytest.fixture(scope="module")
def model():
    return open_model()


def lessons(model, content, name="brief.toml", encoding="utf-8"):
    Path(name).write_bytes(content.encode(encoding))
    return read_brief(name, model, lambda analysis: analysis).lessons


def test_toml_and_turtle_give_the_same_lesson(model):
    [lesson] = lessons(model, TOML.replace("\n", "\r\n"), encoding="utf-8-sig")
    assert (lesson,) == lessons(model, TURTLE, "brief.ttl")
    assert lesson.type_pairs == {("Organization", "Organization"), ("Organization", "Person")}
    [example] = lesson.examples
    assert example.text == " Kerrow Mills [sic] hired Pell LLP and Ann Roe."
    names = [example.words(entity.mentions[0]) for entity in example.entities]
    facts = [(names[subject], names[object_]) for subject, _, object_ in example.relations]
    assert facts == [("Kerrow Mills", "Pell LLP"), ("Kerrow Mills", "Ann Roe")]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('examples = ["Kerrow hired {Pell}."]', "auditor: the example .* marks no subject"),
        ('examples = ["[Kerrow] hired Pell."]', "marks no object"),
        ('examples = ["[Kerrow hired {Pell}."]', r"has a stray \["),
        ('exampels = ["[Kerrow] hired {Pell}."]', "relations.auditor.exampels: unknown key"),
        ("description = the firm", "line 2"),
        ('description = "a"\niri = "not one"', "relations.auditor.iri"),
        ('description = "a"\nsubject = "Date"', "nothing that fits its subject and object"),
        ("", "nothing to teach"),
    ],
)
def test_a_faulty_brief_is_refused_with_its_cause(model, keys, message):
    with pytest.raises(UsageError, match=f"brief.toml: .*{message}"):
        lessons(model, f"[relations.auditor]\n{keys}")


def test_a_name_with_no_examples_is_the_models_own_relation(model):
    Path("own.toml").write_text("[relations.employer]\n[relations.lender]\nexamples='[A] owes {B}'")
    ontology = read_ontology("own.toml", model.ontology)
    assert "http://www.wikidata.org/prop/direct/P108" in model.rules(ontology).predicates
    [lesson] = read_brief("own.toml", model, lambda analysis: analysis).lessons
    assert lesson.property.label == "lender" and lesson.name not in model.manifest.relations


def test_a_run_with_an_unknown_relation_points_to_teach():
    Path("brief.toml").write_text(TOML)
    with pytest.raises(UsageError, match="kgbuild teach CORPUS --ontology brief.toml"):
        kgbuild.load(ontology="brief.toml")
