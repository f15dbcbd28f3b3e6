"""The shortest distance between two things, each a piece or a wall."""

import difflib
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from data_tools.errors import InputError
from f3dkit.plan.floor_plan import FloorPlan
from f3dkit.plan.uncertainty import Interval, Uncertainty

_WALL_HEIGHTS_M = (-100, 100)  # nothing is above or below a wall


@dataclass(frozen=True)
class Gap:
    between: tuple[str, str]
    length_m: float  # 0 for things that touch or overlap
    interval_m: Interval | None  # holds the true gap nine times in ten; None for a scene without intervals
    horizontal_m: float
    vertical_m: float  # 0 unless one is wholly above the other
    ends_m: list[list[float]]  # the nearest point of each, in plan


def gap(plan: FloorPlan, first: str, second: str) -> Gap:
    """Names are those of the exports, such as "bed-1" and "wall-2". A class alone will do if there is only one."""
    return gaps(plan, [(first, second)])[0]


def gaps(plan: FloorPlan, pairs: Sequence[tuple[str, str]]) -> list[Gap]:
    """Many at once, which is faster."""
    if not pairs:
        return []
    names = [thing.name for things in (plan.pieces, plan.walls) for thing in things]
    row_of = {name: _row(name, names) for name in dict.fromkeys(name for pair in pairs for name in pair)}
    rows = np.array([(row_of[first], row_of[second]) for first, second in pairs])
    if (is_same := rows[:, 0] == rows[:, 1]).any():
        raise InputError(f"A gap is between two things, and {names[rows[is_same][0, 0]]!r} was given twice.")
    shapes = np.array([*(piece.footprint for piece in plan.pieces), *_wall_lines(plan)])
    heights_m = np.array([(own.bottom_m, own.top_m) for own in plan.pieces] + [_WALL_HEIGHTS_M] * len(plan.walls))
    ends_m = shapely.get_coordinates(shapely.shortest_line(*shapes[rows.T])).reshape(-1, 2, 2)
    horizontal_m = np.linalg.norm(ends_m[:, 1] - ends_m[:, 0], axis=1)
    vertical_m = (heights_m[rows, 0].max(1) - heights_m[rows, 1].min(1)).clip(min=0)
    lengths_m = np.hypot(horizontal_m, vertical_m)
    intervals: list[Interval | None] = [None] * len(rows)
    if plan.uncertainty:
        reach_m = _own_reach_m(plan, plan.uncertainty, rows, ends_m, heights_m[rows], vertical_m)
        below_m, above_m = np.hypot(np.outer(np.subtract(plan.uncertainty.scaled(1), 1), lengths_m), reach_m)
        intervals = list(zip((lengths_m - below_m).clip(min=0).tolist(), (lengths_m + above_m).tolist(), strict=True))
    between = [(names[first], names[second]) for first, second in rows.tolist()]
    columns = between, lengths_m.tolist(), intervals, horizontal_m.tolist(), vertical_m.tolist(), ends_m.tolist()
    return list(map(Gap, *columns, strict=True))


def _row(name: str, names: list[str]) -> int:
    if name in names:
        return names.index(name)
    wanted = str(name).strip().lower().removeprefix("room-")
    matches = [own for own in names if wanted in (own.lower(), own.lower().rpartition("-")[0])]
    if len(matches) == 1:
        return names.index(matches[0])
    if matches:
        raise InputError(f"{reprlib.repr(name)} could be any of {_listed(matches)}.")
    near = difflib.get_close_matches(wanted, names)
    hint = f"The nearest names are {_listed(near)}" if near else f"It has {_listed(names) or 'no things'}"
    raise InputError(f"The scene has no {reprlib.repr(name)}. {hint}.")


def _listed(names: list[str]) -> str:
    return ", ".join(map(repr, names))


def _wall_lines(plan: FloorPlan) -> np.ndarray:
    """A wall that leaves the photo is taken to go on for as long again."""
    ends_m = np.reshape([wall.ends_m for wall in plan.walls], (-1, 2, 2))
    if plan.walls and not plan.closed:
        first, last = ends_m[[0, -1], 1] - ends_m[[0, -1], 0]
        ends_m[0, 0] -= first
        ends_m[-1, 1] += last
    return shapely.linestrings(ends_m)


def _own_reach_m(
    plan: FloorPlan,
    uncertainty: Uncertainty,
    rows: np.ndarray,
    ends_m: np.ndarray,
    heights_m: np.ndarray,
    vertical_m: np.ndarray,
) -> np.ndarray:
    """(P,) how far the two things' own errors may move their facing sides along the gap, from (P, 2, ...) of each.

    A wrong distance slides a thing along the line of sight, and a wrong size moves each side by half as much.
    """
    pieces, walls = plan.pieces, plan.walls
    centres_m = np.array([*(piece.centre_m for piece in pieces), *(wall.ends_m.mean(0) for wall in walls)])[rows]
    axes = np.array([thing.axes for things in (pieces, walls) for thing in things])[rows]
    sizes_m = np.array([(piece.width_m, piece.top_m - piece.bottom_m, piece.depth_m) for piece in pieces])
    side_reach_m = np.r_[sizes_m * uncertainty.size / 2, np.zeros((len(walls), 3))][rows]
    distance_reach = np.r_[uncertainty.distance, np.full(len(walls), uncertainty.wall_distance)][rows]

    # Things that touch have no line between them: a gap would open away from the wall, or between their centres.
    is_wall = rows >= len(pieces)
    parting = np.where(
        is_wall.any(1)[:, None], axes[np.arange(len(rows)), is_wall.argmax(1), 1], np.diff(centres_m, axis=1)[:, 0]
    )
    along = np.c_[ends_m[:, 1] - ends_m[:, 0], vertical_m]
    along = np.where(np.linalg.norm(along, axis=1, keepdims=True) > 1e-6, along, np.c_[parting, np.zeros(len(rows))])
    along /= np.linalg.norm(along, axis=1, keepdims=True).clip(min=1e-9)

    eyes_m = np.array([(*viewpoint.place_m, viewpoint.height_m) for viewpoint in plan.viewpoints])
    facing_height_m = (heights_m[..., 0].max(1) + heights_m[..., 1].min(1)) / 2
    points_m = np.dstack([ends_m, np.c_[facing_height_m, facing_height_m]])
    nearest = np.linalg.norm(points_m[:, :, None] - eyes_m, axis=-1).argmin(-1)
    slide_m = distance_reach * np.vecdot(points_m - eyes_m[nearest], along[:, None])
    across, forward = np.moveaxis(np.matvec(axes, along[:, None, :2]), -1, 0)
    growth_m = side_reach_m * np.stack([across, np.broadcast_to(along[:, 2:], rows.shape), forward], -1)
    return np.sqrt((slide_m**2).sum(1) + (growth_m**2).sum((1, 2)))
