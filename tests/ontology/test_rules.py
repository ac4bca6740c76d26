"""Ontologies as users write them, matched to the bundled model's."""

import re
from pathlib import Path

import pytest

from kgbuild import Amount, Spell
from kgbuild.ontology.matching import match
from kgbuild.ontology.terms import local_name, read_ontology
from tests.graphs import ONTOLOGIES, Said, general_rules, graph_of

EX = "https://example.org/o#"
PREFIXES = f"""@prefix : <{EX}> . @prefix kg: <urn:kgbuild:> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix schema: <https://schema.org/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> . @prefix foaf: <http://xmlns.com/foaf/0.1/> .
"""
TEXT = "Ada Voss, Ben Voss, Cy Voss, Orvane, Halcyon, Lyon, France, Bluebook, 1990"
TYPES = {"Orvane": "Organization", "Halcyon": "Organization", "Lyon": "Place", "France": "Place"}
TYPES |= {"Bluebook": "Thing", "1990": "Date"}


@pytest.fixture
def rules_of(tmp_path):
    def rules(text):
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.ttl"
        path.write_text(PREFIXES + text, encoding="utf-8")
        return general_rules(path)

    return rules


def written(rules, relation, subject, object_):
    """The properties that one finding is written under. `^` marks those written backwards."""
    return {
        "^" * rule.flip + local_name(rule.predicate)
        for rule in rules.rules
        if rule[:3] == (relation, subject, object_)
    }


def merged(rules, *findings):
    said = [
        Said(s, TYPES.get(s, "Person"), relation, o, TYPES.get(o, "Person"), *confidence)
        for s, relation, o, *confidence in findings
    ]
    with graph_of([(("a.txt", TEXT), said)], rules) as graph:
        facts = {(f.subject.label, f.predicate.label, f.object.label) for f in graph.facts()}
        return facts, graph.dropped()


@pytest.mark.parametrize(
    "text",
    [
        ":bornIn owl:equivalentProperty wdt:P19 .",
        "wdt:P19 owl:equivalentProperty :bornIn .",
        ":bornIn a owl:ObjectProperty . wdt:P19 owl:equivalentProperty :bornIn .",
        ":bornIn owl:equivalentProperty wdt:P19 . wdt:P19 a owl:ObjectProperty .",
        ":bornIn owl:equivalentProperty wdt:P19, <http://dbpedia.org/ontology/birthPlace> .",
        ":bornIn owl:equivalentProperty <http://www.wikidata.org/entity/P19> .",
        ":bornIn owl:equivalentProperty <https://www.wikidata.org/wiki/Property:P19> .",
        ":bornIn a owl:ObjectProperty . wdt:P19 rdfs:subPropertyOf :bornIn .",
    ],
)
def test_a_linked_property_is_written_under_the_users_iri_alone(rules_of, text):
    rules = rules_of(text)
    assert written(rules, "P19", "Person", "Place") == {"bornIn"}
    assert rules.predicates == {f"{EX}bornIn": "bornIn"}
    assert ({rule.relation for rule in rules.rules}, rules.unmatched) == ({"P19"}, ())


def test_the_models_own_iri_matches_and_takes_the_users_label(rules_of):
    rules = rules_of('wdt:P19 a owl:ObjectProperty ; rdfs:label "born in" .')
    assert rules.predicates == {"http://www.wikidata.org/prop/direct/P19": "born in"}


@pytest.mark.parametrize(
    "said",
    [
        "a owl:ObjectProperty",
        "rdfs:subPropertyOf wdt:P19",  # narrower than what the model finds
        "owl:equivalentProperty wdt:P19 ; rdfs:domain schema:Organization",
        "owl:equivalentProperty wdt:P19 ; rdfs:range xsd:string",
        "owl:equivalentProperty wdt:P19 ; rdfs:range xsd:date",
        "owl:inverseOf wdt:P569",  # a date cannot be a subject
    ],
)
def test_a_property_that_can_never_be_written_is_named(rules_of, said):
    rules = rules_of(f":mine {said} .")
    assert [prop.iri for prop in rules.unmatched] == [f"{EX}mine"]
    assert not rules.rules
    assert not rules.rules


