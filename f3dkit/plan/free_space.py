"""Free floor, and the free stretches of each wall. What no photo shows is unknown, and never free."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import shapely

from data_tools.errors import InputError
from f3dkit.plan.floor_plan import FloorPlan
from f3dkit.plan.pieces import CUT_HEIGHT_M
from f3dkit.plan.shapes import polygons_of
from f3dkit.plan.uncertainty import Interval
from f3dkit.plan.walls import Wall

STRETCH_DEPTH_M = 0.3  # of floor before a wall, which must be clear too
_MIN_STRETCH_M = 0.1
_MARGIN_M = 1e-3  # what only touches a strip of floor isn't on it


@dataclass(frozen=True)
class FloorAreas:
    """The free, the taken and the unknown add up to a closed room's area."""

    free_m2: float
    free_interval_m2: Interval | None  # from the scale's error alone
    taken_m2: float
    unknown_m2: float | None  # None for an open room, which goes on beyond the photo
    room_m2: float | None


@dataclass(frozen=True)
class Stretch:
    state: Literal["free", "unknown"]
    start_m: float  # from the wall's left end, as seen from the room
    end_m: float
    length_m: float
    interval_m: Interval | None  # of its length, from the scale's error alone


def floor_areas(plan: FloorPlan) -> FloorAreas:
    taken = plan.taken(CUT_HEIGHT_M)
    free_m2, taken_m2 = plan.seen.difference(taken).area, plan.floor.intersection(taken).area
    interval_m2 = plan.uncertainty.scaled(free_m2, power=2) if plan.uncertainty else None
    if not plan.closed:
        return FloorAreas(free_m2, interval_m2, taken_m2, None, None)
    return FloorAreas(free_m2, interval_m2, taken_m2, max(0, plan.floor.area - free_m2 - taken_m2), plan.floor.area)


def wall_stretches(
    plan: FloorPlan, height_m: float = CUT_HEIGHT_M, depth_m: float = STRETCH_DEPTH_M
) -> dict[str, list[Stretch]]:
    """By wall, from left to right: where there is no piece, window or door's way, up to that height and depth."""
    if not (height_m > _MARGIN_M and 2 * _MARGIN_M < depth_m < np.inf):
        raise InputError(f"A stretch needs a positive height and depth, not {height_m:g} m and {depth_m:g} m.")
    blocked, stretches = shapely.union(plan.taken(height_m), plan.door_clearance), {}
    for wall, unseen_m in zip(plan.walls, plan.unseen_wall_spans_m, strict=True):
        strip = shapely.Polygon(wall.strip(depth_m)).buffer(-_MARGIN_M, join_style="mitre")
        openings = [span for index, span in wall.openings_m.items() if plan.pieces[index].bottom_m < height_m]
        taken = [*openings, *_spans_m(wall, strip.intersection(blocked)), *_spans_m(wall, strip.difference(plan.floor))]
        unseen = [*_spans_m(wall, strip.difference(plan.seen)), *map(tuple, unseen_m.tolist())]
        free = _between([*taken, *unseen], wall.length_m)
        states: dict[Interval, Literal["free", "unknown"]] = dict.fromkeys(free, "free")
        states |= dict.fromkeys(_between([*taken, *free], wall.length_m), "unknown")
        stretches[wall.name] = [
            Stretch(state, start, end, end - start, plan.uncertainty.scaled(end - start) if plan.uncertainty else None)
            for (start, end), state in sorted(states.items())
        ]
    return stretches


def _spans_m(wall: Wall, floor: shapely.Geometry) -> list[Interval]:
    """How far along the wall each part of this floor starts and ends."""
    along_m = [wall.from_plan(shapely.get_coordinates(part))[:, 0] for part in polygons_of(floor)]
    return [(float(own.min()), float(own.max())) for own in along_m]


def _between(spans_m: list[Interval], length_m: float) -> list[Interval]:
    """What these leave of a wall, without the scraps."""
    starts_m, ends_m = np.transpose([(0, 0), *sorted(spans_m), (length_m, length_m)])
    left = zip(np.maximum.accumulate(ends_m)[:-1].tolist(), starts_m[1:].tolist(), strict=True)
    return [(start_m, end_m) for start_m, end_m in left if end_m - start_m >= _MIN_STRETCH_M]
