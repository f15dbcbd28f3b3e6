"""Parting pieces that pass through each other, or through a wall."""

from collections.abc import Sequence

import numpy as np

from f3dkit.scene.settling.enclosure import Enclosure
from f3dkit.scene.settling.piece import HIGH, LOW, Piece
from f3dkit.scene.settling.search import USUAL, UTMOST, blockers, cheapest_move, free

_STUCK_COST = 2 * USUAL.reach**2  # stands for that of a piece that no usual move frees
_REPEAT_SHARE = 0.5  # of a piece's box, within that of a surer one


def precedence(piece: Piece) -> tuple[float, ...]:
    """Sorts first those that are the least likely to give way: the large and sure."""
    return piece.form == "flat" and not piece.held.all(0).any(), -(piece.score**2) * piece.size_m.prod() ** 0.5


def separate(pieces: Sequence[Piece], enclosure: Enclosure) -> list[Piece]:
    """Returns the pieces, less the repeats that have no place."""
    _share_the_way(pieces, enclosure)
    placed: list[Piece] = []
    for piece in sorted(pieces, key=precedence):
        if np.isinf(free(piece, placed, enclosure, USUAL)):
            if is_repeat(piece, placed):
                continue
            if np.isinf(free(piece, placed, enclosure, UTMOST)):
                free(piece, [], enclosure, USUAL, UTMOST)
        placed.append(piece)
    return placed


def is_repeat(piece: Piece, others: Sequence[Piece]) -> bool:
    """Whether it was found, rather than given, and mostly fills the place of a surer piece."""
    for other in blockers(piece, others):
        bounds_m = piece.bounds_along(other)
        shared_m = np.minimum(bounds_m[HIGH], other.faces_m[HIGH]) - np.maximum(bounds_m[LOW], other.faces_m[LOW])
        if other.score > piece.score and (shared_m / (bounds_m[HIGH] - bounds_m[LOW])).prod() > _REPEAT_SHARE:
            return True
    return False


def _share_the_way(pieces: Sequence[Piece], enclosure: Enclosure) -> None:
    """Each goes a part of its way out. For two pieces and quadratic costs, these parts cost the least in all."""
    clashes = {piece: own for piece in pieces if (own := blockers(piece, pieces))}
    moves = {piece: cheapest_move(piece, pieces, enclosure, USUAL) for piece in clashes}
    costs = {piece: move.cost if move else _STUCK_COST for piece, move in moves.items()}
    for piece, move in moves.items():
        if move:
            others_cost = sum(costs.get(other, 0) for other in clashes[piece])
            move.apply(piece, others_cost / (others_cost + move.cost))
