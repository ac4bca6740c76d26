"""What a passage is about, and what it may name, at a glance and with no model."""

import re

from kgbuild.english.spelling import is_function_word

_WORD = re.compile(r"[^\W\d_]{2,}")
_STEM = 5  # letters; "audits", "audited" and "auditor" share as many
_NAME = re.compile(r"\b(?:[A-ZÀ-Þ][\w.&'’-]*(?: [A-ZÀ-Þ][\w.&'’-]*)*|we\b|our\b|s?he\b)")


def stems(text: str) -> set[str]:
    return {word[:_STEM] for word in _WORD.findall(text.lower()) if not is_function_word(word)}


def may_relate(text: str, to_value: bool) -> bool:
    """Whether there may be two names in it, or one and a date or a number."""
    if to_value:
        return bool(_NAME.search(text) and re.search(r"\d", text))
    first = _NAME.search(text)
    return bool(first and _NAME.search(text, first.end()))
