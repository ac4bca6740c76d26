import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest

from kgbuild.records.documents import Document

TEXT = b"Ada lives in London."


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def tarred(members):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return out.getvalue()


@pytest.mark.parametrize(("name", "pack"), [("a.ZIP", zipped), ("a.tgz", tarred)])
def test_members_are_named_by_path_and_a_bad_one_costs_only_itself(read, name, pack):
    members = {
        "bad.pdf": b"no",
        "d/é.txt.bz2": bz2.compress(TEXT),
        "in.zip": zipped({"b.txt.xz": lzma.compress(TEXT)}),
        "__MACOSX/._b.txt": b"\0",
        ".git/config": TEXT,
    }
    skip, *documents = read(name, pack(members))
    assert (skip.document, skip.reason) == (f"{name}/bad.pdf", "damaged")
    assert documents == [
        Document(f"{name}/d/é.txt.bz2", TEXT.decode()),
        Document(f"{name}/in.zip/b.txt.xz", TEXT.decode()),
    ]


def test_a_member_with_a_password_is_named(read):
    content = bytearray(zipped({"b.txt": TEXT}))
    content[content.index(b"PK\1\2") + 8] |= 1  # the flag that zip -e sets
    (skip,) = read("a.zip", content)
    assert (skip.document, skip.reason) == ("a.zip/b.txt", "encrypted")


@pytest.mark.parametrize(
    ("name", "content", "limit", "enough"),
    [
        ("a.txt", TEXT, "max_document_chars", 20),
        ("a.html", b"<p>" + TEXT, "max_document_chars", 20),
        ("a.csv", b"text\n" + TEXT, "max_document_chars", 20),
        ("a.html", b"<p>" + TEXT, "max_source_bytes", 23),
        ("a.jsonl", b'{"text":"' + TEXT + b'"}', "max_source_bytes", 31),
        ("a.txt.gz", gzip.compress(TEXT), "max_unpacked_bytes", 20),
        ("a.zip", zipped({"b.txt": TEXT}), "max_unpacked_bytes", 20),
        ("a.zip", zipped({"b.zip": zipped({"c.txt": TEXT})}), "max_nesting", 2),
        ("a.html", b"<div>" * 98 + TEXT, "max_markup_depth", 100),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_limit_is_exact_and_its_refusal_names_it(read, name, content, limit, enough):
    assert read(name, content, **{limit: enough})[0].text == TEXT.decode()
    (skip,) = read(name, content, **{limit: enough - 1})
    assert f"{limit} = {enough - 1}" in skip.detail


def test_a_line_past_the_limit_costs_only_itself(read):
    lines = f'{{"text": "{"x" * 999}"}}\n{{"text": "Short."}}\n'
    skip, document = read("a.jsonl", lines, max_source_bytes=100)
    assert (skip.reason, document.text) == ("too large", "Short.")


@pytest.mark.parametrize("line", [b"a", b"\n", b'{"text": "Ada."}\n'])
def test_a_file_that_unpacks_to_10_gb_is_refused_before_any_of_it_is_used(read, line):
    (skip,) = read("a.jsonl.gz", gzip.compress(line * (10_000_000 // len(line))) * 1_000)
    assert skip.reason == "too large" and "max_unpack_ratio" in skip.detail


def test_an_archive_inside_another_is_limited_too(read):
    inner = gzip.compress(b"a" * 10_000_000) * 1_000
    document, skip = read("a.zip", zipped({"a.txt": TEXT, "b.pdf.gz": inner}))
    assert (document.id, skip.document) == ("a.zip/a.txt", "a.zip/b.pdf.gz")
    assert "max_unpack_ratio" in skip.detail
