import pytest

from tests.corpus.test_formats import FILLER, zipped

ROWS = ["Name: Ada Byron; Employer: Orvane Inc.", "Name: Bo Lind; Since: 2009."]
HEAD, ADA, BO = ["Name", "Since", "Employer"], ["Ada Byron", "", "Orvane Inc."], ["Bo Lind", "2009"]


def paragraphs(read, name, content):
    (document,) = read(name, content)
    return document.text.split("\n\n")


def docx(*rows):
    body = "".join(f"<tr>{''.join(map(word_cell, row))}</tr>" for row in rows)
    return zipped({"word/document.xml": f'<document xmlns="urn:w"><tbl>{body}</tbl></document>'})


def word_cell(text, cell="", run=""):
    if text.startswith("<"):
        return text
    return f"<tc><tcPr>{cell}</tcPr><p><r><rPr>{run}</rPr><t>{text}</t></r></p></tc>"


def test_each_format_reads_a_row_with_its_header(read):
    markdown = "".join(f"|{'|'.join(row)}|\n" for row in (HEAD, ["-"] * 3, ADA, BO))
    page = "<table><tr><th>{}<tr><td>{}<tr><td>{}".format(
        "<th>".join(HEAD), "<td>".join(ADA), "<td>".join(BO)
    )
    for name, content in {"a.md": markdown, "a.html": page, "a.docx": docx(HEAD, ADA, BO)}.items():
        assert paragraphs(read, name, content) == ROWS


def test_a_long_page_keeps_a_tables_caption_and_spans(read):
    prose = " ".join([FILLER] * 5)
    page = f"""<article><p>{prose}</p><table><caption>Officers</caption>
        <tr><th rowspan=2>Name<th colspan=2>Term<tr><th>from<th>to
        <tr><th colspan=3>Board
        <tr><td rowspan=2>Ada<td>2001<td>2004<tr><td colspan=2>2009</table></article>"""
    assert paragraphs(read, "a.html", page) == [
        prose,
        "Officers",
        "Board.",
        "Name: Ada; Term from: 2001; Term to: 2004.",
        "Name: Ada; Term from: 2009.",
    ]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (
            "<tr><th colspan=2>Orvane<tr><th>Founded:<td>1998<tr><th>Founders<td><p>Ada<p>Bo",
            ["Orvane", "Founded: 1998.", "Founders: Ada, Bo."],
        ),
        (
            "<tr><td><td colspan=2><b>Price</b><tr><td>Orvane<td>$<td>1,200",
            ["Orvane; Price: $ 1,200."],
        ),
        (
            "<tr><th>A<th>B<th>C<tr><td hidden>0<td style='text-decoration:line-through'>1<td>2",
            ["B: 2."],
        ),
        ("<tr><th>A<th>B<tr><td>1<td>2&#xffff;<tr><th>A<th>B", ["A: 1; B: 2 ."]),
        ("<tr><th>A<th>B", ["A", "B"]),
        ("<tr><th>A<th>B<tr><td>1<td><table><tr><td>2</table>", ["A", "B", "1", "2"]),
        ("<tr><th>A<th>B</tr><p>Stray</p><tr><td>1<td>2", ["A", "B", "Stray", "1", "2"]),
        ("<tr><th>A<th colspan=99999>B<tr><td rowspan=x>1<td>2", ["A", "B", "1", "2"]),
    ],
)
def test_html_tables(read, rows, expected):
    assert paragraphs(read, "a.html", f"<table>{rows}</table>") == expected


def test_word_headers_that_are_marked_or_bold(read):
    body = [word_cell("Ada", '<vMerge val="restart"/>'), "Eos"], [word_cell("", "<vMerge/>"), "Io"]
    marked = ["<trPr><tblHeader/></trPr>", "Master", "Ship"]
    bold = [word_cell(text, run="<b/>") for text in ("Master", "Ship")]
    for head in (marked, bold):
        found = paragraphs(read, "a.docx", docx(head, *body))
        assert found == ["Master: Ada; Ship: Eos.", "Master: Ada; Ship: Io."]
    assert paragraphs(read, "a.docx", docx(["Name", "Ada"], ["Ship", "Eos"]))[:2] == ["Name", "Ada"]
