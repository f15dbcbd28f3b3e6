"""What the photos show of the floor and the walls. A piece hides all that its prism does, even between its legs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from data_tools.frames import Camera
from f3dkit.export.shell import PLAN_AXES
from f3dkit.plan.pieces import Piece
from f3dkit.plan.shapes import ellipse, hulls
from f3dkit.plan.walls import Wall

SIGHT_M = 15  # floor further from a camera is seen too flatly to tell what is on it
_MAX_SHADOW_GROWTH = 1e4  # for what is as high as the camera, whose shadow has no end
_HAIRLINE_M = 1e-5  # cracks that rounding leaves between two views' floors
_WALL_STEP_M, _WALL_LEVELS = 0.05, 7
_OFF_WALL_M = 0.01
_MIN_FACING = 0.04  # the sine of the flattest angle at which a wall still shows


@dataclass(frozen=True, eq=False)
class Viewpoint:
    camera: Camera
    T_world_camera: np.ndarray

    @cached_property
    def place_m(self) -> np.ndarray:
        return PLAN_AXES @ self.T_world_camera[:3, 3]

    @property
    def height_m(self) -> float:
        return float(self.T_world_camera[1, 3])

    @property
    def forward(self) -> np.ndarray:
        """In plan. It is shorter than 1 for a camera that looks up or down."""
        return PLAN_AXES @ self.T_world_camera[:3, 2]

    def frustum_margins(self, points_m: np.ndarray, height_m: np.ndarray | float = 0) -> np.ndarray:
        """(..., 2) in plan -> (..., 4), all positive for a point in the frame. Each is linear in the point."""
        own = self.camera
        inward: list[tuple[float, ...]] = [(own.fx, 0, own.cx), (-own.fx, 0, own.width - own.cx)]
        inward += [(0, own.fy, own.cy), (0, -own.fy, own.height - own.cy)]
        points_world = points_m @ PLAN_AXES + np.multiply.outer(height_m, (0, 1, 0))
        return (points_world - self.T_world_camera[:3, 3]) @ self.T_world_camera[:3, :3] @ np.transpose(inward)

    def framed_floor(self) -> shapely.Geometry:
        """The floor in the frame, if nothing stood on it: a disc, clipped by each side of the frustum in turn."""
        corners = ellipse(2 * SIGHT_M, 2 * SIGHT_M) + self.place_m
        for side in range(4):
            margins = self.frustum_margins(corners)[:, side]
            following, next_margins = np.roll(corners, -1, 0), np.roll(margins, -1)
            crosses = (margins > 0) != (next_margins > 0)
            shares = margins / np.where(crosses, margins - next_margins, 1)
            points = np.stack([corners, corners + shares[:, None] * (following - corners)], 1)
            corners = points[np.c_[margins > 0, crosses]]
        return hulls(corners) if len(corners) > 2 and self.height_m > 0 else shapely.Polygon()

    def shadows(self, corners_m: np.ndarray, heights_m: np.ndarray) -> np.ndarray:
        """The floor that each convex prism hides, from (N, K, 2) corners and (N, 2) bottoms and tops."""
        growth = 1 / (1 - heights_m.clip(min=0) / self.height_m).clip(min=1 / _MAX_SHADOW_GROWTH)
        points = self.place_m + (corners_m - self.place_m)[:, None] * growth[..., None, None]
        return hulls(points.reshape(len(points), 2 * corners_m.shape[1], 2))

    def wall_shadows(self, walls: Sequence[Wall]) -> np.ndarray:
        ends_m = np.reshape([wall.ends_m for wall in walls], (-1, 2, 2))
        return self.shadows(ends_m, np.tile((0, np.inf), (len(walls), 1)))


def seen_floor(
    floor: shapely.Geometry, viewpoints: Sequence[Viewpoint], walls: Sequence[Wall], pieces: Sequence[Piece]
) -> shapely.Geometry:
    """What lies in some view's frame, with no wall or piece in the way."""
    parts = [(piece, piece.to_plan(part)) for piece in pieces if piece.is_obstacle for part in piece.convex_parts]
    most = max((len(corners) for _, corners in parts), default=2)
    corners_m = np.reshape([np.resize(corners, (most, 2)) for _, corners in parts], (-1, most, 2))
    heights_m = np.reshape([(piece.bottom_m, piece.top_m) for piece, _ in parts], (-1, 2))
    footprints, seen = hulls(corners_m), []
    by_place: dict[bytes, list[Viewpoint]] = {}  # a panorama's views share their shadows
    for viewpoint in viewpoints:
        by_place.setdefault(viewpoint.T_world_camera[:3, 3].tobytes(), []).append(viewpoint)
    for together in by_place.values():
        eye, framed = together[0], shapely.union_all([own.framed_floor() for own in together]).intersection(floor)
        if not framed.area:
            continue
        # A box around the camera is a wrong box, or there would be no photo.
        is_around = shapely.intersects_xy(footprints, *eye.place_m) & (heights_m[:, 1] >= eye.height_m)
        hides = (heights_m[:, 0] < eye.height_m) & ~is_around
        shadows = np.r_[eye.shadows(corners_m[hides], heights_m[hides]), eye.wall_shadows(walls)]
        shapely.prepare(framed)
        shadows = shadows[shapely.intersects(framed, shadows) & (shapely.area(shadows) > 0)]
        seen.append(framed.difference(shapely.union_all(shadows)))
    whole = shapely.union_all(seen).buffer(_HAIRLINE_M, join_style="mitre").simplify(_HAIRLINE_M / 10)
    return whole.intersection(floor)


