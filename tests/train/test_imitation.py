"""A network that adds to an old one starts as its equal, and is pulled back when it strays."""

from random import Random

import pytest
import torch

from kgbuild.models.architecture import ENDED, SAME
from kgbuild.models.scorer import Scorer
from kgbuild.models.weights import save_network
from kgbuild.records.analysis import Analysis, Entity
from kgbuild.train.augment import Renamer
from kgbuild.train.imitation import OldRelations
from kgbuild.train.initial_network import hold_still, initial_network
from kgbuild.train.mix import Mix
from kgbuild.train.relation_task import RelationTask
from kgbuild.train.settings import Part, RelationSchedule

SCHEDULE = RelationSchedule(dropout=0)
ENTITIES = (Entity("Cure", ((0, 5),)), Entity("Symptom", ((15, 22),)))
UNLABELLED = Analysis("a", "Zabox relieves mulitis.", ENTITIES, coverage={})


@pytest.mark.parametrize(("head", "taught"), [("redn", ("x", "y")), ("rbert", ())])
def test_imitation_costs_nothing_until_the_encoder_moves(tmp_path, tiny_encoder, head, taught):
    build = {"head": head, "window": 64, "width": 4, "pair_width": 8, "max_distance": 96}
    build |= {"links": (SAME, ENDED)}
    old, tokenizer = initial_network(
        tiny_encoder,
        SCHEDULE,
        types=("Drug", "Symptom"),
        relations=("b", "d"),
        taught=taught,
        **build,
    )
    for weight in (*old.head.values(), old.encoder.marks.weight):
        torch.nn.init.normal_(weight, std=0.1)
    save_network(old, tokenizer, tmp_path, keep_float=True)
    more = {"types": ("Cure", "Drug", "Symptom"), "relations": ("a", "b", "c", "d")}
    new, _ = initial_network(tmp_path, SCHEDULE, taught=taught[1:], **more, **build)
    hold_still(new, old.architecture, {"a", "c"})
    mix = Mix([(Part(path="", rename=0), [UNLABELLED])], Renamer([], {}))
    imitation = OldRelations(old, new, {"Cure": "Drug"}, {})
    task = RelationTask(new, Scorer(new.architecture, tokenizer), {}, mix, [], SCHEDULE, imitation)
    examples = task.examples(Random(0))
    assert task.loss(examples).item() == pytest.approx(0, abs=1e-5)

    torch.nn.init.normal_(new.encoder.layers[-1].down.weight)
    (loss := task.loss(examples)).backward()
    assert loss > 1e-3 and new.encoder.layers[-1].down.weight.grad.any()
    assert not any(w.grad is not None and w.grad.any() for w in new.head.values())
