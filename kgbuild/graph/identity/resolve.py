"""Parts namesakes and joins entities, by what all the run's documents say of them."""

from kgbuild.english import gazetteer
from kgbuild.english.countries import ADJECTIVES
from kgbuild.english.given_names import MEN, WOMEN, sexes_by_name
from kgbuild.english.name_parts import PATTERNS, REPLACEMENTS
from kgbuild.english.spelling import common_words
from kgbuild.graph.sql import Database
from kgbuild.ontology.matching import Rules

# Each proposes joins, and sees those of the ones before it.
_PASSES = ("spellings", "regions", "abbreviations", "parties", "short_names", "surnames")


def resolve(db: Database, rules: Rules) -> None:
    """Edits `named` and `findings`, and leaves each change with its reason in `decisions`."""
    _load_words(db)
    db.load("kinds", "type TEXT, kind TEXT", rules.kinds.items())
    for name in ("claims", "namesakes", "things"):
        db.run(f"identity/{name}")
    for name in _PASSES:
        if db.run(f"identity/{name}") and db.count("proposals"):
            db.run("identity/accept")
    db.run("identity/rename")


def _load_words(db: Database) -> None:
    for name, pattern in PATTERNS.items():
        db.execute(f"CREATE MACRO {name}() AS '{pattern}'")
    letters = "strip_accents(lower(name))"
    for old, new in REPLACEMENTS.items():
        letters = f"replace({letters}, '{old}', '{new}')"
    db.execute(f"CREATE MACRO unaccented(name) AS {letters}")
    db.load("common_words", "word TEXT", [[word] for word in common_words()])
    given = [(name, sex == WOMEN) for name, sex in sexes_by_name().items() if sex in (MEN, WOMEN)]
    db.load("given_names", "given TEXT, is_womans BOOL", given)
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
