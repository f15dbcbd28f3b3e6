"""From a box in the image to an object's class, pose and shape."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torchvision.ops import roi_align

from data_tools.voxels import GRID_SIDE
from f3dkit.methods.lift.network.box_features import MISFIT_TERMS, SURFACE_TERMS, Extent, misfit, visible_surfaces
from f3dkit.methods.lift.network.geometry import phase, phasor, turned
from f3dkit.methods.lift.network.layers import ATTENTION_HEADS, mlp
from f3dkit.methods.lift.network.room import RoomOutputs

_ROI_SIDE, _ROI_WIDTH = 6, 48
_ROI_MARGIN = 0.1  # of a box's sides
_SHAPE_RANK = 40
_CORRECTION = (3, 1, 1, 1, 2)  # an offset, a zoom, and changes to the footprint, the height and the elongation
_POSE = (sum(_CORRECTION), 2, 4, 1)  # a first correction, the sides' phasor, the front's two, and standing


@dataclass(frozen=True, eq=False)
class Regions:
    """B images with M boxes each."""

    proposals: Tensor  # (B, M, 4) the boxes that were asked about
    features: Tensor  # (B, M, width)
    bearing: Tensor  # (B, M) the heading of the box's centre
    surface_m: Tensor  # (B, M, 3) the middle of the visible surface, in the level frame turned to that bearing
    class_logits: Tensor  # (B, M, classes) trained toward the IoU with an object of that class
    boxes: Tensor  # (B, M, 4) refined

    def first(self, count: int) -> Regions:
        return Regions(**{name: values[:, :count] for name, values in vars(self).items()})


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
        self.narrow = nn.Linear(token_width, _ROI_WIDTH)
        self.cells, self.masked = nn.Linear(_ROI_WIDTH * _ROI_SIDE**2, width), nn.Linear(2 * token_width, width)
        self.geometry, self.norm = mlp(sum(SURFACE_TERMS.values()), width, width), nn.LayerNorm(width)
        self.join, self.detect = mlp(width, 2 * width, width), mlp(width, width, classes + 4)
        self.category = nn.Embedding(classes + 1, width)  # the last row is for a box that comes with none
        self.category.weight.data *= 0.1
        layer = nn.TransformerEncoderLayer(
            width, ATTENTION_HEADS, 2 * width, 0, "gelu", batch_first=True, norm_first=True
        )
        self.context = nn.TransformerEncoder(layer, 2, nn.LayerNorm(width), enable_nested_tensor=False)
        self.pose, self.spreads = mlp(width, width, sum(_POSE)), mlp(width, width // 4, 3)
        self.misfit = mlp(sum(MISFIT_TERMS.values()), width, width)
        self.correct = mlp(width, width, width // 2, sum(_CORRECTION))
        self.shape = mlp(width, 192, 3 * _SHAPE_RANK * GRID_SIDE)

    def regions(self, room: RoomOutputs, boxes: Tensor) -> Regions:
        surfaces, (batch, count, _) = visible_surfaces(room, boxes), boxes.shape
        sides = boxes[..., 2:] - boxes[..., :2]
        wider = torch.cat([boxes[..., :2] - _ROI_MARGIN * sides, boxes[..., 2:] + _ROI_MARGIN * sides], dim=-1)
        narrow = self.narrow(room.features).permute(0, 3, 1, 2).float().contiguous()
        cells = roi_align(narrow, list(wider), _ROI_SIDE, sampling_ratio=2, aligned=True).view(batch, count, -1)
        own = surfaces.token_weights @ room.features.flatten(1, 2).float()
        pooled = torch.cat([own, room.summary[:, None].expand(-1, count, -1)], dim=-1)
        x = self.cells(cells) + self.masked(pooled) + self.geometry(surfaces.terms)
        x = x + self.join(self.norm(x))
        detection = self.detect(self.norm(x)).float()
        refined = boxes + 0.1 * detection[..., -4:] * sides.repeat(1, 1, 2)
        return Regions(boxes, x, surfaces.bearing, surfaces.centre_m, detection[..., :-4] - 2, refined)

    def poses(self, room: RoomOutputs, regions: Regions, class_hints: Tensor, is_context: Tensor) -> Poses:
        """Every object attends to itself, and to those that are context. A hint past the last class says nothing."""
        count = class_hints.shape[1]
        hidden = ~(is_context[:, None] | torch.eye(count, dtype=torch.bool, device=class_hints.device))
        x = self.context(regions.features + self.category(class_hints), hidden.repeat_interleave(ATTENTION_HEADS, 0))
        guess, sides, fronts, standing = self.pose(x).float().split(_POSE, dim=-1)
        zero, relative_heading = torch.zeros_like(regions.bearing), phase(sides.detach()) / 4
        start = Extent(turned(regions.surface_m, regions.bearing), zero, zero, phasor(zero) * 0)
        extents = [_corrected(start, guess, regions.bearing)]
        for _ in range(self._corrections):
            errors = misfit(room, regions.proposals, regions.bearing, regions.surface_m, extents[-1], relative_heading)
            change = self.correct(x + self.misfit(errors.detach())).float() / 2
            extents.append(_corrected(extents[-1], change, regions.bearing))
        log_spreads = self.spreads(x).float()[..., (0, 1, 2, 1)] - 2.3  # width and depth share one
        fronts = 2 * fronts.unflatten(-1, (2, 2))
        return Poses(x, regions.bearing, extents, log_spreads, sides, fronts, standing[..., 0])

    def shape_logits(self, features: Tensor) -> Tensor:
        """(N, 32, 32, 32). Furniture is mostly slabs and rods, each a product of three profiles along the axes."""
        x, y, z = self.shape(features).float().unflatten(-1, (3, _SHAPE_RANK, GRID_SIDE)).unbind(1)
        planes = (x[..., None] * y[:, :, None]).flatten(2).transpose(1, 2)
        return (planes @ (z + 0.3)).unflatten(1, (GRID_SIDE, GRID_SIDE)) - 0.7


def _corrected(extent: Extent, change: Tensor, bearing: Tensor) -> Extent:
    """The zoom scales the box about the camera, which leaves its image as it is."""
    offset, zoom, footprint, height, elongation = change.split(_CORRECTION, dim=-1)
    return Extent(
        extent.centre_m * (0.2 * zoom).exp() + turned(0.4 * offset, bearing),
        extent.log_footprint + (0.2 * zoom + 0.4 * footprint)[..., 0],
        extent.log_height + (0.2 * zoom + 0.3 * height)[..., 0],
        extent.elongation + 0.3 * elongation,
    )
