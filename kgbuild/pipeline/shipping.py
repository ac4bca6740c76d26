"""Sends a run's model, entity pipeline and input graph to the nodes, for as long as it scores."""

import os
import shutil
import uuid
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import filelock
import ray

from kgbuild.errors import KgbuildError
from kgbuild.extract.stages import Setup
from kgbuild.io import storage
from kgbuild.pipeline import cache
from kgbuild.pipeline.nodes import ask_each, workers

_CHUNK = 64 << 20


@dataclass(frozen=True)
class Shipment:
    """A setup whose local files travel through Ray's object store, once to each node.

    With no files, the workers share the driver's disk and read the setup's own.
    """

    setup: Setup
    name: str = ""
    files: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # each path's chunks

    def unpack(self) -> Setup:
        setup = self.setup
        if not self.files:
            return setup
        folder = cache.private_folder(cache.SHIPPED) / self.name
        folder.mkdir(exist_ok=True)
        with filelock.FileLock(folder / "lock"):
            for path, chunks in self.files.items():
                if not (folder / path).exists():
                    with storage.atomic(str(folder / path)) as stream:
                        stream.writelines(map(ray.get, chunks))
        has_pipeline = any(path.startswith("pipeline/") for path in self.files)
        return replace(
            setup,
            model=replace(setup.model, folder=folder / "model"),
            entities=str(folder / "pipeline") if has_pipeline else setup.entities,
            index=folder / "index.sqlite" if setup.index else None,
        )

    def touch(self) -> None:
        """Tells the cache that the run goes on, however many days it takes."""
        if self.files:
            os.utime(_folder(self.name))


@contextmanager
def shipped(setup: Setup) -> Iterator[Shipment]:
    model = setup.model
    sources = {f"model/{name}": model.folder / name for name in model.needed_files}
    if setup.entities and Path(setup.entities).is_dir():
        pipeline = Path(setup.entities)
        paths = (path for path in pipeline.rglob("*") if path.is_file())
        sources |= {f"pipeline/{path.relative_to(pipeline).as_posix()}": path for path in paths}
    if setup.index:
        sources["index.sqlite"] = setup.index
    name = uuid.uuid4().hex
    try:
        yield Shipment(setup, name, {path: _chunks(source) for path, source in sources.items()})
    finally:
        with suppress(KgbuildError):  # what a lost node keeps expires with its cache
            ask_each(workers(), _remove, name, seconds=60)


def _chunks(source: Path) -> list[Any]:
    with source.open("rb") as stream:
        return [ray.put(chunk) for chunk in iter(lambda: stream.read(_CHUNK), b"")]


def _folder(name: str) -> Path:
    return storage.cache_folder() / cache.SHIPPED / name


def _remove(name: str) -> None:
    shutil.rmtree(_folder(name), ignore_errors=True)
