"""Floor plans, and the floors, walls and ceilings built on them. Plans are in the world's (x, z)."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from data_tools.houses import Room
from data_tools.meshes import Material, Mesh, join, triangulate
from data_tools.seeding import Random

SKIRTING_M = 0.012  # how far the skirting board stands out


@dataclass(frozen=True, eq=False)
class Wall:
    start: np.ndarray
    end: np.ndarray

    @cached_property
    def length(self) -> float:
        return float(np.linalg.norm(self.end - self.start))

    @cached_property
    def inward(self) -> np.ndarray:
        x, z = (self.end - self.start) / self.length
        return np.array([-z, x])

    @cached_property
    def yaw(self) -> float:
        """Of something that stands with its back to this wall."""
        return float(np.arctan2(*self.inward))

    def point(self, along_m: float, out_m: float) -> np.ndarray:
        return self.start + (self.end - self.start) * along_m / self.length + self.inward * out_m

    def along(self, xz: np.ndarray) -> float:
        """How far from its start a point of the plan lies abreast of it."""
        return float((xz - self.start) @ (self.end - self.start)) / self.length


def walls_of(room: Room) -> Iterator[Wall]:
    corners = np.array(room.outline_xz_m)
    return map(Wall, corners, np.roll(corners, -1, axis=0), strict=True)


def random_room(kind: str, side_range_m: tuple[float, float], rng: Random) -> Room:
    """A rectangle, an L, or a room with a cut corner, a slanted wall, an alcove or a chimney breast."""
    x, z = rng.uniform(*side_range_m, 2)
    cut_x, cut_z = x * rng.uniform(0.2, 0.45), z * rng.uniform(0.2, 0.45)
    left, right, jut = x * rng.uniform(0.2, 0.35), x * rng.uniform(0.6, 0.8), rng.pick((-0.35, rng.uniform(0.5, 1.0)))
    far_side = rng.pick(
        (
            *[[(x, z), (0, z)]] * 4,
            *[[(x + 0.6, z - cut_z), (x - cut_x, z - cut_z), (x - cut_x, z + 0.6), (0, z + 0.6)]] * 2,
            [(x, z - cut_z), (x - cut_x, z), (0, z)],
            [(x, z - cut_z / 2), (0, z + cut_z / 2)],
            [(x, z), (right, z), (right, z + jut), (left, z + jut), (left, z), (0, z)],
        )
    )
    outline = ((0, 0), (far_side[0][0], 0), *far_side)
    return Room(kind=kind, outline_xz_m=outline, floor_y_m=0, height_m=rng.uniform(2.4, 3.0))


def build_shell(room: Room, rng: Random) -> Mesh:
    plan, faces = triangulate(shapely.Polygon(room.outline_xz_m))
    low, high = room.floor_y_m, room.floor_y_m + room.height_m
    parts = [
        Mesh.of(np.insert(plan, 1, y, 1), faces, Material(name)) for name, y in (("floor", low), ("ceiling", high))
    ]
    skirting_top = low + rng.uniform(0.06, 0.14)
    for wall in walls_of(room):
        # Walls overshoot, so that no ray slips through a seam.
        finish = "wall:accent" if rng.chance(0.1) else "wall"
        parts.append(strip(wall, [(0, low - 0.01), (0, high + 0.01)], finish))
        parts.append(strip(wall, [(SKIRTING_M, low), (SKIRTING_M, skirting_top), (0, skirting_top)], "trim"))
    return join(parts)


def strip(
    wall: Wall, profile: list[tuple[float, float]], finish: str, span_m: tuple[float, float] | None = None
) -> Mesh:
    """An (out, y) profile drawn along a wall, or a span of it."""
    start, end = span_m or (0, wall.length)
    vertices = [np.insert(wall.point(along, out), 1, y) for out, y in profile for along in (start - 1e-4, end + 1e-4)]
    faces = [(i, i + 1, i + 2) for i in range(len(vertices) - 2)]
    return Mesh.of(np.array(vertices), np.array(faces), Material(finish))
