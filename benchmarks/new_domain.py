"""Trains on 200 sentences of a new domain, with no settings: `python -m benchmarks.new_domain`.

The test sentences have the same wordings, and only names that training has not seen.
"""

import json
import re
import tempfile
from pathlib import Path
from random import Random

from benchmarks.processes import KGBUILD, measure
from kgbuild.labelled.evaluate import evaluate

# Capitals are ships and digits are ports. "Ab1" says that ship A was built in port 1.
_WORDINGS = {
    "The {A} was built in {1}.": "Ab1",
    "A yard in {1} launched the {A} last spring.": "Ab1",
    "Shipwrights at {1} finished the {A} in nine months.": "Ab1",
    "The {A} sails to {1} every week.": "As1",
    "On Mondays {1} is served by the {A}.": "As1",
    "The {A} makes regular calls at {1}.": "As1",
    "Built in {1}, the {A} now sails to {2}.": "Ab1 As2",
    "The {A}, which calls at {1}, was launched in {2}.": "As1 Ab2",
    "The {A} sails to {1} and the {B} to {2}.": "As1 Bs2",
    "The {A} was built in {1}, but the {B} was not.": "Ab1",
    "The {A} has never called at {1}.": "",
    "A painting of the {A} hangs in a museum in {1}.": "",
}
_RELATIONS = {"b": "built in", "s": "sails to"}
_SYLLABLES = [first + second for first in "bdfgklmnprstv" for second in "aeiou"]


def sentence(random: Random, names: list[str]) -> dict[str, object]:
    wording, facts = random.choice(list(_WORDINGS.items()))
    text, entities = "", []
    for place, piece in enumerate(re.split(r"[{}]", wording)):
        words = names.pop() if place % 2 else piece
        if place % 2:
            kind = "Port" if piece.isdigit() else "Ship"
            span = [len(text), len(text) + len(words)]
            entities.append({"id": piece, "type": kind, "mentions": [span]})
        text += words
    relations = [
        {"subject": fact[0], "predicate": _RELATIONS[fact[1]], "object": fact[2]}
        for fact in facts.split()
    ]
    return {"text": text, "entities": entities, "relations": relations}


def main() -> None:
    random = Random(0)
    words = ("".join(random.choices(_SYLLABLES, k=random.randint(2, 3))) for _ in range(3000))
    names = list(dict.fromkeys(word.title() for word in words))  # each is used once
    with tempfile.TemporaryDirectory() as folder:
        labels, test, model = (
            Path(folder, name) for name in ("train.jsonl", "test.jsonl", "model")
        )
        for path in (labels, test):
            path.write_text("".join(json.dumps(sentence(random, names)) + "\n" for _ in range(200)))
        run = measure([*KGBUILD, "train", labels, "--out", model], cores=2)
        scores = evaluate(str(test), str(model), end_to_end=True)
    print(f"Trained in {run.seconds:.0f} s. From raw text, F1 is {scores['f1']:.3f}.")


if __name__ == "__main__":
    main()
