"""Brings a work folder of format 1 up to date, with no text scored again."""

from typing import Any

import pyarrow as pa

from kgbuild.english.names import usual_kind
from kgbuild.english.sentences import keep_spans_whole, split_sentences
from kgbuild.extract.excerpts import excerpt_of
from kgbuild.graph import shards
from kgbuild.graph.score_rows import offset_columns
from kgbuild.io.progress import log
from kgbuild.pipeline.work import WorkFolder


def migrate(work: WorkFolder) -> None:
    """A shard is written before the old one goes, so a kill at any point loses nothing."""
    log.info("Bringing the work folder up to date")
    for corpus in work.corpora():
        with work.locked([corpus]):
            for path in work.shards(f"corpora/{corpus}"):
                schema = shards.SCORES if "/scores/" in path else shards.TEXTS
                table = work.read(path)
                if table is None or table.schema.equals(schema):
                    continue
                rows = table.to_pylist()
                rows = list(map(_with_short_excerpts, rows)) if "/scores/" in path else rows
                if work.write(path.rpartition("/")[0], pa.Table.from_pylist(rows, schema)) != path:
                    work.remove(path)


def _with_short_excerpts(row: dict[str, Any]) -> dict[str, Any]:
    """Format 1 quoted all from one mention's sentence to the other's."""
    excerpts: dict[tuple[int, int, str], int] = {}
    for fact in row["facts"]:
        old = row["excerpts"][fact["excerpt"]]
        shift, text = old["start"], old["text"]
        subject, object_ = (
            (fact[f"{end}_start"] - shift, fact[f"{end}_end"] - shift)
            for end in ("subject", "object")
        )
        sentences = keep_spans_whole(split_sentences(text), (subject, object_))
        earlier_type = row["entities"][fact["subject" if subject < object_ else "object"]]["type"]
        new = excerpt_of(text, sentences, subject, object_, usual_kind(earlier_type))
        quoted = new.start + shift, new.end + shift, text[new.start : new.end]
        fact |= offset_columns(new.shifted(shift))
        fact["excerpt"] = excerpts.setdefault(quoted, len(excerpts))
    return row | {"excerpts": list(excerpts)}
