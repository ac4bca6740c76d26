"""What goes into the merge's database: Python rows, and this package's SQL scripts."""

from collections.abc import Sequence
from pathlib import Path

import duckdb
import pyarrow as pa


def load_table(
    db: duckdb.DuckDBPyConnection, name: str, columns: str, rows: Sequence[Sequence[object]]
) -> None:
    """Make a small table. Arrow carries the rows, so no value is ever part of a statement."""
    db.execute(f"CREATE TABLE IF NOT EXISTS {name} ({columns})")
    if rows:
        arrays = {str(n): list(column) for n, column in enumerate(zip(*rows, strict=True))}
        db.from_arrow(pa.table(arrays)).insert_into(name)


def script(name: str) -> str:
    return (Path(__file__).parent / f"{name}.sql").read_text(encoding="utf-8")
