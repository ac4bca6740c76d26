"""The page keeps the reader's place in its address, and their corrections in the browser."""

from pathlib import Path

from playwright.sync_api import expect

from kgbuild.graph.corrections.table import read_corrections
from tests.graphs import graph_of
from tests.targets.page.pages import BASE, SMALL, drawn, find, page_bytes, rows, stating


def screen(page):
    controls = "(all) => all.map((one) => [one.value, one.checked])"
    filters = page.locator("#filters :is(input, select)").evaluate_all(controls)
    listed = rows(page, "#panel :is(h2, h3, summary)"), rows(page, "[open] > summary")
    return page.title(), listed, page.inner_html("#picture"), filters


def test_back_undoes_one_expansion_and_the_facts_tab_works_after_it(visit):
    page = visit("ida")
    page.click("summary >> text=employer")
    first = screen(page)
    page.click("text=Expand Orvane Labs")
    second = screen(page)
    page.click(".card >> text=Jon Berg")
    assert page.title() == "Jon Berg · corpus · kgbuild" and "Oslo" in drawn(page)
    for earlier in (second, first):
        page.go_back()
        assert screen(page) == earlier
    page.click("#to-facts")
    page.click("#panel summary")
    page.click(".actions >> text=Expand")
    page.click("#to-facts")
    assert rows(page, "#panel h2") == ["All facts"] and len(drawn(page, ".lane")) == 16


def test_a_reload_a_shared_link_and_a_return_show_the_same_screen(visit, tmp_path):
    page = visit("ida")
    page.click(".card >> text=Orvane Labs")
    page.click(".card >> text=Jon Berg")
    page.get_by_label("Date or number").uncheck()
    page.select_option("#relation", label="employer")
    page.select_option("#novelty", label="New only")
    page.select_option("#state", label="Not ended")
    page.fill("#confidence", "75")
    page.click("#panel summary")
    before, address = screen(page), page.url
    page.reload()
    assert screen(page) == before
    (tmp_path / "other.html").write_text("<p>Elsewhere")
    for come_back in (page.go_back, lambda: page.goto(address)):
        page.goto((tmp_path / "other.html").as_uri())
        come_back()
        assert screen(page) == before
    page.click("nav >> text=Paths")
    find(page, "ida", "#path-to")
    before = screen(page)
    page.reload()
    assert screen(page) == before and len(rows(page, ".path")) == 1


def test_an_iri_that_was_joined_leads_to_its_entity_wherever_the_address_has_it(visit):
    page = visit("orvane labs")
    (joined,) = {f"{BASE}thing/orvane_labs", f"{BASE}thing/orvane_labs_sas"} - set(
        rows(page, ".about p")
    )
    ida = f"{BASE}person/ida_håle"
    fact = f"{ida} http://www.wikidata.org/prop/direct/P108 {joined}"
    visit(address=f"#entity={joined}&fact={fact}")
    expect(page.locator("[open] b")).to_have_text("Ida Håle")
    assert rows(page, "#panel h2") == ["Orvane Labs"]
    visit(address=f"#entity={ida}&show=16+{joined}")
    expect(page.locator(".card", has_text="Eli Voss")).to_be_visible()
    assert page.inner_text("#unknown") == ""


def test_what_an_address_names_and_the_page_lacks_is_said_to_be_unknown(visit):
    page = visit(address=f"#entity={BASE}person/ida&relation=urn:none&least=x&state=constructor")
    assert rows(page, "#unknown p") == [
        f"Unknown entity: this page does not hold {BASE}person/ida. Did you mean Ida Håle?",
        "Unknown relation: this page does not hold urn:none.",
    ]
    page.click("#unknown a")
    assert rows(page, "#panel h2") == ["Ida Håle"] and rows(page, "#unknown p") == []


def downloaded(page, tmp_path):
    page.click("#to-corrections")
    with page.expect_download() as download:
        page.click("#download")
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    return str(file)


def correct(page, name):
    find(page, name)
    page.click("nav >> text='Correct'")


