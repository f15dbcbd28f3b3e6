"""The level frame: its origin is the camera, and its axes point right, up and ahead.

An angle about the up axis is a heading: 0 is ahead, and a quarter turn is to the right.
"""

import torch
from torch import Tensor
from torch.nn import functional as F

from f3dkit.devices import constant

MIN_SIDE_M = 0.06  # the log of a thinner thing's thickness is noise


def level_axes(up: Tensor) -> Tensor:
    """(..., 3) in the camera frame -> (..., 3, 3), whose rows are the level frame's axes."""
    ahead = F.normalize(constant([0, 0, 1], up) - up[..., 2:] * up, dim=-1)
    return torch.stack([torch.linalg.cross(ahead, up), up, ahead], dim=-2)


def heading(vectors: Tensor) -> Tensor:
    return torch.atan2(vectors[..., 0], vectors[..., 2])


def turned(vectors: Tensor, angle: Tensor) -> Tensor:
    """(..., 3) vectors with `angle` added to their headings."""
    (right, up, ahead), cos, sin = vectors.unbind(-1), angle.cos(), angle.sin()
    return torch.stack([right * cos + ahead * sin, up, ahead * cos - right * sin], dim=-1)


def object_axes(front_heading: Tensor, level: Tensor) -> Tensor:
    """(...,) and `level_axes` -> (..., 3, 3), whose rows are an upright object's axes in the camera frame."""
    right, up, ahead = level.unbind(-2)
    front = front_heading.sin()[..., None] * right + front_heading.cos()[..., None] * ahead
    up = up.expand_as(front)
    return torch.stack([torch.linalg.cross(up, front), up, front], dim=-2)


def phasor(angle: Tensor) -> Tensor:
    return torch.stack([angle.cos(), angle.sin()], dim=-1)


def phase(vectors: Tensor) -> Tensor:
    return torch.atan2(vectors[..., 1], vectors[..., 0])


def token_centres(rows: int, columns: int, device: torch.device) -> Tensor:
    """(rows, columns, 2) x and y."""
    x, y = (torch.arange(count, device=device) + 0.5 for count in (columns, rows))
    return torch.stack(torch.meshgrid(x, y, indexing="xy"), dim=-1)


def rays_through(points: Tensor, intrinsics: Tensor) -> Tensor:
    """(..., 2) points and (..., 4) fx, fy, cx, cy -> (..., 3) in the camera frame, with z = 1."""
    return F.pad((points - intrinsics[..., 2:]) / intrinsics[..., :2], (0, 1), value=1)


def paired_iou(a: Tensor, b: Tensor) -> Tensor:
    """Of (..., 4) boxes, broadcast."""
    shared = (torch.minimum(a[..., 2:], b[..., 2:]) - torch.maximum(a[..., :2], b[..., :2])).clamp(min=0)
    sides_a, sides_b = a[..., 2:] - a[..., :2], b[..., 2:] - b[..., :2]
    area, area_a, area_b = (sides[..., 0] * sides[..., 1] for sides in (shared, sides_a, sides_b))
    return area / (area_a + area_b - area).clamp(min=1e-6)
