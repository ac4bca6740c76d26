"""The folder beside a taught model, which keeps every label with who made it."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from kgbuild.errors import UsageError
from kgbuild.io import storage
from kgbuild.io.outputs import CHECKPOINTS_MARK
from kgbuild.labelled.formats import read_labelled
from kgbuild.labelled.formats.native import to_json
from kgbuild.records.analysis import Analysis

LABELS_FILE = "labels.jsonl"
USER, GRAPH, EXAMPLE = "user", "graph", "example"
FILE, MODEL = "file:", "model:"  # each followed by its name
PERSON = 2  # the least authority of a person's answers


class Label(NamedTuple):
    by: str
    document: Analysis

    @property
    def authority(self) -> int:
        """Where labels disagree the higher wins, and among equals the later. 0 is a machine's."""
        return (
            PERSON + 1 if self.by.startswith(FILE) else {USER: PERSON, EXAMPLE: 1}.get(self.by, 0)
        )


def folder_of(model: Path) -> Path:
    """Not in the model's own folder, which can then be shared without the corpus's text."""
    return model.with_name(f"{model.name}.teaching")


class Notebook:
    def __init__(self, model: Path) -> None:
        self.folder = folder_of(model)
        self.path = self.folder / LABELS_FILE
        is_ours = (self.folder / CHECKPOINTS_MARK).exists()
        if self.folder.is_file() or not is_ours and any(self.folder.glob("*")):
            raise UsageError(
                f"{self.folder}: exists, and `kgbuild teach` did not write it.\n"
                "Move it away, or name another model with --out."
            )
        storage.check_writable(str(self.path), "the labels")
        self.labels = _read(self.path)

    def open(self, origin: Path) -> None:
        """A new notebook starts from that of the model that is taught further."""
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        (self.folder / CHECKPOINTS_MARK).touch()
        if not self.path.exists() and (earlier := folder_of(origin) / LABELS_FILE).exists():
            self.labels = _read(earlier)
            shutil.copyfile(earlier, self.path)

    def add(self, label: Label) -> None:
        """It is on disk when this returns."""
        self.labels.append(label)
        with self.path.open("ab") as stream:
            stream.write(_line(label))

    def replace(self, by: str, documents: Iterable[Analysis]) -> None:
        """All that one teacher or file said before gives way to these."""
        kept = [label for label in self.labels if label.by != by]
        self.labels = kept + [Label(by, document) for document in documents]
        with storage.atomic(str(self.path)) as stream:
            stream.writelines(map(_line, self.labels))


def _line(label: Label) -> bytes:
    line = to_json(label.document) | {"meta": {"by": label.by}}
    return json.dumps(line, ensure_ascii=False).encode() + b"\n"


def _read(path: Path) -> list[Label]:
    content = path.read_bytes() if path.exists() else b""
    if not content.strip():
        return []
    documents = read_labelled(str(path))
    metas = (json.loads(line).get("meta") for line in content.splitlines() if line.strip())
    authors = (meta.get("by", USER) if isinstance(meta, dict) else USER for meta in metas)
    return list(map(Label._make, zip(map(str, authors), documents, strict=True)))
