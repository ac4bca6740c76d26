"""E-mail: one message in a file, or many in a mailbox."""

import codecs
import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from email import message_from_bytes, policy
from email.message import EmailMessage
from email.utils import parsedate_to_datetime

from kgbuild.corpus.formats.markup import html_text
from kgbuild.corpus.provenance import described
from kgbuild.corpus.settings import ReadSettings
from kgbuild.english.replies import FORWARD_MARK, is_forward, own_words
from kgbuild.errors import Unreadable
from kgbuild.io.text import decode
from kgbuild.records.documents import Document, Skipped

_SEPARATOR = re.compile(rb"From \S* .*\d:\d\d.*\d{4}")
_ESCAPED = re.compile(rb">+From ")
_LONGEST_SENDER = 300


def mail_document(path: str, stream: io.BufferedReader, settings: ReadSettings) -> Document:
    data = stream.read(settings.max_source_bytes + 1)
    settings.check_limit("max_source_bytes", len(data))
    return _document(path, _parsed(data), settings)


def mailbox_documents(
    path: str, stream: io.BufferedReader, settings: ReadSettings
) -> Iterator[Document | Skipped]:
    """Each is named for its Message-ID, or else its bytes, so deleting one renames no other."""
    for data in _messages(stream, settings.max_source_bytes):
        name = f"{path}#{hashlib.sha256(data.strip()).hexdigest()[:16]}"
        try:
            message = _parsed(data)
            if own := _raw_header(message, "message-id").strip("<> \t\r\n"):
                name = f"{path}#{own}"
            settings.check_limit("max_source_bytes", len(data))
            yield _document(name, message, settings)
        except Unreadable as problem:
            yield Skipped(name, problem.reason, problem.detail)
        except (ValueError, LookupError, AttributeError, RecursionError) as error:
            yield Skipped(name, "damaged", f"{type(error).__name__}. Export this message again.")


def _messages(stream: io.BufferedReader, most: int) -> Iterator[bytes]:
    """The standard library's `mailbox` wants a local file; this also streams from an archive."""
    message = bytearray()
    while line := stream.readline(most + 1):
        if _SEPARATOR.match(line[:200].removeprefix(codecs.BOM_UTF8)):
            if message.strip():
                yield bytes(message)
            message.clear()
        elif len(message) <= most:
            message += line[1:] if _ESCAPED.match(line) else line
    if message.strip():
        yield bytes(message)


def _parsed(data: bytes) -> EmailMessage:
    return message_from_bytes(data.removeprefix(codecs.BOM_UTF8).lstrip(), policy=policy.default)


def _raw_header(message: EmailMessage, name: str) -> str:
    """The library's own parsers raise on some malformed ids and dates."""
    return next((value for key, value in message.raw_items() if key.lower() == name), "")


def _document(name: str, message: EmailMessage, settings: ReadSettings) -> Document:
    subject = str(message.get("subject", ""))
    texts = _texts(message, is_forward(subject), settings)
    # Read as free text, a sender's name survives an address that is malformed.
    sender = policy.default.header_fetch_parse("comments", _raw_header(message, "from")).strip()
    fields = {"from": sender[:_LONGEST_SENDER]} if sender else {}
    document = Document(name, "\n\n".join(filter(None, texts)), fields)
    sent = _raw_header(message, "date")
    with suppress(ValueError, OverflowError):
        sent = parsedate_to_datetime(sent).date().isoformat()
    return described(document, [subject], [sent])


def _texts(part: EmailMessage, forwarded: bool, settings: ReadSettings) -> Iterator[str]:
    kind = part.get_content_type()
    inner: list[EmailMessage] = part.get_payload() if part.is_multipart() else []  # type: ignore[assignment]
    if kind == "multipart/alternative":
        # HTML comes last, and only it shows what is struck out.
        versions = (list(_texts(version, forwarded, settings)) for version in reversed(inner))
        yield from next(filter(any, versions), [])
    elif inner:
        for child in inner:
            yield from _texts(child, forwarded or kind == "message/rfc822", settings)
    elif kind in ("text/plain", "text/html") and not part.is_attachment():
        data: bytes = part.get_payload(decode=True)  # type: ignore[assignment]
        declared = part.get_content_charset()
        # A part's own charset is surer than a setting that is meant for the run's other files.
        text = decode(data, None if declared else settings.encoding, declared)
        if kind == "text/html":
            own = re.split("<blockquote", text, maxsplit=1, flags=re.I)[0]
            text = html_text(text, settings, quotes=forwarded or bool(FORWARD_MARK.search(own)))
        elif str(part.get_param("delsp")).lower() == "yes":
            text = re.sub(r" \r?\n(?!>)", "", text)
        yield own_words(text, forwarded)
