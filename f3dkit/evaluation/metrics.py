"""The thesis's error measures. Each takes predictions first, and broadcasts over leading axes."""

import math
from collections.abc import Sequence

import numpy as np

from data_tools.cuboids import cuboid_iou
from data_tools.frames import geodesic_deg, quarter_turns

SHAPE_IOU_PASS, ROTATION_PASS_DEG, TRANSLATION_PASS_M, SCALE_PASS = 0.25, 30, 1, 0.5


def voxel_iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Of bool grids in the last three axes. Two empty grids score 0."""
    a, b = (np.packbits(grid.reshape(*grid.shape[:-3], math.prod(grid.shape[-3:])), axis=-1) for grid in (a, b))
    return np.bitwise_count(a & b).sum(-1) / np.maximum(np.bitwise_count(a | b).sum(-1), 1)


def box_ious_3d(predicted: Sequence[np.ndarray], true: Sequence[np.ndarray]) -> np.ndarray:
    """(predicted, true) of cuboids. A label that has no 3D box, and so is NaN, overlaps nothing."""
    ious = np.zeros((len(predicted), len(true)))
    for column, solid in enumerate(true):
        if np.isfinite(solid).all():
            ious[:, column] = [cuboid_iou(own, solid) for own in predicted]
    return ious


def rotation_error_deg(predicted_wxyz: np.ndarray, true_wxyz: np.ndarray) -> np.ndarray:
    """The geodesic angle, with no allowance for symmetry."""
    return geodesic_deg(*(q / np.linalg.norm(q, axis=-1, keepdims=True) for q in (predicted_wxyz, true_wxyz)))


def nearest_quarter_turn(predicted_wxyz: np.ndarray, true_wxyz: np.ndarray) -> np.ndarray:
    """How many quarter turns about its up axis bring each true rotation nearest to the predicted one."""
    return rotation_error_deg(predicted_wxyz[..., None, :], quarter_turns(true_wxyz)).argmin(-1)


def translation_error_m(predicted_m: np.ndarray, true_m: np.ndarray) -> np.ndarray:
    return np.linalg.norm(predicted_m - true_m, axis=-1)


def scale_error(predicted_m: np.ndarray, true_m: np.ndarray) -> np.ndarray:
    """The mean over the axes of the absolute log2 ratio."""
    return np.abs(np.log2(predicted_m / true_m)).mean(-1)
