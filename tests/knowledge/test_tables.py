"""Tables as people fill them in."""

import hashlib
import json
from itertools import permutations
from pathlib import Path

import pytest

import kgbuild
from kgbuild.errors import KgbuildError
from kgbuild.knowledge.triples import XSD
from kgbuild.records.facts import Value
from tests.corpora import life, read_facts, triples, write_corpus

ID = "https://kg.test/id/"
HEADER = "subject,predicate,object\n"


def nodes(index, key):
    return {index.iri(name.node).removeprefix(ID) for name in index.names(key)}


def facts(index, name):
    return {(verb.label, end.label) for _, verb, end in index.direct_facts(ID + name)}


@pytest.mark.parametrize(
    "variant",
    ["ada lovelace", "ADA LOVELACE", "Ada\u00a0Lovelace", "Ada  Lovelace\u200b", "Ada_Lovelace"]
    + ["Ada Lovelace\0"],
)
def test_spellings_of_a_name_are_one_node_in_any_order(index_of, variant):
    rows = ["Ada Lovelace,born in,London", f"{variant},died in,london", f"Byron,child,{variant}"]
    for order in permutations(rows):
        index = index_of("g.csv", HEADER + "\n".join(order))
        assert nodes(index, "ada lovelace") == {"Ada_Lovelace"}
        assert facts(index, "Ada_Lovelace") == {("born in", "London"), ("died in", "London")}
        assert facts(index, "Byron") == {("child", "Ada Lovelace")}


@pytest.mark.parametrize("terms", ["name,aliases\nAda Lovelace,AL", "id,name\nAda Lovelace,Ada"])
def test_a_term_list_lends_its_spelling_to_another_table(index_of, terms):
    index = index_of("g.csv", HEADER + "ADA Lovelace,born in,London", "t.csv", terms)
    assert facts(index, "Ada_Lovelace") == {("born in", "London")}


@pytest.mark.parametrize(
    ("content", "key", "count"),
    [
        ("name\nAda Lovelace\nada\u00a0lovelace", "ada lovelace", 1),
        ("name\nTP53\nTp53", "tp53", 2),
        ("name\nMyc\nmyc\nMYC", "myc", 3),
        ("name\nBill\nbill", "bill", 2),
        ("name,type\nTurkey,Country\nturkey,Bird", "turkey", 2),
        ("id,name\nAbcdefg,Orvanol\nabcdefg,orvanol", "orvanol", 2),
    ],
)
def test_case_counts_only_where_it_carries_meaning(index_of, content, key, count):
    assert len(nodes(index_of("t.csv", content), key)) == count


def test_an_alias_does_not_replace_the_name(index_of):
    index = index_of("g.csv", HEADER + "Ada Lovelace,alias,Ada King\nAda Lovelace,born in,London")
    ada = next(index.direct_facts(ID + "Ada_Lovelace"))[0]
    assert (ada.label, ada.aliases) == ("Ada Lovelace", ("Ada King",))


@pytest.mark.parametrize(
    "cell",
    ["10 December 1815", "10\u00a0Dec 1815", "December 10th, 1815", "10-Dec-1815", "1815/12/10"]
    + ["1815-12-10 00:00:00", "+1815-12-10T00:00:00Z", "Sun, 10 Dec 1815 08:00:00 +0000"]
    + ["10.12.1815", "10/12/1815", "10/12/1815 12:00:00 AM"],
)
def test_a_date_is_a_value_however_it_is_written(index_of, cell):
    index = index_of("g.csv", f'{HEADER}Ada,born,"{cell}"\nAda,died,27/11/1852')
    assert [end for *_, end in index.direct_facts(ID + "Ada")] == [
        Value(day, XSD + "date", day) for day in ("1815-12-10", "1852-11-27")
    ]


def test_the_month_comes_first_if_it_does_in_the_other_dates(index_of):
    index = index_of("g.csv", HEADER + "Ada,born,12/10/1815\nAda,died,11/27/1852")
    assert facts(index, "Ada") == {("born", "1815-12-10"), ("died", "1852-11-27")}


