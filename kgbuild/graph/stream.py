"""Records that come from a query's rows: one by one, or in parts that many cores work on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial, reduce
from itertools import chain, groupby, islice
from typing import Any, Generic, TypeVar

import pyarrow as pa
import pyarrow.compute as pc

from kgbuild.graph.sql import Database
from kgbuild.io.processes import in_processes

Record = TypeVar("Record")
Result = TypeVar("Result")

_ROWS_A_PART = 2000  # as facts, under 10 MB in any format
_FEW_PARTS = 16  # one core is done with these by the time that other processes would gain


class Stream(Iterator[Record], Generic[Record]):
    """A record is made of the rows that agree in their first `keys` columns."""

    def __init__(
        self,
        db: Database,
        rows: Iterator[pa.RecordBatch],
        keys: int,
        record: Callable[[Sequence[Any]], Record],
    ) -> None:
        self._db, self._parts = db, _whole_records(rows, keys)
        self._read = partial(_records, keys, record)
        self._records = chain.from_iterable(map(self._read, self._parts))

    def __next__(self) -> Record:
        return next(self._records)

    def in_parts(self, render: Callable[[Iterable[Record]], Result]) -> Iterator[Result]:
        """What `render` makes of each run of records, in order. It may run in another process.

        Where a part ends depends on the rows alone, never on the machine.
        """
        job, first = partial(_render, render, self._read), list(islice(self._parts, _FEW_PARTS))
        parts = chain(first, self._parts)
        if len(first) < _FEW_PARTS or self._db.cores == 1:
            return map(job, parts)
        return in_processes(job, parts, self._db.cores)


def _whole_records(batches: Iterable[pa.RecordBatch], keys: int) -> Iterator[pa.Table]:
    """A part has `_ROWS_A_PART` rows, and then the rest of its last record."""
    rows = None
    for batch in batches:
        table = pa.Table.from_batches([batch])
        rows = pa.concat_tables([rows, table]) if rows else table
        while len(rows) > _ROWS_A_PART:
            ends = (column[_ROWS_A_PART - 1 :] for column in rows.columns[:keys])
            last = reduce(pc.and_, (pc.equal(end, end[0]) for end in ends))
            if (beyond := pc.index(last, False).as_py()) < 0:
                break
            yield rows[: _ROWS_A_PART - 1 + beyond].combine_chunks()
            rows = rows[_ROWS_A_PART - 1 + beyond :]
    if rows:
        yield rows


def _records(
    keys: int, record: Callable[[Sequence[Any]], Record], part: pa.Table
) -> Iterator[Record]:
    rows = zip(*(column.to_pylist() for column in part.columns), strict=True)
    return (record(list(group)) for _, group in groupby(rows, lambda row: row[:keys]))


def _render(render: Callable[[Any], Result], read: Callable[[Any], Any], part: Any) -> Result:
    return render(read(part))
