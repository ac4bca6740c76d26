import codecs

import pyarrow as pa
import pytest

from kgbuild.errors import UsageError
from kgbuild.graph import shards
from kgbuild.graph.corrections.apply import WRONG
from kgbuild.graph.corrections.table import read_corrections
from kgbuild.graph.merge import MergeSettings, merge
from kgbuild.io.digest import digest
from kgbuild.ontology.iris import DEFAULT_BASE
from kgbuild.records.documents import Document
from tests.graphs import Said, general_rules, graph_of

HEADER = "rule,subject,relation,object,note\n"


def based(company, place):
    said = Said(company, "Organization", "P159", place, "Place")
    return (f"{company} {place}", f"{company} is based in {place}."), [said]


def born(person, where, relation="P19", kind="Place"):
    said = Said(person, "Person", relation, where, kind)
    return (f"{person} {where}", f"{person}, {where}."), [said]


class Result:
    def __init__(self, graph):
        self.facts = {(f.subject.label, f.object.label): f for f in graph.facts()}
        self.nodes = {n.iri.removeprefix(DEFAULT_BASE): n for n in graph.entities()}
        self.dropped = graph.dropped()
        self.messages = [m.partition("fixes.csv, ")[2] for m in graph.corrector.warnings()]


@pytest.fixture
def table(tmp_path):
    def read(content):
        path = tmp_path / "fixes.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_corrections(str(path))

    return read


@pytest.fixture
def corrected(table):
    def run(rows, documents, **options):
        with graph_of(documents, corrections=table(HEADER + rows), **options) as graph:
            return Result(graph)

    return run


def test_first_name_keeps_its_iri_and_label_though_the_second_is_commoner(corrected):
    documents = [based("Orvane", "Lyon"), based("Big Oak", "Lyon"), based("BIG OAK Ltd", "Oslo")]
    result = corrected("same,orvane,,Big Oak", documents)
    node = result.nodes["thing/orvane"]
    assert (node.label, node.aliases) == ("Orvane", ("BIG OAK Ltd", "Big Oak"))
    assert {key: f.support for key, f in result.facts.items()} == {
        ("Orvane", "Lyon"): 2,
        ("Orvane", "Oslo"): 1,
    }
    assert result.messages == []


def test_lone_surnames_join_the_person_but_a_place_of_that_name_does_not(corrected):
    documents = [born("Ida Hale", "Oslo"), born("Hale", "Oslo"), born("Hale", "Bergen")]
    result = corrected("same,Ida Hale,,Hale", [*documents, based("Orvane", "Hale")])
    assert [key for key in result.nodes if key.startswith("person")] == ["person/ida_hale"]
    assert set(result.facts) == {("Ida Hale", "Oslo"), ("Ida Hale", "Bergen"), ("Orvane", "Hale")}


def test_lone_surname_joined_with_itself_gets_one_iri(corrected):
    result = corrected("same,Hale,,Hale", [born("Hale", "Oslo"), born("Hale", "Bergen")])
    assert set(result.nodes) == {"person/hale", "place/oslo", "place/bergen"}


@pytest.mark.parametrize("rows", ["same,Ash,,Elm\nsame,Elm,,Oak", "same,Elm,,Oak\nsame,Ash,,Elm"])
def test_joins_chain_in_either_order(corrected, rows):
    result = corrected(rows, [based(name, "Lyon") for name in ("Ash", "Elm", "Oak")])
    assert set(result.nodes) == {"thing/ash", "place/lyon"}
    assert result.facts["Ash", "Lyon"].support == 3


def test_fact_between_joined_entities_is_dropped_and_counted(corrected):
    owns = ("a", "Ash owns Elm."), [Said("Elm", "Organization", "P127", "Ash", "Organization")]
    result = corrected("same,Ash,,Elm", [owns])
    assert (result.facts, result.dropped) == ({}, {"subject and object are one entity": 1})


def test_name_of_two_entities_joins_nothing_until_an_iri_picks_one(corrected):
    documents = [born("Ida Hale", "Port Eden"), based("Port Eden", "Oslo")]
    result = corrected("same,Port Eden,,Port Eden", documents)
    assert {"place/port_eden", "thing/port_eden"} <= set(result.nodes)
    assert "names 2 entities" in result.messages[0]
    result = corrected(
        f"same,{DEFAULT_BASE}place/port_eden,,{DEFAULT_BASE}thing/port_eden", documents
    )
    assert result.nodes["place/port_eden"].type == "Place"
    assert "thing/port_eden" not in result.nodes


