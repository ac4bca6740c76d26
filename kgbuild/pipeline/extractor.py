"""What `kgbuild.load` returns."""

from dataclasses import replace

from kgbuild.extract.stages import Finisher, Preparer
from kgbuild.graph.in_memory import merge_rows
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
        self._prepare, self._finish, self._merging = Preparer(setup), Finisher(setup), plan.merging
        self._prepare.load()

    def extract(self, text: str) -> list[Fact]:
        """The facts that a run would write for a document with this text."""
        if not isinstance(text, str):
            raise TypeError(f"extract takes one str, not {type(text).__name__}")
        text = SURROGATE.sub("\ufffd", text)
        rows = self._finish([self._prepare(text)])
        with merge_rows([Document("text", text)], rows, self._merging) as graph:
            return list(graph.facts())
