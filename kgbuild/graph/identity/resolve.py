"""Parts namesakes and joins entities, by what all the run's documents say of them."""

import re

from kgbuild.english import gazetteer
from kgbuild.english.countries import ADJECTIVES
from kgbuild.english.name_parts import PATTERNS, REPLACEMENTS
from kgbuild.english.spelling import common_words
from kgbuild.graph.sql import Database, script
from kgbuild.ontology.matching import Rules

# Each proposes joins, and sees those of the ones before it.
_PASSES = ("spellings", "regions", "abbreviations", "parties", "short_names", "surnames")
_CONDITION = re.compile(r"-- The rest is for when (\w+) has rows\.")


def resolve(db: Database, rules: Rules) -> None:
    """Edits `named` and `findings`, and leaves each change with its reason in `decisions`."""
    _load_words(db)
    db.load("kinds", "type TEXT, kind TEXT", rules.kinds.items())
    db.load("single_valued", "relation TEXT", [[name] for name in rules.single_valued])
    for name in ("claims", "namesakes", "things"):
        _run(db, name)
    for name in _PASSES:
        if _run(db, name) and db.count("proposals"):
            _run(db, "accept")
    _run(db, "rename")


def _run(db: Database, name: str) -> bool:
    """Whether the script ran to its end. Even a statement with no rows costs a small merge time."""
    first, *rest = _CONDITION.split(script(f"identity/{name}"))
    db.execute(first)
    for table, statements in zip(rest[::2], rest[1::2], strict=True):
        if not db.count(table):
            return False
        db.execute(statements)
    return True


def _load_words(db: Database) -> None:
    for name, pattern in PATTERNS.items():
        db.execute(f"CREATE MACRO {name}() AS '{pattern}'")
    letters = "strip_accents(lower(name))"
    for old, new in REPLACEMENTS.items():
        letters = f"replace({letters}, '{old}', '{new}')"
    db.execute(f"CREATE MACRO unaccented(name) AS {letters}")
    db.load("common_words", "word TEXT", [[word] for word in common_words()])
    lists = {
        "region": dict.fromkeys(gazetteer.REGIONS, ""),
        "country of": gazetteer.COUNTRY_OF,
        "adjective": ADJECTIVES,
        "usual name": gazetteer.USUAL_NAMES,
        "abbreviation": gazetteer.ABBREVIATIONS,
        "known town": gazetteer.KNOWN_TOWNS,
    }
    rows = [(name, *pair) for name, pairs in lists.items() for pair in pairs.items()]
    db.load("gazetteer", "list TEXT, place TEXT, value TEXT", rows)
