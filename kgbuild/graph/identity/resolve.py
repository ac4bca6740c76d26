"""Parts namesakes and joins entities, by what all the run's documents say of them."""

from kgbuild.graph.identity.words import load_name_parts
from kgbuild.graph.sql import Database
from kgbuild.ontology.matching import Rules

# Each proposes joins, and sees those of the ones before it.
_PASSES = "spellings regions towns abbreviations parties institutions short_names surnames".split()


def resolve(db: Database, rules: Rules) -> None:
    """Edits `named` and `findings`, and leaves each change with its reason in `decisions`."""
    load_name_parts(db)
    db.load("kinds", "type TEXT, kind TEXT", rules.kinds.items())
    for name in ("claims", "namesakes", "things", "wordings"):
        db.run(f"identity/{name}")
    for name in _PASSES:
        if db.run(f"identity/{name}") and db.count("proposals"):
            db.run("identity/accept")
    db.run("identity/rename")
