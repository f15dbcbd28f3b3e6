"""Whether a shape fits among others and within the walls. These are the inner loops of the search for a place.

A box is seven numbers: its low faces and its high faces along its own axes, and its yaw.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

POINT_COUNT = 2048
_SCATTER = 20251  # odd, and near the golden section of 32³: a stride that visits each cell once, far from the last
_TOUCH_M = 5e-4
_FOOT_SPREAD = 0.15  # of its width and depth: how far from its centre a piece must have its support under it
_PROBE_M = 0.002


class Surroundings(NamedTuple):
    boxes: np.ndarray  # (K, 7) of the other pieces
    grids: np.ndarray  # (K, 32, 32, 32) bool
    points: np.ndarray  # (K, POINT_COUNT, 3)
    carrier: int  # the one of them that it must stand on, or -1
    walls_m: np.ndarray  # (W, 2, 2) segments in plan
    may_be_beyond: bool  # on the far side of a wall, as is a thing that is seen through a doorway
    limits_m: np.ndarray  # (2, 3) that its faces stay within
    size_limits_m: np.ndarray  # (2, 3)


@njit(cache=True, nogil=True)
def surface_points(grid: np.ndarray) -> np.ndarray:
    """(POINT_COUNT, 3) in [-0.5, 0.5]³: one in each of a scattering of the filled cells that have an open side.

    Those of the outermost cells lie on the box, so that two boxes may touch but not overlap by part of a cell.
    """
    side, count = len(grid), 0
    points, last = np.zeros((POINT_COUNT, 3), np.float32), side - 1
    for step in range(grid.size):
        cell = step * _SCATTER % grid.size
        x, y, z = cell // (side * side), cell // side % side, cell % side
        if grid[x, y, z] and (
            min(x, y, z) == 0
            or max(x, y, z) == last
            or not (grid[x - 1, y, z] and grid[x + 1, y, z] and grid[x, y - 1, z] and grid[x, y + 1, z])
            or not (grid[x, y, z - 1] and grid[x, y, z + 1])
        ):
            points[count, 0], points[count, 1], points[count, 2] = x / last - 0.5, y / last - 0.5, z / last - 0.5
            count += 1
            if count == POINT_COUNT:
                break
    for row in range(count, POINT_COUNT if count else 0):
        points[row] = points[row - count]
    return points


@njit(cache=True, nogil=True)
def first_fit(boxes: np.ndarray, grid: np.ndarray, points: np.ndarray, around: Surroundings) -> int:
    """The first of (M, 7) boxes in which the shape fits, or -1."""
    blocker = 0  # what stopped one box is likely to stop the next, so it is tried first
    for row in range(len(boxes)):
        box = boxes[row]
        fits = _is_within_limits(box, around) and _is_clear_of_walls(box, around.walls_m)
        fits = fits and (around.may_be_beyond or not is_beyond_walls(box, around.walls_m))
        if fits and around.carrier >= 0:
            fits = _stands_on(box, around.boxes[around.carrier], around.grids[around.carrier])
        for step in range(len(around.boxes) if fits else 0):
            other = (blocker + step) % len(around.boxes)
            if collide(box, grid, points, around.boxes[other], around.grids[other], around.points[other]):
                fits, blocker = False, other
                break
        if fits:
            return row
    return -1


@njit(cache=True, nogil=True)
def collide(
    a: np.ndarray, grid_a: np.ndarray, points_a: np.ndarray, b: np.ndarray, grid_b: np.ndarray, points_b: np.ndarray
) -> bool:
    if _lies_apart(a, b) or _lies_apart(b, a):
        return False
    return _pokes_into(a, points_a, b, grid_b) or _pokes_into(b, points_b, a, grid_a)


@njit(inline="always")
def _lies_apart(a: np.ndarray, b: np.ndarray) -> bool:
    """Whether one of b's faces separates the boxes."""
    if a[1] > b[4] - _TOUCH_M or b[1] > a[4] - _TOUCH_M:
        return True
    sin, cos = np.sin(a[6] - b[6]), np.cos(a[6] - b[6])
    x, z, half_x, half_z = (a[0] + a[3]) / 2, (a[2] + a[5]) / 2, (a[3] - a[0]) / 2, (a[5] - a[2]) / 2
    x, z = cos * x + sin * z, cos * z - sin * x
    reach_x, reach_z = abs(cos) * half_x + abs(sin) * half_z, abs(sin) * half_x + abs(cos) * half_z
    return bool(max(x - reach_x - b[3], b[0] - x - reach_x, z - reach_z - b[5], b[2] - z - reach_z) > -_TOUCH_M)


