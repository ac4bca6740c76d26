import csv
import gzip
import io
import json
import random
import textwrap
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pypdfium2 as pdfium
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kgbuild.corpus.formats.pdf_layout import Line, paragraphs
from kgbuild.corpus.settings import ReadSettings
from kgbuild.records.documents import Document, Skipped

OFFICE = Path(__file__).parent / "office"
STORY = (
    "Zoë Müller was born in São Paulo. She founded the “Café Société” office with "
    "François Lefèvre-Dupont in Besançon for €5 million."
)
FILLER = (
    "The committee examined internationalisation, telecommunications and pharmaceutical "
    "manufacturing throughout the afternoon."
)
LAST = (
    "Its representatives in Massachusetts, Pennsylvania, Johannesburg, Philadelphia, Copenhagen "
    "and Saskatchewan report to Konstantin Featherington."
)
REPORT = "\n\n".join(
    ["Orvane Labs", STORY, "Marit Oskarsen", "Halcyon Securities", "Lyon", "France", "Malmö"]
    + ["Sweden", " ".join([FILLER] * 5), LAST]
)
MARKDOWN = f"""---
title: Not prose
---
# Orvane Labs
{textwrap.fill(STORY, 30).replace("Zoë", "**Zoë**").replace("Besançon", "[Besançon](http://b.test)")}
- Marit Oskarsen
- Halcyon Securities

| Lyon | France |
|---|---|
| Malmö | Sweden |

```python
print("Not prose")
```
{" ".join([FILLER] * 5)}

{LAST}
"""
HTML = f"""<!doctype html><html><head><title>Not prose</title><style>p {{}}</style></head><body>
<nav><ul><li>Not prose</ul></nav><script>let a = "<p>Not prose</p>";</script><!-- Not prose -->
<h1>Orvane Labs</h1><p>{textwrap.fill(STORY, 40).replace("Zoë", "<b>Z</b>o&euml;")}
<ul><li>Marit Oskar&shy;sen<sup class="reference">[1]</sup><li>Halcyon Securities</ul>
<table><tr><td>Lyon<td>France<tr><td>Malmö<td>Sweden</table><div hidden>Not prose</div>
<p>{" ".join([FILLER] * 5)}</p><footer>Not prose</footer></body></html><p>{LAST}"""


