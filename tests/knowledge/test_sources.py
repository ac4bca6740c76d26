import gzip
import pickle
import sqlite3

import fsspec
import pytest
import rdflib

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.knowledge.building import build_index
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.knowledge.linking import Linker
from kgbuild.knowledge.sources import check_sources
from kgbuild.records.facts import Node, Value

BASE = "https://kg.test/"
ID = BASE + "id/"
EX = "http://example.org/"
WDT = "http://www.wikidata.org/prop/direct/"
PREFIXES = f"""@prefix : <{EX}> . @prefix wdt: <{WDT}> .
@prefix rdfs: <{rdflib.RDFS}> . @prefix skos: <{rdflib.SKOS}> . @prefix owl: <{rdflib.OWL}> .
@prefix xsd: <{rdflib.XSD}> .
"""
ADA = f"""{PREFIXES}
:ada a :Person ; rdfs:label "Ada Lovelace"@en, "Ада Лавлейс"@ru ; skos:altLabel "Ada King" ;
    wdt:P19 :london ; :born "1815-12-10"^^xsd:date ; :notes 7.0 .
:london rdfs:label "London" .
:Person rdfs:label "Person" .
:born rdfs:label "date of birth" ; owl:equivalentProperty <http://schema.org/birthDate> .
"""
TERMS = 'id,label,type,synonyms\nD1,Café acid,Drug,"CA-1|acid, roasted"\nD2,Orvanol,Drug,\n'


def named(index, name):
    return Linker(index, {"Thing": "other"}).label_of(name)


@pytest.mark.parametrize("zipped", ["", ".gz"])
@pytest.mark.parametrize(
    ("suffix", "syntax"),
    [("ttl", "turtle"), ("nt", "nt"), ("nq", "nquads"), ("trig", "trig"), ("n3", "n3")]
    + [("jsonld", "json-ld"), ("rdf", "xml"), ("OWL", "pretty-xml")],
)
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_every_rdf_syntax_gives_the_same_facts(index_of, suffix, syntax, zipped):
    graph = (rdflib.Dataset if suffix == "nq" else rdflib.Graph)()
    graph.parse(data=ADA, format="turtle")
    index = index_of(f"g.{suffix}{zipped}", graph.serialize(format=syntax))
    facts = list(index.direct_facts(EX + "ada"))
    assert {fact[0] for fact in facts} == {
        Node(EX + "ada", "Ada Lovelace", "Person", EX + "Person", ("Ada King",))
    }
    assert [(predicate.label, end.label) for _, predicate, end in facts] == [
        ("type", "Person"),
        ("P19", "London"),
        ("date of birth", "1815-12-10"),
        ("notes", "7.0"),
    ]
    assert facts[2][2] == Value("1815-12-10", str(rdflib.XSD.date), "1815-12-10")


def test_turtle_may_start_with_a_byte_order_mark(index_of):
    assert named(index_of("g.ttl", ADA.encode("utf-8-sig")), "London") == EX + "london"


@pytest.mark.parametrize(
    ("predicate", "end", "held"),
    [
        (WDT + "P19", EX + "london", True),
        ("http://www.wikidata.org/entity/P19", EX + "london", True),
        (WDT + "P20", EX + "london", False),
        (WDT + "P19", EX + "ada", False),
        (EX + "born", "1815-12-10", True),
        (EX + "born", "1815-12", True),
        (EX + "born", "1815", True),
        (EX + "born", "1815-11", False),
        (EX + "born", "181", False),
        ("http://schema.org/birthDate", "1815", True),
        (EX + "notes", "7", True),
        (EX + "notes", "70", False),
    ],
)
def test_holds_matches_predicates_and_values(index_of, predicate, end, held):
    assert index_of("g.ttl", ADA).holds(EX + "ada", predicate, end) is held


def test_equivalent_predicates_are_followed_along_a_chain(index_of):
    chain = ":b owl:equivalentProperty :born, :c . :c owl:equivalentProperty :b ."
    assert index_of("g.ttl", ADA + chain).holds(EX + "ada", EX + "c", "1815")


