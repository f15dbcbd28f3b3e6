"""What a recipe can say."""

from collections.abc import Iterable
from dataclasses import field
from typing import Annotated, ClassVar, Literal

from pydantic import ConfigDict, Field
from pydantic.dataclasses import dataclass

STAGES = ("autoencoder", "layout", "1", "2", "3")  # Factored3D's, in training order
LATER_STAGES = ("estimators1", "estimators2", "4", "5")  # those of its extensions, each optional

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
    decoded_per_batch: Count | None = None  # limits the positives that get the voxel loss, the costly one
    shape_weight: Weight = 10
    rotation_weight: Weight = 1
    translation_weight: Weight = 1
    scale_weight: Weight = 1
    objectness_weight: Weight = 10
    losses: dict[str, Weight] = field(default_factory=dict)  # further ones, built in or "module:function"
    trains: Literal["all", "estimators"] = "all"  # the branches' estimators may learn alone, from `losses` alone


@dataclass(frozen=True, config=_STRICT)
class Recipe:
    """What every recipe has."""

    possible_stages: ClassVar[tuple[str, ...]]
    name: str
    pretrained: bool = True
    flips: bool = False
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    max_steps: Count | None = None  # cuts every stage short, for a trial
    validation_batches: Count = 100

    @property
    def stages(self) -> tuple[str, ...]:
        return tuple(filter(self.schedule, self.possible_stages))

    def schedule(self, stage: str) -> Schedule:
        return getattr(self, f"stage{stage}" if stage.isdigit() else stage)

    def uses_proposals(self, stages: Iterable[str]) -> bool:
        return any(isinstance(s, ObjectStage) and s.boxes == "proposed" for s in map(self.schedule, stages))


@dataclass(frozen=True, config=_STRICT, kw_only=True)
class FactoredRecipe(Recipe):
    possible_stages: ClassVar[tuple[str, ...]] = (*STAGES, *LATER_STAGES)
    autoencoder: Schedule
    layout: Schedule
    stage1: ObjectStage
    stage2: ObjectStage
    stage3: ObjectStage
    estimators1: ObjectStage | None = None
    estimators2: ObjectStage | None = None
    stage4: ObjectStage | None = None
    stage5: ObjectStage | None = None
    branches: tuple[str, ...] = ()  # further features for each box: cues, or "module:Class"
    coarse_size: tuple[CoarseSide, CoarseSide] = (128, 256)  # height and width for the coarse branch and the layout
    frozen_blocks: Annotated[int, Field(ge=0, le=3)] = 0  # ResNet stages left as pretrained, with the stem if any

    @property
    def object_stages(self) -> dict[str, ObjectStage]:
        return {stage: own for stage in self.stages if isinstance(own := self.schedule(stage), ObjectStage)}

    def branches_in(self, stage: str) -> tuple[str, ...]:
        """Branches join after stage 3, so that recipes share all before. With no later stage, they join at once."""
        return self.branches if stage in LATER_STAGES or self.stages[-1] == "3" else ()


@dataclass(frozen=True, config=_STRICT, kw_only=True)
class LiftRecipe(Recipe):
    possible_stages: ClassVar[tuple[str, ...]] = ("heads", "shapes")
    heads: Schedule
    shapes: Schedule | None = None  # without it, shapes come from the heads alone
    tokens: Annotated[int, Field(ge=24, le=4096)] = 588  # of each image: 28 × 21, for 392 × 294 pixels
    snapshot_chance: Share = 0.7  # that a rendered training view is made to look like a snapshot
    token_width: HeadWidth = 160
    object_width: HeadWidth = 256
    corrections: Annotated[int, Field(ge=0, le=4)] = 2  # times that each 3D box is compared with its 2D box
    window_chance: Share = 0.6  # that a batch sees only part of each view
    decoded_per_batch: Count = 32  # limits the objects that get the shape loss


AnyRecipe = FactoredRecipe | LiftRecipe


def stage_label(stage: str) -> str:
    return f"stage {stage}" if stage.isdigit() else stage
