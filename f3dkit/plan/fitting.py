"""Where a box of a given size can stand, clear of the pieces and of the doors.

At one heading, the centres that fit are the clear floor eroded by the box's rectangle, which is computed exactly.
"""

import reprlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Literal

import numpy as np
import shapely

from data_tools.errors import InputError
from f3dkit.plan.floor_plan import FloorPlan
from f3dkit.plan.shapes import axes_along, centred_rectangle, directions, hulls, polygons_of, rings_of

SIDE_LIMITS_M = (0.01, 30)
_PLAY_M = 1e-4  # on each side, so that a box fits a niche of just its size
_TURN_STEP_DEG = 5
_BEFORE_WINDOW_M = 0.3

type Verdict = Literal["fits", "unknown", "no"]


@dataclass(frozen=True)
class Placement:
    centre_m: list[float]  # in plan
    front: list[float]  # the unit direction that it faces
    corners_m: list[list[float]]
    wall: str | None  # behind its back, if it stands against one
    along_wall_m: tuple[float, float] | None  # the stretch within which it can slide, from the wall's left end
    covers: list[str]  # the windows that it stands before


@dataclass(frozen=True)
class Fit:
    verdict: Verdict  # "unknown" if only floor that no photo shows could hold it
    placements: list[Placement]  # the best first; for "unknown", those that lie at least partly on unseen floor
    is_sure: bool | None  # whether the verdict holds over the whole interval of the scene's scale


def fit(plan: FloorPlan, size_m: Sequence[float]) -> Fit:
    """For an upright box of this width, height and depth. Places against a wall come first, and windows last."""
    size = _checked(size_m)
    verdict, places = _search(plan, size)
    placements = sorted(places, key=lambda own: (len(own.covers), -np.ptp(own.along_wall_m or (0, 0))))
    if plan.uncertainty is None:
        return Fit(verdict, placements, None)
    least, most = plan.uncertainty.scaled(1)
    factors = {"fits": [most], "unknown": [least, most], "no": [least]}[verdict]
    return Fit(verdict, placements, all(_search(plan, size * factor)[0] == verdict for factor in factors))


def _checked(size_m: Sequence[float]) -> np.ndarray:
    least_m, most_m = SIDE_LIMITS_M
    try:
        size = np.array(size_m, float)
    except TypeError, ValueError:
        size = np.zeros(0)
    if size.shape != (3,) or not ((least_m <= size) & (size <= most_m)).all():
        wanted = f"a width, a height and a depth, each from {least_m} to {most_m} m"
        raise InputError(f"A piece's size is {wanted}, not {reprlib.repr(size_m)}.")
    return size


def _search(plan: FloorPlan, size_m: np.ndarray) -> tuple[Verdict, Iterator[Placement]]:
    """The places after the first are found only if they are asked for."""
    if plan.height_m is not None and size_m[1] > plan.height_m:
        return "no", iter(())
    # An open room's floor may lie on both sides of a wall.
    walls = [shapely.Polygon(wall.strip(-_PLAY_M)) for wall in plan.walls if not plan.closed]
    blocked = shapely.union_all([plan.taken(size_m[1]), plan.door_clearance, *walls])
    floors: dict[Verdict, shapely.Geometry] = {"fits": plan.seen, "unknown": plan.floor}
    for verdict, floor in floors.items():
        places = _placements(plan, floor.difference(blocked), size_m)
        if first := next(places, None):
            return verdict, chain([first], places)
    return "no" if plan.closed else "unknown", iter(())


