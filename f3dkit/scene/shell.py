"""The empty room, in a camera's level frame, whose axes point right, up and ahead."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from f3dkit.scene.level import level_axes
from f3dkit.scene.room import Plane
from f3dkit.scene.scene import MAX_LAYOUT_DEPTH_M, Scene

_LAYOUT_SIDE = 192


@dataclass(frozen=True, eq=False)
class Shell:
    camera_height_m: float
    ceiling_m: float  # above the camera
    outline_m: np.ndarray  # (K, 2) right and ahead
    sees_ceiling: bool

    @classmethod
    def of(cls, planes: tuple[Plane, ...], level_axes: np.ndarray) -> Shell:
        """The inverse of `planes`, for walls that each start where the last one ends."""
        distances_m, ends = {plane.kind: plane.distance for plane in planes}, [own.ends for own in planes if own.ends]
        corners = np.reshape([left for left, _ in ends] + [right for _, right in ends[-1:]], (-1, 3))
        return cls(distances_m["floor"], distances_m["ceiling"], corners @ level_axes[::2].T, True)

    def zoomed(self, factor: float) -> Shell:
        return Shell(self.camera_height_m * factor, self.ceiling_m * factor, self.outline_m * factor, self.sees_ceiling)

    def depth_m(self, rays: np.ndarray) -> np.ndarray:
        return layout_depth_m(rays, self.outline_m, self.camera_height_m, self.ceiling_m, MAX_LAYOUT_DEPTH_M)

    def wall_headings(self) -> np.ndarray:
        """(K - 1,) of each wall's normal, which points into the room."""
        right, ahead = np.diff(self.outline_m, axis=0).T
        return np.arctan2(ahead, -right)

    def planes(self, level_axes: np.ndarray) -> tuple[Plane, ...]:
        """In the camera frame, in which the level frame has these axes."""
        up, plan_axes = level_axes[1], level_axes[::2]
        planes = [Plane("floor", up.tolist(), self.camera_height_m), Plane("ceiling", (-up).tolist(), self.ceiling_m)]
        corners = self.outline_m @ plan_axes - up * self.camera_height_m
        for (left, right), heading in zip(pairwise(corners), self.wall_headings(), strict=True):
            normal = np.array([np.sin(heading), np.cos(heading)]) @ plan_axes
            planes.append(Plane("wall", normal.tolist(), float(-normal @ left), [left.tolist(), right.tolist()]))
        return tuple(planes)


def with_layout_of_planes(scene: Scene) -> Scene:
    camera, axes = scene.camera.fitted(_LAYOUT_SIDE), level_axes(np.array(scene.up))
    rays = replace(scene, layout_depth_m=np.zeros((camera.height, camera.width))).layout_rays()
    return replace(scene, layout_depth_m=Shell.of(scene.planes, axes).depth_m(rays @ axes.T))


def wall_hits(rays: np.ndarray, outline_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The depth at which (..., 3) rays first meet the outline, infinite if they don't, and which wall they meet."""
    if len(outline_m) < 2:
        return np.full(rays.shape[:-1], np.inf), np.zeros(rays.shape[:-1], int)
    depths = segment_hits(rays[..., ::2], outline_m[:-1], outline_m[1:])
    return depths.min(-1), depths.argmin(-1)


def segment_hits(rays: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """(..., 2) rays from the origin, and (S, 2) segments -> (..., S) multiples of each ray; infinite for a miss."""
    sides, rays = ends - starts, rays[..., None, :]
    with np.errstate(divide="ignore", invalid="ignore"):  # by Cramer's rule, of reach · ray = start + along · side
        reach, along = _cross(starts, sides) / _cross(rays, sides), _cross(starts, rays) / _cross(rays, sides)
    return np.where((along >= 0) & (along <= 1) & (reach > 0), reach, np.inf)


def layout_depth_m(
    rays: np.ndarray, outline_m: np.ndarray, floor_m: float, ceiling_m: float, limit_m: float
) -> np.ndarray:
    """Where (..., 3) rays, which advance one metre of depth each, first meet the room."""
    inverse = np.maximum(
        np.maximum(-rays[..., 1] / floor_m, rays[..., 1] / ceiling_m), 1 / wall_hits(rays, outline_m)[0]
    )
    return (1 / inverse.clip(min=1 / limit_m)).astype(np.float32)


def _cross(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
