"""Records from Parquet."""

from collections.abc import Iterator
from typing import IO

import pyarrow.parquet as pq

from kgbuild.corpus.columns import ID_NAMES, Row, plain_name, text_names
from kgbuild.corpus.unpacking import Allowance, seekable

_BATCH_ROWS = 32  # as many of the longest documents fit in memory


def parquet_rows(stream: IO[bytes], allowance: Allowance) -> Iterator[Row]:
    settings = allowance.settings
    asked = [*text_names(settings), *ID_NAMES, settings.id_field or "", *settings.keep_field]
    wanted = {plain_name(part) for name in asked for part in (name, name.partition(".")[0])}
    with seekable(stream) as file:
        table = pq.ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        groups = map(table.metadata.row_group, range(table.num_row_groups))
        if refusal := allowance.refusal(sum(group.total_byte_size for group in groups)):
            raise refusal
        # Columns of images or vectors are left unread, but an error must still list them.
        columns = table.schema_arrow.names
        needed = [name for name in columns if plain_name(name) in wanted] or columns[:1]
        unread, number = dict.fromkeys(columns), 0
        for batch in table.iter_batches(_BATCH_ROWS, columns=needed, use_threads=False):
            for values in batch.to_pylist():
                number += 1
                yield Row(f"Row {number}", unread | values)
