"""Reads labelled data in any supported format, which it tells by content, and checks all of it."""

import logging
import re
from pathlib import Path

from kgbuild.errors import UsageError
from kgbuild.labelled.formats import brat, docred, label_studio, native, pubtator, semeval, webnlg
from kgbuild.labelled.formats.checks import Notes, short
from kgbuild.labelled.formats.files import File, NotLabelled, open_file, unzipped
from kgbuild.records.analysis import Analysis

_READERS = {
    "kgbuild": native.read,
    "docred": docred.read,
    "semeval": semeval.read,
    "webnlg": webnlg.read,
    "pubtator": pubtator.read,
    "brat": brat.read,
    "label-studio": label_studio.read,
}
# The keys that give away each JSON format. Several have "text", so kgbuild's own comes last.
_KEYS = {
    "docred": {"vertexSet", "sents"},
    "webnlg": {"triple_list"},
    "label-studio": {"annotations", "completions"},
    "kgbuild": {"entities", "relations", "text"},
}
_JSON = re.compile(r"\s*(?:\[\s*)?\{")
_BRAT = re.compile(r"\s*T\d+\t\S+ \d+ \d+")
_ALWAYS_DATA = (".jsonl", ".pubtator", ".ann")  # never passed over in a folder
_FORMATS = (
    "Labelled data is kgbuild's JSON lines, DocRED, SemEval-2010 Task 8, WebNLG in CasRel's form,"
    " PubTator, brat or a Label Studio JSON export."
)


def read_labelled(path: str) -> list[Analysis]:
    """The documents of a file or folder. Whatever is left out or changed is logged as a warning."""
    notes = Notes()
    kind, files = _labelled_files(Path(path), notes)
    documents = [document for file in files for document in _READERS[kind](file, notes)]
    for note, count in (+notes).items():
        logging.getLogger(__name__).warning("%s: %s: %s", path, note, f"{count:,}")
    if not documents:
        raise UsageError(f"{path}: no document has been labelled.\nLabel some, and export again.")
    return documents


def format_of(path: str) -> str:
    """One of kgbuild, docred, semeval, webnlg, pubtator, brat and label-studio."""
    return _labelled_files(Path(path), Notes())[0]


def _labelled_files(path: Path, notes: Notes) -> tuple[str, list[File]]:
    """The format, and the files that have it."""
    if not path.is_dir():
        file = open_file(_labels_of(path))
        return _format(file), [file]
    found: dict[str, list[File]] = {}
    others = []
    for member in sorted({_labels_of(p) for p in path.rglob("*") if _visible(p, path)}):
        name = member.relative_to(path).as_posix()
        try:
            file = open_file(member, name)
            found.setdefault(_format(file), []).append(file)
        except NotLabelled:
            if _suffix(member) in _ALWAYS_DATA:
                raise
            others.append(name)
    if not found:
        raise UsageError(f"{path}: no file in this folder holds labelled data.\n{_FORMATS}")
    if len(found) > 1:
        examples = ", ".join(f"{files[0].name} is {kind}" for kind, files in found.items())
        raise UsageError(f"{path}: this folder mixes formats ({examples}).\nName each by itself.")
    shown = ", ".join(others[:5]) + (", ..." if len(others) > 5 else "")
    notes[f"files that are not labelled data, passed over ({shown})"] += len(others)
    return found.popitem()


def _suffix(path: Path) -> str:
    return unzipped(path).suffix.lower()


def _visible(path: Path, folder: Path) -> bool:
    hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
    return not (hidden or path.is_dir() or path.suffix == ".conf")  # brat's settings


def _labels_of(path: Path) -> Path:
    """A text that brat has labelled stands for its labels."""
    return (brat.partner(path, ".ann") if _suffix(path) == ".txt" else None) or path


def _format(file: File) -> str:
    if _suffix(file.path) == ".ann" or _BRAT.match(file.text):
        return "brat"
    if _JSON.match(file.text):
        return _json_format(file)
    if pubtator.OPENING.match(file.text):
        return "pubtator"
    if semeval.OPENING.match(file.text):
        return "semeval"
    for where, line in file.lines():
        raise NotLabelled(f"{where}: no known format starts with {short(line)}.\n{_FORMATS}")
    raise NotLabelled(f"{file.path}: this file is empty.\n{_FORMATS}")


def _json_format(file: File) -> str:
    first = next(file.items())
    keys = first.value.keys()
    if "annotation_id" in keys and "annotations" not in keys:
        raise UsageError(
            f"{first.where}: this is Label Studio's JSON-MIN, which leaves relations out.\n"
            'Export the project as "JSON".'
        )
    for kind, telling in _KEYS.items():
        if telling & keys:
            return kind
    raise NotLabelled(f"{first.where}: no known format has the keys {short([*keys])}.\n{_FORMATS}")
