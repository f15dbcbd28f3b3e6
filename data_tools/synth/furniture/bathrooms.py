"""Vanities, basins, toilets and baths, and what hangs on a bathroom's walls."""

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture import kitchens
from data_tools.synth.furniture.cabinetry import DOOR_STYLES, Unit
from data_tools.synth.furniture.family import Family
from data_tools.synth.furniture.kind import NO_OR_YES, Kind
from data_tools.synth.furniture.kitchens import Counter, WallUnits, units_across
from data_tools.synth.furniture.measures import between, measures
from data_tools.synth.furniture.plumbing import (
    INSET_DECK_M,
    INSET_DEPTH_M,
    INSET_RIM_M,
    OVAL,
    ROUNDED,
    SQUARE,
    hollow,
    inset_depth,
    ring,
    tap,
)
from data_tools.synth.parts import Parts

_BASIN_TAP_M = 0.135  # the usual height of one


def _vanity(p: Parts, rng: Choices, units: tuple[Unit, ...]) -> None:
    height, depth = between(rng, (0.8, 0.5), (0.9, 0.58))
    Counter(units, rng.pick(DOOR_STYLES), height, depth, rng.uniform(0.02, 0.04), cut_out_m=0.45).build(p, rng)


def vanity(p: Parts, rng: Choices) -> str:
    """With holes for one or two basins."""
    basin, drawers = Unit("sink", rng.uniform(0.58, 0.85)), Unit("drawers", rng.uniform(0.28, 0.42))
    layouts = ((basin,), (basin,), (basin, drawers), (drawers, basin, drawers), (basin, drawers, basin))
    _vanity(p, rng, rng.pick(layouts))
    return "vanity"


def washstand(p: Parts, rng: Choices) -> str:
    """A vanity for a basin that stands on top."""
    _vanity(p, rng, units_across(rng, rng.uniform(0.65, 1.4), ("drawers", "doors")))
    return "washstand"


def medicine_cabinet(p: Parts, rng: Choices) -> str:
    units = (Unit("doors", rng.uniform(0.38, 0.75)),)
    WallUnits(units, rng.pick(DOOR_STYLES), rng.uniform(0.5, 0.75), rng.uniform(0.1, 0.17), rng.chance(0.4)).build(
        p, rng
    )
    return "medicine_cabinet"


def _outline(rng: Choices, *exponents: float) -> float:
    """One of the exponents, which run from an oval's to a rectangle's."""
    drawn = rng.pick(exponents)
    name = "oval" if drawn < ROUNDED else "rectangular"
    wanted = rng.attribute("outline", name)
    return drawn if wanted == name else exponents[0 if wanted == "oval" else -1]


def inset_basin(p: Parts, rng: Choices) -> str:
    width, depth, shape = rng.uniform(0.47, 0.52), rng.uniform(0.42, 0.47), _outline(rng, OVAL, OVAL, ROUNDED, 8)
    lip = rng.uniform(0.008, 0.025)
    width, height, depth = measures(rng, width, INSET_DEPTH_M + lip + rng.uniform(0.1, 0.2), depth)
    bowl = (width - 2 * INSET_RIM_M - 0.03, depth - INSET_DECK_M - INSET_RIM_M - 0.03)
    bowl_z, worktop_y = (INSET_DECK_M - INSET_RIM_M) / 2, inset_depth(height)
    rim_y = worktop_y + min(lip, height / 10)
    underside = [ring(bowl[0] + 0.01, bowl[1] + 0.01, y, shape, bowl_z) for y in (0, worktop_y)]
    rim = [ring(width, depth, worktop_y, 16), ring(width - 0.01, depth - 0.01, rim_y, 12)]
    hollow(p, "porcelain", underside + rim, ring(*bowl, rim_y, shape, bowl_z), min(0.04, worktop_y / 4))
    tap(p, rng, (0, rim_y, 0.045 - depth / 2), height - rim_y, 0.13)
    return "inset_basin"


