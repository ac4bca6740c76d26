"""One graph holds most cases, each under names of its own, since a merge has a fixed cost."""

import pytest

from kgbuild.graph.corrections.table import read_corrections
from kgbuild.ontology.iris import DEFAULT_BASE
from tests.graphs import ONTOLOGIES, Called, Said, general_rules, graph_of
from tests.neo4j_graphs import based, born, corpus_of, stating, works


def lives(person, place, relation="P551"):
    return Said(person, "Person", relation, place, "Place")


def owned(company, parent):
    return Said(company, "Organization", "P749", parent, "Organization")


def member(person, party):
    return Said(person, "Person", "P102", party, "Organization")


def studied(person, school):
    return Said(person, "Person", "P69", school, "Organization")


def founded(company, year, confidence):
    return Said(company, "Organization", "P571", year, "Date", confidence)


def town(name, within):
    return Called(name, within=within)


# The name in question is the first finding's object, or its subject where the case starts with "s".
JOINED = {
    "s accents": [[based("Béranger Søn", "Nantes")], [based("Beranger Son", "Metz")]],
    "s ampersand": [[based("Hollis & Grant Ltd", "Hull")], [based("Hollis and Grant", "Ely")]],
    "s legal form": [[based("Corbel SAS", "Metz")], [based("CORBEL CO/DE/", "Ely")]],
    "other name": [[lives("Al Ek", "America")], [lives("Bo Ek", "United States")]],
    "state": [[lives("Cy Ek", town("Enid", "OK"))], [lives("Di Ek", town("Enid", "Oklahoma"))]],
    "country": [[lives("Ed Ek", town("Ada", "Ohio"))], [lives("Fe Ek", town("Ada", "America"))]],
    "known town": [[lives("Gu Ek", "Lyon")], [lives("Ha Ek", town("Lyon", "France"))]],
    "region named": [
        [lives("Io Ek", "Moss"), lives("Io Ek", "Norway", "P27")],
        [lives("Jo Ek", town("Moss", "Norway"))],
    ],
    "acronym": [[works("Ka Ek", "HSG")], [works("Ka Ek", "Halcyon Steel Group")]],
    "short name": [[works("Li Ek", "Disney")], [works("Li Ek", "Walt Disney Company")]],
    "alias": [[works("Mo Ek", "NPL")], [works("Ny Ek", Called("Nord Polar Lines", "NPL"))]],
    "s middle name": [[works("Ann Roe", "Tarn Mill")], [works("Ann B. Roe", "Tarn Mill")]],
    "s surname": [[lives(Called("Quill", "Dr Quill"), "Bath")], [lives("Barnaby Quill", "Ely")]],
    "s surname by its employer": [
        [works("Voss", "Ness Oil")],
        [works("Ute Voss", "Ness Oil"), works("Jon Voss", "Fell Gas")],
    ],
    "s title": [[lives(Called("Kay", "Ms Kay"), "Ely")], [lives("Mary Kay", "Hull")]],
    "s nickname": [[works("Tom Beau", "Tarn Mill")], [works("Thomas L. Beau", "Tarn Mill")]],
    "s three lengths": [
        [works("Alex Hui", "Tarn Mill")],
        [works("Alex Chi Hui", "Tarn Mill"), works("Alex C. Hui", "Tarn Mill")],
    ],
    "s abridged": [[based("Home Corp of Ely", "Ely")], [based("Home Corporation of Ely", "Ely")]],
    "owner": [[works("Ol Ek", "Nigerian Senate")], [works("Pa Ek", "Senate of Nigeria")]],
    "possessive": [
        [works("Qi Ek", "Kenya's Health Ministry")],
        [works("Ro Ek", "Ministry of Health of Kenya")],
    ],
    "party of": [
        [member("Su Ek", "Green Party of Peru")],
        [member("Ty Ek", "Peruvian Green Party")],
    ],
    "university": [
        [studied("Ul Ek", "Ghent University")],
        [studied("Vi Ek", "University of Ghent")],
    ],
    "less its sort": [[studied("Wu Ek", "Tufts")], [studied("Xi Ek", "Tufts University")]],
    "known body": [[works("Yo Ek", "UN")], [works("Za Ek", "United Nations")]],
    "large town": [[lives("Ab Ek", "Tacoma")], [lives("Be Ek", town("Tacoma", "WA"))]],
    "no comma": [[lives("Ce Ek", "Yuba Ca")], [lives("Do Ek", town("Yuba", "California"))]],
    "saint": [[lives("Ef Ek", "St. Ives")], [lives("Fi Ek", "Saint Ives")]],
    "province": [
        [lives("Ge Ek", town("Turin", "Piedmont")), lives("Ge Ek", "Italy", "P27")],
        [lives("Hu Ek", town("Turin", "Italy"))],
    ],
    "s a doubtful year alone": [
        [owned("Arc Oil", "Arc Gas"), founded("Arc Oil", "1950", 0.9)],
        [owned("Arc Oil", "Bow Gas"), founded("Arc Oil", "1990", 0.6)],
    ],
    "s years close": [[born("Ayn Rand", "1905")], [born("Ayn Rand", "1906")]],
    "s one employer": [
        [born("Eva Lund", "1950"), works("Eva Lund", "Kiln Works")],
        [born("Eva Lund", "1990"), works("Eva Lund", "Kiln Works")],
    ],
}
APART = {
    "s symbols": [[based("C#", "Ely")], [based("C++", "Ely")]],
    "s marks in another script": [[based("カキ", "Ely")], [based("ガキ", "Hull")]],
    "another Paris": [[lives("Al Oz", "Paris")], [lives("Al Oz", town("Paris", "Texas"))]],
    "town with no reason": [[lives("Bo Oz", "Salem")], [lives("Cy Oz", town("Salem", "Oregon"))]],
    "two towns": [
        [lives("Di Oz", "Troy")],
        [lives("Di Oz", town("Troy", "Ohio")), lives("Ed Oz", town("Troy", "Alabama"))],
    ],
    "acronym with no reason": [[works("Fe Oz", "QRS")], [works("Gu Oz", "Quay Road Stores")]],
    "two acronyms": [
        [works("Ha Oz", "TUV")],
        [works("Ha Oz", "Tyne Union Vans"), works("Io Oz", "Tall Urban Vines")],
    ],
    "subsidiary": [
        [works("Jo Oz", "Brill")],
        [works("Jo Oz", "Brill Marine"), owned("Brill Marine", "Brill")],
    ],
    "party to a contract": [
        [works("Ka Oz", "Merger Sub")],
        [works("Li Oz", Called("Elm Two", "Merger Sub"))],
    ],
    "s two of a surname": [
        [lives("Orr", "Ely")],
        [born("Mabel Orr", "1901"), born("Tom Orr", "1902")],
    ],
    "s husband": [[lives(Called("Fry", "Mr Fry"), "Ely")], [lives("Mary Fry", "Ely")]],
    "s wife": [[lives(Called("Pell", "Mrs Pell"), "Ely")], [lives("John Pell", "Ely")]],
    "s spellings born apart": [[born("José Mar", "1931")], [born("Jose Mar", "1984")]],
    "s namesakes": [[born("Dan Okafor", "1961")], [born("Dan Okafor", "1984-05-02")]],
    "s a doubtful year and another seat": [
        [based("Elm Bank", "Ely"), founded("Elm Bank", "1911", 0.6)],
        [based("Elm Bank", "Metz"), founded("Elm Bank", "1968", 0.4)],
    ],
    "s forms in one text": [
        [based("Sorel SAS", "Metz"), based("Sorel Inc.", "Ely")],
        [based("Sorel Inc.", "Ely")],
    ],
    "s two forms with one owner": [
        [owned("Beryl Mine LLC", "Nu Oil"), owned("Beryl Mine Corp", "Nu Oil")],
        [owned("Beryl Mine Corp", "Nu Oil")],
    ],
    "two owners": [[works("Ol Oz", "Kenyan Senate")], [works("Pa Oz", "Senate of Nigeria")]],
    "two universities": [
        [studied("Qi Oz", "Miami University")],
        [studied("Ro Oz", "University of Miami")],
    ],
    "a firm and a university": [
        [works("Su Oz", "Drake")],
        [works("Ty Oz", "Drake University"), studied("Ul Oz", "Drake University")],
    ],
    "another Boston": [
        [lives("Vi Oz", "Boston")],
        [lives("Wu Oz", town("Boston", "Lincolnshire"))],
    ],
    "parties": [
        [member("Mo Oz", "Labour Party"), lives("Mo Oz", "Norway", "P27")],
        [member("Ny Oz", "Labour Party"), lives("Ny Oz", "England", "P27")],
    ],
}
DOCUMENTS = [
    stating(f"{case}/{number}", *findings)
    for case, documents in (JOINED | APART).items()
    for number, findings in enumerate(documents)
]


