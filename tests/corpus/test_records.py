import datetime
import gzip
import json
from dataclasses import replace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kgbuild.errors import UsageError
from kgbuild.records import Document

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
        ("a.jsonl#5", "wrong encoding"),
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
        ("text,bar", {"keep_field": ["nope"]}, "--keep-field"),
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
    with pytest.raises(UsageError, match="'Key', 'Prose', 'text', 'Day', 'meta'"):
        read_corpus(tmp_path / "a.parquet", text_field="nope")


def test_a_kept_field_may_first_appear_late(read):
    lines = [LINES[0]] * 1_500 + ['{"text": "Late.", "url": "u"}']
    assert read("a.jsonl", "\n".join(lines), keep_field=["url"])[-1].fields == {"url": "u"}
