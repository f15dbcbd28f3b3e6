"""A better focal length, or a better up, from the photo's straight edges.

Most edges in a room run along three perpendicular axes, and their vanishing points are perpendicular only under the
right focal length. Where a photo looks straight at a wall, any focal length fits, and the network's estimate stands.
"""

import numpy as np
from scipy.spatial.transform import Rotation
from scipy.special import softmax

from data_tools.frames import Camera
from f3dkit.predict.edges import MIN_LENGTH_PX, straight_edges

_MIN_EDGES = 12
_LOG_CHANGES = np.linspace(-0.6, 0.6, 31)  # of the network's focal length, each of which is tried
_NETWORK_ERROR = 0.13  # in log
_HEADINGS = np.radians(np.arange(0, 90, 3))
_TOLERANCES_PX = (3, 2, 1.5, 1, 0.7, 0.7, 0.7)  # of an edge's end, in each round of fitting
_EDGES_SHARE, _MAX_TILT = 0.75, np.radians(5)  # of the way from the network's up to the edges'
_EDGE_WEIGHT = 0.35  # in log-likelihood, of a short edge that fits; their errors are not independent


def refined_focal_px(pixels: np.ndarray, focal_px: float, up: np.ndarray) -> float:
    """From the network's estimate, and the up that it found under that. The principal point is the middle."""
    edges, per_px = straight_edges(pixels)
    if len(edges) < _MIN_EDGES:
        return focal_px
    ups = up * np.stack([np.ones(len(_LOG_CHANGES))] * 2 + [np.exp(-_LOG_CHANGES)], axis=1)  # the horizon stays put
    fit, _ = _fit_of_axes(edges, focal_px * per_px * np.exp(_LOG_CHANGES), ups)
    belief = softmax(_EDGE_WEIGHT * fit - 2 * np.log1p((_LOG_CHANGES / _NETWORK_ERROR) ** 2 / 3))  # Student's t
    return float(focal_px * np.exp(belief @ _LOG_CHANGES))


def refined_up(pixels: np.ndarray, camera: Camera, up: np.ndarray) -> np.ndarray:
    """From the network's estimate, which stands if the edges are few or far from it."""
    edges, per_px = straight_edges(pixels)
    if len(edges) < _MIN_EDGES:
        return up
    edges -= per_px * np.array([camera.cx - camera.width / 2, camera.cy - camera.height / 2])
    edges[..., 1] *= camera.fx / camera.fy
    change = _fit_of_axes(edges, np.array([camera.fx * per_px]), up[None])[1][0] - up
    up = up + _EDGES_SHARE * change * (np.linalg.norm(change) < _MAX_TILT)
    return up / np.linalg.norm(up)


def _fit_of_axes(edges: np.ndarray, focals_px: np.ndarray, ups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each focal length and rough up: how many edges, by weight, the best three axes explain, and their up."""
    middles, halves = edges.mean(1), (edges[:, 1] - edges[:, 0]) / 2
    weights = np.sqrt(2 * np.linalg.norm(halves, axis=1) / MIN_LENGTH_PX)
    rays = np.concatenate([edges / focals_px[:, None, None, None], np.ones((len(ups), len(edges), 2, 1))], axis=-1)
    normals = np.cross(rays[:, :, 0], rays[:, :, 1]) * focals_px[:, None, None] ** 2 / 2  # of each edge's plane

    def misses_px(axes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(F, K, 3) -> (F, N, K): how far each edge's end is from pointing at each axis, and that per unit of sine."""
        toward = axes[:, None, :, :2] * focals_px[:, None, None, None] - middles[:, None] * axes[:, None, :, 2:]
        gain = 1 / np.sqrt((toward**2).sum(-1) + 1e-9)
        return normals @ axes.mT * gain, gain

    def explained(misses: np.ndarray, tolerance_px: float) -> np.ndarray:
        return 1 / (1 + (misses / tolerance_px) ** 2)

    ups = ups / np.linalg.norm(ups, axis=1, keepdims=True)
    right = np.cross((0, 0, 1), ups)
    right /= np.linalg.norm(right, axis=1, keepdims=True)
    level = right[:, None] * np.cos(_HEADINGS)[:, None] + np.cross(ups, right)[:, None] * np.sin(_HEADINGS)[:, None]
    across = np.cross(ups[:, None], level)
    nearest = np.minimum(np.abs(misses_px(level)[0]), np.abs(misses_px(across)[0]))
    best = (weights @ explained(nearest, _TOLERANCES_PX[0])).argmax(1)
    axes = np.stack([ups, level[np.arange(len(ups)), best], across[np.arange(len(ups)), best]], axis=1)

    for tolerance_px in _TOLERANCES_PX:  # Gauss-Newton steps of the axes' rotation, with each edge on its nearest axis
        misses, gain = misses_px(axes)
        own = np.abs(misses).argmin(-1)[..., None]
        miss, gain = (np.take_along_axis(values, own, axis=-1) for values in (misses, gain))
        jacobian = np.cross(np.take_along_axis(axes, own, axis=1), normals) * gain
        weighted = (jacobian * weights[:, None] * explained(miss, tolerance_px) ** 2).mT
        turns = -np.linalg.solve(weighted @ jacobian + np.eye(3), weighted @ miss)[..., 0]
        axes = axes @ Rotation.from_rotvec(turns).as_matrix().mT
    return explained(np.abs(misses_px(axes)[0]).min(-1), _TOLERANCES_PX[-1]) @ weights, axes[:, 0]
