"""Extracted text, gathered block by block."""

import re

from kgbuild.corpus.settings import ReadSettings
from kgbuild.corpus.unreadable import past_limit

_SPACES = re.compile(r"[ \t\r\f]{2,}|[\t\r\f]")
_INVISIBLE = re.compile("[\u00ad\u200b\ufeff]")  # hints for line breaking, even inside names


class Prose:
    """Blocks with a blank line between them, so that a heading never runs into a sentence."""

    def __init__(self, settings: ReadSettings) -> None:
        self._settings = settings
        self._blocks: list[str] = []
        self._pieces: list[str] = []
        self._size = 0

    def add(self, piece: str) -> None:
        self._pieces.append(piece)

    def end_block(self) -> None:
        if not self._pieces:
            return
        block = _SPACES.sub(" ", _INVISIBLE.sub("", "".join(self._pieces))).strip()
        self._pieces.clear()
        if block:
            self._blocks.append(block.replace(" \n", "\n").replace("\n ", "\n"))
            self._size += len(self._blocks[-1])
        if self._size > self._settings.max_document_chars:
            raise past_limit(self._settings, "max_document_chars")

    def text(self) -> str:
        self.end_block()
        return "\n\n".join(self._blocks)
