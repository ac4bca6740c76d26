"""Bytes to text, whole or line by line. Either way a byte-order mark is left out."""

import io
import re
from collections.abc import Iterator

from kgbuild.errors import Unreadable, past_limit
from kgbuild.io import charsets

Line = str | Unreadable  # with its end, or why it cannot be read

NO_LIMIT = 2**31 - 2
SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_PADDING = re.compile(r"\0+(?=[\t,;|\r\n])")  # of cells, in fixed-width exports
_HEAD_BYTES, _POOL_BYTES = 1 << 16, 1 << 13
_BINARY = "It is not text. If it is UTF-16 with no byte-order mark, save it as UTF-8."
_ADVICE = "Save it as UTF-8, or set encoding to the one that it has."


def decode(data: bytes, forced: str | None = None, declared: str | None = None) -> str:
    """`forced` is the user's setting, and `declared` what a page or server says."""
    encoding = forced or charsets.encoding_of(data, declared)
    if not encoding:
        raise Unreadable("binary", _BINARY)
    try:
        text = data.decode(encoding, "strict" if forced else "replace")
    except UnicodeError as error:
        raise Unreadable("wrong encoding", f"{error}. {_ADVICE}") from None
    _refuse_binary(text[:4096])
    return text.removeprefix("\ufeff")


def refuse_binary_start(stream: io.BufferedReader, encoding: str | None) -> None:
    """Before the rest is read, which may be gigabytes."""
    head = stream.peek(_HEAD_BYTES)[:4096]
    _refuse_binary(head.decode(encoding or charsets.marked_as(head) or "latin-1", "ignore"))


def read_lines(
    stream: io.BufferedReader,
    forced: str | None = None,
    declared: str | None = None,
    most: int = NO_LIMIT,
) -> Iterator[Line]:
    """Lines are decoded one by one, since joined files hold UTF-8 beside an older encoding."""
    refuse_binary_start(stream, forced)
    head = stream.peek(_HEAD_BYTES)
    marked = charsets.marked_as(head)
    encoding = forced or (None if marked == "utf-8-sig" else marked)
    # Latin-1 only finds the line ends: it maps each byte to a character and back.
    lines = io.TextIOWrapper(stream, encoding or "latin-1", "surrogateescape", newline="")
    decoder = _LineDecoder(head, declared)
    try:
        while line := lines.readline(most + 1):
            if len(line) > most:
                while line and not line.endswith(("\n", "\r")):
                    line = lines.readline(1 << 20)
                yield past_limit("max_source_bytes", most)
            elif line.isascii():
                yield line
            elif encoding and SURROGATE.search(line):
                yield Unreadable("wrong encoding", f"It is not {encoding}. {_ADVICE}")
            else:
                yield (line if encoding else decoder(line.encode("latin-1"))).removeprefix("\ufeff")
    finally:
        if not stream.closed:
            lines.detach()


class _LineDecoder:
    """One short line is too little to tell an older encoding by, so such lines are pooled."""

    def __init__(self, head: bytes, declared: str | None) -> None:
        self._declared = declared
        whole_lines = head.splitlines(True)[:-1]
        self._pool = b"".join(line for line in whole_lines if not charsets.is_utf8(line))
        self._encoding: str | None = None

    def __call__(self, line: bytes) -> str:
        if charsets.is_utf8(line):
            return line.decode("utf-8", "replace")
        if not self._encoding or len(self._pool) < _POOL_BYTES and line not in self._pool:
            self._pool += line
            self._encoding = charsets.encoding_of(self._pool, self._declared) or "cp1252"
        return line.decode(self._encoding, "replace")


def _refuse_binary(sample: str) -> None:
    # Random bytes hold a tenth of control characters; text holds next to none.
    if len(_CONTROL.findall(_PADDING.sub("", sample))) > 2 + len(sample) // 20:
        raise Unreadable("binary", _BINARY)
