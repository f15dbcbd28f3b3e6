"""The thesis's scene IoU: all of a view's objects in one coarse grid that is aligned with the world."""

from collections.abc import Sequence

import numpy as np

from data_tools.frames import matrix_from_wxyz
from data_tools.voxels import cell_centres
from f3dkit.evaluation.metrics import voxel_iou

SCENE_GRID, CELL_M = (64, 32, 64), 0.08
SCENE_IOU_PASS = 0.2
VIEWS_PER_HOUSE = 4


def object_points(
    grids: Sequence[np.ndarray] | np.ndarray,
    extents_m: np.ndarray,
    rotations_wxyz: np.ndarray,
    translations_m: np.ndarray,
) -> np.ndarray:
    """(P, 3): the centre of every filled cell of every object, placed by its pose."""
    poses = zip(grids, extents_m, matrix_from_wxyz(rotations_wxyz), translations_m, strict=True)
    return np.concatenate([np.zeros((0, 3)), *((cell_centres(g) * e) @ R.T + t for g, e, R, t in poses)])


def scene_iou(predicted_world: np.ndarray, true_world: np.ndarray) -> float:
    """The grid starts at the true points' lowest corner; points outside it don't count."""
    corner = true_world.min(0)
    return float(voxel_iou(_occupancy(predicted_world - corner), _occupancy(true_world - corner)))


def _occupancy(points: np.ndarray) -> np.ndarray:
    cells = np.floor(points / CELL_M + 1e-6).astype(int)  # rounding must not push the lowest layer outside
    grid = np.zeros(SCENE_GRID, bool)
    grid[tuple(cells[((cells >= 0) & (cells < SCENE_GRID)).all(1)].T)] = True
    return grid
