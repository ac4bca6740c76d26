"""What reading gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Document:
    """One text. `id` is its path within the corpus, and for a record `#` and its id or number."""

    id: str
    text: str
    fields: Mapping[str, str] = field(default_factory=dict)
    pages: tuple[int, ...] = ()  # the offset at which each page starts
    title: str | None = None
    date: str | None = None  # 2019, 2019-03 or 2019-03-04
    url: str | None = None
    subject: str | None = None  # the name of what it is about: its "we"
    ids: tuple[
        tuple[str, str], ...
    ] = ()  # the subject's, each with its register: ("cik", "320193")


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file, record or document that gave nothing.

    `reason` is one of a few fixed phrases, so that skips add up; `detail` says how to go on.
    """

    source: str = field(default="", kw_only=True)  # the corpus's name, which the run adds
    document: str
    reason: str
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.source}/{self.document}: {self.reason}. {self.detail}".rstrip()
