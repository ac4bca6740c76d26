"""The table of entities: one row each, with the reason for each join and parting."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from kgbuild.errors import UsageError
from kgbuild.graph.graph import Graph
from kgbuild.io import storage
from kgbuild.io.batches import batches
from kgbuild.records.facts import FORMAT_VERSION
from kgbuild.targets.escapes import to_json
from kgbuild.targets.tables.cells import DELIMITERS, write_cells

_TEXT = pa.string()
_SCHEMA = pa.schema(
    {
        "iri": _TEXT,
        "label": _TEXT,
        "type": _TEXT,
        "facts": pa.int64(),
        "documents": pa.int64(),
        "aliases": pa.list_(_TEXT),
        "same_as": pa.list_(_TEXT),
        "reasons": pa.list_(pa.struct({"iri": _TEXT, "reason": _TEXT})),
    },
    metadata={"kgbuild_format": str(FORMAT_VERSION), "kgbuild_table": "entities"},
)


@dataclass(frozen=True)
class EntityTable:
    location: str

    def __post_init__(self) -> None:
        if self._extension not in (*DELIMITERS, "jsonl", "parquet"):
            raise UsageError(
                f"{storage.shown(self.location)}: unknown kind of entity table.\n"
                "End its name in .csv, .tsv, .jsonl or .parquet."
            )

    @property
    def _extension(self) -> str:
        return PurePath(self.location).suffix.lower()[1:]

    def write(self, graph: Graph) -> None:
        rows = _rows(graph)
        with storage.atomic(self.location) as stream:
            if self._extension == "jsonl":
                stream.writelines(f"{to_json(row)}\n".encode() for row in rows)
            elif self._extension == "parquet":
                with pq.ParquetWriter(stream, _SCHEMA, compression="zstd") as writer:
                    for group in batches(rows, 50_000):
                        writer.write_table(pa.Table.from_pylist(group, _SCHEMA))
            else:
                cells = (row.values() for row in rows)
                write_cells(_SCHEMA.names, cells, stream, DELIMITERS[self._extension])


def _rows(graph: Graph) -> Iterator[dict[str, Any]]:
    for node, facts, documents, decisions in graph.accounts():
        reasons = [decision._asdict() for decision in decisions]
        counted = node.iri, node.label, node.type, facts, documents
        yield dict(zip(_SCHEMA.names, (*counted, node.aliases, node.same_as, reasons), strict=True))
