"""Rejoins tokenised text as people type it."""

import re
from collections.abc import Sequence

_JOINS_LEFT = re.compile(r"[.,;:!?%)\]}”’…]+|['’](?:s|re|ve|ll|d|m)|n['’]t", re.IGNORECASE)
_JOINS_RIGHT = frozenset("([{“‘$£€#")
_JOINS_BOTH = frozenset("-/")


def rejoin(tokens: Sequence[str]) -> tuple[str, list[tuple[int, int]]]:
    """The text, and each token's span in it."""
    text = ""
    spans = []
    glued = True
    open_quotes: set[str] = set()
    for index, token in enumerate(tokens):
        opens = closes = False
        if token in ('"', "'"):
            possessive = token == "'" and text.endswith("s")
            closes = token in open_quotes or possessive
            opens = not closes
            open_quotes = open_quotes | {token} if opens else open_quotes - {token}
        range_dash = token == "–" and index > 0 and tokens[index - 1].isdigit()
        both = token in _JOINS_BOTH or (
            range_dash and "".join(tokens[index + 1 : index + 2]).isdigit()
        )
        if not (glued or closes or both or _JOINS_LEFT.fullmatch(token)):
            text += " "
        spans.append((len(text), len(text) + len(token)))
        text += token
        glued = opens or both or token in _JOINS_RIGHT
    return text, spans
