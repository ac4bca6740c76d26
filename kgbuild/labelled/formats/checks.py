"""The checks that all formats share, and how a failed one learns its file and line."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, Field, StringConstraints, ValidationError

from kgbuild.errors import UsageError
from kgbuild.records.analysis import Span

Notes = Counter[str]  # how often each thing was left out or changed
Name = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"\S")]
# Any constraint makes pydantic refuse half of a surrogate pair, which no tokenizer can take.
Text = Annotated[str, StringConstraints(min_length=0)]
Id = Annotated[str, Field(coerce_numbers_to_str=True)]

_Shape = TypeVar("_Shape", bound=BaseModel)
_Value = TypeVar("_Value")
_SHOWN = 12  # ids listed in one message
_OFFSETS = "Offsets count characters from 0, not bytes or tokens, and the end is excluded."


class Fault(Exception):
    """What is wrong with some data. `at` adds where."""


@contextmanager
def at(where: str) -> Iterator[None]:
    try:
        yield
    except Fault as fault:
        raise UsageError(f"{where}: {fault}") from None


def short(value: object) -> str:
    shown = repr(value)
    return shown if len(shown) <= 80 else f"{shown[:77]}..."


def parse(shape: type[_Shape], item: Any, expected: str) -> _Shape:
    """`item` as a `shape`. `expected` tells the user what a right one looks like."""
    try:
        return shape.model_validate(item)
    except ValidationError as error:
        problems = "; ".join(map(_problem, error.errors()[:3]))
        raise Fault(f"{problems}.\n{expected}") from None


def _problem(error: Mapping[str, Any]) -> str:
    key = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in error["loc"]).lstrip(".")
    match error["type"]:
        case "missing":
            return f'"{key}" is missing'
        case "extra_forbidden":
            return f'"{key}" is not a known key'
        case "string_pattern_mismatch":
            return f'"{key}" is blank'
        case "string_unicode":
            return f'"{key}" holds half of an emoji (a lone surrogate): remove it'
        case "model_type":
            return f"{key or 'this'} is {short(error['input'])}, not a JSON object"
    return f'"{key}" is {short(error["input"])} ({error["msg"]})'


def same_words(one: str, other: str) -> bool:
    """Tools respell the spaces and line ends inside a quotation, so those do not count."""
    return one.split() == other.split()


def checked_span(text: str, span: Span, quoted: str | None = None) -> Span:
    """The span, less the spaces that a selection with the mouse takes along."""
    start, end = span
    words = text[start:end]
    if start < 0:
        problem = "starts before the text"
    elif max(span) > len(text):
        problem = f"ends past the text ({len(text):,} characters)"
    elif end < start:
        problem = "ends before it starts"
    elif not words.strip():
        problem = "is empty"
    elif quoted is not None and not same_words(words, quoted):
        problem = f"covers {short(words)}, but is quoted as {short(quoted)}"
    else:
        return end - len(words.lstrip()), start + len(words.rstrip())
    raise Fault(f"mention [{start}, {end}] {problem}.\n{_OFFSETS}")


class Ids(dict[str, _Value]):
    """What a document's ids stand for. One that is unknown or repeated is a fault."""

    def add(self, key: str, value: _Value) -> None:
        if key in self:
            raise Fault(f"the id {short(key)} is used twice.\nIds must differ within a document.")
        self[key] = value

    def __missing__(self, key: str) -> _Value:
        ids = ", ".join([*self][:_SHOWN]) + (", ..." if len(self) > _SHOWN else "")
        raise Fault(f"no entity has the id {short(key)}.\nThis document has: {ids or 'none'}.")
