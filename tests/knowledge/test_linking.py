import gzip
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kgbuild.knowledge.building import build_index
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.knowledge.linking import Linker
from kgbuild.records.analysis import Branch, Mention
from tests.tiny import kinds, named

TYPES = kinds("Person", "Organization", "Place", "Date", "Number", "Thing")
EX = "http://example.org/"
WORLD = f"""@prefix : <{EX}> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
wdt:P17 rdfs:label "country" . wdt:P19 rdfs:label "place of birth" .
:perth_uk a :City ; rdfs:label "Perth" ; wdt:P17 :scotland .
:perth_au a :City ; rdfs:label "Perth" ; :locatedIn :wa .
:dundee a :City ; rdfs:label "Dundee" ; wdt:P17 :scotland .
:wa rdfs:label "Western Australia" ; wdt:P17 :australia .
:scotland rdfs:label "Scotland" ; skos:altLabel "Alba" . :australia rdfs:label "Australia" .
:paris a :City ; rdfs:label "Paris" ; wdt:P17 :france . :france rdfs:label "France" .
:george a :Person ; rdfs:label "Washington" . :dc a :City ; rdfs:label "Washington" .
:marit rdfs:label "Marit Oskarsen" ; skos:altLabel "Oskarsen" ; wdt:P19 :perth_au ;
    :worksFor :orvane ; :born "1970-03-02" .
:orvane a :Company ; rdfs:label "Orvane Labs Inc." .
:who a :Organization ; rdfs:label "World Health Organization" ; skos:altLabel "WHO" .
:up a :Film ; rdfs:label "Up" . :heat a :Film ; rdfs:label "Quiet Harbour" .
"""
TERMS = """id,label,type,synonyms
human,TP53,Gene,p53|tumour protein p53
mouse,Tp53,Gene,
was,WAS,Gene,
myc,Myc,Gene,
il6,IL-6,Gene,
lead,lead,Chemical,Pb
aspirin,Aspirin,Drug,acetylsalicylic acid
attack,heart attack,Disease,
cpp,C++,Language,
"""


@pytest.fixture
def world(index_of):
    return Linker(index_of("world.ttl", WORLD), TYPES)


@pytest.fixture
def terms(index_of):
    return Linker(index_of("terms.csv", TERMS), TYPES)


def entities_in(marked):
    """The entities of a text in which each is written as [name|type] or [name|type|qualifier]."""
    found = [(match[1].split("|"), match.span()) for match in re.finditer(r"\[(.*?)]", marked)]
    return [named(p[1], p[0], (span,), (p[0],), *p[2:]) for p, span in found]


def linked(linker, marked):
    return [link and link.iri.split("/")[-1] for link in linker.link(marked, entities_in(marked))]


def added(linker, text):
    return [text[start:end] for start, end, _ in linker.add_mentions(text, [])]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Perth|Place]", [None]),
        ("[Perth|Place|Scotland]", ["perth_uk"]),
        ("[Perth|Place|Australia]", ["perth_au"]),
        ("[Perth|Place|Ontario]", [None]),
        ("[Perth|Place] in [Scotland|Place]", ["perth_uk", "scotland"]),
        ("[Perth|Place] and [Dundee|Place]", ["perth_uk", "dundee"]),
        ("[Marit Oskarsen|Person] left [Perth|Place]", ["marit", "perth_au"]),
        ("[Scotland|Place] [Perth|Place] [Australia|Place]", ["scotland", None, "australia"]),
        ("[Perth|Place]" + " filler" * 200 + "[Scotland|Place]", [None, "scotland"]),
        ("[Paris|Place|Texas] and [Paris|Place|France]", [None, "paris"]),
        ("[Washington|Person] saw [Washington|Place]", ["george", "dc"]),
        ("[Paris|Person]", [None]),
        ("[Oskarsen|Person]", [None]),
        ("[Oskarsen|Person] of [ORVANE LABS|Organization]", ["marit", "orvane"]),
        ("[Orvane Foods|Organization]", [None]),
        ("[the World Health Organization|Organization] [WHO|Organization]", ["who", "who"]),
        ("[Who|Organization]", [None]),
        ("[Paris|Date]", [None]),
    ],
)
def test_namesakes_are_told_apart_or_left_alone(world, marked, expected):
    assert linked(world, marked) == expected


