"""The `[train]` table of a config file."""

from pydantic import BaseModel, ConfigDict, Field, field_validator

from kgbuild.extract.gating import MISSES
from kgbuild.models.heads import relation_heads

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MOST_EPOCHS = 30  # unless more are asked for


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, populate_by_name=True)


class Schedule(_Table):
    """How one network is trained. `epochs = 0` keeps the one in the `from` model as it is."""

    epochs: int | None = Field(default=None, ge=0)  # default: by the amount of data
    early_stopping: bool = True  # false: train every epoch, and keep the last
    patience: int = Field(default=4, ge=1)
    learning_rate: float | None = Field(default=None, gt=0)  # default: by the encoder's width
    head_learning_rate: float = Field(default=1e-3, gt=0)
    batch_tokens: int = Field(default=512, ge=16)
    accumulate: int = Field(default=1, ge=1)
    dropout: float = Field(default=0.1, ge=0, lt=1)
    attention_dropout: float = Field(default=0, ge=0, lt=1)  # slow on a CPU
    freeze_words: bool = True
    layers: int = Field(default=0, ge=0)  # 0 keeps all of the encoder's
    attention_heads: int = Field(default=0, ge=0)  # of a kgbuild model's; 0 keeps all
    frozen_layers: int = Field(default=0, ge=0)  # the lowest, which training leaves as they are


class TaggerSchedule(Schedule):
    window: int = Field(default=128, ge=16)
    capitals: float = Field(default=0.03, ge=0, le=1)  # the share of texts shown in capitals
    lower_case: float = Field(default=0, ge=0, le=1)
    invented: float = Field(
        default=0.2, ge=0, le=1
    )  # the share of new names that are made-up words
    knowledge_tokens: int | None = Field(default=None, ge=0)  # for a term; default: 12 with a graph
    knowledge_share: float = Field(default=0.95, ge=0, le=1)  # of documents, shown with their terms
    # Of the names that only one document has. Default: by how many of those the graph holds.
    dropped_terms: float | None = Field(default=None, ge=0, le=1)
    wrong_terms: float = Field(default=0.08, ge=0, le=1)
    scrambled_terms: float = Field(default=0.25, ge=0, le=1)


class RelationSchedule(Schedule):
    window: int = Field(default=500, ge=32)
    width: int = Field(default=32, ge=1)
    pair_width: int = Field(default=128, ge=0)
    pooled: bool = True
    mark_types: bool = True
    max_distance: int = Field(default=96, ge=1)
    distil: bool = False  # also learn every output of the `from` model
    gated: bool = False  # leave out what that model's gate passes over, unless it states a fact
    empty_passages: float = Field(default=1, ge=0, le=1)  # the share of them that an epoch reads
    knowledge_tokens: int | None = Field(default=None, ge=0)  # default: the `from` model's, or 0
    knowledge_share: float = Field(default=0.5, ge=0, le=1)
    wrong_links: float = Field(default=0.05, ge=0, le=1)
    hide_own_edges: bool = True


class Part(_Table):
    """One data set of a mix: its passes an epoch for each network, and how it is varied."""

    path: str
    entities: float = Field(default=1, ge=0)
    relations: float = Field(default=1, ge=0)
    rename: float = Field(default=0.3, ge=0, le=1)
    join: float = Field(default=0, ge=0, le=1)


class TrainSettings(_Table):
    data: list[str | Part] = []
    out: str | None = None
    head: str = "redn"
    origin: str = Field(default=DEFAULT_ENCODER, alias="from")
    forget: bool = False  # the labels of the `from` model that the data lacks
    rehearsal: float = Field(default=1, ge=0)  # words rehearsed for each word of the data
    dev: list[str] = []
    ontology: str | None = None
    kg: list[str] = []
    check: bool = False
    seed: int = 0
    held_out: float = Field(default=0.1, gt=0, lt=1)
    rename: float = Field(default=0.3, ge=0, le=1)  # for data that is named by its path alone
    names: str | None = None
    precision: float | None = Field(
        default=None, gt=0, lt=1
    )  # aim of the threshold; default: best F1
    calibrate_by_relation: bool = False  # pays with a thousand held-out facts or more
    name_doubt: float = Field(default=0, ge=0)  # as in `Calibration`
    min_relation_precision: float = Field(default=0, ge=0, lt=1)
    untied_penalty: float = Field(
        default=0, exclude=True
    )  # config files may set it; it has no effect
    gate: bool = True
    gate_misses: float = Field(default=MISSES, gt=0, lt=0.5)
    float_weights: bool = True
    checkpoint_seconds: float = Field(default=120, ge=0)
    name: str | None = None
    licence: str = "not stated"
    language: str | None = None
    notes: str = ""
    entities: TaggerSchedule = TaggerSchedule()
    relations: RelationSchedule = RelationSchedule()

    @field_validator("head")
    @classmethod
    def _known_head(cls, head: str) -> str:
        if head not in relation_heads():
            raise ValueError(f"should be {' or '.join(map(repr, relation_heads()))}")
        return head

    @property
    def schedules(self) -> tuple[Schedule, Schedule]:
        return self.entities, self.relations

    @property
    def parts(self) -> list[Part]:
        return [
            Part(path=part, rename=self.rename) if isinstance(part, str) else part
            for part in self.data
        ]
