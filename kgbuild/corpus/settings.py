"""How files are read. Each name is also a key of the run's configuration."""

import codecs
import io

from pydantic import BaseModel, PositiveInt, field_validator

from kgbuild.errors import past_limit


class ReadSettings(BaseModel, extra="forbid", frozen=True):
    """docs/reference.md and docs/corpora.md say what each one does."""

    text_field: list[str] = []
    id_field: str | None = None
    title_field: str | None = None
    date_field: str | None = None
    url_field: str | None = None
    subject_field: str | None = None
    keep_field: list[str] = []
    encoding: str | None = None
    max_document_chars: PositiveInt = 10_000_000
    # The longest document, with every character written as a JSON escape, still fits.
    max_source_bytes: PositiveInt = 64_000_000
    max_unpacked_bytes: PositiveInt = 50_000_000_000
    # Prose packs about 3 to 1, and repetitive records about 20 to 1.
    max_unpack_ratio: PositiveInt = 100
    max_nesting: PositiveInt = 5
    # The parser itself stops at 2,048.
    max_markup_depth: PositiveInt = 2_000

    def check_limit(self, setting: str, size: int, reason: str = "too large") -> None:
        if size > getattr(self, setting):
            raise past_limit(setting, getattr(self, setting), reason)

    @field_validator("text_field", mode="before")
    @classmethod
    def _is_one_or_many(cls, names: object) -> object:
        return [names] if isinstance(names, str) and names else names or []

    @field_validator("encoding")
    @classmethod
    def _is_text_encoding(cls, name: str | None) -> str | None:
        if name is None:
            return None
        try:
            io.TextIOWrapper(io.BytesIO(), name)
            return codecs.lookup(name).name
        except LookupError:
            raise ValueError(
                f"{name!r} is not a text encoding. Use one such as utf-8, utf-16-le or cp1250."
            ) from None
