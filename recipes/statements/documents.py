"""A labelled passage as a document to train on: each name, reference and value gets its place."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from kgbuild.english.references import is_pronoun
from kgbuild.extract.cues import with_values
from kgbuild.labelled.formats.docred import TYPES
from kgbuild.records.analysis import (
    REFERENCE,
    ROLE,
    Analysis,
    Entity,
    Finding,
    Kinds,
    Mention,
    Span,
    SpellWords,
)
from recipes.implied import INVERSES, REVERSED
from recipes.statements.labels import RELATIONS, Passage, Statement

NAMED = ("Person", "Organization", "Place", "Thing")
CORE = [*(name.removeprefix("kg:") for name in RELATIONS), "P355"]
# What a fact neither states nor denies. A leading ^ swaps its ends.
_LEFT_OPEN = {
    relation: others.split()
    for relations, others in [
        ("acquired", "^P749 ^P127"),
        ("P749", "P127 P361"),
        ("P1951", "P127"),
        ("P463", "P361"),
        ("P159", "P131 P17"),
        ("P17", "P131"),
        ("P205", "P17"),
        ("P36 P194", "^P131 ^P17 ^P1001"),
        ("officeIn", "P27"),
        ("P6 P35", "^P27"),
        ("P607", "P1344"),
        ("P58 P86 P162 P170 P175 P676", "^P800"),
    ]
    for relation in relations.split()
}
_VALUES: Kinds = {"Date": "date", "Number": "number"}
_DETERMINER = re.compile(r"^(?:the|this|that|an?|its|his|her|our|their) ", re.IGNORECASE)
_DIGITS = re.compile(r"(?<![\w.,-])\d[\d,]*(?:\.\d+)?(?<!,)%?(?![\w-])")


@dataclass(frozen=True)
class Lexicon:
    """Only roles and references that take part in a fact are labelled. These find the others."""

    roles: re.Pattern[str]
    references: re.Pattern[str]

    @classmethod
    def of(cls, passages: Sequence[Passage]) -> "Lexicon":
        roles = Counter(
            role
            for passage in passages
            for role in {s.qualifiers.get("role", "").lower() for s in passage.statements}
        )
        references = Counter(
            _DETERMINER.sub("", spelling.words).lower()
            for passage in passages
            for _, spellings in passage.entities.values()
            for spelling in spellings
            if spelling.is_reference and spelling.words.lower().startswith("the ")
        )
        role = _any_of(role for role, count in roles.items() if role and count > 1)
        reference = _any_of(words for words, count in references.items() if count > 3)
        return cls(
            re.compile(rf"(?<![\w-]){role}(?:,? and {role})?(?![\w-])", re.IGNORECASE),
            re.compile(rf"(?<=\bthe ){reference}(?![\w-])", re.IGNORECASE),
        )


def _any_of(phrases: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(re.escape, sorted(phrases, key=lambda p: (-len(p), p))))})"


class _Placed:
    def __init__(self, passage: Passage) -> None:
        self.text, self.sentences = "", []
        for index, sentence in enumerate(passage.sentences):
            self.text += ("\n\n" if index in passage.opening else " ") if self.text else ""
            self.sentences.append((len(self.text), len(self.text) + len(sentence)))
            self.text += sentence
        self.types = {number: TYPES[kind] for number, (kind, _) in passage.entities.items()}
        self.owners: dict[Span, str] = {}
        self.marked: dict[Span, str] = {}  # each mention's type
        for *_, span, number, is_reference in sorted(self._matches(passage)):
            if self.mark(span, REFERENCE if is_reference else self.types[number]):
                self.owners[span] = number

    def _matches(self, passage: Passage) -> Iterator[tuple[int, bool, Span, str, bool]]:
        """The longest first, then those that were given for their very sentence."""
        for number, (_, spellings) in passage.entities.items():
            for spelling in spellings:
                if spelling.is_reference and (determiner := _DETERMINER.match(spelling.words)):
                    cut = determiner.end()
                else:
                    cut = 0
                for index, sentence in enumerate(self.sentences):
                    if index in (spelling.sentences or {index}):
                        for found in spelling.pattern.finditer(self.text, *sentence):
                            span = found.start() + cut, found.end()
                            rank = span[0] - span[1], not spelling.sentences
                            yield *rank, span, number, spelling.is_reference

    def touched(self, span: Span) -> list[Span]:
        return [other for other in self.marked if other[0] < span[1] and span[0] < other[1]]

    def mark(self, span: Span, kind: str) -> bool:
        if self.touched(span):
            return False
        self.marked[span] = kind
        return True

    def place(self, statement: Statement, words: str, kind: str) -> Span | None:
        """Of a value's places in its sentence, the nearest to the ends of its fact."""
        start, end = self.sentences[statement.sentence]
        ends = [
            [s[0] for s, n in self.owners.items() if n == number and start <= s[0] < end]
            for number in (statement.subject, statement.object)
        ]
        pattern = re.compile(rf"(?<![^\W_]){re.escape(words)}(?![^\W_])")
        spans = sorted(
            (found.span() for found in pattern.finditer(self.text, start, end)),
            key=lambda span: sum(min(abs(span[0] - at) for at in some) for some in ends if some),
        )
        for span in spans:
            touched = self.touched(span)
            if kind != ROLE and touched and self.marked[touched[0]] == kind:
                return touched[0]  # as a run's patterns will find it
            if touched == [span] and self.marked[span] == kind:
                return span
            if all(self._gives_way(other, statement) for other in touched):
                for other in touched:
                    del self.marked[other]
                    self.owners.pop(other, None)
                self.mark(span, kind)
                return span
        return None

    def _gives_way(self, span: Span, statement: Statement) -> bool:
        kind = self.marked[span]
        is_end = self.owners.get(span) in (statement.subject, statement.object)
        return kind == REFERENCE or (kind in NAMED and not is_end)


