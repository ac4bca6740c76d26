"""A Parquet or JSON lines target, opened in DuckDB as one table of facts."""

import glob
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb

from kgbuild.errors import UsageError
from kgbuild.errors.redaction import shown
from kgbuild.io.storage import filesystem, is_remote, trying_to
from kgbuild.records.facts import FORMAT_VERSION

Json = dict[str, Any]

_ADVICE = "Give a file that `kgbuild run --out graph.parquet` or `--out graph.jsonl` wrote."
_MEMORY = "300MB"
_END = '{"iri": "TEXT", "label": "TEXT", "type": "TEXT", "aliases": "TEXT[]", "same_as": "TEXT[]"}'
_LINE = f"""{{"subject": {_END}, "predicate": {_END}, "object": {_END}, "confidence": "DOUBLE",
    "format": "INT", "qualifiers": [{{"start": "TEXT", "end": "TEXT", "date": "TEXT"}}]}}"""
_COLUMNS = ", ".join(
    f"f.{end}.{key} AS {end}_{key}"
    for end in ("subject", "object")
    for key in ("label", "type", "aliases", "same_as")
)
_FROM_LINES = f"""
CREATE TABLE facts AS SELECT f.subject.iri AS subject, f.object.iri AS object, {_COLUMNS},
    f.predicate.iri AS predicate, f.predicate.label AS predicate_label,
    f.confidence, f.qualifiers, f.format, line
FROM (SELECT json AS line, from_json(json, '{_LINE}') AS f
    FROM read_ndjson_objects($1, hive_partitioning = false))"""
_LACKING_IN_FORMAT_1 = """*, []::TEXT[] AS subject_same_as, []::TEXT[] AS object_same_as,
    []::STRUCT(start TEXT, "end" TEXT, date TEXT)[] AS qualifiers"""
_ALWAYS = ("known", "qualifiers", "evidence")


@dataclass(frozen=True)
class GraphFile:
    """The table `facts` has the columns of the Parquet target that say what a fact is about."""

    db: duckdb.DuckDBPyConnection

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self.db.execute(sql, parameters).fetchall()

    def facts(self, condition: str, *parameters: object) -> Iterator[Json]:
        """As the lines of a JSON lines target: by relation, then by time, then the surest first."""
        query = f"""FROM facts WHERE {condition} ORDER BY predicate_label,
            list_min([coalesce(q.start, q.date, q."end") FOR q IN qualifiers]) NULLS LAST,
            confidence DESC, subject, object_label, object"""
        with self.db.cursor() as cursor:
            columns = [column[0] for column in cursor.execute(query, parameters).description]
            while batch := cursor.fetchmany(256):
                for row in (dict(zip(columns, values, strict=True)) for values in batch):
                    fact = json.loads(row["line"]) if "line" in row else _nested(row)
                    yield {"qualifiers": []} | fact


@contextmanager
def open_graph(location: str) -> Iterator[GraphFile]:
    is_parquet = location.lower().endswith(".parquet")
    if not is_parquet and not location.lower().endswith((".jsonl", ".jsonl.gz")):
        raise UsageError(
            f"{shown(location)}: questions need a .parquet or .jsonl graph.\n{_ADVICE}"
        )
    with tempfile.TemporaryDirectory(prefix="kgbuild-") as spill:
        config: Json = {"memory_limit": _MEMORY, "temp_directory": spill, "threads": 2}
        with duckdb.connect(config={**config, "autoinstall_known_extensions": False}) as db:
            with trying_to("read it", location, _ADVICE):
                system, path = filesystem(location)
                system.info(path)
                if is_remote(location):
                    copy = f"{spill}/graph{Path(location).suffix}"
                    system.get_file(path, copy)
                    path = copy
            version = _load(db, glob.escape(path), is_parquet, shown(location))
            if version > FORMAT_VERSION:
                raise UsageError(
                    f"{shown(location)}: its format is {version}, and this kgbuild reads up to "
                    f"{FORMAT_VERSION}.\nUpgrade kgbuild."
                )
            yield GraphFile(db)


def _load(db: duckdb.DuckDBPyConnection, path: str, is_parquet: bool, name: str) -> int:
    """Returns the file's format."""
    try:
        db.execute("SET enable_progress_bar = false")
        if is_parquet:
            marks = "SELECT value FROM parquet_kv_metadata($1) WHERE key = 'kgbuild_format'"
            versions = db.execute(marks, [path]).fetchall() or [(None,)]
            columns = _LACKING_IN_FORMAT_1 if versions == [(b"1",)] else "*"
            db.read_parquet(path, hive_partitioning=False).project(columns).create_view("facts")
        else:
            db.execute(_FROM_LINES, [path])
            versions = db.execute("SELECT DISTINCT format FROM facts").fetchall()
    except duckdb.Error as error:
        reason = str(error).splitlines()[0]
        raise UsageError(f"{name}: cannot read it as a graph ({reason})\n{_ADVICE}") from error
    if (None,) in versions:
        raise UsageError(f"{name}: this is not a graph of kgbuild's.\n{_ADVICE}")
    return max((int(version) for [version] in versions), default=FORMAT_VERSION)


def _nested(row: Json) -> Json:
    literal = {key: row.pop(key) for key in ("value", "datatype")}
    parts = {
        part: {"iri": row.pop(part)}
        | {key.partition("_")[2]: row.pop(key) for key in list(row) if key.startswith(f"{part}_")}
        for part in ("subject", "predicate", "object")
    }
    parts["object"] |= literal
    return _said(parts | row)


def _said(value: Any) -> Any:
    """Without the keys that a table must have, and that a line leaves out when they are empty."""
    if isinstance(value, list):
        return list(map(_said, value))
    if not isinstance(value, dict):
        return value
    return {
        key: _said(item)
        for key, item in value.items()
        if item is not None and (item not in ([], {}) and item is not False or key in _ALWAYS)
    }
