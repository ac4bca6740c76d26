"""The prose of Markdown, and what its front matter says of it."""

import re
import tomllib

import pyromark
import yaml
from pyromark import Options

from kgbuild.corpus.formats.markup import drop_hidden, parse, spell_out_tables, text_of
from kgbuild.corpus.provenance import described
from kgbuild.corpus.settings import ReadSettings
from kgbuild.english.headings import FRONT_MATTER_DATES, FRONT_MATTER_URLS
from kgbuild.records.documents import Document

_FRONT_MATTER = re.compile(
    r"(---|\+\+\+)[ \t]*\n(?=(?:#.*\n)*[\w\"-]+ *[:=])((?s:.*?))\n(?:\1|\.\.\.)[ \t]*(?:\n|$)"
)
_OPTIONS = (
    Options.ENABLE_TABLES
    | Options.ENABLE_FOOTNOTES
    | Options.ENABLE_STRIKETHROUGH
    | Options.ENABLE_TASKLISTS
    | Options.ENABLE_WIKILINKS
    | Options.ENABLE_GFM
)


def markdown_document(path: str, source: str, settings: ReadSettings) -> Document:
    source, keys = re.sub(r"\r\n?", "\n", source), {}
    if front_matter := _FRONT_MATTER.match(source):
        keys = _front_matter(front_matter[2], is_toml=front_matter[1] == "+++")
        source = source[front_matter.end() :]
    root = drop_hidden(parse(pyromark.html(source, options=_OPTIONS), settings))
    headings = filter(None, map(text_of, root.iter("h1", "h2", "h3", "h4", "h5", "h6")))
    return described(
        Document(path, text_of(spell_out_tables(root))),
        [keys.get("title", ""), next(headings, "")],
        (keys.get(key, "") for key in FRONT_MATTER_DATES),
        (keys.get(key, "") for key in FRONT_MATTER_URLS),
    )


def _front_matter(source: str, is_toml: bool) -> dict[str, str]:
    try:
        # This loader builds only strings, lists and maps.
        keys = tomllib.loads(source) if is_toml else yaml.load(source, yaml.BaseLoader)
    except (ValueError, RecursionError, yaml.YAMLError):
        # People leave a title with a colon unquoted.
        keys = {k: v.strip("\"' ") for k, v in re.findall(r"^(\w+) *[:=](.*)", source, re.M)}
    pairs = keys.items() if isinstance(keys, dict) else ()
    return {key.lower(): str(value) for key, value in pairs if not isinstance(value, list | dict)}
