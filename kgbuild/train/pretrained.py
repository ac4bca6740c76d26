"""Loads a Hugging Face BERT- or RoBERTa-style encoder into kgbuild's own."""

import torch
from tokenizers import Tokenizer
from torch import Tensor

from kgbuild.errors import UsageError
from kgbuild.models.architecture import EncoderShape
from kgbuild.models.hub import split_revision

_BERT = {
    "layer": "encoder.layer",
    "qkv": "attention.self.query attention.self.key attention.self.value",
    "attended": "attention.output.dense",
    "attended_norm": "attention.output.LayerNorm",
    "up": "intermediate.dense",
    "down": "output.dense",
    "down_norm": "output.LayerNorm",
}
_DISTILBERT = {
    "layer": "transformer.layer",
    "qkv": "attention.q_lin attention.k_lin attention.v_lin",
    "attended": "attention.out_lin",
    "attended_norm": "sa_layer_norm",
    "up": "ffn.lin1",
    "down": "ffn.lin2",
    "down_norm": "output_layer_norm",
}
_ROBERTAS = ("roberta", "xlm-roberta", "camembert")
_FAMILIES = {"distilbert": _DISTILBERT} | dict.fromkeys(("bert", "electra", *_ROBERTAS), _BERT)


def load_encoder(name: str, layers: int = 0) -> tuple[EncoderShape, Tokenizer, dict[str, Tensor]]:
    """The encoder's shape, tokenizer and weights; only its first `layers` if that is given."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    place, revision = split_revision(name)
    try:
        config = transformers.AutoConfig.from_pretrained(place, revision=revision)
        _check_family(name, config)
        source = transformers.AutoModel.from_pretrained(
            place, revision=revision, dtype=torch.float32
        ).state_dict()
        wrapper = transformers.AutoTokenizer.from_pretrained(place, revision=revision)
    except (OSError, ValueError) as error:
        raise UsageError(
            f"{name}: cannot load this encoder ({str(error).splitlines()[0]})\n"
            "Give a kgbuild model, or the folder or Hugging Face id of an encoder."
        ) from error
    tokenizer = Tokenizer.from_str(wrapper.backend_tokenizer.to_str())
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True

    weights = {
        "tokens.weight": source["embeddings.word_embeddings.weight"],
        "positions.weight": source["embeddings.position_embeddings.weight"],
        "norm.weight": source["embeddings.LayerNorm.weight"],
        "norm.bias": source["embeddings.LayerNorm.bias"],
    }
    if (segments := source.get("embeddings.token_type_embeddings.weight")) is not None:
        weights["positions.weight"] = weights["positions.weight"] + segments[0]
    names = dict(_FAMILIES[config.model_type])
    prefix = names.pop("layer")
    layers = min(layers or config.num_hidden_layers, config.num_hidden_layers)
    for layer in range(layers):
        for ours, theirs in names.items():
            for kind in ("weight", "bias"):
                weights[f"layers.{layer}.{ours}.{kind}"] = torch.cat(
                    [source[f"{prefix}.{layer}.{part}.{kind}"] for part in theirs.split()]
                )
    architecture = EncoderShape(
        name=name,
        vocabulary=len(weights["tokens.weight"]),
        hidden=config.hidden_size,
        inner=len(weights["layers.0.up.weight"]),
        layers=layers,
        attention_heads=config.num_attention_heads,
        positions=len(weights["positions.weight"]),
        first_position=config.pad_token_id + 1 if config.model_type in _ROBERTAS else 0,
        epsilon=getattr(config, "layer_norm_eps", 1e-12),
        start_token=wrapper.cls_token_id,
        end_token=wrapper.sep_token_id,
    )
    return architecture, tokenizer, weights


def _check_family(name: str, config: object) -> None:
    family = getattr(config, "model_type", "unknown")
    hidden = getattr(config, "hidden_size", None)
    if (
        family not in _FAMILIES
        or getattr(config, "hidden_act", getattr(config, "activation", None)) != "gelu"
        or getattr(config, "position_embedding_type", "absolute") != "absolute"
        or getattr(config, "embedding_size", hidden) != hidden
    ):
        raise UsageError(
            f"{name}: this {family} model is not built like BERT or RoBERTa.\n"
            f"Use an encoder of type {', '.join(sorted(_FAMILIES))}, with GELU, absolute "
            "positions (K-BERT needs them) and embeddings as wide as its layers."
        )
