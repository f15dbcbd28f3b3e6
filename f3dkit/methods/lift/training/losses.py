"""lift's losses. A label that is NaN is unknown, and costs nothing."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from f3dkit.methods.lift.network.fronts import front_logits, likeliest_front
from f3dkit.methods.lift.network.geometry import heading, level_axes, paired_iou, phasor
from f3dkit.methods.lift.network.objects import Poses, Regions
from f3dkit.methods.lift.network.room import RoomOutputs

Batch = dict[str, Tensor]


def room_losses(room: RoomOutputs, batch: Batch) -> dict[str, Tensor]:
    height_error = _error(room.log_camera_height, batch["camera_height_m"].log())
    surface_loss = F.cross_entropy(
        room.surface_logits.flatten(0, 2), batch["surface"].flatten(), reduction="none", ignore_index=-1
    )
    return {
        "focal": (room.focal / batch["intrinsics"][:, 0]).log().abs().mean(),
        "gravity": _error(room.up, batch["up"]).norm(dim=1).mean(),
        "heights": height_error.abs().mean()
        + _error(room.log_ceiling_height, batch["ceiling_m"].log()).abs().mean() / 2,
        "height_spread": _spread_loss(room.log_camera_height_spread, height_error, batch["camera_height_m"].isfinite()),
        "walls": _error(room.walls_phasor, phasor(4 * batch["walls_heading"])).norm(dim=1).mean(),
        "depth": _error(room.log_depth, batch["depth_m"].log()).abs().mean(),
        "layout": _error(room.log_layout_depth, batch["layout_depth_m"].log()).abs().mean(),
        "surface": surface_loss.mean(),
    }


def vote_losses(room: RoomOutputs, batch: Batch) -> dict[str, Tensor]:
    """Each token votes for the class and box of the object that it sees. Small objects' tokens count for more."""
    owner = batch["owner"].flatten(1)  # a row of the boxes, or -1
    rows = owner.clamp(min=0)
    is_object = (owner >= 0) & batch["is_object"].gather(1, rows)
    boxes = batch["boxes"].gather(1, rows[..., None].expand(-1, -1, 4))
    iou = paired_iou(room.boxes.flatten(1, 2), boxes)
    token_counts = torch.zeros_like(batch["is_object"], dtype=iou.dtype).scatter_add(1, rows, is_object.to(iou.dtype))
    weight = is_object * token_counts.gather(1, rows).clamp(min=4).rsqrt()
    weight = weight / weight.sum().clamp(min=1)
    logits = room.class_logits.flatten(1, 2)
    quality = (
        F.one_hot(batch["category"].gather(1, rows), logits.shape[-1])
        * (is_object * (0.3 + 0.7 * iou.detach()))[..., None]
    )
    per_token = _quality_loss(logits, quality)
    background = (per_token * (owner < 0)).sum() / is_object.sum().clamp(min=100)
    return {
        "vote_class": (per_token * weight).sum() + background,
        "vote_box": (-iou.clamp(min=0.02).log() * weight).sum(),
    }


def region_losses(regions: Regions, counts: Tensor, batch: Batch) -> dict[str, Tensor]:
    """Only the regions that `counts` are learned from."""
    overlaps = paired_iou(regions.asked[:, :, None], batch["boxes"][:, None])
    iou, rows = overlaps.max(-1)
    is_object = batch["is_object"].gather(1, rows)
    counts = counts & (is_object | (iou < 0.4))
    truth = batch["boxes"].gather(1, rows[..., None].expand(-1, -1, 4))
    refined_iou, matched = paired_iou(regions.boxes, truth), counts & is_object & (iou > 0.4)
    quality = ((refined_iou.detach() - 0.3) / 0.6).clamp(0, 1) * matched
    targets = F.one_hot(batch["category"].gather(1, rows), regions.class_logits.shape[-1]) * quality[..., None]
    return {
        "region_class": _mean(
            F.binary_cross_entropy_with_logits(regions.class_logits, targets, reduction="none").sum(-1), counts
        ),
        "region_box": _mean(1 - refined_iou, matched),
    }


