import io
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from kgbuild.graph.corrections.table import read_corrections
from kgbuild.records.documents import Document
from kgbuild.targets.page.write import write
from kgbuild.targets.settings import WriteSettings
from tests.graphs import CAREER, Said, graph_of

CYTOSCAPE = "document.getElementById('drawing')._cyreg.cy"
MARKUP = "</script><!--<script><img src=x onerror=alert(1)> &amp; ${1} $style"


def stating(subject, relation, object_, kind, confidence=0.9, opening=""):
    text = f"{opening}{subject} and {object_}."
    return (text, text), [Said(subject, "Person", relation, object_, kind, confidence)]


BORN = "😀😀 Early days. Ida Håle was born in 𠮷田 Bay, it is said."
DOCUMENTS = [
    (
        Document("lives/ida.pdf", BORN, {"author": "J. Berg"}, (0, 0)),
        [Said("Ida Håle", "Person", "P19", "𠮷田 Bay", "Place", 0.97)],
    ),
    stating("Ida Håle", "P108", "Orvane Labs", "Organization", 0.8),
    stating("Ida Håle", "P108", "Orvane Labs", "Organization", 0.7, "Again, "),
    stating("Ida Håle", "P569", "1990-03-04", "Date", 0.57),
    stating("Jon Berg", "P108", "Orvane Labs", "Organization", 0.91),
    stating("Jon Berg", "P19", "Oslo", "Place", 0.62),
]


def page_bytes(documents=DOCUMENTS, options=None, sql=None, source="corpus", **limit):
    stream = io.BytesIO()
    with graph_of(documents, source=source) as graph:
        if sql:
            graph.db.execute(sql)
        write(graph, stream, options or WriteSettings(), **limit)
    return stream.getvalue()


