"""What lift's first stage trains, and toward what."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import torch
from torch import Tensor

from data_tools.dataset import Dataset
from data_tools.errors import InputError
from f3dkit.devices import to_device
from f3dkit.losses.voxels import mean_iou
from f3dkit.methods.lift.network.heads import COVERAGE, LiftHeads
from f3dkit.methods.lift.network.room import RoomOutputs
from f3dkit.methods.lift.recipe import LiftRecipe
from f3dkit.methods.lift.training.batches import collate_tokens
from f3dkit.methods.lift.training.losses import object_losses, region_losses, room_losses, shape_loss, vote_losses
from f3dkit.models.weights import load_weights
from f3dkit.runs import Run
from f3dkit.training.batches import Batch
from f3dkit.training.tasks import Figures, Task

_PROPOSALS = 10  # of each image
_WEIGHTS = {
    "focal": 1.5,
    "gravity": 12,
    "heights": 2,
    "height_spread": 0.03,
    "walls": 0.5,
    "depth": 4,
    "layout": 1.5,
    "surface": 0.3,
    "vote_class": 1.5,
    "vote_box": 1,
    "region_class": 0.7,
    "region_box": 1,
    "translation": 1.5,
    "size": 4,
    "sides": 0.8,
    "front": 0.5,
    "standing": 0.1,
    "spread": 0.1,
    "shape": 1.2,
}
_MIN_CALIBRATION_OBJECTS = 30


def lift_task(run: Run, dataset: Dataset, feature_shards: list[Path], init: Run | None) -> Task:
    recipe, classes = run.record.recipe, run.record.settings.classes
    assert isinstance(recipe, LiftRecipe)
    torch.manual_seed(run.record.seed)
    heads = LiftHeads(recipe, len(classes))
    if init:
        if init.record.settings.classes != classes:
            raise InputError(
                f"{init.name} can't be given other classes than {', '.join(init.record.settings.classes)}."
            )
        load_weights(heads, init.weights_path("heads"))
    collate = partial(collate_tokens, dataset, feature_shards, recipe, classes, batch_size=recipe.heads.batch_size)
    splits = dataset.samples("train"), dataset.samples("val")
    return Task(heads, partial(_measure, heads), collate, *splits, finish=partial(_calibrate, heads))


def read_room(heads: LiftHeads, batch: Batch) -> RoomOutputs:
    tokens = batch["codes"] * batch["steps"][:, None, None]
    return heads.room(tokens, batch["summary"], batch["intrinsics"], bool(batch["mirrored"]))


def _measure(heads: LiftHeads, batch: Batch) -> Figures:
    losses, errors = _run(heads, batch)
    total = torch.stack([_WEIGHTS[name] * loss for name, loss in losses.items()]).sum()
    medians = {name: values.median() for name, values in errors.items() if len(values) and "spreads" not in name}
    return {"loss": total} | {f"{name}_loss": loss for name, loss in losses.items()} | medians


def _run(heads: LiftHeads, batch: Batch) -> tuple[Figures, Figures]:
    generator = torch.Generator().manual_seed(int(batch["seed"]))  # so that a resumed run draws the same
    room, asked, is_object = read_room(heads, batch), batch["asked"], batch["is_object"]
    proposals = _proposals(room, generator)
    boxes = torch.cat([asked, proposals], dim=1)
    regions = heads.objects.regions(room, boxes)
    poses = heads.objects.poses(room, regions.first(asked.shape[1]), batch["told"], is_object)
    losses, errors = object_losses(poses, room.up, batch)
    counts = torch.cat([is_object, torch.ones_like(proposals[..., 0], dtype=torch.bool)], dim=1)
    losses |= room_losses(room, batch) | vote_losses(room, batch) | region_losses(regions, counts, batch)
    if len(batch["shaped"]):
        logits = heads.objects.shape_logits(poses.features[batch["shaped"].unbind(1)])
        losses["shape"], errors["shape_iou"] = (
            shape_loss(logits, batch["grids"]),
            mean_iou(logits, batch["grids"])[None],
        )
    return losses, errors


def _proposals(room: RoomOutputs, generator: torch.Generator) -> Tensor:
    """(B, K, 4) votes, drawn so that small and doubtful objects come up too."""
    votes, scores = room.boxes.detach().flatten(1, 2), room.class_logits.detach().amax(-1).sigmoid().flatten(1)
    odds = scores * (votes[..., 2:] - votes[..., :2]).prod(-1) ** -0.7
    noise = to_device(torch.empty(odds.shape).exponential_(generator=generator), odds.device)
    rows = (odds / noise).topk(_PROPOSALS).indices
    return room.clipped(votes.gather(1, rows[..., None].expand(-1, -1, 4)))


def _calibrate(heads: LiftHeads, validation: Iterable[Batch]) -> None:
    """Make the intervals as wide as the validation split needs."""
    errors = [_run(heads, batch)[1] for batch in validation]
    if sum(len(own["distance_in_spreads"]) for own in errors) >= _MIN_CALIBRATION_OBJECTS:
        for index, name in enumerate(("distance_in_spreads", "size_in_spreads")):
            heads.interval_factors[index] = torch.cat([own[name] for own in errors]).quantile(COVERAGE)
