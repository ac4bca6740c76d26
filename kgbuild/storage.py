"""Local paths and fsspec URLs behind one interface, with atomic writes."""

import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from kgbuild.errors import UsageError
from kgbuild.redaction import shown


def is_remote(location: str) -> bool:
    return "://" in location and not location.startswith("file://")


def local_path(location: str) -> Path:
    return Path(location.removeprefix("file://")).expanduser().resolve()


def filesystem(location: str) -> tuple[Any, str]:
    """The fsspec file system of a location, and its path there."""
    import fsspec

    if not is_remote(location):
        return fsspec.filesystem("file"), local_path(location).as_posix()
    try:
        return fsspec.url_to_fs(location, use_listings_cache=False)
    except (ImportError, ValueError) as error:
        raise UsageError(
            f"{shown(location)}: {error}\nFor s3://, install kgbuild's `s3` extra; other schemes "
            "need their own fsspec package."
        ) from error


def cache_folder() -> Path:
    """For local copies of what is remote. Anything in it can be deleted between runs."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "kgbuild")


def read_bytes(location: str) -> bytes:
    fs, path = filesystem(location)
    return bytes(fs.cat_file(path))


@contextmanager
def atomic(location: str) -> Iterator[BinaryIO]:
    """A stream whose bytes replace the file only when the block ends without an error."""
    if is_remote(location):
        fs, path = filesystem(location)
        with tempfile.TemporaryDirectory() as folder:
            with Path(folder, "upload").open("wb") as stream:
                yield stream
            fs.put_file(stream.name, path)  # object stores show an upload whole or not at all
        return
    target = local_path(location)
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if target.exists():
            partial.chmod(target.stat().st_mode)
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


def check_writable(location: str, role: str) -> None:
    """Fail now, and not after hours of work, if no file can be written at this location."""
    try:
        if is_remote(location):
            fs, path = filesystem(f"{location}.{uuid.uuid4().hex}.partial")
            fs.pipe_file(path, b"")
            fs.rm_file(path)
            return
        target = local_path(location)
        if target.is_dir():
            raise IsADirectoryError(0, "it is a folder")
        tempfile.TemporaryFile(dir=next(p for p in target.parents if p.exists())).close()
    except UsageError:
        raise
    except Exception as error:  # each remote file system has its own exceptions
        reason = getattr(error, "strerror", None) or error
        raise UsageError(
            f"{shown(location)}: cannot write {role} here ({reason}).\n"
            "Choose a place that you may write to."
        ) from error
