"""Upright boxes in the world frame, each a row of its centre, its size and its yaw."""

import numpy as np

from data_tools.cuboids import CORNERS
from data_tools.frames import axis_rotation, wxyz_from_matrix
from data_tools.synth.designs import Design
from f3dkit.scene import SceneObjects

CENTRE, SIZE, YAW = slice(0, 3), slice(3, 6), 6
_LEAST_SIDE_M, _PADDING_M = 0.15, 0.1  # so that flat things can overlap


def faces_along(box: np.ndarray, yaw: float) -> np.ndarray:
    """(2, 3) its low and high faces along the axes of that yaw, as if it were turned square to them."""
    is_crosswise = abs(np.sin(box[YAW] - yaw)) > np.sqrt(0.5)
    return box[CENTRE] @ axis_rotation("y", yaw) + np.outer((-0.5, 0.5), box[SIZE][:: -1 if is_crosswise else 1])


def box_of(faces_m: np.ndarray, yaw: float) -> np.ndarray:
    return np.r_[axis_rotation("y", yaw) @ faces_m.mean(0), faces_m[1] - faces_m[0], yaw]


def inner_points(box: np.ndarray) -> np.ndarray:
    """(9, 3) its centre, and a point toward each corner."""
    return box[CENTRE] + (np.r_[0.7 * CORNERS, [(0, 0, 0)]] * box[SIZE]) @ axis_rotation("y", box[YAW]).T


def overlaps(box: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For (N, 7) others, roughly: the volume shared with each over that of both, and over that of the smaller."""
    own_m, sizes_m = (own[..., SIZE].clip(min=_LEAST_SIDE_M) + _PADDING_M for own in (box, others))
    cos, sin = np.cos(others[:, YAW] - box[YAW]), np.sin(others[:, YAW] - box[YAW])
    width_m, height_m, depth_m = sizes_m.T
    spans_m = np.c_[np.hypot(cos * width_m, sin * depth_m), height_m, np.hypot(sin * width_m, cos * depth_m)]
    gaps_m = np.abs((others[:, CENTRE] - box[CENTRE]) @ axis_rotation("y", box[YAW]))
    shared = np.minimum((own_m + spans_m) / 2 - gaps_m, np.minimum(own_m, spans_m)).clip(min=0).prod(1)
    volumes = spans_m.prod(1)
    return shared / (own_m.prod() + volumes - shared), shared / np.minimum(own_m.prod(), volumes)


def objects_of(
    boxes: np.ndarray, categories: list[str], scores: np.ndarray, grids: list[np.ndarray], designs: list[Design | None]
) -> SceneObjects:
    """In the world frame, with no 2D boxes."""
    if not len(boxes):
        return SceneObjects.none()
    return SceneObjects(
        category=np.array(categories, str),
        score=scores,
        box_2d=np.zeros((len(boxes), 4)),
        translation_m=boxes[:, CENTRE],
        rotation_wxyz=wxyz_from_matrix(np.array([axis_rotation("y", yaw) for yaw in boxes[:, YAW]])),
        size_m=boxes[:, SIZE],
        voxels=np.array(grids, np.float16),
        voxel_extent_m=boxes[:, SIZE],
        design=np.fromiter(designs, object),
    )