@pytest.mark.parametrize(
    "said",
    [
        "rdfs:domain schema:Organization",
        "rdfs:domain foaf:Organization",
        "rdfs:domain <https://www.wikidata.org/wiki/Q43229>",
        "<http://schema.org/domainIncludes> <http://schema.org/Organization>",
        "rdfs:domain [ owl:unionOf (schema:Organization schema:Person) ]",
        "rdfs:domain :Bank . :Bank rdfs:subClassOf :Firm . :Firm rdfs:subClassOf foaf:Organization",
        "rdfs:domain :Party . schema:Organization rdfs:subClassOf :Party",
        "rdfs:domain :Party . :Party owl:equivalentClass [ owl:unionOf (foaf:Organization :B) ]",
        "rdfs:domain :Bank . :Bank owl:equivalentClass [ owl:intersectionOf (foaf:Organization"
        " [ a owl:Restriction ; owl:onProperty :holds ; owl:someValuesFrom schema:Place ]) ]",
        "rdfs:subPropertyOf :wider . :wider rdfs:domain schema:Organization",
        "a owl:ObjectProperty . :back owl:inverseOf :by ; rdfs:range schema:Organization",
    ],
)
def test_a_domain_holds_however_it_is_stated(rules_of, said):
    rules = rules_of(f":by owl:equivalentProperty wdt:P112 ; {said} .")
    assert "by" in written(rules, "P112", "Organization", "Person")
    assert not written(rules, "P112", "Place", "Person")
    assert not rules.unchecked


def test_domains_can_split_one_relation_into_two_properties(rules_of):
    rules = rules_of(""":firmBy owl:equivalentProperty wdt:P112 ; rdfs:domain schema:Organization .
        :townBy owl:equivalentProperty wdt:P112 ; rdfs:domain schema:Place .""")
    assert written(rules, "P112", "Organization", "Person") == {"firmBy"}
    assert written(rules, "P112", "Place", "Person") == {"townBy"}


def test_a_class_with_no_link_to_the_model_is_reported_and_drops_nothing(rules_of):
    rules = rules_of(":bornIn owl:equivalentProperty wdt:P19 ; rdfs:domain :Client .")
    assert rules.unchecked == (f"{EX}Client",)
    assert written(rules, "P19", "Person", "Place") == {"bornIn"}
    assert not written(rules, "P19", "Place", "Place")  # the model's own domain still holds


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (':Client owl:equivalentClass schema:Person ; rdfs:label "A client" .', "A client"),
        ("schema:Person owl:equivalentClass :Client .", "Person"),
        (":Client a owl:Class ; owl:equivalentClass foaf:Person . foaf:Person a owl:Class .", None),
        (":Client owl:equivalentClass foaf:Person ; rdfs:subClassOf :A . :A a owl:Class .", None),
        (":Client a owl:Class . schema:Person rdfs:subClassOf :Client .", None),
    ],
)
def test_an_entity_gets_the_users_most_specific_class(rules_of, text, expected):
    classes = rules_of(text).classes
    assert classes["Person"] == (expected or "Client", f"{EX}Client")
    assert classes["Place"] == ("Place", None)


def test_an_entity_never_gets_a_class_narrower_than_its_type(rules_of):
    classes = rules_of(":Bank rdfs:subClassOf schema:Organization .").classes
    assert classes["Organization"] == ("Organization", "https://schema.org/Organization")


def test_the_parts_of_a_union_stay_apart(rules_of):
    rules = rules_of(""":Party owl:equivalentClass [ owl:unionOf (:Human :Firm) ] .
        :Human owl:equivalentClass schema:Person . :Firm owl:equivalentClass schema:Organization .
        :by owl:equivalentProperty wdt:P112 ; rdfs:range :Human .""")
    assert (rules.classes["Person"][0], rules.classes["Organization"][0]) == ("Human", "Firm")
    assert not written(rules, "P112", "Organization", "Organization")


def test_both_of_two_inverses_are_written(rules_of):
    rules = rules_of(""":employs owl:equivalentProperty [ owl:inverseOf wdt:P108 ] .
        :worksFor owl:inverseOf :employs .""")
    assert merged(rules, ("Ada Voss", "P108", "Orvane"))[0] == {
        ("Ada Voss", "worksFor", "Orvane"),
        ("Orvane", "employs", "Ada Voss"),
    }


