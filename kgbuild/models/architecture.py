"""What a trained network is made of: enough to build it again around its weights."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict
from tokenizers import Tokenizer

from kgbuild.records.analysis import QUALIFIERS

ARCHITECTURE_FILE = "network.json"
TOKENIZER_FILE = "tokenizer.json"
ENCODER_FILE = "encoder.onnx"
HEAD_FILE = "head.safetensors"
FLOAT_FILE = "float.safetensors"
MAY_BE_EMPTY = "n_or_0"  # the size of an encoder's mask, if it needs none for plain text

# A network scores each pair of mentions on channels. Beside one for each relation, these are:
SAME = "~same"  # a reference or a short name, to a name of its entity
ENDED = "~ended"  # the ends of a fact that no longer holds, or a past role to its holder
SPELL = "~spell"  # two values that belong together, as a role and its start do
# A value, to both ends of its fact. The relation's own channel says which fact that is.
VALUE_CHANNELS = {name: f"~{name}" for name in QUALIFIERS}


class EncoderShape(BaseModel):
    model_config = ConfigDict(frozen=True)

    name: str
    vocabulary: int
    hidden: int
    layers: int
    positions: int
    start_token: int
    end_token: int
    carries_knowledge: bool = True  # it takes K-BERT's mask and soft positions
    config: dict[str, Any] = {}  # for transformers; empty for BERT and RoBERTa, which have these:
    inner: int = 0
    attention_heads: int = 0
    attention: int = 0  # the width of all heads together, if some were pruned
    first_position: int = 0  # RoBERTa's positions start after its padding index
    epsilon: float = 0


class Architecture(BaseModel):
    """An encoder with one head: the entity tagger, REDN or R-BERT."""

    model_config = ConfigDict(frozen=True)

    head: str  # a module of `kgbuild.models.heads`
    encoder: EncoderShape
    types: tuple[str, ...]
    relations: tuple[str, ...] = ()
    links: tuple[str, ...] = ()  # the channels that follow the relations
    taught: tuple[str, ...] = ()  # relations that `teach` added, scored after the channels
    window: int  # text tokens in one pass
    width: int = 0
    pair_width: int = 0
    pooled: bool = True
    mark_types: bool = True
    reflexive: bool = False  # the data relates some entities to themselves
    # K-BERT's budget for a passage, or the tagger's for a term; 0 if trained without a graph
    knowledge_tokens: int = 0
    gates: tuple[str, ...] = ()  # the tagger's outputs that say whether a sentence may state a fact
    gate_types: dict[str, tuple[str, ...]] = {}  # of which a later gate needs one; by default any
    hide_own_edges: bool = True
    max_distance: int = 0  # R-BERT leaves out pairs more tokens apart than this

    @property
    def channels(self) -> tuple[str, ...]:
        return self.relations + self.links

    @property
    def outputs(self) -> tuple[str, ...]:
        return self.channels + self.taught


def read_architecture(folder: Path) -> Architecture:
    return Architecture.model_validate_json((folder / ARCHITECTURE_FILE).read_bytes())


def read_network(folder: Path) -> tuple[Architecture, Tokenizer]:
    return read_architecture(folder), _tokenizer((folder / TOKENIZER_FILE).read_bytes())


@lru_cache(2)  # so that both networks of a model share the words that either has cut up
def _tokenizer(content: bytes) -> Tokenizer:
    tokenizer = Tokenizer.from_buffer(content)
    tokenizer.encode_special_tokens = True  # a "[SEP]" in a document is just text
    return tokenizer
