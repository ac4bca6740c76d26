"""Where a model goes, and the workshop beside it that holds the checkpoints until then."""

import json
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from kgbuild.errors import UsageError
from kgbuild.io import storage
from kgbuild.io.outputs import CHECKPOINTS_MARK, is_model_folder, replace_folder
from kgbuild.models.folder import CARD_FILE, MANIFEST_FILE, ONTOLOGY_FILE, Model

METRICS_FILE = "metrics.jsonl"
_CHECKPOINT = re.compile(r"(entities|relations)-[0-9a-f]{12}\.(pt|partial)")


def checked_destination(out: str | None) -> Path:
    """Refuse a place where training would cost a file that it did not write."""
    if not out or storage.is_remote(out):
        raise UsageError("No local folder to write the model to.\nName one with --out DIR.")
    path = storage.local_path(out)
    for folder, is_ours, what in (
        (path, is_model_folder, "a kgbuild model"),
        (_workshop(path), _is_workshop, "only kgbuild's checkpoints"),
    ):
        if folder.exists() and not (folder.is_dir() and (_is_empty(folder) or is_ours(folder))):
            raise UsageError(
                f"{folder}: exists and is not {what}, so it will not be replaced.\n"
                "Move it away, or name a new or empty folder with --out."
            )
    for file in (f"{path}.partial", *(str(path / name) for name in _files_of(path))):
        storage.check_writable(file, "the model")
    return path


def open_workshop(out: Path) -> Path:
    workshop = _workshop(out)
    workshop.mkdir(parents=True, exist_ok=True)
    (workshop / CHECKPOINTS_MARK).touch()
    return workshop


def deliver(workshop: Path, out: Path) -> None:
    """Replace the model. Files that the user keeps in its folder stay there."""
    shutil.rmtree(workshop / "replaced", ignore_errors=True)
    replace_folder(workshop / "model", out, _files_of(out), workshop / "replaced")
    shutil.rmtree(workshop)


def trail(paths: Iterable[str | Path], old: Model | None, out: Path) -> list[str]:
    """Where the model at `out` can later find the text that it learned from, as it holds none."""
    earlier = [old.folder / place for place in old.manifest.data] if old else []
    places = (os.path.relpath(Path(path).resolve(), out.resolve()) for path in (*earlier, *paths))
    return list(dict.fromkeys(places))


def _workshop(out: Path) -> Path:
    return out.with_name(f"{out.name}.training")


def _is_empty(folder: Path) -> bool:
    return not any(folder.iterdir())


def _is_workshop(folder: Path) -> bool:
    names = {path.name for path in folder.iterdir()} - {".DS_Store"}
    signs = {name for name in names if name == CHECKPOINTS_MARK or _CHECKPOINT.fullmatch(name)}
    return bool(signs) and names - signs <= {"model", "replaced", METRICS_FILE}


def _files_of(model: Path) -> list[str]:
    if not is_model_folder(model):
        return []
    try:
        listed = list(json.loads((model / MANIFEST_FILE).read_bytes())["files"])
    except (ValueError, KeyError):  # of a damaged model, the networks' files are written over
        listed = []
    return [MANIFEST_FILE, ONTOLOGY_FILE, CARD_FILE, METRICS_FILE, *listed]
