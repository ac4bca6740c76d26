"""Where the recipes read and write."""

import gzip
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from kgbuild.labelled.formats.native import to_json
from kgbuild.records.analysis import Analysis

ROOT = Path(__file__).parent.parent
PREPARED = ROOT / "build" / "data"


def public(name: str) -> Path:
    if "KGBUILD_DATA" not in os.environ:
        raise SystemExit("Set KGBUILD_DATA to the folder of public data sets (docs/model.md).")
    return Path(os.environ["KGBUILD_DATA"], name)


def read_text(name: str) -> str:
    return gzip.decompress(public(name).read_bytes()).decode("utf-8-sig")


def read_json(name: str) -> Any:
    return json.loads(read_text(name))


def write(name: str, documents: Iterable[Analysis]) -> None:
    (PREPARED / name).parent.mkdir(parents=True, exist_ok=True)
    lines = [json.dumps(to_json(document), ensure_ascii=False) + "\n" for document in documents]
    (PREPARED / f"{name}.jsonl").write_text("".join(lines), encoding="utf-8")
    print(f"{name}: {len(lines):,} documents")
