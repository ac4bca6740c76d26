"""What a trained network is made of: enough to build it again around its weights."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict
from tokenizers import Tokenizer

SPEC_FILE = "network.json"
TOKENIZER_FILE = "tokenizer.json"
ENCODER_FILE = "encoder.onnx"
HEAD_FILE = "head.safetensors"
FLOAT_FILE = "float.safetensors"


class EncoderSpec(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    vocabulary: int
    hidden: int
    inner: int
    layers: int
    attention_heads: int
    positions: int
    first_position: int  # RoBERTa's positions start after its padding index
    epsilon: float
    start_token: int
    end_token: int


class NetworkSpec(BaseModel):
    """An encoder with one head: the entity tagger, REDN or R-BERT."""

    model_config = ConfigDict(frozen=True)

    head: Literal["tagger", "redn", "rbert"]
    encoder: EncoderSpec
    types: tuple[str, ...]
    relations: tuple[str, ...] = ()
    window: int  # text tokens in one pass
    width: int = 0
    pair_width: int = 0
    pooled: bool = True
    mark_types: bool = True
    reflexive: bool = False  # the data relates some entities to themselves
    knowledge_tokens: int = 0  # K-BERT's budget for a passage; 0 if trained without a graph
    hide_own_edges: bool = True
    max_distance: int = 0  # R-BERT leaves out pairs more tokens apart than this


def read_spec(folder: Path) -> NetworkSpec:
    return NetworkSpec.model_validate_json((folder / SPEC_FILE).read_bytes())


def read_network(folder: Path) -> tuple[NetworkSpec, Tokenizer]:
    tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
    tokenizer.encode_special_tokens = True  # a "[SEP]" in a document is just text
    return read_spec(folder), tokenizer
