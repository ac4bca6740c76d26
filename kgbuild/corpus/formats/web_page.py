"""An HTML page's main text, and what its title, meta tags and JSON-LD say of it."""

import json
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from html import unescape
from typing import Any
from urllib.parse import urljoin

from lxml import etree
from lxml.html import HtmlElement

from kgbuild.corpus.formats.markup import drop_hidden, parse, spell_out_tables, text_of
from kgbuild.corpus.provenance import described
from kgbuild.corpus.settings import ReadSettings
from kgbuild.records.documents import Document

# Most trusted first. A site's name often pads <title>.
_TITLES = "og:title ld:headline citation_title dc.title twitter:title title h1".split()
_DATES = (
    "article:published_time ld:datePublished datepublished citation_publication_date citation_date "
    "dcterms.issued dc.date.issued dcterms.date dc.date pubdate publishdate publish-date date"
).split()
_URLS = ("link:canonical", "og:url")
_PUBLISHED = re.compile(r"publish|pubdate|posted|(?:entry|post|article)[-_]*date", re.I)
_CHARSET_TAG = re.compile(
    rb"<(?:meta\s[^<>]*charset|\?xml\s[^<>]*encoding)\s*=\s*[\"']?([\w.:-]+)", re.I
)
_SHORT_PAGE = 500  # characters; trafilatura runs the blocks of a shorter page together


def declared_charset(data: bytes) -> str | None:
    tag = _CHARSET_TAG.search(data, 0, 1 << 16)
    return tag[1].decode() if tag else None


def page_document(path: str, source: str, settings: ReadSettings, address: str) -> Document:
    """`address` is where the page was fetched from, or empty."""
    root = parse(source, settings)
    said = dict(reversed([pair for pair in _head_values(root) if pair[1].strip()]))  # first wins
    drop_hidden(root)
    said["h1"] = next(filter(None, map(text_of, root.iter("h1"))), "")
    times = root.xpath("//time[@datetime != '']")
    is_one_time = len({time.get("datetime") for time in times}) == 1
    dates = [said.get(name, "") for name in _DATES]
    for time in times:
        marks = " ".join([*time.attrib, time.get("class", ""), time.get("itemprop", "")])
        # Of several unmarked <time> elements, none is known to be the page's own.
        if is_one_time or _PUBLISHED.search(marks):
            dates.append(time.get("datetime"))
    urls: list[str] = []
    with suppress(ValueError):
        urls += (urljoin(address, said[name].strip()) for name in _URLS if name in said)
    # Tables first, as trafilatura keeps neither their spans nor their captions.
    document = Document(path, _main_text(spell_out_tables(root), settings))
    return described(document, (said.get(name, "") for name in _TITLES), dates, urls)


def _main_text(root: HtmlElement, settings: ReadSettings) -> str:
    if len(whole := text_of(root)) < _SHORT_PAGE:
        return whole
    with warnings.catch_warnings(action="ignore"):  # of SOCKS support, for its own downloads
        import trafilatura
    if not root.xpath("//main") and (body := root.find("body")) is not None:
        # Outside a marked container, trafilatura would keep no heading.
        body.tag = "div"
        body.attrib.clear()
        etree.SubElement(etree.SubElement(root, "body"), "main").append(body)
    etree.strip_tags(root, "time")  # or it would drop the dates inside sentences
    main = trafilatura.extract(
        root, output_format="html", favor_recall=True, include_comments=False
    )
    return text_of(drop_hidden(parse(main, settings))) if main else whole


def _head_values(root: HtmlElement) -> Iterator[tuple[str, str]]:
    for meta in root.iter("meta"):
        for name in filter(None, map(meta.get, ("property", "name", "itemprop"))):
            yield name.lower(), meta.get("content", "")
    for link in root.iter("link"):
        yield f"link:{link.get('rel', '').lower()}", link.get("href", "")
    for title in root.xpath("//title[not(ancestor::svg)]"):
        yield "title", title.text_content()
    for script in root.xpath("//script[contains(@type, 'ld+json')]/text()"):
        with suppress(ValueError, RecursionError):
            yield from _linked_data(json.loads(script, strict=False))


def _linked_data(node: Any) -> Iterator[tuple[str, str]]:
    if isinstance(node, dict):
        yield from ((f"ld:{k}", unescape(v)) for k, v in node.items() if isinstance(v, str))
        node = [node.get("@graph"), node.get("mainEntity")]
    for item in node if isinstance(node, list) else ():
        yield from _linked_data(item)
