"""Compressed files."""

import bz2
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from kgbuild.errors import Unreadable

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
DAMAGE = (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError)


@contextmanager
def unzipped(file: IO[bytes]) -> Iterator[io.BufferedReader]:
    """The content of a seekable file that may be gzipped, whatever its name."""
    zipped = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    content: Any = OPENERS[".gz"](file) if zipped else file
    try:
        yield io.BufferedReader(content, 1 << 16)
    except DAMAGE as error:
        detail = f"the gzip data is damaged or cut short ({error}). Copy it again."
        raise Unreadable("damaged", detail) from None