def table(delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([["ID", "Text"], ["r", REPORT]])
    return out.getvalue()


SAVED = {
    "a.txt": REPORT,
    "a.MD": MARKDOWN,
    "a.Html": HTML,
    "a.jsonl": json.dumps({"text": REPORT}, ensure_ascii=False) + "\n",
    "a.json": json.dumps([{"text": REPORT}], ensure_ascii=False, indent=2),
    "a.CSV": table(","),
    "a.tsv": table("\t"),
}
FUZZ = settings(
    derandomize=True, deadline=None, suppress_health_check=list(HealthCheck), database=None
)


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def parquet():
    out = io.BytesIO()
    pq.write_table(pa.table({"text": [REPORT]}), out)
    return out.getvalue()


def pdf_of(lines, properties=""):
    shown = " ".join(f"({line}) Tj T*" for line in lines)
    return f"""%PDF-1.4
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <<>> stream
BT /F 11 Tf 14 TL 72 690 Td {shown} ET
endstream endobj
5 0 obj <<{properties}>> endobj
trailer <</Root 1 0 R/Info 5 0 R>>""".encode()


def binary(name):
    return parquet() if name.endswith("parquet") else (OFFICE / name).read_bytes()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", SAVED)
def test_every_format_and_encoding_gives_the_same_text(read, name, encoding):
    expected = REPORT
    if name == "a.MD":  # a Markdown table's first row is always its header
        expected = REPORT.replace(
            "Lyon\n\nFrance\n\nMalmö\n\nSweden", "Lyon: Malmö; France: Sweden."
        )
    assert [item.text for item in read(name, SAVED[name].encode(encoding))] == [expected]


@pytest.mark.parametrize("name", ["report.pdf", "report.docx", "report.parquet"])
def test_office_files_give_the_same_text_packed_or_not(read, name):
    content = binary(name)
    found = read(name, content) + read(f"{name}.GZ", gzip.compress(content))
    found += read("a.zip", zipped({name: content}))
    assert [item.text for item in found] == [REPORT] * 3


def test_a_pages_text_is_its_article_without_what_surrounds_it(read):
    links = "".join(f'<li><a href="/{n}">Ten other stories, part {n}</a>' for n in range(9))
    page = f"""<div class="sidebar"><p>Subscribe for a dollar.<ul>{links}</ul></div>
        <article><p>{STORY}<p>{" ".join([FILLER] * 5)}<p>{LAST}</article>"""
    assert read("a.html", page)[0].text == "\n\n".join([STORY, " ".join([FILLER] * 5), LAST])


def test_pdf_pages_start_where_they_do_in_print(read_corpus):
    (document,) = read_corpus(OFFICE / "report.pdf")
    first, second = document.pages
    printed = pdfium.PdfDocument(OFFICE / "report.pdf")[1].get_textpage().get_text_range()
    assert first == 0
    assert document.text[second:].startswith(printed[:25])


@pytest.mark.parametrize(
    ("upper", "lower", "joined"),
    [
        ("Marit Oskar-", "sen left.", "Marit Oskarsen left."),
        ("Jean-", "Pierre left.", "Jean-Pierre left."),
        ("A Lyon-", "based firm.", "A Lyon-based firm."),
        ("In Aix-", "en-Provence.", "In Aix-en-Provence."),
        ("In 1914-", "18.", "In 1914-18."),
        ("Seo Min-", "jun left.", "Seo Min-jun left."),
        ("Geun-", "hye Park left.", "Geun-hye Park left."),
        ("Tsai Ing-", "wen left.", "Tsai Ing-wen left."),
        ("They saw Bu-", "san.", "They saw Busan."),
        ("Its vice-", "chair left.", "Its vice-chair left."),
        ("A state-of-", "the-art firm.", "A state-of-the-art firm."),
        ("Ban Ki-moon met Ki-", "moon.", "Ban Ki-moon met Ki-moon."),
    ],
)
def test_only_a_typesetters_hyphen_is_dropped(upper, lower, joined):
    page = [Line(upper, 0, 99, 500, 10, 20, False), Line(lower, 0, 50, 488, 10, 20, False)]
    assert paragraphs([page]) == (joined, (0,))


def test_a_pdf_that_is_not_hyphenated_keeps_its_hyphens(read):
    lines = ["The committee met on Monday and approved the accounts"] * 40
    (document,) = read("a.pdf", pdf_of([*lines, "of the firm that took the name of Kwik-", "fit."]))
    assert document.text.endswith("Kwik-fit.")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", "In ~~Antwerp~~ Rotterdam.\n\n~~Paula leads it.~~"),
        (
            "a.html",
            "In <del>Antwerp</del><s>Ghent</s> <strike>Lille</strike> <ins>Rotterdam</ins>.",
        ),
        ("a.html", 'In <span style="text-decoration: line-through">Antwerp</span> Rotterdam.'),
        (
            "a.html",
            "<style>.c1{text-decoration:line-through}</style>In <b class=c1>X</b> Rotterdam.",
        ),
    ],
)
def test_struck_out_text_is_left_out(read, name, content):
    assert read(name, content)[0].text == "In Rotterdam."


def test_struck_out_word_text_is_left_out(read):
    styles = '<styles><style styleId="Gone"><rPr><strike/></rPr></style></styles>'
    body = """<document><p><pPr><rPr><strike/></rPr></pPr><r><t>In </t></r>
        <r><rPr><strike/></rPr><t>Antwerp</t></r><r><rPr><dstrike val="1"/></rPr><t>Ghent</t></r>
        <r><rPr><rStyle val="Gone"/></rPr><t>Lille</t></r>
        <r><rPr><strike val="0"/><rPrChange><strike/></rPrChange></rPr><t>Rotterdam.</t></r></p>
        <p><pPr><pStyle val="Gone"/></pPr><r><t>Paula leads it.</t></r></p></document>"""
    (document,) = read("a.docx", zipped({"word/document.xml": body, "word/styles.xml": styles}))
    assert document.text == "In Rotterdam."


def test_scanned_pages_are_named_and_the_others_are_read(read):
    def with_picture(pdf):
        page, picture = pdf.new_page(99, 99), pdfium.PdfImage.new(pdf)
        picture.set_bitmap(pdfium.PdfDocument(OFFICE / "report.pdf")[0].render())
        page.insert_obj(picture)
        page.gen_content()
        pdf.save(out := io.BytesIO())
        return out.getvalue()

    (skip,) = read("scan.pdf", with_picture(pdfium.PdfDocument.new()))
    assert (skip.document, skip.reason) == ("scan.pdf", "scanned")
    document, skip = read("part.pdf", with_picture(pdfium.PdfDocument(OFFICE / "report.pdf")))
    assert (document.text, skip.document, skip.reason) == (REPORT, "part.pdf#page=3", "scanned")


