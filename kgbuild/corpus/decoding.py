"""A stream as text or as lines, within the limits on size."""

import codecs
import io
import re
from collections.abc import Iterator
from typing import IO

from kgbuild.corpus.settings import ReadSettings
from kgbuild.corpus.unreadable import Unreadable, past_limit
from kgbuild.io import charsets

SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\x00-\x08\x0e-\x19\x1c-\x1f]")
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_CHARSET_TAG = re.compile(
    rb"<(?:meta\s[^<>]*charset|\?xml\s[^<>]*encoding)\s*=\s*[\"']?([\w.:-]+)", re.I
)
_HEAD_BYTES, _POOL_BYTES = 1 << 16, 1 << 13
_BINARY = "It is not text. If it is UTF-16 with no byte-order mark, set encoding to utf-16-le."
_ADVICE = "Save it as UTF-8, or set encoding to the one that it has."


def read_text(
    stream: IO[bytes], settings: ReadSettings, markup: bool = False, declared: str | None = None
) -> str:
    """A whole file, less its byte-order mark, with its line ends untouched."""
    limit = "max_source_bytes" if markup else "max_document_chars"
    most = settings.max_source_bytes if markup else 4 * settings.max_document_chars + 4
    data = bytearray()
    while block := stream.read(1 << 20):
        if not (data or settings.encoding or declared or block.startswith(tuple(charsets.MARKS))):
            _refuse_binary(block[:4096].decode("latin-1"))
        data += block
        if len(data) > most:
            raise past_limit(settings, limit)
    if markup and not declared and (tag := _CHARSET_TAG.search(data, 0, _HEAD_BYTES)):
        declared = tag[1].decode()
    text = text_of(bytes(data), settings.encoding, declared)
    if not markup and len(text) > settings.max_document_chars:
        raise past_limit(settings, limit)
    return text


def text_of(data: bytes, forced: str | None, declared: str | None) -> str:
    try:
        text = data.decode(forced) if forced else charsets.decode(data, declared)
    except UnicodeError as error:
        raise Unreadable("wrong encoding", f"{error}. {_ADVICE}") from None
    if text is None:
        raise Unreadable("binary", _BINARY)
    _refuse_binary(text[:4096])
    return text.removeprefix("\ufeff")


def read_lines(
    stream: io.BufferedReader, settings: ReadSettings, declared: str | None = None
) -> Iterator[str | Unreadable]:
    """Each line with its end, or why it cannot be read.

    Lines are decoded one by one, since joined files hold UTF-8 beside an older encoding.
    """
    head = stream.peek(_HEAD_BYTES)
    encoding = settings.encoding or ("utf-16" if head[:2] in _UTF16_MARKS else None)
    _refuse_binary(head[:4096].decode(encoding or "latin-1", "ignore"))
    # Latin-1 only finds the line ends: it maps each byte to a character and back.
    lines = io.TextIOWrapper(stream, encoding or "latin-1", "surrogateescape", newline="")
    decoder = _LineDecoder(head, declared)
    most = settings.max_source_bytes
    try:
        while line := lines.readline(most + 1):
            if len(line) > most:
                while line and not line.endswith(("\n", "\r")):
                    line = lines.readline(1 << 20)
                yield past_limit(settings, "max_source_bytes")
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
    if len(_CONTROL.findall(sample)) > 2 + len(sample) // 20:
        raise Unreadable("binary", _BINARY)
