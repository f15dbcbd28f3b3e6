"""Squaring a piece to the walls, and setting it against those that it nearly touches."""

import numpy as np
import shapely

from f3dkit.scene.settling.enclosure import Enclosure, Wall
from f3dkit.scene.settling.leeway import bring
from f3dkit.scene.settling.piece import BACK, FRONT, HIGH, LEFT, LOW, RIGHT, Face, Piece, X, Z

_SQUARING, _SQUARING_AT_WALL = np.radians(8), np.radians(20)
_SIDE_GAP_M, _BACK_GAP_M = 0.06, 0.15  # that are closed
_MIN_FACING = 0.3  # of a face, that must look at a wall
_MAX_COST = 16.0
_FACE_TO_WALL = (BACK, RIGHT, FRONT, LEFT)  # of a piece that is 0 to 3 quarter turns from having its back to it


def snap_to_walls(piece: Piece, enclosure: Enclosure) -> None:
    if not enclosure.walls:
        return
    if not piece.is_square:
        _square(piece, enclosure)
    for wall in enclosure.walls if piece.is_square else ():
        if abs(piece.misturn(wall.yaw, np.pi / 2)) < 1e-3:
            _set_against(piece, _FACE_TO_WALL[round(piece.misturn(wall.yaw) / (np.pi / 2)) % 4], wall)


def _square(piece: Piece, enclosure: Enclosure) -> None:
    gaps_m = shapely.distance(enclosure.lines, piece.footprint)
    misturn = piece.misturn(enclosure.walls[gaps_m.argmin()].yaw, np.pi / 2)
    limit = _SQUARING_AT_WALL if gaps_m.min() < _SIDE_GAP_M else _SQUARING
    if abs(misturn) < (1e-6 if piece.is_placed else limit):
        piece.turn_to(piece.yaw - misturn)
        piece.is_square = True


def _set_against(piece: Piece, face: Face, wall: Wall) -> None:
    (side, axis), ends_m = face, wall.ends_along(piece.yaw)
    across = X + Z - axis
    facing_m = np.ptp(ends_m[:, across].clip(piece.faces_m[LOW, across], piece.faces_m[HIGH, across]))
    gap_m = (piece.faces_m[face] - ends_m[0, axis]) * (1 if side == LOW else -1)
    is_snappy = not piece.is_placed and face != FRONT and piece.form != "flat"
    widest_m = (_BACK_GAP_M if face == BACK else _SIDE_GAP_M) if is_snappy else 1e-6
    if (
        not piece.held[face]
        and facing_m > _MIN_FACING * piece.size_m[across]
        and -piece.size_m[axis] / 2 < gap_m < widest_m
    ):
        trial = piece.copy()
        if bring(trial, face, ends_m[0, axis]) < _MAX_COST:
            piece.become(trial)
            piece.snapped[face] = True
