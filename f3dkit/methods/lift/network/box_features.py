"""The geometry that the object heads are told about each box. Each term is scaled to be of the order of one."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from data_tools.cuboids import CORNERS
from f3dkit.devices import constant
from f3dkit.methods.lift.network.geometry import (
    heading,
    level_axes,
    paired_iou,
    phase,
    phasor,
    rays_through,
    token_centres,
    turned,
)
from f3dkit.methods.lift.network.room import RoomOutputs

# The name and width of each term, in the order in which the network reads them.
SURFACE_TERMS = {
    "outline_rays": 6,
    "log_apparent_size": 2,
    "log_distance": 1,
    "height_above_floor": 1,
    "surface_spread": 3,
    "is_cut_off": 4,
    "bearing": 2,
    "walls_heading": 2,
    "vote_agreement": 1,
    "sideways_offset": 1,
    "log_floor_distance": 1,
    "camera_height": 1,
}
MISFIT_TERMS = {
    "visible_outline_error": 4,
    "whole_outline_error": 4,
    "centre_from_surface": 3,
    "log_footprint": 1,
    "log_height": 1,
    "floor_clearance": 1,
    "elongation": 2,
    "sides_heading": 2,
}

# A token's logit of belonging to a box: its vote's IoU with the box, its log score, and whether it lies outside.
_AGREEMENT_WEIGHT, _SCORE_WEIGHT, _OUTSIDE_PENALTY = 8, 0.5, 30
_INSIDE_MARGIN, _CUT_OFF_MARGIN = 0.75, 0.7  # in tokens
_TYPICAL_CAMERA_HEIGHT_M = 1.4


@dataclass(frozen=True, eq=False)
class VisibleSurfaces:
    """What B images show inside each of M boxes."""

    token_weights: Tensor  # (B, M, H·W) a soft mask that sums to one
    bearing: Tensor  # (B, M) the heading of the box's centre
    centre_m: Tensor  # (B, M, 3) in the level frame turned to that bearing
    terms: Tensor  # (B, M, SURFACE_TERMS)


def visible_surfaces(room: RoomOutputs, boxes: Tensor) -> VisibleSurfaces:
    """A box's own tokens are those that voted for a box like it."""
    rows, columns = room.log_depth.shape[1:]
    log_scores = F.logsigmoid(room.class_logits.detach().amax(-1)).flatten(1)
    voters = token_centres(rows, columns, boxes.device).flatten(0, 1)
    low, high = boxes[:, :, None, :2] - _INSIDE_MARGIN, boxes[:, :, None, 2:] + _INSIDE_MARGIN
    inside = ((voters > low) & (voters < high)).all(-1)
    agreement = paired_iou(boxes[:, :, None], room.boxes.detach().flatten(1, 2)[:, None])
    weights = (
        _AGREEMENT_WEIGHT * agreement + _SCORE_WEIGHT * log_scores[:, None] - _OUTSIDE_PENALTY * ~inside
    ).softmax(-1)

    sides = boxes[..., 2:] - boxes[..., :2]
    outline = torch.stack([boxes[..., :2], boxes[..., :2] + sides / 2, boxes[..., 2:]], dim=2)
    rays = rays_through(outline, room.intrinsics[:, None, None])
    rays = (rays[..., None, :] * level_axes(room.up.detach())[:, None, None]).sum(-1)
    bearing = heading(rays[:, :, 1])
    rays = F.normalize(turned(rays, -bearing[..., None]), dim=-1)
    points = (room.rays * room.log_depth.detach().exp()[..., None]).flatten(1, 2)
    mean, mean_square = (weights[..., None] * torch.cat([points, points**2], dim=-1)[:, None]).sum(2).chunk(2, -1)
    centre_m = turned(mean, -bearing)
    distance_m = centre_m.norm(dim=-1, keepdim=True)
    far_edge = constant([columns, rows], boxes) - _CUT_OFF_MARGIN
    camera_height_m, walls = room.log_camera_height.detach().exp()[:, None, None], room.walls_phasor.detach()
    floor_distance_m = camera_height_m / -rays[:, :, 2, 1:2].clamp(max=-0.08)  # along the ray by the box's bottom
    terms = {
        "outline_rays": 3 * rays[..., :2].flatten(2),
        "log_apparent_size": (sides / room.intrinsics[:, None, :2] * distance_m).log(),
        "log_distance": 2 * distance_m.log() - 2,
        "height_above_floor": 2 * (centre_m[..., 1:2] + camera_height_m),
        "surface_spread": 3 * (mean_square - mean**2).clamp(min=1e-4).sqrt(),
        "is_cut_off": torch.cat([boxes[..., :2] < _CUT_OFF_MARGIN, boxes[..., 2:] > far_edge], dim=-1),
        "bearing": phasor(bearing),
        "walls_heading": phasor(phase(walls)[:, None] - 4 * bearing) * walls.norm(dim=1)[:, None, None],
        "vote_agreement": 2 * (weights * agreement).sum(-1, keepdim=True),
        "sideways_offset": 2 * centre_m[..., :1],
        "log_floor_distance": (floor_distance_m / distance_m).log(),
        "camera_height": 5 * (camera_height_m - _TYPICAL_CAMERA_HEIGHT_M).expand_as(distance_m),
    }
    return VisibleSurfaces(weights, bearing, centre_m, torch.cat([terms[name] for name in SURFACE_TERMS], dim=-1))