def vessel_basin(p: Parts, rng: Choices) -> str:
    width, depth, height = between(rng, (0.36, 0.3, 0.1), (0.52, 0.36, 0.15))
    shape, foot = _outline(rng, OVAL, OVAL, 8), rng.uniform(0.7, 0.95)
    tap_height = height + rng.uniform(0.12, 0.18)
    width, top, depth = measures(rng, width, tap_height, depth)
    height = min(height * top / tap_height, 0.2)
    levels = ((foot, 0), (0.97, height * 0.6), (1, height))
    outside = [ring(width * scale, depth * scale, y, shape) for scale, y in levels]
    hollow(p, "porcelain", outside, ring(width - 0.03, depth - 0.03, height, shape), 0.025)
    tap(p, rng, (0, 0, -depth / 2 - 0.015), top, 0.15)
    return "vessel_basin"


def _basin(p: Parts, rng: Choices, rim_y: float) -> tuple[float, float]:
    """A basin with a deck for its tap. Returns its width and depth."""
    width, depth, shape = rng.uniform(0.46, 0.66), rng.uniform(0.38, 0.5), _outline(rng, 2.6, ROUNDED, 10)
    width, depth = rng.length("width", width), rng.length("depth", depth)
    levels = ((0.6, 0.18), (0.9, 0.12), (1, 0.04), (1, 0))
    outside = [ring(width * scale, depth * scale, rim_y - drop, shape) for scale, drop in levels]
    hollow(p, "porcelain", outside, ring(width - 0.1, depth - 0.15, rim_y, shape, 0.035), rim_y - 0.11)
    p.box("porcelain", width * 0.85, (rim_y - 0.08, rim_y + 0.004), (-depth / 2, 0.095 - depth / 2), 0.01)
    tap(p, rng, (0, rim_y, 0.05 - depth / 2), rng.uniform(0.09, 0.17), 0.12)
    return width, depth


def _rim_height(rng: Choices, drawn_m: float, least_m: float = 0.4) -> float:
    """Of a basin whose height includes its tap's."""
    return max(rng.length("height", drawn_m + _BASIN_TAP_M) - _BASIN_TAP_M, least_m)


def pedestal_basin(p: Parts, rng: Choices) -> str:
    rim_y, shape, waist = rng.uniform(0.8, 0.88), rng.pick((OVAL, ROUNDED)), rng.uniform(0.14, 0.2)
    rim_y = _rim_height(rng, rim_y)
    _basin(p, rng, rim_y)
    levels = ((waist + 0.08, 0), (waist + 0.01, 0.1), (waist, min(0.45, rim_y * 0.57)), (waist + 0.05, rim_y - 0.16))
    p.loft("porcelain", np.array([ring(side, side, y, shape, -0.05) for side, y in levels]))
    return "standing_basin"


def wall_basin(p: Parts, rng: Choices) -> str:
    rim_y = _rim_height(rng, 0.4, least_m=0.18)
    _, depth = _basin(p, rng, rim_y)
    if rim_y > 0.26:  # there is room for its trap
        trap = [(0, rim_y - 0.16, 0), (0, 0.06, 0), (0, 0.02, -0.05), (0, 0.08, -0.1), (0, 0.08, -depth / 2)]
        p.tube("chrome", trap, 0.018, 6)
    return "wall_basin"


def console_basin(p: Parts, rng: Choices) -> str:
    width, depth = _basin(p, rng, 0.85)
    with p.both_sides():
        p.post("chrome", width * 0.36, depth * 0.28, 0.78, 0.015, sides=8)
    return "standing_basin"


def _pan(p: Parts, rng: Choices, length: float, foot_y: float = 0, skirted: bool = False) -> None:
    """A toilet's bowl, seat and lid, reaching `length` from the wall at z = 0."""
    width, bowl, rim_y, shape = rng.uniform(0.35, 0.39), rng.uniform(0.42, 0.48), rng.uniform(0.38, 0.42), 2.4
    length = rng.length("depth", length)
    bowl, width = min(bowl, length * 0.93), min(width, rng.length("width", width))
    if foot_y:  # no cistern stands above it
        rim_y = float(np.clip(rng.length("height", rim_y), 0.32, 0.48))
    z, stem = length - bowl / 2, 0.8 if skirted else 0.58
    outside = [
        ring(width * (stem + 0.06), length * 0.75, foot_y, 3, length * 0.48),
        ring(width * stem, length * 0.7, 0.19, 3, length * 0.48),
        ring(width * 0.92, bowl * 1.02, rim_y - 0.09, shape, z - 0.025),
        ring(width, bowl, rim_y, shape, z),
        ring(width + 0.01, bowl, rim_y + 0.02, shape, z),
    ]
    hollow(p, "porcelain", outside, ring(width - 0.12, bowl - 0.14, rim_y + 0.02, shape, z), rim_y - 0.14)
    p.box("porcelain", width * 0.75, (foot_y if skirted else rim_y - 0.12, rim_y), (0, length - bowl + 0.07), 0.02)
    with p.at(
        (0, rim_y + 0.024, length - bowl + 0.02), "x", -np.pi / 2 if rng.attribute("lid_up", rng.chance(0.4)) else 0
    ):
        levels = ((1, 0), (1, 0.014), (0.9, 0.024))
        p.loft(
            "porcelain", np.array([ring(width * s, (bowl - 0.02) * s, y, shape, bowl / 2 - 0.01) for s, y in levels])
        )


