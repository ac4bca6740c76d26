"""The graphs that the page's tests open, and how they read the screen."""

import io
from functools import cache

from kgbuild.records.documents import Document
from kgbuild.records.facts import Spell
from kgbuild.targets.page.write import write
from kgbuild.targets.settings import WriteSettings
from tests.graphs import CAREER, Said, graph_of

BASE = "https://example.org/kg/"
BORN = "😀😀 Early days. Ida Håle was born in 𠮷田 Bay, it is said."
NAMES = ["Lech Wałęsa", "Jonas Gahr Støre", "Franz Strauß", "Beto O’Rourke", "Gerd Müller"]

# Text of the drawing that is small or outside it, and labels that lie on labels or on lines.
FLAWS = """() => {
    const frame = document.getElementById("drawing").getBoundingClientRect();
    const zoom = getComputedStyle(document.getElementById("extent")).getPropertyValue("--zoom");
    const boxes = [...document.querySelectorAll(".card, .lane .label")]
        .map((part) => ({ part, ...part.getBoundingClientRect().toJSON() }));
    const points = [...document.querySelectorAll(".line path:first-child")].flatMap((path) => {
        const [length, onScreen] = [path.getTotalLength(), path.getScreenCTM()];
        return Array.from({ length: 30 }, (_, n) => path.getPointAtLength(length * n / 29))
            .map((point) => point.matrixTransform(onScreen))
            .map(({ x, y }) => ({ left: x, right: x, top: y, bottom: y }));
    });
    const meet = (a, b) => a.left + 1 < b.right && b.left + 1 < a.right
        && a.top + 1 < b.bottom && b.top + 1 < a.bottom;
    return boxes.flatMap((box, n) => [
        parseFloat(getComputedStyle(box.part).fontSize) * zoom < 11 && "small",
        (box.left < frame.left || box.right > frame.right) && "outside",
        boxes.slice(0, n).some((other) => meet(box, other)) && "on a label",
        points.some((point) => meet(box, point)) && "on a line",
    ].filter(Boolean).map((flaw) => `${box.part.textContent}: ${flaw}`));
}"""


def stating(subject, relation, object_, kind, confidence=0.9, opening="", spells=()):
    text = f"{opening}{subject} and {object_}."
    return (text, text), [Said(subject, "Person", relation, object_, kind, confidence, spells)]


def _cited(name, url, person, date="2024-03-04"):
    document = Document(name, f"{person}, Bergen.", title=f"On {name}", date=date, url=url)
    return document, [Said(person, "Person", "P19", "Bergen", "Place")]


SMALL = [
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
_LONG_ROLE = (Spell("Senior Executive Vice President and General Counsel"),)
RICH = [
    *SMALL,
    *CAREER,
    stating("Ute Brandis", "P569", "1968", "Date"),
    stating("Ivo Brandt", "P569", "1968", "Date"),
    stating("Ada Voss", "P19", "Oslo", "Place"),
    stating("Ada Voss", "P26", "Eli Voss", "Person"),
    stating("Eli Voss", "P108", "Orvane Labs SAS", "Organization"),
    *(stating("Kai Lund", "P569", year, "Date") for year in ("1980", "1981")),
    *(stating(name, "P551", "Lyon", "Place") for name in [*NAMES, "Donald Trump"]),
    *(stating("Donald Trump Jr.", "P551", place, "Place") for place in ("Lyon", "Nice")),
    _cited("web", "https://news.test/a?b=1", "Web Ek"),
    _cited("later", None, "Web Ek", "2024-05"),
    _cited("script", "javascript:alert(1)", "Script Ek"),
    *(stating(f"Pia No{n:02}", "P69", f"School No{n:02}", "Organization") for n in range(20)),
    *(
        stating(f"Una No{n:03}", "P108", "Hub Works", "Organization", spells=_LONG_ROLE * (n % 2))
        for n in range(510)
    ),
]


def page_bytes(documents, options=None, sql=None, source="corpus", corrections=None, **limit):
    stream = io.BytesIO()
    with graph_of(documents, source=source, corrections=corrections) as graph:
        if sql:
            graph.db.execute(sql)
        write(graph, stream, options or WriteSettings(), **limit)
    return stream.getvalue()


@cache
def rich():
    skip = {"source": "corpus", "reason": "no text", "detail": "Run OCR."}
    summary = {"skipped": [skip | {"document": f"{n:03}.pdf"} for n in range(320)]}
    known = "UPDATE facts SET known = confidence = 0.97"
    return page_bytes(RICH, WriteSettings(summary=summary), known)


def find(page, name, box="#search"):
    page.fill(box, name)
    page.keyboard.press("Enter")


def rows(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def drawn(page, what=".card .label"):
    return sorted(page.locator(f"#picture {what}").all_text_contents())
