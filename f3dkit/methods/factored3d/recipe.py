"""What a recipe for Factored3D can say."""

from collections.abc import Collection
from dataclasses import field
from typing import Annotated, ClassVar, Literal

from pydantic import Field
from pydantic.dataclasses import dataclass

from f3dkit.recipes.settings import STRICT, Count, Recipe, Schedule, Weight

STAGES = ("autoencoder", "layout", "1", "2", "3")  # Factored3D's, in training order
LATER_STAGES = ("estimators1", "estimators2", "4", "5")  # those of its extensions, each optional
ORACLE_BRANCHES = {f"true-{cue}": cue for cue in ("normal", "height", "depth")}  # fed true maps, not estimates
POINT_LOSS_NAMES = ("chamfer", "emd", "pose-chamfer", "pose-emd")

CoarseSide = Annotated[int, Field(gt=0, multiple_of=64)]


@dataclass(frozen=True, config=STRICT)
class ObjectStage(Schedule):
    always_in_key: ClassVar[tuple[str, ...]] = (
        *Schedule.always_in_key, "boxes", "shape_target", "positives_per_image", "boxes_per_image", "decoded_per_batch",
        "shape_weight", "rotation_weight", "translation_weight", "scale_weight", "objectness_weight", "losses",
        "trains",
    )  # fmt: skip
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


@dataclass(frozen=True, config=STRICT, kw_only=True)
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
    branches: tuple[str, ...] = ()  # further features for each box: cues, oracles, or "module:Class"
    coarse_size: tuple[CoarseSide, CoarseSide] = (128, 256)  # height and width for the coarse branch and the layout
    frozen_blocks: Annotated[int, Field(ge=0, le=3)] = 0  # ResNet stages left as pretrained, with the stem if any

    @property
    def object_stages(self) -> dict[str, ObjectStage]:
        return {stage: own for stage in self.stages if isinstance(own := self.schedule(stage), ObjectStage)}

    @property
    def is_oracle(self) -> bool:
        return any(name in ORACLE_BRANCHES for name in self.branches)

    def branches_in(self, stage: str) -> tuple[str, ...]:
        """Branches join after stage 3, so that recipes share all before. With no later stage, they join at once."""
        return self.branches if stage in LATER_STAGES or self.stages[-1] == "3" else ()

    def uses_proposals(self, stages: Collection[str]) -> bool:
        return any(settings.boxes == "proposed" for stage, settings in self.object_stages.items() if stage in stages)