@pytest.fixture(scope="module")
def facts():
    with corpus_of(*DOCUMENTS) as graph:
        return list(graph.facts())


def meant(facts, case):
    """The node that each of a case's documents gives the name in question."""
    end = "subject" if case.startswith("s ") else "object"
    for number, (first, *_) in enumerate((JOINED | APART)[case]):
        _, text, _ = next(d for d in DOCUMENTS if d[0] == f"{case}/{number}")
        start = text.index(getattr(first, end))
        yield next(
            getattr(fact, end)
            for fact in facts
            for e in fact.evidence
            if (e.document, getattr(e, end)[0]) == (f"{case}/{number}", start)
        )


@pytest.mark.parametrize("case", JOINED)
def test_one_thing_is_one_node(facts, case):
    first, second = meant(facts, case)
    assert first == second


@pytest.mark.parametrize("case", APART)
def test_two_things_are_two_nodes(facts, case):
    first, second = meant(facts, case)
    assert first.iri not in (second.iri, *second.same_as) and second.iri not in first.same_as


def test_the_fuller_name_keeps_its_iri_and_label(facts):
    node, _ = meant(facts, "short name")
    assert (node.label, node.aliases) == ("Walt Disney Company", ("Disney",))
    assert node.same_as == (f"{DEFAULT_BASE}thing/disney",)
    assert next(meant(facts, "s accents")).label == "Béranger Søn"


