"""The members of archives and compressed files, within the limits on unpacking."""

import bz2
import gzip
import io
import lzma
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from kgbuild.corpus.listing import File, is_hidden
from kgbuild.corpus.settings import ReadSettings
from kgbuild.corpus.storage import Stored
from kgbuild.corpus.unreadable import Unreadable, past_limit
from kgbuild.errors.redaction import printable

Opener = Callable[[], io.BufferedReader]

_TRIAL_BYTES = 1 << 20
_COMPRESSIONS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_ANY_RATIO_BYTES = 100_000_000  # so little is harmless, however well it packs


@dataclass(slots=True)
class Allowance:
    """What one stored file has unpacked to, all its layers together."""

    settings: ReadSettings
    stored: Stored
    file: File
    spent: int = 0

    def refusal(self, more: int, packed: int = 0) -> Unreadable | None:
        """Why `more` bytes cannot be unpacked, if so, from `packed` bytes or the whole file."""
        total = self.spent + more
        packed = packed or max(self.file.size, self.stored.bytes_read)
        if total > self.settings.max_unpacked_bytes:
            return past_limit(self.settings, "max_unpacked_bytes")
        if total > max(_ANY_RATIO_BYTES, packed * self.settings.max_unpack_ratio):
            return past_limit(self.settings, "max_unpack_ratio")
        return None

    def metered(self, stream: IO[bytes]) -> io.BufferedReader:
        return io.BufferedReader(_Metered(stream, self), 1 << 16)


class _Metered(io.RawIOBase):
    def __init__(self, stream: IO[bytes], allowance: Allowance) -> None:
        self._stream, self._allowance = stream, allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read1(len(buffer))  # type: ignore[attr-defined]
        if refusal := self._allowance.refusal(len(data), self._allowance.stored.bytes_read):
            raise refusal
        self._allowance.spent += len(data)
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def seekable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """The stream, or a copy of it on disk, for formats whose index is at the end."""
    if stream.seekable():
        yield stream
        return
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def decompressed(stream: IO[bytes], suffix: str, allowance: Allowance) -> io.BufferedReader:
    """These formats state no size, so a trial finds a file that is too large before it is used."""
    if stream.seekable():
        head = stream.read(_TRIAL_BYTES)
        stream.seek(0)
        size = 0
        # The trial ends in mid-stream. Real damage shows again below.
        with suppress(EOFError, OSError, zlib.error, lzma.LZMAError):
            trial = _COMPRESSIONS[suffix](io.BytesIO(head))
            while block := trial.read(1 << 20):
                if refusal := allowance.refusal(size := size + len(block), len(head)):
                    raise refusal
    return allowance.metered(_COMPRESSIONS[suffix](stream))


def zip_members(stream: IO[bytes], allowance: Allowance) -> Iterator[tuple[str, Opener]]:
    with seekable(stream) as file, zipfile.ZipFile(file) as archive:
        members = {
            info: _zip_name(info)
            for info in archive.infolist()
            if not info.is_dir() and not is_hidden(_zip_name(info))
        }
        # A member that is too large alone costs only itself.
        sizes = [info.file_size for info in members if not allowance.refusal(info.file_size)]
        if refusal := allowance.refusal(sum(sizes)):
            raise refusal
        for info in sorted(members, key=members.__getitem__):
            yield members[info], partial(open_member, archive, info, allowance)


def open_member(
    archive: zipfile.ZipFile, info: zipfile.ZipInfo, allowance: Allowance
) -> io.BufferedReader:
    if info.flag_bits & 0x1:
        raise Unreadable("encrypted", "Unpack it with its password first.")
    if refusal := allowance.refusal(info.file_size):
        raise refusal
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile unpacks the other methods a whole block at a time, whatever that grows to.
        most = allowance.settings.max_source_bytes
        if info.file_size > most:
            raise past_limit(allowance.settings, "max_source_bytes")
    return allowance.metered(archive.open(info))


def tar_members(stream: IO[bytes], allowance: Allowance) -> Iterator[tuple[str, Opener]]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for info in archive:
            name = printable(info.name).removeprefix("./").lstrip("/")
            if info.isfile() and not is_hidden(name) and (member := archive.extractfile(info)):
                yield name, partial(allowance.metered, member)


def _zip_name(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & 0x800:  # macOS writes UTF-8 names without saying so
        utf8 = name.encode("cp437", "replace").decode("utf-8", "replace")
        name = name if "\ufffd" in utf8 or "?" in utf8 else utf8
    return name.replace("\\", "/").removeprefix("./").lstrip("/")
