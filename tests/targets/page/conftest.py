import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.targets.page.pages import find, rich


@pytest.fixture(scope="module")
def browser():
    # Not for the whole session: while Playwright runs, no other test can start an event loop.
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def tab(browser):
    """One for all tests of a file, as a new one costs more than most of them."""
    return browser.new_context(offline=True, has_touch=True).new_page()


@pytest.fixture
def visit(tab, tmp_path):
    """Opens a page from a file. Any console message, dialog or other request fails the test."""
    file, noise = tmp_path / "graph.html", []
    listeners = {
        "console": lambda message: noise.append(message.text),
        "pageerror": lambda error: noise.append(error),
        "dialog": lambda dialog: (noise.append(dialog.message), dialog.dismiss()),
        "request": lambda sent: sent.url.startswith(tmp_path.as_uri()) or noise.append(sent.url),
    }

    def open_page(name=None, content=None, address="", size=(1360, 780)):
        file.write_bytes(content or rich())
        tab.set_viewport_size({"width": size[0], "height": size[1]})
        tab.goto(file.as_uri() + address)
        if name:
            find(tab, name)
        return tab

    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert noise == []
