"""Stanford CoreNLP's `kbp` as a peer. Needs Java and Maven, and fetches 700 MB of models.

`python -m benchmarks.corenlp` scores it and kgbuild from raw text on Re-DocRED test, for the
relations that both have.
"""

import argparse
import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from benchmarks.processes import Measured, measure
from kgbuild.extract.stages import Setup
from kgbuild.labelled.end_to_end import entity_at, judge_end_to_end
from kgbuild.labelled.metrics import Tally
from kgbuild.models.folder import open_model
from kgbuild.records.analysis import Analysis, Triple
from recipes.implied import INVERSES
from recipes.prepare import read_docred

# By how the name of CoreNLP's relation ends. Those that span several of ours are left out.
_SHARED = {
    "date_of_birth": "P569",
    "date_of_death": "P570",
    "_of_birth": "P19",
    "_of_death": "P20",
    "_of_residence": "P551",
    "_of_headquarters": "P159",
    "per:origin": "P27",
    "per:schools_attended": "P69",
    "per:spouse": "P26",
    "per:siblings": "P3373",
    "per:children": "P40",
    "per:religion": "P140",
    "org:founded_by": "P112",
    "org:date_founded": "P571",
    "org:date_dissolved": "P576",
    "org:parents": "P749",
    "org:subsidiaries": "P355",
}


def annotate(texts: Sequence[str], folder: Path) -> tuple[Measured, list[dict[str, Any]]]:
    """One process on one core, and its output for each text."""
    pom, jars = Path(__file__).with_suffix(".xml"), folder / "classpath"
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
    subprocess.run(["mvn", "-B", "-q", "-f", pom, goal, f"-Dmdep.outputFile={jars}"], check=True)
    files = [folder / f"{number}.txt" for number in range(len(texts))]
    for file, text in zip(files, texts, strict=True):
        file.write_text(text, encoding="utf-8")
    (folder / "list").write_text("\n".join(map(str, files)))
    options = {
        "annotators": "tokenize,pos,lemma,ner,depparse,coref,kbp",
        "fileList": str(folder / "list"),
        "outputDirectory": str(folder),
        "outputFormat": "json",
    }
    java = ["java", "-Xmx6g", "-cp", jars.read_text(), "edu.stanford.nlp.pipeline.StanfordCoreNLP"]
    flags = [part for name, value in options.items() for part in (f"-{name}", value)]
    run = measure([*java, *flags], cores=1)
    return run, [json.loads(Path(f"{file}.json").read_bytes()) for file in files]


def _triples(document: Analysis, output: dict[str, Any]) -> Iterator[Triple]:
    unlabelled: list[str] = []

    def entity(tokens: list[dict[str, Any]], words: str, span: list[int]) -> int:
        """A pronoun's triple has the name's words, and a date's has its normal form."""
        start = end = 0
        if own := tokens[slice(*span)]:
            start, end = own[0]["characterOffsetBegin"], own[-1]["characterOffsetEnd"]
        named = (m[:2] for m in document.mentions if document.text[m.start : m.end] == words)
        if not words[0].isdigit():
            start, end = next(named, (start, end))
        return entity_at(document, start, end, unlabelled)

    for sentence in output["sentences"]:
        for found in sentence.get("kbp", ()):
            subject, object_ = (
                entity(sentence["tokens"], found[end], found[f"{end}Span"])
                for end in ("subject", "object")
            )
            name = found["relation"]
            if name == "per:parents":
                subject, name, object_ = object_, "per:children", subject
            relation = next((p for ending, p in _SHARED.items() if name.endswith(ending)), None)
            if relation and subject != object_:
                yield subject, relation, object_
                if relation in INVERSES:
                    yield object_, INVERSES[relation], subject


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--documents", type=int, default=500)
    documents = read_docred("redocred/test_revised.json.gz")[: parser.parse_args().documents]
    with tempfile.TemporaryDirectory() as folder:
        _, outputs = annotate([document.text for document in documents], Path(folder))
    model = open_model()
    judged, _ = judge_end_to_end(Setup(model), documents)
    systems = {
        "CoreNLP kbp": [set(_triples(*pair)) for pair in zip(documents, outputs, strict=True)],
        "kgbuild": [item.above(model.manifest.threshold) for item in judged],
    }
    for title, found in systems.items():
        tally = Tally()
        for some, document in zip(found, documents, strict=True):
            ends = (some, document.relations)
            tally += Tally.of(*({t for t in end if t[1] in _SHARED.values()} for end in ends))
        print(f"{title}: P {tally.precision:.3f}, R {tally.recall:.3f}, F1 {tally.f1:.3f}")


if __name__ == "__main__":
    main()
