"""Smaller networks, made from a trained one."""

import pytest

from kgbuild.labelled.evaluate import evaluate
from kgbuild.models.folder import RELATIONS
from tests import tiny


def test_a_pruned_and_distilled_student_still_reads(tmp_path, toy_model, tiny_encoder):
    from kgbuild.train.job import train
    from kgbuild.train.settings import TrainSettings

    settings = tiny.toy_settings(tmp_path, str(toy_model.folder), 3, entities={"epochs": 0})
    settings["relations"] |= {"attention_heads": 3, "width": 8, "distil": True, "gated": True}
    student = train(TrainSettings(**settings))
    assert (student.architecture.encoder.attention, student.architecture.width) == (48, 8)
    test = tiny.write_lines(tmp_path / "test.jsonl", tiny.toy_documents(60, seed=7))
    assert evaluate(test, str(student.folder))["f1"] >= 0.9


def test_a_narrower_kernel_is_exact_where_its_rank_allows(toy_model, tiny_encoder):
    from kgbuild.models.weights import load_network
    from kgbuild.train.pruning import pruned

    network, _ = load_network(toy_model.folder / RELATIONS)
    weights, old = network.state_dict(), network.architecture
    weights["head.relation_heads"][:, 8:] = 0
    narrow = pruned(weights, old, old.model_copy(update={"width": 8}))
    before, now = (
        w["head.relation_heads"].mT @ w["head.relation_tails"] / width**0.5
        for w, width in ((weights, old.width), (narrow, 8))
    )
    assert now.numpy() == pytest.approx(before.numpy(), abs=1e-5)
