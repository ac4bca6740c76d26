"""A run's settings, and reading settings from a TOML file and from flags."""

import difflib
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, Field, ValidationError, field_validator

from kgbuild.corpus.settings import ReadSettings
from kgbuild.english.document_dates import iso_date
from kgbuild.errors import UsageError
from kgbuild.errors.logins import protect_logins
from kgbuild.ontology.iris import DEFAULT_BASE

# The keys of a run that training's tables have too, with a meaning of their own.
SHARED_KEYS = {
    "train": {"out", "ontology", "kg", "gate"},
    "train.data": {"entities"},
    "train.entities": {"batch_tokens"},
    "train.relations": {"batch_tokens"},
}
Settings = TypeVar("Settings", bound=BaseModel)


class RunSettings(ReadSettings, frozen=True):
    """docs/reference.md says what each one does."""

    corpus: list[str] = []
    out: list[str] = []
    since: str | None = None
    until: str | None = None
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
    entity_table: str | None = None
    changes: str | None = None
    gate: bool = True
    max_mentions: int = Field(default=128, ge=8)
    document_timeout: float = Field(default=120, gt=0)
    merge_memory_mb: int | None = Field(default=None, ge=250)

    ray: str | None = None
    device: Literal["auto", "cpu", "cuda", "torch-cpu"] = "auto"
    cpu_actors: int | None = Field(default=None, ge=1)
    scoring_actors: int | None = Field(default=None, ge=1)
    gpus_per_actor: float | None = Field(default=None, gt=0, le=1)
    batch_chars: int | None = Field(default=None, ge=1)
    batch_tokens: int = Field(default=32_768, ge=1)

    @field_validator("since", "until", mode="before")
    @classmethod
    def _is_date(cls, written: object) -> str | None:
        """TOML and Python may give a date or a number."""
        date = iso_date(str(written))
        if not date and written is not None:
            raise ValueError("give a year, a month or a day, such as 2019, 2019-03 or 2019-03-04")
        return date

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
    keys = _own_keys({name.replace("-", "_"): value for name, value in keys.items()}, table, config)
    given = {
        name: _plain(value) for name, value in flags.items() if value is not None and value != ()
    }
    values = keys | given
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


def _own_keys(keys: dict[str, Any], table: str, file: object) -> dict[str, Any]:
    """One file can serve both commands, so each looks for its keys in the other's part too."""
    train = keys.get("train")
    if not isinstance(train, dict):
        return keys
    top = {name: value for name, value in keys.items() if name != "train"}
    if not table:
        if strays := list(_run_keys_in(train, "train")):
            raise UsageError(
                f"{file}: {', '.join(strays)}: keys of `kgbuild run` have no effect there.\n"
                "In TOML a table lasts until the next one, so move them to the top of the file."
            )
        return top
    if strays := [name for name, value in top.items() if not _is_run_key(name, value)]:
        raise UsageError(
            f"{file}: {', '.join(strays)}: not among the keys of `kgbuild run`, which are those "
            "above [train].\nMove the keys for training below the line [train]."
        )
    return {name.replace("-", "_"): value for name, value in train.items()}


def _is_run_key(name: str, value: object) -> bool:
    return name in RunSettings.model_fields and not (name == "entities" and isinstance(value, dict))


def _run_keys_in(table: Mapping[str, Any], path: str) -> Iterator[str]:
    shared = SHARED_KEYS.get(path, ())
    for key, value in table.items():
        name = key.replace("-", "_")
        if _is_run_key(name, value) and name not in shared:
            yield f"{path}.{key}"
            continue
        for inner in value if isinstance(value, list) else [value]:
            if isinstance(inner, dict):
                yield from _run_keys_in(inner, f"{path}.{key}")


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
