"""How far the wall is in each direction from each place where photos were taken, as a laser scanner would tell.

Three things tell it: the depth of what shows a wall, and the angles at which the wall meets the floor and the ceiling.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from f3dkit.scan.frame import Frame

BEARINGS = 180
_WALL = ("wall", "picture", "whiteboard")
_IN_WALL = ("door", "window", "curtain", "mirror", "radiator")
_LINTEL_M, _LINTEL_WEIGHT = 2.1, 6  # the wall above a doorway outvotes the next room's, which shows through it
_LINTEL_RATIO, _LINTEL_GAP_M = 1.15, 0.4  # depth that is so far beyond the ceiling's edge is of the next room
_HIDDEN_WEIGHT = {False: 0.4, True: 0.05}  # of a guess at the wall, beside a predicted or a measured cell of it
_MIN_CELLS = 0.6
_NEAR_QUANTILE = 0.4
_DEPTH_ERROR = {False: 0.07, True: 0.015}  # in log, of predicted and of measured depth
_HIDDEN_ERROR = 0.12
_EDGE_ERROR = 0.007  # in radians, of where the class map puts a wall's foot or top
_MIN_SLOPE = 0.1  # of a ray to such an edge
_MIN_EDGE_BEARINGS, _MIN_CEILING_CELLS = 10, 40
_USUAL_HEIGHT_M, _HEADROOM_M = 2.5, 0.2


@dataclass(frozen=True, eq=False)
class Station:
    """Each array has a value for each bearing, which is measured from +x toward +z."""

    origin_m: np.ndarray  # (2,) in plan
    range_m: np.ndarray  # to the wall; NaN where none shows
    log_error: np.ndarray
    clear_m: np.ndarray  # how far the floor and the things on it are seen to go; zero where no photo looks

    @property
    def points_m(self) -> np.ndarray:
        angles = (np.arange(BEARINGS) + 0.5) * 2 * np.pi / BEARINGS
        return self.origin_m + self.range_m[:, None] * np.c_[np.cos(angles), np.sin(angles)]


def bearings_of(offsets: np.ndarray) -> np.ndarray:
    """(..., 2) in plan -> (...,) indices."""
    return np.floor(np.arctan2(offsets[..., 1], offsets[..., 0]) * BEARINGS / (2 * np.pi)).astype(int) % BEARINGS


def stations_and_height_m(frames: list[Frame]) -> tuple[list[Station], float, bool]:
    """And whether the photos show the ceiling, without which the room's height is a guess."""
    places = defaultdict(list)
    for frame in frames:
        places[tuple(frame.eye_m.round(2))].append(frame)
    readings = [_Readings(own) for own in places.values()]
    height_m = _seen_height_m(frames, readings)
    least_m = max(frame.eye_m[1] for frame in frames) + _HEADROOM_M
    own_m = max(height_m or _USUAL_HEIGHT_M, least_m)
    return [own.station(own_m, height_m is not None) for own in readings], own_m, height_m is not None


