import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kgbuild
from kgbuild.english.registers import codes_in, register_of
from kgbuild.knowledge.linking import Linker
from tests.corpora import read_facts
from tests.tiny import kinds, named

TYPES = kinds("Person", "Organization", "Place", "Thing")
COMPANIES = """CIK,Company Name,Ticker
0000000101,Orvane Inc.,ORV
102,Orvane Corp,NYSE: ORC.B
103,Halcyon Holdings,HAL|HALB
104,Tern Mining,TSX: TRN
105,Brill,n/a
,Quiet Harbour,
"""


@pytest.fixture
def linker(index_of):
    return Linker(index_of("companies.csv", COMPANIES), TYPES)


def link_of(linker, text, name, ids=(), kind="Organization"):
    start = text.index(name)
    [link] = linker.link(text, [named(kind, name, ((start, start + len(name)),))], {0: ids})
    return link and link.label


@pytest.mark.parametrize(
    ("name", "ids", "expected"),
    [
        ("Orvane", [], None),
        ("Orvane", [("cik", "101")], "Orvane Inc."),
        ("Orvane Inc.", [("cik", "102")], "Orvane Corp"),
        ("An Earlier Name", [("cik", "103")], "Halcyon Holdings"),
        ("Orvane", [("ticker", "ORCB")], "Orvane Corp"),
        ("Orvane", [("ticker", "ORCB"), ("cik", "101")], "Orvane Inc."),
        ("Brill", [("cik", "999")], None),
        ("Kerrow", [("cik", "999"), ("ticker", "HAL")], None),
        ("Brill", [("ticker", "NEW")], "Brill"),
        ("Quiet Harbour", [("cik", "999")], "Quiet Harbour"),
    ],
)
def test_a_records_id_decides_over_the_name(linker, name, ids, expected):
    assert link_of(linker, name, name, ids) == expected


def test_a_person_does_not_take_a_companys_id(linker):
    assert link_of(linker, "Ute Brandis", "Ute Brandis", [("cik", "105")], "Person") is None
    assert link_of(linker, "Ann Lee (NYSE: HAL)", "Ann Lee", kind="Person") is None
    assert link_of(linker, "HAL", "HAL", [("ticker", "HAL")], "Person") == "Halcyon Holdings"


@pytest.mark.parametrize(
    ("name", "rest", "expected"),
    [
        ("Orvane", " (NASDAQ: ORV) said", "Orvane Inc."),
        ("Orvane", ', a Delaware corporation (the "Company") (NYSE:ORC-B)', "Orvane Corp"),
        ("Orvane", " (CIK No. 0000000102)", "Orvane Corp"),
        ("Kerrow", " (TSX: K; Nasdaq GS: HALB)", "Halcyon Holdings"),
        ("Kerrow", ", a unit of Halcyon (NYSE: HAL)", None),
        ("Kerrow", " (LSE: HAL)", None),
        ("Halcyon", " (LSE: HAL)", "Halcyon Holdings"),
        ("Kerrow", " (TSX: TRN)", "Tern Mining"),
        ("Kerrow", " (NYSE: TRN)", None),
        ("Kerrow", " (HAL)", None),
        ("Quiet Harbour", " (NYSE: HAL)", "Quiet Harbour"),
    ],
)
def test_a_ticker_links_the_name_before_it(linker, name, rest, expected):
    assert link_of(linker, name + rest, name) == expected


def test_the_subjects_other_spellings_follow_its_id(linker):
    names = ("ORVANE INC", "Orvane", "Orvane, Inc.", "Orvane Ltd.")
    entities = [named("Organization", name, ((0, 1),)) for name in names]
    links = linker.link("", entities, {0: [("cik", "102")]})
    assert [link and link.label for link in links] == ["Orvane Corp"] * 3 + [None]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("g.csv", "cik_str,ticker,title\n7,ORV,Orvane\n"),
        ("g.csv", "Symbol,Security,CIK\nORV,Orvane,7.0\n"),
        ("g.csv", "id,name,cik,stock symbol\nc1,Orvane,CIK0007,orv\n"),
        ("g.tsv", "Orvane\tcik\t0007\nORVANE\tticker\tORV\n"),
        (
            "g.ttl",
            '<urn:o> <http://schema.org/name> "Orvane" ; <http://x.org/v#hasCIK> 7 ;'
            ' <http://schema.org/tickerSymbol> "NASDAQ ORV" .',
        ),
        (
            "g.ttl",
            "@prefix wdt: <http://www.wikidata.org/prop/direct/> ."
            '<urn:o> <http://schema.org/name> "Orvane" ; wdt:P5531 "0000000007" ; wdt:P249 "ORV" .',
        ),
    ],
)
def test_every_kind_of_source_gives_ids(index_of, file, content):
    linker = Linker(index_of(file, content), TYPES)
    assert link_of(linker, "Kerrow", "Kerrow", [("cik", "7")]) == "Orvane"
    assert link_of(linker, "Kerrow (NYSE: ORV)", "Kerrow") == "Orvane"


def test_a_wikidata_id_may_be_the_nodes_own(index_of):
    graph = '<http://www.wikidata.org/entity/Q7> <http://schema.org/name> "Orvane" .'
    ids = codes_in(register_of("wikidata_id"), "https://www.wikidata.org/wiki/Q7")
    assert link_of(Linker(index_of("g.nt", graph), TYPES), "Kerrow", "Kerrow", ids) == "Orvane"


def test_only_the_subjects_own_fields_hold_its_ids():
    fields = "CIK meta.cik issuerTicker parent_cik target_ticker doi accession_number".split()
    assert list(map(register_of, fields)) == ["cik", "cik", "ticker", None, None, None, None]


def test_an_earlier_index_is_built_again_under_its_name(index_of):
    path = index_of("companies.csv", COMPANIES).path
    with closing(sqlite3.connect(path)) as db:
        db.executescript("DROP TABLE code; PRAGMA user_version = 1")
    index = index_of("companies.csv", COMPANIES)
    assert index.path == path and index.bearing(("cik", "101"))


@pytest.mark.parametrize("file", ["filings.jsonl", "filings.parquet"])
def test_records_that_differ_only_in_their_id_do_not_share_scores(file):
    text = "We appointed Ute Brandis as our Chief Financial Officer."
    records = [{"firm": "Orvane Inc.", "cik": cik, "text": text} for cik in (101, 102, 999, 101)]
    Path("filings.jsonl").write_text("\n".join(map(json.dumps, records)))
    pq.write_table(pa.Table.from_pylist(records), "filings.parquet")
    Path("companies.csv").write_text(COMPANIES)
    summary = kgbuild.run(file, "out.jsonl", subject_field="firm", kg="companies.csv")
    employers = {
        evidence["document"][-1]: fact["object"]["iri"].removeprefix("https://example.org/kg/")
        for fact in read_facts()
        for evidence in fact["evidence"]
    }
    first = "id/0000000101"
    assert employers == {"1": first, "2": "id/102", "3": "thing/orvane", "4": first}
    assert summary.extracted == 3
