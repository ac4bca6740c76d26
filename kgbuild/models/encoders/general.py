"""Any other encoder, run by transformers with its own dropout and exported by torch."""

import logging
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path

import torch
from torch import Tensor, nn

from kgbuild.errors import UsageError
from kgbuild.models.architecture import ENCODER_FILE, EncoderShape

_INPUTS = ("tokens", "positions", "marks", "mask")


class GeneralEncoder(nn.Module):
    needs_float_weights = True  # its int8 graph cannot be read back

    def __init__(self, shape: EncoderShape, marks: int) -> None:
        super().__init__()
        try:
            import transformers
        except ImportError as error:
            raise UsageError(
                f"{shape.name}: torch needs transformers to run this encoder.\n"
                "Install kgbuild's `train` extra, or use --device cpu."
            ) from error
        config = transformers.AutoConfig.for_model(**shape.config)
        self.model = transformers.AutoModel.from_config(config, dtype=torch.float32)
        self.marks = nn.Embedding(marks, self.tokens.weight.shape[1])
        nn.init.zeros_(self.marks.weight)
        self._shape = shape

    @property
    def tokens(self) -> nn.Embedding:
        return self.model.get_input_embeddings()

    def forward(self, batch: Mapping[str, Tensor]) -> tuple[Tensor, Tensor]:
        inputs = {"attention_mask": batch["visible"][:, 0].long()}  # [CLS] sees all but padding
        if self._shape.carries_knowledge:
            hidden = torch.where(batch["visible"][:, None], 0.0, -1e4)
            inputs = {"attention_mask": hidden, "position_ids": batch["positions"]}
        embedded = self.tokens(batch["tokens"]) + self.marks(batch["marks"])
        outputs = self.model(inputs_embeds=embedded, output_hidden_states=True, **inputs)
        return outputs.hidden_states[-2], outputs.last_hidden_state

    def export(self, folder: Path) -> None:
        from onnxruntime.quantization import quantize_dynamic

        row = torch.arange(9, device=self.marks.weight.device)[None]
        example = row, row.clone(), row * 0, torch.zeros(1, 1, 9, 9, device=row.device)
        size = torch.export.Dim.AUTO
        shapes = [{1: size}] * 3 + [{2: size, 3: size}]
        logging.disable(logging.WARNING)  # both libraries tell of each step
        try:
            with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings(action="ignore"):
                exact = Path(scratch, ENCODER_FILE)
                torch.onnx.export(
                    _AsOnnx(self).eval(),
                    example,
                    exact,
                    input_names=_INPUTS,
                    dynamic_shapes=shapes,
                    verbose=False,
                )
                quantize_dynamic(exact, folder / ENCODER_FILE, per_channel=True, reduce_range=True)
        except Exception as error:  # the exporter's errors share no base class
            raise UsageError(
                f"{self._shape.name}: ONNX cannot export this encoder, so a CPU could not run it "
                f"({str(error).strip().splitlines()[0]})\nChoose another."
            ) from error
        finally:
            logging.disable(logging.NOTSET)


class _AsOnnx(nn.Module):
    def __init__(self, encoder: GeneralEncoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, tokens: Tensor, positions: Tensor, marks: Tensor, mask: Tensor) -> object:
        given = {"tokens": tokens, "positions": positions, "marks": marks}
        return self.encoder(given | {"visible": mask[:, 0] == 0})