def _cistern(p: Parts, rng: Choices, width: float, y: tuple[float, float], shape: float) -> None:
    width, y = rng.length("width", width), (y[0], max(rng.length("height", y[1]), 0.66))
    levels = ((0.88, y[0]), (0.96, y[1] - 0.035), (1, y[1] - 0.033), (1, y[1] - 0.008), (0.95, y[1]))
    p.loft("porcelain", np.array([ring(width * scale, 0.2 * scale, level, shape, 0.1) for scale, level in levels]))
    if rng.chance(0.6):
        p.box("chrome", (0.04 - width / 2, 0.12 - width / 2), (y[1] - 0.09, y[1] - 0.075), (0.16, 0.21))
    else:
        p.lathe("chrome", [(0.025, y[1] - 0.002), (0.025, y[1] + 0.004)], (0, 0, 0.1), sides=8)


def close_coupled(p: Parts, rng: Choices) -> str:
    _pan(p, rng, rng.uniform(0.69, 0.76))
    _cistern(p, rng, rng.uniform(0.39, 0.51), (0.37, rng.uniform(0.72, 0.82)), rng.pick((5, 10)))
    return "toilet"


def one_piece(p: Parts, rng: Choices) -> str:
    _pan(p, rng, rng.uniform(0.68, 0.74), skirted=True)
    _cistern(p, rng, rng.uniform(0.37, 0.43), (0.28, rng.uniform(0.66, 0.78)), ROUNDED)
    return "toilet"


def wall_hung(p: Parts, rng: Choices) -> str:
    _pan(p, rng, rng.uniform(0.52, 0.58), foot_y=0.04, skirted=True)
    return "wall_toilet"


def low_level(p: Parts, rng: Choices) -> str:
    """Its cistern hangs above it, on a short pipe."""
    _pan(p, rng, rng.uniform(0.69, 0.74))
    _cistern(p, rng, rng.uniform(0.45, 0.52), (0.62, rng.uniform(0.92, 1.0)), 10)
    p.rod("chrome", (0, 0.36, 0.08), (0, 0.64, 0.08), 0.022)
    return "toilet"


def _bath_size(rng: Choices, length: float, width: float, height: float) -> tuple[float, float, float]:
    length, height, width = measures(rng, length, height, width)
    return length, width, height


def _bath_tap(p: Parts, rng: Choices, x: float, y: float) -> None:
    with p.at((x, y, 0), "y", np.pi / 2):
        tap(p, rng, (0, 0, 0), rng.uniform(0.08, 0.12), 0.14)


def alcove(p: Parts, rng: Choices) -> str:
    length, width, height = _bath_size(rng, *between(rng, (1.5, 0.7, 0.38), (1.75, 0.82, 0.58)))
    p.box("porcelain", length, (0, 0.04), width)
    levels = ((0.03, 0.02), (0.03, height - 0.05), (0, height - 0.04), (0, height - 0.008), (0.015, height))
    outside = [ring(length, width - inset, y, 200) for inset, y in levels]
    hollow(p, "porcelain", outside, ring(length - 0.17, width - 0.15, height, rng.uniform(3.5, 7)), 0.07)
    if rng.attribute("tap", rng.chance(0.5)):
        _bath_tap(p, rng, 0.045 - length / 2, height)
    return "bathtub"


