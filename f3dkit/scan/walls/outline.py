"""From the stations' ranges to the room's corners."""

from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
import shapely
from scipy.spatial import KDTree

from f3dkit.scan.frame import Frame
from f3dkit.scan.walls.lines import WallPoints, main_angle, slanted_lines, square_lines
from f3dkit.scan.walls.neighbours import without_next_rooms
from f3dkit.scan.walls.partition import chosen_floor
from f3dkit.scan.walls.ranges import Station, bearings_of, stations_and_height_m
from f3dkit.scene import Plane

_CELL_M, _MOST_CELLS = 0.05, 200  # of the grid that gathers evidence, and along its longer side
_MAX_RANGE_M = 15
_BEHIND_M = 1.0  # how far behind a wall is surely outside; farther, the room may go on round a corner
_UNSEEN_GAIN = -0.04  # of a square metre that no photo tells of, where a sure one gains 1
_WALL_COST, _UNSEEN_WALL_COST = 0.02, 0.12  # of a metre
_CAMERA_ROOM_M, _CAMERA_GAIN_M2 = 0.15, 3.0
_SEEN_WITHIN_M = 0.3
_MAX_GAP_SHARE = 0.3  # of the outline, in one stretch that no photo shows, for the room to count as closed
_LEAST_SIDE_M = 0.02


@dataclass(frozen=True, eq=False)
class Outline:
    corners_m: np.ndarray  # (K, 2) with the room on the right of each wall, seen from above; a closed one repeats
    floor: shapely.Polygon  # closed by guesses, if need be
    main_angle: float  # of a normal to which most walls are square
    height_m: float
    sees_ceiling: bool
    unseen_share: float  # of the floor's perimeter

    def planes(self) -> tuple[Plane, ...]:
        """In the world frame."""
        planes = [Plane("floor", [0, 1, 0], 0), Plane("ceiling", [0, -1, 0], self.height_m)]
        for left, right in pairwise(np.insert(self.corners_m, 1, 0, axis=1)):
            normal = np.cross(right - left, (0, 1, 0)) / np.linalg.norm(right - left)
            planes.append(Plane("wall", normal.tolist(), float(-normal @ left), [left.tolist(), right.tolist()]))
        return tuple(planes)


def fit_outline(frames: list[Frame]) -> Outline:
    stations, height_m, sees_ceiling = stations_and_height_m(frames)
    points = WallPoints.of(stations)
    normals = np.array([frame.rotation @ frame.maps.wall_normal for frame in frames])
    angle = main_angle(points, float(np.angle(np.sum((normals[:, 0] + 1j * normals[:, 2]) ** 4))) / 4)
    floor = floor_of(stations, points, angle)
    ring_m = _refined(shapely.get_coordinates(floor.exterior), points)
    corners_m, unseen_share = _seen_part(ring_m, KDTree(points.place_m))
    return Outline(corners_m, shapely.Polygon(ring_m), angle, height_m, sees_ceiling, unseen_share)


def floor_of(stations: list[Station], points: WallPoints, main: float) -> shapely.Polygon:
    places_m, gains_m2 = _evidence(stations)
    lines, tree = [], KDTree(points.place_m)
    for angle in (main, main + np.pi / 2):
        offsets_m, inside_m = square_lines(points, angle), places_m[gains_m2 > 0] @ (np.cos(angle), np.sin(angle))
        # The room may end where no wall is seen.
        offsets_m += [inside_m.min() - _CAMERA_ROOM_M] * int(inside_m.min() < min(offsets_m, default=np.inf))
        offsets_m += [inside_m.max() + _CAMERA_ROOM_M] * int(inside_m.max() > max(offsets_m))
        lines += [(angle, offset_m) for offset_m in offsets_m]

    def wall_costs(segments_m: np.ndarray) -> np.ndarray:
        lengths_m = np.linalg.norm(segments_m[:, 1] - segments_m[:, 0], axis=1)
        seen = _are_seen(np.linspace(segments_m[:, 0], segments_m[:, 1], 9)[1::2], tree).mean(0)
        return lengths_m * (_UNSEEN_WALL_COST + seen * (_WALL_COST - _UNSEEN_WALL_COST))

    chosen = chosen_floor(np.array(lines + slanted_lines(points, main)), places_m, gains_m2, wall_costs)
    origins = shapely.points([station.origin_m for station in stations])
    part = max(shapely.get_parts(chosen), key=lambda own: (own.intersects(origins).sum(), own.area))
    ring = shapely.remove_repeated_points(part.exterior, _LEAST_SIDE_M).simplify(1e-6)
    return shapely.orient_polygons(without_next_rooms(shapely.Polygon(ring), origins, partial(_are_seen, tree=tree)))


