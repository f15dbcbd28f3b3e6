"""The built-in recipes of Factored3D and its extensions, for each preset."""

from dataclasses import replace
from functools import partial
from typing import Any

from data_tools.settings import PresetName
from f3dkit.methods.factored3d.recipe import ORACLE_BRANCHES, FactoredRecipe, ObjectStage
from f3dkit.methods.protocol import BuiltinRecipe
from f3dkit.recipes import Schedule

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

_BASES: dict[PresetName, FactoredRecipe] = {"demo": _DEMO, "small": _SMALL, "paper": _PAPER, "lift": _SMALL}


def _one_more_epoch(preset: PresetName, **changes: Any) -> FactoredRecipe:
    """A row of the thesis's Table 4.1."""
    base = _BASES[preset]
    return replace(base, stage4=replace(base.stage3, **changes))


def _with_cues(preset: PresetName, cues: tuple[str, ...]) -> FactoredRecipe:
    """Li et al.'s two phases: the estimators alone, then everything."""
    base, is_paper, losses = _BASES[preset], preset == "paper", dict.fromkeys(cues, 1.0)
    joint = replace(base.stage3, losses=losses)
    alone = replace(joint, trains="estimators", learning_rate=1e-4 if is_paper else 3e-3)
    if cues:
        on_true_boxes = replace(alone, boxes="true", epochs=4 if is_paper else 1)
        on_proposals = replace(alone, epochs=1 if is_paper else 0.25, learning_rate=1e-4 if is_paper else 1e-3)
        base = replace(base, estimators1=on_true_boxes, estimators2=on_proposals, branches=cues)
    if is_paper:
        return replace(base, stage4=replace(joint, boxes="true", epochs=4), stage5=replace(joint, epochs=5))
    # A new branch starts at zero weight, and one epoch at stage 3's rate would barely bring it into use.
    return replace(base, stage4=replace(joint, epochs=3, learning_rate=_SHORT.learning_rate))


def _with_oracle(preset: PresetName, branch: str) -> FactoredRecipe:
    """The cues' joint phase, with the true map in place of an estimate."""
    return replace(_with_cues(preset, ()), branches=(branch,))


_POSE_ONLY: dict[str, Any] = {"shape_weight": 0, "rotation_weight": 0}
_SOLO: dict[str, Any] = _POSE_ONLY | {"translation_weight": 0, "scale_weight": 0, "objectness_weight": 0}
RECIPES = {
    "factored3d": BuiltinRecipe("Factored3D, with the further epoch that makes it the control", _one_more_epoch),
    "chamfer": BuiltinRecipe(
        "Adds the Chamfer distance in the camera frame", partial(_one_more_epoch, losses={"chamfer": 4})
    ),
    "solo-chamfer": BuiltinRecipe(
        "That distance and no other loss", partial(_one_more_epoch, losses={"chamfer": 4}, **_SOLO)
    ),
    "pose-chamfer": BuiltinRecipe(
        "The Chamfer distance of rotated shapes, in place of the shape and rotation losses",
        partial(_one_more_epoch, losses={"pose-chamfer": 30}, **_POSE_ONLY),
    ),
    "pose-emd": BuiltinRecipe(
        "The same with the Earth Mover's distance",
        partial(_one_more_epoch, losses={"pose-emd": 30}, **_POSE_ONLY),
    ),
    "cue-normal": BuiltinRecipe("Adds a branch that estimates surface normals", partial(_with_cues, cues=("normal",))),
    "cue-height": BuiltinRecipe("The same for relative height", partial(_with_cues, cues=("height",))),
    "cue-depth": BuiltinRecipe("The same for relative depth", partial(_with_cues, cues=("depth",))),
    "cue-all": BuiltinRecipe("All three branches", partial(_with_cues, cues=("normal", "height", "depth"))),
    "cue-control": BuiltinRecipe(
        "The cues' joint phase with no branch, which makes it their control", partial(_with_cues, cues=())
    ),
} | {
    f"oracle-{cue}": BuiltinRecipe(f"Feeds the {cue} branch the true map", partial(_with_oracle, branch=branch))
    for branch, cue in ORACLE_BRANCHES.items()
}


def fine_tuning_recipe(recipe: FactoredRecipe, last_stage: str) -> FactoredRecipe:
    """The networks and further losses of that stage, with schedules for a few hundred new images."""
    losses = recipe.object_stages[last_stage].losses
    objects = replace(recipe.stage3, epochs=12, batch_size=8, final_rate_share=0.02, warmup_steps=10, losses=losses)
    return FactoredRecipe(
        name=recipe.name,
        pretrained=False,
        flips=True,
        precision=recipe.precision,
        validation_batches=recipe.validation_batches,
        autoencoder=recipe.autoencoder,
        layout=Schedule(epochs=4, final_rate_share=0.02, warmup_steps=10),
        stage1=replace(objects, boxes="true"),
        stage2=objects,
        stage3=objects,
        branches=recipe.branches_in(last_stage),
        coarse_size=recipe.coarse_size,
        frozen_blocks=recipe.frozen_blocks,
    )
