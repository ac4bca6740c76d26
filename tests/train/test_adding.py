"""`train --from` adds to a model."""

import json
import logging
import random
import shutil
from dataclasses import replace

import pytest

import kgbuild
from kgbuild.errors import UsageError
from kgbuild.labelled.evaluate import evaluate
from kgbuild.models.folder import Model, open_model
from kgbuild.records.analysis import REFERENCE, Analysis, Entity, Mention
from kgbuild.train.labels import labels_of
from kgbuild.train.partial_labels import filled_in, masked
from kgbuild.train.preparation import prepare
from kgbuild.train.settings import TrainSettings
from tests.tiny import TOY_SCHEDULE, toy_documents, write_lines


def voyages(count, seed):
    """They share no type, relation or wording with the toy model's data."""
    rng = random.Random(seed)
    for _ in range(count):
        ship, port = ("".join(rng.choices("bdfklmnp", k=2)).title() + end for end in ("y", "um"))
        left = rng.random() < 0.3
        text = f"{ship} {'left' if left else 'is at'} {port}."
        entities = [
            {"id": kind, "type": kind, "mentions": [[text.rindex(n), text.rindex(n) + len(n)]]}
            for kind, n in (("Ship", ship), ("Port", port))
        ]
        relations = [] if left else [{"subject": "Ship", "predicate": "visits", "object": "Port"}]
        yield {"text": text, "entities": entities, "relations": relations}


def adding(folder, model, **changes):
    data = [write_lines(folder / "voyages.jsonl", voyages(120, 1))]
    settings = {"data": data, "from": str(model.folder), "out": str(folder / "both")}
    return TrainSettings(
        **settings | {"entities": TOY_SCHEDULE, "relations": TOY_SCHEDULE} | changes
    )


@pytest.fixture(scope="module")
def both(tmp_path_factory, toy_model):
    from kgbuild.train.job import train

    return train(adding(tmp_path_factory.mktemp("both"), toy_model))


@pytest.mark.heavy
@pytest.mark.parametrize("end_to_end", [False, True])
def test_the_new_model_knows_the_old_labels_and_the_new(tmp_path, toy_model, both, end_to_end):
    def f1(documents, model):
        unseen = write_lines(tmp_path / "unseen.jsonl", documents)
        return evaluate(unseen, str(model.folder), end_to_end=end_to_end)["f1"]

    drugs = toy_documents(60, seed=2)
    assert f1(drugs, both) >= f1(drugs, toy_model) - 0.02
    assert f1(voyages(40, seed=2), both) >= 0.9


@pytest.mark.heavy
def test_old_relations_keep_their_iris_confidences_and_threshold(toy_model, both):
    old, new = toy_model.manifest, both.manifest
    assert new.kept == ["causes", "treats"]
    assert old.relations.items() < new.relations.items() and old.types.items() < new.types.items()
    for logit in (-2, 0, 3):
        assert new.calibration.confidence(logit, "treats") == old.calibration.confidence(logit)
    assert (new.threshold, list(new.thresholds)) == (old.threshold, ["visits"])


@pytest.mark.heavy
def test_a_relation_has_its_own_threshold_unless_the_run_sets_one(tmp_path, both):
    folder = shutil.copytree(both.folder, tmp_path / "strict")
    strict = both.manifest.model_copy(update={"thresholds": {"visits": 1.0}})
    (folder / "model.json").write_text(strict.model_dump_json())
    texts = "Zabox relieves mulitis.", "Bdy is at Fkum."
    for least, expected in ((None, ["treats"]), (0.5, ["treats", "visits"])):
        extractor = kgbuild.load(folder, min_confidence=least)
        assert [f.predicate.label for text in texts for f in extractor.extract(text)] == expected
    unseen = write_lines(tmp_path / "unseen.jsonl", voyages(9, 2))
    assert evaluate(unseen, str(folder))["predicted"] == 0
    assert evaluate(unseen, str(folder), min_confidence=0.5)["predicted"] > 0


@pytest.mark.heavy
def test_a_model_points_to_its_data_and_holds_none_of_it(both, toy_model):
    places = {(both.folder / place).resolve().name for place in both.manifest.data}
    assert places == {"labels.jsonl", "voyages.jsonl"}
    text = json.loads((both.folder.parent / "voyages.jsonl").open().readline())["text"].encode()
    assert not any(text in path.read_bytes() for path in both.folder.rglob("*") if path.is_file())


@pytest.mark.heavy
def test_a_model_whose_data_is_gone_says_so(tmp_path, toy_model, caplog):
    moved = Model(shutil.copytree(toy_model.folder, tmp_path / "moved"), toy_model.manifest)
    with caplog.at_level(logging.WARNING, "kgbuild"):
        job = prepare(adding(tmp_path, moved, rehearsal=0.01))
    assert "was trained on was not found" in caplog.text
    assert job.data.mix.parts[-1][0].path == "rehearsal: general English"


@pytest.mark.heavy
def test_another_head_cannot_keep_the_labels(tmp_path, toy_model):
    with pytest.raises(UsageError, match="head = rbert: model has redn.*\n.*--forget"):
        prepare(adding(tmp_path, toy_model, head="rbert"))


def test_each_source_is_complete_only_for_the_old_labels_that_it_uses():
    people = (Entity("Person", ((0, 3),)), Entity("Person", ((8, 11),)))
    wed = Analysis("a", "Ann wed Bob", people, ((0, "P26", 1),))
    [one, other] = masked([wed, replace(wed, coverage={"P22": 1.0})], open_model(), ["Ship"])
    assert [one.covers(name) for name in ("P26", "visits", "P22")] == [1, 1, 0]
    assert other.covers("P22") == 1 and one.types == ("Person", "Ship")


def test_the_old_model_fills_in_only_where_the_labels_are_silent():
    text = "Ann sails Sea Star to Oslo. She likes it."
    labelled = Analysis("a", text, (Entity("Ship", ((10, 18),)),), types=("Place", "Ship"))
    found = (
        Entity("Person", ((0, 3),), references=((28, 31),), kind="person"),
        Entity("Thing", ((10, 18),), references=((38, 40),)),
        Entity("Place", ((22, 26),)),
    )
    cues = (Mention(28, 31, REFERENCE), Mention(38, 40, REFERENCE))
    filled = filled_in(labelled, Analysis("a", text, found, cues=cues))
    assert filled.entities == (replace(found[1], type="Ship"), found[0])


@pytest.mark.parametrize(("name", "relation"), [("PER", "P26"), ("Film", "P57")])
def test_old_relations_apply_to_a_new_type_of_the_same_kind(tmp_path, name, relation):
    entities = (Entity(name, ((0, 1),)), Entity("Person", ((2, 3),)))
    labels = labels_of(
        [Analysis("a", "A B", entities, ((0, "likes", 1),))], None, open_model(), True
    )
    (tmp_path / "ontology.ttl").write_text(labels.turtle)
    own = {"types": labels.types, "relations": labels.relations}
    rules = Model(tmp_path, open_model().manifest.model_copy(update=own)).rules().rules
    assert set(open_model().rules().rules) < set(rules)
    assert (relation, name, "Person") in {rule[:3] for rule in rules}