def document_of(passage: Passage, lexicon: Lexicon) -> Analysis:
    placed = _Placed(passage)
    text = placed.text
    marked = sorted(Mention(*span, kind) for span, kind in placed.marked.items())
    for start, end, kind in with_values(text, marked, _VALUES):
        placed.mark((start, end), kind)
    longest_first = sorted(passage.statements, key=lambda s: -len(s.qualifiers.get("role", "")))
    stated = [(statement, *_values(placed, statement)) for statement in longest_first]
    for pattern, kind in (
        (lexicon.roles, ROLE),
        (lexicon.references, REFERENCE),
        (_DIGITS, "Number"),
    ):
        for found in pattern.finditer(text):
            placed.mark(found.span(), kind)
    names: dict[str, list[Span]] = defaultdict(list)
    references: dict[str, list[Span]] = defaultdict(list)
    for span, kind in sorted(placed.marked.items()):
        key = f"={text[slice(*span)]}" if kind in _VALUES else placed.owners.get(span, "")
        if key:
            (references if kind == REFERENCE else names)[key].append(span)
    index = {key: number for number, key in enumerate(names)}
    entities = tuple(
        Entity(placed.marked[spans[0]], tuple(spans), references=tuple(references[key]))
        for key, spans in names.items()
    )
    findings = [
        Finding(
            index[statement.subject],
            statement.relation.removeprefix("kg:"),
            index[object_],
            placed.sentences[statement.sentence],
            (spell,) if any(spell) else (),
            statement.doubtful,
        )
        for statement, object_, spell in stated
        if statement.subject in index and object_ in index
    ]
    findings += list(_left_open(findings))
    findings += list(_turned(findings))
    cues = (
        Mention(*span, kind) for span, kind in placed.marked.items() if kind in (ROLE, REFERENCE)
    )
    return Analysis(
        passage.id,
        text,
        entities,
        tuple(dict.fromkeys(finding.triple for finding in findings if not finding.doubtful)),
        cues=tuple(sorted(cue for cue in cues if not is_pronoun(text[cue.start : cue.end]))),
        findings=tuple(findings),
        has_references=True,
        has_qualifiers=True,
    )


def _values(placed: _Placed, statement: Statement) -> tuple[str, SpellWords]:
    """The key of its object, and its qualifiers."""
    object_ = statement.object
    if object_.startswith("=") and (span := placed.place(statement, object_[1:], "Date")):
        object_ = f"={placed.text[slice(*span)]}"
    spell = SpellWords(ended="ended" in statement.qualifiers)
    for name, words in statement.qualifiers.items():
        if words:
            kind = {"role": ROLE, "amount": "Number"}.get(name, "Date")
            spell = spell._replace(**{name: placed.place(statement, words, kind)})  # type: ignore[arg-type]
    return object_, spell


def _left_open(findings: Sequence[Finding]) -> Iterator[Finding]:
    for finding in findings:
        for name in _LEFT_OPEN.get(finding.relation, ()):
            subject, object_ = finding.triple[::-2] if name[0] == "^" else finding.triple[::2]
            yield Finding(subject, name.lstrip("^"), object_, finding.stated_at, doubtful=True)


def _turned(findings: Sequence[Finding]) -> Iterator[Finding]:
    """The guide writes one direction."""
    for finding in findings:
        turned = replace(finding, subject=finding.object, object=finding.subject)
        if INVERSES.get(finding.relation) == finding.relation:
            yield turned
        elif finding.relation in REVERSED and finding.relation != "acquired":
            yield replace(turned, relation=REVERSED[finding.relation], spells=())
