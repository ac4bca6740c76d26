"""A DuckDB database, as the merge and the Neo4j load use one."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import pyarrow as pa

from kgbuild.io.batches import batches

_CONDITION = re.compile(r"-- The rest is for when (\w+) has rows\.")


@dataclass(frozen=True)
class Database:
    connection: duckdb.DuckDBPyConnection
    name: str
    cores: int = 1  # how many processes may turn its rows into a file

    def execute(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        return self.connection.execute(sql, parameters).fetchall()

    def run(self, name: str) -> bool:
        """Whether the script ran to its end. A statement takes time even where it finds no row."""
        first, *rest = _CONDITION.split(script(name))
        self.execute(first)
        for table, statements in zip(rest[::2], rest[1::2], strict=True):
            if not self.count(table):
                return False
            self.execute(statements)
        return True

    def rows(self, sql: str, parameters: Sequence[object] = ()) -> Iterator[Any]:
        """Stream any query. Several streams may be open at once."""
        with self.connection.cursor() as cursor:
            cursor.execute(f'USE "{self.name}"').execute(sql, parameters)
            while batch := cursor.fetchmany(2048):
                yield from batch

    def batches(self, sql: str, steps: str = "", afterwards: str = "") -> Iterator[pa.RecordBatch]:
        """Stream a query through Arrow, between the statements that make and drop its tables."""
        self.connection.execute(steps)
        with self.connection.cursor() as cursor:
            # `execute(sql)` would lose the rows' order on their way to Arrow.
            yield from cursor.execute(f'USE "{self.name}"').sql(sql).to_arrow_reader(2048)
        self.connection.execute(afterwards)

    @contextmanager
    def within(self, schema: str) -> Iterator["Database"]:
        """New tables go to this schema, so that their names cannot clash with the merge's."""
        with self.connection.cursor() as cursor:
            cursor.execute(f'USE "{self.name}"; CREATE SCHEMA IF NOT EXISTS {schema}')
            cursor.execute(f"SET search_path = '{schema},main'")
            yield Database(cursor, self.name)

    def count(self, table: str) -> int:
        return int(self.execute(f"SELECT count(*) FROM {table}")[0][0])

    def load(self, table: str, columns: str, rows: Iterable[Sequence[object]]) -> None:
        """Add to a table, which may be new. Arrow carries the rows, so none is part of a query."""
        self.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns})")
        for batch in batches(rows, 50_000):
            arrays = {str(n): list(column) for n, column in enumerate(zip(*batch, strict=True))}
            self.connection.from_arrow(pa.table(arrays)).insert_into(table)

    def insert(self, table: str, rows: Sequence[Mapping[str, object]]) -> None:
        """Add a few rows that have only some of the table's columns."""
        if rows:
            given = self.connection.from_arrow(pa.Table.from_pylist(rows))
            given.query("given", f"INSERT INTO {table} BY NAME FROM given")


def script(name: str) -> str:
    return (Path(__file__).parent / f"{name}.sql").read_text(encoding="utf-8")


def limits(connection: duckdb.DuckDBPyConnection) -> tuple[int, int]:
    """Threads, and 80% of the memory in bytes. DuckDB's defaults heed containers and Slurm."""
    [(threads, memory)] = connection.execute(
        "SELECT current_setting('threads'), parse_formatted_bytes(current_setting('memory_limit'))"
    ).fetchall()
    return threads, memory