def test_a_symmetric_property_is_written_both_ways_unless_it_is_implied(rules_of):
    text = ":wed a owl:SymmetricProperty ; owl:equivalentProperty wdt:P26"
    finding = ("Ben Voss", "P26", "Ada Voss")
    once = {("Ada Voss", "wed", "Ben Voss")}
    assert merged(rules_of(f"{text} ."), finding)[0] == once | {("Ben Voss", "wed", "Ada Voss")}
    assert merged(rules_of(f"{text} ; kg:implied true ."), finding)[0] == once


def test_an_implied_property_gives_way_only_to_its_reverse(rules_of):
    text = """:kin a owl:ObjectProperty .
        :child owl:equivalentProperty wdt:P40 ; rdfs:subPropertyOf :kin ; kg:implied true ."""
    assert written(rules_of(text), "P40", "Person", "Person") == {"child", "kin"}
    rules = rules_of(f"{text} :parent owl:inverseOf :child .")
    assert written(rules, "P40", "Person", "Person") == {"^parent", "kin"}


def test_a_users_property_is_as_asymmetric_as_the_models(rules_of):
    rules = rules_of(":under owl:equivalentProperty wdt:P749 .")
    findings = [("Orvane", "P749", "Halcyon", 0.9), ("Orvane", "P355", "Halcyon", 0.6)]
    assert merged(rules, *findings) == (
        {("Orvane", "under", "Halcyon")},
        {"the reverse is more likely": 1},
    )


def test_cycles_end(rules_of):
    rules = rules_of(""":a rdfs:subPropertyOf :b . :b rdfs:subPropertyOf :a ; owl:inverseOf :b .
        :a owl:equivalentProperty wdt:P26 . :A rdfs:subClassOf :B . :B rdfs:subClassOf :A .""")
    assert written(rules, "P26", "Person", "Person") == {"a", "b", "^a", "^b"}


def test_a_model_of_ones_own_writes_its_own_ontology(tmp_path):
    path = tmp_path / "drugs.ttl"
    path.write_text(f"""{PREFIXES} :Drug a owl:Class ; owl:equivalentClass :Agent .
        :Agent a owl:Class . :Symptom a owl:Class . :treats rdfs:subPropertyOf :affects .""")
    own = read_ontology(str(path))
    types = {"Drug": f"{EX}Drug", "Symptom": f"{EX}Symptom"}
    rules = match(types, {"treats": f"{EX}treats"}, own, own)
    assert written(rules, "treats", "Drug", "Symptom") == {"treats"}
    assert rules.classes["Drug"] == ("Drug", f"{EX}Drug")


@pytest.mark.parametrize("name", ["general.ttl", "business.ttl", "schema.org.ttl"])
def test_the_model_extracts_all_of_each_shipped_ontology(name):
    rules = general_rules(ONTOLOGIES / name)
    assert (rules.unmatched, rules.unchecked) == ((), ())


def test_the_general_ontology_says_each_thing_once():
    findings = [
        ("Ben Voss", "P26", "Ada Voss"),
        ("Ada Voss", "P26", "Ben Voss"),
        ("Cy Voss", "P25", "Ada Voss"),
        ("Ada Voss", "P40", "Cy Voss"),
        ("Ben Voss", "P40", "Cy Voss"),
        ("Halcyon", "P355", "Orvane"),
        ("Orvane", "P19", "Lyon"),
    ]
    facts, dropped = merged(general_rules(), *findings)
    assert facts == {
        ("Ada Voss", "spouse", "Ben Voss"),
        ("Cy Voss", "mother", "Ada Voss"),
        ("Ben Voss", "child", "Cy Voss"),
        ("Orvane", "parent organization", "Halcyon"),
    }
    assert dropped == {"outside the domain or range": 1}


