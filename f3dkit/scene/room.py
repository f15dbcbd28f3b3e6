"""A room's floor, ceiling and walls. The planes are what is stored, and the outline follows from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

_SAME_CORNER_M = 1e-3


@dataclass(frozen=True)
class Plane:
    """The points p of the camera frame with normal · p + distance = 0. The normal faces into the room."""

    kind: Literal["floor", "wall", "ceiling"]
    normal: list[float]
    distance: float  # in metres
    ends: list[list[float]] | None = None  # a wall's two corners on the floor, from left to right


@dataclass(frozen=True)
class Room:
    """In metres, in the camera frame."""

    outline: list[list[float]]  # the walls' corners on the floor, from left to right; empty if no wall is in view
    closed: bool  # whether a wall joins the last corner to the first
    area: float | None  # of a closed room's floor
    height: float


def room_of(planes: Sequence[Plane]) -> Room | None:
    """Where a wall doesn't start at the end of the one before, another wall joins the two."""
    distances_m = {plane.kind: plane.distance for plane in planes}
    if not {"floor", "ceiling"} <= distances_m.keys():
        return None
    corners: list[np.ndarray] = []
    for end in np.reshape([plane.ends for plane in planes if plane.kind == "wall" and plane.ends], (-1, 3)):
        if not corners or np.linalg.norm(end - corners[-1]) > _SAME_CORNER_M:
            corners.append(end)
    closed = len(corners) > 3 and bool(np.linalg.norm(corners[0] - corners[-1]) <= _SAME_CORNER_M)
    outline = np.array(corners[:-1] if closed else corners if len(corners) > 1 else [], float)
    height_m = float(distances_m["floor"] + distances_m["ceiling"])
    return Room(outline.tolist(), closed, _area_m2(outline) if closed else None, height_m)


def _area_m2(corners: np.ndarray) -> float:
    """The shoelace formula, for a flat polygon in space."""
    return float(np.linalg.norm(np.cross(corners, np.roll(corners, -1, axis=0)).sum(0)) / 2)
