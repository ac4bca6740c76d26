"""Which of a document's names are other ways to say a fuller one."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from kgbuild.english.alike import Spelling
from kgbuild.english.bodies import is_generic, is_in_mind
from kgbuild.english.names import coarse, tidy
from kgbuild.english.same_person import short_names
from kgbuild.records.analysis import LITERAL_KINDS, Kinds, Sentence

_SMALL_WORDS = {"of", "the", "and", "for", "&", "de", "on", "in", "to"}
_DIRECTORS = re.compile(r"board\s+of\s+directors", re.IGNORECASE)
_SITTING = re.compile(
    r"(?:\d(?:st|[nr]d|th)|first|second|third|[fhnrxe]th) (?:congress|parliament)$"
)
_BRACKET = re.compile(r"\s*\(\s*[\"“]?")
_ALSO_CALLED = re.compile(
    r"\s*(?:\([^()]{0,80}\))?\s*[,(]\s*(?:officially(?: known as)?|(?:also|better|commonly) "
    r"(?:known as|called)|a\.?k\.?a\.?|(?:doing business|trading) as)\s+(?:the\s+)?[\"“]?"
)


def fuller_names(
    text: str, sentences: Sequence[Sentence], spellings: Sequence[Spelling], kinds: Kinds
) -> dict[Spelling, Spelling]:
    """For each spelling that is a short or other form, the spelling that it stands for."""
    found = [
        *short_names(text, spellings),
        *_acronyms(text, spellings),
        *_first_words(spellings, [sentence.start for sentence in sentences], kinds),
        *_common_bodies(text, spellings),
        *_other_names(text, spellings, kinds),
    ]
    return dict(reversed(found))  # the first rule that applies wins


def _acronyms(text: str, spellings: Sequence[Spelling]) -> Iterator[tuple[Spelling, Spelling]]:
    """Capitals that spell a name's initials, or that follow it in brackets and draw on it."""
    spelled, bracketed = defaultdict(set), {}
    for full in spellings:
        if full.kind in ("other", "place"):
            written = tidy(text[full.start : full.mentions[0].end]).casefold().split()
            for words in (full.words, written, [w for w in full.words if w not in _SMALL_WORDS]):
                if len(words) > 1:
                    spelled["".join(word[0] for word in words)].add(full)
            for mention in full.mentions:
                if bracket := _BRACKET.match(text, mention.end):
                    bracketed[bracket.end()] = full
    for short in spellings:
        written_as = text[short.start : short.mentions[0].end]
        if len(short.words) != 1 or not written_as.isupper() or short.kind in LITERAL_KINDS:
            continue
        letters = short.words[0]
        before = bracketed.get(short.start)
        closed = short.kind == "other" and text.startswith(")", short.mentions[0].end)
        if before and _draws_on(letters, before, closed):
            if before is not short:
                yield short, before
        elif len(options := [full for full in spelled[letters] if full.kind == short.kind]) == 1:
            yield short, options[0]


def _draws_on(letters: str, full: Spelling, closed: bool) -> bool:
    """The acronym of a translated name keeps only some initials: "Justicialist Party (PJ)"."""
    shared = set(letters) & {word[0] for word in full.words if word not in _SMALL_WORDS}
    if closed and full.kind == "other" and len(shared) >= max(2, len(letters) / 2):
        return True
    return bool(re.match(".*?".join(map(re.escape, letters[:12])), "".join(full.words)))


def _first_words(
    spellings: Sequence[Spelling], starts: list[int], kinds: Kinds
) -> Iterator[tuple[Spelling, Spelling]]:
    """An organisation's first word, used later on its own, as "Halcyon" for "Halcyon Securities".

    Not where one sentence has both, which is how a parent and its subsidiary are told apart.
    """
    by_first = defaultdict(list)
    for spelling in spellings:
        if len(spelling.words) > 1 and kinds[spelling.mentions[0].type] == "organisation":
            by_first[spelling.words[0]].append(spelling)
    for short in spellings:
        is_marked = short.title or short.form
        if len(short.words) != 1 or short.kind not in ("other", "person") or is_marked:
            continue
        options = by_first[short.words[0]]
        if len(options) != 1 or options[0].start > short.start or is_generic(short.words[0]):
            continue
        if short.sentences(starts).isdisjoint(options[0].sentences(starts)):
            yield short, options[0]


def _common_bodies(text: str, spellings: Sequence[Spelling]) -> Iterator[tuple[Spelling, Spelling]]:
    """A bare "Institute" is the one institute that the document has named before."""
    names = {s: " ".join(s.words) for s in spellings if s.kind == "other"}
    names = {s: name for s, name in names.items() if not _SITTING.search(name)}
    for short, body in names.items():
        if not is_generic(body) or (body in ("board", "committee") and _DIRECTORS.search(text)):
            continue
        # The Senate is not the Senate Finance Committee, nor the House the White House.
        kind_of = re.compile(
            rf"(?:.+ )?(?<!white )(?<! of ){re.escape(body)}(?: (?:of|for|on|at|to|against) .+)?"
        )
        earlier = [s for s in names if s.start < short.start and kind_of.fullmatch(names[s])]
        if len(earlier) == 1 and is_in_mind(earlier[0].mentions, short.start):
            yield short, earlier[0]


def _other_names(
    text: str, spellings: Sequence[Spelling], kinds: Kinds
) -> Iterator[tuple[Spelling, Spelling]]:
    """As in "Peru, officially the Republic of Peru"."""
    owners = {mention: spelling for spelling in spellings for mention in spelling.mentions}
    for first, second in pairwise(sorted(owners)):
        one, other = owners[first], owners[second]
        alike = one is not other and coarse(kinds[first.type]) == coarse(kinds[second.type])
        if alike and _ALSO_CALLED.fullmatch(text, first.end, second.start):
            yield other, one
