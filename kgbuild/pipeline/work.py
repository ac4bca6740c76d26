"""The work folder: immutable Parquet shards, each named by the checksum of its bytes.

format.json
corpora/<corpus>/place.json       where the corpus is, and since when it has been missing
corpora/<corpus>/texts/<checksum>.parquet
corpora/<corpus>/scores/<fingerprint>/<checksum>.parquet
corpora/<corpus>/runs/<run>/      what one run needs only while it lasts
corpora/.snapshots/<number>-<checksum>.parquet     the last run's facts, for --changes
indexes/                          input graphs, in a local work folder
"""

import json
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import filelock
import pyarrow as pa
import pyarrow.parquet as pq

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.io import storage
from kgbuild.io.digest import digest
from kgbuild.io.outputs import WORK_ENTRIES, is_work_folder
from kgbuild.io.progress import log

FORMAT = 2


@dataclass(frozen=True)
class WorkFolder:
    """Its methods take and give paths within the folder."""

    location: str

    @classmethod
    def check(cls, location: str) -> "WorkFolder":
        """Refuse a place where the work would replace, or mix with, what is the user's."""
        work, name = cls(storage.resolved(location)), storage.shown(location)
        storage.check_writable(f"{location.rstrip('/')}/format.json", "the work folder")
        found = work.format
        if found is None and (taken := [entry for entry in WORK_ENTRIES if work.exists(entry)]):
            raise UsageError(
                f"{name}: holds a {taken[0]} that kgbuild did not write, so it cannot be the work "
                "folder.\nName a new or empty folder with --work."
            )
        if (found or 0) > FORMAT:
            raise UsageError(
                f"{name}: this work folder has format {found}, and this kgbuild reads up to "
                f"{FORMAT}.\nUpgrade kgbuild, or choose another folder with --work."
            )
        return work

    @property
    def format(self) -> int | None:
        try:
            marker = storage.read_bytes(self.url("format.json"))
        except FileNotFoundError:
            return None
        return json.loads(marker)["format"] if is_work_folder(marker) else None

    def mark_as_current(self) -> None:
        self.put("format.json", json.dumps({"format": FORMAT}).encode())

    def make_private(self) -> None:
        """Hide the texts from other users and from git, but no file of the user's beside them."""
        if not self.is_local:
            return
        root = Path(self.location)
        alone = {path.name for path in root.glob("*")} <= {*WORK_ENTRIES}
        for name in ["."] * alone + ["corpora", "indexes"]:
            (root / name).mkdir(0o700, exist_ok=True)
            with suppress(PermissionError):  # a mounted volume may have another owner
                (root / name).chmod(0o700)
            self.put(f"{name}/.gitignore", b"*\n")

    @property
    def is_local(self) -> bool:
        return not storage.is_remote(self.location)

    def url(self, path: str) -> str:
        return f"{self.location}/{path}"

    @contextmanager
    def locked(self, corpora: Sequence[str], wait: bool = True) -> Iterator[None]:
        """One run at a time for each corpus, where the storage has locks.

        Elsewhere two runs may repeat work, but cannot damage it: no shard is ever changed.
        """
        with ExitStack() as stack:
            for corpus in sorted(corpora) if self.is_local else ():
                folder = Path(self.url(f"corpora/{corpus}"))
                folder.mkdir(parents=True, exist_ok=True)
                lock = filelock.FileLock(folder / "lock")
                try:
                    stack.enter_context(lock.acquire(blocking=False))
                except filelock.Timeout:
                    if not wait:
                        raise
                    log.warning("Waiting for another run on this corpus in %s", self.location)
                    stack.enter_context(lock)
                self.remove(f"corpora/{corpus}/runs")
                for torn in folder.rglob("*.partial"):
                    torn.unlink(missing_ok=True)
            yield

    @contextmanager
    def local_folder(self, scratch: str) -> Iterator[Path]:
        """A temporary one, which lies within `scratch` unless the work folder is remote."""
        beside = Path(self.url(scratch)) if self.is_local else None
        if beside:
            beside.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=beside) as name:
            yield Path(name)

    def corpora(self) -> list[str]:
        fs, root = storage.filesystem(self.url("corpora"))
        paths = fs.ls(root, detail=False) if fs.exists(root) else []
        names = (path.rstrip("/").rpartition("/")[2] for path in paths)
        return sorted(name for name in names if re.fullmatch("[0-9a-f]{32}", name))

    def shards(self, folder: str) -> list[str]:
        """Every shard at or below a folder."""
        fs, root = storage.filesystem(self.url(folder))
        names = (name.removeprefix(root) for name in fs.find(root))
        return sorted(folder + name for name in names if name.endswith(".parquet"))

    def exists(self, path: str) -> bool:
        fs, name = storage.filesystem(self.url(path))
        return bool(fs.exists(name))

    def put(self, path: str, content: bytes) -> None:
        try:
            with storage.atomic(self.url(path)) as stream:
                stream.write(content)
        except OSError as error:
            raise KgbuildError(
                f"{storage.shown(self.location)}: cannot write to the work folder "
                f"({error.strerror or error}).\nFinished work is safe. Remove the cause and run "
                "the same command again to go on."
            ) from error

    def remove(self, path: str) -> None:
        fs, name = storage.filesystem(self.url(path))
        with suppress(FileNotFoundError):
            fs.rm(name, recursive=True)

    def write(self, folder: str, table: pa.Table) -> str:
        buffer = pa.BufferOutputStream()
        pq.write_table(
            table, buffer, compression="zstd", write_page_checksum=True, write_statistics=False
        )
        content = buffer.getvalue().to_pybytes()
        path = f"{folder}/{digest(content)}.parquet"
        self.put(path, content)
        return path

    def read(
        self, path: str, columns: Sequence[str] | None = None, whole: bool = True
    ) -> pa.Table | None:
        """None if the shard is gone, or damaged, in which case it is removed to be made again.

        Unless `whole`, only the columns asked for are fetched and checked.
        """
        fs, name = storage.filesystem(self.url(path))
        try:
            if whole:
                content = fs.cat_file(name)
                if digest(content) == Path(path).stem:
                    return pq.ParquetFile(pa.BufferReader(content)).read(columns, use_threads=False)
            else:
                with (
                    fs.open(name, cache_type="none") as stream,
                    suppress(pa.ArrowException, OSError, ValueError),
                ):
                    file = pq.ParquetFile(stream, page_checksum_verification=True)
                    table = file.read(columns, use_threads=False)
                    table.validate(full=True)
                    if table.column_names == list(columns or ()):
                        return table
                return self.read(path, columns)  # tells damage from a failure of the storage
        except FileNotFoundError:
            return None
        log.warning("%s is damaged, and its work is done again", storage.shown(self.url(path)))
        self.remove(path)
        return None
