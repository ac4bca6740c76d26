import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from kgbuild.graph.corrections.table import read_corrections
from kgbuild.records.documents import Document
from kgbuild.targets.settings import WriteSettings
from tests.graphs import Said
from tests.targets.page.pages import (
    BASE,
    BORN,
    FLAWS,
    NAMES,
    SMALL,
    drawn,
    find,
    page_bytes,
    rows,
    stating,
)

MARKUP = "</script><!--<script><img src=x onerror=alert(1)> &amp; ${1} $style"
PHONE = (390, 664)


def test_overview_counts_the_graph(visit):
    skip = {"source": "corpus", "document": "scan.pdf", "reason": "no text", "detail": "Run OCR."}
    summary = {"documents": 7, "words": 1234, "skipped": [skip]}
    page = visit(content=page_bytes(SMALL, WriteSettings(summary=summary)))
    assert rows(page, "#totals dd") == ["5", "5", "3", "7", "1,234", "1"]
    assert rows(page, "#top-entities a")[0] == "Ida Håle 3"
    assert rows(page, "#top-relations a") == ["employer 2", "place of birth 2", "date of birth 1"]
    filled = [row for row in rows(page, "#spread li") if " " in row]
    assert filled == ["1 55%", "1 60%", "1 80%", "1 90%", "1 95%"]
    page.click("#skipped summary")
    expect(page.locator("#skipped p")).to_have_text(["corpus / scan.pdfRun OCR."])
    assert page.is_hidden("#limit") and page.is_hidden("#novelty") and page.is_hidden("#state")
    page.click("#top-relations >> text=place of birth")
    assert rows(page, "#panel h2") == ["place of birth"]
    assert drawn(page) == ["Ida Håle", "Jon Berg", "Oslo", "𠮷田 Bay"]


def test_search_draws_a_neighbourhood_whose_lines_open_and_whose_entities_expand(visit):
    page = visit("HALE ida")
    assert drawn(page) == ["1990-03-04", "Ida Håle", "Orvane Labs", "𠮷田 Bay"]
    colours = "(cards) => cards.map((card) => getComputedStyle(card).borderColor)"
    assert len(set(page.locator(".card").evaluate_all(colours))) == 4
    page.click(".card >> text=Orvane Labs")
    assert rows(page, "#panel h2") == ["Orvane Labs"]
    assert set(drawn(page)) >= {"1990-03-04", "Jon Berg", "Eli Voss"}
    page.click(".lane >> text=place of birth")
    expect(page.locator("blockquote")).to_have_text(BORN)
    assert page.locator("mark").all_text_contents() == ["Ida Håle", "𠮷田 Bay"]
    assert rows(page, "figcaption") == ["lives/ida.pdf · page 2 · author: J. Berg 97%"]


def test_facts_show_roles_dates_and_sums_and_those_that_ended_stand_apart(visit):
    page = visit("halden")
    assert sorted(rows(page, "summary .spell")) == [
        '"Chief" <b>\\ ; 長 · ended',
        "0 EUR",
        "2001 · 2.5",
        "2018-06 · 41,500,000 USD",
        "Chief Financial Officer · 2015 – 2019-02",
        "Chief Financial Officer · from 2019-03-04",
        "Controller · 2011 – 2019",
    ]
    assert rows(page, "#ended b") == ["Ivo Brandt", "Jon Berg"]
    assert len(drawn(page, ".lane.ended")) == 2 and "41.5M USD" in drawn(page, ".note")
    page.click("summary >> text=Ute Brandis")
    said = ["Controller · from 2011", "Controller · until 2019"]
    expect(page.locator("figure .spell")).to_contain_text(said)


def test_timeline_orders_starts_ends_events_and_dates(visit):
    page = visit("halden")
    page.click("text=Timeline")
    assert list(zip(rows(page, ".when"), rows(page, ".timeline b"), strict=True)) == [
        ("2001", "Orvane"),
        ("2011 began", "Ute Brandis"),
        ("2015 began", "Ivo Brandt"),
        ("2018-06", "Sefton Yards"),
        ("2019 ended", "Ute Brandis"),
        ("2019-02 ended", "Ivo Brandt"),
        ("2019-03-04 began", "Ute Brandis"),
    ]
    assert rows(page, ".timeline .aside") == ["2 facts with no date"]
    page.click("text=2019-03-04")
    assert rows(page, "[open] .when") == ["2019-03-04 began"]
    page.click(".card >> text=Ute Brandis")
    page.click("text=Timeline")
    assert rows(page, ".when")[:2] == ["1968", "2011 began"]


