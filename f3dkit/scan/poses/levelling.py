"""Which way is up among posed photos, and where the floor is."""

import numpy as np

from f3dkit.scan.frame import Frame

_SPREADS = np.radians([20, 8, 4, 3])  # within which directions count, in each round
_MIN_FLOOR_CELLS = 50


def mean_direction(directions: np.ndarray) -> np.ndarray:
    """Of (N, 3) unit vectors, heeding strays little."""
    weights = np.ones(len(directions))
    for spread in _SPREADS:
        mean = weights @ directions / np.linalg.norm(weights @ directions).clip(min=1e-9)
        weights = 1 / (1 + np.square(directions - mean).sum(1) / spread**2)
    return mean


def on_floor(frames: list[Frame]) -> None:
    """Raise or lower all the frames together, so that the floor is at y = 0."""
    levels_m = np.concatenate([frame.points_m[frame.maps.chance_of("floor", "rug") > 0.8, 1] for frame in frames])
    if len(levels_m) < _MIN_FLOOR_CELLS:
        levels_m = np.array([frame.eye_m[1] - frame.maps.camera_height_m for frame in frames])
    floor_m = min(np.median(levels_m), min(frame.eye_m[1] for frame in frames) - 0.05)
    for frame in frames:
        frame.eye_m[1] -= floor_m
