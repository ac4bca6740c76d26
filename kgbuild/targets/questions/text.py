"""An answer as lines for a terminal."""

import re
from collections.abc import Iterator

from kgbuild.targets.questions.answers import most_telling
from kgbuild.targets.questions.days import HELD
from kgbuild.targets.questions.graph_file import Json

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def as_lines(answer: Json, most_evidence: int) -> Iterator[str]:
    """No text of a document can start a line, or steer the terminal."""
    return (_CONTROLS.sub(" ", line) for line in _lines(answer, most_evidence))


def _lines(answer: Json, most_evidence: int) -> Iterator[str]:
    yield from map(_entity, answer["entities"])
    yield from answer["notes"]
    if answer["suggestions"]:
        yield "Did you mean one of these?"
        yield from (f"  {_entity(entity)}" for entity in answer["suggestions"])
    for fact in answer.get("facts", ()):
        yield ""
        yield from _fact(fact, most_evidence)
    for path in answer.get("paths", ()):
        yield ""
        yield " > ".join(entity["label"] for entity in path["entities"])
        yield from (f"  {line}" for fact in path["facts"] for line in _fact(fact, most_evidence))
    if answer.get("facts") == [] and not answer["notes"]:
        yield "No fact fits."
    if answer["more"]:
        yield from ("", "There are more. Raise --limit to see them.")


def _entity(entity: Json) -> str:
    return f"{entity['label']} ({entity['type']})  {entity['iri']}"


def _fact(fact: Json, most_evidence: int) -> Iterator[str]:
    marks = [f"{fact['confidence']:.2f}"]
    marks += [fact["on"]] if fact.get("on", HELD) != HELD else []
    marks += ["contradicted"] if fact.get("conflict") else []
    marks += [f"from: {fact['origin']}"] if "origin" in fact else []
    object_ = fact["object"].get("value") or fact["object"]["label"]
    triple = f"{fact['subject']['label']} | {fact['predicate']['label']} | {object_}"
    yield f"{triple}  [{', '.join(marks)}]"
    yield from (f"  {_spell(spell)}" for spell in fact["qualifiers"])
    for evidence in most_telling(fact, most_evidence):
        source = (evidence.get(key) for key in ("document", "title", "date", "url"))
        yield f'    "{" ".join(evidence["text"].split())}"'
        yield f"    ({', '.join(filter(None, source))})"


def _spell(spell: Json) -> str:
    parts = [spell.get("role")]
    times = {"start": "from", "end": "until", "date": "on"}
    parts += (f"{word} {spell[key]}" for key, word in times.items() if key in spell)
    parts += ["ended"] if spell.get("ended") and "end" not in spell else []
    if amount := spell.get("amount"):
        value = f"{amount['value']:,}".removesuffix(".0")
        parts.append(f"{value} {amount.get('currency', '')}".strip())
    return ", ".join(filter(None, parts))