def test_paths_are_the_shortest_and_those_one_step_longer(visit):
    page = visit("halden")
    page.click("nav >> text=Paths")
    find(page, "orvane labs", "#path-to")
    assert rows(page, ".path h3") == [
        "Through Jon Berg 2 steps",
        "Through Ada Voss → Eli Voss 3 steps",
    ]
    assert drawn(page) == ["Ada Voss", "Eli Voss", "Halden Marine", "Jon Berg", "Orvane Labs"]
    assert page.evaluate(FLAWS) == []
    page.select_option("#state", label="Not ended")
    assert rows(page, ".path h3")[0] == "Through Ada Voss → Eli Voss 3 steps"
    page.click("#reset")
    find(page, "lyon", "#path-to")
    assert rows(page, "#path-count") == ["No path to Lyon"]
    find(page, "ute")
    page.click("nav >> text=Paths")
    find(page, "ivo", "#path-to")  # born in one year, which is no link
    assert rows(page, ".path h3") == ["Through Halden Marine 2 steps"]


def test_conflicts_are_listed_and_lead_to_each_other(visit):
    page = visit()
    page.click("text=2 facts in conflict")
    assert (
        sum("conflict" in row for row in rows(page, "#panel summary"))
        == 2
        == len(drawn(page, ".lane"))
    )
    page.click("summary >> text=1980")
    page.click(".rivals >> text=Kai Lund – date of birth – 1981")
    expect(page.locator("[open] blockquote")).to_have_text("Kai Lund and 1981.")


def test_source_is_its_title_and_date_and_links_only_to_the_web(visit):
    page = visit("bergen")
    page.click("summary >> text=Web Ek")
    expect(page.locator("[open] figcaption")).to_contain_text(["On web · 2024-03-04 · web90%"])
    assert rows(page, "[open] .proof > p") == ["First seen 2024-03-04, last seen 2024-05"]
    assert (
        page.get_by_role("link", name="On web").get_attribute("href") == "https://news.test/a?b=1"
    )
    page.click("summary >> text=Script Ek")
    expect(page.locator("[open] cite")).to_have_text("On script")
    assert page.locator("[open] a").count() == 0
    page.click("text=Timeline")
    assert rows(page, ".when") == ["2024-03-04 first seen"] * 2


def test_filters_narrow_the_drawing_and_the_list_and_leave_the_open_fact_open(visit):
    page = visit("ida")
    page.click("summary >> text=employer")
    for change, left in [
        (lambda: page.select_option("#relation", label="employer"), ["employer"]),
        (lambda: page.get_by_label("Place", exact=True).uncheck(), ["date of birth", "employer"]),
        (lambda: page.fill("#confidence", "58"), ["employer", "place of birth"]),
        (lambda: page.select_option("#novelty", label="New only"), ["date of birth", "employer"]),
    ]:
        change()
        assert drawn(page, ".relation") == sorted(rows(page, "#panel em")) == left
        assert rows(page, "[open] em") == drawn(page, ".open .relation") == ["employer"]
        page.click("#reset")
        assert len(drawn(page, ".lane")) == 3
    page.select_option("#novelty", label="Known only")
    assert drawn(page, ".relation") == ["place of birth"]
    assert rows(page, "#panel h3") == ["Open fact, which the filters leave out"]
    expect(page.locator("[open] blockquote").first).to_be_visible()


def test_search_finds_names_as_a_plain_keyboard_types_them(visit):
    page = visit()
    walesa, store, strauss, orourke, muller = NAMES
    typed = {"walesa": walesa, "store": store, "Stoere": store, "strauss": strauss}
    typed |= {"O'Rourke": orourke, "orourke": orourke, "muller": muller, "mueller": muller}
    typed |= {"Wałęsa": walesa, "Trump, Donald": "Donald Trump", f"{BASE}place/oslo": "Oslo"}
    for text, name in typed.items():
        page.fill("#search", text)
        assert rows(page, "[role=option] .name")[0] == name, text
    page.fill("#search", "?")
    assert rows(page, ".matches") == ["No entity has this name."]


