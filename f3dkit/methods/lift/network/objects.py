"""From a box in the image to an object's class, pose and shape."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torchvision.ops import roi_align

from data_tools.cuboids import CORNERS
from data_tools.voxels import GRID_SIDE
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
from f3dkit.methods.lift.network.room import RoomOutputs, mlp

_CELLS, _CELL_WIDTH, _CONTEXT = 6, 48, 0.1
_SHAPE_RANK = 40
_GEOMETRY, _MISFIT = 25, 18


@dataclass(frozen=True, eq=False)
class Regions:
    """B images with M boxes each."""

    asked: Tensor  # (B, M, 4)
    features: Tensor  # (B, M, width)
    bearing: Tensor  # (B, M) the heading of the box's centre
    surface_m: Tensor  # (B, M, 3) the middle of the visible surface, in the level frame turned to that bearing
    class_logits: Tensor  # (B, M, classes) trained toward the IoU with an object of that class
    boxes: Tensor  # (B, M, 4) refined

    def first(self, count: int) -> Regions:
        return Regions(**{name: values[:, :count] for name, values in vars(self).items()})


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


@dataclass(frozen=True, eq=False)
class Poses:
    features: Tensor  # (B, M, width)
    bearing: Tensor  # (B, M) phasors are of headings relative to this
    extents: list[Extent]  # each one a correction of the one before
    log_spreads: Tensor  # (B, M, 4) of the expected absolute errors of log distance, width, height and depth
    sides_phasor: Tensor  # (B, M, 2) of four times the front's heading, which is the same for each side
    front_phasors: Tensor  # (B, M, 2, 2) of that heading, and of twice it; their lengths say how sure
    standing_logit: Tensor  # (B, M) that it rests on the floor


class ObjectHeads(nn.Module):
    def __init__(self, token_width: int, width: int, classes: int, corrections: int) -> None:
        super().__init__()
        self._corrections = corrections
        self.narrow = nn.Linear(token_width, _CELL_WIDTH)
        self.cells, self.masked = nn.Linear(_CELL_WIDTH * _CELLS**2, width), nn.Linear(2 * token_width, width)
        self.geometry, self.norm = mlp(_GEOMETRY, width, width), nn.LayerNorm(width)
        self.join, self.detect = mlp(width, 2 * width, width), mlp(width, width, classes + 4)
        self.category = nn.Embedding(classes + 1, width)  # the last row is for a box that comes with none
        self.category.weight.data *= 0.1
        layer = nn.TransformerEncoderLayer(width, 4, 2 * width, 0, "gelu", batch_first=True, norm_first=True)
        self.context = nn.TransformerEncoder(layer, 2, nn.LayerNorm(width), enable_nested_tensor=False)
        self.pose, self.spreads = mlp(width, width, 15), mlp(width, width // 4, 3)
        self.misfit, self.correct = mlp(_MISFIT, width, width), mlp(width, width, width // 2, 8)
        self.shape = mlp(width, 192, 3 * _SHAPE_RANK * GRID_SIDE)

    def regions(self, room: RoomOutputs, boxes: Tensor) -> Regions:
        """A box's own tokens are those that voted for a box like it."""
        batch, rows, columns, _ = room.features.shape
        tokens, votes = room.features.flatten(1, 2), room.boxes.detach().flatten(1, 2)
        presence = F.logsigmoid(room.class_logits.detach().amax(-1)).flatten(1)
        voters = token_centres(rows, columns, boxes.device).flatten(0, 1)
        inside = ((voters > boxes[:, :, None, :2] - 0.75) & (voters < boxes[:, :, None, 2:] + 0.75)).all(-1)
        agreement = paired_iou(boxes[:, :, None], votes[:, None])
        weights = (8 * agreement + 0.5 * presence[:, None] - 30 * ~inside).softmax(-1)

        sides = boxes[..., 2:] - boxes[..., :2]
        outline = torch.stack([boxes[..., :2], boxes[..., :2] + sides / 2, boxes[..., 2:]], dim=2)
        rays = rays_through(outline, room.intrinsics[:, None, None])
        rays = (rays[..., None, :] * level_axes(room.up.detach())[:, None, None]).sum(-1)
        bearing = heading(rays[:, :, 1])
        rays = F.normalize(turned(rays, -bearing[..., None]), dim=-1)
        points = (room.rays * room.log_depth.detach().exp()[..., None]).flatten(1, 2)
        moments = (weights[..., None] * torch.cat([points, points**2], dim=-1)[:, None]).sum(2)
        surface_m = turned(moments[..., :3], -bearing)
        distance = surface_m.norm(dim=-1, keepdim=True)
        is_cut = torch.cat([boxes[..., :2] < 0.7, boxes[..., 2:] > constant([columns, rows], boxes) - 0.7], dim=-1)
        camera_height = room.log_camera_height.detach().exp()[:, None, None]
        clues = [
            3 * rays[..., :2].flatten(2),
            (sides / room.intrinsics[:, None, :2] * distance).log(),
            2 * distance.log() - 2,
            2 * (surface_m[..., 1:2] + camera_height),
            3 * (moments[..., 3:] - moments[..., :3] ** 2).clamp(min=1e-4).sqrt(),
            is_cut,
            phasor(bearing),
            phasor(phase(room.walls_phasor.detach())[:, None] - 4 * bearing)
            * room.walls_phasor.detach().norm(dim=1)[:, None, None],
            2 * (weights * agreement).sum(-1, keepdim=True),
            2 * surface_m[..., :1],
            (camera_height / -rays[:, :, 2, 1:2].clamp(max=-0.08) / distance).log(),
            5 * (camera_height - 1.4).expand_as(distance),
        ]

        wider = torch.cat([boxes[..., :2] - _CONTEXT * sides, boxes[..., 2:] + _CONTEXT * sides], dim=-1)
        narrow = self.narrow(room.features).permute(0, 3, 1, 2).float().contiguous()
        cells = roi_align(narrow, list(wider), _CELLS, sampling_ratio=2, aligned=True).view(batch, boxes.shape[1], -1)
        pooled = torch.cat([weights @ tokens.float(), room.summary[:, None].expand(-1, boxes.shape[1], -1)], dim=-1)
        x = self.cells(cells) + self.masked(pooled) + self.geometry(torch.cat(clues, dim=-1))
        x = x + self.join(self.norm(x))
        detection = self.detect(self.norm(x)).float()
        refined = boxes + 0.1 * detection[..., -4:] * sides.repeat(1, 1, 2)
        return Regions(boxes, x, bearing, surface_m, detection[..., :-4] - 2, refined)

    def poses(self, room: RoomOutputs, regions: Regions, categories: Tensor, is_context: Tensor) -> Poses:
        """Every object attends to itself, and to those that are context."""
        count = categories.shape[1]
        hidden = ~(is_context[:, None] | torch.eye(count, dtype=torch.bool, device=categories.device))
        x = self.context(regions.features + self.category(categories), hidden.repeat_interleave(4, 0))
        guess, sides, fronts, standing = self.pose(x).float().split([8, 2, 4, 1], dim=-1)
        zero, relative_heading = torch.zeros_like(regions.bearing), phase(sides.detach()) / 4
        start = Extent(turned(regions.surface_m, regions.bearing), zero, zero, phasor(zero) * 0)
        extents = [_corrected(start, guess, regions.bearing)]
        for _ in range(self._corrections):
            clues = _misfit(room, regions, extents[-1], relative_heading).detach()
            extents.append(_corrected(extents[-1], self.correct(x + self.misfit(clues)).float() / 2, regions.bearing))
        log_spreads = self.spreads(x).float()[..., (0, 1, 2, 1)] - 2.3
        fronts = 2 * fronts.unflatten(-1, (2, 2))
        return Poses(x, regions.bearing, extents, log_spreads, sides, fronts, standing[..., 0])

    def shape_logits(self, features: Tensor) -> Tensor:
        """(N, 32, 32, 32). Furniture is mostly slabs and rods, each a product of three profiles along the axes."""
        x, y, z = self.shape(features).float().unflatten(-1, (3, _SHAPE_RANK, GRID_SIDE)).unbind(1)
        planes = (x[..., None] * y[:, :, None]).flatten(2).transpose(1, 2)
        return (planes @ (z + 0.3)).unflatten(1, (GRID_SIDE, GRID_SIDE)) - 0.7