def test_a_language_is_not_its_country(world):
    france = [named("Place", "France", ((2, 8),))]
    assert world.link("a French town", france)[0].iri == EX + "france"
    assert world.link("a French word", france) == [None]
    assert world.link("2 French Canadians", france) == [None]
    assert world.link("In French, no", [named("Place", "France", ((3, 9),))]) == [None]


def test_a_shared_surname_links_nobody(world):
    entity = named("Person", "Nils Oskarsen", ((0, 13),), ("Nils Oskarsen", "Oskarsen"))
    assert world.link("", [entity, *entities_in("[Orvane Labs|Organization]")])[0] is None


def test_symbols_that_differ_in_case_are_two_entities(terms):
    text = "TP53 is human, Tp53 is murine and tp53 is neither."
    assert terms.add_mentions(text, []) == [Mention(0, 4, "Thing"), Mention(15, 19, "Thing")]
    assert linked(terms, "[TP53|Organization] [Tp53|Person] [tp53|Thing]") == [
        "human",
        "mouse",
        None,
    ]
    assert [terms.label_of(name) for name in ("TP53", "Tp53", "tp53")] == [
        "https://kg.test/id/human",
        "https://kg.test/id/mouse",
        None,
    ]


def test_a_shared_spelling_names_no_single_node(world):
    assert (world.label_of("Perth"), world.label_of("Alba")) == (None, EX + "scotland")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Lead was found. Was WAS mutated? They lead.", ["WAS"]),
        ("IT WAS FOUND", []),
        ("Myc, not MYC", ["Myc"]),
        ("She took aspirin after a Heart\nattack.", ["aspirin", "Heart\nattack"]),
        ("Take heart. Attack now.", []),
        ("tumour protein p53 and p53-null cells, not p530", ["tumour protein p53", "p53"]),
        ("IL‑6, IL 6 and C++, but not C", ["IL‑6", "IL 6", "C++"]),
        ("😀 aspi\u00adrin", ["aspi\u00adrin"]),
    ],
)
def test_terms_are_found_but_common_words_are_not(terms, text, expected):
    assert added(terms, text) == expected


def test_proper_names_need_their_capitals_and_must_be_whole(world):
    text = "Up in a quiet harbour, who saw Quiet Harbour, the Paris Opera or Orvane Labs in Dundee?"
    found = [(text[start:end], kind) for start, end, kind in world.add_mentions(text, [])]
    assert found == [
        ("Quiet Harbour", "Thing"),
        ("Orvane Labs", "Organization"),
        ("Dundee", "Place"),
    ]


def test_added_mentions_take_the_models_own_types(index_of):
    linker = Linker(index_of("terms.csv", TERMS), kinds("DATE", "GENE", "Drug", "MISC"))
    mentions = linker.add_mentions("TP53, aspirin, heart attack", [])
    assert [mention.type for mention in mentions] == ["GENE", "Drug", "MISC"]


def test_a_skos_thesaurus_is_a_term_list(index_of):
    thesaurus = (
        WORLD + ':c1 a skos:Concept ; skos:prefLabel "Migraine"@en ; skos:altLabel "megrim" .'
    )
    linker = Linker(index_of("thesaurus.ttl", thesaurus), TYPES)
    assert added(linker, "a migraine, or megrim") == ["migraine", "megrim"]
    assert linked(linker, "[migraine|Thing] [megrim|Thing]") == ["c1", "c1"]


@settings(derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.sampled_from(["TP53", "heart", "attack", " ", "\n", "-", "東", "\ud83d", "p53"])),
    st.sets(st.integers(0, 40)),
)
def test_the_detectors_mentions_stay_and_nothing_overlaps(terms, pieces, cuts):
    text = " ".join(pieces)
    cuts = sorted(cut for cut in cuts if cut <= len(text))
    detected = [Mention(*span, "Person") for span in zip(cuts[::2], cuts[1::2], strict=False)]
    mentions = terms.add_mentions(text, detected)
    assert set(detected) <= set(mentions)
    assert all(a.end <= b.start for a, b in zip(mentions, mentions[1:], strict=False))
    for start, end, _ in set(mentions) - set(detected):
        assert (start == 0 or text[start - 1] == " ") and text[end : end + 1] in ("", " ")