@njit(inline="always")
def _pokes_into(a: np.ndarray, points: np.ndarray, b: np.ndarray, grid: np.ndarray) -> bool:
    sin, cos, side = np.sin(a[6] - b[6]), np.cos(a[6] - b[6]), len(grid)
    width, height, depth = a[3] - a[0] - _TOUCH_M, a[4] - a[1] - _TOUCH_M, a[5] - a[2] - _TOUCH_M
    middle_x, middle_y, middle_z = (a[0] + a[3]) / 2, (a[1] + a[4]) / 2, (a[2] + a[5]) / 2
    per_x, per_y, per_z = side / (b[3] - b[0]), side / (b[4] - b[1]), side / (b[5] - b[2])
    for row in range(len(points)):
        x, y, z = (
            middle_x + points[row, 0] * width,
            middle_y + points[row, 1] * height,
            middle_z + points[row, 2] * depth,
        )
        i, j, k = (cos * x + sin * z - b[0]) * per_x, (y - b[1]) * per_y, (cos * z - sin * x - b[2]) * per_z
        if min(i, j, k) >= 0 and max(i, j, k) < side and grid[int(i), int(j), int(k)]:
            return True
    return False


@njit(inline="always")
def _stands_on(box: np.ndarray, carrier: np.ndarray, grid: np.ndarray) -> bool:
    feet = np.empty((1, 3), np.float32)
    for corner in range(4):
        feet[0, 0], feet[0, 2] = _FOOT_SPREAD * (corner % 2 * 2 - 1), _FOOT_SPREAD * (corner // 2 * 2 - 1)
        feet[0, 1] = -0.5 - _PROBE_M / (box[4] - box[1])
        if not _pokes_into(box, feet, carrier, grid):
            return False
    return True


@njit(inline="always")
def _is_within_limits(box: np.ndarray, around: Surroundings) -> bool:
    for axis in range(3):
        low, high = box[axis], box[3 + axis]
        overrun = max(around.limits_m[0, axis] - low, high - around.limits_m[1, axis])
        if (
            max(overrun, around.size_limits_m[0, axis] - (high - low), high - low - around.size_limits_m[1, axis])
            > 1e-6
        ):
            return False
    return True


@njit(inline="always")
def _is_clear_of_walls(box: np.ndarray, walls_m: np.ndarray) -> bool:
    """By the separating axis theorem, in plan."""
    sin, cos = np.sin(box[6]), np.cos(box[6])
    x, z = (box[0] + box[3]) / 2, (box[2] + box[5]) / 2
    half_x, half_z = (box[3] - box[0]) / 2 - _TOUCH_M, (box[5] - box[2]) / 2 - _TOUCH_M
    for wall in walls_m:
        x0, z0 = cos * wall[0, 0] - sin * wall[0, 1], sin * wall[0, 0] + cos * wall[0, 1]
        x1, z1 = cos * wall[1, 0] - sin * wall[1, 1], sin * wall[1, 0] + cos * wall[1, 1]
        ahead = (x1 - x0) * (z - z0) - (z1 - z0) * (x - x0)  # of the wall's line, times its length
        if (
            abs(ahead) < abs(x1 - x0) * half_z + abs(z1 - z0) * half_x
            and max(min(x0, x1) - x, x - max(x0, x1)) < half_x
            and max(min(z0, z1) - z, z - max(z0, z1)) < half_z
        ):
            return False
    return True


@njit(cache=True, nogil=True)
def is_beyond_walls(box: np.ndarray, walls_m: np.ndarray) -> bool:
    """Whether an odd number of walls lie between its centre and the camera, which is over the origin."""
    sin, cos, own_x, own_z = np.sin(box[6]), np.cos(box[6]), (box[0] + box[3]) / 2, (box[2] + box[5]) / 2
    x, z, crossings = cos * own_x + sin * own_z, cos * own_z - sin * own_x, 0
    for wall in walls_m:
        x0, z0, x1, z1 = wall[0, 0], wall[0, 1], wall[1, 0], wall[1, 1]
        straddles_sight = (x * z0 > z * x0) != (x * z1 > z * x1)
        crossings += straddles_sight and ((x1 - x0) * (z - z0) > (z1 - z0) * (x - x0)) != (x0 * z1 > z0 * x1)
    return crossings % 2 == 1