def test_different_spellings_part_and_the_bare_name_stays_with_the_first(corrected):
    names = {
        "Orvane Inc.": "Boston",
        "Orvane Ltd": "Leeds",
        "ORVANE LTD.": "York",
        "Orvane": "Lyon",
    }
    documents = [based(*pair) for pair in names.items()]
    result = corrected("different,Orvane Inc.,,Orvane Ltd", documents)
    assert {o: f.subject.iri.removeprefix(DEFAULT_BASE) for (_, o), f in result.facts.items()} == {
        "Boston": "thing/orvane",
        "Lyon": "thing/orvane",
        "Leeds": "thing/orvane~orvane_ltd",
        "York": "thing/orvane~orvane_ltd",
    }
    assert result.messages == []


def test_names_that_differ_only_in_case_part(corrected):
    result = corrected("different,SAP,,Sap", [based("SAP", "Lyon"), based("Sap", "Oslo")])
    assert set(result.facts) == {("SAP", "Lyon"), ("Sap", "Oslo")}


def test_later_rules_tell_parted_entities_apart(corrected):
    rows = "wrong,Orvane Inc.,P159,Leeds\nsame,Elm,,Orvane Ltd\ndifferent,Orvane Inc.,,Orvane Ltd"
    documents = [based(name, "Leeds") for name in ("Orvane Inc.", "Orvane Ltd", "Elm")]
    result = corrected(rows, documents)
    assert {key: f.support for key, f in result.facts.items()} == {("Elm", "Leeds"): 2}


@pytest.mark.parametrize("rows", ["same,Elm,,Orvane Ltd", "different,Orvane Inc.,,Orvane Ltd"])
def test_document_alone_gets_the_iri_that_it_gets_among_others(corrected, rows):
    one = based("Orvane Ltd", "Leeds")
    alone = corrected(rows, [one]).facts
    together = corrected(rows, [one, based("Elm", "Oslo"), based("Orvane Inc.", "Boston")]).facts
    (key,) = alone
    assert alone[key].subject.iri == together[key].subject.iri != f"{DEFAULT_BASE}thing/orvane"


@pytest.mark.parametrize(
    "row",
    [
        "Orvane Labs,headquarters location,Lyon",
        "orvane labs inc.,P159,LYON",
        "Orvane Labs,wdt:P159,Lyon",
        "Orvane Labs,HEADQUARTERS_LOCATION,Lyon",
        f"<{DEFAULT_BASE}thing/orvane_labs>,http://www.wikidata.org/prop/direct/P159,Lyon",
    ],
)
def test_wrong_fact_goes_with_all_its_evidence_and_is_counted(corrected, row):
    documents = [based("Orvane Labs", "Lyon"), based("ORVANE LABS", "Lyon"), based("Elm", "Lyon")]
    result = corrected(f"wrong,{row}", documents)
    assert set(result.facts) == {("Elm", "Lyon")}
    assert set(result.nodes) == {"thing/elm", "place/lyon"}
    assert (result.dropped, result.messages) == ({WRONG: 2}, [])


@pytest.mark.parametrize("name", ["Elm", f"{DEFAULT_BASE}thing/elm"])
def test_wrong_fact_stays_out_after_its_subject_is_joined(corrected, name):
    documents = [based("Ash", "Lyon"), based("Elm", "Lyon"), based("Elm", "Oslo")]
    result = corrected(f"wrong,{name},P159,Lyon\nsame,Ash,,Elm", documents)
    assert set(result.facts) == {("Ash", "Oslo")}


