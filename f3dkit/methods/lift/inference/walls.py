"""The room's outline, from points on its walls. Everything is in the level frame, seen from above.

The view is cut into sectors. Viterbi's algorithm gives each sector a wall, from a grid of headings and distances. It
pays for each corner, more for each step in depth, and more again for a wall that is not square to the room.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import shapely

_SECTORS = 48
_TURNS = 24  # headings that a wall may have; every sixth is square to the room
_LOG_STEP = 0.015
_LOG_DISTANCES = np.arange(np.log(0.1), np.log(16), _LOG_STEP)
_MIN_FACING = 0.07  # the cosine between a ray and the normal of a wall that it may meet
_RANGE_ERROR = 0.04  # in log; larger errors cost ever less
_CORNER_COST, _STEP_COST, _SLANT_COST = 6.0, 10.0, 16.0
_CORNER_SLACK = 2  # distance steps by which two walls may miss each other between two sectors
_HEADING_ERROR = np.radians(2)  # of the room's main heading
_MIN_EVIDENCE = 0.02  # of the best sector's
_OVERSHOOT, _MAX_HEADING = np.radians(2), np.radians(100)  # of the outline, past the view and at most


@dataclass(frozen=True)
class _Wall:
    heading: float  # from the camera straight at it
    distance_m: float

    @property
    def normal(self) -> np.ndarray:
        return _directions(self.heading)

    def at(self, heading: float) -> np.ndarray:
        return _directions(heading) * self.distance_m / max(np.cos(heading - self.heading), _MIN_FACING)


def fit_outline(points_m: np.ndarray, weights: np.ndarray, main_heading: float) -> np.ndarray:
    """(K, 2) corners from left to right, spanning all (N, 3) points' headings. Empty if no point has weight."""
    headings = np.arctan2(points_m[:, 0], points_m[:, 2]).clip(-_MAX_HEADING, _MAX_HEADING)
    edges = np.linspace(headings.min(), headings.max() + 1e-6, _SECTORS + 1)
    sector = np.digitize(headings, edges) - 1
    evidence = np.bincount(sector, weights, _SECTORS)
    seen = np.flatnonzero(evidence >= max(_MIN_EVIDENCE * evidence.max(), 0.5))
    if not len(seen):
        return np.zeros((0, 2))
    log_ranges = np.log(np.hypot(points_m[:, 0], points_m[:, 2]))
    middles, log_ranges = np.transpose([_typical(headings, log_ranges, weights * (sector == own)) for own in seen])
    trust = np.sqrt((evidence[seen] / np.median(evidence[seen])).clip(max=1))

    turns, steps = _likeliest_walls(middles, log_ranges, trust, main_heading)
    starts = np.flatnonzero(np.r_[True, (np.diff(turns) != 0) | (np.diff(steps) != 0)])
    walls = _refined(middles, log_ranges, trust, main_heading, turns, steps, starts)
    corners = [walls[0].at(edges[0] - _OVERSHOOT)]
    bounds = [edges[0], *(middles[starts[1:] - 1] + middles[starts[1:]]) / 2, edges[-1]]
    joins = [_join(*pair, *bounds[index : index + 3]) for index, pair in enumerate(pairwise(walls))]
    last = walls[-1].at(edges[-1] + _OVERSHOOT)
    for choice in (0, 1):  # the plain joins, along the line of sight, can't cross anything
        outline = np.array([*corners, *(corner for join in joins for corner in join[choice]), last])
        if shapely.LineString(outline).is_simple:
            break
    return outline[np.r_[True, np.linalg.norm(np.diff(outline, axis=0), axis=1) > 1e-3]]


def _directions(headings: np.ndarray | float) -> np.ndarray:
    return np.stack([np.sin(headings), np.cos(headings)], axis=-1)


def _typical(headings: np.ndarray, log_ranges: np.ndarray, weights: np.ndarray) -> tuple[float, float]:
    """A sector's heading and log range: the mean of its points that lie near their weighted median."""
    rows = np.flatnonzero(weights)
    median = np.quantile(log_ranges[rows], 0.5, weights=weights[rows], method="inverted_cdf")
    near = weights[rows] / (1 + ((log_ranges[rows] - median) / (2 * _RANGE_ERROR)) ** 2)
    return np.average(headings[rows], weights=near), np.average(log_ranges[rows], weights=near)


