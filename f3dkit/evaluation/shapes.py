"""Measures that need an object's voxels: its symmetry, and distances between placed surfaces."""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree

from data_tools.frames import axis_rotation, geodesic_deg, matrix_from_wxyz, wxyz_from_matrix
from data_tools.voxels import cell_centres
from f3dkit.evaluation.metrics import voxel_iou

F_SCORE_M = 0.1
MAX_CHAMFER_M = 10.0  # also that of a miss, so that a miss ranks last and medians stay finite
ROUND = 360  # a round object's order of symmetry
_SURFACE_POINTS = 1024
_SAME_IOU, _ROUND_IOU, _SQUARE_RATIO = 0.9, 0.85, 1.1
_TURNS = np.array([axis_rotation("y", angle) for angle in np.radians(np.arange(ROUND))])


def symmetry_order(grid: np.ndarray, extent_m: np.ndarray) -> int:
    """How many turns about the up axis leave the shape as it is: 1, 2, 4 or ROUND."""
    if voxel_iou(grid, grid[::-1, :, ::-1]) < _SAME_IOU:
        return 1
    width, depth = sorted(extent_m[::2])
    if depth > _SQUARE_RATIO * width or voxel_iou(grid, np.rot90(grid, axes=(0, 2))) < _SAME_IOU:
        return 2
    eighth = ndimage.rotate(grid, 45, axes=(0, 2), reshape=False, order=0, mode="grid-constant")
    return ROUND if voxel_iou(grid, eighth) >= _ROUND_IOU else 4


def symmetric_rotation_error_deg(predicted_wxyz: np.ndarray, true_wxyz: np.ndarray, order: int) -> float:
    """To the nearest of the rotations that look the same."""
    alike = wxyz_from_matrix(matrix_from_wxyz(true_wxyz) @ _TURNS[:: ROUND // order])
    return float(geodesic_deg(predicted_wxyz / np.linalg.norm(predicted_wxyz), alike).min())


def surface_points(
    grid: np.ndarray, extent_m: np.ndarray, rotation_wxyz: np.ndarray, centre_m: np.ndarray
) -> np.ndarray:
    """Up to 1,024 centres of the outermost filled cells, placed by the pose."""
    points = cell_centres(grid & ~ndimage.binary_erosion(grid))
    points = points[np.random.default_rng(0).permutation(len(points))[:_SURFACE_POINTS]]
    return (points * extent_m) @ matrix_from_wxyz(rotation_wxyz).T + centre_m


def spread_m(grid: np.ndarray, extent_m: np.ndarray) -> float:
    """The root mean square distance of the filled volume from its centroid. An empty grid counts as one cell."""
    between_cells = cell_centres(grid).var(0) if grid.any() else 0
    within_a_cell = 1 / (12 * np.square(grid.shape))
    return float(np.linalg.norm(extent_m * np.sqrt(between_cells + within_a_cell)))


def chamfer_and_f_score(predicted: np.ndarray, truth: np.ndarray) -> tuple[float, float]:
    """The thesis's Chamfer distance, and the harmonic mean of each side's share that lies near the other."""
    if not len(predicted) or not len(truth):
        return MAX_CHAMFER_M, 0.0
    there, back = KDTree(truth).query(predicted)[0], KDTree(predicted).query(truth)[0]
    precision, recall = (there < F_SCORE_M).mean(), (back < F_SCORE_M).mean()
    return min(max(there.mean(), back.mean()), MAX_CHAMFER_M), 2 * precision * recall / max(precision + recall, 1e-9)
