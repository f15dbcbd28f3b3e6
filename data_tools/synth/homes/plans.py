"""The outline and height of a room."""

import numpy as np

from data_tools.houses import Room
from data_tools.seeding import Random

type Range = tuple[float, float]

_CEILINGS_M = {(2.4, 2.5): 0.55, (2.7, 2.75): 0.2, (2.5, 2.7): 0.08, (2.2, 2.35): 0.06, (2.9, 3.6): 0.11}
_LEAST_SHAPED_M = 2.9  # a narrower room is a rectangle, or has a boxed-in corner


def plan_room(kind: str, length_m: Range, width_m: Range, rng: Random) -> Room:
    """A rectangle, an L, or a room with a boxed-in or cut corner, an alcove, a bay or a chimney breast."""
    x, z = rng.uniform(*length_m), rng.uniform(*width_m)
    rectangle, boxed_in = [(x, z), (0, z)], _notched(x, z, *rng.uniform(0.25, 0.5, 2))
    far_sides = [*[rectangle] * 4, boxed_in]
    if min(x, z) > _LEAST_SHAPED_M:
        cut_x, cut_z = x * rng.uniform(0.25, 0.45), z * rng.uniform(0.25, 0.45)
        far_sides += [
            *[_notched(x + 0.6, z + 0.6, cut_x, cut_z)] * 3,
            [(x, z - cut_z * 0.7), (x - cut_z * 0.7, z), (0, z)],
            _jutting(x, z, rng.uniform(1.2, 1.7), -rng.uniform(0.25, 0.45), 0, rng),  # a chimney breast
            _jutting(x, z, x * rng.uniform(0.35, 0.55), rng.uniform(0.5, 1.1), 0, rng),  # an alcove
            _jutting(x, z, x * rng.uniform(0.6, 0.75), 0.6, 0.5, rng),  # a bay
        ]
    far_side = rng.pick(far_sides)
    outline = np.array([(0, 0), (far_side[0][0], 0), *far_side])
    if rng.chance(0.5):
        outline = outline[::-1] * (-1, 1)
    ceiling_m = list(_CEILINGS_M)[rng.choice(len(_CEILINGS_M), p=list(_CEILINGS_M.values()))]
    return Room(kind=kind, outline_xz_m=outline.tolist(), floor_y_m=0, height_m=rng.uniform(*ceiling_m))


def _notched(x: float, z: float, cut_x: float, cut_z: float) -> list[Range]:
    return [(x, z - cut_z), (x - cut_x, z - cut_z), (x - cut_x, z), (0, z)]


def _jutting(x: float, z: float, width: float, jut: float, splay: float, rng: Random) -> list[Range]:
    left = (x - width) * rng.uniform(0.35, 0.65)
    right = left + width
    return [(x, z), (right, z), (right - splay, z + jut), (left + splay, z + jut), (left, z), (0, z)]