def test_every_result_of_a_search_can_be_reached(visit):
    page = visit()
    page.fill("#search", "una no")
    assert rows(page, ".matches > p") == ["510 entities"]
    for key in ("PageDown", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator("[aria-selected=true]", has_text="Una No011")).to_be_in_viewport()
    page.locator("[role=option]").last.scroll_into_view_if_needed()
    page.click("[role=option] >> text=Una No507")
    page.click("#panel summary")  # its evidence is in the second block
    expect(page.locator("blockquote")).to_have_text("Una No507 and Hub Works.")


def test_cut_lists_say_so_and_can_be_shown_whole(visit):
    page = visit("hub works")
    assert rows(page, ".more span") == ["The first 16 of 510"] and drawn(page, ".undrawn") == [
        "+494"
    ]
    page.click("text=Show more")
    assert len(drawn(page, ".lane")) == len(rows(page, ".fact")) == 32
    expect(page.locator("summary", has_text="Una No016")).to_be_focused()
    page.click("text=Show all 510")
    page.locator(".fact").last.scroll_into_view_if_needed()
    expect(page.locator(".fact")).to_have_count(510)
    assert "210 more are in the lists" in page.inner_text("#hint")
    page.click("#to-overview")
    page.click("#top-entities >> text=Show all")
    assert len(rows(page, "#top-entities a")) > 100
    page.click("#skipped summary")
    page.locator("#skipped p").last.scroll_into_view_if_needed()
    expect(page.locator("#skipped p")).to_have_count(320)


def test_drawings_are_readable(visit):
    page = visit()
    page.click("#top-relations >> text=educated at")
    assert len(drawn(page)) == 32 and page.evaluate(FLAWS) == []
    assert page.evaluate("drawing.scrollHeight") == page.evaluate("drawing.clientHeight")
    page.click("#reset")
    find(page, "hub works")
    assert page.evaluate(FLAWS) == []
    find(page, "jon berg")
    for name in ("Halden Marine", "Oslo", "Orvane Labs", "Ada Voss"):  # these close two circles
        page.click(f".card >> text='{name}'")
        assert [flaw for flaw in page.evaluate(FLAWS) if "outside" not in flaw] == []
    page.select_option("#relation", label="spouse")
    assert drawn(page) == ["Ada Voss", "Eli Voss"] and page.evaluate(FLAWS) == []


def test_the_drawing_zooms_and_a_drag_moves_it_without_choosing(visit):
    page = visit("hub works")
    card = page.locator(".card.chosen")
    width = card.bounding_box()["width"]
    page.click("#zoom-in")
    before = card.bounding_box()
    assert before["width"] == pytest.approx(1.3 * width, abs=1)
    card.hover()
    page.mouse.down()
    page.mouse.move(before["x"] + before["width"] / 2 - 60, before["y"] + 20, steps=6)
    page.mouse.up()
    assert card.bounding_box()["x"] == pytest.approx(before["x"] - 60, abs=3)
    assert len(drawn(page, ".lane")) == 16
    page.click("#fit")
    assert card.bounding_box()["width"] <= width + 1


def test_keyboard_alone_reaches_evidence_and_neighbours(visit):
    page = visit()
    page.keyboard.type("/orvane")
    assert rows(page, "[role=option] .name") == ["Orvane", "Orvane Labs"]
    for key in ("ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#panel h2", has_text="Orvane Labs")).to_be_focused()
    for key in ["Tab"] * 5 + ["Enter"]:
        page.keyboard.press(key)
    said = ["Ida Håle and Orvane Labs.", "Again, Ida Håle and Orvane Labs."]
    expect(page.locator("blockquote")).to_have_text(said)
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#panel h2")).to_have_text("Ida Håle")


def test_on_a_phone_facts_come_first_a_swipe_scrolls_and_a_view_starts_at_its_top(visit):
    page = visit("hub works", size=PHONE)
    expect(page.locator(".fact").nth(2)).to_be_in_viewport(ratio=1)
    assert page.evaluate(FLAWS) == []
    start = page.evaluate("drawing.scrollIntoView(), scrollY")
    touch = page.context.new_cdp_session(page)
    for kind, y in [("Start", 200), ("Move", 250), ("Move", 350), ("Move", 450), ("Cancel", None)]:
        points = [{"x": 200, "y": y}] if y else []
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    page.wait_for_function("(start) => scrollY < start - 100", arg=start)
    page.click(".card >> text=Una No002")
    assert page.evaluate("scrollY") == 0 and rows(page, "#panel h2") == ["Una No002"]
    page.click("#show-filters")
    page.select_option("#relation", label="spouse")
    assert page.inner_text("#show-filters") == "Filters · 1"


