import rdflib

from kgbuild.records.analysis import Analysis, Entity
from kgbuild.train.labels import labels_of

DERIVED = "https://example.org/kg/ontology/"


def documents(*relations):
    entities = (Entity("Drug", ((0, 7),)), Entity("Symptom", ((14, 18),)))
    return [Analysis("a", "Aspirin eases pain.", entities, tuple((0, r, 1) for r in relations))]


def test_derived_iris_keep_a_space_and_an_underscore_apart():
    labels = labels_of(documents("acts on", "acts_on"), None, None)
    assert labels.relations == {"acts on": f"{DERIVED}acts_on", "acts_on": f"{DERIVED}acts%5Fon"}
    graph = rdflib.Graph().parse(data=labels.turtle, format="turtle")
    for name, iri in labels.relations.items():
        assert graph.value(rdflib.URIRef(iri), rdflib.RDFS.label) == rdflib.Literal(name)


def test_an_ontology_gives_a_relation_its_own_iri(tmp_path):
    iri = "https://example.com/terms/acts_on"
    ontology = tmp_path / "terms.ttl"
    ontology.write_text(f"<{iri}> a <{rdflib.OWL.ObjectProperty}> .\n")
    assert labels_of(documents("acts_on"), str(ontology), None).relations == {"acts_on": iri}
