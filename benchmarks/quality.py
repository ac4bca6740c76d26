"""The bundled model's figures: `python -m benchmarks.quality [--model DIR]`.

Needs KGBUILD_DATA, and the held-out sets that `recipes/general.sh` writes to build/data.
"""

import argparse
import json
from pathlib import Path
from typing import Any

import kgbuild
from kgbuild.labelled.evaluate import evaluate
from recipes.files import PREPARED, public

_SHOWN = ("precision", "recall", "f1", "best_f1", "calibration_error")


def show(title: str, scores: dict[str, Any]) -> None:
    figures = (f"{key} {scores[key]:.3f}" for key in _SHOWN if key in scores)
    print(f"{title}: {', '.join(figures)}", flush=True)


def sentence_cases(path: Path, model: str | None) -> None:
    """Each line has a text, and triples that must be `present` in its graph or `absent` from it."""
    extractor = kgbuild.load(model)
    right: dict[str, list[bool]] = {"present": [], "absent": []}
    for case in map(json.loads, path.read_text(encoding="utf-8").split("\n")[:-1]):
        found = [
            (fact.subject.label, fact.predicate.iri.rpartition("/")[2], fact.object.label)
            for fact in extractor.extract(case["text"])
        ]
        found += [(o, p, s) for s, p, o in found if p in ("P26", "P3373", "P190")]
        for kind, results in right.items():
            for subject, predicate, object_ in case[kind]:
                held = any(
                    predicate in ("*", p) and _names(subject, s) and _names(object_, o)
                    for s, p, o in found
                )
                results.append(held == (kind == "present"))
    for title, results in zip(
        ("true facts found", "false ones avoided"), right.values(), strict=True
    ):
        print(f"Sentence cases, {title}: {sum(results)} of {len(results)}", flush=True)


def _names(part: str, label: str) -> bool:
    return part == "*" or part.casefold() in label.casefold()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    parser.add_argument(
        "--cases", type=Path, help="JSON lines of texts with present and absent triples"
    )
    options = parser.parse_args()
    for path in sorted((PREPARED / "statements").glob("tune-*")):
        scores = evaluate(str(path), options.model, end_to_end=True)
        show(f"{path.name}, from raw text", scores)
        for name, one in scores["qualifiers"].items():
            show(f"  {name} ({one['gold']} labelled)", one)
    redocred = str(public("redocred/test_revised.json.gz"))
    show("Re-DocRED test, from raw text", evaluate(redocred, options.model, end_to_end=True))
    if options.cases:
        sentence_cases(options.cases, options.model)
    show("Re-DocRED test, given entities", evaluate(redocred, options.model))
    for name in ("contrasts_test", "knowledgenet_fold3"):
        show(f"{name}, given entities", evaluate(str(PREPARED / f"{name}.jsonl"), options.model))
    for name in ("uner_pud_test", "uner_ewt_test"):
        scores = evaluate(str(PREPARED / f"{name}.jsonl"), options.model, end_to_end=True)
        show(f"{name}, entities", scores["entities"])


if __name__ == "__main__":
    main()