@pytest.mark.parametrize("cell", ["10/12/1815", "10-Dec-15", "27/11/52"])
def test_an_unclear_date_is_refused_with_its_line(index_of, cell):
    with pytest.raises(KgbuildError, match=f'g.csv, line 2: the date "{cell}".*\n.*YYYY-MM-DD'):
        index_of("g.csv", f"{HEADER}Ada,born,{cell}")


@pytest.mark.parametrize("heading", ["cik", "CIK number", "Wikidata ID"])
def test_a_registers_column_gives_the_ids(index_of, heading):
    index = index_of("t.csv", f"name,{heading}\nOrvane,0320193\nElm,n/a\nOak,n/a\nAsh,")
    found = [nodes(index, key) for key in ("orvane", "elm", "oak", "ash")]
    assert (found, index.notes()) == ([{"0320193"}, {"Elm"}, {"Oak"}, {"Ash"}], [])


def test_a_released_index_is_kept_for_rdf_and_not_for_a_table(index_of):
    def is_kept(name, content):
        source = [Path(name).suffix, hashlib.sha256(content.encode()).hexdigest()]
        released = hashlib.sha256(json.dumps([1, "https://kg.test/", [source]]).encode())
        return index_of(name, content).path.stem == released.hexdigest()[:32]

    assert is_kept("g.nt", '<a:a> <http://schema.org/name> "Ada" .')
    assert not is_kept("t.csv", "name\nAda")


def test_every_run_says_how_much_was_linked_and_which_column_may_hold_ids():
    write_corpus({"a.txt": life(0)})
    Path("t.csv").write_text("name,staff no\nAnna Brook,7\nanna brook,7")
    for extracted in (1, 0):
        summary = kgbuild.run("corpus", "out.jsonl", kg="t.csv", report="r.json", ray="off")
        report = json.loads(Path("r.json").read_text())
        assert (report["extracted"], report["linked"], report["unlinked"]) == (extracted, 1, 1)
        assert "Linked to the input graph: 1 of the 2 entities found" in str(summary)
        assert 'If "staff no" holds the ids, change its heading to id' in report["warnings"][0]


def test_known_facts_that_are_marked_wrong_are_not_added():
    write_corpus({"a.txt": life(0)})
    rows = ["birthplace,Bergen", "place_of_birth,Bergen", "dateOfBirth,2 May 1800"]
    rows += ["spouse,Jon Berg", "employer,Orvane Ltd", "hobby,Chess", "residence,Oslo"]
    Path("g.csv").write_text(HEADER + "\n".join(f"Anna Brook,{row}" for row in rows))
    rules = ["birthplace,Bergen", "P19,Bergen", "P569,1800", "employer,orvane", "hobby,chess"]
    wrong = "".join(f"wrong,Anna Brook,{rule}\n" for rule in rules)
    # Anna is still in the graph, by a fact of another document.
    write_corpus({"b.txt": "Anna Brook died in Leeds."})
    Path("c.csv").write_text(wrong + "wrong,Jon Berg,spouse,Anna Brook")
    settings = {"kg": "g.csv", "add_known": True, "corrections": "c.csv", "ray": "off"}
    summary = kgbuild.run("corpus", "out.jsonl", **settings)
    assert triples(read_facts()) == {
        ("Anna Brook", "place of death", "Leeds"),
        ("Anna Brook", "residence", "Oslo"),
    }
    assert summary.warnings == []


@pytest.mark.parametrize("rows_before", [0, 9_000])
def test_a_stray_byte_costs_one_character(index_of, rows_before):
    start = "id,label\n" + "".join(f"{n},Zoë {n}\n" for n in range(rows_before))
    index = index_of("t.csv", f"{start}a,São Paulo\nb,Zoë".encode() + b"\x92s Caf\xc3\xa9\n")
    assert (nodes(index, "são paulo"), nodes(index, "zoë \ufffd s café")) == ({"a"}, {"b"})


def test_cells_may_be_padded_to_a_fixed_width(index_of):
    rows = [f"{number},{name:\0<40}" for number, name in enumerate(["Orvane", "Elm", "Oak"])]
    assert nodes(index_of("t.csv", "\n".join(["id,label", *rows, ""])), "elm") == {"1"}
