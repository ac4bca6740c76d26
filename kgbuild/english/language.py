"""Whether a text is plainly in another language than the model's."""

import re

_WORD = re.compile(r"[^\W\d_]+")
_ENGLISH = frozenset(
    "the of and to is was that for with by from at it he she his her they are were has have had "
    "which this not be been its but who you their would".split()
)
# Frequent in other languages written in Latin letters, and not English words.
_OTHER = frozenset(
    "le la les des du une est et dans qui que pour sur avec au aux il elle à été "
    "der das und ist nicht ein eine mit von zu auf für im dem den wurde sich "
    "el los las del por una es y en se fue su de di che della è per nel "
    "não uma em da os com foi é het een van niet zijn op voor "
    "och att är som på av og er af til ikke się nie jest na w z že je "
    "ja oli että ve bir için bu yang dan ini dari și în este az egy és của và là".split()
)
_IN_NAMES = frozenset("de la le du des del della di da van von der den zu el y".split())
_SAMPLE = 1_500  # characters, from each of the start, the middle and the end


def looks_foreign(text: str, language: str) -> bool:
    """False for what is too short or too mixed to tell, such as a list of names."""
    if language != "en":
        return False
    if len(text) > 3 * _SAMPLE:
        middle = len(text) // 2
        text = f"{text[:_SAMPLE]} {text[middle : middle + _SAMPLE]} {text[-_SAMPLE:]}"
    words = _WORD.findall(text)
    english = sum(word.lower() in _ENGLISH for word in words)
    if english > 0.04 * len(words):  # English prose has about a quarter
        return False
    letters = "".join(words)
    beyond_latin = sum(letter > "\u024f" for letter in letters)
    if beyond_latin >= max(10, len(letters) / 2):
        return True
    other = [word for word in words if word in _OTHER]  # lower case only: not "Los Angeles"
    if len(set(other) - _IN_NAMES) >= 2 and len(other) >= 0.12 * len(words):
        return True
    lower = [word for word in words if word.islower()]
    accented = sum(not word.isascii() for word in lower)
    return len(lower) >= 12 and accented >= 0.2 * len(lower)
