import asyncio
import json
import shutil
import sys
from pathlib import Path

import duckdb
import pytest
from mcp import Client, StdioServerParameters

from kgbuild.cli import main
from kgbuild.records.documents import Document
from kgbuild.records.facts import Spell
from kgbuild.targets.locations import parse_target
from kgbuild.targets.questions.server import MOST_CHARACTERS, bounded
from kgbuild.targets.settings import WriteSettings
from tests.graphs import CAREER, CFO, Called, Said, employed, graph_of

ORG = "Organization"


def stated(subject, relation, object_, types=("Person", ORG), *spells, date=None):
    text = f"{subject} and {object_}, by {relation}."
    said = Said(subject, types[0], relation, object_, types[1], 0.9, spells)
    return Document(text, text, date=date), [said]


DOCUMENTS = [
    *CAREER,
    stated("Ute Brandis", "P569", "1968", ("Person", "Date")),
    stated("Ute Brandis", "P108", "Kestrel Marine", ("Person", ORG), Spell(start="2022")),
    stated("Lech Wałęsa", "P108", "Kestrel Marine"),
    stated("Lech Wałęsa", "P108", Called("Tarn Steel, Inc.", "TSI")),
    stated("Beto O’Rourke", "P108", "Tarn Steel, Inc."),
    stated("Jonas Støre", "P108", "Weir Mills", ("Person", ORG), Spell(ended=True), date="2010"),
    stated("Jonas Berg", "P108", "Weir Mills"),
    *(stated(firm, "P159", "Oslo", (ORG, "Place")) for firm in ("Halden Marine", "Kestrel Marine")),
    *(stated(f"Firm {letter}", "P159", "Oslo", (ORG, "Place")) for letter in "ABC"),
    employed("\x1b[2J", "Eve Lund"),
]


def write(documents, *paths):
    with graph_of(documents) as graph:
        for path in paths:
            parse_target(str(path)).write(graph, WriteSettings())
    return paths


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's [a] type=graph")
    return write(DOCUMENTS, *(folder / f"g.{kind}" for kind in ("parquet", "jsonl", "jsonl.gz")))


@pytest.fixture
def command(capsys):
    def run(*arguments, code=0):
        with pytest.raises(SystemExit) as stopped:
            main(list(map(str, arguments)))
        assert (stopped.value.code or 0) == code
        return capsys.readouterr()[bool(code)]

    return run


@pytest.fixture
def ask(command, files):
    return lambda *words, graph=files[0]: json.loads(command("ask", graph, *words, "--json"))


def labels(entities):
    return [entity["label"] for entity in entities]


def routes(answer):
    return [labels(path["entities"]) for path in answer["paths"]]


def test_each_kind_of_file_gives_the_lines_of_the_graph(ask, files):
    lines = list(map(json.loads, files[1].read_text().splitlines()))
    for name in ("Ute Brandis", "Halden Marine", "Jonas Støre"):
        own = [line for line in lines if name in labels([line["subject"], line["object"]])]
        answers = [ask(name, graph=file)["facts"] for file in files]
        assert answers[0] == [{k: v for k, v in f.items() if k != "format"} for f in answers[1]]
        assert answers[1] == answers[2] and len(answers[1]) == len(own)
        assert all(line in answers[1] for line in own)


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ("lech walesa", "Lech Wałęsa"),
        ("Walesa, Lech", "Lech Wałęsa"),
        ("O'Rourke", "Beto O’Rourke"),
        ("store", "Jonas Støre"),
        ("TSI", "Tarn Steel, Inc."),
        ("Halden Marine Ltd", "Halden Marine"),
        ("https://example.org/kg/place/oslo", "Oslo"),
    ],
)
def test_a_name_is_found_as_people_type_it(ask, typed, label):
    answer = ask(typed)
    assert labels(answer["entities"]) == [label] and answer["facts"]


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("Ute Brandys", ["Ute Brandis"]),
        ("Brnadis", ["Ute Brandis"]),
        ("Jonas", ["Jonas Berg", "Jonas Støre"]),
        ("'; DROP TABLE facts; --", []),
        ("", []),
    ],
)
def test_a_misspelt_or_unclear_name_gets_suggestions_and_no_facts(ask, typed, offered):
    answer = ask(typed)
    assert labels(answer["suggestions"])[: len(offered) or None] == offered
    assert answer["facts"] == [] and "No entity" in answer["notes"][0]


@pytest.mark.parametrize(
    ("day", "expected"),
    [
        ("2010-12-31", {}),
        ("2016-05-01", {"Ute Brandis": "held Controller", "Ivo Brandt": f"held {CFO}"}),
        (
            "2019-02-10",
            {"Ute Brandis": "may have held Controller", "Ivo Brandt": f"may have held {CFO}"},
        ),
        ("2020", {"Ute Brandis": f"held {CFO}"}),
    ],
)
def test_a_day_keeps_what_held_then_and_marks_what_has_no_dates(ask, day, expected):
    facts = {f["subject"]["label"]: f for f in ask("Halden Marine", "--on", day)["facts"]}
    assert {facts.pop(name)["on"] for name in ("Ada Voss", "Jon Berg", "Eve Lund")} == {"no dates"}
    assert ("Sefton Yards" in facts) == (day > "2018-06")
    assert expected == {
        name: " ".join([fact["on"], *(spell["role"] for spell in fact["qualifiers"])])
        for name, fact in facts.items()
        if fact["predicate"]["label"] == "employer"
    }


