"""The prose of HTML and Markdown."""

import re
import tomllib
from collections.abc import Mapping
from html import unescape
from html.entities import html5

from lxml import etree

from kgbuild.corpus.formats.page_head import STRUCK, PageHead
from kgbuild.corpus.formats.prose import Prose
from kgbuild.corpus.provenance import described
from kgbuild.corpus.settings import ReadSettings
from kgbuild.corpus.unreadable import past_limit
from kgbuild.records.documents import Document

_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol "
    "p pre section summary table td th tr ul".split()
)
_NOT_PROSE = frozenset(
    "script style title nav noscript template svg iframe select textarea button annotation "
    "rt rp xml del s strike".split()
)
_NOT_PROSE_ROLES = frozenset("navigation contentinfo search menu menubar doc-noteref".split())
_NOT_PROSE_CLASSES = frozenset(
    "nav navbar navigation navbox breadcrumb breadcrumbs skip-link headerlink mw-editsection "
    "footnote-reference footnote-definition-label".split()
)
# The parser leaves HTML5's empty elements open, so hiding one would hide what follows it.
_NEVER_HIDDEN = frozenset("html body main embed source track wbr".split())
_SECTIONS = frozenset("article main section blockquote figure".split())
_NO_DISPLAY = re.compile(r"display\s*:\s*none", re.I)
_PROGRAM = re.compile(r"\blanguage-(?!te?xt\b|plain|markdown|md\b)")
_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=(?:#.*\n)*[\w\"-]+ *[:=])((?s:.*?))\n(?:\1|\.\.\.)[ \t]*(?:\n|$)"
)
_WRAPPED_AT_HYPHEN = re.compile(r"(?<=\w)-\n[ \t]*(?!and |or |to )(?=\w)")
_LINE_END = re.compile(r"\r\n?")
_HAS_TAGS = re.compile(
    r"</(?:p|div|span|a|b|i|u|em|strong|li|td|h[1-6]|font|del|strike|body|blockquote)>"
    r"|<(?:br ?/?|p)>",
    re.I,
)
_HAS_BLOCKS = re.compile(r"<(?:p|div|br)[ />]", re.I)
_CHARACTER_REFERENCE = re.compile(r"&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,8});", re.I)


def html_document(path: str, source: str, settings: ReadSettings, address: str) -> Document:
    """`address` is where the page was fetched from, or empty."""
    page = _Page(settings)
    document = Document(path, _parse(source, page))
    return described(document, page.head.titles(), page.head.dates(), page.head.urls(address))


def html_text(source: str, settings: ReadSettings, quotes: bool = True) -> str:
    """Without `quotes`, a line ">" stands for each block quotation, as in plain-text mail."""
    return _parse(source, _Page(settings, quotes))


def without_markup(field: str, settings: ReadSettings) -> str:
    """A record's field, which feeds and content systems fill with HTML, as plain text."""
    if not _HAS_TAGS.search(field):
        return _CHARACTER_REFERENCE.sub(lambda match: _character(match[0]), field)
    if not _HAS_BLOCKS.search(field):  # its paragraphs are still those of plain text
        field = field.replace("\n", "<br>")
    return html_text(field, settings)


def _character(reference: str) -> str:
    """`unescape` alone would also find "&not" in "&notes;"."""
    return unescape(reference) if reference[1] == "#" or reference[1:] in html5 else reference


def markdown_document(path: str, source: str, settings: ReadSettings) -> Document:
    import pyromark
    from pyromark import Options

    source = _LINE_END.sub("\n", source)
    keys = {}
    if front_matter := _FRONT_MATTER.match(source):
        keys = _front_matter(front_matter[2], is_toml=front_matter[1] == "+++")
        source = source[front_matter.end() :]
    options = (
        Options.ENABLE_TABLES
        | Options.ENABLE_FOOTNOTES
        | Options.ENABLE_STRIKETHROUGH
        | Options.ENABLE_TASKLISTS
        | Options.ENABLE_WIKILINKS
        | Options.ENABLE_GFM
    )
    page = _Page(settings)
    document = Document(path, _parse(pyromark.html(source, options=options), page))
    return described(
        document,
        [keys.get("title", ""), page.head.heading],
        (keys.get(key, "") for key in "date published pubdate publishdate created".split()),
        (keys.get(key, "") for key in "url canonical_url canonical permalink link source".split()),
    )


