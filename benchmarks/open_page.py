"""Times a large page in Chromium: python -m benchmarks.open_page [--facts N] [--evidence N]

The times are CPU times, of the page's own thread: other work on the machine hardly changes them.
"""

import shutil
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from playwright.sync_api import Page, sync_playwright

from benchmarks.synthetic import general_rules, write_shards
from kgbuild.graph.merge import MergeSettings, merge
from kgbuild.targets.page.write import write
from kgbuild.targets.settings import WriteSettings

_PAINTED = "new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def visit(page: Page, file: Path, seconds: dict[str, list[float]]) -> None:
    page.set_default_timeout(300_000)
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent() -> float:
        metrics = tools.send("Performance.getMetrics")["metrics"]
        return float(next(m["value"] for m in metrics if m["name"] == "TaskDuration"))

    @contextmanager
    def timed(step: str, shown: str) -> Iterator[None]:
        start = 0 if step == "open" else spent()  # the count starts anew with each document
        yield
        page.wait_for_selector(shown)
        page.evaluate(_PAINTED)
        seconds[step].append(spent() - start)

    with timed("open", "#top-entities a"):
        page.goto(file.as_uri())
    with timed("search", "[role=option]"):
        page.fill("#search", "orvane labs 1")
    with timed("draw", "#panel summary"):
        page.keyboard.press("Enter")
    with timed("evidence", "mark"):
        page.press("#panel summary", "Enter")
    with timed("filter", "#reset"):
        page.fill("#confidence", "55")
    page.click("#panel nav >> text=Paths")
    page.fill("#path-to", "marit oskarsen 7")
    with timed("paths", "#path-count"):
        page.keyboard.press("Enter")
    page.click("#to-facts")
    with timed("show all", "#panel summary >> nth=100"):
        page.click("#panel >> text=Show all")


@click.command()
@click.option("--facts", default=100_000)
@click.option("--evidence", default=1, help="Sentences for each fact.")
@click.option("--visits", default=3)
def main(facts: int, evidence: int, visits: int) -> None:
    seconds: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "graph.html")
        shards = write_shards(Path(folder), facts, evidence)
        with (
            merge(*shards, MergeSettings(general_rules(), 0.5)) as graph,
            file.open("wb") as stream,
        ):
            start = time.process_time()
            write(graph, stream, WriteSettings())
            seconds["write"].append(time.process_time() - start)
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            for _ in range(visits):
                with browser.new_context() as context:  # nothing is cached between visits
                    visit(context.new_page(), file, seconds)
            print(
                f"Chromium {browser.version}, {facts:,} facts, {file.stat().st_size / 1e6:.1f} MB"
            )
    for step, times in seconds.items():
        print(f"{step:9} median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")


if __name__ == "__main__":
    main()
