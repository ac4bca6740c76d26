"""The key under which a name is looked up, and when its letter case matters."""

import re
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

from kgbuild.english.names import normalise, tidy

_UNSPACED = "\u3041-\u30ff\u3400-\u9fff\uf900-\ufaff"  # Chinese and Japanese: a token a character
UNSPACED = re.compile(f"[{_UNSPACED}]")
# Full stops, hyphens and spaces only separate, so "IL-6" is "IL 6" and "St. Ives" is "St Ives".
TOKEN = re.compile(
    rf"(?:[A-Za-z]\.){{2,}}|(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u00ad])+|[^\s.\-‐‑–—\u200b\ufeff]"
)
SHORT_NAME = 3
_LONGEST_SYMBOL = 5
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_FUNCTION_WORDS = frozenset(
    "a all an and any are as at be but by can do for from had has have he her him his i if in is "
    "it its me my no not of on one or our out she so that the their them there they this to up us "
    "was we were what when who will with you your".split()
)


@lru_cache(maxsize=65_536)
def fold(token: str) -> str:
    plain = unicodedata.normalize("NFKC", tidy(token)).casefold()
    return plain.replace(".", "").replace("’", "'")


def key_of(name: str) -> str:
    return " ".join(map(fold, TOKEN.findall(name))).removeprefix("the ")


def keys_of(name: str) -> tuple[str, ...]:
    """The name's own key, then that of its normal form, which has no "Inc.", if it differs."""
    key = key_of(name)
    if " " not in key or (short := normalise(name)) == key:
        return (key,)
    return tuple(dict.fromkeys([key, key_of(short)]))


def letters(name: str) -> str:
    """A name with its case kept, and nothing else that `key_of` ignores."""
    name = re.sub(r"^[Tt]he ", "", unicodedata.normalize("NFKC", tidy(name)))
    return "".join(TOKEN.findall(name)).replace(".", "").replace("’", "'")


def is_symbol(name: str) -> bool:
    """A short code such as TP53, Tp53, p53 or WHO, which is another name in another case."""
    code = letters(name)
    if not code.isascii() or " " in name.strip():
        return False
    if any(map(str.isdigit, code)):
        return len(code) <= 2 * _LONGEST_SYMBOL
    return len(code) <= _LONGEST_SYMBOL and not code[1:].islower()


def words_of(name: str) -> str:
    """Equal for "placeOfBirth", "PLACE_OF_BIRTH" and "place of birth"."""
    return " ".join(re.findall(r"[^\W_]+", _HUMP.sub(" ", name))).casefold()


@lru_cache(maxsize=65_536)
def variant_key(name: str) -> str | None:
    """Equal for names that differ in case alone. None where case may matter: Tp53, Bill."""
    words = unicodedata.normalize("NFKC", name).replace("’", "'").replace("_", " ").split()
    key = " ".join(word if any(map(str.isdigit, word)) else word.casefold() for word in words)
    if len(words) == 1 and (len(key) <= SHORT_NAME or is_symbol(name) or is_common(key)):
        return None
    return key


def is_common(word: str) -> bool:
    """Whether a folded word is everyday English."""
    return word in common_words()


def is_function_word(word: str) -> bool:
    return word in _FUNCTION_WORDS


@cache
def common_words() -> frozenset[str]:
    lines = files(__package__).joinpath("common_words.txt").read_text("utf-8").splitlines()
    return _FUNCTION_WORDS.union(*(line.split() for line in lines if not line.startswith("#")))
