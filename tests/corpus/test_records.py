import datetime
import gzip
import json
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import kgbuild
from kgbuild.errors import UsageError
from kgbuild.records.documents import Document
from tests.corpora import life, write_corpus

ADA, ZOE = "Ada, a writer, lives in London.", 'Zoë said "yes"; she left.'
RECORDS = [{"id": 1, "text": ADA}, {"id": 2, "text": ZOE}]
QUOTED = '"Zoë said ""yes""; she left."'
LINES = [json.dumps(record) for record in RECORDS]


def outline(items):
    return [
        (item.id, item.text) if isinstance(item, Document) else (item.document, item.reason)
        for item in items
    ]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f'id,text\r1,"{ADA}"\r2,{QUOTED}'),
        ("a.csv", f"ID;Body\r\n1;{ADA}\r\n;\r\n\r\n2;{QUOTED}\r\n"),
        ("a.csv", f"sep=;\n Doc ID ; TEXT ;\n1;{ADA};\n2;{QUOTED};\n"),
        ("a.csv", f'Summary,\n"Exported 3 May, 2024",\n,\nid,text\n1,"{ADA}"\n2,{QUOTED}\n'),
        ("a.csv", f',id,text\n0,1, "{ADA}"\n,id,text\n1,2,{QUOTED}\n'),
        ("a.csv", f"id|kind|message\n1|text|{ADA}\n2|text|{ZOE}\n"),
        ("a.tsv", f"id\ttext\n1\t{ADA}\n2\t{ZOE}\n"),
        ("a.jsonl", "\r\n\r\n".join(LINES)),
        ("a.jsonl", json.dumps(RECORDS)),
        ("a.jsonl", "\n".join(json.dumps(record, indent=2) for record in RECORDS)),
        ("a.json", "\n".join(LINES)),
        ("a.json", json.dumps(RECORDS, indent=2)),
        ("a.json", "[\n" + ",\n".join(LINES) + "\n]"),
        ("a.json", json.dumps({"message": "ok", "articles": RECORDS})),
    ],
    ids=lambda value: value[:12],
)
def test_ordinary_layouts_give_the_same_documents(read, name, content):
    assert outline(read(name, content)) == [(f"{name}#1", ADA), (f"{name}#2", ZOE)]


def test_a_lone_column_keeps_its_commas(read):
    assert outline(read("a.csv", f"text\n{ADA}\n")) == [("a.csv#1", ADA)]


def test_tsv_text_may_open_with_a_quote(read):
    assert outline(read("a.tsv", 'id\ttext\n1\t"Yes," she said.\n')) == [
        ("a.tsv#1", '"Yes," she said.')
    ]


def test_a_broken_json_line_costs_only_itself(read):
    lines = [b"{oops", LINES[0].encode(), b"[" * 100_000, b'{"id": 7}', b'{"text": "\x81"}', b"3"]
    items = read("a.jsonl", b"\n".join([*lines, '{"text": "é \\ud83d"}'.encode()]))
    assert outline(items) == [
        ("a.jsonl#1", "broken line"),
        ("a.jsonl#1", ADA),
        ("a.jsonl#3", "broken line"),
        ("a.jsonl#7", "empty"),
        ("a.jsonl#5", "\ufffd"),
        ("a.jsonl#6", "broken line"),
        ("a.jsonl#7", "é \ufffd"),
    ]
    assert items[2].detail.startswith("Line 3:")


def test_a_broken_row_costs_only_itself(read):
    items = read("a.csv", f'id,text\n1,"never closed\n2,{QUOTED}\n3,{ADA}\n4,"two\r\nlines"\n')
    assert outline(items) == [
        ("a.csv#1", "broken line"),
        ("a.csv#2", ZOE),
        ("a.csv#3", "broken line"),
        ("a.csv#4", "two\r\nlines"),
    ]


def test_records_before_a_cut_are_kept(read):
    records = [{"id": n, "text": f"{ADA} {n}"} for n in range(3_000)]
    *documents, skip = read("a.json", json.dumps(records, indent=1)[:-20])
    assert outline(documents) == [(f"a.json#{r['id']}", r["text"]) for r in records[:-1]]
    assert skip.reason == "damaged" and "2,999" in skip.detail
    *documents, skip = read("a.jsonl.gz", gzip.compress(("\n".join(LINES) + "\n").encode())[:-4])
    assert (len(documents), skip.reason) == (2, "damaged")


@pytest.mark.parametrize(
    ("header", "settings", "flag"),
    [
        ("foo,bar", {}, "--text-field"),
        ("body,content", {}, "--text-field"),
        ("text,bar", {"text_field": "nope"}, "--text-field"),
        ("text,bar", {"id_field": "nope"}, "--id-field"),
    ],
)
def test_an_unclear_or_absent_column_lists_the_columns(read, header, settings, flag):
    listed = ", ".join(map(repr, header.split(",")))
    with pytest.raises(UsageError, match=f"a.csv.*{listed}.*{flag}"):
        read("a.csv", f"{header}\none,two\n", **settings)