def drop_in(p: Parts, rng: Choices) -> str:
    """Sunk in a tiled deck."""
    length, width, height = _bath_size(rng, *between(rng, (1.55, 0.85, 0.48), (1.85, 1.1, 0.58)))
    shape, deck = rng.pick((2.4, ROUNDED)), [ring(length, width, y, 200) for y in (0, height)]
    opening = [ring(length - 0.2, width - 0.18, y, shape) for y in (height, 0.05)]
    p.loft("tile", np.array(deck + opening))
    lip = [ring(length - 0.21, width - 0.19, y, shape) for y in (0.04, height)]
    lip += [ring(length - 0.13, width - 0.11, y, shape) for y in (height, height + 0.025)]
    hollow(p, "porcelain", lip, ring(length - 0.26, width - 0.24, height + 0.025, shape), 0.1)
    _bath_tap(p, rng, 0.04 - length / 2, height)
    return "bathtub"


def _tub(p: Parts, rng: Choices, base_y: float, roll: float) -> tuple[float, float]:
    """A bath that stands clear of the walls, with a rim `roll` wide. Returns its length and width."""
    length, width, height = _bath_size(rng, *between(rng, (1.5, 0.72, 0.55), (1.78, 0.84, 0.64)))
    shape = rng.pick((2.4, 3, 6))
    levels = ((0.76, base_y), (0.88, base_y + 0.1), (0.97, height - 0.05), (1, height - 0.02), (0.99, height))
    outside = [ring(length * scale, width * scale, y, shape) for scale, y in levels]
    hollow(p, "porcelain", outside, ring(length - 2 * roll, width - 2 * roll, height, shape), base_y + 0.07)
    return length, width


def freestanding(p: Parts, rng: Choices) -> str:
    _tub(p, rng, 0, rng.uniform(0.03, 0.05))
    return "freestanding_bathtub"


def clawfoot(p: Parts, rng: Choices) -> str:
    length, width = _tub(p, rng, 0.13, 0.055)
    with p.both_sides(), p.both_ends():
        p.rod("metal", (length * 0.27, 0.17, width * 0.22), (length * 0.3, 0, width * 0.32), 0.04, 0.55)
    return "freestanding_bathtub"


def shower_curtain(p: Parts, rng: Choices) -> str:
    width, height = rng.uniform(0.4, 1.6), rng.uniform(1.6, 1.85)
    xs = np.linspace(0, width, round(width / rng.uniform(0.025, 0.045)))
    folds = np.sin(np.cumsum(rng.uniform(0.8, 1.8, len(xs)))) * rng.uniform(0.018, 0.035)
    rings = [
        [(x, 0, z), (x, height, z / 2), (x, height, z / 2 + 0.004), (x, 0, z + 0.004)]
        for x, z in zip(xs, folds, strict=True)
    ]
    rng.attribute("rail", False)
    p.loft(rng.pick(("white", "drape")), np.array(rings))
    return "shower_curtain"


def shower_rail(p: Parts, rng: Choices) -> str:
    p.rod("chrome", (-0.75, 0, 0), (0.75, 0, 0), rng.uniform(0.011, 0.014))
    return "shower_rail"


def shower_head(p: Parts, rng: Choices) -> str:
    """With its riser and valve."""
    reach, radius = rng.uniform(0.15, 0.35), rng.uniform(0.04, 0.11)
    p.rod("chrome", (0, 0, 0), (0, 0, 0.04), 0.07, sides=12)
    p.tube("chrome", [(0, 0, 0.02), (0, 0.9, 0.02), (0, 0.97, 0.08), (0, 0.95, reach)], 0.01, sides=6)
    p.lathe("chrome", [(radius, 0.9), (0.015, 0.95)], (0, 0, reach), sides=10)
    return "shower_head"


def shower_wall(p: Parts, rng: Choices) -> str:
    p.box(rng.pick(("wall:tile", "wall:tile", "porcelain")), 1.5, 1.5, 0.008)
    return "backsplash:shower"