def test_branches_point_at_entities_by_link_or_by_name(world):
    entities = entities_in("[Marit Oskarsen|Person] [Orvane Labs|Organization] [Perth|Person]")
    entities.append(named("Date", "March 1970", ((90, 100),), value="1970-03"))
    marit, _, perth, date = world.link("", entities)
    assert perth is None and date is None
    assert marit.branches == (
        Branch("place of birth Perth", 2),
        Branch("works for Orvane Labs Inc.", 1),
        Branch("born 1970-03-02", 3),
    )


def test_branches_are_few_and_varied(index_of):
    rows = [f"Lyon\ttwin town\tTown {n}" for n in range(30)] + ["Lyon\tcountry\tFrance"]
    linker = Linker(index_of("g.spo", "\n".join([*rows, "Lyon\tinstance of\tcity"])), TYPES)
    branches = linker.link("", entities_in("[Lyon|Place] [Town 29|Place]"))[0].branches
    assert len(branches) == 6
    assert branches[:3] == (
        Branch("twin town Town 29", 1),
        Branch("instance of city"),
        Branch("country France"),
    )


def test_chinese_names_need_no_spaces(index_of):
    linker = Linker(
        index_of("g.spo", "北京\t首都\t中国\n北京大学\t位于\t北京\n他\t类别\t代词\n"), TYPES
    )
    assert added(linker, "他在北京大学研究中国。") == ["北京大学", "中国"]
    assert linker.link("", entities_in("[北京|Thing]"))[0].branches == (Branch("首都 中国"),)


def test_kberts_medical_graph_finds_labelled_entities(data, tmp_path):
    graphs = [str(data / "kbert/kgs/Medical.spo.gz")]
    linker = Linker(KnowledgeIndex(build_index(graphs, tmp_path, EX)), TYPES)
    with gzip.open(data / "kbert/medical_ner/dev.tsv.gz", "rt", encoding="utf-8") as file:
        rows = [line.rstrip("\n").split("\t") for line in file][1:]
    right, found = 0, 0
    for characters, tags in rows:
        text, tags = characters.replace(" ", ""), tags.split()
        for start, end, kind in linker.add_mentions(text, []):
            (link,) = linker.link(text, [named(kind, text[start:end], ((start, end),))])
            assert text[start:end] in link.label
            found += 1
            right += any(tag != "O" for tag in tags[start:end])
    assert found > 500 and right / found > 0.7


def test_in_an_encyclopedia_an_obscure_bearer_of_a_short_name_needs_support(index_of):
    rows = [f"Town {n}\tcountry\tCanada" for n in range(5000)] + ["London\tcountry\tCanada"]
    rows += [f"noun{n}\tuses\tautumn" for n in range(50)] + ["Jules Verne\towned by\tSNCF"]
    rows += ["Canada and Back\tuses\tautumn", "natural history\tuses\tautumn"]
    linker = Linker(index_of("g.spo", "\n".join(rows)), TYPES)
    canada = [named("Place", "Canada", ((0, 6),))]
    assert linker.link("Canada and Back", canada) == [None] != linker.link("Canada and I", canada)
    assert linked(linker, "[London|Place] [Jules Verne|Person]") == [None, None]
    assert linked(linker, "[London|Place] [Canada|Place]") == [None, "Canada"]
    assert linked(linker, "[London|Place|Canada]") == ["London"]
    assert added(linker, "autumn in Canada") == ["Canada"]
    assert linked(linker, "Pliny's [Natural History|Thing]") == [None]
    for text, is_the_country in (
        ("She is a [Canadian] poet.", True),
        ("by the [Canadian] poet Anne Moor", True),
        ("In [Canadian] folklore, and across Canada", True),
        ("In [Canadian] folklore", False),
        ("In ancient [Canada]", False),
    ):
        start, end = text.index("["), text.index("]") - 1
        entity = named("Place", "Canada", ((start, end),))
        assert bool(linker.link(re.sub(r"[][]", "", text), [entity])[0]) == is_the_country, text
