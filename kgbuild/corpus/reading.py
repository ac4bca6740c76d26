"""From one stored file to its documents, whatever its format."""

import errno
import io
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from kgbuild.corpus.formats.delimited import delimited_records
from kgbuild.corpus.formats.json_records import json_records
from kgbuild.corpus.formats.mail import mail_document, mailbox_documents
from kgbuild.corpus.formats.markdown import markdown_document
from kgbuild.corpus.formats.parquet import parquet_records
from kgbuild.corpus.formats.web_page import declared_charset, page_document
from kgbuild.corpus.formats.word import docx_document
from kgbuild.corpus.listing import File
from kgbuild.corpus.provenance import described
from kgbuild.corpus.records import documents_of
from kgbuild.corpus.settings import ReadSettings
from kgbuild.corpus.unpacking import Allowance, Opener, decompressed, tar_members, zip_members
from kgbuild.english.titles import first_line
from kgbuild.errors import Unreadable, UsageError
from kgbuild.io.outputs import OUR_OUTPUT, kind_of_start
from kgbuild.io.stored_file import StoredFile
from kgbuild.io.text import SURROGATE, decode, read_lines, refuse_binary_start
from kgbuild.records.documents import Document, Skipped

READER_VERSION = 5  # raise it when the same file would give other documents

_KNOWN = "txt, md, html, pdf, docx, eml, mbox, jsonl, json, csv, tsv or parquet"
_SUFFIXES = frozenset(
    ".gz .bz2 .xz .zip .tar .tgz .txt .text .md .markdown .html .htm .xhtml .jsonl .ndjson .json "
    ".csv .tsv .parquet .pdf .docx .eml .mbox".split()
)
_CONTENT_TYPES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "text/plain": ".txt",
    "text/markdown": ".md",
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
    "application/json": ".json",
    "application/jsonl": ".jsonl",
    "application/x-ndjson": ".jsonl",
    "application/vnd.apache.parquet": ".parquet",
    "application/pdf": ".pdf",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "application/zip": ".zip",
    "message/rfc822": ".eml",
    "application/mbox": ".mbox",
}


def read_file(
    file: File, settings: ReadSettings, seen: set[str] | None = None
) -> Iterator[Document | Skipped]:
    """A file's documents, and a `Skipped` for each part of it that gives none.

    `seen` gains the fields of its records, if the settings name any optional ones.
    Raises OSError if storage fails, and UsageError if the fields of its records are unclear.
    """
    with StoredFile(file.url) as stored:
        allowance = Allowance(settings, stored, file)
        stream: io.BufferedReader = io.BufferedReader(stored, 1 << 16)
        name = file.path
        if PurePosixPath(name).suffix.lower() not in _SUFFIXES:
            name += _CONTENT_TYPES.get(stored.content_type, "")
        for item in _guarded(
            file.path, name, lambda: stream, allowance, 0, set() if seen is None else seen
        ):
            if stored.failure:  # a parser swallowed it, so the item may be only a part
                raise stored.failure
            if isinstance(item, Document) and item.id == file.path and not item.url:
                item = replace(item, url=stored.address or None)
            yield _checked(item, settings)


def _guarded(
    path: str, name: str, opener: Opener, allowance: Allowance, depth: int, seen: set[str]
) -> Iterator[Document | Skipped]:
    """Read the file at `path`, in the format that `name` ends in."""
    count = 0
    try:
        allowance.settings.check_limit("max_nesting", depth, "nested too deep")
        for item in _read(path, name, opener(), allowance, depth, seen):
            count += 1
            yield item
    except (UsageError, ImportError):
        raise
    except Exception as error:  # parsers raise all kinds on damaged files
        if allowance.stored.failure:
            raise allowance.stored.failure from None
        # A full disk has an error number. So has a seek to a damaged archive's wild offset.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        problem = _problem(error)
        rest = f"Reading stopped after {count:,} of its documents. " if count else ""
        yield Skipped(path, problem.reason, rest + problem.detail)
    else:
        if not count:
            yield Skipped(path, "empty", "It holds no text.")


def _problem(error: Exception) -> Unreadable:
    if isinstance(error, Unreadable):
        return error
    if isinstance(error, MemoryError):
        return Unreadable("too large", "It does not fit in memory. Split it.")
    cause = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
    return Unreadable("damaged", f"{cause}. Check that its extension is right, or save it again.")