def test_marks_survive_a_reload_and_download_as_a_file_that_a_run_takes(visit, tmp_path):
    documents = [
        *SMALL,
        stating("Eli Voss", "P108", "Orvane Labs SAS", "Organization"),
        stating("Ada Voss", "P108", '=Kerrow, "Mills" Inc.', "Organization"),
        stating("Ada Voss", "P108", '=Kerrow, "Mills" Inc.', "Organization", opening="Again, "),
        stating("Kai Lund", "P108", '=Kerrow, "Mills" Ltd', "Organization"),
        stating("Kai Lund", "P19", "Christiania", "Place"),
        stating("Kai Lund", "P108", "Investor Relations", "Organization"),
    ]
    page = visit("ida", page_bytes(documents))
    for relation in ("date of birth", "employer", "place of birth", "employer"):  # twice undoes it
        page.click(f"summary >> text={relation}")
        page.click("[open] >> text=This is wrong")
    correct(page, "oslo")
    find(page, "christiania", "#same-as")
    for name in ("orvane", "kerrow"):
        correct(page, name)
        page.click("text=Not the same")
    correct(page, "jon berg")
    page.click(".choice:has-text('Oslo') >> text=A namesake")
    for name in ("eli voss", "investor"):
        correct(page, name)
        page.click("text=Drop it")
    page.reload()
    find(page, "ida")
    assert rows(page, ".wrong em") == ["place of birth", "date of birth"]
    page.click("#to-corrections")
    page.click("#marks li:has-text('Eli Voss') button")
    assert page.inner_text("#marked") == "7"

    file = downloaded(page, tmp_path)
    assert not any(start in Path(file).read_text("utf-8") for start in (",=", '"='))
    with graph_of(documents, corrections=read_corrections(file)) as graph:
        facts = list(graph.facts())
        assert graph.corrector.warnings() == []
    assert sorted((fact.subject.label, fact.object.label) for fact in facts) == [
        ("Ada Voss", '=Kerrow, "Mills" Inc.'),
        ("Eli Voss", "Orvane Labs SAS"),
        ("Ida Håle", "Orvane Labs"),
        ("Jon Berg", "Orvane Labs"),
        ("Jon Berg", "Oslo"),
        ("Kai Lund", '=Kerrow, "Mills" Ltd'),
        ("Kai Lund", "Oslo"),
    ]
    assert len({fact.subject.iri for fact in facts if fact.subject.label == "Jon Berg"}) == 2


def test_marks_on_a_joined_entity_reach_each_of_its_iris(visit, tmp_path):
    employers = {
        "Ida": "Orvane Labs",
        "Eli": "Orvane Labs SAS",
        "Jon": "Orvane Labs",
        "Ada": "Tesk",
    }
    documents = [stating(f"{who} Ek", "P108", at, "Organization") for who, at in employers.items()]

    def groups():
        corrections = read_corrections(downloaded(page, tmp_path))
        with graph_of(documents, corrections=corrections) as graph:
            assert graph.corrector.warnings() == []
            ends = [(fact.subject.label[:3], fact.object.iri) for fact in graph.facts()]
        return {" ".join(who for who, own in ends if own == iri) for _, iri in ends}

    page = visit(content=page_bytes(documents))
    correct(page, "tesk")
    find(page, "orvane", "#same-as")
    assert groups() == {"Ada Eli Ida Jon"}
    page.click("#marks button")
    correct(page, "orvane")
    for who in ("Ida", "Eli"):  # their documents have different IRIs for it
        page.click(f".choice:has-text('{who}') >> text=A namesake")
    assert groups() == {"Ada", "Eli", "Ida", "Jon"}


def test_two_tabs_add_to_one_list(visit):
    page = visit("ida")
    with page.context.new_page() as other:
        other.goto(page.url)
        for one, relation in ((page, "employer"), (other, "date of birth")):
            one.click(f"summary >> text={relation}")
            one.click("text=This is wrong")
            expect(other.locator("#marked")).not_to_be_empty()
    expect(page.locator("#marked")).to_have_text("2")


def test_where_the_browser_keeps_nothing_the_page_says_so_and_the_list_still_works(visit):
    page = visit("ida")
    page.evaluate("Storage.prototype.setItem = () => { throw new Error('full'); }, 0")
    for relation in ("employer", "date of birth"):
        page.click(f"summary >> text={relation}")
        page.click("[open] >> text=This is wrong")
    page.click("#to-corrections")
    assert len(rows(page, "#marks li")) == 2 and "Download it before" in page.inner_text("#kept")
    for _ in range(2):  # or leaving the page would ask first
        page.click("#marks button")
