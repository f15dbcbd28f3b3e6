"""One batch through the heads, to its losses and errors."""

import torch
from torch import Tensor

from f3dkit.devices import to_device
from f3dkit.losses.voxels import mean_iou
from f3dkit.methods.lift.network.heads import LiftHeads
from f3dkit.methods.lift.network.room import RoomOutputs
from f3dkit.methods.lift.training.batch import Inputs, LiftBatch, ObjectTruth
from f3dkit.methods.lift.training.detection_losses import photo_vote_loss, region_losses, vote_losses
from f3dkit.methods.lift.training.inheritance import kept_labels_loss, kept_votes_loss
from f3dkit.methods.lift.training.masked import known_error, weighted_mean
from f3dkit.methods.lift.training.object_losses import object_losses, shape_loss
from f3dkit.methods.lift.training.room_losses import map_losses, room_losses
from f3dkit.training.tasks import Figures

_PROPOSALS = 10  # of each image, beside its true boxes
_SMALL_BOX_POWER = 0.7  # a vote's odds of becoming a proposal fall with this power of its box's area
_WEIGHTS = {
    "focal": 1.5,
    "gravity": 12,
    "camera_height": 2,
    "ceiling_height": 1,
    "height_spread": 0.03,
    "walls": 0.5,
    "depth": 4,
    "layout": 1.5,
    "surface": 0.3,
    "map_depth": 4,
    "map_slope": 8,
    "map_label": 1.5,
    "vote_class": 1.5,
    "vote_box": 1,
    "photo_vote": 1,
    "region_class": 0.7,
    "region_box": 1,
    "translation": 1.5,
    "size": 4,
    "sides": 0.8,
    "front": 0.5,
    "standing": 0.1,
    "spread": 0.1,
    "shape": 1.2,
    "kept_votes": 3,
    "kept_labels": 1.5,
}


def measure(heads: LiftHeads, parent: LiftHeads | None, batch: LiftBatch) -> Figures:
    """With a `parent`, the heads keep what it knew of the classes that the batch doesn't label."""
    room, figures = read_room(heads, batch), {}
    losses, listed = room_losses(room, batch.room), len(batch.objects.is_object) if batch.objects else 0
    if batch.objects:
        own_losses, errors = object_results(heads, room.first(listed), batch.objects, batch)
        losses |= own_losses
        figures = {name: values.median() for name, values in errors.items() if len(values) and "spreads" not in name}
    if heads.maps:
        log_depth, label_logits = heads.maps(room)
        losses |= map_losses(log_depth, label_logits, batch.maps)
        if listed < len(log_depth):
            photos, true_depth_m = slice(listed, None), batch.maps.depth_m[listed:]
            losses["photo_vote"] = photo_vote_loss(
                room.class_logits[photos], batch.maps.labels[photos], batch.maps.candidates[photos]
            )
            depth_error = known_error(log_depth[photos].detach(), true_depth_m.log()).expm1().abs()
            figures["photo_depth_error"] = weighted_mean(depth_error, true_depth_m > 0)
    if parent and listed:
        with torch.no_grad():
            before, owner = read_room(parent, batch).first(listed), batch.room.owner[:listed]
            parent_maps = parent.maps(before) if parent.maps else None
        losses["kept_votes"] = kept_votes_loss(room.first(listed), before, owner, batch.is_labelled)
        if parent_maps:
            losses["kept_labels"] = kept_labels_loss(label_logits[:listed], parent_maps[1], owner)
    total = torch.stack([_WEIGHTS[name] * loss for name, loss in losses.items()]).sum()
    return {"loss": total} | {f"{name}_loss": loss for name, loss in losses.items()} | figures


def read_room(heads: LiftHeads, batch: LiftBatch) -> RoomOutputs:
    return heads.room(tokens_of(batch.inputs), batch.inputs.summary, batch.inputs.intrinsics, batch.mirrored)


def tokens_of(inputs: Inputs) -> Tensor:
    device = inputs.codes.device.type
    dtype = torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else torch.float32
    return inputs.codes.to(dtype).mul_(inputs.steps.to(dtype)[:, None, None])


def object_results(
    heads: LiftHeads, room: RoomOutputs, truth: ObjectTruth, batch: LiftBatch
) -> tuple[Figures, Figures]:
    """The losses, and the errors of each object that isn't ignored. `room` is of the views that list objects."""
    posed, proposals = truth.first(batch.most_objects), _proposals(room, batch.seed)
    regions = heads.objects.regions(room, torch.cat([posed.proposal, proposals], dim=1))
    poses = heads.objects.poses(room, regions.first(batch.most_objects), posed.class_hint, posed.is_object)
    losses, errors = object_losses(poses, room.up, posed)
    errors = {name: values[batch.object_places.unbind(1)] for name, values in errors.items()}
    counts = torch.cat([posed.is_object, torch.ones_like(proposals[..., 0], dtype=torch.bool)], dim=1)
    losses |= vote_losses(room, batch.room.owner[: len(counts)], truth, batch.is_labelled)
    losses |= region_losses(regions, counts, truth, batch.is_labelled)
    if len(batch.shaped_places):
        logits = heads.objects.shape_logits(poses.features[batch.shaped_places.unbind(1)])
        losses["shape"], errors["shape_iou"] = shape_loss(logits, batch.grids), mean_iou(logits, batch.grids)[None]
    return losses, errors


def _proposals(room: RoomOutputs, seed: int) -> Tensor:
    """(B, K, 4) votes, drawn so that small and doubtful objects come up too. A resumed run draws the same."""
    votes, scores = room.boxes.detach().flatten(1, 2), room.class_logits.detach().amax(-1).sigmoid().flatten(1)
    odds = scores * (votes[..., 2:] - votes[..., :2]).prod(-1) ** -_SMALL_BOX_POWER
    noise = torch.empty(odds.shape).exponential_(generator=torch.Generator().manual_seed(seed))
    rows = (odds / to_device(noise, odds.device)).topk(min(_PROPOSALS, odds.shape[1])).indices
    return room.clipped(votes.gather(1, rows[..., None].expand(-1, -1, 4)))
