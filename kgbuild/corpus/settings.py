"""How files are read. Each name is also a key of the run's configuration."""

import codecs
import io

from pydantic import BaseModel, ConfigDict, Field, PositiveInt, field_validator

from kgbuild.errors.unreadable import past_limit


class ReadSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    text_field: list[str] = Field(
        default=[], description="Names or patterns of the fields that hold a record's text."
    )
    id_field: str | None = Field(
        default=None, description="The field of a record that holds its id; default: by name."
    )
    title_field: str | None = Field(
        default=None, description="The field of a record that holds its title; default: by name."
    )
    date_field: str | None = Field(
        default=None, description="The field of a record that holds its date; default: by name."
    )
    url_field: str | None = Field(
        default=None, description="The field of a record that holds its URL; default: by name."
    )
    subject_field: str | None = Field(
        default=None, description='The field of a record that names what it is about: its "we".'
    )
    keep_field: list[str] = Field(
        default=[], description="Fields of a record to copy into its evidence."
    )
    encoding: str | None = Field(
        default=None,
        description="The encoding of every text file; default: as declared or detected.",
    )
    max_document_chars: PositiveInt = Field(
        default=10_000_000, description="The most characters in one document's text."
    )
    # The longest document, with every character written as a JSON escape, still fits.
    max_source_bytes: PositiveInt = Field(
        default=64_000_000,
        description="The most bytes in one record, HTML page or Word text, markup included.",
    )
    max_unpacked_bytes: PositiveInt = Field(
        default=50_000_000_000, description="The most bytes that one file may unpack to."
    )
    # Prose packs about 3 to 1, and repetitive records about 20 to 1.
    max_unpack_ratio: PositiveInt = Field(
        default=100, description="How many times its size a file may unpack to, past 100 MB."
    )
    max_nesting: PositiveInt = Field(
        default=5, description="The most layers of archive or compression around a document."
    )
    # The parser itself stops at 2,048.
    max_markup_depth: PositiveInt = Field(
        default=2_000, description="The most HTML or Markdown elements inside one another."
    )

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
