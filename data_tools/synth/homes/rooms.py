"""A furnished, lit room of a whole home, from its id."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import shapely

from data_tools.houses import House, HouseInfo, Light, Room
from data_tools.meshes import join
from data_tools.seeding import Random
from data_tools.settings import Split
from data_tools.synth import arrangements
from data_tools.synth.homes import bathrooms, kitchens, living
from data_tools.synth.homes.dressing import dress
from data_tools.synth.homes.openings import Joiner
from data_tools.synth.homes.plans import Range, plan_room
from data_tools.synth.homes.shells import build_shell
from data_tools.synth.placing import Furnisher, Item
from data_tools.synth.rooms import room_lights
from data_tools.synth.stock import ADDED_ROLE, Stock

VERSION = 1  # raise it with any change to these rooms, or to the families that only they hold


@dataclass(frozen=True)
class RoomKind:
    name: str
    share: float
    length_m: Range
    width_m: Range
    arrangements: tuple[Callable[[Furnisher], None], ...]
    windows: tuple[int, ...] = (1, 1, 1, 2, 2, 3)  # equally likely counts
    more_doors: tuple[int, ...] = (0, 0, 1)
    passage_chance: float = 0.1  # that a way in has no door
    closet_chance: float = 0
    french_chance: float = 0  # for each window
    high_sills: bool = False


_KITCHEN, _LIVING, _DINING = kitchens.fitted_kitchen, living.living_room, living.dining_room
ROOM_KINDS = (
    RoomKind(
        "bedroom",
        0.21,
        (3.2, 5.2),
        (2.8, 4.5),
        (living.bedroom,),
        closet_chance=0.3,
        french_chance=0.04,
        passage_chance=0.03,
    ),
    RoomKind("living room", 0.19, (4.0, 6.8), (3.4, 5.4), (_LIVING,), passage_chance=0.45, french_chance=0.2),
    RoomKind("dining room", 0.08, (3.4, 5.6), (3.1, 4.6), (_DINING,), passage_chance=0.55, french_chance=0.2),
    RoomKind("office", 0.09, (3.0, 6.5), (2.7, 5.2), (living.office,), windows=(0, 1, 1, 2, 3)),
    RoomKind("classroom", 0.02, (6.0, 8.5), (5.2, 7.0), (living.classroom,), windows=(0, 2, 3, 4), passage_chance=0),
    RoomKind(
        "kitchen", 0.125, (3.0, 5.4), (2.4, 4.4), (_KITCHEN,), (0, 1, 1, 1, 2), (0, 0, 0, 1), 0.55, high_sills=True
    ),
    RoomKind(
        "kitchen",
        0.035,
        (6.5, 9.0),
        (4.2, 5.8),
        (_KITCHEN, _LIVING),
        (2, 3),
        passage_chance=0.5,
        french_chance=0.3,
        high_sills=True,
    ),
    RoomKind("bathroom", 0.09, (2.2, 3.6), (1.55, 2.8), (bathrooms.bathroom,), (0, 1, 1), (0,), 0, high_sills=True),
    RoomKind("utility room", 0.02, (2.3, 3.8), (1.8, 2.8), (bathrooms.utility_room,), (0, 1), high_sills=True),
    RoomKind("hall", 0.04, (3.2, 7.0), (1.1, 2.5), (living.hall,), (0, 0, 1), (1, 2, 3, 4), 0.25, closet_chance=0.25),
    RoomKind(
        "empty room",
        0.10,
        (3.0, 6.8),
        (2.7, 5.2),
        (),
        more_doors=(0, 1, 1, 2),
        passage_chance=0.25,
        closet_chance=0.35,
        french_chance=0.12,
    ),
)
_SEEN_BEYOND = ("sideboard", "bookshelf", "sofa", "armchair", "dresser", "console_table", "floor_lamp", "dining_chair")


def furnish_home(house_id: str, split: Split, stock: Stock) -> House:
    """One room, and those that show through its open doors and passages."""
    rng = Random("home", house_id)
    kind = ROOM_KINDS[rng.choice(len(ROOM_KINDS), p=[kind.share for kind in ROOM_KINDS])]
    f = Furnisher(plan_room(kind.name, kind.length_m, kind.width_m, rng), stock, split, rng)
    joiner = _cut_openings(f, kind)
    for arrange in kind.arrangements:
        arrange(f)
    if kind.arrangements:
        _place_added_classes(f)
    dress(f)
    rooms, items, lights = [f.room], joiner.items(), list(room_lights(f, from_walls_m=0.45))
    for opening in joiner.openings:
        if beyond := opening.beyond:
            rooms.append(beyond)
            lights.append(_light_beyond(beyond, rng))
            if kind.arrangements:
                items += _furnish_beyond(Furnisher(beyond, stock, split, rng), opening.point(-opening.depth_m))
    tiling = [item for item in items if str(item.piece.model.role).startswith("backsplash")]  # it is part of the wall
    ways_in = (opening for opening in joiner.openings if not opening.y_m[0])
    info = HouseInfo(
        id=house_id,
        split=split,
        rooms=rooms,
        placements=[item.placement() for item in items if item not in tiling],
        lights=lights,
        whole_home=True,
        doorways_xz_m=[way.point(0.1 if way.beyond else 0.3).tolist() for way in ways_in],
    )
    tiles = (stock.mesh(item.piece.model.id).moved(item.placement().T_world_model()) for item in tiling)
    return House(info, join([build_shell(f.room, joiner.openings, rng), *tiles]))


def _cut_openings(f: Furnisher, kind: RoomKind) -> Joiner:
    joiner, rng = Joiner(f), f.rng
    for _ in range(1 + rng.pick(kind.more_doors)):
        is_cut = joiner.passage() if rng.chance(kind.passage_chance) else rng.chance(0.55) and joiner.open_door()
        if not is_cut:
            joiner.shut_door()
    if rng.chance(kind.closet_chance):
        joiner.shut_door("wide_door")
    joiner.windows(rng.pick(kind.windows), kind.high_sills, kind.french_chance)
    return joiner


def _place_added_classes(f: Furnisher) -> None:
    """The user's own classes come before the clutter, so that they are seen often."""
    for _ in range(f.rng.count(0, 2)):
        if (piece := f.pick(ADDED_ROLE)) is None:
            return
        if piece.model.role in ("small_item", "desk_item", "soft_item"):
            supports = f.with_role("desk", "dining_table", "coffee_table", "sideboard", "dresser", "nightstand")
            any(f.on_top(piece, supports[index]) for index in f.rng.permutation(len(supports)))
        else:
            _ = f.against_wall(piece, gap_m=0.03, clear_m=0.4) or f.in_the_open(piece, 0.1)


