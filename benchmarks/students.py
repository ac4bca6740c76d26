"""F1 against speed, for smaller relation networks: `python -m benchmarks.students`.

Needs KGBUILD_DATA, `build/data` from `recipes/general.sh`, and matplotlib. Draws docs/students.svg.
"""

import shutil
import tempfile
import time
from pathlib import Path

from matplotlib import pyplot

from benchmarks.processes import write_articles
from kgbuild.extract.stages import Setup, Stages
from kgbuild.labelled.end_to_end import judge_end_to_end
from kgbuild.labelled.formats import read_labelled
from kgbuild.labelled.metrics import best_f1
from kgbuild.models.architecture import ARCHITECTURE_FILE
from kgbuild.models.folder import MANIFEST_FILE, RELATIONS, Model, checksums, open_model
from kgbuild.pipeline.settings import load_settings
from kgbuild.records.analysis import Analysis
from kgbuild.train.job import train_part
from kgbuild.train.loop import make_accelerator
from kgbuild.train.preparation import prepare
from kgbuild.train.settings import TrainSettings
from recipes.files import PREPARED, ROOT

_FOLDER = ROOT / "build" / "students"
_ARTICLES, _CHARS = 24, 12_000


def student(name: str, window: int = 0, **shape: int) -> Model:
    """The bundled model, with its gate and its confidences, around another relation network."""
    bundled, folder = open_model(), _FOLDER / name / "model"
    if not (folder / MANIFEST_FILE).exists():
        shutil.copytree(bundled.folder, folder, dirs_exist_ok=True)
        (folder / MANIFEST_FILE).unlink()
        if window:
            shorter = bundled.architecture.model_copy(update={"window": window})
            (folder / RELATIONS / ARCHITECTURE_FILE).write_text(shorter.model_dump_json())
        else:
            settings = load_settings(TrainSettings, ROOT / "configs/student.toml", {}, "train")
            changes = {"relations": settings.relations.model_copy(update=shape)}
            job = prepare(settings.model_copy(update=changes))
            train_part(job, "relations", folder.parent, make_accelerator())
        manifest = bundled.manifest.model_copy(update={"files": checksums(folder)})
        (folder / MANIFEST_FILE).write_text(manifest.model_dump_json())
    return open_model(folder)


def rates(setups: dict[str, Setup], articles: list[Analysis]) -> dict[str, float]:
    """Words for each second of CPU time. They take turns at each article, as machines drift."""
    stages = {title: Stages(setup) for title, setup in setups.items()}
    seconds = dict.fromkeys(setups, 0.0)
    for number, article in enumerate([articles[0], *articles]):
        for title, read in stages.items():
            started = time.process_time()
            read([article])
            seconds[title] += (time.process_time() - started) * (number > 0)  # the first loads
    words = sum(len(article.text.split()) for article in articles)
    return {title: words / spent for title, spent in seconds.items()}


def main() -> None:
    setups = {
        "no gate": Setup(open_model(), gate=False),
        "bundled": Setup(open_model()),
        "windows of 200": Setup(student("window", window=200)),
        "8 attention heads": Setup(student("heads", attention_heads=8)),
        "4 layers": Setup(student("layers", layers=4)),
    }
    tuning = [d for p in sorted(PREPARED.glob("statements/tune-*")) for d in read_labelled(str(p))]
    with tempfile.TemporaryDirectory() as name:
        write_articles(corpus := Path(name, "articles"), _ARTICLES)
        articles = [Analysis("", p.read_text("utf-8")[:_CHARS]) for p in sorted(corpus.iterdir())]
    figure, axes = pyplot.subplots(figsize=(6, 3.2), layout="constrained")
    for title, rate in rates(setups, articles).items():
        point = rate, best_f1(judge_end_to_end(setups[title], tuning)[0])[0]
        print(f"{title}: {point[0]:,.0f} words a second, F1 {point[1]:.3f}")
        axes.scatter(*point, color="tab:red" if title == "bundled" else "tab:blue")
        axes.annotate(title, point, xytext=(0, 6), textcoords="offset points", ha="center")
    axes.set(xlabel="words a second, on one core", ylabel="best F1 on the tuning set")
    axes.margins(0.15)
    with pyplot.rc_context({"svg.fonttype": "none"}):
        figure.savefig(ROOT / "docs/students.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