def shower_stall(p: Parts, rng: Choices) -> str:
    """A tray in a frame. Clear glass is left out, since what lies behind it shows."""
    width, depth, bar = *rng.uniform(0.78, (1.15, 0.9)), rng.uniform(0.008, 0.018)
    tray = [ring(width, depth, y, SQUARE) for y in (0, 0.1)]
    hollow(p, "porcelain", tray, ring(width - 0.1, depth - 0.1, 0.1, 10), 0.04)
    x, z = width / 2 - 0.03, depth / 2 - 0.03
    with p.both_sides():
        p.rod("metal", (x, 1.9, -z), (x, 1.9, z), bar, sides=4)
        with p.both_ends():
            p.post("metal", x, z, 1.9, bar)
    p.rod("metal", (-x, 1.9, z), (x, 1.9, z), bar, sides=4)
    p.post("metal", rng.uniform(-0.1, 0.1), z, 1.9, bar)
    return "shower_stall"


def towel_rail(p: Parts, rng: Choices) -> str:
    half, count = rng.uniform(0.22, 0.38), rng.count(1, 2)
    p.tube("chrome", [(-half, 0, 0), (-half, 0, 0.06), (half, 0, 0.06), (half, 0, 0)], 0.008, sides=6)
    span = (2 * half - 0.06) / count
    for left in 0.03 - half + span * np.arange(count):
        x = (left + 0.01, left + span * rng.uniform(0.7, 0.97))
        p.box("towel", x, (-rng.uniform(0.3, 0.65), 0.018), (0.035, 0.085), 0.02)
    return "towel_rail"


def toilet_roll(p: Parts, rng: Choices) -> str:
    p.tube("chrome", [(-0.075, 0, 0), (-0.075, 0, 0.07), (0.06, 0, 0.07)], 0.006, sides=4)
    p.rod("paper", (-0.05, 0, 0.07), (0.05, 0, 0.07), rng.uniform(0.04, 0.058), sides=12)
    return "toilet_roll"


def laundry_basket(p: Parts, rng: Choices) -> str:
    width, depth, height = between(rng, (0.36, 0.3, 0.26), (0.58, 0.4, 0.6))
    levels = ((0.82, 0), (1, height), (0.94, height), (0.8, 0.03))
    p.loft(rng.pick(("plastic", "wicker")), np.array([ring(width * s, depth * s, y, ROUNDED) for s, y in levels]))
    p.cushion("clothes", width * 0.85, (0.03, height + 0.03), depth * 0.85)
    return "laundry_basket"


FAMILIES = (
    Family("counter", vanity, 20),
    Family("counter", washstand, 5),
    Family("cabinet", medicine_cabinet, 5),
    *(Family("sink", build, 6) for build in (inset_basin, pedestal_basin)),
    *(Family("sink", build, 4) for build in (vessel_basin, wall_basin)),
    Family("sink", console_basin, 2, held_out=True),
    Family("toilet", close_coupled, 10),
    Family("toilet", one_piece, 5),
    Family("toilet", wall_hung, 3),
    Family("toilet", low_level, 2, held_out=True),
    Family("bathtub", alcove, 9),
    *(Family("bathtub", build, 4) for build in (drop_in, freestanding)),
    Family("bathtub", clawfoot, 2, held_out=True),
    Family("curtain", shower_curtain, 8),
    *(Family("clutter", build, 6) for build in (towel_rail, shower_wall)),
    Family("clutter", shower_rail),
    *(Family("clutter", build, 3) for build in (shower_head, shower_stall, toilet_roll, laundry_basket)),
)

_OUTLINE, _LID = {"outline": ("oval", "rectangular")}, {"lid_up": NO_OR_YES}
KINDS = (
    Kind(
        "sink",
        "inset",
        kitchens.single_bowl,
        {"bowls": (1, 2)},
        families=(kitchens.double_bowl, kitchens.bowl_and_a_half),
    ),
    Kind("sink", "basin", inset_basin, _OUTLINE),
    Kind("sink", "vessel", vessel_basin, _OUTLINE),
    Kind("sink", "pedestal", pedestal_basin, _OUTLINE, families=(console_basin,)),
    Kind("sink", "wall", wall_basin, _OUTLINE),
    Kind(
        "toilet",
        "standing",
        close_coupled,
        _LID | {"skirted": NO_OR_YES},
        families=(low_level,),
        variants={("skirted", True): one_piece},
    ),
    Kind("toilet", "wall", wall_hung, _LID),
    Kind("bathtub", "alcove", alcove, {"tap": NO_OR_YES}),
    Kind("bathtub", "drop_in", drop_in),
    Kind("bathtub", "freestanding", freestanding, {"feet": NO_OR_YES}, variants={("feet", True): clawfoot}),
)
