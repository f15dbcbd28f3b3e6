"""A furnished, lit room from its id."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from data_tools.houses import House, HouseInfo, Light
from data_tools.seeding import Random
from data_tools.settings import Split
from data_tools.synth import arrangements
from data_tools.synth.placing import Furnisher
from data_tools.synth.shells import build_shell, random_room
from data_tools.synth.stock import Stock

VERSION = 1  # raise it with any change to the rooms


@dataclass(frozen=True)
class RoomKind:
    name: str
    share: float
    side_range_m: tuple[float, float]
    groups: tuple[tuple[float, Callable[[Furnisher], None]], ...]  # (chance, arrangement), most important first


def _dining(f: Furnisher) -> None:
    arrangements.dining_set(f, "dining_chair")


def _meeting(f: Furnisher) -> None:
    arrangements.dining_set(f, "dining_chair", "office_chair")


def _island_desk(f: Furnisher) -> None:
    arrangements.workplace(f, free_standing=True)


def _couch(f: Furnisher) -> None:
    f.against_wall(f.pick("sofa"), gap_m=0.05, clear_m=0.6)


def _board(f: Furnisher) -> None:
    f.against_wall(f.pick("board"), 0.95)


_BED, _DESK, _SEAT = arrangements.sleeping_area, arrangements.workplace, arrangements.spare_seat
_SOFA, _TV = arrangements.sitting_area, arrangements.television
ROOM_KINDS = (
    RoomKind("bedroom", 0.31, (3.1, 5.2), ((1, _BED), (0.15, _BED), (0.5, _DESK), (0.35, _TV), (0.45, _SEAT))),
    RoomKind("living room", 0.30, (3.7, 6.3), ((1, _SOFA), (0.3, _dining), (0.2, _DESK), (0.3, _SEAT), (0.2, _couch))),
    RoomKind("dining room", 0.16, (3.4, 5.6), ((1, _dining), (0.2, _dining), (0.2, _couch), (0.2, _TV), (0.3, _SEAT))),
    RoomKind(
        "office",
        0.18,
        (3.2, 6.0),
        ((0.5, _island_desk), (1, _DESK), (0.5, _DESK), (0.3, _meeting), (0.25, _couch), (0.4, _SEAT), (0.4, _board)),
    ),
    RoomKind("classroom", 0.05, (5.2, 7.5), ((1, arrangements.class_rows), (0.6, _DESK), (0.3, _TV))),
)


def furnish_house(house_id: str, split: Split, stock: Stock) -> House:
    """A house of one room."""
    rng = Random("house", house_id)
    kind = ROOM_KINDS[rng.choice(len(ROOM_KINDS), p=[kind.share for kind in ROOM_KINDS])]
    room = random_room(kind.name, kind.side_range_m, rng)
    f = Furnisher(room, stock, split, rng)
    f.against_wall(f.pick("door"), clear_m=0.8)
    for chance, arrange in kind.groups:
        if rng.chance(chance):
            arrange(f)
    _add_clutter(f)
    placements = tuple(item.placement() for item in f.items)
    info = HouseInfo(id=house_id, split=split, rooms=(room,), placements=placements, lights=room_lights(f))
    return House(info, build_shell(room, rng))


def _add_clutter(f: Furnisher) -> None:
    rng, messiness = f.rng, f.rng.uniform(0.3, 1.5)
    if window := f.pick("window"):
        for _ in range(rng.pick((0, 1, 1, 2, 2, 3))):
            f.against_wall(window, max(2.25 - window.size_m[1], 0.05))
    for _ in range(rng.count(1, 4)):
        f.against_wall(f.pick("storage"), gap_m=rng.uniform(0.01, 0.05), clear_m=0.45)
    for _ in range(rng.poisson(2.5 * messiness)):
        f.against_wall(f.pick("floor_item"), gap_m=rng.uniform(0.02, 0.3))
    for _ in range(rng.poisson(0.6 * messiness)):
        f.in_the_open(f.pick("floor_item", "soft_item"), 0.05)
    for _ in range(rng.poisson(4 * messiness)):
        if piece := f.pick("wall_item"):
            f.against_wall(piece, rng.uniform(1.3, 1.8) - piece.size_m[1] / 2)
    if rng.chance(0.25):
        f.in_the_open(f.pick("rug"), 0)
    if (lamp := f.pick("ceiling_lamp")) and rng.chance(0.7):
        f.in_the_open(lamp, 0, f.room.height_m - lamp.size_m[1])
    for support in f.with_role(
        "desk", "dining_table", "coffee_table", "side_table", "nightstand", "storage", "tv_stand"
    ):
        for _ in range(rng.poisson(messiness * (0.8 if f.room.kind == "classroom" else 2))):
            f.on_top(f.pick("small_item"), support)
    for support in f.with_role("bed", "sofa"):
        for _ in range(rng.poisson(messiness)):
            f.on_top(f.pick("soft_item"), support)


def room_lights(f: Furnisher, from_walls_m: float = 0.7) -> tuple[Light, ...]:
    """Daylight just inside each window, and lamps over open floor."""
    rng, lights = f.rng, []
    daylight, warmth = rng.uniform(0.2, 1.8), rng.uniform(0, 0.3)
    for window in f.with_role("window"):
        x, z = window.to_plan((0, 0.3))
        extent = np.abs(window.rotation) @ (window.size_m * (0.6, 0.5, 0))
        power = daylight * np.array([0.92, 1, 1.1])
        lights.append(
            Light(position_m=(x, window.centre[1] + 0.2, z), extent_m=extent.tolist(), power_rgb=power.tolist())
        )
    for _ in range(rng.count(1, 3)):
        x, z = f.random_spot(from_walls_m)
        side, power = rng.uniform(0.2, 0.9), rng.uniform(0.4, 1.2) * np.array([1 + warmth, 1, 1 - warmth])
        position = (x, f.room.height_m - rng.uniform(0.25, 0.6), z)
        lights.append(Light(position_m=position, extent_m=(side, 0.1, side), power_rgb=power.tolist()))
    return tuple(lights)
