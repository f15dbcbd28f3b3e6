"""Recipes: everything that decides a training run, as values."""

import dataclasses
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Any, ClassVar, Literal

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError
from pydantic.dataclasses import dataclass

from data_tools.errors import InputError, explain
from data_tools.settings import PresetName

STAGES = ("autoencoder", "layout", "1", "2", "3")  # Factored3D's, in training order

_STRICT = ConfigDict(extra="forbid", allow_inf_nan=False)
Positive = Annotated[float, Field(gt=0)]
Weight = Annotated[float, Field(ge=0)]
Count = Annotated[int, Field(ge=1)]
AtLeastTwo = Annotated[int, Field(ge=2)]  # batch norm needs two rows
Share = Annotated[float, Field(ge=0, le=1)]
HeadWidth = Annotated[int, Field(gt=0, multiple_of=8)]
CoarseSide = Annotated[int, Field(gt=0, multiple_of=64)]


@dataclass(frozen=True, config=_STRICT)
class Schedule:
    """Adam. The rate rises over `warmup_steps`, then follows a cosine down to `final_rate_share` of itself."""

    epochs: Positive
    batch_size: AtLeastTwo = 8
    learning_rate: Positive = 1e-4
    final_rate_share: Share = 1.0
    warmup_steps: Annotated[int, Field(ge=0)] = 0
    optimizer: Literal["adam", "muon"] = "adam"
    weight_decay: Weight = 0  # decoupled, as in AdamW
    max_gradient_norm: Positive | None = None


@dataclass(frozen=True, config=_STRICT)
class ObjectStage(Schedule):
    boxes: Literal["true", "proposed"] = "true"
    shape_target: Literal["code", "voxels"] = "code"
    positives_per_image: Count = 5
    boxes_per_image: Count = 40  # with proposals, negatives fill up to this
    decoded_per_batch: AtLeastTwo | None = None  # limits the positives that get the voxel loss, the costly one
    shape_weight: Weight = 10
    rotation_weight: Weight = 1
    translation_weight: Weight = 1
    scale_weight: Weight = 1
    objectness_weight: Weight = 10


@dataclass(frozen=True, config=_STRICT)
class Recipe:
    """What every recipe has."""

    stages: ClassVar[tuple[str, ...]]
    name: str
    pretrained: bool = True
    flips: bool = False
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    max_steps: Count | None = None  # cuts every stage short, for a trial
    validation_batches: Count = 100

    def schedule(self, stage: str) -> Schedule:
        return getattr(self, f"stage{stage}" if stage.isdigit() else stage)

    def uses_proposals(self, stages: Iterable[str]) -> bool:
        return any(isinstance(s, ObjectStage) and s.boxes == "proposed" for s in map(self.schedule, stages))


@dataclass(frozen=True, config=_STRICT, kw_only=True)
class FactoredRecipe(Recipe):
    stages: ClassVar[tuple[str, ...]] = STAGES
    autoencoder: Schedule
    layout: Schedule
    stage1: ObjectStage
    stage2: ObjectStage
    stage3: ObjectStage
    coarse_size: tuple[CoarseSide, CoarseSide] = (128, 256)  # height and width for the coarse branch and the layout
    frozen_blocks: Annotated[int, Field(ge=0, le=3)] = 0  # ResNet stages left as pretrained, with the stem if any


@dataclass(frozen=True, config=_STRICT, kw_only=True)
class LiftRecipe(Recipe):
    stages: ClassVar[tuple[str, ...]] = ("heads",)
    heads: Schedule
    tokens: Annotated[int, Field(ge=24, le=4096)] = 588  # of each image: 28 × 21, for 392 × 294 pixels
    snapshot_chance: Share = 0.7  # that a rendered training view is made to look like a snapshot
    token_width: HeadWidth = 160
    object_width: HeadWidth = 256
    corrections: Annotated[int, Field(ge=0, le=4)] = 2  # times that each 3D box is compared with its 2D box
    window_chance: Share = 0.6  # that a batch sees only part of each view
    decoded_per_batch: Count = 32  # limits the objects that get the shape loss


AnyRecipe = FactoredRecipe | LiftRecipe

_PAPER = FactoredRecipe(
    name="factored3d",
    autoencoder=Schedule(epochs=800, batch_size=32),
    layout=Schedule(epochs=8),
    stage1=ObjectStage(epochs=8),
    stage2=ObjectStage(epochs=1, boxes="proposed", positives_per_image=10),
    stage3=ObjectStage(epochs=1, boxes="proposed", positives_per_image=10, shape_target="voxels", shape_weight=2),
)