@dataclass(frozen=True, eq=False)
class Extent:
    """A 3D box, but for which way it faces."""

    centre_m: Tensor  # (B, M, 3) in the level frame
    log_footprint: Tensor  # (B, M) the mean of the log width and the log depth
    log_height: Tensor  # (B, M)
    elongation: Tensor  # (B, M, 2) half their difference, as a phasor of twice the front's relative heading

    def log_size(self, relative_heading: Tensor) -> Tensor:
        """(B, M, 3). A quarter turn swaps width and depth, so a box is right even if its front is wrong."""
        wider = (self.elongation * phasor(2 * relative_heading)).sum(-1)
        return torch.stack([self.log_footprint + wider, self.log_height, self.log_footprint - wider], dim=-1)


def misfit(
    room: RoomOutputs, boxes: Tensor, bearing: Tensor, surface_m: Tensor, extent: Extent, relative_heading: Tensor
) -> Tensor:
    """(B, M, MISFIT_TERMS): how a 3D box's image differs from its 2D box, and its base from the floor."""
    log_size = extent.log_size(relative_heading)
    corners = log_size.exp()[:, :, None] * constant(CORNERS, log_size)
    corners = turned(corners, (relative_heading + bearing)[..., None]) + extent.centre_m[:, :, None]
    in_camera = (corners[..., None] * level_axes(room.up)[:, None, None]).sum(-2)
    intrinsics = room.intrinsics[:, None, None]
    points = in_camera[..., :2] / in_camera[..., 2:].clamp(min=0.1) * intrinsics[..., :2] + intrinsics[..., 2:]
    outline = torch.cat([points.amin(2), points.amax(2)], dim=-1)
    sides = (boxes[..., 2:] - boxes[..., :2]).repeat(1, 1, 2) + 1
    centre_m = turned(extent.centre_m, -bearing)
    clearance_m = centre_m[..., 1] - log_size[..., 1].exp() / 2 + room.log_camera_height.exp()[:, None]
    terms = {
        "visible_outline_error": (6 * (room.clipped(outline) - boxes) / sides).asinh(),
        "whole_outline_error": (3 * (outline - boxes) / sides).asinh(),
        "centre_from_surface": 3 * (centre_m - surface_m),
        "log_footprint": 2 * extent.log_footprint[..., None],
        "log_height": 2 * extent.log_height[..., None],
        "floor_clearance": 6 * clearance_m.clamp(-0.5, 0.5)[..., None],
        "elongation": 3 * extent.elongation,
        "sides_heading": phasor(4 * relative_heading),
    }
    return torch.cat([terms[name] for name in MISFIT_TERMS], dim=-1)
