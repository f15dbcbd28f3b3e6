"""A run's folder. It holds all that prediction needs, so it can be copied out of its workspace."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, SerializeAsAny, TypeAdapter, computed_field, model_validator

from data_tools.errors import InputError
from data_tools.frames import Camera
from data_tools.seeding import digest
from data_tools.settings import Settings, VoxelFit
from data_tools.store.files import read_versioned, write_text
from f3dkit.methods import all_methods, method_name, method_of
from f3dkit.methods.protocol import Method
from f3dkit.recipes import Recipe, settings_in_key

FORMAT_VERSION = 1
TRAINING_VERSION = 2  # raise it with any change to what the shared training code computes
BASELINE_ROW = "baseline"
SHIPPED = Path(__file__).parent / "weights"
_RECORD = "run.json"


class StageRecord(BaseModel):
    key: str  # a digest of the data, settings and seed that decide the stage's weights
    steps: int
    seconds: float
    validation: dict[str, float]


class RunRecord(BaseModel):
    format_version: int = FORMAT_VERSION
    recipe: SerializeAsAny[Recipe]
    seed: int
    settings: Settings  # of the workspace
    data: dict[str, str]  # the fingerprint of each product that it was trained on
    camera: Camera  # the training views' size and median focal length
    rotation_bins_wxyz: list[tuple[float, float, float, float]] = []
    init: str | None = None  # the name of the run that it was fine-tuned from; older records have its folder
    init_key: str = ""  # and that run's key
    code: dict[str, str] = {}  # a digest of the file that holds each outside loss or branch
    pretrained: dict[str, str] = {}  # a checksum of each pretrained network that it needs, by name
    stages: dict[str, StageRecord] = {}
    # What it must not be tested on, with that of `init`: see leaks.py.
    trained_on: list[str] = []  # the key of each house and each group of photos; older records have views' content keys
    trained_on_pictures: list[str] = []  # the perceptual hash of each photo, in base 64

    @computed_field  # type: ignore[prop-decorator]
    @property
    def method(self) -> str:
        return method_name(self.recipe)

    @model_validator(mode="before")
    @classmethod
    def _read_recipe(cls, stored: Any) -> Any:
        """As the type of recipe that the run's method has."""
        if not isinstance(stored, dict) or not isinstance(recipe := stored.get("recipe"), dict):
            return stored
        methods = all_methods()
        recognised = (name for name, method in methods.items() if method.marks_unnamed_runs in recipe)
        if (name := str(stored.get("method") or next(recognised, "unnamed"))) not in methods:
            raise ValueError(f"its method is {name}, and this f3dkit has only {', '.join(methods)}")
        return stored | {"recipe": TypeAdapter(methods[name].recipe_type).validate_python(recipe)}

    def recipe_as[R: Recipe](self, recipe_type: type[R]) -> R:
        assert isinstance(self.recipe, recipe_type)
        return self.recipe

    def stage_key(self, stage: str, *inputs: object) -> str:
        """A digest of the stage's schedule, of what decides every stage, and of the JSON-like `inputs`."""
        common = (TRAINING_VERSION, self.init_key, self.seed, self.recipe.precision, self.recipe.max_steps)
        return digest(stage, settings_in_key(self.recipe.schedule(stage)), common, inputs)

    def stage_keys(self) -> dict[str, str]:
        """Of every stage of the recipe, trained or not."""
        return method_of(self.recipe).stage_keys(self.recipe, self)