def ending_in_sight(walls: Sequence[Wall], viewpoints: Sequence[Viewpoint], height_m: float) -> list[Wall]:
    """An open room's walls, with the first and the last ending where they leave the photos."""
    cut = []
    for wall, spans_m in zip(walls, unseen_spans_m(walls, viewpoints, height_m), strict=True):
        start_m = next((end for start, end in spans_m if wall is walls[0] and start == 0), 0)
        end_m = next((start for start, end in spans_m if wall is walls[-1] and end == wall.length_m), wall.length_m)
        cut.append(wall.cut(float(start_m), float(end_m)) if 0 < end_m - start_m < wall.length_m else wall)
    return cut


def unseen_spans_m(walls: Sequence[Wall], viewpoints: Sequence[Viewpoint], height_m: float) -> list[np.ndarray]:
    """For each wall, (N, 2) starts and ends of what no frame holds at any height, or other walls hide."""
    spans, levels_m = [], np.linspace(0, height_m, _WALL_LEVELS)[:, None]
    shadows = [viewpoint.wall_shadows(walls) for viewpoint in viewpoints]
    for wall in walls:
        cuts_m = np.linspace(0, wall.length_m, int(min(wall.length_m, 4 * SIGHT_M) / _WALL_STEP_M) + 2)
        points_m = wall.to_plan(np.c_[(cuts_m[1:] + cuts_m[:-1]) / 2, np.full(len(cuts_m) - 1, _OFF_WALL_M)])
        is_unseen = np.ones(len(points_m), bool)
        for viewpoint, hidden in zip(viewpoints, shadows, strict=True):
            rows = np.flatnonzero(is_unseen)
            ranges_m = np.linalg.norm(points_m[rows] - viewpoint.place_m, axis=1)
            rows = rows[wall.from_plan(viewpoint.place_m)[1] > _MIN_FACING * ranges_m]
            rows = rows[(viewpoint.frustum_margins(points_m[rows], levels_m) > 0).all(-1).any(0)]
            is_unseen[rows] = shapely.contains_xy(hidden[:, None], *points_m[rows].T).any(0)
        spans.append(cuts_m[np.flatnonzero(np.diff(np.r_[False, is_unseen, False]))].reshape(-1, 2))
    return spans