def test_narrow_window_needs_no_sideways_scrolling(visit):
    content = page_bytes([stating("Ida " + "W" * 300, "P19", "Oslo", "Place")])
    page = visit(content=content, size=(340, 700))
    assert page.evaluate("document.documentElement.scrollWidth") == 340
    page.click("#top-entities a >> nth=0")
    page.click("#panel summary")
    expect(page.locator("blockquote")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 340


@pytest.mark.parametrize(("scheme", "size"), [("light", (1360, 780)), ("dark", PHONE)])
def test_axe_finds_no_fault_of_accessibility(visit, scheme, size):
    page = visit(size=size)
    page.emulate_media(color_scheme=scheme)
    page.evaluate(Axe().axe_script)

    def check():
        faults = "(result) => result.violations.map((v) => [v.id, v.nodes.map((n) => n.html)])"
        run = f"axe.run({{resultTypes: ['violations']}}).then({faults})"
        assert page.evaluate(run) == []

    check()
    find(page, "kai lund")
    page.click("#panel summary")
    page.click("text=This is wrong")
    page.fill("#search", "voss")
    check()
    find(page, "orvane labs")
    page.click("nav >> text='Correct'")
    page.wait_for_selector("#parting button")
    check()
    page.click("#to-corrections")
    check()


def test_markup_in_any_text_stays_text(visit):
    name, text = f"Ida {MARKUP}", f"Ida {MARKUP} was born in Oslo. <b>{MARKUP}</b>"
    skip = dict.fromkeys(("source", "document", "reason", "detail"), MARKUP)
    said = [Said(name, "Person", "P19", "Oslo", "Place")]
    content = page_bytes(
        [(Document(MARKUP, text, {MARKUP: MARKUP}, title=MARKUP), said)],
        WriteSettings(summary={"skipped": [skip]}),
        sql="UPDATE nodes SET type = label, aliases = [label];"
        "UPDATE predicates SET label = '<img>'",
        source=MARKUP,
    )
    page = visit("onerror", content, address=f"#entity={MARKUP}")
    page.click("#panel summary")
    page.click("text=This is wrong")
    expect(page.locator("blockquote")).to_have_text(text)
    expect(page.locator("#panel h2")).to_have_text(name)
    expect(page.locator("figcaption")).to_contain_text(f"{MARKUP} · {MARKUP}: {MARKUP}")
    assert page.title() == f"{name} · {MARKUP} · kgbuild"
    assert page.locator("img, blockquote b").count() == 0


def test_fact_from_the_input_graph_says_that_it_has_no_evidence(visit):
    sql = "DELETE FROM evidence; UPDATE facts SET known = true, support = 0"
    page = visit("oslo", page_bytes(SMALL, sql=sql))
    page.click("#panel summary")
    expect(page.locator(".proof")).to_contain_text("From the input graph")


def test_fact_that_a_correction_adds_is_marked_and_names_its_table(visit, tmp_path):
    (table := tmp_path / "fixes.csv").write_text("add,Jon Berg,residence,Oslo")
    page = visit("oslo", page_bytes(SMALL, corrections=read_corrections(str(table))))
    assert rows(page, "summary .count") == ["added", "62%"]
    page.click("summary >> text=residence")
    expect(page.locator(".proof")).to_contain_text("Added in fixes.csv")
    assert rows(page, ".proof button") == ["Expand Jon Berg"]


def test_past_the_limit_the_best_supported_facts_stay_and_the_page_says_so(visit):
    tied = "UPDATE facts SET confidence = 0.6 WHERE confidence < 0.95"
    page = visit(content=page_bytes(SMALL, WriteSettings(max_evidence=1), tied, limit=3))
    expect(page.locator("#limit")).to_contain_text("the 3 best-supported of 5 facts")
    page.click("#to-facts")
    expect(page.locator("#panel em")).to_have_text(["employer", "place of birth", "date of birth"])
    page.click("#panel summary >> nth=0")
    expect(page.locator(".proof")).to_contain_text("1 more text not on this page")


def test_empty_graph_gives_a_working_page(visit):
    page = visit(content=page_bytes([]))
    assert rows(page, "#totals dd") == ["0"] * 5
    page.click("#to-facts")
    expect(page.locator("#panel")).to_contain_text("0 facts")


def test_one_graph_gives_the_same_bytes():
    documents = [*SMALL, stating("Eli Voss", "P108", "Orvane Labs SAS", "Organization")]
    assert page_bytes(documents[::-1]) == page_bytes(documents)
