"""The doors, drawers and handles of fitted units. Each front stands on the plane z = 0 and faces +z."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

import numpy as np

from data_tools.synth.parts import Parts

type Interval = tuple[float, float]
type DoorStyle = Literal["slab", "shaker", "raised"]
type UnitKind = Literal["doors", "drawer_over_doors", "drawers", "glazed", "sink", "bay"]  # a bay awaits an appliance

DOOR_STYLES: tuple[DoorStyle, ...] = ("slab", "shaker", "raised")
FRONT_M = 0.02  # the thickness of a door
HANDLE_M = 0.03  # how far a handle stands out
_WIDEST_DOOR_M = 0.62
_TOP_DRAWER_M = 0.17
_REVEAL_M = {"slab": 0.0025, "shaker": 0.0025, "raised": 0.012}  # the gap around a front
# A front's section from its edge inwards, as (inset, z) pairs.
_MOULDINGS = {
    "slab": ((0, FRONT_M),),
    "shaker": ((0, FRONT_M), (0.06, FRONT_M), (0.068, 0.008)),
    "raised": ((0, 0.014), (0.007, FRONT_M), (0.055, FRONT_M), (0.066, 0.005), (0.076, 0.005), (0.1, 0.018)),
}


@dataclass(frozen=True)
class Unit:
    kind: UnitKind
    width_m: float


def side_by_side(units: tuple[Unit, ...]) -> list[tuple[Unit, Interval]]:
    """Each unit with its range of x, the whole row centred on zero."""
    edges = np.cumsum([0, *(unit.width_m for unit in units)])
    return list(zip(units, pairwise((edges - edges[-1] / 2).tolist()), strict=True))


def shadow_gap(p: Parts, x: Interval, y: Interval, style: DoorStyle = "slab") -> None:
    """The darkness that shows between fronts. Between raised panels, the frame shows instead."""
    if style != "raised":
        p.box("dark", (x[0] + 0.001, x[1] - 0.001), (y[0] + 0.008, y[1] - 0.008), (-0.004, 0.002))


def front(p: Parts, style: DoorStyle, x: Interval, y: Interval) -> None:
    scale = min(1, (x[1] - x[0]) / 0.3, (y[1] - y[0]) / 0.3)
    section = [(inset * scale + _REVEAL_M[style], z) for inset, z in ((0, 0), *_MOULDINGS[style])]
    rings = [
        [(x[0] + d, y[0] + d, z), (x[1] - d, y[0] + d, z), (x[1] - d, y[1] - d, z), (x[0] + d, y[1] - d, z)]
        for d, z in section
    ]
    p.loft("cabinet", np.array(rings))


def handle(p: Parts, style: DoorStyle, x: float, y: float, upright: bool) -> None:
    """A knob on a raised panel, and a bar on any other."""
    length, thickness = {"slab": (0.18, 0.012), "shaker": (0.11, 0.012), "raised": (0.028, 0.028)}[style]
    dx, dy = (thickness / 2, length / 2) if upright else (length / 2, thickness / 2)
    p.box("metal", (x - dx, x + dx), (y - dy, y + dy), (0.004, FRONT_M + HANDLE_M))


def door_count(width_m: float) -> int:
    """Of one unit."""
    return 2 if width_m > _WIDEST_DOOR_M else 1


def doors(p: Parts, style: DoorStyle, x: Interval, y: Interval, grip_y: float, glazed: bool = False) -> None:
    """One door, or a pair that meet in the middle."""
    for index, leaf_x in enumerate(pairwise(np.linspace(*x, door_count(x[1] - x[0]) + 1).tolist())):
        door(p, style, leaf_x, y, grip_y, grip_left=index == 1, glazed=glazed)


def door(p: Parts, style: DoorStyle, x: Interval, y: Interval, grip_y: float, grip_left: bool, glazed: bool) -> None:
    left, right = x
    front(p, "shaker" if glazed and style == "slab" else style, x, y)
    handle(p, style, left + 0.038 if grip_left else right - 0.038, grip_y, upright=True)
    if glazed:
        p.box("glass", (left + 0.07, right - 0.07), (y[0] + 0.07, y[1] - 0.07), (0.004, 0.019))
        for level in np.linspace(*y, 4)[1:-1]:
            p.box("cabinet", (left + 0.06, right - 0.06), (level - 0.008, level + 0.008), (0.004, 0.022))


def drawer(p: Parts, style: DoorStyle, x: Interval, y: Interval) -> None:
    front(p, style, x, y)
    handle(p, style, sum(x) / 2, max(sum(y) / 2, y[1] - 0.1), upright=False)


def base_fronts(p: Parts, style: DoorStyle, kind: UnitKind, x: Interval, y: Interval) -> None:
    """The face of one unit under a worktop."""
    shadow_gap(p, x, y, style)
    rail = y[1] if kind == "doors" else y[1] - _TOP_DRAWER_M
    if kind == "sink":
        front(p, style, x, (rail, y[1]))
    elif kind != "doors":
        drawer(p, style, x, (rail, y[1]))
    if kind == "drawers":
        count = max(1, round((rail - y[0]) / (0.2 if x[1] - x[0] < 0.5 else 0.3)))
        for levels in pairwise(np.linspace(y[0], rail, count + 1).tolist()):
            drawer(p, style, x, levels)
    else:
        doors(p, style, x, (y[0], rail), grip_y=rail - 0.12)