def test_a_more_precise_date_than_the_graphs_is_new(index_of):
    index = index_of("g.ttl", PREFIXES + ':a rdfs:label "Ada" ; :born "1815"^^xsd:gYear .')
    assert not index.holds(EX + "a", EX + "born", "1815-12-10")


def test_classes_predicates_and_translations_are_not_names(index_of):
    index = index_of("g.ttl", ADA + ':tokyo rdfs:label "東京"@ja .')
    assert [named(index, name) for name in ("Person", "date of birth", "Ада Лавлейс")] == [None] * 3
    assert named(index, "東京") == EX + "tokyo"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.spo", "Ada Lovelace\tplace of birth\tLondon\nAda Lovelace\tborn\t1815\n"),
        ("g.tsv", "Ada Lovelace\tplace_of_birth\tLondon\r\nAda Lovelace\tborn\t1815-12-10"),
        ("g.csv", "Tail,Head,Relation\nLondon,Ada Lovelace,placeOfBirth\n1815,Ada Lovelace,born"),
    ],
)
def test_tables_of_triples_match_predicates_by_their_words(index_of, name, content):
    index = index_of(name, content)
    ada, london = named(index, "Ada Lovelace"), named(index, "London")
    assert (ada, london) == (ID + "Ada_Lovelace", ID + "London")
    assert index.holds(ada, WDT + "P19", london, label="place of birth")
    assert index.holds(ada, WDT + "P569", "1815", label="born")
    assert not index.holds(ada, WDT + "P20", london, label="place of death")
    assert not index.holds(london, WDT + "P19", ada, label="place of birth")


def test_a_term_list_names_the_ids_of_a_table(index_of):
    index = index_of("g.tsv", "Q1\tP19\tQ2\n", "names.csv", "id,name\nQ1,Ada\nQ2,London\n")
    assert index.holds(named(index, "Ada"), WDT + "P19", named(index, "London"))


@pytest.mark.parametrize(
    "content",
    [
        TERMS,
        TERMS.encode("utf-8-sig"),
        TERMS.encode("utf-16"),
        TERMS.encode("cp1252"),
        TERMS.replace("\n", "\r\n"),
        TERMS.replace("\n", "\r"),
        "Our drugs,,,\n,,,\n" + TERMS + ",,,\n\n",
        "sep=;\nID;Name;Type;Aliases\nD1;Café acid;Drug;CA-1|acid, roasted\nD2;Orvanol;Drug\n",
        'Label\tId\tClass\tSynonyms\tNote\n Café acid \tD1\tDrug\t"CA-1\nacid, roasted"\tx\n',
        'id, label, type, synonym 1, synonym 2\nD1, Café acid, Drug, CA-1, "acid, roasted"\n',
    ],
)
def test_a_term_list_reads_the_same_however_it_was_saved(index_of, content):
    term = next(index_of("terms.csv", content).direct_facts(ID + "D1"))[0]
    assert term == Node(ID + "D1", "Café acid", "Drug", ID + "Drug", ("CA-1", "acid, roasted"))


def test_commas_separate_synonyms_but_not_locants(index_of):
    index = index_of("terms.csv", 'label,synonyms\nGlycol,"EG, ethane-1,2-diol"\n')
    assert named(index, "EG") == named(index, "ethane-1,2-diol") == ID + "Glycol"


