"""A room's floor, ceiling and walls."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Plane:
    """The points p of the camera frame with normal · p + distance = 0. The normal faces the camera."""

    kind: Literal["floor", "wall", "ceiling"]
    normal: list[float]
    distance: float  # in metres
    ends: list[list[float]] | None = None  # of the part of a wall that is in view, on the floor, from left to right