def _furnish_beyond(f: Furnisher, threshold_xz: np.ndarray) -> list[Item]:
    """A few things, away from the wall that the two rooms share."""
    rng, is_roomy = f.rng, min(wall.length for wall in f.walls) > 2.2
    if is_roomy and rng.chance(0.3):
        arrangements.dining_set(f, "dining_chair")
    for _ in range(rng.count(0, 1 + 2 * is_roomy)):
        f.against_wall(f.pick(*_SEEN_BEYOND), gap_m=0.03, clear_m=0.6, wall=rng.pick(f.walls[1:]))
    for _ in range(rng.count(0, 2)):
        if picture := f.pick("picture"):
            f.against_wall(picture, 1.55 - picture.size_m[1] / 2, wall=f.walls[2])
    return [item for item in f.items if item.footprint.distance(shapely.Point(threshold_xz)) > 0.5]


def _light_beyond(room: Room, rng: Random) -> Light:
    x, z = np.mean(room.outline_xz_m, axis=0)
    warmth = rng.uniform(-0.08, 0.25)
    power = rng.uniform(0.15, 1.1) * np.array([1 + warmth, 1, 1 - warmth])
    return Light(position_m=(x, room.height_m - 0.45, z), extent_m=(0.4, 0.1, 0.4), power_rgb=power.tolist())
