"""What `kgbuild.load` returns."""

from dataclasses import replace

from kgbuild.extract.stages import Stages
from kgbuild.graph.in_memory import merge_rows
from kgbuild.graph.score_rows import score_row
from kgbuild.graph.shards import unanalysed
from kgbuild.io.text import SURROGATE
from kgbuild.models.backends import choose_device, usable_cores
from kgbuild.pipeline.plan import make_plan
from kgbuild.pipeline.settings import RunSettings
from kgbuild.records.documents import Document
from kgbuild.records.facts import Fact


class Extractor:
    def __init__(self, settings: RunSettings) -> None:
        plan = make_plan(settings)
        setup = replace(plan.setup, device=choose_device(settings.device), threads=usable_cores())
        self._setup, self._stages, self._merging = setup, Stages(setup), plan.merging
        _ = self._stages.detector, self._stages.backend  # so that loading fails here, if at all

    def extract(self, text: str) -> list[Fact]:
        """The facts that a run would write for a document with this text."""
        if not isinstance(text, str):
            raise TypeError(f"extract takes one str, not {type(text).__name__}")
        document = Document("text", SURROGATE.sub("\ufffd", text))
        [analysis] = self._stages([unanalysed(document, self._setup.model.reads_context)])
        with merge_rows([document], [score_row(analysis, self._setup)], self._merging) as graph:
            return list(graph.facts())
