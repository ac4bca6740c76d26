"""The docs' examples run, and their lists are complete."""

import re
import shutil
from pathlib import Path

import pytest
import rdflib

import kgbuild
from kgbuild.cli import commands
from kgbuild.models.folder import BUNDLED
from kgbuild.pipeline.settings import RunSettings, load_settings
from kgbuild.train.settings import RelationSchedule, TaggerSchedule, TrainSettings
from tests.corpora import read_facts

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)


def test_the_readmes_sentences_give_its_turtle():
    [text], [turtle, spell] = blocks("README.md", "text"), blocks("README.md", "turtle")
    assert text.split() == (ROOT / "examples/brandis.txt").read_text().split()
    kgbuild.run(ROOT / "examples/brandis.txt", "graph.ttl")
    written = Path("graph.ttl").read_text()
    assert turtle in written and spell in written
    facts = [p for p in rdflib.Graph().parse("graph.ttl").predicates() if "prop/direct" in p]
    assert len(facts) == turtle.count("wdt:") > 0


def test_the_bundled_model_is_under_50_mb():
    assert 30e6 < sum(file.stat().st_size for file in BUNDLED.rglob("*")) < 50e6


def test_the_python_example_runs(capsys):
    shutil.copytree(ROOT / "examples", "examples")
    [code] = blocks("docs/reference.md", "python")
    exec(code)
    assert "Ada Lovelace place of birth London" in capsys.readouterr().out


def test_the_example_config_builds_the_examples():
    shutil.copytree(ROOT / "examples", "examples")
    assert kgbuild.run(config=ROOT / "configs/run.toml").facts > 20
    assert "Kestrel Marine" in Path("graph.ttl").read_text()


@pytest.mark.parametrize(
    "recipe", sorted(set((ROOT / "configs").glob("*.toml")) - {ROOT / "configs/run.toml"})
)
def test_each_recipe_is_valid(recipe):
    assert load_settings(TrainSettings, recipe, {}, "train").out.startswith("build/")


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("reference", [*RunSettings.model_fields, *(n for n in kgbuild.__all__ if n[0].isupper())]),
        ("training", [spec.alias or name for name, spec in TrainSettings.model_fields.items()]),
        ("training", [*TaggerSchedule.model_fields, *RelationSchedule.model_fields]),
    ],
)
def test_every_setting_and_public_name_is_listed(page, names):
    text = (ROOT / f"docs/{page}.md").read_text(encoding="utf-8")
    assert [name for name in names if f"`{name}`" not in text] == []


def test_every_flag_of_a_run_has_a_key():
    flags = {parameter.name for parameter in commands.commands["run"].params}
    assert flags - set(RunSettings.model_fields) == {"config"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


def test_the_examples_end_only_the_post_that_ended():
    kgbuild.run(ROOT / "examples", "graph.jsonl")
    ended = (f for f in read_facts("graph.jsonl") if any("ended" in s for s in f["qualifiers"]))
    assert {fact["subject"]["label"] for fact in ended} == {"Ute Brandis"}
