"""Opens the files of a corpus, at paths and at URLs."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import responses
from pathlib import Path
from typing import IO, Any

from kgbuild.corpus.services import SUFFIXES, options_for
from kgbuild.errors.redaction import shown

_URL = re.compile(r"(?:\w+::)*[A-Za-z][\w+.-]+://")
_CHAIN = re.compile(r"^\w+::|::[\w+]+://")


def is_url(location: str) -> bool:
    return _URL.match(location) is not None


def is_web(location: str) -> bool:
    return location.startswith(("http://", "https://"))


def locate(url: str) -> tuple[Any, str]:
    """A URL's fsspec file system, and its path there."""
    import fsspec

    if _CHAIN.search(url):
        schemes = re.findall(r"(\w+)://", url)
        return fsspec.url_to_fs(url, **{scheme: options_for(scheme) for scheme in schemes})
    # url_to_fs would take the "::" in an object's name for a chain of file systems.
    scheme = url.partition("://")[0]
    system = fsspec.get_filesystem_class(scheme)
    options = options_for(scheme) | system._get_kwargs_from_urls(url)
    return system(**options), system._strip_protocol(url)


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
    except Exception as error:
        if isinstance(error, OSError) and not is_url(url):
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


class Stored(io.RawIOBase):
    """A file's bytes. It remembers a failure of storage, which a parser may report as damage."""

    failure: OSError | None = None
    bytes_read = 0
    # Of a file on a web server: its URL with no secret, and what its Content-Type says.
    address = served_suffix = ""
    charset: str | None = None
    _file: IO[bytes] | None = None

    def __init__(self, url: str) -> None:
        self._url = url
        with storage_errors(url):
            if is_web(url):
                system, path = locate(url)
                # One plain request, as many web servers do not serve ranges.
                self._file = download = system.open(path, "rb", block_size=0)
                self.address, self.charset = shown(url), download.r.charset
                self.served_suffix = SUFFIXES.get(download.r.content_type, "")
            elif is_url(url):
                system, path = locate(url)
                self._file = system.open(path, "rb")
            else:
                self._file = Path(url).open("rb", buffering=0)  # noqa: SIM115

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return not is_web(self._url)

    def seek(self, offset: int, whence: int = 0) -> int:
        assert self._file
        return self._file.seek(offset, whence) if self.seekable() else self.bytes_read

    def readinto(self, buffer: Any) -> int:
        assert self._file
        try:
            with storage_errors(self._url):
                data = self._file.read(len(buffer))
        except OSError as error:
            self.failure = error
            raise
        buffer[: len(data)] = data
        self.bytes_read += len(data)
        return len(data)

    def close(self) -> None:
        if self._file:
            self._file.close()
        super().close()
