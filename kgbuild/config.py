"""A run's settings, and reading settings from a TOML file and from flags."""

import difflib
import os
import re
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, Field, ValidationError, field_validator

from kgbuild.corpus.settings import ReadSettings
from kgbuild.errors import UsageError
from kgbuild.logins import protect_logins

DEFAULT_BASE = "https://example.org/kg/"
Settings = TypeVar("Settings", bound=BaseModel)


class RunSettings(ReadSettings):
    """docs/reference.md says what each one does."""

    corpus: list[str] = []
    out: list[str] = []
    model: str | None = None
    entities: str | None = None
    entity_types: dict[str, str] = {}
    ontology: str | None = None
    kg: list[str] = []
    only_new: bool = False
    add_known: bool = False
    corrections: str | None = None
    min_confidence: float | None = Field(default=None, ge=0, le=1)
    max_evidence: int = Field(default=5, ge=0)
    statements: bool = True
    base: str = DEFAULT_BASE
    work: str = ".kgbuild"
    strict: bool = False
    prune: bool = False
    report: str | None = None
    texts: str | None = None
    max_mentions: int = Field(default=128, ge=8)
    document_timeout: float = Field(default=120, gt=0)
    merge_memory_mb: int = Field(default=1000, ge=250)

    ray: str | None = None
    device: Literal["auto", "cpu", "cuda", "torch-cpu"] = "auto"
    cpu_actors: int | None = Field(default=None, ge=1)
    scoring_actors: int | None = Field(default=None, ge=1)
    gpus_per_actor: float | None = Field(default=None, gt=0, le=1)
    batch_chars: int | None = Field(default=None, ge=1)
    batch_tokens: int = Field(default=32_768, ge=1)

    @field_validator("base")
    @classmethod
    def _is_namespace(cls, base: str) -> str:
        if not re.fullmatch(
            r"[a-zA-Z][\w+.-]*:(?:[\w.~!$&'()*+,;=:@/-]|%[\da-fA-F]{2})*[/#:]", base
        ):
            raise ValueError(f"give an absolute IRI that ends in / or #, such as {DEFAULT_BASE}")
        return base


def load_settings(
    kind: type[Settings],
    config: str | os.PathLike[str] | None,
    flags: Mapping[str, Any],
    table: str = "",
) -> Settings:
    """The file's keys, from its top level or from one `table`, overridden by the flags given."""
    keys = _read(Path(config)) if config else {}
    protect_logins([keys, flags])
    if table:
        keys = keys.get(table, keys) if isinstance(keys.get(table, keys), dict) else keys
    else:
        keys.pop("train", None)
    given = {
        name: _plain(value) for name, value in flags.items() if value is not None and value != ()
    }
    values = {name.replace("-", "_"): value for name, value in keys.items()} | given
    for name, spec in kind.model_fields.items():
        if get_origin(spec.annotation) is list and isinstance(values.get(name), str):
            values[name] = [values[name]]
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problems = (
            _explain(kind, e, None if e["loc"][0] in given else config) for e in error.errors()
        )
        raise UsageError("\n".join(problems)) from None


def _plain(value: object) -> object:
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return os.fspath(value) if isinstance(value, os.PathLike) else value


def _read(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(f"{path}: cannot read this config file ({error.strerror}).") from error
    except ValueError as error:
        raise UsageError(f"{path}: {error}.\nA config file is TOML, saved as UTF-8.") from error


def _explain(kind: type[BaseModel], error: Mapping[str, Any], file: object) -> str:
    *tables, last = error["loc"]
    where = f"{file}: " * bool(file) + ".".join(map(str, error["loc"]))
    if error["type"] != "extra_forbidden":
        return f"{where} = {error['input']!r}: {error['msg'].removeprefix('Value error, ')}."
    for name in (name for name in tables if name in kind.model_fields):
        kind = _table_in(kind.model_fields[name].annotation) or kind
    allowed = sorted(spec.alias or name for name, spec in kind.model_fields.items())
    guess = "".join(
        f" Did you mean {name}?" for name in difflib.get_close_matches(last, allowed, 1)
    )
    return f"{where}: unknown key.{guess}\nThe keys are: {', '.join(allowed)}."


def _table_in(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_table_in, get_args(annotation))), None)
