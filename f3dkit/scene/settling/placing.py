"""Choosing what holds a piece up."""

from collections.abc import Sequence

import numpy as np

from f3dkit.scene.settling.enclosure import Enclosure
from f3dkit.scene.settling.mounts import suit_kind
from f3dkit.scene.settling.piece import Piece
from f3dkit.scene.settling.resting import MAX_COST, Rest, keep_under_ceiling, rests_in_room
from f3dkit.scene.settling.search import Effort, free
from f3dkit.scene.settling.snapping import snap_to_walls
from f3dkit.scene.settling.stacking import rests_on_others

_MAX_TRIALS = 4


def rest_in_room(piece: Piece, enclosure: Enclosure) -> float:
    """On the cheapest of the floor, the walls and the ceiling, whatever else is there. Returns the cost."""
    rests = [rest for rest in rests_in_room(piece, enclosure) if rest.cost < MAX_COST]
    if best := min(rests, key=lambda rest: rest.cost, default=None):
        piece.become(best.piece)
        suit_kind(piece, best.support)
    _tidy(piece, enclosure)
    return best.cost if best else np.inf


def rest_among(piece: Piece, others: Sequence[Piece], enclosure: Enclosure, *efforts: Effort) -> bool:
    """At the cheapest place that is clear of the others, which may carry it. Returns whether there is one."""
    rests = sorted([*rests_in_room(piece, enclosure), *rests_on_others(piece, others)], key=lambda rest: rest.cost)
    best = Rest(piece, "floor", MAX_COST)
    for rest in rests[:_MAX_TRIALS]:
        if rest.cost < best.cost:
            _tidy(rest.piece, enclosure)
            left = [effort.within(best.cost - rest.cost) for effort in efforts]
            if (cost := rest.cost + free(rest.piece, others, enclosure, *left)) < best.cost:
                best = Rest(rest.piece, rest.support, cost)
    if best.piece is piece:
        return False
    piece.become(best.piece)
    suit_kind(piece, best.support)
    return True


def _tidy(piece: Piece, enclosure: Enclosure) -> None:
    snap_to_walls(piece, enclosure)
    keep_under_ceiling(piece, enclosure)
