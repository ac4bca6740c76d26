import pytest

from kgbuild.graph.known_facts import mark_known
from kgbuild.knowledge.building import build_index
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.ontology.iris import DEFAULT_BASE
from kgbuild.ontology.terms import RDFS
from tests.graphs import Called, Said
from tests.neo4j_graphs import born, corpus_of, stating

BIRTH = "http://www.wikidata.org/prop/direct/P569"


def kin(one, relation, other, confidence=0.9):
    return Said(one, "Person", relation, other, "Person", confidence)


def died(person, date, confidence=0.9):
    return Said(person, "Person", "P570", date, "Date", confidence)


def native(person, place, within="", relation="P19"):
    return Said(person, "Person", relation, Called(place, within=within), "Place")


def unsure(said):
    return said._replace(confidence=0.6)


# Each document's findings, and then the objects that are written, with whether each is marked.
CASES = {
    "Al Ek": ([[born("Al Ek", "1905")], [unsure(born("Al Ek", "1906"))]], {"1905": False}),
    "Bo Ek": ([[born("Bo Ek", "1905")], [born("Bo Ek", "1906")]], {"1905": True, "1906": True}),
    "Cy Ek": (
        [[born("Cy Ek", d)] for d in ("1905", "1905-02", "1905-02-02")],
        {"1905-02-02": False},
    ),
    "Di Ek": ([[born("Di Ek", "1950"), died("Di Ek", "1940", 0.85)]], {"1950": False}),
    "Ed Ek": (
        [[born("Ed Ek", "1950-03"), died("Ed Ek", "1950")]],
        {"1950-03": False, "1950": False},
    ),
    "Fe Ek": (
        [[kin("Fe Ek", "P22", "Abe Oz")], [kin("Abe Oz", "P26", "Fe Ek", 0.6)]],
        {"Abe Oz": False},
    ),
    "Gu Ek": ([[kin("Gu Ek", "P22", "Ha Oz")], [kin("Ha Oz", "P22", "Gu Ek")]], {"Ha Oz": True}),
    "Io Ek": (
        [[kin("Io Ek", "P22", "Jo Oz"), kin("Io Ek", "P25", "Ka Oz")]],
        {"Jo Oz": False, "Ka Oz": False},
    ),
    "La Ek": (
        [
            [native("La Ek", "Enid", "OK")],
            [native("La Ek", "Oklahoma"), native("La Ek", "America")],
        ],
        {"Enid": False},
    ),
    "Mo Ek": ([[native("Mo Ek", "Lyon")], [native("Mo Ek", "France")]], {"Lyon": False}),
    "Ny Ek": (
        [[native("Ny Ek", "Moss"), Said("Moss", "Place", "P17", "Norway", "Place")]]
        + [[native("Ny Ek", "Norway")]],
        {"Moss": False},
    ),
    "Ol Ek": (
        [[native("Ol Ek", "Lyon")], [native("Ol Ek", "Peru")]],
        {"Lyon": False, "Peru": False},
    ),
    "Pa Ek": (
        [[unsure(native("Pa Ek", "Lyon")), native("Pa Ek", "France")]],
        {"Lyon": False, "France": False},
    ),
    "Qi Ek": (
        [[native("Qi Ek", land, relation="P27") for land in ("Wales", "United Kingdom")]],
        {"Wales": False, "United Kingdom": False},
    ),
}


@pytest.fixture(scope="module")
def graph():
    documents = [
        stating(f"{name} {n}", *said)
        for name, (some, _) in CASES.items()
        for n, said in enumerate(some)
    ]
    with corpus_of(*documents) as graph:
        yield graph


def test_the_best_supported_is_written_and_a_plain_rival_is_marked(graph):
    written = {name: {} for name in CASES}
    for fact in graph.facts():
        written.get(fact.subject.label, {})[fact.object.label] = fact.conflict
    assert written == {name: expected for name, (_, expected) in CASES.items()}
    assert graph.count_conflicts() == 4
    assert graph.dropped() == {
        "a better supported fact contradicts it": 3,
        "a more exact date is written": 2,
        "a more exact place is written": 4,
    }


def test_a_fact_that_the_input_graph_contradicts_is_marked(tmp_path):
    held = {"al_ek": "1904", "bo_ek": "1905", "cy_ek": "1905-02-02"}
    (source := tmp_path / "known.ttl").write_text(
        "".join(
            f'<{DEFAULT_BASE}person/{name}> <{RDFS}label> "{name}" ; <{BIRTH}> "{date}" .\n'
            for name, date in held.items()
        )
    )
    index = KnowledgeIndex(build_index([str(source)], tmp_path, DEFAULT_BASE))
    said = (born(name, "1905-02") for name in ("Al Ek", "Bo Ek", "Cy Ek", "Di Ek"))
    with corpus_of(stating("a", *said)) as graph:
        graph.db.execute("UPDATE namings SET linked = true")
        mark_known(graph, index, only_new=False, add_known=False)
        assert [fact.subject.label for fact in graph.facts() if fact.conflict] == ["Al Ek"]
