"""Where a graph goes. A location's scheme or extension picks the format."""

import gzip
import re
from contextlib import nullcontext
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.io import storage
from kgbuild.targets.settings import WriteSettings

if TYPE_CHECKING:
    from kgbuild.graph.graph import Graph

# Each module has `write(graph, stream, settings)`, and is imported only to write.
_WRITERS = {
    "ttl": "rdf.turtle",
    "nt": "rdf.ntriples",
    "nq": "rdf.ntriples",
    "trig": "rdf.turtle",
    "jsonld": "rdf.jsonld",
    "jsonl": "tables.jsonl",
    "parquet": "tables.parquet",
    "csv": "tables.flat",
    "tsv": "tables.flat",
    "graphml": "tables.graphml",
    "html": "page.write",
}
_OPTIONS: dict[str, dict[str, object]] = {
    "nq": {"named": True},  # N-Triples and Turtle, inside one named graph
    "trig": {"named": True},
    "csv": {"delimiter": ","},
    "tsv": {"delimiter": "\t"},
}
_SERVER = re.compile(r"(neo4j|bolt)(\+s|\+ssc)?://", re.IGNORECASE)
_EXTENSION = re.compile(rf"\.({'|'.join(_WRITERS)})(\.gz)?\Z")


@dataclass(frozen=True)
class FileTarget:
    location: str
    extension: str
    gzipped: bool

    def check(self) -> None:
        storage.check_writable(self.location, "the graph")

    def write(self, graph: "Graph", settings: WriteSettings) -> None:
        writer = import_module(f"kgbuild.targets.{_WRITERS[self.extension]}")
        try:
            with (
                storage.atomic(self.location) as file,
                # With no name and no time in its header, one graph always gives the same bytes.
                gzip.GzipFile("", "wb", 6, file, 0) if self.gzipped else nullcontext(file) as out,
            ):
                writer.write(graph, out, settings, **_OPTIONS.get(self.extension, {}))
        except OSError as error:
            raise KgbuildError(
                f"{storage.shown(self.location)}: cannot write the graph "
                f"({error.strerror or error}).\n"
                "Any earlier file is as it was. Remove the cause and run the same command again."
            ) from error


@dataclass(frozen=True)
class ServerTarget:
    location: str

    def check(self) -> None:
        from kgbuild.targets.neo4j.load import check

        check(self.location)

    def write(self, graph: "Graph", settings: WriteSettings) -> None:
        from kgbuild.targets.neo4j.load import load

        load(graph, self.location, settings)


@dataclass(frozen=True)
class ImportFolderTarget:
    location: str

    def check(self) -> None:
        from kgbuild.targets.neo4j.bulk import check

        check(self.location)

    def write(self, graph: "Graph", settings: WriteSettings) -> None:
        from kgbuild.targets.neo4j.bulk import write

        write(graph, self.location, settings)


Target = FileTarget | ServerTarget | ImportFolderTarget


def parse_target(location: str) -> Target:
    """Looks at the name alone. `check` then finds out whether the target can be written."""
    if _SERVER.match(location):
        return ServerTarget(location)
    if location.lower().rstrip("/").endswith(".neo4j"):
        return ImportFolderTarget(location)
    if found := _EXTENSION.search(location.lower()):
        return FileTarget(location, found[1], bool(found[2]))
    raise UsageError(
        f"{storage.shown(location)}: unknown kind of target.\n"
        f"End a file's name in {', '.join(f'.{name}' for name in _WRITERS)} (each also with .gz), "
        "or a folder's in .neo4j for import files, or give a neo4j:// or bolt:// address "
        "(also +s and +ssc)."
    )
