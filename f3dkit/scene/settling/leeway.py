"""The ways in which a piece may change, and what each costs.

A change is a sum of modes, each of one standard deviation. It costs the sum of the squares of their amounts.
"""

import numpy as np

from f3dkit.scene.settling.piece import BACK, HIGH, LOW, Face, Piece, Y, Z
from f3dkit.scene.settling.silhouette import swept_angles

# The rows of `modes`. The last six move one face inward each, in the order of `faces_m`.
ALONG_SIGHT, SLIDES, ZOOM, TURN, TRIMS = 0, slice(1, 4), 4, 5, slice(6, 12)
MODE_COUNT = 12

_TURN = np.radians(5)
_HIDDEN_FACE_GAIN = 4.0  # a face that looks away from the camera is this much freer than one seen edge on
_OUTLINE_ERROR = 0.005  # in radians: how well the photo places an outline
_SWEPT = 0.0015  # in steradians, that any piece may sweep besides
_INWARD = np.array([[1.0], [-1.0]])


def modes(piece: Piece, keeps_snaps: bool = True, resizes: bool = True) -> np.ndarray:
    """(MODE_COUNT, 7) what each adds to the faces, and to the yaw. One that would move a fixed face is all zero."""
    own = piece.uncertainty
    eye_m = own.eye_m @ piece.axes
    sight = piece.faces_m.mean(0) - eye_m
    distance_m = max(float(np.linalg.norm(sight)), 0.1)
    sight /= distance_m
    fixed = piece.held | piece.snapped & keeps_snaps

    changes = np.zeros((MODE_COUNT, 2, 3))
    changes[ALONG_SIGHT] = own.along_sight_m * sight
    changes[SLIDES] = np.diag(1 / np.hypot(sight / own.along_sight_m, np.sqrt(1 - sight**2) / own.across_sight_m))[
        :, None
    ]
    if fixed[:, Y].any():
        changes[ALONG_SIGHT, :, Y] = 0
    if resizes and not piece.is_rigid:
        # Scaling about the camera leaves the image as it is.
        changes[ZOOM] = (piece.faces_m - eye_m) * own.along_sight_m / distance_m
        changes[ZOOM, :, Y] *= ~fixed[:, Y]
        changes[TRIMS] = np.diag((_INWARD * own.size_m * _HIDDEN_FACE_GAIN ** (-_INWARD * sight)).ravel()).reshape(
            6, 2, 3
        )
    is_blocked = ((changes != 0) & fixed).any((1, 2))
    is_blocked[TRIMS][Z] = piece.held[BACK]  # it may leave its wall, for a curtain
    changes[is_blocked] = 0
    swept, outline = swept_angles(piece.faces_m - eye_m, changes, own.frustum @ piece.axes)
    changes /= np.hypot(1, swept / (_SWEPT + _OUTLINE_ERROR * outline))[:, None, None]
    turns = np.zeros(MODE_COUNT)
    turns[TURN] = _TURN * (not piece.is_square)
    return np.column_stack([changes.reshape(MODE_COUNT, 6), turns])


def changed_boxes(piece: Piece, changes: np.ndarray) -> np.ndarray:
    """(M, 7) sums of modes -> (M, 7) boxes. A turn is about the centre, though faces are measured from the origin."""
    boxes = piece.box + changes
    if piece.is_square:
        return boxes
    centres_m = (boxes[:, 0] + boxes[:, 3] + 1j * (boxes[:, 2] + boxes[:, 5])) / 2
    shifts_m = centres_m * (np.exp(1j * changes[:, 6]) - 1)
    boxes[:, (0, 3)] += shifts_m.real[:, None]
    boxes[:, (2, 5)] += shifts_m.imag[:, None]
    return boxes


def bring(piece: Piece, face: Face, target_m: float) -> float:
    """Bring a face to a place by the cheapest change, and return the cost. Infinite, with no change, if it can't."""
    gap_m, (side, axis) = target_m - piece.faces_m[face], face
    if abs(gap_m) < 1e-9:
        return 0.0
    changes = modes(piece)[:, :6].reshape(-1, 2, 3)
    effects_m = changes[:, side, axis]
    if not (variance := effects_m @ effects_m):
        return np.inf
    faces_m = piece.faces_m + (effects_m * gap_m / variance @ changes.reshape(-1, 6)).reshape(2, 3)
    sizes_m = faces_m[HIGH] - faces_m[LOW]
    least_m, most_m = piece.uncertainty.size_limits_m
    excess_m = sizes_m - sizes_m.clip(np.minimum(least_m, piece.size_m), np.maximum(most_m, piece.size_m))
    is_free = ~(piece.held | piece.snapped)
    is_free[face] = False
    faces_m += _INWARD * excess_m * is_free / is_free.sum(0).clip(min=1)
    if (faces_m[HIGH] - faces_m[LOW] < np.minimum(least_m, piece.size_m) / 2).any():
        return np.inf
    piece.faces_m = faces_m
    return float(gap_m**2 / variance)
