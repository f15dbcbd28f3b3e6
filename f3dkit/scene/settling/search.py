"""The cheapest change that frees a piece.

Overlap of shapes is full of local minima, since a chair fits between a table's legs but not on the way there. So a
fixed list of changes is tried from the cheapest up, and the first few that fit are pared down.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

import numpy as np

from data_tools.seeding import Random
from f3dkit.scene.settling.collisions import POINT_COUNT, Surroundings, collide, first_fit, is_beyond_walls
from f3dkit.scene.settling.enclosure import Enclosure, Wall
from f3dkit.scene.settling.leeway import MODE_COUNT, TRIMS, changed_boxes, modes
from f3dkit.scene.settling.piece import Piece, X

_FIRST_RADIUS, _RADIUS_STEP = 0.12, 1.3  # in standard deviations
_MIXTURES = 160  # random directions of several modes, besides all those of one and of two
_PARING = np.linspace(0, 1, 13)[:, None]


@dataclass(frozen=True)
class Effort:
    reach: float  # in standard deviations
    least_size: float = 1.0  # as a share of the least that the size interval allows
    trim_gain: float = 1.0  # what is trimmed off was inside something else, so it shows less than it seems to
    keeps_snaps: bool = True
    resizes: bool = True
    starts: int = 3  # how many changes that fit are pared down

    def within(self, cost: float) -> Effort:
        return replace(self, reach=min(self.reach, cost**0.5))


USUAL = Effort(reach=4)
FAR = Effort(reach=6)
UTMOST = Effort(reach=10, least_size=0.35, trim_gain=5, keeps_snaps=False)
AT_ANY_COST = replace(UTMOST, reach=60)
NUDGE = Effort(reach=3, resizes=False)
SLIGHT = Effort(reach=1.5, starts=1)


@dataclass(frozen=True, eq=False)
class Move:
    change: np.ndarray  # (7,)
    cost: float

    def apply(self, piece: Piece, share: float = 1.0) -> None:
        box = changed_boxes(piece, share * self.change[None])[0]
        piece.faces_m, piece.yaw = box[:6].reshape(2, 3), float(box[6])


def exclude_each_other(a: Piece, b: Piece) -> bool:
    return a.row != b.row and a.set_into is not b and b.set_into is not a


def blockers(piece: Piece, others: Sequence[Piece]) -> list[Piece]:
    own = piece.box, piece.grid, piece.points
    return [o for o in others if exclude_each_other(piece, o) and collide(*own, o.box, o.grid, o.points)]


def cheapest_move(piece: Piece, others: Sequence[Piece], enclosure: Enclosure, effort: Effort) -> Move | None:
    """None if nothing within the effort frees it."""
    around = _surroundings(piece, others, enclosure, effort)
    if first_fit(piece.box[None], piece.grid, piece.points, around) == 0:
        return Move(np.zeros(7), 0.0)
    basis = modes(piece, effort.keeps_snaps, effort.resizes)
    basis[TRIMS] *= effort.trim_gain

    def first_free(amounts: np.ndarray) -> int:
        return first_fit(changed_boxes(piece, amounts @ basis), piece.grid, piece.points, around)

    def pared(amounts: np.ndarray) -> np.ndarray:
        """Each mode in turn, and then all at once, as far back as it still fits."""
        for which in (*np.eye(MODE_COUNT)[np.argsort(np.abs(amounts))[-np.count_nonzero(amounts) :]], 1):
            trials = amounts * (1 - which * (1 - _PARING))
            amounts = trials[first_free(trials)]
        return amounts

    directions, found, radius = _directions(tuple(basis.any(1))), list[np.ndarray](), _FIRST_RADIUS
    while radius <= effort.reach and not found:
        trials, radius = directions * radius, radius * _RADIUS_STEP
        while len(found) < effort.starts and (row := first_free(trials)) >= 0:
            found.append(pared(trials[row]))
            trials = trials[row + 1 :]
    best = min(found, key=lambda amounts: amounts @ amounts, default=None)
    return None if best is None else Move(best @ basis, float(best @ best))


def free(piece: Piece, others: Sequence[Piece], enclosure: Enclosure, *efforts: Effort) -> float:
    """Move it with the first effort that succeeds, and return the cost. Infinite, with no change, if none does."""
    for effort in efforts:
        if move := cheapest_move(piece, others, enclosure, effort):
            move.apply(piece)
            return move.cost
    return np.inf


@cache
def _directions(is_usable: tuple[bool, ...]) -> np.ndarray:
    """(D, MODE_COUNT) unit vectors, the simplest first. A trim only shrinks."""
    usable, rng = np.eye(MODE_COUNT)[list(is_usable)], Random("settling")
    singles = [*usable, *(-mode for mode in usable if not mode[TRIMS].any())]
    pairs = [a + b for a, b in combinations(singles, 2)]
    mixtures = rng.normal(size=(_MIXTURES, MODE_COUNT)) * (rng.random((_MIXTURES, MODE_COUNT)) < 0.5) * is_usable
    mixtures[:, TRIMS] = np.abs(mixtures[:, TRIMS])
    directions = np.array([*singles, *pairs, *mixtures[np.count_nonzero(mixtures, axis=1) > 1]]).reshape(-1, MODE_COUNT)
    directions = directions[directions.any(1)]
    return directions / np.linalg.norm(directions, axis=1, keepdims=True)


def _surroundings(piece: Piece, others: Sequence[Piece], enclosure: Enclosure, effort: Effort) -> Surroundings:
    near = [other for other in others if exclude_each_other(piece, other)]
    if isinstance(piece.rests_on, Piece) and piece.rests_on not in near and piece.set_into is None:
        near.append(piece.rests_on)
    limits_m = np.array([(-np.inf, 0, -np.inf), (np.inf, enclosure.height_m, np.inf)])
    walls_m = enclosure.segments_m
    if isinstance(wall := piece.rests_on, Wall):
        limits_m[:, X], walls_m = wall.ends_along(piece.yaw)[:, X], np.delete(walls_m, wall.index, axis=0)
    least_m, most_m = piece.uncertainty.size_limits_m
    return Surroundings(
        boxes=np.reshape([other.box for other in near], (-1, 7)),
        grids=np.array([other.grid for other in near], bool).reshape(-1, *piece.grid.shape),
        points=np.array([other.points for other in near], np.float32).reshape(-1, POINT_COUNT, 3),
        carrier=near.index(piece.rests_on) if isinstance(piece.rests_on, Piece) and piece.rests_on in near else -1,
        walls_m=walls_m,
        may_be_beyond=is_beyond_walls(piece.box, walls_m),
        limits_m=limits_m,
        size_limits_m=np.array(
            [np.minimum(least_m * effort.least_size, piece.size_m), np.maximum(most_m, piece.size_m)]
        ),
    )
