"""Records from Parquet."""

from collections.abc import Iterator
from typing import IO

import pyarrow.parquet as pq

from kgbuild.corpus.field_names import may_be_needed
from kgbuild.corpus.records import Record
from kgbuild.corpus.unpacking import Allowance, seekable
from kgbuild.errors import Unreadable
from kgbuild.io.outputs import OUR_OUTPUT, is_graph_table

_BATCH_ROWS = 32  # as many of the longest documents fit in memory


def parquet_records(stream: IO[bytes], allowance: Allowance) -> Iterator[Record]:
    settings = allowance.settings
    with seekable(stream) as file:
        table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        if is_graph_table(table.schema_arrow) and allowance.file.found_in:
            raise Unreadable(OUR_OUTPUT, "")
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        allowance.check(sum(group.total_byte_size for group in groups))
        # Columns of images or vectors are left unread, but an error must still list them.
        columns = table.schema_arrow.names
        needed = [name for name in columns if may_be_needed(name, settings)] or columns[:1]
        unread, number = dict.fromkeys(columns), 0
        for batch in table.iter_batches(_BATCH_ROWS, columns=needed, use_threads=False):
            for values in batch.to_pylist():
                number += 1
                yield f"Row {number}", unread | values
