"""The prose of a Word document, as it reads with every tracked change accepted."""

import io
import zipfile
from collections.abc import Mapping

from lxml import etree

from kgbuild.corpus.prose import Prose
from kgbuild.corpus.unpacking import Allowance, open_member, seekable
from kgbuild.corpus.unreadable import Unreadable, past_limit

_OLE_MAGIC = b"\xd0\xcf\x11\xe0"
_PARTS = "word/document.xml word/document2.xml word/footnotes.xml word/endnotes.xml".split()
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A text box is stored twice; "Fallback" is the copy for old programs.
_LEFT_OUT = frozenset({"del", "moveFrom", "Fallback", "pPr", "rt"})


def docx_text(stream: io.BufferedReader, allowance: Allowance) -> str:
    settings = allowance.settings
    if stream.peek(4).startswith(_OLE_MAGIC):
        raise Unreadable(
            "encrypted", "It has a password, or is an old .doc. Save it as a .docx without one."
        )
    body = _Body(Prose(settings), Prose(settings))
    with seekable(stream) as file, zipfile.ZipFile(file) as archive:
        parts = [archive.getinfo(name) for name in _PARTS if name in archive.namelist()]
        if not parts:
            raise ValueError("It holds no Word document")
        if sum(part.file_size for part in parts) > settings.max_source_bytes:
            raise past_limit(settings, "max_source_bytes")
        for part in parts:
            parser = etree.XMLParser(target=body, resolve_entities=False)
            etree.parse(open_member(archive, part, allowance), parser)
        text = "\n\n".join(filter(None, (body.main.text(), body.boxes.text())))
        if not text and any(name.startswith("word/media/") for name in archive.namelist()):
            raise Unreadable("scanned", "It holds only pictures. Run OCR on it first.")
    return text


class _Body:
    """Receives the parser's events. Text boxes are set aside, as they sit inside sentences."""

    def __init__(self, main: Prose, boxes: Prose) -> None:
        self.main, self.boxes = main, boxes
        self._left_out = self._in_box = 0
        self._in_text = False

    @property
    def _prose(self) -> Prose:
        return self.boxes if self._in_box else self.main

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = self._step(tag, 1)
        self._in_text = name == "t"
        if name in _CHARACTERS and not self._left_out:
            self._prose.add(_CHARACTERS[name])

    def end(self, tag: str) -> None:
        self._in_text = False
        if self._step(tag, -1) == "p" and not self._left_out:
            self._prose.end_block()

    def data(self, text: str) -> None:
        if self._in_text and not self._left_out:
            self._prose.add(text)

    def close(self) -> None:
        self.main.end_block()

    def _step(self, tag: str, step: int) -> str:
        name = tag.rpartition("}")[2]  # strict and transitional files differ only in namespace
        self._left_out += step * (name in _LEFT_OUT)
        self._in_box += step * (name == "txbxContent")
        return name
