from kgbuild.extract.stages import Setup, Stages
from kgbuild.models.folder import Model, open_model
from kgbuild.records.analysis import Analysis


def test_a_relation_added_to_a_model_is_scored_only_between_its_own_types():
    def scored(model):
        stages = Stages(Setup(model))
        text = "Ann Lee of Orvane Inc. was born in Lyon, France."
        [read] = stages.scorer.score(stages.backend, [stages.prepare(Analysis("", text))], -1e3)
        return {(p.channel, p.subject.type, p.object.type) for p in read.scored}

    model = open_model()
    added = Model(model.folder, model.manifest.model_copy(update={"thresholds": {"P19": 0.5}}))
    before, after = scored(model), scored(added)
    assert {pair for pair in after if pair[0] == "P19"} == {("P19", "Person", "Place")}
    assert {pair[0] for pair in before - after} == {"P19"}
