"""The world frame: metres, y up, the floor at zero, and the camera over the origin, facing −z."""

import numpy as np

from data_tools.frames import transform


def level_pose(up: np.ndarray, camera_height_m: float) -> np.ndarray:
    """T_world_camera, for a camera in whose frame gravity opposes `up`."""
    right = np.cross((0, 0, 1), up)
    axes = np.array([right, up, np.cross(right, up)])
    return transform(axes / np.linalg.norm(axes, axis=1, keepdims=True), np.array([0, camera_height_m, 0]))


def level_axes(up: np.ndarray) -> np.ndarray:
    """Rows that point right, up and ahead, in the camera frame."""
    return level_pose(up, 0)[:3, :3] * [[1], [1], [-1]]
