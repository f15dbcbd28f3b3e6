"""Lining up a run of cabinets, counters and appliances."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components

from f3dkit.scene.settling.piece import BACK, BASE, FRONT, HIGH, LEFT, LOW, RIGHT, TOP, Face, Piece, X, Y

_UNITS = ("cabinet", "counter", "wardrobe")
_APPLIANCES = ("stove", "washer", "refrigerator")
_PARALLEL = np.radians(5)
_GAP_M = 0.12  # between neighbours, that is closed
_MAX_OVERLAP = 0.5  # of the narrower one's width
_TOLERANCES_M = {FRONT: 0.2, BACK: 0.2, TOP: 0.1, BASE: 0.1}  # faces that differ by more were built that way


def is_fitted(piece: Piece) -> bool:
    return piece.category in (*_UNITS, *_APPLIANCES)


def line_up_runs(pieces: Sequence[Piece]) -> None:
    members = [piece for piece in pieces if is_fitted(piece) and not piece.is_placed and not piece.is_rigid]
    pairs = [(a, b) for a, b in combinations(members, 2) if _are_neighbours(a, b)]
    for run in _groups(members, pairs):
        yaw = max(run, key=lambda piece: (piece.is_square, piece.size_m[X])).yaw
        for piece in run:
            piece.turn_to(yaw)
            piece.is_square = True
    for face, tolerance_m in _TOLERANCES_M.items():
        alike = [(a, b) for a, b in pairs if abs(a.faces_m[face] - b.faces_m[face]) < tolerance_m]
        for run in _groups(members, alike):
            _make_flush(run, face)
    for a, b in pairs:
        _close_gap(*sorted((a, b), key=lambda piece: piece.faces_m[:, X].mean()))


def _are_neighbours(a: Piece, b: Piece) -> bool:
    if abs(a.misturn(b.yaw)) > _PARALLEL or not {a.category, b.category} & {*_UNITS}:
        return False
    bounds_m = a.bounds_along(b)
    shared_m = np.minimum(bounds_m[HIGH], b.faces_m[HIGH]) - np.maximum(bounds_m[LOW], b.faces_m[LOW])
    shares = shared_m / np.minimum(a.size_m, b.size_m)
    return bool(shared_m[X] > -_GAP_M and shares[X] < _MAX_OVERLAP and (shares[Y:] > 0.5).all())


def _groups(pieces: list[Piece], pairs: list[tuple[Piece, Piece]]) -> list[list[Piece]]:
    """Those that pairs join."""
    links = np.zeros((len(pieces), len(pieces)), bool)
    for a, b in pairs:
        links[pieces.index(a), pieces.index(b)] = True
    labels = connected_components(links, directed=False)[1] if pairs else np.zeros(0, int)
    return [[pieces[i] for i in np.flatnonzero(labels == own)] for own in np.flatnonzero(np.bincount(labels) > 1)]


def _make_flush(run: list[Piece], face: Face) -> None:
    """At a wall or the floor if one of them is there, else where the wider and the surer ones are."""
    anchors = [piece for piece in run if piece.held[face] or piece.snapped[face]] or run
    weights = [piece.size_m[X] * piece.score for piece in anchors]
    common_m = float(np.average([piece.faces_m[face] for piece in anchors], weights=weights))
    for piece in run:
        _set_face(piece, face, common_m)


def _close_gap(left: Piece, right: Piece) -> None:
    """A unit is made to measure, and an appliance is not."""
    left_give, right_give = (piece.size_m[X] * (piece.category in _UNITS) for piece in (left, right))
    joint_m = float(np.average((left.faces_m[RIGHT], right.faces_m[LEFT]), weights=(right_give, left_give)))
    _set_face(left, RIGHT, joint_m)
    _set_face(right, LEFT, joint_m)


def _set_face(piece: Piece, face: Face, place_m: float) -> None:
    """Unless that is fixed already, or is so far off as to halve the piece."""
    if not (piece.held | piece.snapped)[face] and abs(place_m - piece.faces_m[face]) <= piece.size_m[face[1]] / 2:
        piece.faces_m[face], piece.snapped[face] = place_m, True
