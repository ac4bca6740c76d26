"""Ids that say which company or person is meant, as tables, records and texts write them."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from kgbuild.english.spelling import words_of

TICKER, WIKIDATA = "ticker", "wikidata"
# Each register's headings and its Wikidata property, the surest first. A DOI or an accession
# number is not among them, as it names a document and not what that is about.
_HEADINGS = {
    "cik": "cik|cik str|central index key|p5531",
    "lei": "lei|legal entity identifier|p1278",
    WIKIDATA: "wikidata|qid",
    "duns": "duns|p2771",
    "orcid": "orcid|p496",
    "ror": "ror|p6782",
    "isni": "isni|p213",
    "viaf": "viaf|p214",
    "isin": "isin|p946",
    "cusip": "cusip",
    TICKER: "tickers?|(?:ticker |stock |trading )?symbols?|p249",
}
REGISTERS = tuple(_HEADINGS)
_OF_SECURITIES = ("isin", "cusip", TICKER)
OF_COMPANIES = ("cik", "lei", "duns", "ror", *_OF_SECURITIES)
# "Parent cik" and "target ticker" are someone else's.
_HEADING = re.compile(
    r"(?:(?:has|meta|metadata|sec|company|issuer|filer|registrant|entity|subject) )*(?:"
    + "|".join(f"(?P<{register}>{words})" for register, words in _HEADINGS.items())
    + r")(?: ?(?:q?id|number|no|code))?"
)
_AMERICAN = "NYSE|NASDAQ|AMEX|OTC|BATS|CBOE|XNYS|XNAS|NEW YORK STOCK"
_OTHERS = "TSXV?|CSE|LSE|LON|AIM|ASX|NZX|HKEX|SEHK|SGX|TSE|TYO|KRX|NSE|BSE|JSE|TASE|SIX|FRA|FSE"
_OTHERS += "|XETRA|ETR|EPA|AMS|OSE|EURONEXT"
_EXCHANGE = rf"(?i:(?:{_AMERICAN})[a-z]*|(?P<abroad>{_OTHERS})\b)"
_SYMBOL = r"(?P<symbol>[A-Z\d]{1,6}(?:[./-][A-Z\d]{1,3})?)"
_CELL = re.compile(rf"(?:{_EXCHANGE}[\w -]*?[: ] ?)?\$?{_SYMBOL}")
_QUOTED = re.compile(rf"\b{_EXCHANGE}[A-Za-z -]{{0,24}}: ?[\"“]?{_SYMBOL}\b")
_CIK = re.compile(r"\bCIK(?: No\.?| #)?:? ?(\d+)")
# As in `, a Delaware corporation ("Orvane") (NYSE: ORV)`. "A unit of X (NYSE: X)" does not match.
_BRACKETS = re.compile(
    r"[.®™]*(?:, an? [A-Z]\w+(?: [A-Z]\w+)? (?:corporation|company))?"
    r"(?:,?\s*[(\[][^()\[\]]{1,160}[)\]]){1,3}"
)
_BLANKS = ("", "NA", "NAN", "NONE", "NULL", "UNKNOWN")


class Code(NamedTuple):
    """A ticker on an exchange outside the United States has that before it, as in "TSX:T"."""

    register: str
    value: str

    @property
    def is_for_life(self) -> bool:
        """Whether its bearer has no other, so that two of them mean two bearers."""
        return self.register not in _OF_SECURITIES


@lru_cache(maxsize=4096)
def register_of(heading: str) -> str | None:
    """That of a column, of a record's field or of a predicate's IRI."""
    match = _HEADING.fullmatch(words_of(re.split("[#/]", heading)[-1].replace("%20", " ")))
    return match and match.lastgroup


def codes_in(register: str, cell: str) -> list[Code]:
    """Equal for 320193, "0000320193" and 320193.0, and for "brk.b" and "NYSE: BRK-B"."""
    parts = (part.strip(" \"'[]").upper() for part in re.split(r"[|;,\n]", cell))
    values = (_ticker(part) if register == TICKER else _number(part) for part in parts)
    return [Code(register, value) for value in dict.fromkeys(values) if value not in _BLANKS]


def codes_after(text: str, end: int) -> Iterator[Code]:
    """Those in the brackets that follow a name, as in "Orvane (NYSE: ORV; TSX: ON)"."""
    if brackets := _BRACKETS.match(text, end):
        yield from (Code("cik", _number(number)) for number in _CIK.findall(brackets[0]))
        yield from (Code(TICKER, _listing(quoted)) for quoted in _QUOTED.finditer(brackets[0]))


def _number(written: str) -> str:
    last = written.rstrip("/").rpartition("/")[2].removesuffix(".0").removeprefix("CIK")
    return re.sub(r"[\W_]", "", last).lstrip("0") if re.search("[1-9]", last) else ""


def _ticker(written: str) -> str:
    match = _CELL.fullmatch(written)
    return _listing(match) if match else ""


def _listing(match: re.Match[str]) -> str:
    symbol = re.sub(r"\W", "", match["symbol"]).lstrip("0")
    return f"{match['abroad'].upper()}:{symbol}" if match["abroad"] else symbol
