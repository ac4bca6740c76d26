"""What turns a row of tokens into states, in torch. Each encoder exports itself for CPU runs."""

from kgbuild.models.architecture import EncoderShape
from kgbuild.models.encoders.bert import BertEncoder
from kgbuild.models.encoders.general import GeneralEncoder

Encoder = BertEncoder | GeneralEncoder


def encoder_for(
    shape: EncoderShape, marks: int, dropout: float, attention_dropout: float
) -> Encoder:
    if shape.config:
        return GeneralEncoder(shape, marks)
    return BertEncoder(shape, marks, dropout, attention_dropout)