@pytest.fixture(scope="module")
def browser():
    # Not for the whole session: while Playwright runs, no other test can start an event loop.
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def usual():
    return page_bytes()


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page from a file. Any console message, dialog or other request fails the test."""
    file, noise = tmp_path / "graph.html", []
    page = browser.new_page(offline=True, permissions=["clipboard-read"])
    page.on("console", lambda message: noise.append(message.text))
    page.on("pageerror", noise.append)
    page.on("dialog", lambda dialog: (noise.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda sent: sent.url == file.as_uri() or noise.append(sent.url))

    def open_page(content, name=None):
        file.write_bytes(content)
        page.goto(file.as_uri())
        if name:
            page.fill("#search", name)
            page.keyboard.press("Enter")
            expect(page.locator("#panel h2")).to_be_visible()
        return page

    yield open_page
    page.close()
    assert noise == []


def drawn(page, group="nodes"):
    return sorted(page.evaluate(f"{CYTOSCAPE}.{group}().map((element) => element.data('label'))"))


def click_drawn(page, label):
    spot = page.evaluate(
        f"""(label) => {{
            const found = {CYTOSCAPE}.filter((element) => element.data('label') === label)[0];
            return found.isNode() ? found.renderedPosition() : found.renderedMidpoint();
        }}""",
        label,
    )
    page.click("#drawing", position=spot)


def rows(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def test_overview_counts_the_graph_and_draws_nothing(visit):
    skip = {"source": "corpus", "document": "scan.pdf", "reason": "no text", "detail": "Run OCR."}
    summary = {"documents": 7, "words": 1234, "skipped": [skip]}
    page = visit(page_bytes(options=WriteSettings(summary=summary)))
    assert rows(page, "#totals dd") == ["5", "5", "3", "7", "1,234", "1"]
    assert rows(page, "#top-entities li")[0] == "Ida Håle 3"
    assert rows(page, "#top-relations li") == ["employer 2", "place of birth 2", "date of birth 1"]
    filled = [row for row in rows(page, "#spread li") if " " in row]
    assert filled == ["1 55%", "1 60%", "1 80%", "1 90%", "1 95%"]
    page.click("#skipped summary")
    assert rows(page, "#skipped li") == ["corpus / scan.pdf Run OCR."]
    assert page.locator("canvas").count() == 0 and page.is_hidden("#limit")
    page.click("#top-relations >> text=place of birth")
    expect(page.locator("#panel h2")).to_have_text("place of birth")
    assert drawn(page) == ["Ida Håle", "Jon Berg", "Oslo", "𠮷田 Bay"]


def test_search_draws_a_neighbourhood_that_expands_on_a_click(visit, usual):
    page = visit(usual, "HALE ida")
    assert drawn(page) == ["1990-03-04", "Ida Håle", "Orvane Labs", "𠮷田 Bay"]
    colours = page.evaluate(f"{CYTOSCAPE}.nodes().map((node) => node.style('background-color'))")
    assert len(set(colours)) == 4
    click_drawn(page, "Orvane Labs")
    expect(page.locator("#panel h2")).to_have_text("Orvane Labs")
    assert drawn(page) == ["1990-03-04", "Ida Håle", "Jon Berg", "Orvane Labs", "𠮷田 Bay"]
    page.go_back()
    expect(page.locator("#overview")).to_be_visible()


def test_a_fact_shows_its_roles_dates_and_sums_and_each_sentence_its_own(visit):
    page = visit(page_bytes(CAREER), "halden")
    assert sorted(rows(page, "summary .spell")) == [
        '"Chief" <b>\\ ; 長 · ended',
        "0 EUR",
        "2001 · 2.5",
        "2018-06 · 41,500,000 USD",
        "Chief Financial Officer · 2015 – 2019-02",
        "Chief Financial Officer · from 2019-03-04",
        "Controller · 2011 – 2019",
    ]
    page.click("summary >> text=Ute Brandis")
    said = ["Controller · from 2011", "Controller · until 2019"]
    expect(page.locator("figure .spell")).to_contain_text(said)


def test_line_shows_its_sentence_with_both_mentions_and_its_document(visit, usual):
    page = visit(usual, "ida")
    click_drawn(page, "place of birth")
    expect(page.locator("blockquote")).to_have_text(BORN)
    assert page.locator("mark").all_text_contents() == ["Ida Håle", "𠮷田 Bay"]
    assert rows(page, "figcaption") == ["lives/ida.pdf · page 2 · author: J. Berg 97%"]


def test_filters_narrow_the_drawing_and_the_list(visit):
    page = visit(page_bytes(sql="UPDATE facts SET known = confidence = 0.97"), "ida")
    for change, left in [
        (lambda: page.select_option("#relation", label="employer"), ["employer"]),
        (lambda: page.get_by_label("Place").uncheck(), ["date of birth", "employer"]),
        (lambda: page.fill("#confidence", "58"), ["employer", "place of birth"]),
        (lambda: page.select_option("#novelty", label="Known only"), ["place of birth"]),
        (lambda: page.select_option("#novelty", label="New only"), ["date of birth", "employer"]),
    ]:
        change()
        assert drawn(page, "edges") == sorted(rows(page, "#panel em")) == left
        page.click("#reset")
        assert len(drawn(page, "edges")) == 3


def test_keyboard_alone_reaches_evidence_and_neighbours(visit, usual):
    page = visit(usual)
    page.keyboard.type("/b")
    assert rows(page, "#matches .name") == ["Jon Berg", "𠮷田 Bay", "Orvane Labs"]
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#panel h2")).to_be_focused()
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("blockquote")).to_have_text(
        ["Ida Håle and Orvane Labs.", "Again, Ida Håle and Orvane Labs."]
    )
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#panel h2")).to_have_text("Ida Håle")


def test_narrow_window_needs_no_sideways_scrolling(visit):
    page = visit(page_bytes([stating("Ida " + "W" * 300, "P19", "Oslo", "Place")]))
    page.set_viewport_size({"width": 340, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    page.click("#top-entities a >> nth=0")
    page.click("#panel summary")
    expect(page.locator("blockquote")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_markup_in_any_text_stays_text(visit):
    name, text = f"Ida {MARKUP}", f"Ida {MARKUP} was born in Oslo. <b>{MARKUP}</b>"
    skip = dict.fromkeys(("source", "document", "reason", "detail"), MARKUP)
    said = [Said(name, "Person", "P19", "Oslo", "Place")]
    content = page_bytes(
        [(Document(MARKUP, text, {MARKUP: MARKUP}), said)],
        WriteSettings(summary={"skipped": [skip]}),
        sql="UPDATE nodes SET type = label, aliases = [label];"
        "UPDATE predicates SET label = '<img>'",
        source=MARKUP,
    )
    page = visit(content, "onerror")
    page.click("#panel summary")
    expect(page.locator("blockquote")).to_have_text(text)
    expect(page.locator("#panel h2")).to_have_text(name)
    expect(page.locator("figcaption")).to_contain_text(f"{MARKUP} · {MARKUP}: {MARKUP}")
    assert page.title().startswith(MARKUP)
    assert page.locator("img, blockquote b").count() == 0


def test_copied_row_removes_exactly_its_fact_from_the_next_run(visit, usual, tmp_path):
    page, table = visit(usual, "ida"), "rule,subject,relation,object\n"
    for relation in ("date of birth", "place of birth"):
        page.click(f"#panel summary:has-text('{relation}')")
        page.click(f"#panel details:has-text('{relation}') >> text=This is wrong")
        table += page.evaluate("navigator.clipboard.readText()")
    (tmp_path / "fixes.csv").write_text(table, encoding="utf-8")
    with graph_of(DOCUMENTS, corrections=read_corrections(str(tmp_path / "fixes.csv"))) as graph:
        assert [f.object.label for f in graph.facts()] == ["Orvane Labs", "Orvane Labs", "Oslo"]
        assert graph.corrector.warnings() == []


def test_fact_from_the_input_graph_says_that_it_has_no_evidence(visit):
    content = page_bytes(sql="DELETE FROM evidence; UPDATE facts SET known = true, support = 0")
    page = visit(content, "oslo")
    page.click("#panel summary")
    expect(page.locator(".proof")).to_contain_text("From the input graph")
    assert rows(page, ".proof button") == ["Expand Jon Berg"]


def test_past_the_limit_the_best_supported_facts_stay_and_the_page_says_so(visit):
    tied = "UPDATE facts SET confidence = 0.6 WHERE confidence < 0.95"
    page = visit(page_bytes(options=WriteSettings(max_evidence=1), sql=tied, limit=3))
    expect(page.locator("#limit")).to_contain_text("the 3 best-supported of 5 facts")
    page.click("#to-facts")
    expect(page.locator("#panel em")).to_have_text(["employer", "place of birth", "date of birth"])
    page.click("#panel summary >> nth=0")
    expect(page.locator(".proof")).to_contain_text("1 more text not on this page")


def test_hub_is_drawn_in_steps_and_late_facts_keep_their_own_evidence(visit):
    documents = [stating(f"Ida No{n:03}", "P19", "Oslo", "Place") for n in range(510)]
    page = visit(page_bytes(documents), "oslo")
    assert len(drawn(page, "edges")) == 16
    page.click("text=Show more")
    assert len(drawn(page, "edges")) == 32
    page.fill("#search", "no507")
    page.click("#matches li")
    expect(page.locator("#panel h2")).to_have_text("Ida No507")
    page.click("#panel summary")
    expect(page.locator("blockquote")).to_have_text("Ida No507 and Oslo.")


def test_empty_graph_gives_a_working_page(visit):
    page = visit(page_bytes([]))
    assert rows(page, "#totals dd") == ["0"] * 5
    page.click("#to-facts")
    expect(page.locator("#panel")).to_contain_text("0 facts")


def test_one_graph_gives_the_same_bytes_with_the_licence_of_its_library(usual):
    assert page_bytes(DOCUMENTS[::-1]) == usual
    assert b"The Cytoscape Consortium" in usual and b"Permission is hereby granted" in usual


def test_the_address_of_a_joined_entity_still_opens_it(visit):
    employers = ["Orvane Labs", "Orvane Labs SAS"]
    page = visit(page_bytes([stating("Ida Håle", "P108", e, "Organization") for e in employers]))
    page.evaluate("location.hash = 'entity=https://example.org/kg/thing/orvane_labs'")
    expect(page.locator("#panel h2")).to_have_text("Orvane Labs SAS")


def test_facts_in_conflict_have_a_badge(visit):
    documents = [stating("Ida Håle", "P569", year, "Date") for year in ("1990", "1991")]
    page = visit(page_bytes([*documents, DOCUMENTS[1]]), "Ida Håle")
    assert sum("conflict" in row for row in rows(page, "#panel summary")) == 2
