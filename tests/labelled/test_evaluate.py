import json
from pathlib import Path

import numpy as np
import pytest

from kgbuild.errors import UsageError
from kgbuild.labelled import metrics
from kgbuild.labelled.evaluate import evaluate
from kgbuild.labelled.metrics import Judged
from kgbuild.records.analysis import Analysis
from kgbuild.train.calibrate import fit_platt, unreliable
from tests.tiny import toy_documents, write_lines


@pytest.mark.parametrize(
    ("system", "published"),
    [
        ("ATLOP", [91.17, 30.58, 45.80]),
        ("NS", [68.74, 47.04, 55.86]),
        ("CAST", [64.69, 57.27, 60.75]),
        ("P3M", [67.53, 56.68, 61.63]),
        ("LogicST", [74.86, 65.11, 69.64]),
    ],
)
def test_published_predictions_get_their_known_scores(data, system, published):
    predictions = data / f"redocred_baseline_predictions/bert_{system}.json.gz"
    scores = evaluate(str(data / "redocred/test_revised.json.gz"), predictions=str(predictions))
    assert [round(100 * scores[key], 2) for key in ("precision", "recall", "f1")] == published


def judged(gold, predicted, **fields):
    return metrics.judge(Analysis("", "", (), tuple(gold), **fields), predicted)


def test_semeval_charges_a_wrong_direction_twice_and_leaves_other_out_of_the_mean():
    items = [
        judged([(0, "A", 1)], {(0, "A", 1): 0.9, (0, "B", 1): 0.8}),
        judged([(0, "A", 1)], {(1, "A", 0): 0.9}),
        judged([(1, "B", 0)], {(1, "B", 0): 0.9}),
        judged([], {(0, "B", 1): 0.9}),
        judged([], {}),
    ]
    scores = metrics.semeval_scores(list(map(metrics.best_only, items)), 0.5)
    assert scores["official_macro_f1"] == pytest.approx((1 / 2 + 2 / 3) / 2)
    assert scores["micro_f1_without_other_rows"] == pytest.approx(2 / 3)


def test_only_what_the_labels_are_complete_for_is_judged():
    item = judged([(0, "A", 1)], {(0, "A", 1): 1, (0, "B", 1): 1}, coverage={"A": 1.0})
    assert metrics.overall([item], 0.5) == metrics.Tally(1, 1, 1)


def test_an_undirected_relation_counts_once_either_way_round():
    item = judged([(0, "A", 1)], {(1, "A", 0): 0.9, (0, "A", 1): 0.2}, undirected=True)
    assert metrics.overall([item], 0.5) == metrics.Tally(1, 1, 1)


def test_calibration_recovers_the_true_curve():
    random = np.random.default_rng(0)
    logits = random.normal(0, 4, 100_000)
    right = (random.random(100_000) < 1 / (1 + np.exp(1 - logits / 2))).astype(float)
    fitted = fit_platt(logits, right)
    assert (fitted.slope, fitted.intercept) == pytest.approx((0.5, -1), abs=0.05)
    calibrated = np.array([fitted.confidence(logit) for logit in logits])
    assert metrics.calibration_error(calibrated, right) < 0.01
    assert metrics.calibration_error(1 / (1 + np.exp(-logits)), right) > 0.1


def test_errors_name_the_wrong_and_the_missed_fact(tmp_path, toy_model):
    first, second = [d for d in toy_documents(40, 1) if " relieves " in d["text"]][:2]
    first["relations"][0]["predicate"] = "causes"
    path = write_lines(tmp_path / "a.jsonl", [first, second])
    scores = evaluate(path, str(toy_model.folder), end_to_end=True, errors="errors.jsonl")
    errors = [json.loads(line) for line in Path("errors.jsonl").read_text().splitlines()]
    drug = first["text"].split()[0]
    assert [(e["error"], e["subject"], e["predicate"]) for e in errors] == [
        ("missed", drug, "causes"),
        ("wrong", drug, "treats"),
    ]
    assert (scores["precision"], scores["recall"]) == (0.5, 0.5)


def test_one_misread_document_does_not_switch_a_relation_off():
    document = Analysis("d", "", ())
    right = Judged(document, {(0, "p", 1): 1}, frozenset({(0, "p", 1)}))
    wrong = Judged(document, {(0, "p", n): 1 for n in range(30)}, frozenset())
    assert unreliable([right] * 9 + [wrong], 0.5, 0.6) == []
    assert unreliable([right] * 5 + [wrong] * 5, 0.5, 0.6) == ["p"]
    assert unreliable([wrong] * 3, 0.5, 0.6) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "p.json: this file is empty"),
        ('[{"title": "x", "h_idx": 0, "t_idx": 1}]', 'item 1, line 1: "r" is missing'),
        ('[{"title": "x", "h_idx": 0, "t_idx": 1, "r": "a"}]', "no document has the title 'x'"),
    ],
)
def test_bad_predictions_are_refused_with_their_place(tmp_path, content, message):
    (tmp_path / "p.json").write_text(content)
    data = write_lines(tmp_path / "a.jsonl", toy_documents(2, 1))
    with pytest.raises(UsageError, match=message):
        evaluate(data, predictions=str(tmp_path / "p.json"))
