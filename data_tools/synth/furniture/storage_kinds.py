"""Nightstands, dressers, wardrobes and cabinets, built to measure."""

from itertools import pairwise

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture import bathrooms, cabinetry, kitchens, props, storage
from data_tools.synth.furniture.cabinetry import DOOR_STYLES, FRONT_M, HANDLE_M, DoorStyle, Interval
from data_tools.synth.furniture.casework import GRIP_M, CaseStyle, Column, Front, Handle, casework, stack_of
from data_tools.synth.furniture.kind import NO_OR_YES, YES_OR_NO, Kind
from data_tools.synth.furniture.measures import Pitch, count_along, measures
from data_tools.synth.parts import Parts

_DOOR, _SLIDING_DOOR, _COLUMN = Pitch(0.18, 0.46, 0.8), Pitch(0.35, 0.85, 1.4), Pitch(0.2, 0.65, 1.3)
_DRAWER, _FILE_DRAWER = Pitch(0.08, 0.22, 0.6), Pitch(0.12, 0.33, 0.6)
_LEG_M, _OVERHANG_M, _PLINTH_M = 0.12, 0.008, 0.1
_COMPARTMENTS: dict[str, Column] = {"none": (), "open": (("niche", 2),), "door": (("door", 2.5),)}


def nightstand(p: Parts, rng: Choices) -> None:
    size = measures(rng, 0.5, 0.6, 0.42)
    below = _COMPARTMENTS[rng.attribute("compartment", "none")]
    rows = rng.attribute("drawers", 1) if below else count_along(rng, "drawers", size[1], Pitch(0.08, 0.27, 0.6))
    _case(p, rng, size, [below + stack_of("drawer", rows)], "wood")


def bedside_table(p: Parts, rng: Choices) -> None:
    width, height, depth = size = measures(rng, 0.5, 0.6, 0.42)
    leg = height - min(0.2, height * 0.4)
    _case(p, rng, size, [stack_of("drawer", 1)], "wood", leg_m=leg)
    if rng.attribute("shelf", False):
        p.box("wood", width - 0.075, (leg * 0.3, leg * 0.3 + 0.02), (0.03, depth - 0.05))


def dresser(p: Parts, rng: Choices) -> None:
    width, height, _ = size = measures(rng, 1.2, 0.85, 0.48)
    column = stack_of("drawer", count_along(rng, "drawers", height, _DRAWER))
    _case(p, rng, size, [column] * count_along(rng, "columns", width, _COLUMN), "wood")


def hinged_wardrobe(p: Parts, rng: Choices) -> None:
    _wardrobe(p, rng, _DOOR, stack_of("drawer", rng.attribute("drawers", 0)), "bar")


def sliding_wardrobe(p: Parts, rng: Choices) -> None:
    _wardrobe(p, rng, _SLIDING_DOOR, (), "none")