def _evidence(stations: list[Station]) -> tuple[np.ndarray, np.ndarray]:
    """A grid's (N, 2) places, and the gain in square metres from having each inside."""
    origins_m = np.array([station.origin_m for station in stations])
    reach_m = np.array([np.fmax(own.range_m, own.clear_m).max() for own in stations]).clip(1, _MAX_RANGE_M)[:, None]
    low_m, high_m = (origins_m - reach_m).min(0) - _BEHIND_M, (origins_m + reach_m).max(0) + _BEHIND_M
    cell_m = max(_CELL_M, (high_m - low_m).max() / _MOST_CELLS)
    places_m = np.mgrid[low_m[0] : high_m[0] : cell_m, low_m[1] : high_m[1] : cell_m].reshape(2, -1).T
    votes, weights = np.zeros((2, len(places_m)))
    for station in stations:
        offsets_m = places_m - station.origin_m
        bearings, distance_m = bearings_of(offsets_m), np.hypot(*offsets_m.T)
        error_m = (np.nan_to_num(station.range_m) * station.log_error)[bearings] + cell_m / 2
        before_m = station.range_m[bearings] - distance_m
        is_told = before_m > -_BEHIND_M - 2 * error_m
        is_clear = np.isnan(before_m) & (distance_m < station.clear_m[bearings])
        weight = np.where(is_told, 1 / (1 + (error_m / 0.15) ** 2), 0.3 * is_clear)
        votes += weight * np.where(is_told, np.tanh(before_m / error_m), 1)
        weights += weight
    gains_m2 = cell_m**2 * (votes + 0.1 * _UNSEEN_GAIN) / (weights + 0.1)
    np.add.at(gains_m2, KDTree(places_m).query(origins_m)[1], _CAMERA_GAIN_M2)
    return places_m, gains_m2


def _refined(ring_m: np.ndarray, points: WallPoints) -> np.ndarray:
    """Each wall moves to the mean of the points along it, unless that would tangle the outline."""
    sides_m = np.diff(ring_m, axis=0)
    lengths_m = np.linalg.norm(sides_m, axis=1)
    along = sides_m / lengths_m[:, None]
    normals = along[:, ::-1] * (-1, 1)
    offsets_m = points.place_m[:, None] - ring_m[:-1]
    run_m, gap_m, error_m = (offsets_m * along).sum(-1), (offsets_m * normals).sum(-1), points.error_m[:, None] + 0.01
    is_beside = (run_m > 0.1 * lengths_m) & (run_m < 0.9 * lengths_m) & (np.abs(gap_m) < _SEEN_WITHIN_M)
    weights = is_beside / (error_m**2 + gap_m**2)
    shifts_m = (weights * gap_m).sum(0) / (weights.sum(0) + _SEEN_WITHIN_M**-2)
    pairs = np.stack([np.roll(normals, 1, axis=0), normals], axis=1)
    moves_m = np.linalg.pinv(pairs, rcond=0.05) @ np.c_[np.roll(shifts_m, 1), shifts_m][..., None]
    moved_m = ring_m + np.r_[moves_m, moves_m[:1]][..., 0]
    keeps_sides = ((np.diff(moved_m, axis=0) * along).sum(1) > _LEAST_SIDE_M).all()
    return moved_m if keeps_sides and shapely.Polygon(moved_m).is_valid else ring_m


def _seen_part(ring_m: np.ndarray, tree: KDTree) -> tuple[np.ndarray, float]:
    """The ring, or what is left without its longest unseen stretch if that is too long; and the share unseen."""
    ring = shapely.LinearRing(ring_m)
    steps_m = np.arange(0, ring.length, _CELL_M)
    seen_m = steps_m[_are_seen(shapely.get_coordinates(ring.interpolate(steps_m)), tree)]
    if len(seen_m) < 2:
        return np.zeros((0, 2)), 1
    gaps_m, unseen_share = np.diff(seen_m, append=seen_m[0] + ring.length), 1 - len(seen_m) / len(steps_m)
    if gaps_m.max() <= _MAX_GAP_SHARE * ring.length:
        return ring_m, unseen_share
    start_m = seen_m[(gaps_m.argmax() + 1) % len(seen_m)]
    length_m = ring.length - gaps_m.max()
    corners_m = np.sort((ring.project(shapely.points(ring_m[:-1])) - start_m) % ring.length)
    marks_m = np.r_[0, corners_m[corners_m < length_m], length_m]
    # What seems seen just round a corner is the wall before that corner.
    marks_m = marks_m[int(len(marks_m) > 2 and marks_m[1] < 2 * _SEEN_WITHIN_M) :]
    marks_m = marks_m[: len(marks_m) - int(len(marks_m) > 2 and marks_m[-1] - marks_m[-2] < 2 * _SEEN_WITHIN_M)]
    return shapely.get_coordinates(ring.interpolate((marks_m + start_m) % ring.length)), unseen_share


def _are_seen(places_m: np.ndarray, tree: KDTree) -> np.ndarray:
    return tree.query(places_m)[0] < _SEEN_WITHIN_M
