"""The thesis's error measures. Each takes predictions first, and broadcasts over leading axes."""

import cv2
import numpy as np

from data_tools.frames import geodesic_deg, quarter_turns

SHAPE_IOU_PASS, ROTATION_PASS_DEG, TRANSLATION_PASS_M, SCALE_PASS = 0.25, 30, 1, 0.5


def voxel_iou(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Of bool grids in the last three axes. Two empty grids score 0."""
    return (a & b).sum((-3, -2, -1)) / np.maximum((a | b).sum((-3, -2, -1)), 1)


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


def layout_errors(predicted_depth_m: np.ndarray, true_depth_m: np.ndarray) -> dict[str, float]:
    """Means over one view's pixels that see the room. The prediction is enlarged bilinearly in inverse depth."""
    seen = true_depth_m > 0
    inverse = cv2.resize(1 / predicted_depth_m, true_depth_m.shape[::-1], interpolation=cv2.INTER_LINEAR)[seen]
    truth = true_depth_m[seen]
    error_m = np.abs(1 / inverse - truth)
    return {
        "inverse_depth_l1": float(np.abs(inverse - 1 / truth).mean()),
        "depth_mean_m": float(error_m.mean()),
        "depth_relative": float((error_m / truth).mean()),
    }