def _front_matter(source: str, is_toml: bool) -> dict[str, str]:
    import yaml

    try:
        # This loader builds only strings, lists and maps.
        keys = tomllib.loads(source) if is_toml else yaml.load(source, yaml.BaseLoader)
    except (ValueError, RecursionError, yaml.YAMLError):
        # People leave a title with a colon unquoted.
        keys = {k: v.strip("\"' ") for k, v in re.findall(r"^(\w+) *[:=](.*)", source, re.M)}
    pairs = keys.items() if isinstance(keys, dict) else ()
    return {key.lower(): str(value) for key, value in pairs if not isinstance(value, list | dict)}


def _parse(source: str, page: "_Page") -> str:
    # Events in place of a tree keep a page of millions of elements in little memory.
    parser = etree.HTMLParser(target=page, huge_tree=True, encoding="utf-8")
    data = source.encode("utf-8", "replace") or b" "
    for start in range(0, len(data), 1 << 20):
        parser.feed(data[start : start + (1 << 20)])
    return parser.close()


class _Page:
    """Receives the parser's events."""

    def __init__(self, settings: ReadSettings, quotes: bool = True) -> None:
        self.head = PageHead()
        self._settings, self._quotes = settings, quotes
        self._prose = Prose(settings)
        self._depth = self._sections = self._preformatted = 0
        self._hidden_at: int | None = None

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._depth >= self._settings.max_markup_depth:
            raise past_limit(self._settings, "max_markup_depth", "nested too deep")
        self._step(tag, 1)
        self.head.start(tag, attributes, self._hidden_at is not None)
        if self._hidden_at is None and tag == "blockquote" and not self._quotes:
            self._prose.add(">")
            self._hidden_at = self._depth
        if self._hidden_at is None and self._hides(tag, attributes):
            self._hidden_at = self._depth
        if tag == "br" and self._hidden_at is None:
            self._prose.add("\n")

    def end(self, tag: str) -> None:
        self.head.end(tag)
        if self._hidden_at == self._depth:
            self._hidden_at = None
        self._step(tag, -1)

    def data(self, text: str) -> None:
        self.head.data(text, self._hidden_at is not None)
        if self._hidden_at is None:
            text = _WRAPPED_AT_HYPHEN.sub("-", text) if "-\n" in text else text
            self._prose.add(text if self._preformatted else text.replace("\n", " "))

    def close(self) -> str:
        return self._prose.text()

    def _step(self, tag: str, step: int) -> None:
        self._depth += step
        self._sections += step * (tag in _SECTIONS)
        self._preformatted += step * (tag == "pre")
        if tag in _BLOCKS and self._hidden_at is None:
            self._prose.end_block()

    def _hides(self, tag: str, attributes: Mapping[str, str]) -> bool:
        if tag in _NOT_PROSE or tag == "footer" and not self._sections:
            return True
        if not attributes or tag in _NEVER_HIDDEN:
            return False
        classes = attributes.get("class", "").lower()
        return bool(
            "hidden" in attributes
            or attributes.get("role", "").lower() in _NOT_PROSE_ROLES
            or _NOT_PROSE_CLASSES.intersection([*classes.split(), attributes.get("id")])
            or _NO_DISPLAY.search(attributes.get("style", ""))
            or STRUCK.search(attributes.get("style", ""))
            or self.head.struck_classes.intersection(classes.split())
            or (tag == "sup" and "reference" in classes)
            or (tag == "code" and self._preformatted and _PROGRAM.search(classes))
        )
