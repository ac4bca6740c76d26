import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kgbuild.english.document_dates import iso_date
from tests.corpus.test_formats import pdf_of, zipped

SOURCE = ("Ada: a life", "2019-03-04", "https://x.test/ada")
TITLE, DATE, URL = SOURCE
LINKED_DATA = json.dumps({"@graph": [{"headline": TITLE, "datePublished": "2019-03-04T23:00-08"}]})


def source_of(document):
    return document.title, document.date, document.url


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", f"Headline,Published At,Link,text\n{TITLE},4 March 2019,{URL},Ada."),
        (
            "a.json",
            json.dumps({"text": "Ada.", "meta": {"title": TITLE, "date": DATE, "url": URL}}),
        ),
        ("a.md", f'---\ntitle: "{TITLE}"\ndate: {DATE}\nurl: {URL}\n---\nAda.'),
        ("a.md", f"---\r\ntitle: {TITLE}\r\ndate: {DATE}\r\nurl: {URL}\r\n---\r\nAda."),
        ("a.md", f'+++\ntitle = "{TITLE}"\ndate = {DATE}T09:00:00Z\nurl = "{URL}"\n+++\nAda.'),
        (
            "a.html",
            f'<title>{TITLE} | X</title><meta property="og:title" content="{TITLE}">'
            f'<meta property="article:published_time" content="{DATE}T09:00:00Z">'
            f'<link rel="canonical" href="{URL}"><p>Ada.',
        ),
        (
            "a.html",
            f'<script type="application/ld+json">{LINKED_DATA}</script>'
            '<meta property="og:url" content="https://bob:pw@x.test/ada"><p>Ada.',
        ),
        (
            "a.html",
            f'<svg><title>Icon</title></svg><title>{TITLE}</title><time datetime="{DATE}"></time>'
            f'<link rel="canonical" href="{URL}"><p>Ada.',
        ),
    ],
    ids=lambda value: value[:8],
)
def test_title_date_and_url_need_no_flag(read, name, content):
    (document,) = read(name, content)
    assert (document.text, source_of(document)) == ("Ada.", SOURCE)


def test_flags_name_other_fields(read_corpus, tmp_path):
    record = {"text": "Ada.", "title": "Dr", "what": TITLE, "when": DATE, "where": URL}
    pq.write_table(pa.Table.from_pylist([record]), tmp_path / "a.parquet")
    flags = {"title_field": "what", "date_field": "when", "url_field": "where"}
    assert source_of(read_corpus(tmp_path / "a.parquet", **flags)[0]) == SOURCE


def test_a_title_is_bounded_and_a_url_is_a_web_address(read):
    record = {"text": "Ada.", "title": "long " * 9_000, "url": "javascript:alert(1)"}
    (document,) = read("a.json", json.dumps(record))
    assert (len(document.title), document.url) == (300, None)


@pytest.mark.parametrize(
    ("name", "content", "title"),
    [
        ("a.txt", "Orvane Inc.\r\n\r\nAda left.", "Orvane Inc."),
        ("a.txt", "Minutes\n=======\nAda left.", "Minutes"),
        ("a.txt", "Ada left.\n\nBob came.", None),
        ("a.txt", "Ada left the\r\nfirm.", None),
        ("a.txt", "Ada left\n\n", None),
        ("a.txt", "word " * 40 + "\n\nAda left.", None),
        ("a.md", "Intro.\n\n## The ~~old~~ *new* firm\n\n# Later", "The new firm"),
    ],
)
def test_a_first_line_or_heading_is_the_title(read, name, content, title):
    assert read(name, content)[0].title == title


@pytest.mark.parametrize(
    ("written", "title"),
    [("Minutes", "Minutes"), ("Microsoft Word - x.doc", None), ("untitled", None), ("", None)],
)
def test_pdf_and_word_properties_count_unless_they_are_placeholders(read, written, title):
    core = f"<core><title>{written}</title><created>{DATE}T09:00:00Z</created></core>"
    word = zipped({"word/document.xml": "<p><r><t>Ada.</t></r></p>", "docProps/core.xml": core})
    pdf = pdf_of(["Ada."], f"/Title({written})/CreationDate(D:20190304090000+01'00')")
    for document in read("a.docx", word) + read("a.pdf", pdf):
        assert (document.text, *source_of(document)) == ("Ada.", title, DATE, None)


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        (DATE, ["2019/3/4", "20190304", "2019-03-04 23:59:00", "March 4th, 2019", "04-Mar-2019"]),
        (DATE, ["1551700000", "1551700000000", "Mon, 04 Mar 2019 09:00:00 EST"]),
        ("2019-03-25", ["25/03/2019", "3/25/2019 9:00", "25.03.2019"]),
        ("2019-03", ["2019-03", "March 2019"]),
        ("2019", ["2019"]),
        (None, ["01/02/2024", "4 March", "2019-02-30", "0001-01-01", "soon", "7", "", "1/2/24"]),
    ],
)
def test_dates_keep_their_precision_and_none_is_guessed(expected, spellings):
    assert [iso_date(written) for written in spellings] == [expected] * len(spellings)


@pytest.mark.parametrize(
    ("other", "date"),
    [("25/02/2024", "2024-02-01"), ("02/25/2024", "2024-01-02"), ("03/02/2024", None)],
)
def test_a_files_other_rows_settle_day_and_month(read, other, date):
    assert read("a.csv", f"date,text\n01/02/2024,Ada.\n{other},Bob.\n")[0].date == date


def test_every_news_article_has_its_source(read_corpus, data):
    documents = read_corpus(data / "wikinews/wikinews_2019.csv.gz")
    assert len(documents) == 171
    assert all(all(source_of(document)) for document in documents)
