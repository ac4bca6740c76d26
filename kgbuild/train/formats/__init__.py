"""Reads labelled data in any supported format."""

import json
from pathlib import Path

from kgbuild.train.formats import native
from kgbuild.train.labelled import Labelled


def read_labelled(path: str) -> list[Labelled]:
    return [native.convert(json.loads(line)) for line in Path(path).open(encoding="utf-8")]
