"""Writes the English text on which training rehearses a model: `python -m scripts.rehearsal`.

It is a sample of the project's own model-written fiction, without its labels or held-out parts.
"""

import gzip
import json
from random import Random

from kgbuild.english.rehearsal import FILE
from recipes import contrasts
from recipes.statements.documents import Lexicon, document_of
from recipes.statements.labels import labelled_batches, read_labels

WORDS = {
    "contrasts_short": 40_000,
    "contrasts_long": 10_000,
    "contrasts_atlas": 9_000,
    "written-business": 15_000,
    "written-lives": 13_000,
    "written-forms": 3_000,
}


def main() -> None:
    sets = contrasts.splits()
    for batch in (name for name in labelled_batches() if name.startswith("written")):
        passages = read_labels(batch)
        lexicon = Lexicon.of(passages)
        sets[batch.rpartition("-")[0]] += [document_of(passage, lexicon) for passage in passages]
    texts = []
    for name, left in WORDS.items():
        for document in Random(0).sample(sets[name], len(sets[name])):
            if left > 0:
                texts.append(document.text)
                left -= len(document.text.split())
    FILE.write_bytes(gzip.compress(json.dumps(texts).encode(), mtime=0))


if __name__ == "__main__":
    main()
