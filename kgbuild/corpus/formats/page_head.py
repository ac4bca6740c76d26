"""What an HTML page says of itself: in its title, meta tags, JSON-LD and style sheets."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from html import unescape
from typing import Any
from urllib.parse import urljoin

STRUCK = re.compile(r"text-decoration(?:-line)?\s*:[^;]*line-through", re.I)
# Most trusted first. A site's name often pads <title>.
_TITLES = "og:title ld:headline citation_title dc.title twitter:title title h1".split()
_DATES = (
    "article:published_time ld:datepublished datepublished citation_publication_date citation_date "
    "dcterms.issued dc.date.issued dcterms.date dc.date pubdate publishdate publish-date date "
    "time:published"
).split()
_URLS = "canonical og:url".split()
_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_PUBLISHED = re.compile(r"publish|pubdate|posted|(?:entry|post|article)[-_]*date", re.I)
_ONE_CLASS = re.compile(r"\s*(?:span|p)?\.([\w-]+)\s*")


class PageHead:
    """Is shown every event of the parser, also those of hidden elements."""

    def __init__(self) -> None:
        self.struck_classes = {"line-through"}
        self.heading = ""  # the first, of any level
        self._found: dict[str, str] = {}
        self._times: set[str] = set()
        self._open: str | None = None
        self._pieces: list[str] = []

    def start(self, tag: str, attributes: Mapping[str, str], hidden: bool) -> None:
        get = attributes.get
        if tag == "meta":
            for name in filter(None, (get("property"), get("name"), get("itemprop"))):
                self._keep(name.lower(), get("content"))
        elif tag == "link" and get("rel", "").lower() == "canonical":
            self._keep("canonical", get("href"))
        elif tag == "time" and not hidden and (time := get("datetime")):
            self._times.add(time)
            if _PUBLISHED.search(" ".join([*attributes, get("class", ""), get("itemprop", "")])):
                self._keep("time:published", time)
        elif tag == "br" and self._open:
            self._pieces.append(" ")
        elif not self._open and (
            tag == "style"
            or (tag == "script" and "ld+json" in get("type", ""))
            or (not hidden and (tag == "title" or tag in _HEADINGS))
        ):
            self._open = tag

    def data(self, text: str, hidden: bool) -> None:
        if self._open and not (hidden and self._open in _HEADINGS):
            self._pieces.append(text)

    def end(self, tag: str) -> None:
        if tag != self._open:
            return
        text, self._open, self._pieces = "".join(self._pieces), None, []
        if tag == "script":
            with suppress(ValueError, RecursionError):
                self._read_linked_data(json.loads(text, strict=False))
        elif tag == "style":
            self.struck_classes.update(_struck_classes(text))
        else:
            self._keep(tag, text)
            self.heading = self.heading or text * (tag in _HEADINGS)

    def titles(self) -> list[str]:
        return self._values(_TITLES)

    def dates(self) -> list[str]:
        """Of several unmarked <time> elements, none is known to be the page's own."""
        return [*self._values(_DATES), *(self._times if len(self._times) == 1 else ())]

    def urls(self, base: str) -> Iterator[str]:
        for url in self._values(_URLS):
            with suppress(ValueError):
                yield urljoin(base, url.strip())

    def _values(self, names: list[str]) -> list[str]:
        return [self._found[name] for name in names if name in self._found]

    def _keep(self, name: str, value: object) -> None:
        if isinstance(value, str) and value.strip():
            self._found.setdefault(name, value)

    def _read_linked_data(self, node: Any) -> None:
        if isinstance(node, list):
            for item in node:
                self._read_linked_data(item)
        elif isinstance(node, dict):
            headline = node.get("headline")
            self._keep("ld:headline", isinstance(headline, str) and unescape(headline))
            self._keep("ld:datepublished", node.get("datePublished"))
            self._read_linked_data([node.get("@graph"), node.get("mainEntity")])


def _struck_classes(sheet: str) -> Iterator[str]:
    """Google Docs, for one, strikes text out with a class."""
    for rule in sheet.split("}") if "line-through" in sheet else ():
        selectors, _, declarations = rule.rpartition("{")
        if STRUCK.search(declarations):
            matches = map(_ONE_CLASS.fullmatch, selectors.split(","))
            yield from (match[1].lower() for match in matches if match)
