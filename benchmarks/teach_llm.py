"""`teach --llm` beside `train`, and what it forgets: `python -m benchmarks.teach_llm`.

An endpoint on loopback answers with BioRED's own labels, so both learn from the same passages and
the same labels. Needs KGBUILD_DATA. Models that are already in the folder are not made again.
"""

import argparse
import json
import logging
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from kgbuild.corpus.listing import resolve_corpora
from kgbuild.corpus.settings import ReadSettings
from kgbuild.extract.stages import Setup, Stages
from kgbuild.labelled.evaluate import evaluate
from kgbuild.labelled.formats import read_labelled
from kgbuild.labelled.formats.native import to_json
from kgbuild.models.folder import open_model
from kgbuild.records.analysis import Analysis
from kgbuild.teach.choose import passages_of
from kgbuild.teach.job import teach
from kgbuild.teach.settings import TeachSettings
from kgbuild.train.job import train
from kgbuild.train.settings import TrainSettings
from recipes.files import public

STEPS = ("teach", "train", "forgetting", "speed")


def labels_of(passage: Analysis, abstracts: Sequence[Analysis]) -> Analysis:
    """Its abstract's mentions within it, and the facts that have both ends among those."""
    whole = next(abstract for abstract in abstracts if passage.text in abstract.text)
    first = whole.text.index(passage.text)
    inside = {
        number: replace(entity, mentions=spans)
        for number, entity in enumerate(whole.entities)
        if (
            spans := tuple(
                (a - first, b - first)
                for a, b in entity.mentions
                if first <= a and b <= first + len(passage.text)
            )
        )
    }
    index = {number: place for place, number in enumerate(inside)}
    facts = ((index[s], p, index[o]) for s, p, o in whole.relations if {s, o} <= index.keys())
    return Analysis(passage.id, passage.text, tuple(inside.values()), tuple(facts), undirected=True)


def answer_of(passage: Analysis) -> dict[str, Any]:
    names = [list(dict.fromkeys(map(passage.words, e.mentions))) for e in passage.entities]
    return {
        "entities": [
            {"names": n, "type": e.type} for n, e in zip(names, passage.entities, strict=True)
        ],
        "facts": [
            {"quote": "", "subject": names[s][0], "relation": p, "object": names[o][0]}
            for s, p, o in passage.relations
        ],
    }


@contextmanager
def endpoint(passages: Mapping[str, Analysis]) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            passage = passages[json.loads(request["messages"][-1]["content"])["passage"]]
            message = {"content": json.dumps(answer_of(passage))}
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": message}]}).encode())

        def log_message(self, *_: Any) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1"
        server.shutdown()


def brief_of(passages: Sequence[Analysis]) -> str:
    types = sorted({entity.type for passage in passages for entity in passage.entities})
    lines = [f'[types.{name}]\ndescription = "as in BioRED"' for name in types]
    for name in sorted({fact[1] for passage in passages for fact in passage.relations}):
        lines.append(f'[relations.{name}]\ndescription = "as in BioRED"\nsymmetric = true')
        lines.append(f"subject = {json.dumps(types)}\nobject = {json.dumps(types)}")
    return "\n".join(lines)


def cpu_seconds(models: Sequence[str], texts: Sequence[Analysis]) -> list[float]:
    """The models take turns on each text, so that a busy machine slows them alike."""
    stages, seconds = [Stages(Setup(open_model(model))) for model in models], [0.0] * len(models)
    for turn, text in enumerate([texts[0], *texts]):
        for number in sorted(range(len(models)), reverse=bool(turn % 2)):
            started = time.process_time()
            stages[number]([Analysis(text.id, text.text)])
            seconds[number] += (time.process_time() - started) * bool(turn)  # the first loads it
    return seconds


def show(title: str, data: str, model: str) -> None:
    scores = evaluate(str(public(data)), model, end_to_end=True)
    figures = ", ".join(f"{name} {scores[name]:.3f}" for name in ("precision", "recall", "f1"))
    print(f"{title}: {figures}, entities {scores['entities']['f1']:.3f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=STEPS)
    parser.add_argument("--abstracts", type=int, default=60)
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--score", default="Test", choices=["Dev", "Test"])
    parser.add_argument("--folder", type=Path, default=Path("build/teach_llm"))
    options = parser.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("kgbuild").setLevel(logging.INFO)
    folder, biored = options.folder, f"biored/{options.score}.PubTator.gz"
    folder.mkdir(parents=True, exist_ok=True)
    corpus, brief, data, taught, trained = (
        str(folder / name)
        for name in ("corpus.jsonl", "brief.toml", "data.jsonl", "taught", "trained")
    )
    abstracts = read_labelled(str(public("biored/Train.PubTator.gz")))[: options.abstracts]
    Path(corpus).write_text("".join(json.dumps({"text": a.text}) + "\n" for a in abstracts))
    cut = passages_of(resolve_corpora([corpus]), ReadSettings(), (), context=False)
    passages = [labels_of(passage, abstracts) for passage in cut]
    Path(data).write_text("".join(json.dumps(to_json(passage)) + "\n" for passage in passages))
    Path(brief).write_text(brief_of(passages))
    epochs = {part: {"epochs": options.epochs} for part in ("entities", "relations")}

    if "teach" in options.steps:
        if not Path(taught).exists():
            with endpoint({passage.text: passage for passage in passages}) as url:
                given = {"corpus": [corpus], "ontology": brief, "out": taught, "train": epochs}
                asked = {"llm": url, "llm_model": "replay", "passages": len(passages)}
                print(*teach(TeachSettings.model_validate(given | asked)), sep="\n")
        show(f"BioRED, teach --llm on {len(passages)} passages", biored, taught)
    if "train" in options.steps:
        if not Path(trained).exists():
            train(TrainSettings.model_validate({"data": [data], "out": trained} | epochs))
        show("BioRED, train on the same", biored, trained)
    redocred = "redocred/test_revised.json.gz"
    for model in ("bundled", taught) if "forgetting" in options.steps else ():
        show(f"Re-DocRED, {Path(model).name}", redocred, model)
    if "speed" in options.steps:
        before, after = cpu_seconds(["bundled", taught], read_labelled(str(public(redocred)))[:100])
        print(f"CPU seconds for 100 documents: {before:.2f} before, {after:.2f} after")


if __name__ == "__main__":
    main()
