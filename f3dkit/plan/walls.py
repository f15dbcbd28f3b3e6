"""A room's walls on the plan."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from f3dkit.export import shell
from f3dkit.plan.pieces import Piece
from f3dkit.plan.shapes import axes_along, rectangle


@dataclass(frozen=True, eq=False)
class Wall:
    """Its inner face. Its own flat frame has x along it from its left end, as seen from the room, and y into that."""

    name: str  # wall-2 is the GLB's room-wall-2
    ends_m: np.ndarray  # (2, 2) in plan: left, right
    openings_m: dict[int, tuple[float, float]]  # by the piece that fills each: its least and its greatest x

    @cached_property
    def length_m(self) -> float:
        return float(np.linalg.norm(self.ends_m[1] - self.ends_m[0]))

    @cached_property
    def axes(self) -> np.ndarray:
        return axes_along(self.ends_m[1] - self.ends_m[0])

    def to_plan(self, points_own: np.ndarray) -> np.ndarray:
        return self.ends_m[0] + points_own @ self.axes

    def from_plan(self, points: np.ndarray) -> np.ndarray:
        return (points - self.ends_m[0]) @ self.axes.T

    def strip(self, depth_m: float, start_m: float = 0, end_m: float | None = None) -> np.ndarray:
        """(4, 2) in plan: the floor before it, or with a negative depth, behind it."""
        return self.to_plan(rectangle(start_m, 0, self.length_m if end_m is None else end_m, depth_m))

    def cut(self, start_m: float, end_m: float) -> Wall:
        """Only this stretch, and as much more as its openings need."""
        places_m = [start_m, end_m, *(place_m for span_m in self.openings_m.values() for place_m in span_m)]
        start_m, end_m = min(places_m), max(places_m)
        openings_m = {index: (low - start_m, high - start_m) for index, (low, high) in self.openings_m.items()}
        return Wall(self.name, self.to_plan(np.array([(start_m, 0), (end_m, 0)])), openings_m)


def walls_of(shell_walls: Sequence[shell.Wall], pieces: Sequence[Piece]) -> list[Wall]:
    """An opening is as wide as the piece that fills it."""
    walls = []
    for number, own in enumerate(shell_walls):
        along, left = (shell.PLAN_AXES @ own.T_world_wall[:3, (0, 3)]).T
        spans_m = {
            index: ((shapely.get_coordinates(piece.footprint) - left) @ along).clip(0, own.length_m).tolist()
            for index, piece in enumerate(pieces)
            if piece.wall == number
        }
        openings_m = {index: (min(places_m), max(places_m)) for index, places_m in spans_m.items()}
        walls.append(Wall(f"wall-{number + 1}", np.array([left, left + own.length_m * along]), openings_m))
    return walls
