"""Local paths and fsspec URLs behind one interface, with atomic writes."""

import os
import re
import shutil
import stat
import sys
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http.client import responses
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.errors.redaction import shown
from kgbuild.io.services import options_for

_MISTYPED_URL = re.compile(r"[a-z][\w+]+:/(?!/)", re.IGNORECASE)
_CHAIN = re.compile(r"^\w+::|::[\w+]+://")  # of file systems, as in zip://a::s3://b/c.zip
_PARTIAL = re.compile(r"\.[0-9a-f]{32}\.partial")


def is_remote(location: str) -> bool:
    return "://" in location and not location.startswith("file://")


def is_web(location: str) -> bool:
    return location.startswith(("http://", "https://"))


def local_path(location: str) -> Path:
    path = location.removeprefix("file://")
    if path != location and not os.path.lexists(path):
        path = unquote(path)
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (Path's can raise)


def resolved(location: str) -> str:
    """Equal for two names of one place."""
    if is_remote(location):
        return re.sub(r"(?<=[^:/])/+$", "", location)
    return local_path(location).as_posix()


def is_gone(location: str) -> bool:
    """Whether nothing is there. False where that cannot be told, as for a URL."""
    try:
        return not is_remote(location) and not Path(location).stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)


def filesystem(location: str) -> tuple[Any, str]:
    """The fsspec file system of a location, and its path there."""
    import fsspec

    if not is_remote(location):
        return fsspec.filesystem("file"), local_path(location).as_posix()
    try:
        if _CHAIN.search(location):
            options = {scheme: options_for(scheme) for scheme in re.findall(r"(\w+)://", location)}
            return fsspec.url_to_fs(location, use_listings_cache=False, **options)
        # url_to_fs would take the "::" in an object's name for a chain of file systems.
        scheme = location.partition("://")[0]
        system = fsspec.get_filesystem_class(scheme)
        options = options_for(scheme) | system._get_kwargs_from_urls(location)
        return system(use_listings_cache=False, **options), system._strip_protocol(location)
    except (ImportError, ValueError) as error:
        raise UsageError(
            f"{shown(location)}: cannot be opened ({error}).\n"
            "For s3://, install kgbuild's `s3` extra; other schemes need their own fsspec package."
        ) from error


def below(url: str, path: str) -> str:
    """The URL of `path` within the folder at `url`."""
    links = url.split("::") if _CHAIN.search(url) else [url]
    index = next(index for index, link in enumerate(links) if "://" in link)
    links[index] += path if links[index].endswith("/") else f"/{path}"
    return "::".join(links)


@contextmanager
def storage_errors(url: str) -> Iterator[None]:
    """Each remote file system has exceptions of its own; callers get OSError from them all."""
    try:
        yield
    except UsageError:
        raise
    except Exception as error:
        if isinstance(error, OSError) and not is_remote(url):
            raise
        cause: BaseException = error
        if isinstance(error, FileNotFoundError) and re.search("https?://", url):
            cause = error.__cause__ or error  # fsspec calls every failure of HTTP "not found"
        status = getattr(cause, "status", None)
        is_absent = status in (404, 410) if status else isinstance(cause, FileNotFoundError)
        said = f"{type(cause).__name__}: {cause}"
        if status:
            said = f"the server answered {status} {responses.get(status, '')}".rstrip()
        raise (FileNotFoundError if is_absent else OSError)(
            f"{shown(url)}: {shown(said)}"
        ) from None


@contextmanager
def trying_to(
    action: str, location: str, advice: str, failure: type[KgbuildError] = UsageError
) -> Iterator[None]:
    """Around the use of a location that the user gave, to explain any failure of storage."""
    try:
        with storage_errors(location):
            yield
    except OSError as error:
        name = f"{shown(location)}: "
        reason = error.strerror or str(error).removeprefix(name)
        raise failure(f"{name}cannot {action} ({reason}).\n{advice}") from error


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
    with partial_beside(target, Path.touch) as partial:
        with partial.open("wb") as stream:
            if target.exists():
                partial.chmod(target.stat().st_mode)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(target)


@contextmanager
def partial_beside(target: Path, create: Callable[[Path], None]) -> Iterator[Path]:
    """A hidden file or folder to build in. It is removed at the end, or by `clear_partials`."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{uuid.uuid4().hex}.partial")
    create(partial)
    try:
        with _claimed(partial):
            yield partial
    finally:
        _remove(partial)


def clear_partials(folder: Path) -> None:
    """Remove what killed runs left half-written. That of a run which still goes on is locked."""
    for path in folder.glob(".*.partial"):
        with suppress(OSError):
            if _PARTIAL.fullmatch(path.name):
                with _claimed(path) as ours:
                    if ours:
                        _remove(path)


@contextmanager
def _claimed(path: Path) -> Iterator[bool]:
    if sys.platform == "win32":  # which deletes no file that is open
        yield True
        return
    import fcntl

    descriptor, free = os.open(path, os.O_RDONLY), False
    try:
        with suppress(OSError):  # also where the file system has no locks
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            free = True
        yield free
    finally:
        os.close(descriptor)


def _remove(path: Path) -> None:
    shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)


def duplicate(source: Path, target: Path) -> None:
    """A second name for a file, or a copy where the file system has no such thing."""
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    try:
        os.link(source, target, follow_symlinks=False)
    except (OSError, NotImplementedError):
        shutil.copy2(source, target, follow_symlinks=False)


def check_not_read_only(path: Path) -> None:
    """A rename replaces a file whatever its mode, and so does root."""
    if path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise PermissionError(0, "it is read-only")


def check_writable(location: str, role: str) -> None:
    """Fail now, and not after hours of work, if no file can be written at this location."""
    if not is_remote(location) and _MISTYPED_URL.match(location):
        raise UsageError(
            f"{shown(location)}: this is neither a path nor a URL.\n"
            "In a URL, write :// after the scheme."
        )
    with trying_to(f"write {role} here", location, "Choose a place that you may write to."):
        if is_remote(location):
            fs, path = filesystem(f"{location}.{uuid.uuid4().hex}.partial")
            fs.pipe_file(path, b"")
            fs.rm_file(path)
            return
        target = local_path(location)
        if target.is_dir():
            raise IsADirectoryError(0, "it is a folder")
        if target.exists() and not target.is_file():
            raise OSError(0, "it is a device or a pipe")
        check_not_read_only(target)
        tempfile.TemporaryFile(dir=next(p for p in target.parents if p.exists())).close()
