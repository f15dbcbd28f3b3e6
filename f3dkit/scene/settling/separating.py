"""Parting pieces that pass through each other, or through a wall."""

from collections.abc import Sequence

import numpy as np

from data_tools.taxonomy import TAXONOMY
from f3dkit.scene.settling.enclosure import Enclosure
from f3dkit.scene.settling.piece import HIGH, LOW, Piece
from f3dkit.scene.settling.search import AT_ANY_COST, NUDGE, USUAL, UTMOST, blockers, cheapest_move, free

_STUCK_COST = 2 * USUAL.reach**2  # stands for that of a piece that no usual move frees
# The least share of a repeat's box that lies within that of a surer piece.
_KIN_SHARE, _CUT_KIN_SHARE = 0.45, 0.7  # of its kin; more for what comes in any length, and so can be cut short
_STUCK_SHARE = 0.25  # of any class, for a piece that only a very long move would free
_ANY_LENGTH = ("cabinet", "counter", "bookshelf", "window", "curtain", "picture", "mirror", "whiteboard")


def separate(pieces: Sequence[Piece], enclosure: Enclosure) -> list[Piece]:
    """Returns the pieces, less the repeats that have no place."""
    _share_the_way(pieces, enclosure)
    placed: list[Piece] = []
    for piece in sorted(pieces, key=_precedence):
        if fit_in(piece, placed, enclosure):
            placed.append(piece)
            for other in blockers(piece, placed):  # it is stuck, so they give way after all
                free(other, placed, enclosure, USUAL, UTMOST)
    rebuild_clear(placed, placed, enclosure)
    return placed


def fit_in(piece: Piece, placed: Sequence[Piece], enclosure: Enclosure) -> bool:
    """Move it clear of those, or at least of the walls. False for a repeat that has no place nearby."""
    if np.isinf(free(piece, placed, enclosure, USUAL)):
        if is_repeat(piece, placed):
            return False
        if np.isinf(free(piece, placed, enclosure, UTMOST)):
            if _share_within_surer(piece, placed) > _STUCK_SHARE:
                return False
            if np.isinf(free(piece, placed, enclosure, AT_ANY_COST)):
                free(piece, [], enclosure, USUAL, AT_ANY_COST)
    return True


def rebuild_clear(pieces: Sequence[Piece], placed: Sequence[Piece], enclosure: Enclosure) -> None:
    """A design that is built at its new size is not quite the stretched shape that was fitted in."""
    grids = [piece.grid for piece in pieces]
    for piece in pieces:
        piece.rebuild()
    changed = [piece for piece, grid in zip(pieces, grids, strict=True) if piece.grid is not grid]
    clashing = {own for piece in changed for other in blockers(piece, placed) for own in (piece, other)}
    for piece in sorted((piece for piece in pieces if piece in clashing), key=_precedence, reverse=True):
        if np.isinf(free(piece, placed, enclosure, NUDGE)) and np.isfinite(free(piece, placed, enclosure, USUAL)):
            piece.rebuild()


def is_repeat(piece: Piece, others: Sequence[Piece]) -> bool:
    """Whether much of it fills the place of a surer piece of its kin. Given boxes all score 1, so none is a repeat."""
    least = _CUT_KIN_SHARE if piece.category in _ANY_LENGTH else _KIN_SHARE
    return _share_within_surer(piece, [other for other in others if _kin(other) == _kin(piece)]) > least


def _share_within_surer(piece: Piece, others: Sequence[Piece]) -> float:
    """Of its box, within that of any one that it passes through."""
    shares = [0.0]
    for other in blockers(piece, [other for other in others if other.score > piece.score and not piece.is_placed]):
        bounds_m = piece.bounds_along(other)
        shared_m = np.minimum(bounds_m[HIGH], other.faces_m[HIGH]) - np.maximum(bounds_m[LOW], other.faces_m[LOW])
        shares.append((shared_m / (bounds_m[HIGH] - bounds_m[LOW])).prod())
    return max(shares)


def _kin(piece: Piece) -> str:
    return (piece.category in TAXONOMY and TAXONOMY[piece.category].kin) or piece.category


def _precedence(piece: Piece) -> float:
    """Sorts first those that are the least likely to give way: the large and sure."""
    return float(-(piece.score**2) * np.sqrt(piece.size_m.prod()))


def _share_the_way(pieces: Sequence[Piece], enclosure: Enclosure) -> None:
    """Each goes a part of its way out. For two pieces and quadratic costs, these parts cost the least in all."""
    clashes = {piece: own for piece in pieces if (own := blockers(piece, pieces))}
    moves = {piece: cheapest_move(piece, pieces, enclosure, USUAL) for piece in clashes}
    costs = {piece: move.cost if move else _STUCK_COST for piece, move in moves.items()}
    for piece, move in moves.items():
        if move:
            others_cost = sum(costs.get(other, 0) for other in clashes[piece])
            move.apply(piece, others_cost / (others_cost + move.cost))