def test_word_text_accepts_tracked_changes_and_keeps_text_boxes(read):
    box = "<txbxContent><p><r><t>Boxed.</t></r></p></txbxContent>"
    body = f"""<document><p><r><t>Ada lives in </t></r><del><r><delText>Rome</delText></r></del>
        <r><Choice>{box}</Choice><Fallback>{box}</Fallback><instrText>PAGE</instrText></r>
        <ins><r><t>Baden</t><noBreakHyphen/><t>Baden.</t></r></ins></p></document>"""
    (document,) = read("a.docx", zipped({"word/document.xml": body}))
    assert document.text == "Ada lives in Baden-Baden.\n\nBoxed."


def test_plain_text_loses_only_its_mark(read):
    text = " One\r\ntwo\0\rthree\n\n"
    assert read("a.txt", text.encode("utf-8-sig")) == [Document("a.txt", text)]
    assert read("a.txt", f"\ufeff{text}".encode("utf-16-be")) == [Document("a.txt", text)]
    assert read("a.txt", text.encode("utf-8-sig"), encoding="utf8") == [Document("a.txt", text)]


@FUZZ
@given(text=st.text(st.characters(categories=["L", "M", "N", "P", "S"]), min_size=1))
def test_valid_utf8_is_always_read_as_utf8(read, text):
    assert read("a.txt", text) == [Document("a.txt", text)]
    assert read("a.jsonl", json.dumps({"text": text}, ensure_ascii=False))[0].text == text


@pytest.mark.parametrize("text", ["São", "é", "“€5”", "Zoë’s ½ – ¾ ¿¡", "ÅÄÖ åäö"])
def test_short_windows_text_is_read_rightly(read, text):
    assert read("a.txt", text.encode("cp1252"))[0].text == text


def test_a_setting_forces_the_encoding(read):
    assert read("a.txt", "Łódź".encode("cp1250"), encoding="cp1250")[0].text == "Łódź"
    assert read("a.csv", "text\nŁódź".encode("utf-16-le"), encoding="utf-16-le")[0].text == "Łódź"
    assert read("a.txt", "São".encode("cp1252"), encoding="utf-8")[0].reason == "wrong encoding"
    for name in ("klingon", "base64"):
        with pytest.raises(ValueError, match="not a text encoding"):
            ReadSettings(encoding=name)


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.txt", b"", "empty"),
        ("a.txt", b"\xef\xbb\xbf \r\n", "empty"),
        ("a.html", b"<script>a</script>", "empty"),
        ("a.csv", b"id,text\n", "empty"),
        ("a.json", b"[]", "empty"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "binary"),
        ("a.csv", random.Random(0).randbytes(9_000), "binary"),
        ("a.jsonl", random.Random(1).randbytes(9_000), "binary"),
        ("a.xlsx", b"PK", "unknown type"),
        ("a.txt.gz", b"not gzip", "damaged"),
        ("a.txt.gz", gzip.compress(REPORT.encode())[:-30], "damaged"),
        ("a.txt.bz2", b"not bzip2", "damaged"),
        ("a.zip", b"PK", "damaged"),
        ("a.pdf", b"%PDF-1.4 cut", "damaged"),
        ("a.docx", b"not Word", "damaged"),
        ("a.parquet", b"PAR1 cut", "damaged"),
        ("a.pdf", binary("locked.pdf"), "encrypted"),
        ("a.docx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "encrypted"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_skipped_with_its_reason(read, name, content, reason):
    (skip,) = read(name, content)
    assert (skip.document, skip.reason) == (name, reason)
    assert skip.detail


@pytest.mark.parametrize("name", ["report.pdf", "report.docx", "report.parquet", "a.zip", "a.gz"])
def test_damage_anywhere_raises_nothing(read, name):
    packed = {"a.zip": zipped(SAVED), "a.gz": gzip.compress(REPORT.encode())}
    content, chance, skips = packed.get(name) or binary(name), random.Random(0), 0
    for _ in range(30):
        damaged = bytearray(content)
        for _ in range(4):
            damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        items = read(name, damaged) + read(name, damaged[: chance.randrange(len(damaged))])
        assert len(items) >= 2  # neither file vanishes in silence
        skips += any(isinstance(item, Skipped) for item in items)
    assert skips


def test_all_of_the_public_prose_reads(read_corpus, data):
    items = read_corpus(data / "prose")
    assert all(isinstance(item, Document) for item in items)
    assert sum("wikipedia_articles" in item.id for item in items) == 96
    with zipfile.ZipFile(data / "prose/state_union.zip") as archive:
        texts = {item.id: item.text for item in items}
        for name in (name for name in archive.namelist() if name.endswith(".txt")):
            assert texts[f"state_union.zip/{name}"] == archive.read(name).decode("cp1252")
