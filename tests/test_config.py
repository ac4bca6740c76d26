from pathlib import Path

import pytest

from kgbuild.errors import UsageError
from kgbuild.pipeline.settings import SHARED_KEYS, RunSettings, load_settings
from kgbuild.train.settings import Part, RelationSchedule, TaggerSchedule, TrainSettings


def load(command, text):
    Path("a.toml").write_text(text)
    if command == "run":
        return load_settings(RunSettings, "a.toml", {})
    return load_settings(TrainSettings, "a.toml", {}, "train")


@pytest.mark.parametrize(
    ("command", "text", "message"),
    [
        ("run", "[train]\nseed = 1\nmin-confidence = 0.9", "train.min-confidence: .*\n.*the top"),
        ("run", "[train]\nentities = 'en_core_web_sm'", "train.entities: "),
        ("run", "[train.relations]\nepochs = 1\nout = 'g.ttl'", "train.relations.out: "),
        ("run", "[[train.data]]\npath = 'd'\nstrict = true", "train.data.strict: "),
        ("run", "seed = 1\n[train]", "seed: unknown key"),
        ("train", "seed = 1\nfrom = 'm'\n[train]", r"seed, from: .*\n.*below the line \[train\]"),
        ("train", "data = 'd'\n[train.relations]\nepochs = 1", "data: "),
        ("train", "[train]\n[entities]\nepochs = 1", "entities: "),
        ("train", "[train]\nstrict = true", "strict: unknown key"),
    ],
)
def test_a_key_in_the_other_commands_part_is_refused(command, text, message):
    with pytest.raises(UsageError, match=f"a.toml: {message}"):
        load(command, text)


def test_one_file_serves_both_commands():
    text = "out = 'g.ttl'\n[train]\nout = 'm'\nheld-out = 0.2\n[train.entities]\nbatch_tokens = 64"
    run, train = load("run", text), load("train", text)
    assert (run.out, run.batch_tokens) == (["g.ttl"], 32_768)
    assert (train.out, train.held_out, train.entities.batch_tokens) == ("m", 0.2, 64)


def test_the_shared_keys_are_those_that_both_commands_have():
    tables = {"": TrainSettings, ".data": Part, ".entities": TaggerSchedule}
    shared = {
        f"train{name}": kind.model_fields.keys() & RunSettings.model_fields.keys()
        for name, kind in (tables | {".relations": RelationSchedule}).items()
    }
    shared["train"].remove("entities")  # a table in training, and a name in a run
    assert shared == SHARED_KEYS
