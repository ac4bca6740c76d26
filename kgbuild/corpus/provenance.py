"""A document's title, date and URL, from whatever its file offers as such."""

import re
from collections.abc import Iterable
from dataclasses import replace

from kgbuild.corpus.dates import iso_date
from kgbuild.records.documents import Document

_LONGEST_TITLE, _LONGEST_URL = 300, 2_000
# What programs write where the author gave no title.
_PLACEHOLDER = re.compile(
    r"microsoft (?:word|powerpoint|excel) - .*|.*\.(?:docx?|rtf|odt|pdf|dvi|tex|indd|qxd|pptx?|"
    r"xlsx?|txt|html?)|[(\[]?(?:untitled(?: document| page)?|(?:word )?document|anonymous|unknown|"
    r"unspecified|none|null|nan|n/a|no (?:title|subject)|title|slide|powerpoint presentation)"
    r"[ -]?\d*[)\]]?|\W*",
    re.I,
)
_WEB_ADDRESS = re.compile(r"(https?://)(?:[^/?#]*@)?([^\s/?#@]+(?:[/?#].*)?)", re.I)
_FIRST_LINE = re.compile(r"\s*+([^\r\n]{1,120})(?>\r\n|\r|\n)(?:[ \t]*|[=-]{3,} *)[\r\n]\s*\S")
_ENDS_AS_PROSE = re.compile(r"(?:[,;:]|(?<!Inc|Ltd)(?<!Corp)(?<!\bCo)(?<![. ][A-Z])\.[\"”]?)$")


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


def first_line(text: str) -> str:
    """A plain text's title: a short line, not a sentence, that stands apart from what follows."""
    match = _FIRST_LINE.match(text)
    return match[1] if match and not _ENDS_AS_PROSE.search(match[1].rstrip()) else ""


def _title(written: str) -> str | None:
    title = " ".join(written[: 10 * _LONGEST_TITLE].replace("\0", "").split())
    if _PLACEHOLDER.fullmatch(title):
        return None
    return title if len(title) <= _LONGEST_TITLE else title[: _LONGEST_TITLE - 1].rstrip() + "…"


def _url(written: str) -> str | None:
    """Only a web address, since people will click it, and without its login."""
    match = _WEB_ADDRESS.fullmatch(written.strip()) if len(written) <= _LONGEST_URL else None
    return match[1] + re.sub(r"\s", "%20", match[2]) if match else None
