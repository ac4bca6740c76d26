"""A large model as teacher. Each of its answers is paid for once, and then kept."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kgbuild.errors import KgbuildError
from kgbuild.errors.redaction import shown
from kgbuild.io import storage
from kgbuild.io.digest import digest
from kgbuild.io.progress import log, progress
from kgbuild.records.analysis import Analysis
from kgbuild.teach.brief import Detect
from kgbuild.teach.llm.answers import Answer, labelled, parse_answer
from kgbuild.teach.llm.endpoint import Endpoint, Unusable
from kgbuild.teach.llm.prompt import Prompt
from kgbuild.teach.llm.syllabus import Syllabus
from kgbuild.teach.notebook import MODEL

_AT_ONCE = 4  # requests
_TRIAL = 5  # if this many answers are unusable and they are the most, no more are paid for
_CHARACTERS_A_TOKEN = 4


class LlmTeacher:
    def __init__(self, endpoint: Endpoint, syllabus: Syllabus, detect: Detect, cache: Path) -> None:
        self.name = MODEL + endpoint.model
        self.counts: Counter[str] = Counter()  # what was left out, by reason
        self._endpoint, self._syllabus, self._detect = endpoint, syllabus, detect
        self._prompt, self._cache = Prompt(syllabus), cache

    def announce(self, passages: Sequence[Analysis], later: int) -> None:
        """Says what will be sent for these passages, and for as many as may be chosen later."""
        unasked = [passage for passage in passages if not self._file(passage).exists()]
        if not unasked:
            log.info("%s has already answered for these passages.", self._endpoint.model)
            return
        characters = sum(len(json.dumps(self._prompt(p), ensure_ascii=False)) for p in unasked)
        count = len(unasked) + later
        log.info(
            "Sending up to %s passages to %s at %s: about %s tokens, and more for its answers.",
            *(f"{count:,}", self._endpoint.model, shown(self._endpoint.url)),
            f"{characters * count // len(unasked) // _CHARACTERS_A_TOKEN:,}",
        )

    def label(self, passages: Sequence[Analysis]) -> Iterator[Analysis]:
        """A passage with no usable answer gets no label, as it may well state a fact."""
        failures: dict[Path, Unusable] = {}
        threads = ThreadPoolExecutor(_AT_ONCE)
        try:
            with progress(f"Asking {self._endpoint.model}") as advance:
                answers = threads.map(self._answer, passages)
                for done, (passage, answer) in enumerate(zip(passages, answers, strict=True), 1):
                    detected = self._detect(passage)
                    advance(done / len(passages))
                    if isinstance(answer, Answer):
                        yield labelled(detected, answer, self._syllabus, self.counts)
                        continue
                    self.counts["passages with no usable answer"] += 1
                    if not self._file(passage).exists():
                        failures[self._file(passage)] = answer
                    if len(failures) >= min(_TRIAL, len(passages)) and 2 * len(failures) > done:
                        raise self._gives_no_answers(answer)
        finally:
            threads.shutdown(cancel_futures=True)
        for file in failures:  # only now is it clear that the fault is not the endpoint's
            _write(file, "")

    def _answer(self, passage: Analysis) -> Answer | Unusable:
        file = self._file(passage)
        for _ in range(2):
            try:
                if file.exists():
                    return parse_answer(file.read_text("utf-8", "replace"))
                answer = parse_answer(self._endpoint.reply(self._prompt(passage)))
                _write(file, answer.model_dump_json(exclude_none=True))
                return answer
            except Unusable as error:
                failure = error
        return failure

    def _file(self, passage: Analysis) -> Path:
        request = json.dumps(self._prompt(passage))
        return self._cache / f"{digest(self._endpoint.model, request)}.json"

    def _gives_no_answers(self, example: Unusable) -> KgbuildError:
        return KgbuildError(
            f"{shown(self._endpoint.url)}: most replies of {self._endpoint.model} are no use, so "
            f"no more are asked for. The last: {example}.\nThe server must support JSON schemas "
            "(`response_format`), and have room for 8,000 tokens. A larger model may do better."
        )


def _write(file: Path, content: str) -> None:
    with storage.atomic(str(file)) as stream:
        stream.write(content.encode())
