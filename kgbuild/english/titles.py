"""Which lines are a title, and which only stand in for one."""

import re

# What programs write where the author gave no title.
PLACEHOLDER_TITLE = re.compile(
    r"microsoft (?:word|powerpoint|excel) - .*|.*\.(?:docx?|rtf|odt|pdf|dvi|tex|indd|qxd|pptx?|"
    r"xlsx?|txt|html?)|[(\[]?(?:untitled(?: document| page)?|(?:word )?document|anonymous|unknown|"
    r"unspecified|none|null|nan|n/a|no (?:title|subject)|title|slide|powerpoint presentation)"
    r"[ -]?\d*[)\]]?|\W*",
    re.I,
)
PAGE_NUMBER = re.compile(r"(?:page )?[-– ]*\d{1,4}(?: ?(?:of|/) ?\d+)?[-– ]*", re.I)
_FIRST_LINE = re.compile(r"\s*+([^\r\n]{1,120})(?>\r\n|\r|\n)(?:[ \t]*|[=-]{3,} *)[\r\n]\s*\S")
_ENDS_AS_PROSE = re.compile(r"(?:[,;:]|(?<!Inc|Ltd)(?<!Corp)(?<!\bCo)(?<![. ][A-Z])\.[\"”]?)$")


def first_line(text: str) -> str:
    """A plain text's title: a short line, not a sentence, that stands apart from what follows."""
    match = _FIRST_LINE.match(text)
    return match[1] if match and not _ENDS_AS_PROSE.search(match[1].rstrip()) else ""
