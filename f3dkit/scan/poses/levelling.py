"""Which way is up among posed photos, and where the floor is."""

import numpy as np

from f3dkit.scan.frame import Frame

_SPREADS = np.radians([20, 8, 4, 3])  # within which directions count, in each round
_MIN_FLOOR_CELLS = 50
_FLOOR_SPREAD_M = 0.06
_LEVEL_PRIOR_M2 = 2.0  # a floor whose points have this variance has as much say as the photos' own ups


def mean_direction(directions: np.ndarray) -> np.ndarray:
    """Of (N, 3) unit vectors, heeding strays little."""
    weights = np.ones(len(directions))
    for spread in _SPREADS:
        mean = weights @ directions / np.linalg.norm(weights @ directions).clip(min=1e-9)
        weights = 1 / (1 + np.square(directions - mean).sum(1) / spread**2)
    return mean


def up_by_flat_surfaces(frames: list[Frame]) -> np.ndarray:
    """Of frames that are nearly upright: the normal of the floor, as far as enough of it is seen to tell."""
    points_m = _floor_points_m(frames)
    if len(points_m) < _MIN_FLOOR_CELLS:
        return np.array([0, 1.0, 0])
    terms, heights_m = np.c_[points_m[:, ::2], np.ones(len(points_m))], points_m[:, 1]
    plane = np.array([0, 0, np.median(heights_m)])
    for _ in range(4):
        weights = 1 / (1 + ((terms @ plane - heights_m) / _FLOOR_SPREAD_M) ** 2)
        weighted = terms.T * weights / weights.sum()
        plane = np.linalg.solve(weighted @ terms + np.diag([_LEVEL_PRIOR_M2] * 2 + [0]), weighted @ heights_m)
    return np.array([-plane[0], 1, -plane[1]]) / np.linalg.norm([*plane[:2], 1])


def on_floor(frames: list[Frame]) -> None:
    """Raise or lower all the frames together, so that the floor is at y = 0."""
    levels_m = _floor_points_m(frames)[:, 1]
    if len(levels_m) < _MIN_FLOOR_CELLS:
        levels_m = np.array([frame.eye_m[1] - frame.maps.camera_height_m for frame in frames])
    floor_m = min(np.median(levels_m), min(frame.eye_m[1] for frame in frames) - 0.05)
    for frame in frames:
        frame.eye_m[1] -= floor_m


def _floor_points_m(frames: list[Frame]) -> np.ndarray:
    return np.concatenate([frame.points_m[frame.maps.chance_of("floor", "rug") > 0.8] for frame in frames])
