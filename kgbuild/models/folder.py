"""A model folder: finding it, checking it, and what it says about itself."""

import hashlib
import json
import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from kgbuild.errors import UsageError
from kgbuild.models import hub
from kgbuild.models.architecture import Architecture, read_architecture
from kgbuild.ontology.matching import Rules, match
from kgbuild.ontology.terms import Ontology, Property, kinds_of, read_ontology
from kgbuild.records.analysis import Kinds

FORMAT = 2  # adds channels beyond the relations, and what the ontology says of each term
BUNDLED = Path(__file__).parent.parent / "assets" / "general"
MANIFEST_FILE = "model.json"
ONTOLOGY_FILE = "ontology.ttl"
CARD_FILE = "README.md"
ENTITIES = "entities"  # a spaCy pipeline, with the tagger's network in TAGGER
TAGGER = f"{ENTITIES}/tagger"
RELATIONS = "relations"
LEAST_TRUSTED = 0.5  # a taught relation of a lower estimated precision comes with a warning


class Calibration(BaseModel):
    """Platt scaling: confidence = sigmoid(slope * logit + intercept)."""

    model_config = ConfigDict(frozen=True)

    slope: float = 1.0
    intercept: float = 0.0
    by_relation: dict[str, float] = {}  # added to the intercept
    slopes: dict[str, float] = {}  # of relations that have their own
    name_doubt: float = 0.0  # how far the tagger's doubt of a name lowers its facts

    def confidence(self, logit: float, relation: str = "") -> float:
        """To three places, and never certain."""
        return min(round((1 + math.tanh(self.odds(logit, relation) / 2)) / 2, 3), 0.999)

    def odds(self, logit: float, relation: str = "") -> float:
        """The confidence as log-odds."""
        slope = self.slopes.get(relation, self.slope)
        return slope * logit + self.intercept + self.by_relation.get(relation, 0)

    def logit(self, confidence: float, relation: str = "") -> float:
        odds = math.log(confidence / (1 - confidence)) - self.odds(0, relation)
        return odds / self.slopes.get(relation, self.slope)


class Prior(BaseModel):
    """What an input graph adds to a fact's log-odds. Empty for a model that learned from none."""

    model_config = ConfigDict(frozen=True)

    types: dict[str, dict[str, dict[str, float]]] = {}  # by relation, subject's and object's type
    known: dict[str, float] = {}  # by relation, where the run's input graph holds the fact
    f1: tuple[float, float] | None = None  # held out, with entities given: without it, and with it

    @property
    def moves_facts(self) -> bool:
        return bool(self.types or self.known)


class Manifest(BaseModel):
    model_config = ConfigDict(frozen=True)

    format: int = FORMAT
    name: str
    licence: str
    language: str | None = None
    types: dict[str, str]  # each label's IRI in the model's ontology
    relations: dict[str, str]
    calibration: Calibration = Calibration()
    prior: Prior = Prior()
    threshold: float = 0.5
    thresholds: dict[str, float] = {}  # of relations that were added to an older model
    kept: list[str] = []  # relations of that model, which the data of this one lacked
    switched_off: list[str] = []  # relations too imprecise to write unless an ontology asks
    scores: dict[str, dict[str, float]] = {}  # on held-out documents, by data set
    relation_scores: dict[str, dict[str, float]] = {}
    estimated_precision: dict[str, float] = {}  # of each relation that was taught
    data: list[str] = []  # the path from this folder to each set that it learned from
    files: dict[str, str]  # the SHA-256 of each file of the networks


