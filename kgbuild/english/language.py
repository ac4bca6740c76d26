"""Whether a text is plainly in another language than the model's."""

from functools import cache
from typing import Any

_SAMPLE = 500  # characters, from each of the start, the middle and the end
_LONG_SAMPLE = 20_000
_SURE = 0.8  # a list of Portuguese names gets 0.6, and one Russian sentence 0.85
_ENGLISH = frozenset("the and with that from by she his which were has its born they".split())
_PLAINLY = 0.05  # of the words; English prose has about 0.12


def looks_foreign(text: str, language: str) -> bool:
    """False for what is too short or too mixed to tell, such as a list of names."""
    if language != "en":
        return False
    sample = text
    if len(text) > 3 * _SAMPLE:
        middle = len(text) // 2
        sample = f"{text[:_SAMPLE]} {text[middle : middle + _SAMPLE]} {text[-_SAMPLE:]}"
    if _is_plainly_english(sample) or _is_plainly_english(text[:_LONG_SAMPLE]):
        return False  # which spares most runs half a second, in loading the identifier
    found, confidence = _identifier().classify(sample)
    return found != language and confidence >= _SURE


def _is_plainly_english(text: str) -> bool:
    words = text.lower().split()
    return sum(word in _ENGLISH for word in words) >= _PLAINLY * len(words)


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