def test_neither_the_order_of_documents_nor_the_ontology_changes_an_entity(facts):
    with corpus_of(*DOCUMENTS[::-1]) as graph:
        assert list(graph.facts()) == facts
    with corpus_of(*DOCUMENTS, rules=general_rules(ONTOLOGIES / "business.ttl")) as graph:
        iris = {node.iri for node in graph.entities()}
    assert set() < iris < {getattr(end, "iri", "") for f in facts for end in (f.subject, f.object)}


def triples(tmp_path, documents, rows=""):
    (path := tmp_path / "fixes.csv").write_text(rows)
    with corpus_of(*documents, corrections=read_corrections(str(path))) as graph:
        assert graph.corrector.warnings() == []
        return {(f.subject.iri.removeprefix(DEFAULT_BASE), f.object.label) for f in graph.facts()}


OKAFORS = [
    stating("a", born("Dan Okafor", "1961"), works("Dan Okafor", "Kiln Works")),
    stating("b", born("Dan Okafor", "1961-02"), lives("Dan Okafor", "Ely")),
    stating("c", born("Dan Okafor", "1984"), works("Dan Okafor", "Lumen")),
    stating("d", works("Dan Okafor", "Lumen"), lives("Dan Okafor", "Hull")),
    stating("e", lives("Dan Okafor", "Metz")),
]
ELDER, YOUNGER = "person/dan_okafor", "person/dan_okafor~1984"


def test_each_document_goes_with_the_namesake_that_its_facts_fit(tmp_path):
    assert triples(tmp_path, OKAFORS) >= {(ELDER, "Ely"), (ELDER, "Metz"), (YOUNGER, "Hull")}


@pytest.mark.parametrize(
    "row",
    [
        "same,Dan Okafor,,Dan Okafor",
        f"same,{DEFAULT_BASE}{ELDER},,{DEFAULT_BASE}{YOUNGER}",
        "wrong,Dan Okafor,date of birth,1984",
    ],
)
def test_a_correction_undoes_a_parting(tmp_path, row):
    assert {iri for iri, _ in triples(tmp_path, OKAFORS, row)} == {ELDER}


