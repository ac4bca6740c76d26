"""A batch's passages. `passages/BATCH.tsv` holds where they stand in the public data."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from recipes.files import ROOT
from recipes.statements.sources import Source, all_sources

FOLDER = ROOT / "data" / "statements"
SENTENCE_LINE = re.compile(r"s(\d+) (\|\|?) (.*)")


@dataclass(frozen=True)
class Cut:
    """Sentences of a source that follow one another."""

    source: Source
    spans: Sequence[tuple[int, int]]

    @property
    def text(self) -> str:
        return self.source.text[self.spans[0][0] : self.spans[-1][1]]

    def lines(self) -> list[str]:
        """The title and each sentence, numbered as the guide shows them."""
        text, lines, done = self.source.text, [f"s0 || {self.source.title}"], None
        for number, (start, end) in enumerate(self.spans, 1):
            mark = "||" if done is None or "\n" in text[done:start] else "|"
            lines.append(f"s{number} {mark} {' '.join(text[start:end].split())}")
            done = end
        return lines


def batches() -> list[str]:
    return sorted(path.stem for path in (FOLDER / "passages").glob("*.tsv"))


def read_batch(batch: str) -> dict[str, Cut]:
    """By passage id. Empty for a batch whose text we wrote ourselves."""
    path = FOLDER / "passages" / f"{batch}.tsv"
    cuts = {}
    for number, line in enumerate(path.read_text().splitlines() if path.exists() else [], 1):
        source, offsets = line.split("\t")
        spans = [(int(start), int(end)) for start, end in re.findall(r"(\d+)-(\d+)", offsets)]
        cuts[f"{batch}.{number}"] = Cut(all_sources()[source], spans)
    return cuts


def write_batch(batch: str, cuts: Sequence[Cut]) -> None:
    lines = (
        f"{cut.source.name}\t{' '.join(f'{start}-{end}' for start, end in cut.spans)}\n"
        for cut in cuts
    )
    with (FOLDER / "passages" / f"{batch}.tsv").open("x") as stream:
        stream.writelines(lines)
