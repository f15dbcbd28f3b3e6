"""Oriented 3D boxes. Each is the unit box [-0.5, 0.5]³ under a (4, 4) transform."""

from itertools import combinations, product

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from data_tools.frames import Camera, matrix_from_wxyz, move_points, transform

CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
EDGES = np.array([(a, b) for a, b in combinations(range(8), 2) if (a ^ b).bit_count() == 1])
_NEAR_M = 0.05


def cuboid(rotation_wxyz: np.ndarray, centre_m: np.ndarray, size_m: np.ndarray) -> np.ndarray:
    return transform(matrix_from_wxyz(rotation_wxyz) * size_m, centre_m)


def cuboid_iou(a: np.ndarray, b: np.ndarray) -> float:
    if np.linalg.norm(a[:3, 3] - b[:3, 3]) > (np.linalg.norm(a[:3, :3]) + np.linalg.norm(b[:3, :3])) / 2:
        return 0.0
    # Every corner of the shared volume is an end of one box's edge, cut down to the other box.
    points = np.concatenate([_edges_within(a, b), _edges_within(b, a)])
    try:
        shared = ConvexHull(points).volume if len(points) > 3 else 0.0
    except QhullError:  # the boxes only touch
        return 0.0
    return float(shared / (abs(np.linalg.det(a)) + abs(np.linalg.det(b)) - shared))


def projected_edges(box_camera: np.ndarray, camera: Camera) -> np.ndarray:
    """(N, 2, 2) pixel coordinates of the ends of the edges, or of their parts that lie ahead of the camera."""
    return projected_segments(move_points(box_camera, CORNERS)[EDGES], camera)


def projected_segments(segments_camera: np.ndarray, camera: Camera) -> np.ndarray:
    ends = segments_camera[(segments_camera[..., 2] > _NEAR_M).any(1)]
    other = ends[:, ::-1]
    behind = (_NEAR_M - ends[..., 2:]).clip(min=0)
    return camera.project(ends + (other - ends) * behind / np.maximum(other[..., 2:] - ends[..., 2:], 1e-12))


def projected_bounds(box_camera: np.ndarray, camera: Camera) -> np.ndarray:
    """x1, y1, x2, y2 within the image; without area if the box is out of sight."""
    points = projected_edges(box_camera, camera).reshape(-1, 2).clip(0, (camera.width, camera.height))
    return np.r_[points.min(0), points.max(0)] if len(points) else np.zeros(4)


def _edges_within(box: np.ndarray, container: np.ndarray) -> np.ndarray:
    start, end = move_points(np.linalg.inv(container) @ box, CORNERS)[EDGES].transpose(1, 0, 2)
    along = np.where(np.abs(end - start) < 1e-12, 1e-12, end - start)
    crossings = (np.array([-0.5 - 1e-9, 0.5 + 1e-9])[:, None, None] - start) / along
    enter, leave = crossings.min(0).max(1).clip(min=0), crossings.max(0).min(1).clip(max=1)
    points = start + along * np.stack([enter, leave])[..., None]
    return move_points(container, points[:, enter <= leave].reshape(-1, 3))
