"""Tells the files that kgbuild wrote from the user's. Only ours are replaced, and none is read."""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Literal

import pyarrow as pa
import pyarrow.parquet as pq

from kgbuild.errors import Unreadable, UsageError
from kgbuild.io import storage
from kgbuild.io.compression import unzipped

Kind = Literal["graph", "entity table", "changes", "report", "texts", "errors", "work"]

OUR_OUTPUT = "written by kgbuild"  # a reason to skip that no summary shows, as nothing is missing
HEAD_BYTES = 1 << 16
WORK_ENTRIES = ("format.json", "corpora", "indexes")
# A user's own records can have just the keys of a `--texts` file, so ours start with white space
# that no program would write, and that no JSON parser minds.
TEXTS_MARK = b"{ \t"
SHARDS_FOLDER = re.compile(r"(^|/)corpora/[0-9a-f]{32}(/|$)")
CHECKPOINTS_MARK = "kgbuild-checkpoints"
_STRING = rb'"(?:[^"\\]|\\.)*+"'
_TEXTS_LINE = re.compile(rb'\{"source": (%b), "document": %b, "text": "' % (_STRING, _STRING))
_STARTS: list[tuple[Kind, bytes]] = [
    ("graph", rb"# kgbuild format \d"),
    ("graph", rb'\{"@context": \{.*"kgbuildFormat": null'),
    ("graph", rb'<\?xml .*\s*<graphml .*\s*<key id="graph_kgbuild_format"'),
    (
        "graph",
        rb'\{"subject": \{"iri": .*"support": \d+, "known": \w+, "(qualifiers|evidence)": \[',
    ),
    ("graph", rb"(?s)<!doctype html>.{,300}script-src 'sha256-.{,300}<title>Knowledge graph<"),
    ("graph", rb"\xef\xbb\xbfsubject_label(.)predicate_label\1object_label\1role\1start\1end\1"),
    ("changes", rb"\xef\xbb\xbfchange(.)subject_label\1predicate_label\1object_label\1role\1"),
    ("changes", rb'\{"change": "\w+", "subject": \{"iri": '),
    ("entity table", rb"\xef\xbb\xbfiri(.)label\1type\1facts\1documents\1aliases\1same_as\1"),
    ("entity table", rb'\{"iri": .*"facts": \d+, "documents": \d+, "aliases": .*"reasons": \['),
    ("work", rb'\{"format": \d+\}\Z'),
    ("report", rb'\{\s+"format": \d+,\s+"documents": \d+,\s+"extracted": \d'),
    ("texts", re.escape(TEXTS_MARK) + rb'"source": '),
    ("errors", rb'\{"error": "(wrong|missed)", "document": %b, "subject": ' % _STRING),
]


def kind_of_start(head: bytes, sources: Collection[str] | None = ()) -> Kind | None:
    """What kgbuild wrote a file as, if it did, from its first bytes.

    A `--texts` file of format 1 has no mark. It is known by naming one of `sources`, if given.
    """
    unmarked = _TEXTS_LINE.match(head)
    if unmarked and (sources is None or json.loads(unmarked[1]) in sources):
        return "texts"
    return next((kind for kind, start in _STARTS if re.match(start, head)), None)


def is_graph_table(schema: pa.Schema) -> bool:
    return b"kgbuild_format" in (schema.metadata or {})


def is_work_folder(marker: bytes) -> bool:
    """From the content of its `format.json`."""
    return kind_of_start(marker) == "work"


def is_import_folder(folder: Path) -> bool:
    marker = folder / "format.csv"
    return marker.is_file() and bool(re.search(rb'"graph","\d+","Kgbuild"', _head(marker)))


def is_model_folder(folder: Path) -> bool:
    marker = folder / "model.json"
    start = rb'\{\s*"format": ?\d+,\s*"name": ?%b,\s*"licence": ' % _STRING
    return marker.is_file() and bool(re.match(start, _head(marker)))


def is_our_folder(folder: Path) -> bool:
    """Whether kgbuild wrote all that a run could read in it."""
    marker = folder / "format.json"
    if (folder / CHECKPOINTS_MARK).exists():
        return True
    if marker.is_file() and is_work_folder(_head(marker)):
        return {path.name for path in folder.glob("[!.]*")} <= set(WORK_ENTRIES)
    return is_import_folder(folder) or is_model_folder(folder)


def _head(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(HEAD_BYTES)


def check_outputs(
    outputs: Sequence[tuple[str, Kind]], inputs: Iterable[str | None], sources: dict[str, str]
) -> None:
    """Refuse to write where that would cost a file. `sources` has each corpus's name by place."""
    read = {storage.resolved(location) for location in inputs if location} | sources.keys()
    written: set[str] = set()
    for location, kind in outputs:
        place, name = storage.resolved(location), storage.shown(location)
        if place in read:
            raise UsageError(
                f"{name}: is an input of this run, and writing would replace it.\n"
                "Give the output another name."
            )
        if place in written:
            raise UsageError(f"{name}: two outputs have this name.\nGive each its own.")
        written.add(place)
        storage.check_writable(location, f"the {kind}")
        among_documents = any(place.startswith(f"{corpus}/") for corpus in sources)
        found = _kind_at(location, sources.values() if among_documents else None) or kind
        if found != kind:
            held = "a file that kgbuild did not write" if found == "other" else f"earlier {found}"
            raise UsageError(
                f"{name}: writing the {kind} here would replace {held}.\n"
                "Give the output another name, or delete that file yourself."
            )


def _kind_at(location: str, sources: Collection[str] | None) -> str | None:
    """None where there is nothing to lose."""
    fs, path = storage.filesystem(location)
    if not fs.isfile(path):
        return None
    try:
        with fs.open(path, "rb") as file, unzipped(file) as stream:
            head = stream.read(HEAD_BYTES)
            if head.startswith(b"PAR1") and is_graph_table(schema := pq.read_schema(stream)):
                return "entity table" if b"kgbuild_table" in schema.metadata else "graph"
    except (OSError, Unreadable, ValueError):
        return "other"
    return (kind_of_start(head, sources) or "other") if head else None


def replace_folder(new: Path, target: Path, ours: Collection[str], aside: Path) -> None:
    """Put `new` in place. Of the old folder only the files `ours` go, and the rest moves across.

    `aside` is where the old folder waits meanwhile. Nothing of the user's is ever in it alone.
    """
    if target.exists():
        for path in list(target.rglob("*")):
            name = path.relative_to(target).as_posix()
            if name not in ours and (path.is_symlink() or not path.is_dir()):
                storage.duplicate(path, new / f"{name}{'.old' * (new / name).exists()}")
        target.rename(aside)
    try:
        new.rename(target)
    except BaseException:
        if aside.exists():
            aside.rename(target)
        raise