def object_losses(poses: Poses, up: Tensor, batch: Batch) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """The losses, and each object's errors. Truth is moved into the predicted level frame, as at prediction."""
    is_object, axes = batch["is_object"], level_axes(up.detach())[:, None]
    centre_m, front = ((batch[name][..., None, :] * axes).sum(-1) for name in ("translation_m", "front"))
    relative_heading, distance_m = heading(front) - poses.bearing, centre_m.norm(dim=-1)
    offsets_m = torch.stack([(extent.centre_m - centre_m).norm(dim=-1) for extent in poses.extents])
    size_errors = torch.stack([extent.log_size(relative_heading) for extent in poses.extents]) - batch["size_m"].log()
    distance_error = (poses.extents[-1].centre_m.norm(dim=-1) / distance_m).log()
    log_errors = torch.cat([distance_error[..., None], size_errors[-1]], dim=-1)
    four_sides = relative_heading[..., None] + torch.arange(4, device=up.device) * torch.pi / 2
    front_loss = -front_logits(poses.front_phasors, four_sides).log_softmax(-1)[..., 0]
    standing = batch["standing"]
    standing_loss = F.binary_cross_entropy_with_logits(poses.standing_logit, standing.nan_to_num(), reduction="none")
    losses = {
        "translation": _mean(offsets_m.mean(0) * (3 / distance_m.clamp(min=1.5)).sqrt(), is_object),
        "size": _mean(size_errors.abs().mean((0, -1)), is_object),
        "sides": _mean((poses.sides_phasor - phasor(4 * relative_heading)).norm(dim=-1), is_object),
        "front": _mean(front_loss, is_object & batch["front_known"]),
        "standing": _mean(standing_loss, is_object & standing.isfinite()),
        "spread": _spread_loss(poses.log_spreads, log_errors, is_object[..., None].expand_as(log_errors)),
    }
    turns = torch.where(batch["front_known"], 1, 4)  # without a front, any quarter turn is right
    misturn = likeliest_front(poses.sides_phasor.detach(), poses.front_phasors.detach()) - relative_heading
    in_spreads = log_errors.abs() / poses.log_spreads.exp()
    errors = {
        "translation_error_m": offsets_m[-1],
        "size_error": size_errors[-1].abs().mean(-1) / math.log(2),
        "rotation_error_deg": ((misturn * turns).cos().clamp(-1, 1).acos() / turns).rad2deg(),
        "distance_in_spreads": in_spreads[..., 0],
        "size_in_spreads": in_spreads[..., 1:],
    }
    return losses, {name: values.detach()[batch["objects"].unbind(1)] for name, values in errors.items()}


def shape_loss(logits: Tensor, grids: Tensor) -> Tensor:
    """Cross-entropy, and a soft IoU, without which thin parts would be given up."""
    filled, truth = logits.sigmoid().flatten(1), grids.flatten(1).to(logits.dtype)
    shared = (filled * truth).sum(1)
    soft_iou = shared / (filled.sum(1) + truth.sum(1) - shared)
    return F.binary_cross_entropy_with_logits(logits.flatten(1), truth) + (1 - soft_iou).mean()


def _error(predicted: Tensor, truth: Tensor) -> Tensor:
    return torch.where(truth.isfinite(), predicted - truth.nan_to_num(0, 0, 0), 0)


def _mean(values: Tensor, counts: Tensor) -> Tensor:
    return (values * counts).sum() / counts.sum().clamp(min=1)


def _spread_loss(log_spread: Tensor, error: Tensor, counts: Tensor) -> Tensor:
    """Laplace's negative log-likelihood. It teaches the spread alone."""
    return _mean(error.detach().abs() / log_spread.exp() + log_spread, counts)


def _quality_loss(logits: Tensor, quality: Tensor) -> Tensor:
    """Cross-entropy that fades where the score is already near its target, summed over classes."""
    focus = (logits.sigmoid() - quality) ** 2
    return (F.binary_cross_entropy_with_logits(logits, quality, reduction="none") * focus).sum(-1)
