"""A PDF's words and where they stand on each page."""

import re
import sys
from collections.abc import Iterator
from contextlib import closing
from typing import IO

import pypdfium2 as pdfium
from pypdfium2 import raw

from kgbuild.corpus.formats.pdf_layout import Line, paragraphs
from kgbuild.corpus.provenance import described
from kgbuild.corpus.settings import ReadSettings
from kgbuild.corpus.unpacking import seekable
from kgbuild.errors import Unreadable
from kgbuild.records.documents import Document, Skipped

_WORD = re.compile(r"[^\s\x02]+\x02?")  # PDFium gives 2 for a hyphen at a line's end
_PLAIN = str.maketrans(
    {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\x02": "-", "\0": None}
)
_CELL_GAP = 1.5  # in line heights; the spaces of justified text seldom pass 1
_OCR = "Run OCR on it first, for example with ocrmypdf."


def pdf_documents(
    path: str, stream: IO[bytes], settings: ReadSettings
) -> Iterator[Document | Skipped]:
    """The document, and a skip for its pages that are only pictures."""
    pages: list[list[Line]] = []
    scanned, size = [], 0
    with seekable(stream) as file, closing(_opened(file)) as pdf:
        title, created = _property(pdf, "Title"), _property(pdf, "CreationDate")
        for number, page in enumerate(pdf, 1):
            with closing(page), closing(page.get_textpage()) as characters:
                settings.check_limit("max_document_chars", size := size + characters.count_chars())
                pages.append(_lines(characters, page.get_cropbox()))
                has_words = any(c.isalpha() for line in pages[-1] for c in line.text)
                if not has_words and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                    scanned.append(number)
    if len(scanned) == len(pages) or scanned and not any(pages):
        raise Unreadable("scanned", f"Its pages are pictures, with no text. {_OCR}")
    text, starts = paragraphs(pages)
    yield described(Document(path, text, pages=starts), [title], [created.removeprefix("D:")[:8]])
    if scanned:
        listed = ", ".join(map(str, scanned[:20])) + "…" * (len(scanned) > 20)
        detail = f"These pages are pictures: {listed}. The rest was read. {_OCR}"
        yield Skipped(f"{path}#page={scanned[0]}", "scanned", detail)


def _opened(file: IO[bytes]) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(file)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable("encrypted", "Save a copy without its password.") from None
        raise


def _property(pdf: pdfium.PdfDocument, name: str) -> str:
    try:
        return str(pdf.get_metadata_value(name))
    except UnicodeError:  # a damaged title must not cost the text
        return ""


def _lines(characters: pdfium.PdfTextPage, box: tuple[float, ...]) -> list[Line]:
    """The runs of words that stand together. A wide gap, as between table cells, ends one."""
    # Asking for each character keeps its index, which the text of a whole range does not.
    handle = characters.raw
    codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(characters.count_chars()))
    text = "".join(chr(min(code, sys.maxunicode)) for code in codes)
    margin = (box[3] - box[1]) / 9
    lines: list[Line] = []
    done = 0
    for word in _WORD.finditer(text):
        left, bottom, _, top = characters.get_charbox(word.start(), loose=True)
        right = characters.get_charbox(word.end() - 1, loose=True)[2]
        spelling = word[0].translate(_PLAIN).encode("utf-16", "surrogatepass")
        spelled = spelling.decode("utf-16", "replace")
        same_line = done > 0 and not {"\n", "\x02"}.intersection(text[done - 1 : word.start()])
        if lines and left >= lines[-1].right - 1:  # PDFium also ends a line at a superscript
            same_line = same_line or abs(bottom - lines[-1].bottom) < lines[-1].height / 2
        done = word.end()
        if same_line and left - lines[-1].right < _CELL_GAP * (top - bottom):
            lines[-1].text += f" {spelled}"
            lines[-1].right = right
            continue
        in_margin = top < box[1] + margin or bottom > box[3] - margin
        lines.append(Line(spelled, left, right, bottom, top - bottom, right - left, in_margin))
        if same_line:
            lines[-1].is_cell = lines[-2].is_cell = True
    return lines