_SHORT = ObjectStage(
    epochs=5,
    batch_size=12,
    learning_rate=7e-4,
    final_rate_share=0.6,
    warmup_steps=30,
    positives_per_image=12,
    shape_weight=4,
    translation_weight=4,
    scale_weight=15,
    objectness_weight=4,
)
_SHORT_2 = replace(_SHORT, epochs=2, learning_rate=4e-4, boxes="proposed", positives_per_image=6, boxes_per_image=20)
_SMALL = replace(
    _PAPER,
    autoencoder=Schedule(epochs=10, batch_size=16, learning_rate=3e-3, final_rate_share=0.02, warmup_steps=20),
    layout=Schedule(epochs=1.5, batch_size=16, learning_rate=3e-4, final_rate_share=0.01, warmup_steps=30),
    stage1=_SHORT,
    stage2=_SHORT_2,
    stage3=replace(
        _SHORT_2,
        epochs=1,
        learning_rate=2.5e-4,
        final_rate_share=0.01,
        shape_target="voxels",
        shape_weight=15,
        decoded_per_batch=36,
    ),
    coarse_size=(64, 128),
    frozen_blocks=1,
    flips=True,
    validation_batches=25,
)

_DEMO = replace(
    _SMALL,
    autoencoder=replace(_SMALL.autoencoder, epochs=6, warmup_steps=5),
    layout=replace(_SMALL.layout, epochs=1, batch_size=8, warmup_steps=5),
    stage1=replace(_SMALL.stage1, epochs=3, batch_size=8, warmup_steps=5),
    stage2=replace(_SMALL.stage2, epochs=2, batch_size=8, warmup_steps=5),
    stage3=replace(_SMALL.stage3, batch_size=8, warmup_steps=5, decoded_per_batch=12),
    coarse_size=(64, 64),
    validation_batches=3,
)

_LIFT = LiftRecipe(
    name="lift",
    heads=Schedule(
        epochs=6,
        batch_size=16,
        learning_rate=2.5e-3,
        final_rate_share=0.01,
        warmup_steps=30,
        optimizer="muon",
        weight_decay=0.1,
        max_gradient_norm=5,
    ),
    flips=True,
    validation_batches=25,
)
_LIFT_DEMO = replace(_LIFT, heads=replace(_LIFT.heads, warmup_steps=10), tokens=108, validation_batches=5)

RECIPES: dict[str, dict[PresetName, AnyRecipe]] = {
    "factored3d": {"demo": _DEMO, "small": _SMALL, "paper": _PAPER, "lift": _SMALL},
    "lift": {"demo": _LIFT_DEMO, "small": _LIFT, "paper": _LIFT, "lift": _LIFT},
}


def stage_label(stage: str) -> str:
    return f"stage {stage}" if stage.isdigit() else stage


def builtin_recipe(name: str, preset: PresetName) -> AnyRecipe:
    if name not in RECIPES:
        raise InputError(f"There is no recipe called {name!r}. The recipes are: {', '.join(RECIPES)}.")
    return RECIPES[name][preset]


def fine_tuning(recipe: AnyRecipe) -> AnyRecipe:
    """The same networks, with schedules for a few hundred new images."""
    if isinstance(recipe, LiftRecipe):
        return replace(
            recipe, heads=replace(recipe.heads, epochs=12, learning_rate=2e-4, warmup_steps=10), max_steps=None
        )
    objects = replace(
        recipe.stage3,
        epochs=12,
        batch_size=8,
        final_rate_share=0.02,
        warmup_steps=10,
    )
    layout = Schedule(epochs=4, final_rate_share=0.02, warmup_steps=10)
    recipe = replace(recipe, layout=layout, stage1=replace(objects, boxes="true"), stage2=objects, stage3=objects)
    return replace(recipe, pretrained=False, flips=True, max_steps=None)


def with_overrides(recipe: AnyRecipe, assignments: Sequence[str]) -> AnyRecipe:
    """Apply KEY=VALUE pairs such as "stage1.epochs=2". Values are TOML, bare words, or "none"."""
    values = dataclasses.asdict(recipe)
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        section, _, name = key.rpartition(".")
        table = values.get(section) if section else values
        if not equals or not isinstance(table, dict) or name not in table or isinstance(table[name], dict):
            raise InputError(f"--set {assignment}: expected KEY=VALUE, with one of the keys that `f3d recipes` lists.")
        table[name] = text if isinstance(table[name], str) else _parse_value(text)
    try:
        return TypeAdapter(type(recipe)).validate_python(values)
    except ValidationError as error:
        raise InputError(f"--set {explain(error)}") from error


def flat_settings(recipe: Recipe) -> dict[str, Any]:
    """By the keys that `with_overrides` takes."""
    flat: dict[str, Any] = {}
    for key, value in dataclasses.asdict(recipe).items():
        flat |= {f"{key}.{name}": item for name, item in value.items()} if isinstance(value, dict) else {key: value}
    return flat


def _parse_value(text: str) -> object:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return None if text.lower() == "none" else text