def test_ids_become_valid_and_distinct_iris(index_of):
    ids = ["R&D <West>", "100% Oat", "C#", "C++", "Unit [7]", "東京", "x" * 9000, "http://a b"]
    rows = "".join(f"{identifier},term {n}\n" for n, identifier in enumerate([*ids, EX + "kept"]))
    index = index_of("terms.csv", "id,label\n" + rows)
    iris = [named(index, f"term {n}") for n in range(len(ids) + 1)]
    assert len(set(iris)) == len(iris) and iris[-1] == EX + "kept"
    again = index_of("g.nt", "".join(f'<{iri}> <{rdflib.RDFS.label}> "x" .\n' for iri in iris))
    assert len(again.names("x")) == len(iris)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("g.ttl", PREFIXES + ':a rdfs:label "A" .\n:b :c .\n', r"g\.ttl, line 5: not valid Turtle"),
        ("g.nt.gz", "<a:a> <a:b> <a:c> .\n<a:a> <a b> <a:c> .\n", r"g\.nt\.gz, line 2"),
        ("g.rdf", ADA, r"g\.rdf.*not valid RDF/XML"),
        ("g.spo", "a\tb\tc\n\nd\te\n", r"g\.spo, line 3: the object is missing"),
        ("g.csv", "subject,predicate,object\na,b,Paris, Texas\n", r"g\.csv, line 2: 4 cells"),
        ("t.csv", 'id,label\n1,"two\nlines"\n2,\n', r"t\.csv, line 4: the label is missing"),
        ("t.csv", 'id,label\n1,a\n2,"open\n3,b\n', r"t\.csv, line 3: a quoted cell"),
        ("t.csv", "1,Orvanol,Drug\n", r"(?s)t\.csv, line 1: found no header.*id,label"),
        ("t.csv", "", r"t\.csv, line 1: found no header"),
        ("g.ttl", PREFIXES + ":a :b :c .", r"(?s)g\.ttl: no entity has a label.*rdfs:label"),
        ("g.tsv", "Q1\tP19\tQ2\n", r"(?s)no entity has a label.*term list"),
        ("g.nt", gzip.compress(b"<a:a> <a:b> <a:c> .\n" * 99)[:-9], r"g\.nt: .* cut short"),
    ],
)
def test_a_bad_source_is_named_and_leaves_no_index(index_of, tmp_path, name, content, message):
    with pytest.raises(KgbuildError, match=message):
        index_of(name, content)
    assert list((tmp_path / "cache").iterdir()) == []


def test_names_of_blank_nodes_are_reported(index_of, caplog):
    index_of("g.ttl", ADA + '[] rdfs:label "Nobody" .')
    assert "left out 1 names of blank nodes" in caplog.text


def test_a_wrong_source_is_a_wrong_call(tmp_path):
    (tmp_path / "g.xlsx").touch()
    for name, message in [("g.ttl", "no such file"), ("g.xlsx", r"(?s)unknown kind.*\.spo")]:
        with pytest.raises(UsageError, match=message):
            check_sources([str(tmp_path / name)])


def test_the_index_is_cached_by_content(tmp_path):
    first, second, cache = tmp_path / "a.ttl", tmp_path / "b.ttl", tmp_path / "cache"
    first.write_text(ADA, "utf-8")
    second.write_text(ADA, "utf-8")
    path = build_index([str(first)], cache, BASE)
    built = path.stat()
    assert build_index([str(second)], cache, BASE) == path
    assert (path.stat().st_ino, path.stat().st_mtime_ns) == (built.st_ino, built.st_mtime_ns)
    assert list(cache.iterdir()) == [path]
    first.write_text(ADA.replace("London", "Lundun"), "utf-8")
    assert named(KnowledgeIndex(build_index([str(first)], cache, BASE)), "Lundun") == EX + "london"


def test_a_url_reads_like_a_file_and_the_index_can_be_sent_to_a_worker(tmp_path):
    with fsspec.open("memory://graphs/g.ttl.gz", "wb") as file:
        file.write(gzip.compress(ADA.encode()))
    index = KnowledgeIndex(build_index(["memory://graphs/g.ttl.gz"], tmp_path, BASE))
    assert named(pickle.loads(pickle.dumps(index)), "Ada King") == EX + "ada"


def test_an_index_of_another_format_is_refused(index_of):
    path = index_of("g.ttl", ADA).path
    sqlite3.connect(path).execute("PRAGMA user_version = 999").connection.close()
    with pytest.raises(KgbuildError, match="another version"):
        KnowledgeIndex(path)
