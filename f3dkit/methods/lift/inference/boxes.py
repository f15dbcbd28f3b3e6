"""Upright 3D boxes in the level frame."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import shapely

from data_tools.tables import Table

LOW, HIGH = 0, 1  # of a pair of faces
X, Y, Z = 0, 1, 2
_CORNERS = np.array([(-0.5, 0, -0.5), (0.5, 0, -0.5), (0.5, 0, 0.5), (-0.5, 0, 0.5)])


def axes_of(front_heading: np.ndarray | float) -> np.ndarray:
    """(...,) -> (..., 3, 3), whose rows are an object's x, y and z in the level frame."""
    sin, cos = np.sin(front_heading), np.cos(front_heading)
    zero, one = np.zeros_like(sin), np.ones_like(sin)
    return np.stack([-cos, zero, sin, zero, one, zero, sin, zero, cos], axis=-1).reshape(*np.shape(sin), 3, 3)


@dataclass(frozen=True, eq=False)
class UprightBoxes(Table):
    centre_m: np.ndarray  # (N, 3)
    size_m: np.ndarray  # (N, 3)
    front_heading: np.ndarray  # (N,)

    @classmethod
    def none(cls) -> Self:
        return cls(np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0))

    def zoomed(self, factor: np.ndarray | float) -> Self:
        """Scaled about the camera, which leaves their images as they are."""
        factor = np.reshape(factor, (-1, 1))
        return replace(self, centre_m=self.centre_m * factor, size_m=self.size_m * factor)

    def footprints(self) -> np.ndarray:
        """(N,) polygons of right and ahead."""
        corners = (_CORNERS * self.size_m[:, None]) @ axes_of(self.front_heading) + self.centre_m[:, None]
        return shapely.polygons(corners[..., ::2])

    def faces_m(self, row: int) -> np.ndarray:
        """(2, 3): the low and the high face along each of the box's own axes, measured from the camera."""
        return axes_of(self.front_heading[row]) @ self.centre_m[row] + np.outer((-0.5, 0.5), self.size_m[row])

    def set_faces(self, row: int, faces_m: np.ndarray) -> None:
        self.centre_m[row] = faces_m.mean(0) @ axes_of(self.front_heading[row])
        self.size_m[row] = faces_m[1] - faces_m[0]


def ray_spans(rays: np.ndarray, faces_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where (n, 3) rays in a box's axes enter and leave the slab between each pair of its faces: two (n, 3) depths."""
    low, high = faces_m[:, None] / np.where(np.abs(rays) < 1e-6, 1e-6, rays)
    return np.minimum(low, high), np.maximum(low, high)
