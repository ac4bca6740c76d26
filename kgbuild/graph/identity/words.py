"""What the merge needs to know of English names, as DuckDB macros and tables."""

from importlib.resources import files

from kgbuild.english import gazetteer
from kgbuild.english.countries import ADJECTIVES
from kgbuild.english.given_names import MEN, SHORT_FOR, WOMEN, sexes_by_name
from kgbuild.english.legal_forms import FORMS, IN_FULL
from kgbuild.english.name_parts import KNOWN_BODIES, PATTERNS, REPLACEMENTS, REWORDINGS
from kgbuild.english.spelling import common_words
from kgbuild.graph.sql import Database


def load_spellings(db: Database) -> None:
    """What a run of one document needs too."""
    letters = "strip_accents(lower(name))"
    for old, new in REPLACEMENTS.items():
        letters = f"replace({letters}, '{old}', '{new}')"
    form = f"regexp_extract(replace(lower(name), '.', ''), ' ({'|'.join(FORMS)})$', 1)"
    for word, short in IN_FULL.items():
        form = f"replace({form}, '{word}', '{short}')"
    db.execute(f"CREATE MACRO unaccented(name) AS {letters}; CREATE MACRO form_of(name) AS {form}")
    lists = {
        "region": dict.fromkeys(gazetteer.REGIONS, ""),
        "country of": gazetteer.COUNTRY_OF,
        "adjective": ADJECTIVES,
        "owner": gazetteer.OWNERS,
        "usual name": gazetteer.USUAL_NAMES,
        "abbreviation": gazetteer.ABBREVIATIONS,
        "known town": gazetteer.KNOWN_TOWNS,
        "known body": KNOWN_BODIES,
    }
    rows = [(name, *pair) for name, pairs in lists.items() for pair in pairs.items()]
    db.load("gazetteer", "list TEXT, place TEXT, value TEXT", rows)
    db.execute("SET VARIABLE towns = ?", [str(files("kgbuild.english") / "large_towns.tsv")])
    db.run("identity/words")


def load_name_parts(db: Database) -> None:
    macros = [f"{name}() AS '{pattern}'" for name, pattern in PATTERNS.items()]
    reworded = "name"
    for old, new in REWORDINGS.items():
        reworded = f"regexp_replace({reworded}, '{old}', '{new}')"
    macros += [f"reworded(name) AS {reworded}", f"rewordable() AS '{'|'.join(REWORDINGS)}'"]
    db.execute(";".join(f"CREATE MACRO {macro}" for macro in macros))
    db.load("common_words", "word TEXT", [[word] for word in common_words()])
    given = [(name, sex == WOMEN) for name, sex in sexes_by_name().items() if sex in (MEN, WOMEN)]
    db.load("given_names", "given TEXT, is_womans BOOL", given)
    db.load("nicknames", "nickname TEXT, given TEXT", SHORT_FOR)
