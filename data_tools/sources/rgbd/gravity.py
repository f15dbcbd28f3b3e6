"""Which way is up, and where the floor is, from a depth map.

Most of a room's surfaces are level or upright, so their normals lie along the up direction or across it (Gupta et al.,
2013). A coarse search over the camera's pitch and roll finds where most do, and reweighted least squares refines it.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from data_tools.frames import Camera, transform
from data_tools.sources.rgbd.maps import resampled

_GRID_SIDE = 160  # normals are found at this resolution
_WINDOW = 9  # of those pixels: wide enough to average a sensor's depth steps
_MAX_ROUGHNESS = 0.008  # a window's residual from its plane, as a share of its depth
_MIN_NORMALS = 100
_COARSE_NORMALS = 500
_TOLERANCES = np.sin(np.radians([8, 6, 4, 4, 3, 3, 3, 3]))  # of the search, then of each refinement
_LEVEL_WEIGHT = 1.5  # a level surface fixes both angles, and an upright one only one
_USUAL_UP = np.array([0, -np.cos(np.radians(15)), -np.sin(np.radians(15))])  # people aim a little down
_PRIOR_WEIGHT = 0.005  # of all normals' weight: it decides only what they leave open, such as roll before one wall
_MIN_FLOOR_SHARE = 0.01  # of the picture
_MAX_FLOOR_SCATTER_M = 0.05  # the median distance of the floor's points from its level
_CAMERA_HEIGHTS_M = (0.1, 4)


@dataclass(frozen=True, eq=False)
class Shell:
    """(H, W) masks of the pixels that are known to show the room itself. All may be empty."""

    floor: np.ndarray
    wall: np.ndarray
    ceiling: np.ndarray


def level_camera(camera: Camera, depth_m: np.ndarray, shell: Shell) -> tuple[np.ndarray, float]:
    """T_world_camera for a camera at the origin of a y-up world, and the floor's y, which is NaN if too little shows.

    Raises ValueError if the depth shows too few flat surfaces, or a floor too far below for its units to be right.
    """
    grid = camera.fitted(min(_GRID_SIDE, max(depth_m.shape)))
    depth_m = resampled(depth_m, grid.width, grid.height)
    floor, wall, ceiling = (
        resampled(mask.view(np.uint8), grid.width, grid.height) > 0 for mask in vars(shell).values()
    )
    normals, is_flat = _plane_normals(grid, depth_m)
    if is_flat.sum() < _MIN_NORMALS:
        raise ValueError("it shows too few flat surfaces to tell which way is up")
    up = _up_direction(normals[is_flat], Shell(floor[is_flat], wall[is_flat], ceiling[is_flat]))

    right = np.cross((0, 0, 1), up)
    right /= np.linalg.norm(right)
    T_world_camera = transform(np.array([right, up, np.cross(right, up)]), np.zeros(3))
    return T_world_camera, _floor_y_m((grid.rays() @ up * depth_m)[floor & (depth_m > 0)], depth_m.size)


def _plane_normals(camera: Camera, depth_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(H, W, 3) normals that face the camera, and (H, W) where they can be trusted.

    On a plane, inverse depth is the dot product of the ray with a multiple of the normal. So one linear fit in each
    window gives the normal, and the sensor's noise lies in the fitted variable alone.
    """

    def mean(values: np.ndarray) -> np.ndarray:
        return cv2.blur(values, (_WINDOW, _WINDOW), borderType=cv2.BORDER_REFLECT)

    x, y, _ = np.moveaxis(camera.rays().astype(float), -1, 0)
    inverse = np.divide(1, depth_m, out=np.zeros(depth_m.shape), where=depth_m > 0, dtype=float)
    mean_x, mean_y, mean_inverse = mean(x), mean(y), mean(inverse)
    along_x, along_y = mean(x * inverse) - mean_x * mean_inverse, mean(y * inverse) - mean_y * mean_inverse
    slope_x, slope_y = along_x / (mean(x * x) - mean_x**2), along_y / (mean(y * y) - mean_y**2)
    unexplained = mean(inverse**2) - mean_inverse**2 - slope_x * along_x - slope_y * along_y
    normals = -np.dstack([slope_x, slope_y, mean_inverse - slope_x * mean_x - slope_y * mean_y])
    normals /= np.maximum(np.linalg.norm(normals, axis=-1, keepdims=True), 1e-12)
    has_no_hole = mean((depth_m > 0).astype(float)) > 0.999
    return normals, has_no_hole & (unexplained < (_MAX_ROUGHNESS * mean_inverse) ** 2)


def _up_direction(normals: np.ndarray, shell: Shell) -> np.ndarray:
    """(N, 3) -> (3,), in the camera's frame."""
    pitch, roll = (np.radians(angles).ravel() for angles in np.mgrid[-50:81:5, -30:31:5])  # looking down is positive
    candidates = np.stack([np.sin(roll) * np.cos(pitch), -np.cos(roll) * np.cos(pitch), -np.sin(pitch)], axis=1)
    some = slice(None, None, max(len(normals) // _COARSE_NORMALS, 1))
    few = Shell(shell.floor[some], shell.wall[some], shell.ceiling[some])
    level, upright = _agreement(candidates @ normals[some].T, few, _TOLERANCES[0])
    # Without labels, a wall could be taken for the floor of a camera that is turned on its side.
    plausibility = np.sqrt(np.maximum(candidates @ _USUAL_UP, 0))
    up = candidates[((level + upright).sum(axis=1) * plausibility).argmax()]

    for tolerance in _TOLERANCES[1:]:
        level, upright = _agreement(normals @ up, shell, tolerance)
        prior = _PRIOR_WEIGHT * (level + upright).sum() * np.outer(_USUAL_UP, _USUAL_UP)
        cost = (
            normals.T * (upright - level)
        ) @ normals - prior  # the sum of squared sines is up · cost · up + constant
        least = np.linalg.eigh(cost).eigenvectors[:, 0]
        up = least if least @ up > 0 else -least
    return up


def _agreement(cosines: np.ndarray, shell: Shell, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """Geman-McClure weights of the normals as level surfaces and as upright ones, from their (..., N) cosines to up."""
    may_be_level = ~shell.wall & ~(shell.floor & (cosines < 0)) & ~(shell.ceiling & (cosines > 0))
    level = _LEVEL_WEIGHT * may_be_level / (1 + (1 - cosines**2) / tolerance**2) ** 2
    return level, ~(shell.floor | shell.ceiling) / (1 + cosines**2 / tolerance**2) ** 2


def _floor_y_m(heights_m: np.ndarray, pixel_count: int) -> float:
    if len(heights_m) < _MIN_FLOOR_SHARE * pixel_count:
        return np.nan
    floor_y_m = float(np.median(heights_m))
    if np.median(np.abs(heights_m - floor_y_m)) >= _MAX_FLOOR_SCATTER_M or -floor_y_m <= _CAMERA_HEIGHTS_M[0]:
        return np.nan
    if -floor_y_m >= _CAMERA_HEIGHTS_M[1]:
        raise ValueError(f"it puts the camera {-floor_y_m:.1f} m above the floor. Check --depth-scale")
    return floor_y_m