@dataclass(frozen=True)
class Model:
    folder: Path
    manifest: Manifest

    @cached_property
    def ontology(self) -> Ontology:
        return read_ontology(str(self.folder / ONTOLOGY_FILE))

    @cached_property
    def architecture(self) -> Architecture:
        """Of the relation network."""
        return read_architecture(self.folder / RELATIONS)

    @cached_property
    def tagger(self) -> Architecture | None:
        return read_architecture(self.folder / TAGGER) if self.finds_entities else None

    @cached_property
    def kinds(self) -> Kinds:
        return kinds_of(self.manifest.types, self.ontology)

    @cached_property
    def properties(self) -> dict[str, Property]:
        """By the name of each relation."""
        relations = self.manifest.relations
        return {name: self.ontology.properties[iri] for name, iri in relations.items()}

    @cached_property
    def adjective_types(self) -> dict[str, str]:
        """For relations such as "official language", the type that their object "French" has."""
        return {
            relation: name
            for relation, prop in self.properties.items()
            if prop.takes_adjective
            for name, class_iri in self.manifest.types.items()
            if class_iri in prop.range
        }

    @property
    def reads_context(self) -> bool:
        """Whether a document's title, subject and date can change its facts."""
        return bool(self.architecture.links)

    @property
    def finds_entities(self) -> bool:
        return any(name.startswith(ENTITIES) for name in self.manifest.files)

    @property
    def needed_files(self) -> list[str]:
        return [ONTOLOGY_FILE, *self.manifest.files]

    def rules(self, target: Ontology | None = None) -> Rules:
        manifest = self.manifest
        return match(manifest.types, manifest.relations, self.ontology, target or self.ontology)

    def checksums(self, part: str) -> list[str]:
        return [
            value for name, value in sorted(self.manifest.files.items()) if name.startswith(part)
        ]


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def checksums(folder: Path) -> dict[str, str]:
    files = (p for part in (ENTITIES, RELATIONS) for p in (folder / part).rglob("*") if p.is_file())
    return {path.relative_to(folder).as_posix(): checksum(path) for path in sorted(files)}


def open_model(name: str | Path | None = None) -> Model:
    """A folder, a Hugging Face id, or the bundled model. Checks every file against its checksum."""
    folder = _locate(str(name)) if name and name != "bundled" else BUNDLED
    damaged = "The model folder is damaged: copy, download or install it again."
    try:
        content = json.loads((folder / MANIFEST_FILE).read_bytes())
        if content["format"] > FORMAT:
            raise UsageError(
                f"{folder}: this model has format {content['format']}, and this kgbuild reads up "
                f"to {FORMAT}.\nUpgrade kgbuild."
            )
        model = Model(folder, Manifest.model_validate(content))
    except FileNotFoundError as error:
        raise UsageError(
            f"{folder}: not a kgbuild model, as it has no {MANIFEST_FILE}.\n"
            "Give a folder that `kgbuild train` wrote."
        ) from error
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{folder / MANIFEST_FILE}: cannot be read.\n{damaged}") from error
    for file, expected in model.manifest.files.items():
        if not (folder / file).is_file() or checksum(folder / file) != expected:
            raise UsageError(f"{folder / file}: missing, or changed since training.\n{damaged}")
    if lost := set(model.manifest.relations.values()) - set(model.ontology.properties):
        raise UsageError(f"{folder / ONTOLOGY_FILE}: does not define {min(lost)}.\n{damaged}")
    return model


def is_model(name: str) -> bool:
    """Whether this folder or Hugging Face id holds a kgbuild model, and not some other network."""
    path = Path(name).expanduser()
    if name == "bundled" or path.is_dir():
        return name == "bundled" or (path / MANIFEST_FILE).exists()
    return hub.has_file(name, MANIFEST_FILE)


def _locate(name: str) -> Path:
    path = Path(name).expanduser()
    if path.is_dir():
        return path.resolve()
    hint = "Give a folder that `kgbuild train` wrote, or the Hugging Face id of one."
    if not hub.is_id(name):
        raise UsageError(f"{name}: no such model folder.\n{hint}")
    try:
        return hub.download(name, MANIFEST_FILE)
    except Exception as error:  # the hub client's errors share no base class
        raise UsageError(
            f"{name}: no such model folder, and Hugging Face gave no kgbuild model of that name "
            f"({type(error).__name__}).\n{hint}"
        ) from error
