"""What a recipe for lift can say, and the built-in values."""

from collections.abc import Collection
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

from pydantic import Field
from pydantic.dataclasses import dataclass

from data_tools.settings import PresetName
from f3dkit.methods.lift.network.canvas import ALL_LENSES, USUAL_LENSES, Lenses
from f3dkit.recipes.settings import STRICT, Count, Recipe, Schedule, Share

HeadWidth = Annotated[int, Field(gt=0, multiple_of=8)]


@dataclass(frozen=True, config=STRICT, kw_only=True)
class LiftRecipe(Recipe):
    possible_stages: ClassVar[tuple[str, ...]] = ("heads", "shapes", "kinds")
    always_in_key: ClassVar[tuple[str, ...]] = (
        *Recipe.always_in_key, "heads", "shapes", "tokens", "snapshot_chance", "token_width", "object_width",
        "corrections", "window_chance", "decoded_per_batch",
    )  # fmt: skip
    heads: Schedule
    shapes: Schedule | None = None  # without it, shapes come from the heads alone
    kinds: Schedule | None = None  # without it, objects keep their free-form shapes
    tokens: Annotated[int, Field(ge=24, le=4096)] = 588  # of each image: 28 × 21, for 392 × 294 pixels
    snapshot_chance: Share = 0.7  # that a rendered view, or a crop of a photo, is made to look like a snapshot
    token_width: HeadWidth = 160
    object_width: HeadWidth = 256
    corrections: Annotated[int, Field(ge=0, le=4)] = 2  # times that each 3D box is compared with its 2D box
    window_chance: Share = 0.6  # that a batch sees only part of each view
    decoded_per_batch: Count = 32  # limits the objects that get the shape loss
    backbone: Literal["small", "base"] = "small"  # DINOv2's size
    # Also learn class and depth maps, from real photos too, and fit the scene to them. With "auto", a run does that if
    # its workspace has whole homes or photos with class maps.
    whole_room: bool | Literal["auto"] = False
    photo_crops: Annotated[int, Field(ge=0, le=16)] = 0  # of each training photo with a class map, beside the whole
    channel_dropout: Annotated[float, Field(ge=0, lt=1)] = 0  # of the backbone's tokens, in training

    @property
    def lenses(self) -> Lenses:
        return ALL_LENSES if self.whole_room else USUAL_LENSES


_HEADS = Schedule(
    epochs=6,
    batch_size=16,
    learning_rate=2.5e-3,
    final_rate_share=0.01,
    warmup_steps=30,
    optimizer="muon",
    weight_decay=0.1,
    max_gradient_norm=5,
)
_SHAPES = replace(_HEADS, epochs=2, batch_size=8, learning_rate=3e-3, weight_decay=0.05)
_KINDS = replace(_HEADS, epochs=4, learning_rate=2e-3)
_LIFT = LiftRecipe(
    name="lift", heads=_HEADS, shapes=_SHAPES, kinds=_KINDS, flips=True, validation_batches=25, whole_room="auto"
)
_DEMO = replace(_LIFT, heads=replace(_HEADS, warmup_steps=10), tokens=108, validation_batches=5)
_SHIPPED = replace(
    _LIFT,
    shapes=replace(_SHAPES, epochs=1),
    validation_batches=40,
    token_width=192,
    photo_crops=2,
    channel_dropout=0.1,
)


def lift_recipe(preset: PresetName) -> LiftRecipe:
    return {"demo": _DEMO, "lift": _SHIPPED}.get(preset, _LIFT)


def fine_tuning_recipe(recipe: LiftRecipe, trained: Collection[str]) -> LiftRecipe:
    """With schedules for a few hundred new images. `trained` are the stages that the parent has."""

    def gentle(schedule: Schedule) -> Schedule:
        return replace(schedule, epochs=12, learning_rate=2e-4, warmup_steps=10)

    shapes = gentle(recipe.shapes) if recipe.shapes and "shapes" in trained else None
    kinds = recipe.kinds if "kinds" in trained else None
    return replace(recipe, heads=gentle(recipe.heads), shapes=shapes, kinds=kinds, max_steps=None)