class _Readings:
    """Of the photos that were taken from one place, for each bearing."""

    def __init__(self, frames: list[Frame]) -> None:
        self.eye_m, self.is_measured = frames[0].eye_m, all(frame.maps.is_measured for frame in frames)
        maps = [frame.maps for frame in frames]
        rays = [frame.maps.cell_camera.rays() @ frame.rotation.T for frame in frames]
        seen = _joined([ray * own.depth_m[..., None] for ray, own in zip(rays, maps, strict=True)])
        hidden = _joined([ray * own.layout_depth_m[..., None] for ray, own in zip(rays, maps, strict=True)])
        of_wall = np.concatenate([own.chance_of(*_WALL).ravel() for own in maps])
        of_door = np.concatenate([own.chance_of("door").ravel() for own in maps])
        guesses = np.concatenate([own.layout_wall_chance.ravel() for own in maps]) ** 2
        shows = of_wall**2 * np.where(seen[:, 1] + self.eye_m[1] > _LINTEL_M, _LINTEL_WEIGHT, 1) + 0.3 * of_door**2
        weights = np.r_[shows, _HIDDEN_WEIGHT[self.is_measured] * guesses]
        points, bearings = np.r_[seen, hidden], bearings_of(seen[:, ::2])
        self.depth_range_m = _quantiles(np.tile(bearings, 2), _run(points), weights, _NEAR_QUANTILE)
        self.depth_range_m[np.bincount(bearings, shows + 0.3 * guesses, BEARINGS) < _MIN_CELLS] = np.nan
        self.shows_wall = np.bincount(bearings, shows, BEARINGS) >= _MIN_CELLS
        indoors = 1 - np.concatenate([own.chance_of(*_WALL, *_IN_WALL).ravel() for own in maps])
        self.clear_m = np.nan_to_num(_quantiles(bearings, _run(seen), indoors**2, 0.9))
        self.foot_slope = -_edge_slopes(frames, rays, ("floor", "rug"), 0.5)
        self.top_slope = _edge_slopes(frames, rays, ("ceiling",), 0.8)

    @property
    def foot_range_m(self) -> np.ndarray:
        return self.eye_m[1] / np.where(self.foot_slope > _MIN_SLOPE, self.foot_slope, np.nan)

    def station(self, height_m: float, knows_height: bool) -> Station:
        top_slope = np.where(knows_height & (self.top_slope > _MIN_SLOPE), self.top_slope, np.nan)
        logs = np.log([self.depth_range_m, self.foot_range_m, (height_m - self.eye_m[1]) / top_slope])
        edge_errors = [_EDGE_ERROR * (slope + 1 / slope) for slope in (self.foot_slope, top_slope)]
        errors = np.array([np.where(self.shows_wall, _DEPTH_ERROR[self.is_measured], _HIDDEN_ERROR), *edge_errors])
        logs, weights = np.nan_to_num(logs), np.where(np.isfinite(logs), errors**-2.0, 0)
        is_lintel = (weights[2] > 0) & (np.exp(logs[0]) > np.exp(logs[2]) * _LINTEL_RATIO + _LINTEL_GAP_M)
        mean = np.where(is_lintel, logs[2], logs[0])
        for tolerance in (2 * errors[0], errors[0]):  # an edge that is far from the depth is another room's, or a beam
            trust = weights / (1 + ((logs - mean) / tolerance) ** 2)
            mean = (trust * logs).sum(0) / trust.sum(0).clip(min=1e-9)
        range_m = np.where(weights[0] > 0, np.exp(mean), np.nan)
        return Station(self.eye_m[::2], range_m, trust.sum(0).clip(min=1) ** -0.5, self.clear_m)


def _seen_height_m(frames: list[Frame], readings: list[_Readings]) -> float | None:
    tops_m = np.concatenate(
        [
            own.eye_m[1] + own.top_slope * (own.depth_range_m if own.is_measured else own.foot_range_m)
            for own in readings
        ]
    )
    cells_m = np.concatenate([frame.points_m[frame.maps.chance_of("ceiling") > 0.7, 1] for frame in frames])
    if np.isfinite(tops_m).sum() >= _MIN_EDGE_BEARINGS:
        return float(np.nanmedian(tops_m))
    return float(np.median(cells_m)) if len(cells_m) >= _MIN_CEILING_CELLS else None


def _edge_slopes(frames: list[Frame], rays: list[np.ndarray], names: tuple[str, ...], quantile: float) -> np.ndarray:
    """The rise over the run of the ray to where these classes meet a wall, between a cell and the one below it."""
    found, weights = [], []
    for frame, own_rays in zip(frames, rays, strict=True):
        level, wall = frame.maps.chance_of(*names), frame.maps.chance_of(*_WALL, "door")
        lead = (wall - level) * (-1 if names == ("ceiling",) else 1)
        rows, columns = np.nonzero((lead[:-1] > 0) & (lead[1:] <= 0))
        above, below = (rows, columns), (rows + 1, columns)
        share = lead[above] / (lead[above] - lead[below])
        found.append(own_rays[above] + share[:, None] * (own_rays[below] - own_rays[above]))
        purity = np.minimum((level + wall)[above], (level + wall)[below])
        weights.append((purity > 0.7) * (lead[above] - lead[below]))
    edges = np.concatenate(found)
    return _quantiles(bearings_of(edges[:, ::2]), edges[:, 1] / _run(edges), np.concatenate(weights), quantile)


def _quantiles(bearings: np.ndarray, values: np.ndarray, weights: np.ndarray, quantile: float) -> np.ndarray:
    """A weighted quantile for each bearing, or NaN."""
    order, totals = np.lexsort((values, bearings)), np.bincount(bearings, weights, BEARINGS)
    wanted = totals.cumsum() - (1 - quantile) * totals
    rows = np.searchsorted(weights[order].cumsum(dtype=float), wanted)
    return np.where(totals > 1e-3, np.append(values[order], np.nan)[rows], np.nan)


def _joined(grids: list[np.ndarray]) -> np.ndarray:
    return np.concatenate([grid.reshape(-1, 3) for grid in grids])


def _run(vectors: np.ndarray) -> np.ndarray:
    return np.hypot(vectors[:, 0], vectors[:, 2]).clip(min=1e-3)
