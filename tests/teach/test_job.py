import kgbuild


def facts(extractor, text):
    return {(f.subject.label, f.predicate.label, f.object.label) for f in extractor.extract(text)}


def test_a_taught_model_finds_the_relation_in_unseen_sentences(lesson):
    found = facts(kgbuild.load(lesson.folder / "model"), "\n\n".join(lesson.unseen))
    taught = {(subject, object_) for subject, label, object_ in found if label == "auditor"}
    assert taught <= set(lesson.unseen.values()) and len(taught) >= 2
