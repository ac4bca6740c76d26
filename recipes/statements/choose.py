"""Chooses the next passages to label: where a wanted relation is likely, or the model is unsure."""

import random
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from kgbuild.english.sentences import split_sentences
from kgbuild.extract.stages import Setup, Stages
from kgbuild.models.folder import open_model
from kgbuild.records.analysis import Analysis
from recipes.files import public, read_json
from recipes.statements.passages import Cut, batches, read_batch
from recipes.statements.sources import GENRES, Source

CUES = {
    "P108": r"chief \w+ officer|vice president|spokes\w+|joined|appointed|resign\w+|served as",
    "P169": r"ceo|chief executive",
    "P488": r"chair(?:man|woman)?",
    "P3320": r"(?:to|from|of|on) (?:the|its|our) board|as a director",
    "P463": r"member of",
    "P102": r"party",
    "P54": r"played for|signed (?:for|with)|striker|midfielder|quarterback",
    "P6": r"prime minister|mayor|governor",
    "kg:officeIn": r"minister|senator|ambassador|secretary",
    "P69": r"graduat\w+|studied|degree|educated|attended",
    "P19": r"born",
    "P20": r"died",
    "P26": r"married|wife|husband",
    "P22": r"father|son of|daughter of",
    "P25": r"mother",
    "P40": r"children|parents",
    "P3373": r"brother|sister",
    "P166": r"award\w*|prize",
    "P50": r"novel|author|wrote",
    "P112": r"founded|founder",
    "P159": r"headquarter\w+|based in|-based|executive offices",
    "P749": r"subsidiary|division of|parent company|unit of",
    "kg:acquired": r"acquired|bought|takeover|acquisition of",
    "kg:agreedToAcquire": r"to acquire|to buy|merger agreement|plan of merger|bid for",
    "P1951": r"stake|invested|investment in|shareholder",
    "kg:lender": r"lenders?|administrative agent|loan|credit agreement",
    "kg:supplies": r"suppl(?:y|ies|ier)|customers include|contract|licensed|order for",
    "P2652": r"joint venture|partnership with|alliance with|partnered|teamed",
    "kg:competitor": r"competitors?|competes? with|rival",
    "kg:sued": r"sued|lawsuit|complaint against|suit against",
    "P414": r"nasdaq|nyse|stock exchange",
}
_PATTERNS = {relation: re.compile(rf"\b(?:{cue})\b", re.I) for relation, cue in CUES.items()}
_NAME = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_LONGEST_WORDS = {"filings": 450, "news": 1500, "lives": 1500, "extracts": 1500}
_SHORTEST = 110  # characters
_READ = 2.5  # words that the model reads, for each that is chosen by its doubts
_RANDOM_SHARE = 0.12  # so that the model also sees text that states nothing
_SHINGLE = 6  # words


def choose(genre: str, words: int, by: str, wanted: Iterable[str], held_out: bool) -> list[Cut]:
    """Passages of about `words` in all, by the `wanted` relations' cues, by doubt, or by chance."""
    seen = _shingles(public("statements/documents.jsonl").read_text().replace("\\n", " "))
    for split in ("dev", "test"):
        for article in read_json(f"redocred/{split}_revised.json.gz"):
            seen |= _shingles(" ".join(word for words in article["sents"] for word in words))
    barred = set(seen)
    for batch in batches():
        for cut in read_batch(batch).values():
            seen |= _shingles(cut.text)
    cuts = [
        cut
        for source in GENRES[genre]()
        if source.held_out == held_out and not _overlaps(source.text, barred, 0.3)
        for cut in _cuts(source, _LONGEST_WORDS[genre])
    ]
    random.Random(len(seen)).shuffle(cuts)
    cuts = [cut for cut in cuts if not _overlaps(cut.text, seen, 0.5)]
    ranked = _doubted(cuts, words) if by == "doubt" else cuts
    if by == "cues":
        ranked = sorted(cuts, key=lambda cut: -_promise(cut, wanted))
    chosen: list[Cut] = []
    total = 0
    for candidates, share in ((cuts, _RANDOM_SHARE), (ranked, 1)):
        for cut in candidates:
            if total >= share * words:
                break
            if not _overlaps(cut.text, seen, 0.5) and not _overlaps(cut.text, barred, 0.3):
                seen |= _shingles(cut.text)
                chosen.append(cut)
                total += len(cut.text.split())
    random.Random(0).shuffle(chosen)
    return chosen


def _cuts(source: Source, longest: int) -> Iterator[Cut]:
    """Whole documents where they are short enough. Tables of figures are passed over."""
    groups: list[list[tuple[int, int]]] = [[]]
    size = 0
    for sentence in split_sentences(source.text):
        if size > longest:
            groups.append([])
            size = 0
        groups[-1].append((sentence.start, sentence.end))
        size += len(source.text[sentence.start : sentence.end].split())
    for cut in (Cut(source, spans) for spans in groups if spans):
        if len(cut.text) > _SHORTEST and sum(map(str.isdigit, cut.text)) < len(cut.text) / 12:
            yield cut


def _promise(cut: Cut, wanted: Iterable[str]) -> float:
    cues = sum(min(len(_PATTERNS[relation].findall(cut.text)), 4) for relation in wanted)
    size = len(cut.text.split()) + 100
    return cues / size * min(len(set(_NAME.findall(cut.text))) / size, 0.06)


def _doubted(cuts: Sequence[Cut], words: int) -> list[Cut]:
    model = open_model()
    stages, confidence = Stages(Setup(model)), model.manifest.calibration.confidence

    def doubt(cut: Cut) -> float:
        [read] = stages([Analysis("", f"{cut.source.title}\n\n{cut.text}")])
        chances = {f.triple: confidence(f.logit, f.relation) for f in read.findings}.values()
        return sum(p * p * (1 - p) for p in chances) ** 0.5 / (len(cut.text.split()) + 20) ** 0.5

    sizes = accumulate(len(cut.text.split()) for cut in cuts)
    some = (cut for cut, size in zip(cuts, sizes, strict=True) if size < _READ * words)
    return sorted(some, key=doubt, reverse=True)


def _shingles(text: str) -> set[int]:
    words = re.findall(r"[a-z]{2,}", text.lower())
    return {hash(tuple(words[i : i + _SHINGLE])) for i in range(len(words) - _SHINGLE + 1)}


def _overlaps(text: str, seen: set[int], share: float) -> bool:
    own = _shingles(text)
    return len(own & seen) > share * len(own)
