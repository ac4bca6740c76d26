"""Extracted text, gathered block by block."""

import re
from collections.abc import Iterable

BREAK = "\0"  # ends a block; neither HTML's parser nor XML lets it through

_SPACES = re.compile(r"[ \t\r\f]{2,}|[\t\r\f]")
_INVISIBLE = re.compile("[\u00ad\u200b\ufeff]")  # hints for line breaking, even inside names


def prose(pieces: Iterable[str]) -> str:
    """Blocks with a blank line between them, so that a heading never runs into a sentence."""
    text = _SPACES.sub(" ", _INVISIBLE.sub("", "".join(pieces)))
    blocks = text.replace(" \n", "\n").replace("\n ", "\n").split(BREAK)
    return "\n\n".join(filter(None, map(str.strip, blocks)))
