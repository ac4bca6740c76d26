"""Which kind each source is, a digest of its content, and its triples."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

from kgbuild.errors import KgbuildError, UsageError, why_unread
from kgbuild.errors.redaction import redacted, shown
from kgbuild.errors.unreadable import Unreadable
from kgbuild.io import storage
from kgbuild.io.compression import unzipped
from kgbuild.knowledge.database import SCHEMES, read_database
from kgbuild.knowledge.rdf import SYNTAXES, read_rdf
from kgbuild.knowledge.tables import SUFFIXES, VERSION, read_table
from kgbuild.knowledge.triples import Triple

_DATABASE = "neo4j"


@dataclass(frozen=True, slots=True)
class Snapshot:
    """A source as a local file."""

    name: str
    kind: str
    path: Path
    digest: str

    def triples(self, base: str) -> Iterator[Triple]:
        try:
            with self.path.open("rb") as file, unzipped(file) as content:
                if self.kind == _DATABASE:
                    yield from (Triple(*json.loads(line)) for line in content)
                else:
                    read = read_rdf if self.kind in SYNTAXES else read_table
                    yield from read(content, self.name, self.kind, base)
        except Unreadable as error:
            raise KgbuildError(f"{self.name}: {error.detail}") from None


def check_sources(sources: Sequence[str]) -> None:
    """Refuse a missing file or an unknown kind of source, without reading any."""
    for source in sources:
        if source.startswith(SCHEMES):
            if "@" in source:
                raise UsageError(
                    "--kg: a Neo4j address cannot hold credentials. "
                    "Set NEO4J_USERNAME and NEO4J_PASSWORD."
                )
            continue
        files, path = storage.filesystem(source)
        try:
            found = files.isfile(path)
        except Exception as error:  # each remote file system has its own exceptions
            raise UsageError(f"--kg {shown(source)}: {why_unread(error)}") from error
        if not found:
            raise UsageError(
                f"--kg {shown(source)}: no such file, or no right to read it.\n"
                "Give one --kg for each file."
            )
        if _kind(source) not in (*SYNTAXES, *SUFFIXES):
            raise UsageError(
                f"--kg {shown(source)}: unknown kind of input graph.\n"
                f"Give RDF ({', '.join(SYNTAXES)}) or a table ({', '.join(SUFFIXES)}), "
                "gzipped or not, or a neo4j:// address."
            )


def snapshot(source: str, copy: Path, base: str) -> Snapshot:
    """A source that is not local is saved at `copy`, so that it crosses the network once."""
    if source.startswith(SCHEMES):
        total = 0  # a sum, because a database returns its rows in no fixed order
        with copy.open("wb") as spool:
            for triple in read_database(source, base):
                line = json.dumps(triple).encode() + b"\n"
                total += int.from_bytes(hashlib.sha256(line).digest())
                spool.write(line)
        return Snapshot(source, _DATABASE, copy, f"{total:x}")
    files, path = storage.filesystem(source)
    name = redacted(shown(source))
    try:
        if storage.is_remote(source):
            files.get_file(path, str(copy))
        else:
            copy = Path(path)
        with copy.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    except Exception as error:  # each remote file system has its own exceptions
        raise KgbuildError(f"{name}: cannot read the input graph ({why_unread(error)}).") from error
    kind = _kind(source)
    return Snapshot(name, kind, copy, f"{digest} {VERSION}" if kind in SUFFIXES else digest)


def _kind(source: str) -> str:
    path = urlsplit(source).path if source.startswith(("http://", "https://")) else source
    return Path(path.lower().removesuffix(".gz")).suffix
