"""Loads an encoder from Hugging Face, and finds out what it can do."""

from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor

from kgbuild.errors import UsageError
from kgbuild.models.architecture import EncoderShape
from kgbuild.models.encoders import bert
from kgbuild.models.hub import split_revision

_MOST_POSITIONS = 512  # for an encoder that states no limit
_PROBE = 200  # tokens: more than a layer with local attention sees


def load_encoder(name: str, layers: int = 0) -> tuple[EncoderShape, Tokenizer, dict[str, Tensor]]:
    """The encoder's shape, tokenizer and weights; only its first `layers` if that is given."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    place, revision = split_revision(name)
    try:
        config = transformers.AutoConfig.from_pretrained(place, revision=revision)
        if 0 < layers < config.num_hidden_layers:
            config.num_hidden_layers = layers
            if getattr(config, "layer_types", None):
                config.layer_types = config.layer_types[:layers]
        model = transformers.AutoModel.from_pretrained(
            place, revision=revision, config=config, dtype=torch.float32
        )
        wrapper = transformers.AutoTokenizer.from_pretrained(place, revision=revision)
        tokenizer = Tokenizer.from_str(wrapper.backend_tokenizer.to_str())
        shape = EncoderShape(
            name=name,
            vocabulary=len(model.get_input_embeddings().weight),
            hidden=config.hidden_size,
            layers=config.num_hidden_layers,
            positions=getattr(config, "max_position_embeddings", _MOST_POSITIONS),
            start_token=_first(wrapper.cls_token_id, wrapper.bos_token_id),
            end_token=_first(wrapper.sep_token_id, wrapper.eos_token_id),
        )
        shape, weights = (bert.converted if bert.is_bert(config) else _general)(model, shape)
    except (OSError, ValueError, AttributeError) as error:
        raise UsageError(
            f"{name}: cannot load this encoder ({str(error).splitlines()[0]})\n"
            "Give a kgbuild model, or the folder or Hugging Face id of an encoder."
        ) from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True
    return shape, tokenizer, weights


def _first(*tokens: int | None) -> int:
    return next((token for token in tokens if token is not None), 0)


@torch.no_grad()
def _general(model: Any, shape: EncoderShape) -> tuple[EncoderShape, dict[str, Tensor]]:
    size = min(_PROBE, shape.positions - 2)
    order = torch.arange(size)[None]
    words = model.get_input_embeddings()(order % shape.vocabulary)

    def states(embedded: Tensor, **inputs: Tensor) -> Tensor:
        return model(inputs_embeds=embedded, **inputs).last_hidden_state[0]

    plain = states(words)
    if torch.equal(states(words[:, :2])[0], states(words[:, [0, 2]])[0]):
        raise ValueError("it is a decoder: a word does not see those after it")
    # K-BERT's mask must leave plain text as it is and hide what it says, and positions must count.
    mask, first = torch.zeros(1, 1, size, size), torch.full((1, 1, size, size), -1e4)
    first[..., :2] = 0
    try:
        carries = (
            torch.allclose(states(words, attention_mask=mask, position_ids=order), plain, atol=1e-5)
            and torch.allclose(
                states(words, attention_mask=first)[:2], states(words[:, :2]), atol=1e-5
            )
            and not torch.equal(
                states(words, position_ids=order // 2), states(words, position_ids=order)
            )
        )
    except (RuntimeError, TypeError, ValueError, IndexError):
        carries = False
    shape = shape.model_copy(
        update={"config": model.config.to_dict(), "carries_knowledge": carries}
    )
    return shape, {f"model.{name}": weight for name, weight in model.state_dict().items()}
