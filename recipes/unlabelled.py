"""Lets round 9 read unlabelled text, for the gate to learn from: `python -m recipes.unlabelled`."""

import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from random import Random

from kgbuild.extract.stages import Setup, Stages
from kgbuild.models.backends import usable_cores
from kgbuild.models.folder import Model, open_model
from kgbuild.records.analysis import Analysis
from recipes.files import PREPARED, ROOT, public, read_text, write
from recipes.statements.documents import NAMED
from recipes.statements.sources import filings, news

_PIECE = 600  # words
_SURE, _DOUBTFUL = 0.4, 0.15
_BIOGRAPHY = re.compile(
    r"\( [^)]*\bborn\b|\( [^)]*\d [–-] [^)]*\d|\b(?:was|is) an? [^.]* (?:who|whose) "
)
_LIVES = (
    "Robert Boulter",
    "Osbert de Bayeux",
    "Josepha",
    "Nero",
    "Nerva",
    "Tatwine",
    "Hannah Dodd",
)


def _pieces(title: str, text: str) -> Iterator[str]:
    lines: list[str] = []
    for line in text.split("\n"):
        lines.append(line)
        if sum(len(some.split()) for some in lines) > _PIECE:
            yield "\n".join([title, "", *lines]).strip()
            lines = []
    if any(lines):
        yield "\n".join([title, "", *lines]).strip()


def _articles() -> Iterator[str]:
    """WikiText as people type it, less its biographies, which are kept for testing."""
    parts = re.split(r"\n = ([^=\n]+) = \r", read_text("prose/wikitext2_raw_test.txt.gz"))
    for title, text in zip(parts[1::2], parts[2::2], strict=True):
        if not (title.startswith(_LIVES) or _BIOGRAPHY.search(text[:300])):
            text = re.sub(r" @(.)@ ", r"\1", re.sub(r"(?m)^ = .*$", "", text))
            text = re.sub(
                r'" ([^"\n]*?) "', r'"\1"', re.sub(r" ([,.;:%)']|n't)|(?<=[($]) ", r"\1", text)
            )
            yield from _pieces(title.replace(" @-@ ", "-"), re.sub(r"\s*\n\s*", "\n\n", text))


def _books_and_speeches() -> Iterator[str]:
    for path in sorted(public("prose/books").iterdir()):
        yield from _pieces("", read_text(f"prose/books/{path.name}"))
    with zipfile.ZipFile(public("prose/state_union.zip")) as speeches:
        for name in sorted(speeches.namelist()):
            yield from _pieces("", speeches.read(name).decode("latin-1"))


def _sample(texts: Iterable[str], words: int) -> Iterator[str]:
    shuffled = list(texts)
    Random(0).shuffle(shuffled)
    for text in shuffled:
        if words > 0:
            yield text
            words -= len(text.split())


def _as_labels(found: Analysis, model: Model) -> Analysis:
    confidence = model.manifest.calibration.confidence
    scored = [(f, confidence(f.logit, f.relation)) for f in found.findings]
    findings = [replace(f, spells=(), doubtful=c < _SURE) for f, c in scored if c > _DOUBTFUL]
    relations = tuple(dict.fromkeys(f.triple for f in findings if not f.doubtful))
    return replace(found, findings=tuple(findings), relations=relations, types=NAMED)


def main() -> None:
    model = open_model(ROOT / "build" / "general-9")
    stages = Stages(Setup(model, threads=usable_cores()))
    sources = {
        "filings": (
            (p for s in filings() if not s.held_out for p in _pieces(s.title, s.text)),
            350_000,
        ),
        "articles": (_articles(), 200_000),
        "news": ((f"{s.title}\n{s.text}" for s in news() if not s.held_out), 120_000),
        "books": (_books_and_speeches(), 70_000),
    }
    for name, (texts, words) in sources.items():
        if not (PREPARED / f"unlabelled/{name}.jsonl").exists():
            read = (stages([Analysis(str(n), t)])[0] for n, t in enumerate(_sample(texts, words)))
            write(f"unlabelled/{name}", (_as_labels(found, model) for found in read))


if __name__ == "__main__":
    main()
