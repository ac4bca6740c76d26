"""Which kind each source is, a digest of its content, and its triples."""

import hashlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.errors.redaction import redacted, shown
from kgbuild.io import storage
from kgbuild.knowledge.database import SCHEMES, read_database
from kgbuild.knowledge.rdf import RDF_SUFFIXES, read_rdf
from kgbuild.knowledge.tables import TABLE_SUFFIXES, VERSION, read_table
from kgbuild.knowledge.triples import Triple

_ADVICE = "Give one --kg for each file."


class Snapshot(NamedTuple):
    """A source as it is now. Its triples are read only if no index has its digest."""

    name: str
    kind: str
    digest: str
    triples: Iterator[Triple]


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
        with storage.trying_to("read this input graph", source, _ADVICE):
            if not files.isfile(path):
                raise OSError(0, "no such file, or no right to read it")
        if _kind(source) not in (*RDF_SUFFIXES, *TABLE_SUFFIXES):
            raise UsageError(
                f"--kg {shown(source)}: unknown kind of input graph.\n"
                f"Give RDF ({', '.join(RDF_SUFFIXES)}) or a table ({', '.join(TABLE_SUFFIXES)}), "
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
        return Snapshot(source, "neo4j", f"{total:x}", _spooled(copy))
    files, path = storage.filesystem(source)
    with storage.trying_to("read this input graph", source, _ADVICE, KgbuildError):
        if storage.is_remote(source):
            files.get_file(path, str(copy))
        else:
            copy = Path(path)
        with copy.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
    name, kind = redacted(shown(source)), _kind(source)
    if kind in RDF_SUFFIXES:
        return Snapshot(name, kind, digest, read_rdf(copy, name, kind, base))
    return Snapshot(name, kind, f"{digest} {VERSION}", read_table(copy, name, kind, base))


def _spooled(path: Path) -> Iterator[Triple]:
    with path.open("rb") as spool:
        yield from (Triple(*json.loads(line)) for line in spool)


def _kind(source: str) -> str:
    path = urlsplit(source).path if storage.is_web(source) else source
    return Path(path.lower().removesuffix(".gz")).suffix
