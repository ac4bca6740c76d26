"""Puts a question to the user, and reads one key."""

import re

import click

from kgbuild.teach.teachers.user import Answer, Question

_KEYS: dict[str, Answer] = {
    "y": "yes",
    "n": "no",
    "r": "turned",
    "s": "skip",
    "b": "back",
    "q": "enough",
}
_PROMPT = "y yes   n no   r the other way round   s skip   b back   q enough "
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MARKED = re.compile(r"\[[^][]*\]|\{[^{}]*\}")


def harmless(text: str) -> str:
    """A document's escape codes must not steer the terminal."""
    return _CONTROLS.sub("\ufffd", text)


def ask(question: Question) -> Answer:
    lesson, pool, row, number, total = question
    label, description = lesson.property.label, " ".join(lesson.property.description.split())
    subject, object_ = map(harmless, pool.names(row))
    lines = [
        f"\n{label} ({number} of {total}){': ' * bool(description)}{description}",
        "  "
        + _MARKED.sub(lambda name: click.style(name[0], bold=True), harmless(pool.marked(row))),
        f"  Does it say: [{subject}] {label} {{{object_}}}?",
        f"  {_PROMPT}",
    ]
    click.echo("\n".join(lines), err=True, nl=False)
    try:
        while (key := click.getchar().lower()[:1] or "q") not in _KEYS:
            pass
    except EOFError:
        key = "q"
    click.echo(f"> {key}", err=True)
    return _KEYS[key]
