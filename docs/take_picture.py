"""Retakes page.png from the page of examples/: python docs/take_picture.py graph.html"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1440, "height": 890})
    page.goto(Path(sys.argv[1]).resolve().as_uri())
    page.fill("#search", "Kestrel Marine")
    page.keyboard.press("Enter")
    for name in ("Tideline Software", "Ingrid Solvang", "Kestrel Marine"):
        page.click(f".card[title='{name}']")
    page.click("#panel summary:has-text('Ute Brandis')")
    page.wait_for_selector("mark")
    page.screenshot(path=Path(__file__).with_name("page.png"))
