"""The room's walls and ceiling, in the world frame. A plan point is (x, z)."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import shapely

from data_tools.frames import axis_rotation, move_points
from f3dkit.scene.room import Room

_RUN_ON_M = 4  # an open outline's end walls go on beyond the photo


@dataclass(frozen=True, eq=False)
class Wall:
    index: int  # along the outline
    ends_m: np.ndarray  # (2, 2) in plan: the left and the right, as seen from the room

    @cached_property
    def yaw(self) -> float:
        """Of a piece that has its back to it."""
        x, z = self.ends_m[1] - self.ends_m[0]
        return float(np.arctan2(-z, x))

    def ends_along(self, yaw: float) -> np.ndarray:
        """(2, 3) its ends on the floor, along the axes of a piece with that yaw."""
        return self.ends_m @ axis_rotation("y", yaw)[::2]


@dataclass(frozen=True, eq=False)
class Enclosure:
    walls: list[Wall]
    height_m: float

    @classmethod
    def of(cls, room: Room, T_world_camera: np.ndarray) -> Enclosure:
        corners = move_points(T_world_camera, np.reshape(room.outline, (-1, 3)))[:, ::2]
        sides = np.array(list(pairwise([*corners, *corners[: room.closed]])))
        if room.closed and not shapely.LinearRing(corners).is_ccw:
            sides = sides[:, ::-1]
        for side, end in ((0, 0), (-1, 1)) if len(sides) and not room.closed else ():
            onward = sides[side, end] - sides[side, 1 - end]
            sides[side, end] += _RUN_ON_M * onward / max(np.linalg.norm(onward), 1e-9)
        return cls([Wall(index, ends) for index, ends in enumerate(sides)], room.height)

    @cached_property
    def segments_m(self) -> np.ndarray:
        """(walls, 2, 2)"""
        return np.reshape([wall.ends_m for wall in self.walls], (-1, 2, 2))

    @cached_property
    def lines(self) -> np.ndarray:
        return shapely.linestrings(self.segments_m)
