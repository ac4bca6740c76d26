"""The settings of `kgbuild teach`."""

from typing import Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from kgbuild.corpus.settings import ReadSettings
from kgbuild.train.settings import TrainSettings


class TeachSettings(ReadSettings, frozen=True):
    """docs/teaching.md says what each one does."""

    corpus: list[str] = []
    ontology: str
    out: str
    origin: str = Field(default="bundled", alias="from")
    questions: NonNegativeInt = 30  # for each relation
    kg: list[str] = []
    passages: PositiveInt = 3000  # about two minutes of one core
    labels: list[str] = []
    llm: str | None = None
    llm_model: str | None = None
    train: TrainSettings = TrainSettings()  # how `llm` fine-tunes
    device: Literal["auto", "cpu", "cuda", "torch-cpu"] = "auto"