def test_a_post_that_an_earlier_document_calls_ended_did_not_hold(ask):
    assert [len(ask("Weir Mills", "--on", day)["facts"]) for day in ("2009", "2011")] == [2, 1]


def test_paths_come_shortest_first_and_those_over_a_hub_last(ask):
    ends = "Halden Marine", "Kestrel Marine"
    over = [[ends[0], middle, ends[1]] for middle in ("Ute Brandis", "Oslo")]
    assert routes(ask(*ends)) == over
    assert routes(ask(*ends, "--on", "2020")) == over[1:]
    cut = ask(*ends, "--limit", "1")
    assert (routes(cut), cut["more"], len(cut["paths"][0]["facts"])) == (over[:1], True, 2)
    far = [*over[0], "Lech Wałęsa", "Tarn Steel, Inc."]
    assert routes(ask("Halden Marine", "Walesa", "--relation", "P108")) == [far[:-1]]
    assert routes(ask("Halden Marine", "TSI", "--relation", "employer")) == [far]
    assert "No path" in ask("Halden Marine", "Weir Mills")["notes"][0]


def test_the_text_has_roles_times_sums_and_sentences_and_cannot_steer_a_terminal(command, files):
    text = command("ask", files[0], "Halden Marine")
    assert "Ute Brandis | employer | Halden Marine  [0.90]\n  Controller, from 2011, until" in text
    assert '"Sefton Yards, Halden Marine."' in text and "on 2018-06, 41,500,000 USD" in text
    assert "[2J" in text and "\x1b" not in text
    assert "Orvane" in command("ask", files[0], "--relation", "Parent Organization")
    assert "The graph has: date of birth, " in command("ask", files[0], "--relation", "employr")


def test_an_empty_graph_has_no_facts(ask):
    for file in write([(("a", "Nothing."), [])], Path("none.parquet"), Path("none.jsonl")):
        assert ask("Ute", graph=file)["facts"] == []


def test_wrong_calls_say_what_to_do(command, files):
    Path("notes.jsonl").write_text('{"text": "Ute"}\n')
    Path("later.jsonl").write_text('{"format": 99}\n')
    Path("cut.parquet").write_bytes(files[0].read_bytes()[:500])
    duckdb.sql("SELECT 1 AS n").write_parquet("other.parquet")
    for arguments, message in [
        (["g.ttl", "Ute"], "need a .parquet or .jsonl"),
        (["absent.parquet", "Ute"], "absent.parquet: cannot read it"),
        (["cut.parquet", "Ute"], "cut.parquet: cannot read it"),
        (["notes.jsonl", "Ute"], "not a graph"),
        (["other.parquet", "Ute"], "not a graph"),
        (["later.jsonl", "Ute"], "Upgrade"),
        ([files[0], "Ute", "--on", "2020-02-30"], "Write it as 2020-06-01"),
        ([files[0]], "NAME"),
    ]:
        assert message in command("ask", *arguments, code=2)
    assert "absent.jsonl" in command("serve", "absent.jsonl", code=2)


def test_an_answer_is_cut_to_size_whatever_makes_it_long(ask):
    many, long = ask("Halden Marine"), ask("Ada Voss")
    many["facts"] = [dict(fact) for fact in many["facts"] * 20]
    long["facts"][0]["subject"]["label"] *= 100_000
    for answer in (bounded(many, 1), bounded(long, 1)):
        assert len(json.dumps(answer, indent=2)) <= MOST_CHARACTERS
        assert answer["more"] and answer["facts"][0]["evidence"][0]["text"]


def test_the_official_client_asks_a_real_server_which_sees_the_next_nights_graph(files):
    graph = shutil.copy(files[0], Path("g.parquet").resolve())

    async def talk():
        arguments = ["-m", "kgbuild", "serve", str(graph)]
        root = Path(__file__).parents[3]
        server = StdioServerParameters(command=sys.executable, args=arguments, cwd=root)
        async with Client(server) as client:

            async def call(tool, /, **arguments):
                return json.loads((await client.call_tool(tool, arguments)).content[0].text)

            tools = (await client.list_tools()).tools
            assert {t.name for t in tools} == {"search", "facts", "paths", "evidence", "schema"}
            assert all(tool.annotations.read_only_hint for tool in tools)
            assert labels((await call("search", name="kestrel"))["entities"]) == ["Kestrel Marine"]
            assert (await call("schema"))["relations"][0]["label"] == "employer"
            first = await call("facts", name="Oslo", limit=3)
            rest = await call("facts", name="Oslo", skip=3)
            assert (first["more"], rest["more"]) == (True, False)
            assert len({f["subject"]["iri"] for f in first["facts"] + rest["facts"]}) == 5
            assert len((await call("paths", name="Halden", other="Kestrel"))["paths"]) == 2
            why = await call("evidence", name="Brandis", relation="employer", other="Halden")
            assert sorted(e["document"] for e in why["facts"][0]["evidence"]) == ["a", "b", "c"]
            refused = await client.call_tool("facts", {"name": "Oslo", "on": "June"})
            assert refused.is_error and "not a date" in refused.content[0].text
            assert (await client.call_tool("facts", {"limit": 5000})).is_error
            write([employed("z", "Zoe Tamm")], graph)
            assert labels((await call("search", name="zoe"))["entities"]) == ["Zoe Tamm"]

    asyncio.run(talk())
