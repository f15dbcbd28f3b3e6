"""A shape from what the image shows at each place in the object's 3D box.

The heads recall the shapes that they were trained on. This reads the tokens in place, so it errs in other ways, and
less on furniture of a new kind.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from data_tools.voxels import GRID_SIDE
from f3dkit.devices import constant
from f3dkit.methods.lift.network.geometry import paired_iou
from f3dkit.methods.lift.network.layers import mlp
from f3dkit.methods.lift.network.room import RoomOutputs

_SIDE = GRID_SIDE // 2  # of the lattice; each of its points decides eight cells
_TOKEN_WIDTH, _WIDTH = 14, 32
_POINT_TERMS = 10  # four that compare a point with the visible surface, its ray's three, and three of its height


@dataclass(frozen=True, eq=False)
class OrientedBoxes:
    """N boxes to carve."""

    image: Tensor  # (N,) which of the batch shows it
    box_2d: Tensor  # (N, 4)
    category: Tensor  # (N,)
    axes: Tensor  # (N, 3, 3) whose rows are the object's axes in the camera frame
    centre_m: Tensor  # (N, 3) in the camera frame
    size_m: Tensor  # (N, 3)

    def __getitem__(self, rows: np.ndarray | slice) -> OrientedBoxes:
        return OrientedBoxes(**{name: values[rows] for name, values in vars(self).items()})


class Carver(nn.Module):
    def __init__(self, token_width: int, classes: int) -> None:
        super().__init__()
        self.narrow, self.embed = mlp(token_width, 64, _TOKEN_WIDTH), nn.Linear(_TOKEN_WIDTH + _POINT_TERMS, _WIDTH)
        self.category, self.size = nn.Embedding(classes, _WIDTH), nn.Linear(6, _WIDTH)
        self.position = nn.Parameter(torch.zeros(3, _SIDE, _WIDTH))
        self.norm, self.local, self.join = nn.LayerNorm(_WIDTH), nn.Linear(_WIDTH, _WIDTH), nn.Linear(_WIDTH, _WIDTH)
        self.planes = nn.ModuleList(nn.Conv2d(_WIDTH, _WIDTH, 3, padding=1) for _ in range(3))
        self.cells = nn.Linear(_WIDTH, 8)
        self.category.weight.data *= 0.3
        self.cells.weight.data *= 0.1

    def forward(self, room: RoomOutputs, boxes: OrientedBoxes) -> Tensor:
        """(N, 32, 32, 32) logits."""
        x = self.embed(self._point_features(room, boxes)).unflatten(1, (_SIDE,) * 3)
        sizes = torch.cat([boxes.size_m, boxes.size_m / boxes.size_m.mean(1, keepdim=True)], dim=1)
        whole = self.category(boxes.category) + self.size(2 * sizes.log())
        across, upward, along = self.position.to(x.dtype)
        x = x + (whole.to(x.dtype)[:, None, None, None] + across[:, None, None] + upward[:, None] + along)

        # Each point hears from its mirror image, and from the mean along each axis through it.
        normed = self.norm(x)
        mixed = self.local(torch.add(normed, normed.flip(1), alpha=0.5))
        for axis, plane in enumerate(self.planes, 1):
            mixed += plane(normed.mean(axis).permute(0, 3, 1, 2)).permute(0, 2, 3, 1).unsqueeze(axis)
        cells = 3 * self.cells(x + self.join(mixed.relu())).float() - 1
        return cells.unflatten(-1, (2, 2, 2)).permute(0, 1, 4, 2, 5, 3, 6).reshape(-1, *(GRID_SIDE,) * 3)

    def _point_features(self, room: RoomOutputs, boxes: OrientedBoxes) -> Tensor:
        """(N, points, channels): the token that each point lies behind, and where the point is."""
        rows, columns = room.log_depth.shape[1:]
        with torch.autocast(boxes.size_m.device.type, enabled=False):
            steps = (torch.arange(_SIDE, device=boxes.size_m.device) + 0.5) / _SIDE - 0.5
            lattice = torch.stack(torch.meshgrid(steps, steps, steps, indexing="ij")).flatten(1)
            own_m = lattice * boxes.size_m[..., None]
            points_m = boxes.axes.mT @ own_m + boxes.centre_m[..., None]
            rays = boxes.axes @ (points_m * (points_m**2).sum(1, keepdim=True).clamp(min=1e-6).rsqrt())
        intrinsics, depth_m = room.intrinsics[boxes.image, :, None], points_m[:, 2:].clamp(min=0.1)
        in_tokens = points_m[:, :2] / depth_m * intrinsics[:, :2] + intrinsics[:, 2:]

        agreement = 2 * paired_iou(boxes.box_2d[:, None, None], room.boxes[boxes.image])
        measures = torch.stack([agreement, room.log_depth[boxes.image].exp(), torch.ones_like(agreement)], dim=1)
        # Plain indexing would sum the gradients of one image's boxes in an order that varies between threads.
        narrowed = self.narrow(room.features).index_select(0, boxes.image)
        maps = torch.cat([narrowed.float().permute(0, 3, 1, 2), measures], dim=1)
        places = in_tokens.mT * constant([2 / columns, 2 / rows], maps) - 1
        seen = F.grid_sample(maps, places[:, None], align_corners=False)[:, :, 0]
        tokens, agreement, surface_m, in_view = seen.split([_TOKEN_WIDTH, 1, 1, 1], dim=1)

        behind = (depth_m * in_view - surface_m) / boxes.size_m.mean(1)[:, None, None]
        on_surface = agreement / (1 + 20 * behind**2)
        height_m = own_m[:, 1:2] + boxes.size_m[:, 1, None, None] / 2
        heights = [height_m, (6 * height_m).sin(), (6 * height_m).cos()]
        return torch.cat([tokens, agreement, in_view, (3 * behind).tanh(), on_surface, rays, *heights], dim=1).mT