@dataclass(frozen=True)
class Run:
    folder: Path
    record: RunRecord

    @classmethod
    def open(cls, folder: Path) -> Run:
        return cls(folder, read_versioned(folder / _RECORD, RunRecord, FORMAT_VERSION))

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def key(self) -> str:
        """Identifies its trained stages, wherever the folder lies and whatever it is called."""
        return digest([stage.key for stage in self.record.stages.values()])

    @property
    def method(self) -> Method[Any]:
        return method_of(self.record.recipe)

    @property
    def last_stage(self) -> str | None:
        return next((stage for stage in reversed(self.record.recipe.stages) if stage in self.record.stages), None)

    @property
    def is_finished(self) -> bool:
        return self.method.is_finished(self)

    @property
    def can_predict(self) -> bool:
        return self.method.can_predict(self)

    def weights_path(self, stage: str) -> Path:
        """Named by the stage's key, so that the record never points at weights from other settings."""
        return self.folder / weights_name(stage, self.record.stages[stage].key)

    def has_weights(self, stage: str, key: str) -> bool:
        return (
            stage in self.record.stages and self.record.stages[stage].key == key and self.weights_path(stage).exists()
        )

    def caveats(self) -> list[str]:
        """What anyone who sees this run's results should be told."""
        record, caveats = self.record, []
        if record.settings.preset == "demo":
            caveats.append(f"{self.name} is a toy run: it shows the pipeline, not its accuracy.")
        if record.recipe.max_steps:
            caveats.append(f"{self.name} was cut short at {record.recipe.max_steps} steps a stage.")
        if not self.is_finished and not record.init:
            caveats.append(f"{self.name} has not finished training.")
        return caveats + self.method.caveats(self)

    def unlearned(self, outputs: dict[str, str]) -> list[str]:
        """A caveat for each of these stages that had no data. `outputs` says what each one learns."""
        empty = [stage for stage, record in self.record.stages.items() if stage in outputs and not record.steps]
        return [
            f"{self.name} had no {outputs[stage]} to learn from, so ignore its {outputs[stage]}." for stage in empty
        ]

    def require_voxel_fit(self, fit: VoxelFit, data_has_shapes: bool) -> None:
        if data_has_shapes and (own := self.record.settings.voxel_fit) != fit:
            raise InputError(
                f"The run {self.name} predicts {own} voxels, but this workspace holds {fit} ones. "
                f"Run `f3d preprocess voxelize --fit {own}` first, or name another run."
            )

    def save(self) -> None:
        write_text(self.folder / _RECORD, self.record.model_dump_json(indent=1))


def weights_name(stage: str, key: str) -> str:
    return f"{stage}-{key}.safetensors"


def checkpoint_name(key: str) -> str:
    return weights_name("checkpoint", key)


def default_workspace() -> Path:
    return Path(os.environ.get("F3D_WORKSPACE") or "workspace")


def run_folder(workspace_root: Path, name: str) -> Path:
    if not re.fullmatch(r"\w[\w.+-]{0,99}", name) or name == BASELINE_ROW:
        raise InputError(f"{name!r} can't name a run. Use letters, digits and . _ + -, and not {BASELINE_ROW!r}.")
    return workspace_root / "runs" / name


def list_runs(workspace_root: Path) -> list[Run]:
    return [Run.open(record.parent) for record in sorted(workspace_root.glob(f"runs/*/{_RECORD}"))]


def find_run(name_or_path: str | Path | None, workspace_root: str | Path | None = None) -> Run:
    """In the workspace, else as a path, else among the shipped runs. None is the shipped lift."""
    if not name_or_path:
        return Run.open(SHIPPED / "lift")
    root = Path(workspace_root) if workspace_root else default_workspace()
    for folder in (root / "runs" / name_or_path, Path(name_or_path), SHIPPED / name_or_path):
        if (folder / _RECORD).is_file():
            return Run.open(folder.resolve())
    names = ", ".join(run.name for run in list_runs(root))
    advice = f"{root} has: {names}." if names else "Train one with `f3d train`, or use the shipped one, lift."
    raise InputError(f"There is no run called {name_or_path}. {advice}")


def find_parent(run: Run, workspace_root: Path) -> Run:
    """The run that this one was fine-tuned from, by its key: in the workspace, or among the shipped runs."""
    stored = Path(run.record.init or "")
    folders = [record.parent for record in (*workspace_root.glob(f"runs/*/{_RECORD}"), *SHIPPED.glob(f"*/{_RECORD}"))]
    if stored.is_absolute() and (stored / _RECORD).is_file():
        folders.append(stored)
    for folder in sorted(folders, key=lambda folder: folder.name != stored.name):
        if (candidate := Run.open(folder.resolve())).key == run.record.init_key:
            return candidate
    raise InputError(
        f"The run {run.name} was fine-tuned from {stored.name}, which is not in this workspace as it was then. "
        "To train on, give its folder with --init."
    )
