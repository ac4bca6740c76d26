"""A file that is being read, at a path or a URL."""

import io
import re
from typing import IO, Any

from kgbuild.errors.redaction import shown
from kgbuild.io.storage import filesystem, is_web, storage_errors


class StoredFile(io.RawIOBase):
    """A file's bytes. It remembers a failure of storage, which a parser may report as damage."""

    failure: OSError | None = None
    bytes_read = 0
    # Of a file on a web server: its URL with no secret, and what its Content-Type says.
    address = content_type = ""
    charset: str | None = None

    def __init__(self, url: str) -> None:
        self._url = url
        self._file: IO[bytes] = io.BytesIO()  # `close` is called even if opening fails
        with storage_errors(url):
            system, path = filesystem(url)
            if is_web(url):
                # One plain request, as many web servers do not serve ranges.
                self._file = download = system.open(path, "rb", block_size=0)
                # `shown` alone would leave a login that holds a space.
                self.address = shown(re.sub(r"://[^/?#]*@", "://", url, count=1))
                self.charset, self.content_type = download.r.charset, download.r.content_type
            else:
                self._file = system.open(path, "rb")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return not is_web(self._url)

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._file.seek(offset, whence) if self.seekable() else self.bytes_read

    def readinto(self, buffer: Any) -> int:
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
        self._file.close()
        super().close()
