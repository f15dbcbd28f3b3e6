"""lift's second stage: the carver learns from the boxes and tokens of the finished heads."""

from functools import partial
from pathlib import Path

import numpy as np
import torch

from data_tools.dataset import Dataset, Sample
from data_tools.seeding import Random
from data_tools.settings import Split
from data_tools.voxels import GRID_SIDE
from f3dkit.losses.voxels import mean_iou
from f3dkit.methods.lift.network.carver import Blocks, Carver
from f3dkit.methods.lift.network.fronts import likeliest_front
from f3dkit.methods.lift.network.geometry import heading, level_axes, object_axes
from f3dkit.methods.lift.network.heads import LiftHeads
from f3dkit.methods.lift.network.room import RoomOutputs
from f3dkit.methods.lift.recipe import LiftRecipe
from f3dkit.methods.lift.training.batches import collate_tokens
from f3dkit.methods.lift.training.losses import shape_loss
from f3dkit.methods.lift.training.task import read_room
from f3dkit.models.weights import load_weights
from f3dkit.runs import Run
from f3dkit.training.batches import Arrays, Batch, Collate
from f3dkit.training.tasks import Figures, Task

_SIDES_JITTER = 0.05  # of the box's width or depth
_TOP_CHANCE, _LOG_TOP_RANGE = 0.25, (-0.2, 0.6)


def carving_task(
    run: Run, dataset: Dataset, feature_shards: list[Path], init: Run | None, device: torch.device
) -> Task:
    recipe, classes = run.record.recipe, run.record.settings.classes
    assert isinstance(recipe, LiftRecipe) and recipe.shapes
    torch.manual_seed(run.record.seed)
    carver, heads = Carver(recipe.token_width, len(classes)), LiftHeads(recipe, len(classes))
    load_weights(heads, run.weights_path("heads"))
    if init:
        load_weights(carver, init.weights_path("shapes"))
    collate = partial(collate_tokens, dataset, feature_shards, recipe, classes, batch_size=recipe.shapes.batch_size)
    splits = with_shapes(dataset, "train"), with_shapes(dataset, "val")
    return Task(carver, partial(_measure, heads.to(device).eval(), carver), partial(_collate, collate), *splits)


def with_shapes(dataset: Dataset, split: Split) -> list[Sample]:
    return [sample for sample in dataset.samples(split) if sample.objects.has_shape.any()]


def reboxed(grid: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """The grid of another box, whose corners are given with the grid's own box as 0 to 1."""
    cells = np.floor(low[:, None] * GRID_SIDE + np.outer(high - low, np.arange(GRID_SIDE) + 0.5))
    x, y, z = cells.clip(-1, GRID_SIDE).astype(int) + 1
    return np.pad(grid, 1)[x][:, y][:, :, z]


def _collate(collate: Collate, samples: list[Sample], rng: Random) -> Arrays:
    """Boxes are made loose or tight, so that a part's usual place in the box is not enough to find it."""
    batch = collate(samples, rng)
    count = len(batch["shaped"])
    side, back, front = rng.normal(0, _SIDES_JITTER, (3, count))
    top = np.exp(rng.uniform(*_LOG_TOP_RANGE, count) * (rng.random(count) < _TOP_CHANCE))
    low, high = np.stack([side, np.zeros(count), back], axis=1), np.stack([1 - side, top, 1 + front], axis=1)
    grids = np.array(list(map(reboxed, batch["grids"], low, high, strict=True)), bool).reshape(count, *(GRID_SIDE,) * 3)
    return batch | {"grids": grids, "low": low, "high": high}


def _measure(heads: LiftHeads, carver: Carver, batch: Batch) -> Figures:
    if not len(batch["shaped"]):  # windows have cut off every object
        return {"loss": 0 * carver.position.sum()}
    with torch.no_grad():
        room = read_room(heads, batch)
        blocks = _blocks(heads, room, batch)
    logits = carver(room, blocks)
    return {"loss": shape_loss(logits, batch["grids"]), "shape_iou": mean_iou(logits, batch["grids"])}


def _blocks(heads: LiftHeads, room: RoomOutputs, batch: Batch) -> Blocks:
    """As the heads predict them, but given the quarter turns that bring the true front round."""
    regions, (image, row) = heads.objects.regions(room, batch["asked"]), batch["shaped"].unbind(1)
    poses, level = heads.objects.poses(room, regions, batch["told"], batch["is_object"]), level_axes(room.up)
    relative, extent = likeliest_front(poses.sides_phasor, poses.front_phasors), poses.extents[-1]
    misturn = heading((batch["front"][..., None, :] * level[:, None]).sum(-1)) - poses.bearing - relative
    relative = relative + (misturn / (torch.pi / 2)).round() * torch.pi / 2

    axes = object_axes((relative + poses.bearing)[image, row], level[image])
    size_m, low, high = extent.log_size(relative)[image, row].exp(), batch["low"], batch["high"]
    shift_m = (low + high - 1) / 2 * size_m
    centre_m = (extent.centre_m[image, row, :, None] * level[image] + shift_m[..., None] * axes).sum(1)
    return Blocks(
        image, batch["asked"][image, row], batch["category"][image, row], axes, centre_m, size_m * (high - low)
    )