def cupboard(p: Parts, rng: Choices) -> None:
    """With one drawer over each door, or with three between the doors."""
    width, height, _ = size = measures(rng, 0.9, 0.85, 0.45)
    rows = rng.attribute("drawers", 0)
    door: Column = (("door", max(2, height / 0.2 - 1)), *stack_of("drawer", rows == 1))
    columns = [door] * count_along(rng, "doors", width - (rows > 1) * min(_DOOR.usual_m, width / 2), _DOOR)
    if rows > 1:
        columns.insert((len(columns) + 1) // 2, stack_of("drawer", rows))
    _case(p, rng, size, columns, "cabinet", "bar")


def media_unit(p: Parts, rng: Choices) -> None:
    size = measures(rng, 1.5, 0.55, 0.45)
    count, has_niche = count_along(rng, "columns", size[0], Pitch(0.2, 0.5, 1)), rng.attribute("niche", True)
    columns = [stack_of("door", 1)] * count
    if has_niche and count > 2:
        columns[1:-1] = [stack_of("niche", 2)] * (count - 2)
    elif has_niche:
        columns = [(("drawer", 1), ("niche", 1))] * count
    _case(p, rng, size, columns, "wood", "bar")


def filing_cabinet(p: Parts, rng: Choices) -> None:
    width, height, _ = size = measures(rng, 0.45, 1.05, 0.6)
    column = stack_of("drawer", count_along(rng, "drawers", height, _FILE_DRAWER))
    _case(p, rng, size, [column] * max(1, round(width / 0.8)), "cabinet", "bar")


def display_cabinet(p: Parts, rng: Choices) -> None:
    """Glazed doors, alone or above drawers and solid doors."""
    size = measures(rng, 0.95, 1.8, 0.42)
    below: Column = (("door", 3), ("drawer", 0.8)) if rng.attribute("drawers", int(size[1] > 1.5)) else ()
    _case(p, rng, size, [(*below, ("glazed", 5))] * count_along(rng, "doors", size[0], _DOOR), "wood")


def pantry(p: Parts, rng: Choices) -> None:
    width, height, depth = measures(rng, 0.6, 2.15, 0.63)
    back, plinth = FRONT_M + HANDLE_M - depth, min(_PLINTH_M, height / 5)
    p.box("cabinet", width, (plinth, height), (back, 0))
    p.box("cabinet", width, (0, plinth), (back, max(-0.06, back / 2)))
    style, count = rng.attribute("fronts", DOOR_STYLES[0]), count_along(rng, "doors", width, _DOOR)
    split = height * 0.63 if height > 1.3 else height
    _row_of_doors(p, style, count, width, (plinth, split), grip_y=max(split - 0.15, (plinth + split) / 2))
    if split < height:
        _row_of_doors(p, style, count, width, (split, height), grip_y=split + 0.15)


def wall_cabinet(p: Parts, rng: Choices) -> None:
    width, height, depth = measures(rng, 1.4, 0.75, 0.35)
    p.box("cabinet", width, (0, height), (FRONT_M + HANDLE_M - depth, 0))
    style, count = rng.attribute("fronts", DOOR_STYLES[0]), count_along(rng, "doors", width, _DOOR)
    some = range(count // 4, count // 4 + max(1, count // 2))
    glazed = {"none": range(0), "some": some, "all": range(count)}[rng.attribute("glazed", "none")]
    _row_of_doors(p, style, count, width, (0, height), min(0.13, height / 2), glazed)


def _row_of_doors(
    p: Parts, style: DoorStyle, count: int, width: float, y: Interval, grip_y: float, glazed: range = range(0)
) -> None:
    cabinetry.shadow_gap(p, (-width / 2, width / 2), y, style)
    for index, x in enumerate(pairwise(np.linspace(-width / 2, width / 2, count + 1).tolist())):
        cabinetry.door(p, style, x, y, grip_y, grip_left=index % 2 == 1, glazed=index in glazed)


def _wardrobe(p: Parts, rng: Choices, pitch: Pitch, below: Column, handle: Handle) -> None:
    size = measures(rng, 1.5, 2.05, 0.6)
    fronts: list[Front] = ["door"] * count_along(rng, "doors", size[0], pitch)
    if rng.attribute("mirror", False):
        fronts[len(fronts) // 2] = "mirrored"
    _case(p, rng, size, [(*below, (front, 7)) for front in fronts], "wood", handle)


def _case(
    p: Parts,
    rng: Choices,
    size: tuple[float, float, float],
    columns: list[Column],
    finish: str,
    handle: Handle = "knob",
    leg_m: float = 0,
) -> None:
    width, height, depth = size
    if rng.attribute("base", "plinth") == "legs":
        leg_m = min(_LEG_M, height / 4)
    handle, is_framed = rng.attribute("handles", handle), rng.attribute("fronts", "slab") == "shaker"
    style = CaseStyle(finish, finish, handle, "metal", is_framed, leg_m, _OVERHANG_M)
    casework(p, style, width, height, depth + (GRIP_M - _OVERHANG_M) * (handle == "none"), columns)


_BASE, _HANDLES = {"base": ("plinth", "legs")}, {"handles": ("knob", "bar", "none")}
_FRONTS, _FITTED_FRONTS = {"fronts": DOOR_STYLES[:2]}, {"fronts": DOOR_STYLES}
_DOORS, _MIRROR = {"doors": (1, 2, 3, 4, 5, 6)}, {"mirror": NO_OR_YES}
_NIGHTSTAND = {"drawers": (1, 2, 3), "compartment": (*_COMPARTMENTS,)} | _BASE | _HANDLES
_DRESSER = {"drawers": (2, 3, 4, 5, 6), "columns": (1, 2, 3)} | _BASE | _HANDLES
_HINGED = _DOORS | {"drawers": (0, 1, 2)} | _MIRROR | _FRONTS
_SLIDING = {"doors": (2, 3, 4)} | _MIRROR | _FRONTS
_CUPBOARD = _DOORS | {"drawers": (0, 1, 3)} | _BASE | _FRONTS
_MEDIA = {"columns": (2, 3, 4), "niche": YES_OR_NO} | _BASE
_DISPLAY = {"doors": (1, 2, 3, 4), "drawers": (0, 1)} | _BASE
_WALL = _FITTED_FRONTS | {"doors": (*range(1, 11),), "glazed": ("none", "some", "all")}
_BEDSIDE_CHESTS = (storage.bedside_chest, storage.bedside_cupboard, props.nightstand)
_WALL_RUNS = (kitchens.wall_run, kitchens.glazed_run, kitchens.display_run, kitchens.bridge)
KINDS = (
    Kind("nightstand", "chest", nightstand, _NIGHTSTAND, families=_BEDSIDE_CHESTS),
    Kind("nightstand", "table", bedside_table, {"shelf": NO_OR_YES} | _HANDLES, families=(storage.bedside_on_legs,)),
    Kind("dresser", "chest", dresser, _DRESSER, families=(storage.wide_chest, storage.tall_chest, storage.chifforobe)),
    Kind("wardrobe", "hinged", hinged_wardrobe, _HINGED, families=(storage.hinged, storage.armoire)),
    Kind("wardrobe", "sliding", sliding_wardrobe, _SLIDING, families=(storage.sliding,)),
    Kind("cabinet", "cupboard", cupboard, _CUPBOARD, families=(storage.sideboard, storage.office_cupboard)),
    Kind("cabinet", "media", media_unit, _MEDIA, families=(storage.media_unit,)),
    Kind("cabinet", "filing", filing_cabinet, {"drawers": (2, 3, 4, 5)}, families=(storage.filing,)),
    Kind("cabinet", "display", display_cabinet, _DISPLAY, families=(storage.china, storage.vitrine)),
    Kind("cabinet", "pantry", pantry, _FITTED_FRONTS | {"doors": (1, 2, 3, 4)}, families=(kitchens.pantry,)),
    Kind("cabinet", "wall", wall_cabinet, _WALL, families=(*_WALL_RUNS, bathrooms.medicine_cabinet)),
)
