"""Rugs lie under things."""

from collections.abc import Sequence

import shapely

from f3dkit.scene.settling.enclosure import Enclosure
from f3dkit.scene.settling.piece import BASE, TOP, Piece, Y
from f3dkit.scene.settling.placing import rest_in_room
from f3dkit.scene.settling.runs import is_fitted
from f3dkit.scene.settling.separating import fit_in

_FIXTURES = ("bathtub", "toilet", "sink", "fireplace", "radiator")
_THICKNESS_M = 0.005  # at most, so that a piece that is partly on a rug seems to touch the floor too


def lay_rugs(rugs: Sequence[Piece], pieces: Sequence[Piece], enclosure: Enclosure) -> list[Piece]:
    """Clear of what is fixed. Loose furniture is lifted onto them, with all that it carries. Repeats are left out."""
    loose = [piece for piece in pieces if piece.rests_on == "floor" and not _is_fixed(piece)]
    obstacles = [piece for piece in pieces if piece not in loose and piece.is_sure]
    laid = []
    for rug in sorted(rugs, key=lambda rug: -rug.score):
        rest_in_room(rug, enclosure)
        rug.faces_m[TOP], rug.held[TOP] = min(rug.faces_m[TOP], _THICKNESS_M), True
        if not rug.is_sure or fit_in(rug, obstacles, enclosure):
            laid.append(rug)
            obstacles += [rug] * rug.is_sure
    for piece in loose:
        under = [rug for rug in laid if rug.is_sure and rug.footprint.intersects(piece.footprint)]
        lift_m = max((rug.faces_m[TOP] for rug in under), default=0) - piece.faces_m[BASE]
        if piece.faces_m[TOP] + lift_m <= enclosure.height_m:
            _lift(piece, lift_m, pieces)
            centre = piece.footprint.centroid
            piece.rests_on = next((rug for rug in under if shapely.contains(rug.footprint, centre)), "floor")
    return laid


def _is_fixed(piece: Piece) -> bool:
    return is_fitted(piece) or piece.category in _FIXTURES


def _lift(piece: Piece, lift_m: float, pieces: Sequence[Piece]) -> None:
    piece.faces_m[:, Y] += lift_m
    for other in pieces:
        if other.rests_on is piece:
            _lift(other, lift_m, pieces)
