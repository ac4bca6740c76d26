"""References and qualifiers in a user's own labels."""

import random

import pytest

import kgbuild
from kgbuild.labelled.evaluate import evaluate
from kgbuild.train.job import train
from kgbuild.train.settings import TrainSettings
from tests.tiny import toy_settings, write_lines


def trials(count, seed):
    rng = random.Random(seed)
    for _ in range(count):
        drug, symptom = ("".join(rng.choices("bdfklmnp", k=2)) + end for end in ("ox", "ia"))
        drug, year, ended = drug.title(), str(rng.choice([1999, 2001, 2010])), rng.random() < 0.5
        text = f"Take {drug}. It relieves {symptom} {'to' if ended else 'as of'} {year}."

        def at(words, text=text):
            return [text.index(words), text.index(words) + len(words)]

        spell = {"end": at(year), "ended": True} if ended else {"start": at(year)}
        yield {
            "text": text,
            "entities": [
                {"id": 1, "type": "Drug", "mentions": [at(drug)], "references": [at("It")]},
                {"id": 2, "type": "Symptom", "mentions": [at(symptom)]},
            ],
            "relations": [
                {"subject": 1, "predicate": "treats", "object": 2, "qualifiers": [spell]}
            ],
        }


@pytest.mark.parametrize("head", ["redn", "rbert"])
def test_either_head_learns_references_and_qualifiers(tmp_path, tiny_encoder, head):
    data = [write_lines(tmp_path / "trials.jsonl", trials(120, 1))]
    model = train(TrainSettings(**toy_settings(tmp_path, tiny_encoder, 6, data=data, head=head)))
    scores = evaluate(
        write_lines(tmp_path / "unseen.jsonl", trials(30, 2)), str(model.folder), end_to_end=True
    )
    assert scores["f1"] >= 0.9
    assert {name: one["f1"] >= 0.9 for name, one in scores["qualifiers"].items()} == dict.fromkeys(
        ("end", "ended", "start"), True
    )
    text = "Take Bdox. It relieves fkia to 2001."
    [fact] = kgbuild.load(model.folder).extract(text)
    assert (fact.subject.label, fact.qualifiers) == (
        "Bdox",
        (kgbuild.Spell(end="2001", ended=True),),
    )
    assert text[slice(*fact.evidence[0].subject)] == "It"
