"""A document's title, date and URL, from whatever its file offers as such."""

import re
from collections.abc import Iterable
from dataclasses import replace

from kgbuild.english.document_dates import iso_date
from kgbuild.english.titles import PLACEHOLDER_TITLE
from kgbuild.records.documents import Document

_LONGEST_TITLE, _LONGEST_URL = 300, 2_000
_WEB_ADDRESS = re.compile(r"(https?://)(?:[^/?#]*@)?([^\s/?#@]+(?:[/?#].*)?)", re.I)


def described(
    document: Document,
    titles: Iterable[str] = (),
    dates: Iterable[str] = (),
    urls: Iterable[str] = (),
    day_first: bool | None = None,
) -> Document:
    """The document, with the first usable value of each kind."""
    return replace(
        document,
        title=next(filter(None, map(_title, titles)), None),
        date=next(filter(None, (iso_date(written, day_first) for written in dates)), None),
        url=next(filter(None, map(_url, urls)), None),
    )


def _title(written: str) -> str | None:
    title = " ".join(written[: 10 * _LONGEST_TITLE].replace("\0", "").split())
    if PLACEHOLDER_TITLE.fullmatch(title):
        return None
    return title if len(title) <= _LONGEST_TITLE else title[: _LONGEST_TITLE - 1].rstrip() + "…"


def _url(written: str) -> str | None:
    """Only a web address, since people will click it, and without its login."""
    match = _WEB_ADDRESS.fullmatch(written.strip()) if len(written) <= _LONGEST_URL else None
    return match[1] + re.sub(r"\s", "%20", match[2]) if match else None
