"""Bundle adjustment in which each match is two points in space, whose errors lie mostly along their rays.

Each camera has a rotation, a position, and a scale for its predicted depths. Gauss-Newton steps bring the matches
together, while each camera's own gravity, walls and height hold it loosely in place.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse
from scipy.spatial.transform import Rotation

from data_tools.frames import axis_rotation
from data_tools.tables import Table
from f3dkit.scan.frame import Frame
from f3dkit.scan.poses.matches import Matches
from f3dkit.scene.level import level_pose

INLIER = 3.0  # standard deviations
_TURN, _SHIFT, _SCALE, _UNKNOWNS = slice(0, 3), slice(3, 6), 6, 7
_UP_ERROR, _HEADING_ERROR = np.radians(0.7), np.radians(1.5)
_HEIGHT_ERROR_M, _SCALE_ERROR = 0.06, 0.12
# Of each prior's Student's t. A photo's walls may be quite wrong, but not its up.
_TAILS = np.array([0, 0.5, 0, 0.25, 0.5])
_MOST_PER_PAIR = 20  # matches' worth of weight, since their depths' errors are not independent
_DAMPING = 1e-2


@dataclass(frozen=True, eq=False)
class Poses(Table):
    rotation: np.ndarray  # (N, 3, 3) camera to world
    eye_m: np.ndarray  # (N, 3)
    log_scale: np.ndarray  # (N,) of each photo's depths

    @classmethod
    def alone(cls, frames: list[Frame]) -> Self:
        """Each camera over the origin, level, and square to its own walls."""
        rotations = []
        for frame in frames:
            level = level_pose(frame.maps.up, 0)[:3, :3]
            x, _, z = level @ frame.maps.wall_normal
            rotations.append(axis_rotation("y", -np.arctan2(x, z)) @ level)
        heights_m = [frame.maps.camera_height_m for frame in frames]
        return cls(np.array(rotations), np.outer(heights_m, (0, 1, 0)), np.zeros(len(frames)))

    def reaches_m(self, matches: Matches) -> np.ndarray:
        """(N, 2, 3) from each end's camera to its point, along the world's axes."""
        scaled = self.rotation * np.exp(self.log_scale)[:, None, None]
        return (scaled[matches.frames] @ matches.points_m[..., None])[..., 0]

    def misfits(self, matches: Matches) -> np.ndarray:
        """(N,) how far apart each match's ends are, in standard deviations."""
        return np.linalg.norm(_whitened(self, matches)[0], axis=1)


def adjusted(poses: Poses, matches: Matches, frames: list[Frame], tolerances: tuple[float, ...]) -> Poses:
    """One step for each tolerance, in standard deviations, beyond which a match is ever less heeded."""
    _, pair = np.unique(matches.frames @ (len(frames), 1), return_inverse=True)
    columns = np.repeat((matches.frames[..., None] * _UNKNOWNS + np.arange(_UNKNOWNS)).reshape(-1, 2 * _UNKNOWNS), 3, 0)
    starts, shape = np.arange(0, columns.size + 1, 2 * _UNKNOWNS), (len(columns), len(frames) * _UNKNOWNS)
    for tolerance in tolerances:
        residuals, whitening, reaches_m = _whitened(poses, matches)
        weights = 1 / (1 + np.square(residuals).sum(1) / tolerance**2) ** 2  # Geman-McClure
        roots = np.sqrt(weights / np.maximum(np.bincount(pair, weights) / _MOST_PER_PAIR, 1)[pair])
        moves = np.zeros((len(matches), 3, 2, _UNKNOWNS))
        moves[..., _TURN] = np.cross(np.eye(3), reaches_m[:, :, None]).transpose(0, 3, 1, 2)
        moves[..., _SHIFT], moves[..., _SCALE] = np.eye(3)[:, None], reaches_m.mT
        moves[:, :, 1] *= -1
        blocks = whitening @ moves.reshape(-1, 3, 2 * _UNKNOWNS)
        blocks[..., _SCALE::_UNKNOWNS] -= (
            residuals[..., None] / 2
        )  # errors shrink with the scale, so that gains nothing
        blocks *= roots[:, None, None]
        jacobian = sparse.csr_array((blocks.ravel(), columns.ravel(), starts), shape)
        hessian, gradient = (jacobian.T @ jacobian).toarray(), jacobian.T @ (roots[:, None] * residuals).ravel()
        for index, frame in enumerate(frames):
            own, (errors, slopes) = slice(index * _UNKNOWNS, (index + 1) * _UNKNOWNS), _priors(poses, index, frame)
            hessian[own, own] += slopes.T @ slopes + _DAMPING * np.eye(_UNKNOWNS)
            gradient[own] += slopes.T @ errors
        step = -np.linalg.solve(hessian, gradient).reshape(-1, _UNKNOWNS)
        rotation = Rotation.from_rotvec(step[:, _TURN]).as_matrix() @ poses.rotation
        poses = Poses(rotation, poses.eye_m + step[:, _SHIFT], poses.log_scale + step[:, _SCALE])
    return poses


def _whitened(poses: Poses, matches: Matches) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The gaps between the ends in standard deviations, the (N, 3, 3) matrices that make them so, and the reaches."""
    reaches_m = poses.reaches_m(matches)
    ends_m, along = poses.eye_m[matches.frames] + reaches_m, reaches_m * matches.depth_error[..., None]
    across_m2 = np.square(reaches_m).sum((1, 2)) * matches.angle_error**2 / 2
    whitening = np.linalg.inv(np.linalg.cholesky(along.mT @ along + across_m2[:, None, None] * np.eye(3)))
    return (whitening @ (ends_m[:, 0] - ends_m[:, 1])[..., None])[..., 0], whitening, reaches_m


def _priors(poses: Poses, index: int, frame: Frame) -> tuple[np.ndarray, np.ndarray]:
    """(5,) errors in standard deviations, and their (5, unknowns) slopes."""
    up, normal = (poses.rotation[index] @ own for own in (frame.maps.up, frame.maps.wall_normal))
    misturn = (np.arctan2(normal[0], normal[2]) + np.pi / 4) % (np.pi / 2) - np.pi / 4
    height_m = frame.maps.camera_height_m * np.exp(poses.log_scale[index])
    errors = np.array([up[2], misturn, -up[0], poses.eye_m[index, 1] - height_m, poses.log_scale[index]])
    slopes = np.eye(_UNKNOWNS)[[0, 1, 2, 4, _SCALE]]
    slopes[3, _SCALE] = -height_m
    spreads = np.array([_UP_ERROR, _HEADING_ERROR, _UP_ERROR, _HEIGHT_ERROR_M, _SCALE_ERROR])
    spreads = np.hypot(spreads, errors * _TAILS)
    return errors / spreads, slopes / spreads[:, None]
