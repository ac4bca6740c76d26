"""Any number of documents' shards, as copies of the model's real output under other names.

No copy shares a person, an organisation or a town with another, so the graph grows as fast as the
corpus. A real one grows more slowly. Countries and regions keep their names, and become hubs.
"""

import gzip
import json
import re
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

import kgbuild
from kgbuild.english.gazetteer import REGIONS
from kgbuild.graph import shards
from kgbuild.pipeline import pools
from kgbuild.pipeline.tasks import Outcome, ReadTask, ScoreTask
from kgbuild.pipeline.work import WorkFolder
from recipes.files import public

WORDS, _SAMPLE = 500, 100
_MARK = "qxqzq"  # stands for a copy's own letters
_REGIONS = {region.lower() for region in REGIONS}


def score_sample(folder: Path) -> tuple[pa.Table, pa.Table]:
    """The text and score rows of documents cut evenly from the Wikipedia articles."""
    if not (folder / "sample.jsonl").exists():
        lines = gzip.decompress(public("prose/wikipedia_articles.jsonl.gz").read_bytes())
        pieces = [
            json.dumps({"title": article["title"], "text": text})
            for article in map(json.loads, lines.splitlines())
            for text in re.findall(rf"(?:\S+\s+){{{WORDS}}}|(?s:.+)", article["text"])[:-1]
        ]
        chosen = (pieces[n * len(pieces) // _SAMPLE] for n in range(_SAMPLE))
        (folder / "sample.jsonl").write_text("\n".join(chosen))
    kgbuild.run(folder / "sample.jsonl", folder / "sample.ttl", work=folder / "sample", ray="off")
    texts, scores = (
        pq.read_table([*folder.glob(f"sample/corpora/*/{kind}/**/*.parquet")])
        for kind in ("texts", "scores")
    )
    return texts.filter(texts["content"].is_valid()).sort_by("content"), scores.sort_by("content")


def write_corpus(folder: Path, documents: int) -> None:
    """An empty file for each document, which `Copier` reads as one of the sample."""
    for number in range(documents):
        (folder / f"{number // 1000:04}").mkdir(parents=True, exist_ok=True)
        (folder / f"{number // 1000:04}/{number:08}.txt").touch()


class Copier:
    """Stands in for a run's executor: it writes the shards that the workers would."""

    def __init__(self, work: WorkFolder, texts: pa.Table, scores: pa.Table) -> None:
        self._work, self._texts = work, texts.select(["length", "title"]).to_pylist()
        marked = pa.RecordBatch.from_pylist(list(map(_marked, scores.to_pylist())), shards.SCORES)
        self._scores = marked.serialize().to_pybytes()

    def task_chars(self, total: int) -> int:
        return pools.task_chars(total, 64, "cpu")

    def store(self, tasks: Sequence[ReadTask]) -> list[Outcome]:
        for task in tasks:
            rows = [
                self._texts[int(number := Path(file.path).stem) % _SAMPLE]
                | {"corpus": task.corpus, "file": file.path, "version": version, "sequence": 0}
                | {"last": True, "document": file.path, "content": number[::-1] + version[8:]}
                for version, file in task.files.items()
            ]
            table = pa.Table.from_pylist(rows, shards.TEXTS)
            self._work.write(f"corpora/{task.corpus}/texts", table)
        return [Outcome(task.corpus, task.size) for task in tasks]

    def score(self, tasks: Sequence[ScoreTask], _: object) -> list[Outcome]:
        for task in tasks:
            numbers = (divmod(int(content[7::-1]), _SAMPLE) for content in task.rows)
            table = pa.Table.from_batches(
                self._copy(copy).take([row for _, row in rows])
                for copy, rows in groupby(numbers, lambda number: number[0])
            )
            self._work.write(task.folder, table.set_column(0, "content", [list(task.rows)]))
        return [Outcome(task.corpus, task.size) for task in tasks]

    def _copy(self, copy: int) -> pa.RecordBatch:
        letters = bytes(ord("a") + copy // 26**place % 26 for place in range(len(_MARK)))
        content = self._scores.replace(_MARK.encode(), letters)
        return pa.ipc.read_record_batch(pa.py_buffer(content), shards.SCORES)


def _marked(row: dict[str, Any]) -> dict[str, Any]:
    for entity in row["entities"]:
        if entity["key"] and entity["label"].lower() not in _REGIONS:
            segment, _, name = entity["key"].partition("/")
            name, dot, rest = name.partition(".")
            words = 0 if segment == "person" else 1  # so a surname still matches, and "Inc." too
            entity["key"] = f"{segment}/{_mark(name, words)}{dot}{rest}"
            entity["label"] = _mark(entity["label"], words)
            entity["names"] = [_mark(name, words) for name in entity["names"]]
            entity["former_keys"] = [key + _MARK for key in entity["former_keys"]]
    for excerpt in row["excerpts"]:
        excerpt["text"] = _MARK + excerpt["text"][len(_MARK) :]
    return row


def _mark(name: str, words: int) -> str:
    """Lengthens so many of its first words, or all."""
    return re.sub("[^ _]+", rf"\g<0>{_MARK}", name, count=words)