@pytest.mark.parametrize("row", ["Ida Hale,spouse,Jon Berg", "Jon Berg,spouse,Ida Hale"])
@pytest.mark.parametrize("written_both_ways", [False, True])
def test_symmetric_fact_is_wrong_in_either_direction(corrected, tmp_path, row, written_both_ways):
    ontology = tmp_path / "spouse.ttl"
    ontology.write_text(
        "<http://www.wikidata.org/prop/direct/P26> a <http://www.w3.org/2002/07/owl#ObjectProperty>,"
        "<http://www.w3.org/2002/07/owl#SymmetricProperty>;"
        "<http://www.w3.org/2000/01/rdf-schema#label> 'spouse' ."
    )
    rules = general_rules(ontology if written_both_ways else None)
    result = corrected(f"wrong,{row}", [born("Ida Hale", "Jon Berg", "P26", "Person")], rules=rules)
    assert (result.facts, result.dropped) == ({}, {WRONG: 1 + written_both_ways})


@pytest.mark.parametrize("date", ["<1990-03-04>", "4 Mar 1990", "1990-03-04 00:00:00"])
def test_wrong_date_leaves_the_other_date(corrected, date):
    documents = [born("Ida Hale", day, "P569", "Date") for day in ("1990-03-04", "1991")]
    result = corrected(f"wrong,Ida Hale,date of birth,{date}", documents)
    assert set(result.facts) == {("Ida Hale", "1991")}


def test_rules_that_match_nothing_are_reported_by_line_and_change_nothing(corrected):
    documents = [born("Ida Hale", "Jon Berg", "P22", "Person"), based("Ash", "Lyon")]
    rows = {
        "wrong,Jon Berg,father,Ida Hale": "the graph has no fact",
        "same,Ash,,Oak": 'no entity is called "Oak"',
        "wrong,Ash,seat,Lyon": 'no relation "seat"',
        "different,Ash,,Ash Ltd": 'no entity is spelt "Ash Ltd"',
        "different,Ida Hale,,Jon Berg": "nothing to part",
        "wrong,Ash,P159,'); DROP TABLE named; --": "no entity or value is called",
        "wrong,Ida Hale,date of birth,3/4/1990": "Write <YYYY-MM-DD>",
    }
    result = corrected("\n".join(rows), documents)
    assert result.facts == corrected("", documents).facts
    for line, (message, cause) in enumerate(zip(result.messages, rows.values(), strict=True), 2):
        assert message.startswith(f"line {line}: ") and cause in message


CLEAN = HEADER + 'same,São Paulo,,"Sampa, Brazil"\nwrong,Ida Hale,place of birth,Oslo,ask Jon\n'
TABS = "same\tSão Paulo\t\tSampa, Brazil\r\nwrong\tIda Hale\tplace of birth\tOslo\r\n"


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "rule;subject;relation;object\nsame;São Paulo;;Sampa, Brazil\n"
        "wrong,Ida Hale,place of birth,Oslo,# pasted from the page\n",
        codecs.BOM_UTF8 + CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("cp1252"),
        TABS.encode("utf-16"),
        "sep=;\n" + HEADER.replace(",", ";") + TABS.replace("\t", ";") + ";;;;\n",
        "Our fixes,,,\n,,,\n" + CLEAN + "# to do: Lyon\n" + HEADER,
        ',Object,Rule,Who,Subject,Relation\n, "Sampa, Brazil", Same ,me,São\u00a0Paulo\n'
        ",Oslo,WRONG,,Ida Hale,place of birth",
    ],
)
def test_table_reads_the_same_however_it_was_saved(table, content):
    assert [(r.rule, r.subject, r.relation, r.object) for r in table(content).rows] == [
        ("same", "São Paulo", "", "Sampa, Brazil"),
        ("wrong", "Ida Hale", "place of birth", "Oslo"),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + '\nsame,A,,B,"two\nlines"\nmerge,A,,B', 'line 5: the rule is "merge"'),
        (HEADER + "same,A,B", "line 2: .* no relation"),
        (HEADER + "wrong,A,,B", "line 2: .* a relation"),
        (HEADER + "different,A,,A", "line 2: .* two spellings"),
        ("rule,subject,relation,object\nwrong,A,P19,Paris, Texas", "line 2: 5 cells"),
        (HEADER + "same,A,,B\nsame,B,,C\ndifferent,C,,A", "line 4: .* rules join them"),
        (HEADER + 'same,A,,B,"open\nsame,C,,D\n', "line 2: .* quot"),
        (HEADER + "same,Londres,,London, England", 'line 2: .*\n.*write "London, England"'),
        ("same, Londres, , London, England", 'line 1: .*\n.*write "London, England"'),
        ("same,londres,,london, england", 'line 1: .*\n.*write "london, england"'),
        ("different,Elm Ltd,,Elm, inc.,a note", 'line 1: .*\n.*write "Elm, inc."'),
        ("wrong,London, England,country,France", 'line 1: .*\n.*write "London, England"'),
        ("wrong,A,P569,December 10, 1815", 'line 1: .*\n.*write "December 10, 1815"'),
        ("wrong,A,P1128,1,200", 'line 1: .*\n.*write "1,200"'),
        (HEADER + "same,London, England,,Londres", 'line 2: .*\n.*write "London, England"'),
        (HEADER + "same,London,England,,Londres", 'line 2: .*\n.*write "London, England"'),
        (HEADER + "same,Londres,,London,England", 'line 2: .*\n.*write "London, England"'),
        ("different,Elm Ltd,,Elm,Inc.", 'line 1: .*\n.*write "Elm, Inc."'),
        ("wrong,A,P569,December 10,1815", 'line 1: .*\n.*write "December 10, 1815"'),
        (HEADER + "same,Soho,London,,Soho", "line 2: .* comma needs quotes"),
        ("from,to\nA,B", "line 1: expected a header or a rule"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x00\x00!\x00", "Save a workbook as CSV"),
    ],
)
def test_bad_table_is_refused_with_its_place(table, content, message):
    with pytest.raises(UsageError, match=f"fixes.csv.*{message}"):
        table(content)


