"""Bytes to text."""

import math

from charset_normalizer import CharsetMatch, from_bytes

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def decode(data: bytes) -> CharsetMatch | None:
    """`str` of the result is the text, in the first of the encodings that the bytes are valid in.

    Judged by how tidy the text looks, good UTF-8 that is full of symbols can lose to Windows-1252.
    """
    matches = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=_ENCODINGS,
        preemptive_behaviour=False,
    )
    return min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
