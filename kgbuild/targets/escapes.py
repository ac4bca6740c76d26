"""JSON on one line. A JSON string is also a string of Turtle and of N-Triples."""

import json
import re

_ENCODER = json.JSONEncoder(ensure_ascii=False)
# Legal in JSON, but some readers end a line at the first three, and XML cannot hold the others.
_AWKWARD = re.compile("[\x85\u2028\u2029\ufffe\uffff]")


def to_json(value: object) -> str:
    text = _ENCODER.encode(value)
    return text if text.isascii() else _AWKWARD.sub(lambda c: f"\\u{ord(c[0]):04x}", text)