def test_named_fields_are_found_in_any_case_and_depth(read, read_corpus, tmp_path):
    day = datetime.date(2024, 5, 3)
    record = {"Key": 7, "Prose": ADA, "text": "no", "Day": day, "meta": {"url": "u"}, "note": None}
    asked = {"text_field": "prose", "id_field": "KEY", "keep_field": ["day", "meta.url", "note"]}
    expected = Document("a.jsonl#7", ADA, {"day": "2024-05-03", "meta.url": "u"})
    assert read("a.jsonl", json.dumps(record, default=str), **asked) == [expected]
    pq.write_table(pa.Table.from_pylist([record]), tmp_path / "a.parquet")
    assert read_corpus(tmp_path / "a.parquet", **asked) == [replace(expected, id="a.parquet#7")]
    with pytest.raises(UsageError, match="'Key', 'Prose', 'text', 'Day', 'meta.url'"):
        read_corpus(tmp_path / "a.parquet", text_field="nope")


def test_a_kept_field_may_first_appear_late(read):
    lines = [LINES[0]] * 1_500 + ['{"text": "Late.", "url": "u"}']
    assert read("a.jsonl", "\n".join(lines), keep_field=["url"])[-1].fields == {"url": "u"}


@pytest.mark.parametrize(
    "own", [{"article": ADA}, {"story": {"body": ADA}}, {"description": ADA}, {"body": ADA}]
)
def test_a_records_own_text_is_not_passed_over_for_its_comments(read, own):
    record = json.dumps(own | {"comments": [{"text": "Nice one!"}]})
    assert outline(read("a.json", record)) == [("a.json#1", ADA)]


@pytest.mark.parametrize("after", ["", "\tx"])
def test_an_open_quote_in_a_tsv_with_no_quoting_swallows_no_row(read, after):
    texts = ['"Yes, she said.', ADA, 'The nail was 5"', '"Never closed', ADA]
    rows = "".join(f"{n}\t{text}{after}\n" for n, text in enumerate(texts))
    assert [item.text for item in read("a.tsv", f"id\ttext{after}\n{rows}")] == texts


def test_a_quoted_tsv_cell_may_span_lines(read):
    items = read("a.tsv", 'id\ttext\tkind\n1\t"One.\nTwo."\tx\n2\t"A\tB\nC"\tx\n')
    assert [item.text for item in items] == ["One.\nTwo.", "A\tB\nC"]


@pytest.mark.parametrize(
    ("field", "text"),
    [
        ('<p>Ada of <a href="x">AT&amp;T</a></p><p>Bob</p>', "Ada of AT&T\n\nBob"),
        ("Head\n\n<b>Ada</b> left.", "Head\n\nAda left."),
        ("AT&amp;T&#8217;s &notes;", "AT&T’s &notes;"),
        (
            "If a <b and c> d,\n  ask <ada@x.test>. R&D",
            "If a <b and c> d,\n  ask <ada@x.test>. R&D",
        ),
    ],
)
def test_html_in_a_text_field_is_read_as_html(read, field, text):
    assert read("a.jsonl", json.dumps({"text": field}))[0].text == text


def test_a_file_that_lacks_a_kept_field_is_read(read):
    assert read("a.csv", "text\nAda.\n", keep_field=["url"]) == [Document("a.csv#1", "Ada.")]


def test_text_fields_join_in_the_order_given(read, read_corpus, tmp_path):
    record = {"item_1": "One.", "item_2": "", "Item 3": "Three.", "items": "No.", "lead": "Lead."}
    pq.write_table(pa.Table.from_pylist([record]), tmp_path / "a.parquet")
    asked = {"text_field": ["lead", "item_*", "item_1"]}
    found = read("a.json", json.dumps(record), **asked) + read_corpus(
        tmp_path / "a.parquet", **asked
    )
    found += read("a.csv", f"Export\n{','.join(record)}\n{','.join(record.values())}", **asked)
    assert [item.text for item in found] == ["Lead.\n\nOne.\n\nThree."] * 3


def test_numbered_fields_are_the_text_only_if_they_hold_prose(read):
    record = {"firm": "Orvane Labs", "part_1": ADA * 3, "part_2a": ZOE * 3}
    assert read("a.json", json.dumps(record))[0].text == f"{ADA * 3}\n\n{ZOE * 3}"
    with pytest.raises(UsageError, match="unclear"):
        read("a.csv", "who,address_1,address_2\nAda,12 St James Square,West End of London\n")


def test_filings_read_as_they_are(read_corpus, data):
    items = read_corpus(data / "edgar")
    assert items == read_corpus(data / "edgar", text_field="item_*")
    filings = [item for item in items if isinstance(item, Document) and "#" in item.id]
    assert len(filings) == 47 + 460
    assert all(filing.date and filing.url for filing in filings)
    assert filings[0].date == "2010-02-25" and "RISK FACTORS" in filings[0].text


def test_every_run_warns_once_of_fields_that_no_record_has():
    write_corpus({"a.csv": f"text,who\n{life(0)},me\n", "b.jsonl": '{"text": "Hi.", "url": "u"}'})
    asked = {"text_field": ["text", "bodyy"], "keep_field": ["url", "whom"], "ray": "off"}
    for _ in range(2):
        summary = kgbuild.run("corpus", "out.jsonl", **asked)
        assert (summary.documents, summary.skipped) == (2, [])
        assert summary.warnings == [
            "No record has the field 'bodyy' or 'whom'. The fields are 'text', 'url', 'who'."
        ]
