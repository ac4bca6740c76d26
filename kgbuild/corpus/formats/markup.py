"""The prose of any HTML: a page, an e-mail, a record's field or what Markdown becomes."""

import re
from collections.abc import Iterator
from html import unescape
from html.entities import html5

from lxml import etree, html
from lxml.html import HtmlElement

from kgbuild.corpus.formats.prose import BREAK, prose
from kgbuild.corpus.formats.table_rows import Cell, row_paragraphs, span
from kgbuild.corpus.settings import ReadSettings
from kgbuild.english.hyphens import WRAPPED_AT_HYPHEN
from kgbuild.errors import Unreadable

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
_SECTIONS = "article main section blockquote figure".split()
_STRUCK = re.compile(r"text-decoration(?:-line)?\s*:[^;]*line-through", re.I)
_NO_DISPLAY = re.compile(r"display\s*:\s*none", re.I)
_BOLD = re.compile(r"font(?:-weight)?\s*:[^;]*\b(?:bold|[6-9]00\b)", re.I)
_ONE_CLASS = re.compile(r"\s*(?:span|p)?\.([\w-]+)\s*")
# Browsers read on after </html>, and a tree can hold no control character.
_UNPARSED = re.compile(
    r"</(?:body|html)\s*>|[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
    r"|&#0*(?:[1-8]|1[124-9]|2\d|3[01]);|&#x0*(?:[1-8bcef]|1[\da-f]);",
    re.I,
)
_UNSTORABLE = re.compile("[\ufffe\uffff]")  # a reference can put them in a tree; code cannot
_PROGRAM = re.compile(r"\blanguage-(?!te?xt\b|plain|markdown|md\b)")
_HAS_TAGS = re.compile(
    r"</(?:p|div|span|a|b|i|u|em|strong|li|td|h[1-6]|font|del|strike|body|blockquote)>"
    r"|<(?:br ?/?|p)>",
    re.I,
)
_HAS_BLOCKS = re.compile(r"<(?:p|div|br)[ />]", re.I)
_CHARACTER_REFERENCE = re.compile(r"&(?:#\d{1,7}|#x[\da-f]{1,6}|[a-z]{2,8});", re.I)


def parse(source: str, settings: ReadSettings) -> HtmlElement:
    parser = html.HTMLParser(
        huge_tree=True, encoding="utf-8", remove_comments=True, remove_pis=True
    )
    data = _UNPARSED.sub(" ", source).encode("utf-8", "replace")
    root = etree.fromstring(b"<html>" + data, parser)  # an empty source would give no tree
    depth = 0
    for event, _ in etree.iterwalk(root, ("start", "end")):
        depth += 1 if event == "start" else -1
        settings.check_limit("max_markup_depth", depth, "nested too deep")
    if parser.error_log.filter_from_fatals():
        raise Unreadable("nested too deep", "The parser gave up on it. Save it as plain text.")
    return root


def drop_hidden(root: HtmlElement) -> HtmlElement:
    """Remove what a reader does not see, what is struck out, and what is not prose."""
    sheets = "".join(style.text or "" for style in root.iter("style"))
    struck = {"line-through", *_struck_classes(sheets)}
    for element in [element for element in root.iter() if _is_hidden(element, struck)]:
        if element.tag in ("td", "th") and _is_displayed(element):  # it still takes up a column
            element.text, element[:] = None, []
            continue
        element.clear(keep_tail=True)
        element.tag = "div" if element.tag in _BLOCKS else "hidden"
    etree.strip_tags(root, "hidden")
    return root


def spell_out_tables(root: HtmlElement) -> HtmlElement:
    """Replace each table that has a header with a paragraph for each of its rows."""
    for table in root.xpath("//table[not(.//table or @role = 'presentation' or @role = 'none')]"):
        has_th = any(map(text_of, table.iter("th")))
        rows = [
            [_cell(cell, has_th) for cell in row.iterchildren("td", "th")]
            for row in table.iter("tr")
        ]
        captions = list(map(text_of, table.iterchildren("caption")))
        held = "".join([*captions, *(cell.text for row in rows for cell in row)])
        # In broken markup some text lies outside the cells, and would be lost.
        is_whole = len("".join(held.split())) == len("".join(text_of(table).split()))
        if is_whole and (paragraphs := row_paragraphs(rows)):
            table.tag, table.text, table[:] = "div", None, []
            for paragraph in [*captions, *paragraphs]:
                etree.SubElement(table, "p").text = _UNSTORABLE.sub(" ", paragraph)
    return root


def text_of(root: HtmlElement) -> str:
    return prose(_pieces(root))


def html_text(source: str, settings: ReadSettings, quotes: bool = True) -> str:
    """Without `quotes`, a line ">" stands for each block quotation, as in plain-text mail."""
    root = parse(source, settings)
    for quote in [] if quotes else list(root.iter("blockquote")):
        quote.clear(keep_tail=True)
        quote.text = ">"
    return text_of(spell_out_tables(drop_hidden(root)))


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


def _pieces(root: HtmlElement) -> Iterator[str]:
    preformatted = 0
    for event, element in etree.iterwalk(root, ("start", "end")):
        starts = event == "start"
        preformatted += (element.tag == "pre") * (1 if starts else -1)
        if element.tag in _BLOCKS:
            yield BREAK
        elif starts and element.tag == "br":
            yield "\n"
        text = element.text if starts else element is not root and element.tail
        text = WRAPPED_AT_HYPHEN.sub("-", text or "")
        yield text if preformatted else text.replace("\n", " ")


def _cell(cell: HtmlElement, has_th: bool) -> Cell:
    """Filings and word processors mark a header only by making it bold."""
    in_head = cell.getparent().getparent().tag == "thead"
    is_header = cell.tag == "th" or in_head or not has_th and _is_bold(cell)
    return Cell(
        text_of(cell), is_header, span(cell.get("colspan", "")), span(cell.get("rowspan", ""))
    )


def _is_bold(cell: HtmlElement) -> bool:
    parts = (e for e in cell.iter() if e.tag in ("b", "strong") or _BOLD.search(e.get("style", "")))
    bold = {text for part in parts for text in part.itertext()}
    return all(text in bold for text in cell.itertext() if text.strip())


def _is_displayed(element: HtmlElement) -> bool:
    return "hidden" not in element.attrib and not _NO_DISPLAY.search(element.get("style", ""))


def _is_hidden(element: HtmlElement, struck_classes: set[str]) -> bool:
    tag, get = element.tag, element.attrib.get
    if tag in _NOT_PROSE or tag == "footer" and not list(element.iterancestors(*_SECTIONS)):
        return True
    if not element.attrib or tag in _NEVER_HIDDEN:
        return False
    classes = get("class", "").lower()
    return bool(
        not _is_displayed(element)
        or get("role", "").lower() in _NOT_PROSE_ROLES
        or _NOT_PROSE_CLASSES.intersection([*classes.split(), get("id")])
        or _STRUCK.search(get("style", ""))
        or struck_classes.intersection(classes.split())
        or (tag == "sup" and "reference" in classes)
        or (tag == "code" and _PROGRAM.search(classes) and list(element.iterancestors("pre")))
    )


def _struck_classes(sheet: str) -> Iterator[str]:
    """Google Docs, for one, strikes text out with a class."""
    for rule in sheet.split("}") if "line-through" in sheet else ():
        selectors, _, declarations = rule.rpartition("{")
        if _STRUCK.search(declarations):
            matches = map(_ONE_CLASS.fullmatch, selectors.split(","))
            yield from (match[1].lower() for match in matches if match)