def _likeliest_walls(
    middles: np.ndarray, log_ranges: np.ndarray, trust: np.ndarray, main_heading: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each sector's wall, as its places among the turns and among the distances."""
    headings, count = main_heading + np.arange(_TURNS) * 2 * np.pi / _TURNS, len(_LOG_DISTANCES)
    slant_costs = np.where(np.arange(_TURNS) % (_TURNS // 4), _SLANT_COST, 0)[:, None]
    states = np.arange(_TURNS * count).reshape(_TURNS, count)

    def log_range_offsets(heading: float) -> np.ndarray:
        return -np.log(np.cos(heading - headings).clip(min=_MIN_FACING))[:, None]

    costs, origins = slant_costs + np.zeros(count), []
    for index, middle in enumerate(middles):
        if index:
            # Two walls make a corner here if they have the same range, so each wall is filed under its range.
            places = np.arange(count) + np.rint(log_range_offsets((middles[index - 1] + middle) / 2) / _LOG_STEP)
            places = places.astype(int) + _CORNER_SLACK
            by_range = np.full((_TURNS, places.max() + _CORNER_SLACK + 1), np.inf)
            np.put_along_axis(by_range, places, costs, axis=1)
            nearby = places + np.arange(-_CORNER_SLACK, _CORNER_SLACK + 1)[:, None, None]
            best = np.take_along_axis(nearby, by_range.min(0)[nearby].argmin(0)[None], axis=0)[0]
            turn = by_range.argmin(0)[best]
            by_corner, by_step = by_range[turn, best] + _CORNER_COST, costs.min() + _STEP_COST
            changed = np.minimum(by_corner, by_step) + slant_costs
            source = np.where(by_corner < by_step, turn * count + best - places[turn, 0], costs.argmin())
            origins.append(np.where(changed < costs, source, states).ravel())
            costs = np.minimum(changed, costs)
        errors = (_LOG_DISTANCES + log_range_offsets(middle) - log_ranges[index]) / _RANGE_ERROR
        is_facing = np.cos(middle - headings)[:, None] > _MIN_FACING
        costs = np.where(is_facing, costs + trust[index] * np.log1p(errors**2 / 2), np.inf)
    path = [costs.argmin()]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return np.divmod(path[::-1], count)


def _refined(
    middles: np.ndarray,
    log_ranges: np.ndarray,
    trust: np.ndarray,
    main_heading: float,
    turns: np.ndarray,
    steps: np.ndarray,
    starts: np.ndarray,
) -> list[_Wall]:
    """Off the grid, by least squares. The square walls turn together, and each slanted one by itself."""
    count, wall = len(starts), np.searchsorted(starts, np.arange(len(middles)), side="right") - 1
    headings = main_heading + turns * 2 * np.pi / _TURNS
    errors = log_ranges - _LOG_DISTANCES[steps] + np.log(np.cos(middles - headings))
    turn_group = np.where(turns % (_TURNS // 4), wall, count)
    jacobian = np.c_[np.eye(count)[wall], np.eye(count + 1)[turn_group] * -np.tan(middles - headings)[:, None]]
    weights = trust / (_RANGE_ERROR**2 + errors**2 / 2)
    priors = np.r_[np.full(count, 1e-6), np.full(count, (_TURNS / np.pi) ** 2), _HEADING_ERROR**-2]
    changes = np.linalg.solve(jacobian.T * weights @ jacobian + np.diag(priors), jacobian.T @ (weights * errors))
    return [
        _Wall(headings[start] + changes[count + turn_group[start]], np.exp(_LOG_DISTANCES[steps[start]] + changes[own]))
        for own, start in enumerate(starts)
    ]


def _join(left: _Wall, right: _Wall, first: float, between: float, last: float) -> tuple[list, list]:
    """The corners from one wall to the next, which meet at a heading `between`: the likeliest, and the plainest."""
    plain = [left.at(between), right.at(between)]
    normals = np.array([left.normal, right.normal])
    if abs(np.linalg.det(normals)) > 0.1:
        corner = np.linalg.solve(normals, (left.distance_m, right.distance_m))
        if (first + between) / 2 < np.arctan2(*corner) < (between + last) / 2:
            return [corner], plain
        return plain, plain
    # One hides the other, and the wall that joins them is hidden too, square to both.
    near_is_left = left.distance_m < right.distance_m
    edge, far = (plain[0], right) if near_is_left else (plain[1], left)
    hidden = edge + far.normal * (far.distance_m - edge @ far.normal)
    is_hidden = normals[0] @ normals[1] > 0 and (np.arctan2(*hidden) < between) == near_is_left
    return ([edge, hidden][:: 1 if near_is_left else -1] if is_hidden else plain), plain
