"""A small corpus about firms, and a model that was taught `auditor` on it."""

import json
import random
from types import SimpleNamespace

import pytest

from kgbuild.teach.job import teach
from kgbuild.teach.settings import TeachSettings

BRIEF = """[relations.auditor]
description = "the firm that audits a company's accounts"
subject = "Organization"
examples = [
  "[Kerrow Mills Inc.] has engaged {Pell & Stroud LLP} as its independent auditors.",
  "{Harker Dunn LLP} audited the accounts of [Sable Freight Corp.] last year.",
  "The financial statements of [Orlin Foods Inc.] were audited by {Webb & Crane LLP}.",
]
"""
AUDITS = [
    "{c} has engaged {f} as its independent auditors.",
    "{f} audited the financial statements of {c} this year.",
    "The accounts of {c} are audited by {f}.",
]
OTHERS = [
    "{c} sued {d} over a patent.",
    "{c} buys its steel from {d}.",
    "Mary Holt, the chief executive of {c}, was born in Leeds.",
    "{c} acquired {d} for cash.",
    "{c} is based in Denver and competes with {d}.",
]


def invented(count, seed):
    """Sentences, each with the company and the auditor that it names, if it does."""
    rng = random.Random(seed)

    def name():
        return "".join(rng.choice("bdfklmnprtv") + rng.choice("aeiou") for _ in range(3)).title()

    for number in range(count):
        c, d, f = f"{name()} Corporation", f"{name()} Industries", f"{name()} & {name()} LLP"
        audits = number % 5 == 0
        text = rng.choice(AUDITS if audits else OTHERS).format(c=c, d=d, f=f)
        yield text, (c, f) if audits else None


@pytest.fixture(scope="session")
def lesson(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teach")
    truth, unseen = dict(invented(60, seed=1)), dict(invented(15, seed=2))
    (folder / "corpus.jsonl").write_text("".join(json.dumps({"text": t}) + "\n" for t in truth))
    (folder / "brief.toml").write_text(BRIEF)
    asked = []

    def answer(question):
        sentence, names = question.pool.sentence(question.row), question.pool.names(question.row)
        asked.append(question.pool.marked(question.row))
        return {names: "yes", names[::-1]: "turned"}.get(truth[sentence], "no")

    def settings(**changes):
        given = {"corpus": [str(folder / "corpus.jsonl")], "ontology": str(folder / "brief.toml")}
        return TeachSettings(**given | {"out": str(folder / "model"), "questions": 8} | changes)

    [outcome] = teach(settings(), answer)
    return SimpleNamespace(**locals())