def _read(
    path: str,
    name: str,
    stream: io.BufferedReader,
    allowance: Allowance,
    depth: int,
    seen: set[str],
) -> Iterator[Document | Skipped]:
    settings = allowance.settings
    name = name.lower()
    if name.endswith(".tgz"):
        name = name.removesuffix(".tgz") + ".tar.gz"
    suffix = PurePosixPath(name).suffix
    # What a web server says of a file does not hold for the files packed inside it.
    declared, address = (
        (None, "") if depth else (allowance.stored.charset, allowance.stored.address)
    )
    if not stream.peek(1):
        return
    file = allowance.file
    if (file.found_in or path != file.path) and kind_of_start(stream.peek(), [file.found_in]):
        raise Unreadable(OUR_OUTPUT, "")
    lines = read_lines(stream, settings.encoding, declared, settings.max_source_bytes)
    match suffix:
        case ".gz" | ".bz2" | ".xz":
            unpacked = decompressed(stream, suffix, allowance)
            inner = name.removesuffix(suffix)
            yield from _guarded(path, inner, lambda: unpacked, allowance, depth + 1, seen)
        case ".zip" | ".tar":
            members = zip_members if suffix == ".zip" else tar_members
            for member, opener in members(stream, allowance):
                yield from _guarded(f"{path}/{member}", member, opener, allowance, depth + 1, seen)
        case ".txt" | ".text" | "":
            text = _plain_text(stream, settings, declared)
            yield described(Document(path, text), [first_line(text)])
        case ".md" | ".markdown":
            yield markdown_document(path, _plain_text(stream, settings, declared), settings)
        case ".html" | ".htm" | ".xhtml":
            data = stream.read(settings.max_source_bytes + 1)
            settings.check_limit("max_source_bytes", len(data))
            source = decode(data, settings.encoding, declared or declared_charset(data))
            yield page_document(path, source, settings, address)
        case ".jsonl" | ".ndjson" | ".json":
            records = json_records(lines, settings, by_line=suffix != ".json")
            yield from documents_of(path, records, settings, seen)
        case ".csv" | ".tsv":
            records = delimited_records(lines, settings, tabs=suffix == ".tsv")
            yield from documents_of(path, records, settings, seen)
        case ".parquet":
            yield from documents_of(path, parquet_records(stream, allowance), settings, seen)
        case ".pdf":
            from kgbuild.corpus.formats.pdf import pdf_documents

            yield from pdf_documents(path, stream, settings)
        case ".docx":
            yield docx_document(path, stream, allowance)
        case ".eml":
            yield mail_document(path, stream, settings)
        case ".mbox":
            yield from mailbox_documents(path, stream, settings)
        case _:
            raise Unreadable("unknown type", f"{suffix} is not read. Save it as {_KNOWN}.")


def _plain_text(stream: io.BufferedReader, settings: ReadSettings, declared: str | None) -> str:
    """With its line ends untouched."""
    if not declared:
        refuse_binary_start(stream, settings.encoding)
    data = stream.read(4 * settings.max_document_chars + 8)  # four bytes a character at most
    settings.check_limit("max_document_chars", len(data) // 4 - 1)
    text = decode(data, settings.encoding, declared)
    settings.check_limit("max_document_chars", len(text))
    return text


def _checked(item: Document | Skipped, settings: ReadSettings) -> Document | Skipped:
    if isinstance(item, Skipped):
        return Skipped(_encodable(item.document), item.reason, _encodable(item.detail))
    name = _encodable(item.id)
    try:
        settings.check_limit("max_document_chars", len(item.text))
    except Unreadable as problem:
        return Skipped(name, problem.reason, problem.detail)
    if not item.text or item.text.isspace():
        return Skipped(name, "empty", "It holds no text.")
    fields = {key: _encodable(value) for key, value in item.fields.items()}
    title, url, subject = (v and _encodable(v) for v in (item.title, item.url, item.subject))
    text = _encodable(item.text)
    return replace(item, id=name, text=text, fields=fields, title=title, url=url, subject=subject)


def _encodable(text: str) -> str:
    """JSON can spell half an emoji, which UTF-8 cannot. The length stays the same."""
    return text if text.isascii() else SURROGATE.sub("\ufffd", text)
