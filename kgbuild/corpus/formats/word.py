"""The prose of a Word document, as it reads with tracked changes accepted and none struck out."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from lxml import etree

from kgbuild.corpus.formats.prose import BREAK, prose
from kgbuild.corpus.formats.table_rows import Cell, row_paragraphs, span
from kgbuild.corpus.provenance import described
from kgbuild.corpus.unpacking import Allowance, open_member, seekable
from kgbuild.english.headings import names_columns
from kgbuild.errors import Unreadable
from kgbuild.records.documents import Document

_OLE_MAGIC = b"\xd0\xcf\x11\xe0"
_PARTS = "word/document.xml word/document2.xml word/footnotes.xml word/endnotes.xml".split()
_CHARACTERS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A text box is stored twice; "Fallback" is the copy for old programs.
_LEFT_OUT = ("{*}del", "{*}moveFrom", "{*}Fallback", "{*}rt")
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
        settings.check_limit("max_source_bytes", sum(part.file_size for part in parts))
        styles = _small_part(archive, "word/styles.xml", allowance).iterfind("{*}style")
        struck = {_attribute(style, "styleId") for style in styles if _is_struck(style, set())}
        trees = (_tree(archive, part, allowance) for part in parts)
        text = prose(piece for tree in trees for piece in _pieces(tree, struck))
        if not text and any(name.startswith("word/media/") for name in archive.namelist()):
            raise Unreadable("scanned", "It holds only pictures. Run OCR on it first.")
        core = _small_part(archive, "docProps/core.xml", allowance)
    # python-docx leaves the date of its own template on every document.
    is_templates = core.findtext("{*}created", "").startswith("2013-12-23T23:15")
    created = "" if is_templates else core.findtext("{*}created", "")
    return described(Document(path, text), [core.findtext("{*}title", "")], [created])


def _tree(archive: zipfile.ZipFile, part: zipfile.ZipInfo, allowance: Allowance) -> etree._Element:
    parser = etree.XMLParser(resolve_entities=False)
    return etree.parse(open_member(archive, part, allowance), parser).getroot()


def _small_part(archive: zipfile.ZipFile, name: str, allowance: Allowance) -> etree._Element:
    """Empty if it is absent or broken, which must not cost the text."""
    with suppress(KeyError, etree.XMLSyntaxError):
        if (part := archive.getinfo(name)).file_size <= allowance.settings.max_source_bytes:
            return _tree(archive, part, allowance)
    return etree.Element("absent")


def _pieces(part: etree._Element, struck_styles: set[str]) -> Iterator[str]:
    """Text boxes come last, as they sit inside sentences."""
    etree.strip_elements(part, *_LEFT_OUT)
    boxes = list(part.iter("{*}txbxContent"))
    for box in boxes:
        box.getparent().remove(box)
    for block in (part, *boxes):
        for table in [t for t in block.iter("{*}tbl") if t.find(".//{*}tbl") is None]:
            _spell_out(table, struck_styles)
        yield from _runs(block, struck_styles)


def _runs(block: etree._Element, struck_styles: set[str]) -> Iterator[str]:
    for _, element in etree.iterwalk(block, tag=("{*}p", "{*}r")):
        if etree.QName(element).localname == "p":
            yield BREAK
            continue
        struck = _is_struck(element, struck_styles)
        for child in element.iterchildren("{*}*"):
            name = etree.QName(child).localname
            text = child.text or "" if name == "t" else _CHARACTERS.get(name, "")
            yield text if not struck or text.isspace() else ""


def _spell_out(table: etree._Element, struck_styles: set[str]) -> None:
    """Replace a table that has a header with a paragraph for each of its rows."""
    rows = [list(_cells(row, struck_styles)) for row in table.iter("{*}tr")]
    if rows and names_columns([cell.text for cell in rows[0]]):
        rows[0] = [replace(cell, is_header=True) for cell in rows[0]]
    if paragraphs := row_paragraphs(rows):
        table.clear()
        for paragraph in paragraphs:
            run = etree.SubElement(etree.SubElement(table, "p"), "r")
            etree.SubElement(run, "t").text = paragraph


def _cells(row: etree._Element, struck_styles: set[str]) -> Iterator[Cell]:
    # A `cnfStyle` that starts with 1 is a row that the table's style draws as its header.
    marked = _is_on(row, "trPr", "tblHeader") or (_value(row, "trPr", "cnfStyle") or "")[:1] == "1"
    if (skipped := _value(row, "trPr", "gridBefore") or "0") != "0":
        yield Cell("", columns=span(skipped))
    for cell in row.iter("{*}tc"):
        runs = (run for run in cell.iter("{*}r") if run.findtext("{*}t", "").strip())
        yield Cell(
            prose(_runs(cell, struck_styles)),
            marked or all(_is_on(run, "rPr", "b") for run in runs),
            span(_value(cell, "tcPr", "gridSpan") or ""),
            continues=_value(cell, "tcPr", "vMerge") in ("", "continue"),
        )


def _value(element: etree._Element, properties: str, name: str) -> str | None:
    found = element.find(f"{{*}}{properties}/{{*}}{name}")
    return None if found is None else _attribute(found, "val")


def _is_on(element: etree._Element, properties: str, name: str) -> bool:
    return _value(element, properties, name) not in (None, *_OFF)


def _is_struck(element: etree._Element, struck_styles: set[str]) -> bool:
    """Of a run or a style. A run's own setting overrides its style and its paragraph's."""
    styles = element.findall("{*}rPr/{*}rStyle")
    for paragraph in islice(element.iterancestors("{*}p"), 1):
        styles += paragraph.findall("{*}pPr/{*}pStyle")
    strikes = {"strike": any(_attribute(style, "val") in struck_styles for style in styles)}
    for name in _STRIKES:
        for own in element.iterfind(f"{{*}}rPr/{{*}}{name}"):
            strikes[name] = _attribute(own, "val") not in _OFF
    return any(strikes.values())


def _attribute(element: etree._Element, name: str) -> str:
    """Strict and transitional files differ only in namespace."""
    return next((value for key, value in element.items() if key.rpartition("}")[2] == name), "")
