"""Which way is up among posed photos or in a panorama, and where the floor is."""

import numpy as np

from f3dkit.predict.edges import straight_edges
from f3dkit.scan.frame import Frame

_SPREADS = np.radians([20, 8, 4, 3])  # within which directions count, in each round
_LEANS = np.tan(np.radians(np.linspace(-20, 20, 81)))  # that are tried, to each side and ahead
_MIN_STEEPNESS, _EDGE_ERROR = 0.85, np.radians(1)
_LEAN_ODDS, _MIN_EDGE_ANGLE = 1.25, 0.5  # a lean must explain this many times more edge, and these radians besides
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


def up_by_edges(crops: list[np.ndarray], rotations: list[np.ndarray], focal_px: float) -> np.ndarray:
    """Of a nearly level panorama, in its frame: where the upright edges of its crops would meet."""
    found = []
    for crop, rotation in zip(crops, rotations, strict=True):
        edges, per_px = straight_edges(crop)
        found.append(np.insert(edges / (focal_px * per_px), 2, 1, axis=-1) @ rotation.T)
    ends = np.concatenate(found)
    ends /= np.linalg.norm(ends, axis=-1, keepdims=True)
    spans = ends[:, 1] - ends[:, 0]
    ends = ends[np.abs(spans[:, 1]) > _MIN_STEEPNESS * np.linalg.norm(spans, axis=1)]
    normals = np.cross(ends[:, 0], ends[:, 1])  # of each edge's plane, and about as long as the edge
    lengths = np.linalg.norm(normals, axis=1)
    ups = np.insert(np.stack(np.meshgrid(_LEANS, _LEANS), -1).reshape(-1, 2), 1, -1, axis=1)
    ups /= np.linalg.norm(ups, axis=1, keepdims=True)
    explained = 1 / (1 + (ups @ normals.T / lengths / _EDGE_ERROR) ** 2) @ lengths
    level = len(ups) // 2  # which is the likeliest, since 360° cameras level their pictures
    return ups[explained.argmax() if explained.max() > _LEAN_ODDS * explained[level] + _MIN_EDGE_ANGLE else level]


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
