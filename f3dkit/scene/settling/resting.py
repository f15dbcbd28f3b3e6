"""Bringing a piece to the floor, a wall or the ceiling."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely

from data_tools.taxonomy import Support
from f3dkit.scene.settling.enclosure import Enclosure, Wall
from f3dkit.scene.settling.leeway import bring
from f3dkit.scene.settling.mounts import mount_costs
from f3dkit.scene.settling.piece import BACK, BASE, FRONT, HIGH, LOW, TOP, Face, Piece, X, Y, Z

MAX_COST = 36.0  # a support that costs more is none; but what can only stand on the floor is always put there
_LIFT_M = 0.02  # a smaller gap is closed with no change of size
_MISTURN = np.radians(30)  # the standard deviation of a hanging piece's yaw
_WALL_GAP_M = 0.25  # and roughly that of its gap from its wall
_CURTAIN_GAP_M = 0.15  # at most, from its wall
_FRAME_PROUD_M = 0.02  # of a door or a window, before its wall
_ON_FLOOR_M = 0.15  # a door or a French window that ends this near the floor reaches it


@dataclass(frozen=True, eq=False)
class Rest:
    """One way to hold a piece up."""

    piece: Piece  # a copy, as it would then be
    support: Support
    cost: float


def rests_in_room(piece: Piece, enclosure: Enclosure) -> Iterator[Rest]:
    mounts = mount_costs(piece)
    for support, cost in mounts.items():
        if support in ("floor", "ceiling"):
            trial = piece.copy()
            trial.rests_on = "floor" if support == "floor" else "ceiling"
            cost += hold(trial, *((BASE, 0.0) if support == "floor" else (TOP, enclosure.height_m)))
            yield Rest(trial, support, 0.0 if len(mounts) == 1 else cost)
        for wall in _likely_walls(piece, enclosure) if support in ("wall", "opening") else ():
            trial = piece.copy()
            yield Rest(trial, support, cost + _hang(trial, wall, support == "opening"))


def hold(piece: Piece, face: Face, target_m: float) -> float:
    """Fix a face at a place, and return the cost."""
    cost, gap_m = 0.0, target_m - piece.faces_m[face]
    if abs(gap_m) < _LIFT_M or np.isinf(cost := bring(piece, face, target_m)):
        piece.faces_m[:, face[1]] += gap_m
    piece.faces_m[face], piece.held[face] = target_m, True
    return cost


def fit_between(piece: Piece, axis: int, least_m: float, most_m: float) -> float:
    """Bring it within limits along one of its axes, even if it must shrink beyond its interval. Returns the cost."""
    cost = 0.0
    if least_m - 1e-9 <= piece.faces_m[LOW, axis] and piece.faces_m[HIGH, axis] <= most_m + 1e-9:
        return cost
    for side in (LOW, HIGH):
        cost += bring(piece, (side, axis), float(np.clip(piece.faces_m[side, axis], least_m, most_m)))
    span_m = min(piece.size_m[axis], most_m - least_m)
    piece.faces_m[:, axis] = np.clip(piece.faces_m[LOW, axis], least_m, most_m - span_m) + np.array([0, span_m])
    return cost


def keep_under_ceiling(piece: Piece, enclosure: Enclosure) -> None:
    if piece.faces_m[BASE] < 0 or piece.faces_m[TOP] > enclosure.height_m:
        if piece.held[BASE] and piece.faces_m[BASE] < enclosure.height_m - _LIFT_M:
            piece.faces_m[TOP] = min(piece.faces_m[TOP], enclosure.height_m)
        else:
            fit_between(piece, Y, 0, enclosure.height_m)


def _likely_walls(piece: Piece, enclosure: Enclosure) -> list[Wall]:
    """Those that are worth trying, by a rough cost."""
    gaps_m = shapely.distance(enclosure.lines, shapely.points(piece.centre_m[::2])) - piece.size_m[Z] / 2
    costs = (gaps_m / _WALL_GAP_M) ** 2 + [_turning_cost(piece, wall) for wall in enclosure.walls]
    return [wall for wall, cost in zip(enclosure.walls, costs, strict=True) if cost < min(min(costs) + 2, MAX_COST)]


def _turning_cost(piece: Piece, wall: Wall) -> float:
    return (piece.misturn(wall.yaw, np.pi if piece.form == "flat" else 2 * np.pi) / _MISTURN) ** 2


def _hang(piece: Piece, wall: Wall, is_opening: bool) -> float:
    turning_cost = _turning_cost(piece, wall)
    piece.turn_to(wall.yaw)
    piece.rests_on, piece.is_square = wall, True
    (left_m, _, plane_m), (right_m, _, _) = wall.ends_along(wall.yaw)
    if right_m - left_m < piece.size_m[X] / 3:
        return np.inf
    back_m, front_m = piece.faces_m[:, Z] - plane_m
    if is_opening:
        is_in_wall = back_m <= 1e-6 and front_m > 0
        cost = hold(piece, FRONT, plane_m + (front_m if is_in_wall else min(_FRAME_PROUD_M, piece.size_m[Z] / 2)))
        piece.faces_m[BACK] = min(piece.faces_m[BACK], plane_m)
        piece.held[BACK] = True
        if piece.category == "door" or piece.faces_m[BASE] < _ON_FLOOR_M:
            hold(piece, BASE, 0)
    else:
        cost = hold(piece, BACK, plane_m + np.clip(back_m, 0, _CURTAIN_GAP_M * (piece.category == "curtain")))
    return turning_cost + cost + fit_between(piece, X, left_m, right_m)
