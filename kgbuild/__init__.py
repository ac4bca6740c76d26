"""kgbuild turns documents into a knowledge graph, with the sentence behind every fact."""

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from kgbuild.errors import KgbuildError, UsageError
from kgbuild.errors.logins import without_passwords
from kgbuild.records.facts import Amount, Evidence, Fact, Node, Predicate, Spell, Value
from kgbuild.records.summary import Summary

if TYPE_CHECKING:
    from kgbuild.pipeline.extractor import Extractor

__all__ = [
    "Amount",
    "Evidence",
    "Fact",
    "KgbuildError",
    "Node",
    "Predicate",
    "Spell",
    "Summary",
    "UsageError",
    "Value",
    "load",
    "run",
]

# ONNX Runtime reads this once, as it loads. Every way into kgbuild, a Ray worker's and spaCy's
# too, comes through this file first.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

_Location = str | os.PathLike[str]


def run(
    corpus: _Location | Sequence[_Location] | None = None,
    out: _Location | Sequence[_Location] | None = None,
    *,
    config: _Location | None = None,
    **settings: Any,
) -> Summary:
    """Build the graph of one corpus or several. Each key of a config file is an argument."""
    from kgbuild.pipeline.settings import RunSettings, load_settings

    with without_passwords(config):
        checked = load_settings(RunSettings, config, {"corpus": corpus, "out": out, **settings})

        from kgbuild.pipeline.run import run

        return run(checked, os.fspath(config) if config else None)


def load(
    model: _Location | None = None,
    *,
    entities: _Location | None = None,
    ontology: _Location | None = None,
    min_confidence: float | None = None,
) -> "Extractor":
    """Load a model, by default the bundled one, to call `extract(text)` on."""
    from kgbuild.pipeline.extractor import Extractor
    from kgbuild.pipeline.settings import RunSettings, load_settings

    given = {"model": model, "entities": entities, "ontology": ontology}
    with without_passwords(given):
        settings = load_settings(RunSettings, None, given | {"min_confidence": min_confidence})
        return Extractor(settings)
