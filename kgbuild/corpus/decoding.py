"""A stream as text or as lines, within the limits on size."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

from kgbuild import charsets
from kgbuild.corpus.settings import ReadSettings
from kgbuild.corpus.unreadable import Unreadable, past_limit

SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_BINARY = "It is not text. If it is UTF-16 with no byte-order mark, set encoding to utf-16-le."
_ADVICE = "Save it as UTF-8, or set encoding to the one that it has."


def read_text(stream: IO[bytes], settings: ReadSettings, markup: bool = False) -> str:
    """A whole file, less its byte-order mark, with its line ends untouched."""
    limit = "max_source_bytes" if markup else "max_document_chars"
    most = settings.max_source_bytes if markup else 4 * settings.max_document_chars + 4
    data = bytearray()
    while block := stream.read(1 << 20):
        if not data and not settings.encoding and not block.startswith(_UTF16_MARKS):
            _refuse_binary(block[:4096].decode("latin-1"))
        data += block
        if len(data) > most:
            raise past_limit(settings, limit)
    text = _decode(bytes(data), settings.encoding).removeprefix("\ufeff")
    _refuse_binary(text[:4096])
    if not markup and len(text) > settings.max_document_chars:
        raise past_limit(settings, limit)
    return text


def read_lines(stream: io.BufferedReader, settings: ReadSettings) -> Iterator[str | Unreadable]:
    """Each line with its end, or why it cannot be read.

    Lines are decoded one by one, so that a bad byte costs one record and garbles no other.
    """
    encoding = settings.encoding or ("utf-16" if stream.peek(2)[:2] in _UTF16_MARKS else None)
    _refuse_binary(stream.peek(4096)[:4096].decode(encoding or "latin-1", "ignore"))
    # Latin-1 only finds the line ends: it maps each byte to a character and back.
    lines = io.TextIOWrapper(stream, encoding or "latin-1", "surrogateescape", newline="")
    most = settings.max_source_bytes
    try:
        while line := lines.readline(most + 1):
            if len(line) > most:
                while line and not line.endswith(("\n", "\r")):
                    line = lines.readline(1 << 20)
                yield past_limit(settings, "max_source_bytes")
            else:
                yield line if line.isascii() else _decode_line(line, encoding)
    finally:
        if not stream.closed:
            lines.detach()


def _decode_line(line: str, encoding: str | None) -> str | Unreadable:
    if encoding and SURROGATE.search(line):
        return Unreadable("wrong encoding", f"It is not {encoding}. {_ADVICE}")
    try:
        return (line if encoding else _decode(line.encode("latin-1"))).removeprefix("\ufeff")
    except Unreadable as problem:
        return problem


def _decode(data: bytes, encoding: str | None = None) -> str:
    if encoding:
        try:
            return data.decode(encoding)
        except UnicodeError as error:
            raise Unreadable("wrong encoding", f"{error}. {_ADVICE}") from None
    match = charsets.decode(data)
    if match is None:
        raise Unreadable("wrong encoding", f"It is not UTF-8, UTF-16 or Windows-1252. {_ADVICE}")
    return str(match)


def _refuse_binary(sample: str) -> None:
    # Random bytes hold a tenth of control characters; text holds next to none.
    if len(_CONTROL.findall(sample)) > 2 + len(sample) // 20:
        raise Unreadable("binary", _BINARY)
