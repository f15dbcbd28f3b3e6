"""The losses of each object's pose and shape."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from f3dkit.methods.lift.network.fronts import front_logits, likeliest_front
from f3dkit.methods.lift.network.geometry import heading, level_axes, phasor
from f3dkit.methods.lift.network.objects import Poses
from f3dkit.methods.lift.training.batch import ObjectTruth
from f3dkit.methods.lift.training.masked import spread_loss, weighted_mean

_NEAR_M, _TYPICAL_DISTANCE_M = 1.5, 3  # an error in metres counts for less, by the root, the farther the object is
_SLIGHT_SIDE_M, _SLIGHT_WEIGHT = 0.25, 0.4  # flat and small things are many, and are placed by what holds them


def object_losses(poses: Poses, up: Tensor, truth: ObjectTruth) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
    """The losses, and each object's errors. Truth is moved into the predicted level frame, as at prediction."""
    axes = level_axes(up.detach())[:, None]
    weight = truth.is_object * torch.where(truth.size_m.amin(-1) < _SLIGHT_SIDE_M, _SLIGHT_WEIGHT, 1)
    centre_m, front = ((vectors[..., None, :] * axes).sum(-1) for vectors in (truth.translation_m, truth.front))
    relative_heading, distance_m = heading(front) - poses.bearing, centre_m.norm(dim=-1)
    offsets_m = torch.stack([(extent.centre_m - centre_m).norm(dim=-1) for extent in poses.extents])
    size_errors = torch.stack([extent.log_size(relative_heading) for extent in poses.extents]) - truth.size_m.log()
    distance_error = (poses.extents[-1].centre_m.norm(dim=-1) / distance_m).log()
    log_errors = torch.cat([distance_error[..., None], size_errors[-1]], dim=-1)
    four_sides = relative_heading[..., None] + torch.arange(4, device=up.device) * torch.pi / 2
    front_loss = -front_logits(poses.front_phasors, four_sides).log_softmax(-1)[..., 0]
    standing_loss = F.binary_cross_entropy_with_logits(
        poses.standing_logit, truth.standing.nan_to_num(), reduction="none"
    )
    nearness = (_TYPICAL_DISTANCE_M / distance_m.clamp(min=_NEAR_M)).sqrt()
    losses = {
        "translation": weighted_mean(offsets_m.mean(0) * nearness, weight),
        "size": weighted_mean(size_errors.abs().mean((0, -1)), weight),
        "sides": weighted_mean((poses.sides_phasor - phasor(4 * relative_heading)).norm(dim=-1), weight),
        "front": weighted_mean(front_loss, weight * truth.front_known),
        "standing": weighted_mean(standing_loss, truth.is_object & truth.standing.isfinite()),
        "spread": spread_loss(poses.log_spreads, log_errors, truth.is_object[..., None].expand_as(log_errors)),
    }
    turns = torch.where(truth.front_known, 1, 4)  # without a front, any quarter turn is right
    misturn = likeliest_front(poses.sides_phasor.detach(), poses.front_phasors.detach()) - relative_heading
    in_spreads = log_errors.abs() / poses.log_spreads.exp()
    errors = {
        "translation_error_m": offsets_m[-1],
        "size_error": size_errors[-1].abs().mean(-1) / math.log(2),
        "rotation_error_deg": ((misturn * turns).cos().clamp(-1, 1).acos() / turns).rad2deg(),
        "distance_in_spreads": in_spreads[..., 0],
        "size_in_spreads": in_spreads[..., 1:],
    }
    return losses, {name: values.detach() for name, values in errors.items()}


def shape_loss(logits: Tensor, grids: Tensor) -> Tensor:
    """Cross-entropy, and a soft IoU, without which thin parts would be given up."""
    filled, truth = logits.sigmoid().flatten(1), grids.flatten(1).to(logits.dtype)
    shared = (filled * truth).sum(1)
    soft_iou = shared / (filled.sum(1) + truth.sum(1) - shared)
    return F.binary_cross_entropy_with_logits(logits.flatten(1), truth) + (1 - soft_iou).mean()
