"""The losses that a stage can add by name: the thesis's point losses, Li et al.'s cue losses, and users' own."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import torch
from torch import Tensor

from data_tools.cues import CUE_CHANNELS
from data_tools.errors import InputError
from f3dkit.losses.points.clouds import cell_points, placed
from f3dkit.losses.points.distances import chamfer_distance, earth_movers_distance
from f3dkit.losses.points.rotations import choice_of_bin
from f3dkit.methods.factored3d.networks.object_network import Factors
from f3dkit.methods.factored3d.recipe import FactoredRecipe
from f3dkit.models.branches import cue_map
from f3dkit.plugins import builtin_or_plugin


@dataclass(frozen=True, eq=False)
class Outputs:
    """What the network made of a batch's positive boxes."""

    factors: Factors
    estimates: dict[str, Tensor]  # by branch
    voxel_logits: Tensor | None  # of the rows in batch["shaped"], if the stage decodes shapes and there are any
    rotation_bins: Tensor  # (bins, 3, 3)


Loss = Callable[[Outputs, dict[str, Tensor]], Tensor | None]  # None where the batch lacks the labels


def point_loss(
    outputs: Outputs, batch: dict[str, Tensor], distance: Callable[[Tensor, Tensor], Tensor], count: int, whole: bool
) -> Tensor | None:
    """Between `count` points of each object: in the camera frame if `whole`, else only rotated."""
    if outputs.voxel_logits is None:
        return None
    rows, factors, generator = batch["shaped"], outputs.factors, torch.Generator().manual_seed(int(batch["seed"]))
    own = true = torch.ones_like(factors.log_scale[rows]), torch.zeros_like(factors.log_scale[rows])
    if whole:
        own = factors.log_scale[rows].exp(), factors.translation_m[rows]
        true = batch["scales_m"][rows, 0], batch["translation_m"][rows]
    points = cell_points(outputs.voxel_logits.sigmoid(), count, generator)
    truth = placed(cell_points(batch["grids"].float(), count, generator), batch["rotation"][rows], *true)

    def rough_distance_at(rotation: Tensor) -> Tensor:
        """A quarter of the points are enough to tell which of two bins is nearer."""
        return distance(placed(points[:, ::4], rotation, *own), truth[:, ::4])

    logits, bins = factors.rotation_logits[rows], outputs.rotation_bins
    at_likeliest = distance(placed(points, bins[logits.argmax(1)], *own), truth)
    return (at_likeliest + choice_of_bin(rough_distance_at, logits, bins, generator)).mean()


def cue_loss(outputs: Outputs, batch: dict[str, Tensor], cue: str) -> Tensor:
    """1 − cosine for normals, else the squared error, over the instances' pixels."""
    estimate, truth = cue_map(cue, outputs.estimates[cue]), batch[f"cue_{cue}"]
    known, truth = truth[:, 0].isfinite(), truth.nan_to_num()
    errors = 1 - (estimate * truth).sum(1) if cue == "normal" else (estimate - truth)[:, 0] ** 2
    return (errors * known).sum() / known.sum().clamp(min=1)


POINT_LOSSES: dict[str, Loss] = {
    "chamfer": partial(point_loss, distance=chamfer_distance, count=1024, whole=True),
    "emd": partial(point_loss, distance=earth_movers_distance, count=512, whole=True),
    "pose-chamfer": partial(point_loss, distance=chamfer_distance, count=1024, whole=False),
    "pose-emd": partial(point_loss, distance=earth_movers_distance, count=512, whole=False),
}
LOSSES = POINT_LOSSES | {cue: partial(cue_loss, cue=cue) for cue in CUE_CHANNELS}


def stage_losses(recipe: FactoredRecipe, stage: str) -> dict[str, Loss]:
    """Refuses those that could never apply."""
    settings = recipe.object_stages[stage]
    names = [name for name, weight in settings.losses.items() if weight]
    for name in names:
        if name in POINT_LOSSES and settings.shape_target != "voxels":
            raise InputError(f"The loss {name} needs a stage whose shape_target is voxels, unlike {stage}.")
        if name in CUE_CHANNELS and name not in recipe.branches_in(stage):
            raise InputError(f"The loss {name} needs {name} among the branches, which stage {stage} lacks.")
    if settings.trains == "estimators" and not (names and recipe.branches_in(stage)):
        raise InputError(f"Stage {stage} trains estimators, so it needs branches and losses.")
    return {name: builtin_or_plugin(name, LOSSES, "loss") for name in names}
