"""The members of archives and compressed files, within the limits on unpacking."""

import io
import math
import shutil
import tarfile
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

from kgbuild.corpus.listing import File, is_hidden
from kgbuild.corpus.settings import ReadSettings
from kgbuild.errors import Unreadable
from kgbuild.errors.redaction import printable
from kgbuild.io.compression import DAMAGE, OPENERS
from kgbuild.io.stored_file import StoredFile

Opener = Callable[[], io.BufferedReader]

_TRIAL_BYTES = 1 << 20
_ANY_RATIO_BYTES = 100_000_000  # so little is harmless, however well it packs


@dataclass(slots=True)
class Allowance:
    """What one stored file has unpacked to, all its layers together."""

    settings: ReadSettings
    stored: StoredFile
    file: File
    spent: int = 0

    def check(self, more: int, packed: int = 0) -> None:
        """Refuse to unpack `more` bytes, from `packed` bytes or the whole file, past a limit."""
        self.settings.check_limit("max_unpacked_bytes", total := self.spent + more)
        if total > _ANY_RATIO_BYTES:
            packed = packed or max(self.file.size, self.stored.bytes_read)
            self.settings.check_limit("max_unpack_ratio", math.ceil(total / packed))

    def metered(self, stream: IO[bytes]) -> io.BufferedReader:
        return io.BufferedReader(_Metered(stream, self), 1 << 16)


class _Metered(io.RawIOBase):
    def __init__(self, stream: IO[bytes], allowance: Allowance) -> None:
        self._stream, self._allowance = stream, allowance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._stream.read1(len(buffer))  # type: ignore[attr-defined]
        self._allowance.check(len(data), self._allowance.stored.bytes_read)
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
        with suppress(OSError, *DAMAGE):
            trial = OPENERS[suffix](io.BytesIO(head))
            while block := trial.read(1 << 20):
                allowance.check(size := size + len(block), len(head))
    return allowance.metered(OPENERS[suffix](stream))


def zip_members(stream: IO[bytes], allowance: Allowance) -> Iterator[tuple[str, Opener]]:
    with seekable(stream) as file, zipfile.ZipFile(file) as archive:
        members = {
            info: _zip_name(info)
            for info in archive.infolist()
            if not info.is_dir() and not is_hidden(_zip_name(info))
        }
        sizes = []
        for info in members:
            with suppress(Unreadable):  # a member that is too large alone costs only itself
                allowance.check(info.file_size)
                sizes.append(info.file_size)
        allowance.check(sum(sizes))
        for info in sorted(members, key=members.__getitem__):
            yield members[info], partial(open_member, archive, info, allowance)


def open_member(
    archive: zipfile.ZipFile, info: zipfile.ZipInfo, allowance: Allowance
) -> io.BufferedReader:
    if info.flag_bits & 0x1:
        raise Unreadable("encrypted", "Unpack it with its password first.")
    allowance.check(info.file_size)
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile unpacks the other methods a whole block at a time, whatever that grows to.
        allowance.settings.check_limit("max_source_bytes", info.file_size)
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
