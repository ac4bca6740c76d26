"""The prose of HTML and Markdown."""

import re
from collections.abc import Mapping

from lxml import etree

from kgbuild.corpus.prose import Prose
from kgbuild.corpus.settings import ReadSettings
from kgbuild.corpus.unreadable import past_limit

_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details dialog div dl dt fieldset "
    "figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol "
    "p pre section summary table td th tr ul".split()
)
_NOT_PROSE = frozenset(
    "script style title nav noscript template svg iframe select textarea button annotation "
    "rt rp xml".split()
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
    r"(---|\+\+\+)[ \t]*\n(?=(?:#.*\n)*[\w\"-]+ *[:=])(?s:.*?)\n(?:\1|\.\.\.)[ \t]*(?:\n|$)"
)
_WRAPPED_AT_HYPHEN = re.compile(r"(?<=\w)-\n[ \t]*(?!and |or |to )(?=\w)")
_LINE_END = re.compile(r"\r\n?")


def html_text(source: str, settings: ReadSettings) -> str:
    # Events in place of a tree keep a page of millions of elements in little memory.
    parser = etree.HTMLParser(target=_Page(settings), huge_tree=True, encoding="utf-8")
    data = source.encode("utf-8", "replace") or b" "
    for start in range(0, len(data), 1 << 20):
        parser.feed(data[start : start + (1 << 20)])
    return parser.close()


def markdown_text(source: str, settings: ReadSettings) -> str:
    import pyromark
    from pyromark import Options

    source = _LINE_END.sub("\n", source)
    if front_matter := _FRONT_MATTER.match(source):
        source = source[front_matter.end() :]
    options = (
        Options.ENABLE_TABLES
        | Options.ENABLE_FOOTNOTES
        | Options.ENABLE_STRIKETHROUGH
        | Options.ENABLE_TASKLISTS
        | Options.ENABLE_WIKILINKS
        | Options.ENABLE_GFM
    )
    return html_text(pyromark.html(source, options=options), settings)


class _Page:
    """Receives the parser's events."""

    def __init__(self, settings: ReadSettings) -> None:
        self._settings = settings
        self._prose = Prose(settings)
        self._depth = self._sections = self._preformatted = 0
        self._hidden_at: int | None = None

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if self._depth >= self._settings.max_markup_depth:
            raise past_limit(self._settings, "max_markup_depth", "nested too deep")
        self._step(tag, 1)
        if self._hidden_at is None and self._hides(tag, attributes):
            self._hidden_at = self._depth
        if tag == "br" and self._hidden_at is None:
            self._prose.add("\n")

    def end(self, tag: str) -> None:
        if self._hidden_at == self._depth:
            self._hidden_at = None
        self._step(tag, -1)

    def data(self, text: str) -> None:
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
            or (tag == "sup" and "reference" in classes)
            or (tag == "code" and self._preformatted and _PROGRAM.search(classes))
        )