def test_the_business_ontology_says_who_founded_runs_owns_and_employs():
    facts, dropped = merged(
        general_rules(ONTOLOGIES / "business.ttl"),
        ("Orvane", "P112", "Ada Voss"),
        ("Orvane", "P169", "Ben Voss"),
        ("Orvane", "P749", "Halcyon"),
        ("Halcyon", "P127", "Ada Voss"),
        ("Cy Voss", "P108", "Orvane"),
        ("Orvane", "P159", "Lyon"),
        ("Orvane", "P571", "1990"),
        ("Lyon", "P112", "Ada Voss"),
        ("Ada Voss", "P19", "Lyon"),
    )
    assert facts == {
        ("Ada Voss", "founded", "Orvane"),
        ("Ben Voss", "runs", "Orvane"),
        ("Halcyon", "owns", "Orvane"),
        ("Ada Voss", "owns", "Halcyon"),
        ("Orvane", "employs", "Cy Voss"),
        ("Orvane", "based in", "Lyon"),
        ("Orvane", "founded on", "1990"),
    }
    assert dropped == {"outside the domain or range": 1, "relation not in the ontology": 1}


def test_the_schema_org_ontology_writes_only_schema_org_terms():
    rules = general_rules(ONTOLOGIES / "schema.org.ttl")
    classes = [rules.classes[name][1] for name in ("Person", "Organization", "Place", "Thing")]
    assert all(iri.startswith("https://schema.org/") for iri in [*rules.predicates, *classes])
    assert written(rules, "P22", "Person", "Person") == {"parent", "^children"}
    assert written(rules, "P36", "Place", "Place") == {"^containedInPlace"}
    assert written(rules, "P50", "Thing", "Person") == {"author"}
    assert not written(rules, "P17", "Organization", "Place")


def test_the_ontology_in_the_docs_does_what_the_page_says(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "ontologies.md").read_text(encoding="utf-8")
    (tmp_path / "mine.ttl").write_text(re.findall(r"```turtle\n(.*?)```", page, re.DOTALL)[0])
    rules = general_rules(tmp_path / "mine.ttl")
    assert written(rules, "P108", "Person", "Organization") == {"worksFor", "^employs"}
    assert rules.classes["Organization"][0] == "Company"
    assert [prop.label for prop in rules.unmatched] == ["supplies"]


@pytest.mark.parametrize("only_p749", [False, True])
def test_a_purchase_also_writes_its_parent_once_and_without_its_price(tmp_path, only_p749):
    (tmp_path / "own.ttl").write_text(
        f"""{PREFIXES} schema:Organization a owl:Class ; rdfs:label "Organization" .
        wdt:P749 a owl:ObjectProperty, owl:AsymmetricProperty .
        wdt:P355 a owl:ObjectProperty ; owl:inverseOf wdt:P749 ; kg:implied true .
        kg:acquired a owl:ObjectProperty ; rdfs:subPropertyOf wdt:P355 ."""
    )
    (tmp_path / "users.ttl").write_text(f"{PREFIXES} wdt:P749 a owl:ObjectProperty .")
    own, users = (read_ontology(str(tmp_path / name)) for name in ("own.ttl", "users.ttl"))
    relations = {local_name(iri): iri for iri in own.properties}
    types = {"Organization": "https://schema.org/Organization"}
    price, since = (Spell(date="2018", amount=Amount(5, "USD")),), (Spell(start="2018"),)
    said = [
        Said("Orvane", "Organization", "acquired", "Halcyon", "Organization", 0.9, price),
        Said("Halcyon", "Organization", "P749", "Orvane", "Organization", 0.9, since),
    ]
    rules = match(types, relations, own, users if only_p749 else own)
    with graph_of([(("a.txt", TEXT), said)], rules) as graph:
        facts = [
            (f.subject.label, local_name(f.predicate.iri), len(f.evidence), f.qualifiers)
            for f in graph.facts()
        ]
        assert not graph.dropped()
    both = [("Halcyon", "P749", 1, since), ("Orvane", "acquired", 1, price)]
    assert facts == (both[:1] if only_p749 else both)


def test_a_property_that_gathers_relations_keeps_their_spells():
    sold = (Spell(end="2019", ended=True),)
    said = Said("Halcyon", "Organization", "P749", "Orvane", "Organization", 0.9, sold)
    with graph_of([(("a.txt", TEXT), [said])], general_rules(ONTOLOGIES / "business.ttl")) as graph:
        assert {f.predicate.label: f.qualifiers for f in graph.facts()}["owns"] == sold