def test_corrections_part_by_document_and_drop_an_entity(tmp_path):
    rows = f"""namesake,Dan Okafor,The vet,b\nnamesake,Dan Okafor,the vet,corpus/e
        drop,{DEFAULT_BASE}{YOUNGER}\ndrop,Kiln Works\nwrong,Dan Okafor,P569,1961-02"""
    vet = "person/dan_okafor~the_vet"
    assert triples(tmp_path, OKAFORS, rows) == {(ELDER, "1961"), (vet, "Ely"), (vet, "Metz")}


def test_corrections_undo_joins_and_follow_them(tmp_path):
    documents = [
        stating("a", based("Corbel SAS", town("Lyon", "France")), based("Corbel SAS", "Ely")),
        stating("b", based("Corbel", "Lyon"), based("Søn Oil", "Metz")),
        stating("c", based(Called("Son Oil", former_keys=["thing/old"]), "Hull")),
        stating("d", based("Son Oil", "Metz"), based("Son Oil", "Bath")),
    ]
    rows = f"""different,Corbel,,Corbel SAS\ndifferent,Lyon,,"Lyon, France"
        wrong,{DEFAULT_BASE}thing/søn_oil,P159,Metz\nwrong,{DEFAULT_BASE}thing/old,P159,Hull"""
    assert triples(tmp_path, documents, rows) == {
        ("thing/corbel_sas", "Lyon"),
        ("thing/corbel_sas", "Ely"),
        ("thing/corbel", "Lyon"),
        ("thing/son_oil", "Bath"),
    }


def test_a_well_known_town_is_meant_where_its_rival_is_far_rarer(tmp_path):
    towns = ["Leeds", town("Leeds", "Alabama"), *[town("Leeds", "England")] * 4]
    documents = [stating(str(n), lives(f"Al Ek{n}", place)) for n, place in enumerate(towns)]
    for count, expected in ((6, 2), (4, 2), (3, 3)):
        with corpus_of(*documents[:count]) as graph:
            assert sum(node.type == "Place" for node in graph.entities()) == expected


ORVANES = [
    stating("a", owned("Orvane Ltd", "Orvane Inc.")),
    stating("b", based("Orvane Inc.", "Ely")),
    stating("c", based(Called("Orvane", "Orvane Limited"), "Hull")),
    stating("d", based("Orvane", "Metz")),
]
INC, LTD = "thing/orvane", "thing/orvane~ltd"


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("", {(LTD, "Orvane Inc."), (INC, "Ely"), (LTD, "Hull"), (INC, "Metz")}),
        ("drop,Orvane Inc.", {(LTD, "Hull")}),
        ("same,Orvane Inc.,,Orvane Ltd", {(INC, "Ely"), (INC, "Hull"), (INC, "Metz")}),
    ],
)
def test_a_text_parts_two_legal_forms_for_all_documents(tmp_path, row, expected):
    assert triples(tmp_path, ORVANES, row) == expected


def test_a_former_key_leads_to_one_entity_and_never_away_from_a_node():
    documents = [
        stating("a", lives(Called("Ann Roe", former_keys=["person/x", "person/bo_ek"]), "Ely")),
        stating("b", lives(Called("Bo Ek", former_keys=["person/x"]), "Ely")),
        stating("c", lives(Called("Bo Ek", former_keys=["person/x"]), "Hull")),
    ]
    with corpus_of(*documents) as graph:
        found = {node.label: node.same_as for node in graph.entities() if node.same_as}
    assert found == {"Bo Ek": (f"{DEFAULT_BASE}person/x",)}


def test_a_join_keeps_a_symmetric_fact_one_fact():
    def married(one, other):
        return (one, f"{one} and {other}"), [Said(one, "Person", "P26", other, "Person")]

    with graph_of([married("Émile Roy", "Gil Ash"), married("Emile Roy", "Gil Ash")]) as graph:
        (fact,) = graph.facts()
    quoted = [e.text[slice(*e.subject)] for e in fact.evidence]
    assert (fact.subject.label, quoted) == ("Gil Ash", ["Gil Ash"] * 2)
