"""One reader's way through the page in Firefox. Playwright cannot drive Debian's build."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.ui import Select, WebDriverWait

from kgbuild.graph.corrections.table import read_corrections
from tests.targets.page.pages import BORN, FLAWS, rich

pytestmark = pytest.mark.heavy

PREFERENCES = {
    "browser.download.folderList": 2,  # the folder that is named
    "browser.download.alwaysOpenPanel": False,
    # The rest saves CPU time.
    "dom.ipc.processPrelaunch.enabled": False,
    "browser.newtab.preload": False,
    "layout.frame_rate": 4,
    "ui.prefersReducedMotion": 1,
}


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program or not (driver := shutil.which("geckodriver")):
        pytest.skip("firefox or geckodriver is not on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.add_argument("--headless")
    for name, value in (PREFERENCES | {"browser.download.dir": str(tmp_path)}).items():
        options.set_preference(name, value)
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as browser:
        browser.implicitly_wait(30)
        browser.set_window_size(1360, 900)
        yield browser


def test_a_reader_searches_expands_filters_returns_and_corrects(firefox, tmp_path):
    def one(selector):
        return firefox.find_element("css selector", selector)

    def texts(selector):
        return [found.text for found in firefox.find_elements("css selector", selector)]

    def flaws():
        return firefox.execute_script(f"return ({FLAWS})()")

    (tmp_path / "graph.html").write_bytes(rich())
    firefox.get((tmp_path / "graph.html").as_uri())
    one("#search").send_keys("strauss", Keys.ENTER)
    assert firefox.title == "Franz Strauß · corpus · kgbuild"
    one("#search").send_keys("hale", Keys.ENTER)
    one(".lane[title*='place of birth'] .relation").click()
    assert texts("blockquote") == [BORN]
    one("[open] [aria-pressed]").click()
    one(".card[title='Orvane Labs']").click()
    assert flaws() == []

    Select(one("#relation")).select_by_visible_text("employer")
    firefox.get("about:blank")
    for come_back in (firefox.back, firefox.refresh):
        come_back()
        assert Select(one("#relation")).first_selected_option.text == "employer"
        assert texts(".lane .relation") == ["employer"] * 3
    firefox.back()
    assert texts("blockquote") == [BORN] and texts(".wrong em") == ["place of birth"]

    one("#panel nav [href*='tab=paths']").click()
    one("#path-to").send_keys("oslo", Keys.ENTER)
    assert texts(".path h3")[0].startswith("Through Orvane Labs → Jon Berg")

    firefox.set_window_size(500, 800)  # the least that it allows
    one("#search").send_keys("halden", Keys.ENTER)
    assert one(".fact").rect["y"] < 350 and flaws() == []

    one("#to-corrections").click()
    one("#download").click()
    file = tmp_path / "corrections.csv"
    WebDriverWait(firefox, 30).until(lambda _: file.exists() and file.stat().st_size)
    assert [(row.rule, row.relation[-3:]) for row in read_corrections(str(file)).rows] == [
        ("wrong", "P19")
    ]
