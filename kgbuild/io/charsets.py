"""Which encoding bytes have. benchmarks/encodings.py measures each choice made here."""

import codecs
import re

import webencodings

_MARKS = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",  # it starts as UTF-16's does
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_LONG_ASCII = re.compile(rb"([\0-\x7f]{12})[\0-\x7f]+([\0-\x7f]{12})")
# A few characters fit many encodings about as well, and Windows-1252 is by far the commonest.
_LEAST_CONFIDENCE, _LEAST_LEAD = 0.035, 1.1


def marked_as(data: bytes) -> str | None:
    """The encoding that its byte-order mark names."""
    return next((name for mark, name in _MARKS.items() if data.startswith(mark)), None)


def encoding_of(data: bytes, declared: str | None = None) -> str | None:
    """`declared` yields to UTF-8, because a page that is saved again keeps its old declaration."""
    if marked := marked_as(data):
        return marked
    known = webencodings.lookup(declared or "")
    name = known.codec_info.name if known else "utf-8"
    if name.startswith("utf-16") and b"\0" in data or name == "iso2022_jp" and data.isascii():
        return name  # these can pass for UTF-8
    if is_utf8(data):
        return "utf-8"
    return _detected(data) if name.startswith(("utf", "replacement", "x-")) else name


def is_utf8(data: bytes) -> bool:
    """Whether it is UTF-8 but for stray bytes, one of which makes every detector rule that out."""
    text = data.decode("utf-8", "replace")
    stray = text.count("\ufffd") - data.count("\ufffd".encode())
    return not stray or 2 * stray <= len(text) - len(text.encode("ascii", "ignore"))


def _detected(data: bytes) -> str | None:
    import chardet

    # Pages of English would outvote the few names that show the encoding.
    sample = _LONG_ASCII.sub(rb"\1 \2", data)
    guesses = chardet.detect_all(
        sample, True, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )
    best = guesses[0]
    western = next((g["confidence"] for g in guesses if g["encoding"] == "Windows-1252"), 0)
    is_clear = best["confidence"] > max(_LEAST_CONFIDENCE, _LEAST_LEAD * western)
    return best["encoding"] if is_clear else "cp1252"
