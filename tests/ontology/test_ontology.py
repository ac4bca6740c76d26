import pytest
import rdflib

from kgbuild.errors import UsageError
from kgbuild.ontology.terms import read_ontology
from tests.graphs import ONTOLOGIES

BUSINESS = ONTOLOGIES / "business.ttl"
EX = "https://example.org/o#"
PREFIXES = f"""@prefix : <{EX}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""


def read(folder, content, name="mine.ttl"):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else (PREFIXES + content).encode())
    return read_ontology(str(path))


@pytest.mark.parametrize(
    ("name", "syntax"),
    [
        ("mine.rdf", "xml"),
        ("mine.owl", "xml"),
        ("mine.owl", "turtle"),
        ("mine.owl", "nt"),
        ("MINE.TTL", "turtle"),
        ("mine.nt", "nt"),
        ("mine.jsonld", "json-ld"),
    ],
)
def test_every_syntax_gives_the_same_ontology_as_windows_saves_it(tmp_path, name, syntax):
    text = rdflib.Graph().parse(BUSINESS).serialize(format=syntax)
    saved = text.replace("\n", "\r\n").encode("utf-8-sig")
    assert read(tmp_path, saved, name) == read_ontology(str(BUSINESS))


def test_xml_entities_are_expanded(tmp_path):
    text = f"""<?xml version="1.0"?>
<!DOCTYPE rdf:RDF [ <!ENTITY ex "{EX}"> ]>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Property rdf:about="&ex;owns"/></rdf:RDF>"""
    assert list(read(tmp_path, text.encode(), "mine.owl").properties) == [f"{EX}owns"]


@pytest.mark.parametrize(
    ("said", "label"),
    [
        ('rdfs:label "besitzt"@de, "owns"@en-GB', "owns"),
        ('rdfs:label "besitzt"@de', "besitzt"),
        ('skos:prefLabel "owns"', "owns"),
        ('rdfs:label """owns\n   part of"""', "owns part of"),
        ('rdfs:label ""', "p1"),
    ],
)
def test_the_label_is_english_where_there_is_one(tmp_path, said, label):
    assert (
        read(tmp_path, f":p1 a owl:ObjectProperty ; {said} .").properties[EX + "p1"].label == label
    )


def test_imports_are_listed_and_not_read(tmp_path):
    other = tmp_path / "other.ttl"
    other.write_text(f"{PREFIXES} :imported a owl:ObjectProperty .")
    ontology = read(tmp_path, f"<> owl:imports <{other.as_uri()}> . :own a owl:ObjectProperty .")
    assert list(ontology.properties) == [f"{EX}own"]
    assert ontology.imports == (other.as_uri(),)


def test_an_annotation_property_is_not_a_relation(tmp_path):
    assert not read(tmp_path, ":note a owl:AnnotationProperty ; rdfs:domain :A .").properties


def test_adjectives_are_marked_only_where_the_ontology_says():
    properties = read_ontology(str(ONTOLOGIES / "general.ttl")).properties.values()
    marked = {prop.label for prop in properties if prop.takes_adjective}
    assert "official language" in marked
    assert "country of citizenship" not in marked


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.ttl", b"<urn:a> <urn:b> <urn:c> .\n<urn:a> ex:b 1 .", "line 2.*prefix ex"),
        ("a.ttl", '\n\n<urn:a> <urn:b> "São" .'.encode("cp1252"), "line 3.*not UTF-8"),
        ("a.ttl", "<urn:a> <urn:b> 1 .".encode("utf-16"), "not UTF-8"),
        ("a.csv", b"name,domain", "unknown ontology syntax"),
        ("a.owl", b'<?xml version="1.0"?>\n<Ontology xmlns="urn:a"/>', "Turtle or RDF/XML"),
        ("a.owl", b"Prefix(:=<urn:a>)\nOntology()", "Turtle or RDF/XML"),
        ("a.owl", b"Prefix: : <urn:a>\nOntology: <urn:a>", "Turtle or RDF/XML"),
        ("a.jsonld", b'{"@context": "context.jsonld"}', "context"),
    ],
)
def test_an_unreadable_ontology_is_refused_with_the_cause(tmp_path, name, content, message):
    with pytest.raises(UsageError, match=f"(?s){name}.*{message}"):
        read(tmp_path, content, name)


def test_a_missing_file_or_a_folder_is_refused(tmp_path):
    for path in (tmp_path / "missing.ttl", tmp_path):
        with pytest.raises(UsageError, match="cannot read this ontology"):
            read_ontology(str(path))
