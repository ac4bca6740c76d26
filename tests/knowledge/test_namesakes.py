import re

import pytest

from kgbuild.extract.link import as_country
from kgbuild.knowledge.building import build_index
from kgbuild.knowledge.index import KnowledgeIndex
from kgbuild.knowledge.linking import Linker
from tests.tiny import kinds, named

TYPES = kinds("Person", "Organization", "Place", "Thing")
NAMES = """label,type
Zürich,Place
Saint-Étienne,Place
Myanmar,Place
People's Republic of China,Place
WALT DISNEY CO/,
Pell & Stroud,Organization
IBM,Organization
Boston Company,
World Health Organization,Organization
Senate of Nigeria,Organization
Oxford University,Organization
Halcyon,Organization
Andre Agassi,Person
Europe,Place
United States,Place
"""
# An id, its label, its class, its country, and how many other edges it has.
THINGS = """us,United States,country,us,200; uk,United Kingdom,country,uk,200;
greece,Greece,country,greece,200; india,India,country,india,200; zambia,Zambia,country,zambia,200;
boston,Boston,city,us,40; boston_uk,Boston,town,uk,10; ny,New York,state,us,40;
nyc,New York City,city,us,200; ohio,Ohio,state,us,20; columbus,Columbus,city,ohio,20;
columbus_ga,Columbus,city,us,2; assembly,National Assembly,organization,zambia,1;
lusaka,Lusaka,city,zambia,200; tobago,Tobago,island,us,20; tt,Trinidad and Tobago,country,tt,20;
aristotle,Aristotle,human,greece,2; paul,Paul,human,greece,20; adobe,Adobe,company,us,20;
nile,Nile,river,zambia,20; warsaw,Warsaw,city,uk,200; marburg,Marburg,city,uk,12"""


def linked(linker, marked):
    """Each entity is written as [name|type], and a place as [name]."""
    text, entities = "", []
    for before, name, kind in re.findall(r"([^[]*)(?:\[([^]|]*)\|?(\w*)])?", marked):
        text += before + name
        if name:
            span = (len(text) - len(name), len(text))
            entities.append(as_country(named(kind or "Place", name, (span,), (name,))))
    return [link and link.iri.split("/")[-1] for link in linker.link(text, entities)]


@pytest.fixture(scope="module")
def encyclopedia(tmp_path_factory):
    rows = [(f"n{n}", "label", f"Town {n}" if n % 100 else f"noun{n}") for n in range(5000)]
    for thing in THINGS.split(";"):
        node, label, kind, country, edges = thing.strip().split(",")
        rows += [(node, "label", label), (node, "instance of", kind), (node, "country", country)]
        rows += [(node, "near", f"n{n}") for n in range(int(edges))]
    folder = tmp_path_factory.mktemp("encyclopedia")
    (folder / "g.spo").write_text("\n".join(map("\t".join, rows)))
    return Linker(KnowledgeIndex(build_index([str(folder / "g.spo")], folder, "urn:x/")), TYPES)


@pytest.mark.parametrize(
    ("kind", "names", "expected"),
    [
        ("Place", "Zurich", "Zürich"),
        ("Place", "zurich", None),
        ("Place", "St. Etienne", "Saint-Étienne"),
        ("Place", "Burma", "Myanmar"),
        ("Place", "China", "People's Republic of China"),
        ("Organization", "The Walt Disney Company", "WALT DISNEY CO/"),
        ("Organization", "Pell and Stroud LLP", "Pell & Stroud"),
        ("Organization", "IBM Corp.", "IBM"),
        ("Organization", "Ibm", None),
        ("Place", "Boston", None),
        ("Organization", "WHO", "World Health Organization"),
        ("Organization", "Who", None),
        ("Organization", "Nigerian Senate", "Senate of Nigeria"),
        ("Organization", "Kenyan Senate", None),
        ("Organization", "University of Oxford", "Oxford University"),
        ("Organization", "Halcyon Group Inc.|Halcyon", "Halcyon"),
        ("Organization", "Halcyon Group Inc.", None),
        ("Organization", "Halcyon Hospitality|Halcyon", None),
        ("Person", "Andre Kirk Agassi|Andre Agassi", "Andre Agassi"),
        ("Person", "Andre Kirk Agassi", None),
    ],
)
def test_a_name_links_in_its_other_forms(index_of, kind, names, expected):
    names = tuple(names.split("|"))
    [link] = Linker(index_of("g.csv", NAMES), TYPES).link("", [named(kind, names[0], (), names)])
    assert (link and link.label) == expected


def test_a_piece_of_a_name_links_in_no_graph(index_of):
    linker = Linker(index_of("g.csv", NAMES), TYPES)
    assert linked(linker, "an Indo-[European] tongue of an [American] Indian town") == [None, None]
    assert all(linked(linker, "a pro-[European] view of an [American] Senator"))


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[British] troops held [Boston].", ["uk", "boston"]),
        ("It opened in [New York] that year.", ["nyc"]),
        ("It sells in [New York] and [Ohio].", ["ny", "ohio"]),
        ("One state is [New York] now.", [None]),
        ("[Columbus] saw the [United States].", [None, "us"]),
        ("[Columbus] is in [Ohio].", ["columbus", "ohio"]),
        ("The [National Assembly|Organization] met.", [None]),
        ("The [National Assembly|Organization] met in [Lusaka].", ["assembly", "lusaka"]),
        ("Trinidad and [Tobago], and [Ohio]", [None, "ohio"]),
        ("We saw [Tobago] and [Ohio].", ["tobago", "ohio"]),
        ("[Marburg] fever", [None]),
        ("[Marburg] and [Warsaw]", ["marburg", "warsaw"]),
        ("the [Warsaw] pact", [None]),
        ("the [Nile] valley, [Lusaka], the [Ohio] valley", ["nile", "lusaka", None]),
        ("They crossed the [Ohio] at night.", [None]),
        ("[Aristotle|Person] and [Paul|Person]", ["aristotle", None]),
        ("[Adobe|Organization] sells software.", ["adobe"]),
        ("[Adobe|Organization] is mud, and adobe is cheap.", [None]),
        ("He was a [Greek] poet.", ["greece"]),
        ("He was a [Greek] poet of 400 BC.", [None]),
        ("In Greece, [Greek] is spoken.", [None]),
        ("She is an ethnic [Greek] from Greece.", [None]),
        ("He is an [Indian] poet.", ["india"]),
        ("He died in an [Indian] raid in America.", [None]),
    ],
)
def test_an_encyclopedias_names_are_taken_as_a_reader_takes_them(encyclopedia, marked, expected):
    assert linked(encyclopedia, marked) == expected
