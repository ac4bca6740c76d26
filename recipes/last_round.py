"""Writes the data of the rounds on whole documents: `python -m recipes.last_round`."""

from dataclasses import replace

from kgbuild.english.references import add_references
from kgbuild.records.analysis import EVERY_OTHER, Analysis
from recipes.files import write
from recipes.second_round import prepared
from recipes.statements.documents import NAMED, Lexicon, document_of
from recipes.statements.labels import Passage, labelled_batches, read_labels
from recipes.statements.passages import read_batch

_REPLAYED = (
    "contrasts_short_linked contrasts_long_linked contrasts_atlas news_linked voa_linked "
    "redocred_linked docred_filled knowledgenet fewrel redocred_dev contrasts_dev news_dev voa_dev"
).split()
_ADDED = "P1951 P2652 P3320 P414 acquired agreedToAcquire competitor lender officeIn sued supplies"
# Re-DocRED also labels what an article's opening only implies. Our labels of such text do not.
_IN_OPENINGS = dict.fromkeys("P17 P27 P30 P131 P150 P495".split(), 0.6) | {EVERY_OTHER: 1.0}


def _for_training(document: Analysis, is_opening: bool) -> Analysis:
    """Only patterns marked the dates and numbers, so the tagger may find more."""
    return replace(
        document, types=NAMED, coverage=_IN_OPENINGS if is_opening else document.coverage
    )


def _extract(passage: Passage, lexicon: Lexicon) -> Analysis:
    """Without its stand-in for a title. Where a pronoun's owner is not named, the labels lack its
    facts, so it is no example of a reference that takes part in none.
    """
    document = document_of(replace(passage, sentences=["", *passage.sentences[1:]]), lexicon)
    owned = {span for entity in document.entities for span in entity.references}
    pronouns = {mention[:2] for mention in add_references(document.text, [])}
    if pronouns <= owned:
        return document
    entities = tuple(replace(entity, references=()) for entity in document.entities)
    return replace(document, entities=entities, has_references=False)


def main() -> None:
    unlabelled = dict.fromkeys(_ADDED.split(), 0.0)
    for name in _REPLAYED:
        replayed = (replace(d, coverage={**d.coverage, **unlabelled}) for d in prepared(name))
        write(f"replayed/{name}", replayed)
    batches = {name: read_labels(name) for name in labelled_batches() if "." not in name}
    lexicon = Lexicon.of([p for name in batches if "tune" not in name for p in batches[name]])
    for name, passages in batches.items():
        openings = {id_ for id_, cut in read_batch(name).items() if "docred" in cut.source.name}
        read = _extract if "extracts" in name else document_of
        documents = [read(passage, lexicon) for passage in passages]
        if "tune" not in name:
            documents = [_for_training(d, d.id in openings) for d in documents]
        path = f"statements/{name.rpartition('-')[0]}/{name}"
        write(path, (d for d in documents if d.has_references))
        if plain := [d for d in documents if not d.has_references]:  # a file has all or none
            write(f"{path}-names-only", plain)


if __name__ == "__main__":
    main()