@pytest.mark.parametrize(
    "row",
    [
        "wrong,Ida,P19,Lyon, she only studied there",
        "wrong,Ida,P19,Lyon,Jon",
        "wrong,Ida,P19,Lyon, # Jon",
        'wrong,Ida,P19,"Lyon", Jon',
        "wrong,Ida, P19, Lyon, ask Jon",
        "wrong, Ida, Place of Birth, Lyon, ask Jon",
    ],
)
def test_a_note_is_not_taken_for_the_end_of_a_name(table, row):
    assert [(r.subject, r.object) for r in table(row).rows] == [("Ida", "Lyon")]


def test_missing_table_is_a_wrong_call(tmp_path):
    with pytest.raises(UsageError, match="none.csv: cannot read"):
        read_corrections(str(tmp_path / "none.csv"))


def test_aliases_and_qualified_places_are_not_swept_into_a_join(table):
    def entity(key, kind, label, *names):
        return {"key": key, "type": kind, "label": label, "names": sorted({label, *names})}

    stated = [
        (entity("person/ida_hale", "Person", "Ida Hale", "Hale"), "texas"),
        (entity("person/jon_hale", "Person", "Jon Hale", "Hale"), "france"),
        (entity(f"person/hale.{digest('2')[:10]}", "Person", "Hale"), None),
    ]
    texts, scores = [], []
    for number, (person, region) in enumerate(stated):
        qualified = [f"Paris, {region.title()}"] if region else []
        place = entity(
            f"place/paris.{region}" if region else "place/paris", "Place", "Paris", *qualified
        )
        row = shards.text_row(Document(str(number), str(number)))
        texts.append(row | {"corpus": "c", "file": row["document"], "sequence": 0})
        fact = {"subject": 0, "relation": "P19", "object": 1, "confidence": 0.9, "excerpt": 0}
        excerpt = {"start": 0, "end": 1, "text": row["text"]}
        found = {"entities": [person, place], "facts": [fact], "excerpts": [excerpt]}
        scores.append({"content": row["content"]} | found)
    rules = table('same,Ida Hale,,Hale\nsame,"Paris, Texas",,Paris')
    with merge(
        pa.Table.from_pylist(texts, shards.TEXTS),
        pa.Table.from_pylist(scores, shards.SCORES),
        {"c": "corpus"},
        MergeSettings(general_rules(), 0.5, base="urn:", corrections=rules),
    ) as graph:
        assert [(f.subject.iri, f.object.iri, f.support) for f in graph.facts()] == [
            ("urn:person/ida_hale", "urn:place/paris.texas", 2),
            ("urn:person/jon_hale", "urn:place/paris.france", 1),
        ]
