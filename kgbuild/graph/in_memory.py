"""A graph of a few texts, merged with no work folder."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

import pyarrow as pa

from kgbuild.graph import shards
from kgbuild.graph.graph import Graph
from kgbuild.graph.merge import MergeSettings, merge
from kgbuild.records.documents import Document

_SOURCE = "text"


def merge_rows(
    documents: Sequence[Document], rows: Sequence[Mapping[str, Any]], settings: MergeSettings
) -> AbstractContextManager[Graph]:
    """`rows` are the documents' rows of `shards.SCORES`."""
    texts = [
        shards.text_row(document)
        | {"content": row["content"], "corpus": _SOURCE, "file": document.id, "sequence": 0}
        for document, row in zip(documents, rows, strict=True)
    ]
    distinct = {row["content"]: row for row in rows}
    return merge(
        pa.Table.from_pylist(texts, shards.TEXTS),
        pa.Table.from_pylist(list(distinct.values()), shards.SCORES),
        {_SOURCE: _SOURCE},
        settings,
    )
