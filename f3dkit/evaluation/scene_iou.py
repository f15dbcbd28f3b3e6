"""The thesis's scene IoU: all of a view's objects in one coarse grid that is aligned with the world."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from data_tools.dataset import Dataset, Sample
from data_tools.frames import matrix_from_wxyz, move_points
from data_tools.voxels import cell_centres
from f3dkit.evaluation.metrics import voxel_iou
from f3dkit.scene import OCCUPIED, SceneObjects

SCENE_GRID, CELL_M = (64, 32, 64), 0.08
SCENE_IOU_PASS = 0.2
SCENE_MIN_SCORE = 0.5
VIEWS_PER_HOUSE = 4


def scene_samples(samples: list[Sample]) -> list[Sample]:
    """The first few views of each house that show objects, and have their shapes and a pose."""
    counts, chosen = Counter[str](), []
    for sample in samples:
        is_labelled = len(sample.objects) and sample.objects.has_shape.all() and sample.view.has_maps
        if is_labelled and counts[sample.view.house_id] < VIEWS_PER_HOUSE:
            counts[sample.view.house_id] += 1
            chosen.append(sample)
    return chosen


def is_confident(found: SceneObjects) -> np.ndarray:
    """Those that score enough, and always the best."""
    return found.score >= min(SCENE_MIN_SCORE, found.score.max(initial=0))


def view_iou(dataset: Dataset, sample: Sample, found: SceneObjects) -> float:
    truth, shapes, pose = sample.objects, dataset.shapes, sample.view.T_world_camera
    assert pose is not None
    true_points = object_points(shapes.grids(truth), shapes.scales_m(truth), truth.rotation_wxyz, truth.translation_m)
    points = object_points(found.voxels > OCCUPIED, found.voxel_extent_m, found.rotation_wxyz, found.translation_m)
    return scene_iou(move_points(pose, points), move_points(pose, true_points))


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
    if not len(true_world):
        return 0.0
    corner = true_world.min(0)
    return float(voxel_iou(_occupancy(predicted_world - corner), _occupancy(true_world - corner)))


def _occupancy(points: np.ndarray) -> np.ndarray:
    cells = np.floor(points / CELL_M + 1e-6).astype(int)  # rounding must not push the lowest layer outside
    grid = np.zeros(SCENE_GRID, bool)
    grid[tuple(cells[((cells >= 0) & (cells < SCENE_GRID)).all(1)].T)] = True
    return grid
