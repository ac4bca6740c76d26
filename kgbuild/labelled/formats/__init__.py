"""Reads labelled data in any supported format, and checks all of it."""

import logging
from pathlib import Path

from kgbuild.errors import UsageError
from kgbuild.labelled.formats import brat, docred, label_studio, native, pubtator, semeval, webnlg
from kgbuild.labelled.formats.checks import Notes
from kgbuild.labelled.formats.listing import labelled_files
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


def read_labelled(path: str) -> list[Analysis]:
    """The documents of a file or folder. Whatever is left out or changed is logged as a warning."""
    notes = Notes()
    kind, files = labelled_files(Path(path), notes)
    documents = [document for file in files for document in _READERS[kind](file, notes)]
    for note, count in (+notes).items():
        logging.getLogger(__name__).warning("%s: %s: %s", path, note, f"{count:,}")
    if not documents:
        raise UsageError(f"{path}: no document has been labelled.\nLabel some, and export again.")
    return documents


def format_of(path: str) -> str:
    """One of kgbuild, docred, semeval, webnlg, pubtator, brat and label-studio."""
    return labelled_files(Path(path), Notes())[0]
