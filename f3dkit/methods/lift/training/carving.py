"""lift's second stage: the carver learns from the boxes and tokens of the finished heads."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import torch
from torch import Tensor

from data_tools.dataset import Dataset, Sample
from data_tools.seeding import Random
from data_tools.settings import Split
from data_tools.voxels import GRID_SIDE
from f3dkit.losses.voxels import mean_iou
from f3dkit.methods.lift.network.carver import Carver, OrientedBoxes
from f3dkit.methods.lift.network.fronts import likeliest_front
from f3dkit.methods.lift.network.geometry import heading, level_axes, object_axes
from f3dkit.methods.lift.network.heads import LiftHeads
from f3dkit.methods.lift.network.room import RoomOutputs
from f3dkit.methods.lift.recipe import LiftRecipe
from f3dkit.methods.lift.training.batch import LiftBatch
from f3dkit.methods.lift.training.batches import Collator, Example, examples_of
from f3dkit.methods.lift.training.inheritance import inherit
from f3dkit.methods.lift.training.object_losses import shape_loss
from f3dkit.methods.lift.training.objective import read_room
from f3dkit.methods.protocol import Training
from f3dkit.models.weights import load_weights
from f3dkit.training.tasks import Figures, Task

_SIDES_JITTER = 0.05  # of the box's width or depth
_TOP_CHANCE, _LOG_TOP_RANGE = 0.25, (-0.2, 0.6)


@dataclass(frozen=True, eq=False)
class CarvingBatch[T = Tensor]:
    views: LiftBatch[T]  # whose grids are those of the jittered boxes
    low: T  # (S, 3) each jittered box's corners, with the object's own box as 0 to 1
    high: T


def carving_task(training: Training) -> Task[Example]:
    run, init = training.run, training.init
    recipe, classes = run.record.recipe_as(LiftRecipe), run.record.settings.classes
    torch.manual_seed(run.record.seed)
    carver, heads = Carver(recipe.token_width, len(classes)), LiftHeads(recipe, len(classes))
    load_weights(heads, run.weights_path("heads"))
    if init:
        inherit(carver, init.weights_path("shapes"), adds_classes=classes != init.record.settings.classes)
    collator = Collator.of(training.workspace, recipe, classes, recipe.schedule("shapes").batch_size)
    examples = (examples_of(with_shapes(collator.dataset, split), recipe) for split in ("train", "val"))
    measure = partial(_measure, heads.to(training.device).eval(), carver)
    return Task(carver, measure, partial(_collate, collator), next(examples), next(examples), bucket=Example.bucket)


def with_shapes(dataset: Dataset, split: Split) -> list[Sample]:
    return [sample for sample in dataset.samples(split) if sample.objects.has_shape.any()]


def reboxed(grid: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The grid of another box, whose corners are given with the grid's own box as 0 to 1."""
    cells = np.floor(low[:, None] * GRID_SIDE + np.outer(high - low, np.arange(GRID_SIDE) + 0.5))
    x, y, z = cells.clip(-1, GRID_SIDE).astype(int) + 1
    return np.pad(grid, 1)[x][:, y][:, :, z]


def _collate(collator: Collator, examples: list[Example], rng: Random) -> CarvingBatch[np.ndarray]:
    """Boxes are made loose or tight, so that a part's usual place in the box is not enough to find it."""
    views = collator(examples, rng)
    count = len(views.grids)
    side, back, front = rng.normal(0, _SIDES_JITTER, (3, count))
    top = np.exp(rng.uniform(*_LOG_TOP_RANGE, count) * (rng.random(count) < _TOP_CHANCE))
    low, high = np.stack([side, np.zeros(count), back], axis=1), np.stack([1 - side, top, 1 + front], axis=1)
    grids = np.array(list(map(reboxed, views.grids, low, high, strict=True)), bool).reshape(count, *(GRID_SIDE,) * 3)
    return CarvingBatch(replace(views, grids=grids), low, high)


def _measure(heads: LiftHeads, carver: Carver, batch: CarvingBatch) -> Figures:
    if not len(grids := batch.views.grids):  # windows have cut off every object
        return {"loss": 0 * carver.position.sum()}
    with torch.no_grad():
        room = read_room(heads, batch.views)
        boxes = _boxes(heads, room, batch)
    logits = carver(room, boxes)
    return {"loss": shape_loss(logits, grids), "shape_iou": mean_iou(logits, grids)}


def _boxes(heads: LiftHeads, room: RoomOutputs, batch: CarvingBatch) -> OrientedBoxes:
    """As the heads predict them, but given the quarter turns that bring the true front round."""
    assert batch.views.objects
    truth, (image, row) = batch.views.objects.first(batch.views.most_objects), batch.views.shaped_places.unbind(1)
    regions, level = heads.objects.regions(room, truth.proposal), level_axes(room.up)
    poses = heads.objects.poses(room, regions, truth.class_hint, truth.is_object)
    relative, extent = likeliest_front(poses.sides_phasor, poses.front_phasors), poses.extents[-1]
    misturn = heading((truth.front[..., None, :] * level[:, None]).sum(-1)) - poses.bearing - relative
    relative = relative + (misturn / (torch.pi / 2)).round() * torch.pi / 2

    axes = object_axes((relative + poses.bearing)[image, row], level[image])
    size_m = extent.log_size(relative)[image, row].exp()
    shift_m = (batch.low + batch.high - 1) / 2 * size_m
    centre_m = (extent.centre_m[image, row, :, None] * level[image] + shift_m[..., None] * axes).sum(1)
    jittered_m = size_m * (batch.high - batch.low)
    return OrientedBoxes(image, truth.proposal[image, row], truth.category[image, row], axes, centre_m, jittered_m)
