"""Paring collision pieces back until no two bodies start inside each other, where a simulator would throw them apart.

A hull is fuller than the part that it stands for, and settling tells shapes apart only to a few centimetres.
"""

from collections.abc import Collection
from itertools import combinations

import numpy as np

from f3dkit.export.mjcf.bodies import Body

type Pair = frozenset[Body]

_TOUCH_M = 3e-4
_PASSES = 4  # since a piece that is pressed out of one thing may enter another
_MOST_PARED_M, _MOST_PARED_SHARE = 0.15, 0.6  # of a piece's thickness
# In a body's frame: up, and then three rings round it.
_DIRECTIONS = np.array(
    [(0, 0, 1)]
    + [
        (np.cos(turn) * np.cos(rise), np.sin(turn) * np.cos(rise), np.sin(rise))
        for rise in (0, -np.pi / 4, np.pi / 4)
        for turn in np.arange(8) * np.pi / 8
    ]
)


def pare_at_floor(body: Body) -> None:
    floor = np.linalg.inv(body.T_world_body)[:3, 3] @ (down := -body.T_world_body[2, :3])
    body.pieces = [_pared(piece, down, floor) for piece in body.pieces]


def pare_overlaps(bodies: list[Body], changed: Collection[Body]) -> set[Pair]:
    """Between the `changed` bodies and all others. Returns the pairs that lie too deep in each other for that."""
    solid = [body for body in bodies if body.pieces]
    bounds = {body: _bounds(body.pieces_in_world()) for body in solid}
    return {
        frozenset((one, other))
        for one, other in combinations(solid, 2)
        if (one.is_free or other.is_free)
        and (one in changed or other in changed)
        and _bounds_meet(bounds[one], bounds[other])
        and not _pare_apart(one, other)
    }


def _bounds(pieces: list[np.ndarray]) -> tuple[list[float], list[float]]:
    points = np.concatenate(pieces)
    return points.min(0).tolist(), points.max(0).tolist()


def _bounds_meet(one: tuple[list[float], list[float]], other: tuple[list[float], list[float]]) -> bool:
    return all(low < high for low, high in zip(one[0] + other[0], other[1] + one[1], strict=True))


def _pare_apart(one: Body, other: Body) -> bool:
    """By the separating axis test, along both bodies' directions. If that would cut too deep, nothing changes."""
    directions = np.concatenate([_DIRECTIONS @ body.T_world_body[:3, :3].T for body in (one, other)])
    directions = np.r_[directions, -directions]
    # Each side's directions point at the other body, so that a piece is always pared at its far end.
    sides = _Side(one, directions), _Side(other, -directions)
    for _ in range(_PASSES):
        depths_m = (sides[0].reach_m[:, None] + sides[1].reach_m).min(2)
        if depths_m.max() <= _TOUCH_M:
            one.pieces, other.pieces = sides[0].pieces, sides[1].pieces
            return True
        deepest_first = sorted(np.argwhere(depths_m > _TOUCH_M).tolist(), key=lambda pair: -depths_m[*pair])
        if not all(_pare_pieces(sides, pair) for pair in deepest_first):
            break
    return False


def _pare_pieces(sides: tuple[_Side, _Side], pair: list[int]) -> bool:
    """The thicker of two gives way, along the direction in which they overlap least."""
    depth_m = sides[0].reach_m[pair[0]] + sides[1].reach_m[pair[1]]
    if depth_m.min() <= _TOUCH_M:  # an earlier cut has freed it
        return True
    spare_m = np.array([side.spare_m(piece) for side, piece in zip(sides, pair, strict=True)])
    is_wall = np.array([[side.is_room] for side in sides])
    if is_wall.any():  # it gives up nothing, and presses a thin back flat
        spare_m = np.where(is_wall, 0 * spare_m, np.inf)
    if not len(allowed := np.flatnonzero(depth_m <= spare_m.max(0).clip(max=_MOST_PARED_M))):
        return False
    direction = allowed[depth_m[allowed].argmin()]
    thicker = spare_m[:, direction].argmax()
    sides[thicker].pare(pair[thicker], direction, depth_m[direction])
    return True


class _Side:
    """A body's pieces, and how far each reaches along each of (D, 3) directions in the world."""

    def __init__(self, body: Body, directions: np.ndarray) -> None:
        self.pieces, self.is_room = list(body.pieces), body.is_room
        self._directions, self._offsets_m = (
            directions @ body.T_world_body[:3, :3],
            directions @ body.T_world_body[:3, 3],
        )
        starts = np.cumsum([0, *map(len, self.pieces[:-1])])
        self.reach_m = np.maximum.reduceat(np.concatenate(self.pieces) @ self._directions.T, starts) + self._offsets_m

    def spare_m(self, piece: int) -> np.ndarray:
        """(D,) how much may be pared off it."""
        return np.ptp(self.pieces[piece] @ self._directions.T, axis=0) * _MOST_PARED_SHARE

    def pare(self, piece: int, direction: int, depth_m: float) -> None:
        limit_m = self.reach_m[piece, direction] - self._offsets_m[direction] - depth_m
        self.pieces[piece] = _pared(self.pieces[piece], self._directions[direction], limit_m)
        self.reach_m[piece] = (self.pieces[piece] @ self._directions.T).max(0) + self._offsets_m


def _pared(points: np.ndarray, direction: np.ndarray, limit_m: float) -> np.ndarray:
    """Those that reach past the limit are pressed back to it."""
    return points - (points @ direction - limit_m).clip(min=0)[:, None] * direction