def _placements(plan: FloorPlan, clear: shapely.Geometry, size_m: np.ndarray) -> Iterator[Placement]:
    """One for each stretch of wall that takes it. Failing that, one in the open, along the walls if it can be."""
    width_m, _, depth_m = size_m.tolist()
    space, is_placed = _Space(clear, width_m - 2 * _PLAY_M, depth_m - 2 * _PLAY_M), False
    if space.core.is_empty:
        return
    # In an open room, a wall that isn't seen only joins two others along the line of sight.
    walls = [
        wall
        for wall, seen_m in zip(plan.walls, plan.seen_wall_lengths_m, strict=True)
        if plan.closed or seen_m > _PLAY_M
    ]
    for wall in (wall for wall in walls if wall.length_m > width_m - _PLAY_M):
        ends_m = np.array([(width_m / 2 - _PLAY_M, depth_m / 2), (wall.length_m - width_m / 2 + _PLAY_M, depth_m / 2)])
        runs = space.centres(wall.axes, shapely.LineString(wall.to_plan(ends_m)))
        for run in (run for run in shapely.get_parts(runs) if run.length > 0):
            along_m = wall.from_plan(shapely.get_coordinates(run))[:, 0]
            span_m = max(0.0, float(along_m.min()) - width_m / 2), float(along_m.max()) + width_m / 2
            is_placed = True
            yield _placement(plan, size_m, run.centroid, wall.axes, wall.name, span_m)
    if is_placed:
        return
    for axes in map(axes_along, directions(np.radians(_headings_deg(plan)))):
        if regions := polygons_of(space.centres(axes, space.core)):
            radius = shapely.maximum_inscribed_circle(max(regions, key=lambda region: region.area))
            yield _placement(plan, size_m, shapely.get_point(radius, 0), axes)
            return


def _headings_deg(plan: FloorPlan) -> list[float]:
    """Along the walls, the longest first, and across them. Then every turn."""
    walls = sorted(plan.walls, key=lambda wall: -wall.length_m)
    along = [float(np.degrees(np.arctan2(*wall.axes[0, ::-1]))) for wall in walls] or [0.0]
    headings = [*along, *np.add(along, 90), *(along[0] + np.arange(0, 180, _TURN_STEP_DEG))]
    return list({round(heading % 180, 3): heading for heading in headings}.values())


class _Space:
    """Clear floor, and a rectangle to put on it."""

    def __init__(self, clear: shapely.Geometry, width_m: float, depth_m: float) -> None:
        self._rectangle = centred_rectangle(width_m, depth_m)
        radius_m = min(width_m, depth_m) / 2
        # The rectangle holds a disc at each end, so both discs' centres lie in the core: a quick first test.
        self.core = clear.buffer(_PLAY_M - radius_m, quad_segs=2)
        self._disc_offset_m = np.array([width_m, depth_m]) / 2 - radius_m
        edges = [np.stack([ring, np.roll(ring, -1, 0)], 1) for ring in rings_of(clear)]
        self._edges_m = np.concatenate([np.zeros((0, 2, 2)), *edges])

    def centres(self, axes: np.ndarray, among: shapely.Geometry) -> shapely.Geometry:
        """Those at which the rectangle, turned to these axes, crosses no edge of the clear floor."""
        offset_m = self._disc_offset_m @ axes
        for shift_m in (offset_m, -offset_m):
            among = among.intersection(shapely.transform(self.core, shift_m.__add__))
            if among.is_empty:
                return among
        swept = hulls((self._edges_m[:, :, None] + self._rectangle @ axes).reshape(-1, 8, 2))
        shapely.prepare(among)
        return among.difference(shapely.union_all(swept[shapely.intersects(among, swept)]))


def _placement(
    plan: FloorPlan,
    size_m: np.ndarray,
    centre: shapely.Point,
    axes: np.ndarray,
    wall: str | None = None,
    along_wall_m: tuple[float, float] | None = None,
) -> Placement:
    centre_m = shapely.get_coordinates(centre)[0]
    corners_m = centre_m + centred_rectangle(*size_m[::2]) @ axes
    covers = [
        plan.pieces[index].name
        for own in plan.walls
        for index, span_m in own.openings_m.items()
        if plan.pieces[index].bottom_m < size_m[1]
        and shapely.Polygon(own.strip(_BEFORE_WINDOW_M, *span_m)).intersection(shapely.Polygon(corners_m)).area > 1e-4
    ]
    return Placement(centre_m.tolist(), axes[1].tolist(), corners_m.tolist(), wall, along_wall_m, covers)
