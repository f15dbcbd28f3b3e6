"""Where an image's tokens lie.

Tokens know their place in the image, and the heads have only seen 4:3 images around the principal point, or windows of
those. So a photo that is cropped or of another shape is given the positions of a window in such a canvas. Nothing is
padded.
"""

import math
from dataclasses import dataclass

import numpy as np

from data_tools.frames import Camera

_ASPECT = np.array([4, 3]) / math.sqrt(12)
_SLACK = 1.07  # a principal point this near the middle counts as in it
_MAX_ZOOM = 1.5


@dataclass(frozen=True)
class Lenses:
    """Those that a run was trained on."""

    field_of_view_deg: tuple[float, float]  # the narrowest and the widest, along the longer side
    focal_range: tuple[float, float]  # the same, as focal lengths over the root of the canvas's area
    has_portraits: bool


USUAL_LENSES = Lenses((48, 85), (0.62, 1.3), has_portraits=False)
ALL_LENSES = Lenses((40, 120), (0.33, 1.6), has_portraits=True)


@dataclass(frozen=True)
class Window:
    """Each is columns and rows, in tokens."""

    size: tuple[int, int]
    canvas: tuple[int, int]
    corner: tuple[int, int] = (0, 0)

    @classmethod
    def whole(cls, width: int, height: int, tokens: float) -> Window:
        """For an image whose camera is unknown."""
        grid = grid_for(width, height, tokens)
        return cls(grid, grid)

    @classmethod
    def of(cls, camera: Camera, tokens: int, lenses: Lenses) -> Window:
        """The canvas has `tokens` tokens, or more if the lens is wider than any in training."""
        size, centre = np.array([camera.width, camera.height]), np.array([camera.cx, camera.cy])
        aspect = _ASPECT[::-1] if lenses.has_portraits and camera.height > camera.width else _ASPECT
        shortest, longest = lenses.focal_range
        needed = np.maximum(size, 2 * np.maximum(centre, size - centre) / _SLACK)
        side_px = max((needed / aspect).max(), camera.fx / longest)
        per_px = math.sqrt(tokens) / side_px * np.clip(shortest * side_px / camera.fx, 1, _MAX_ZOOM)
        grid = np.rint(size * per_px).clip(min=3).astype(int)
        canvas = np.maximum(np.rint(aspect * side_px * per_px).astype(int), grid)
        corner = np.rint(canvas / 2 - centre * per_px).clip(0, canvas - grid).astype(int)
        return cls(*(tuple(pair.tolist()) for pair in (grid, canvas, corner)))


def grid_for(width: int, height: int, cells: float) -> tuple[int, int]:
    """The columns and rows of a grid of about that many cells, in the image's proportions."""
    columns = math.sqrt(cells * width / height)
    return max(round(columns), 3), max(round(columns * height / width), 3)