def _corrected(extent: Extent, change: Tensor, bearing: Tensor) -> Extent:
    """Part of the change scales the box about the camera, which leaves its image as it is."""
    offset, zoom, footprint, height, elongation = change.split([3, 1, 1, 1, 2], dim=-1)
    return Extent(
        extent.centre_m * (0.2 * zoom).exp() + turned(0.4 * offset, bearing),
        extent.log_footprint + (0.2 * zoom + 0.4 * footprint)[..., 0],
        extent.log_height + (0.2 * zoom + 0.3 * height)[..., 0],
        extent.elongation + 0.3 * elongation,
    )


def _misfit(room: RoomOutputs, regions: Regions, extent: Extent, relative_heading: Tensor) -> Tensor:
    """How the 3D box's image differs from the 2D box, and its base from the floor, with what explains that."""
    log_size, asked = extent.log_size(relative_heading), regions.asked
    corners = log_size.exp()[:, :, None] * constant(CORNERS, log_size)
    corners = turned(corners, (relative_heading + regions.bearing)[..., None]) + extent.centre_m[:, :, None]
    in_camera = (corners[..., None] * level_axes(room.up)[:, None, None]).sum(-2)
    intrinsics = room.intrinsics[:, None, None]
    points = in_camera[..., :2] / in_camera[..., 2:].clamp(min=0.1) * intrinsics[..., :2] + intrinsics[..., 2:]
    outline = torch.cat([points.amin(2), points.amax(2)], dim=-1)
    sides = (asked[..., 2:] - asked[..., :2]).repeat(1, 1, 2) + 1
    centre_m = turned(extent.centre_m, -regions.bearing)
    clearance_m = centre_m[..., 1] - log_size[..., 1].exp() / 2 + room.log_camera_height.exp()[:, None]
    clues = [
        (6 * (room.clipped(outline) - asked) / sides).asinh(),
        (3 * (outline - asked) / sides).asinh(),
        3 * (centre_m - regions.surface_m),
        2 * torch.stack([extent.log_footprint, extent.log_height, 3 * clearance_m.clamp(-0.5, 0.5)], dim=-1),
        3 * extent.elongation,
        phasor(4 * relative_heading),
    ]
    return torch.cat(clues, dim=-1)
