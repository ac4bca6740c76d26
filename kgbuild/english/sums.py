"""Sums of money, as a number and an ISO currency."""

import re

from kgbuild.english.literals import parse_number

_SIGNS = {
    **{"$": "USD", "us$": "USD", "u.s.$": "USD", "£": "GBP", "€": "EUR", "¥": "JPY", "₹": "INR"},
    **{"a$": "AUD", "au$": "AUD", "c$": "CAD", "ca$": "CAD", "cdn$": "CAD", "nz$": "NZD"},
    **{"hk$": "HKD", "s$": "SGD", "r$": "BRL", "nt$": "TWD", "rmb": "CNY"},
}
_CODES = "USD EUR GBP JPY CNY INR AUD CAD NZD HKD SGD CHF SEK NOK DKK PLN BRL ZAR KRW MXN".split()
# None, where several countries have a currency of that name.
_NAMES = {"dollar": "USD", "euro": "EUR", "pound": "GBP", "yen": "JPY", "yuan": "CNY"}
_CURRENCIES: dict[str, str | None] = {
    **_SIGNS,
    **{code.lower(): code for code in _CODES},
    **{form: code for name, code in _NAMES.items() for form in (name, f"{name}s")},
    **dict.fromkeys(("rupees", "francs", "kronor", "kroner", "pesos")),
}
_ANY = "|".join(map(re.escape, sorted(_CURRENCIES, key=len, reverse=True)))
_NUMBER = r"\d[\d,]*(?<!,)(?:\.\d+)?(?:[\s-]?(?:thousand|million|billion|trillion|bn|mn|[mbk])\b)?"
SUM = re.compile(
    rf"(?<![\w.])(?=[^\s\d]{{0,8}}\s?\d)(?:(?P<before>{_ANY})\s?(?P<number>{_NUMBER})"
    rf"|(?P<bare>{_NUMBER})\s?(?P<after>{_ANY})(?![\w]|\s?\d))",
    re.IGNORECASE,
)


def parse_sum(words: str) -> tuple[int | float, str | None] | None:
    found = SUM.search(words)
    number = (found["number"] or found["bare"]).lower() if found else words
    number = re.sub(r"b$", "bn", re.sub(r"mn$", "m", number.replace("-", " ")))
    if not (literal := parse_number(f"${number}")):
        return None
    value = float(literal[0])
    currency = _CURRENCIES[(found["before"] or found["after"]).lower()] if found else None
    return int(value) if value.is_integer() else value, currency
