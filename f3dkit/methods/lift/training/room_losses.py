"""The losses of the camera, the empty room, and the class and depth maps."""

import torch
from torch import Tensor
from torch.nn import functional as F

from f3dkit.methods.lift.network.geometry import phasor
from f3dkit.methods.lift.network.room import RoomOutputs
from f3dkit.methods.lift.training.batch import MapTruth, RoomTruth
from f3dkit.methods.lift.training.masked import known_error, spread_loss, weighted_mean
from f3dkit.methods.lift.training.truth_maps import LABELS_PER_CELL

_SMALL_REGION_POWER = 0.3  # a label's samples each count for their number to the minus this power
_SLOPE_STEPS = (1, 4)  # in cells


def room_losses(room: RoomOutputs, truth: RoomTruth) -> dict[str, Tensor]:
    height_error = known_error(room.log_camera_height, truth.camera_height_m.log())
    surface_loss = F.cross_entropy(
        room.surface_logits.flatten(0, 2), truth.surface.flatten(), reduction="none", ignore_index=-1
    )
    return {
        "focal": weighted_mean(known_error(room.focal.log(), truth.focal.log()).abs(), truth.focal.isfinite()),
        "gravity": known_error(room.up, truth.up).norm(dim=1).mean(),
        "camera_height": height_error.abs().mean(),
        "ceiling_height": known_error(room.log_ceiling_height, truth.ceiling_m.log()).abs().mean(),
        "height_spread": spread_loss(room.log_camera_height_spread, height_error, truth.camera_height_m.isfinite()),
        "walls": known_error(room.walls_phasor, phasor(4 * truth.walls_heading)).norm(dim=1).mean(),
        "depth": known_error(room.log_depth, truth.depth_m.log()).abs().mean(),
        "layout": known_error(room.log_layout_depth, truth.layout_depth_m.log()).abs().mean(),
        "surface": surface_loss.mean(),
    }


def map_losses(log_depth: Tensor, label_logits: Tensor, truth: MapTruth) -> dict[str, Tensor]:
    """The slopes of the depth keep flat things flat, whatever the error of the scene's scale."""
    error, is_known = known_error(log_depth, truth.depth_m.log()), truth.depth_m > 0
    slopes = [
        ((error.narrow(axis, step, length) - error.narrow(axis, 0, length)).abs())
        .mul(is_known.narrow(axis, step, length) & is_known.narrow(axis, 0, length))
        .mean()
        for axis in (1, 2)
        for step in _SLOPE_STEPS
        if (length := error.shape[axis] - step) > 0
    ]
    labels = labels_by_cell(truth)
    counts = torch.zeros_like(truth.candidates[..., 0], dtype=error.dtype)
    counts = counts.scatter_add(1, labels.flatten(1), torch.ones_like(labels, dtype=error.dtype).flatten(1))
    label_weights = truth.candidates.any(-1) * counts.clamp(min=16) ** -_SMALL_REGION_POWER
    weights = label_weights.gather(1, labels.flatten(1)).view_as(labels)
    return {
        "map_depth": error.abs().mean(),
        "map_slope": torch.stack(slopes).mean(),
        "map_label": weighted_mean(-label_probabilities(label_logits, truth).clamp(min=1e-6).log(), weights),
    }


def labels_by_cell(truth: MapTruth) -> Tensor:
    """(B, cells, samples of a cell)."""
    labels = truth.labels.unflatten(2, (-1, LABELS_PER_CELL)).unflatten(1, (-1, LABELS_PER_CELL))
    return labels.transpose(2, 3).flatten(3).flatten(1, 2)


def label_probabilities(label_logits: Tensor, truth: MapTruth) -> Tensor:
    """(B, cells, samples of a cell): the probability given to any of the classes that the label may stand for."""
    of_labels = label_logits.flatten(1, 2).softmax(-1) @ truth.candidates.mT.to(label_logits.dtype)
    return of_labels.gather(2, labels_by_cell(truth)).float()
