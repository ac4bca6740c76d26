"""The prose of a Word document, as it reads with tracked changes accepted and none struck out."""

import io
import zipfile
from collections.abc import Mapping
from contextlib import suppress

from lxml import etree

from kgbuild.corpus.formats.prose import Prose
from kgbuild.corpus.provenance import described
from kgbuild.corpus.unpacking import Allowance, open_member, seekable
from kgbuild.corpus.unreadable import Unreadable, past_limit
from kgbuild.records.documents import Document

_OLE_MAGIC = b"\xd0\xcf\x11\xe0"
_PARTS = "word/document.xml word/document2.xml word/footnotes.xml word/endnotes.xml".split()
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A text box is stored twice; "Fallback" is the copy for old programs.
_LEFT_OUT = frozenset({"del", "moveFrom", "Fallback", "pPr", "rt", "rPrChange", "pPrChange"})
_STRIKES, _OFF = ("strike", "dstrike"), ("0", "false", "off")


def docx_document(path: str, stream: io.BufferedReader, allowance: Allowance) -> Document:
    settings = allowance.settings
    if stream.peek(4).startswith(_OLE_MAGIC):
        raise Unreadable(
            "encrypted", "It has a password, or is an old .doc. Save it as a .docx without one."
        )
    with seekable(stream) as file, zipfile.ZipFile(file) as archive:
        parts = [archive.getinfo(name) for name in _PARTS if name in archive.namelist()]
        if not parts:
            raise ValueError("It holds no Word document")
        if sum(part.file_size for part in parts) > settings.max_source_bytes:
            raise past_limit(settings, "max_source_bytes")
        styles = _small_part(archive, "word/styles.xml", allowance)
        body = _Body(Prose(settings), Prose(settings), _struck_styles(styles))
        for part in parts:
            parser = etree.XMLParser(target=body, resolve_entities=False)
            etree.parse(open_member(archive, part, allowance), parser)
        text = "\n\n".join(filter(None, (body.main.text(), body.boxes.text())))
        if not text and any(name.startswith("word/media/") for name in archive.namelist()):
            raise Unreadable("scanned", "It holds only pictures. Run OCR on it first.")
        core = _small_part(archive, "docProps/core.xml", allowance)
    # python-docx leaves the date of its own template on every document.
    is_templates = core.findtext("{*}created", "").startswith("2013-12-23T23:15")
    created = "" if is_templates else core.findtext("{*}created", "")
    return described(Document(path, text), [core.findtext("{*}title", "")], [created])


def _small_part(archive: zipfile.ZipFile, name: str, allowance: Allowance) -> etree._Element:
    """Empty if it is absent or broken, which must not cost the text."""
    with suppress(KeyError, etree.XMLSyntaxError):
        if (part := archive.getinfo(name)).file_size <= allowance.settings.max_source_bytes:
            parser = etree.XMLParser(resolve_entities=False)
            return etree.parse(open_member(archive, part, allowance), parser).getroot()
    return etree.Element("absent")


def _struck_styles(styles: etree._Element) -> set[str]:
    return {
        _attribute(style.attrib, "styleId")
        for style in styles.iterfind("{*}style")
        for name in _STRIKES
        for strike in style.iterfind(f"{{*}}rPr/{{*}}{name}")
        if _attribute(strike.attrib, "val") not in _OFF
    }


def _attribute(attributes: Mapping[str, str], name: str) -> str:
    return next((value for key, value in attributes.items() if key.rpartition("}")[2] == name), "")


class _Body:
    """Receives the parser's events. Text boxes are set aside, as they sit inside sentences."""

    def __init__(self, main: Prose, boxes: Prose, struck_styles: set[str]) -> None:
        self.main, self.boxes = main, boxes
        self._left_out = self._in_box = 0
        self._in_text = self._paragraph_struck = self._style_struck = False
        self._struck_styles = struck_styles
        self._strikes: dict[str, bool] = {}  # the run's own, which override its styles

    @property
    def _prose(self) -> Prose:
        return self.boxes if self._in_box else self.main

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        name = self._step(tag, 1)
        self._note_strikes(name, attributes)
        struck = any(({"strike": self._style_struck} | self._strikes).values())
        self._in_text = name == "t" and not struck
        if name in _CHARACTERS and not self._left_out:
            self._prose.add(_CHARACTERS[name] if name != "noBreakHyphen" or not struck else "")

    def _note_strikes(self, name: str, attributes: Mapping[str, str]) -> None:
        if name == "p":
            self._paragraph_struck = False
        elif name == "pStyle" and self._left_out == 1:  # deeper, it is a tracked change's old style
            self._paragraph_struck = _attribute(attributes, "val") in self._struck_styles
        elif name == "r":
            self._style_struck, self._strikes = self._paragraph_struck, {}
        elif name == "rStyle" and not self._left_out:
            self._style_struck |= _attribute(attributes, "val") in self._struck_styles
        elif name in _STRIKES and not self._left_out:
            self._strikes[name] = _attribute(attributes, "val") not in _OFF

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
