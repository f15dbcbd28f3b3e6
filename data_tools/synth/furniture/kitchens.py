"""Fitted units, kitchen sinks, and the things that stand on worktops.

A unit's role ends in its door style, as in "base_run:shaker", so that a room can choose units that match.
"""

from dataclasses import dataclass

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture import cabinetry
from data_tools.synth.furniture.cabinetry import DOOR_STYLES, FRONT_M, DoorStyle, Interval, Unit, UnitKind
from data_tools.synth.furniture.family import Family
from data_tools.synth.furniture.joinery import four_legs
from data_tools.synth.furniture.measures import measures
from data_tools.synth.furniture.plumbing import (
    INSET_DECK_M,
    INSET_DEPTH_M,
    INSET_RIM_M,
    SQUARE,
    hollow,
    inset_depth,
    ring,
    tap,
)
from data_tools.synth.parts import Parts

_OVERHANG_M = FRONT_M + cabinetry.HANDLE_M  # of a worktop beyond its carcass
_BASE_KINDS: tuple[UnitKind, ...] = ("drawer_over_doors", "drawer_over_doors", "drawer_over_doors", "drawers", "doors")


def cut_out_z(back: float, front: float) -> Interval:
    """Where the hole for a sink lies between a worktop's edges."""
    return max(back + 0.105, front - 0.525), front - 0.075


@dataclass(frozen=True)
class Counter:
    units: tuple[Unit, ...]
    style: DoorStyle
    height_m: float = 0.91
    depth_m: float = 0.63
    worktop_m: float = 0.035  # its thickness
    plinth_m: float = 0.1
    breakfast_bar_m: float = 0  # of the depth, how much is worktop that overhangs the back
    cut_out_m: float = 0.72  # the widest hole that a sink unit gets

    def build(self, p: Parts, rng: Choices) -> None:
        record_fronts(rng, self.style, self.units)
        rng.attribute("overhang", self.breakfast_bar_m > 0.1)
        back = _OVERHANG_M - self.depth_m
        top = (self.height_m - self.worktop_m, self.height_m)
        carcass_z = (back + self.breakfast_bar_m, 0.0)
        for unit, x in cabinetry.side_by_side(self.units):
            if unit.kind == "sink":
                self._around_cut_out(p, x, top, back)
            else:
                p.box("countertop", x, top, (back, _OVERHANG_M))
                is_bay = unit.kind == "bay"
                p.box("cabinet", x, (self.plinth_m, top[0]), (back, back + 0.02) if is_bay else carcass_z)
            if unit.kind != "bay":
                p.box("cabinet", x, (0, self.plinth_m), (carcass_z[0], -0.06))
                cabinetry.base_fronts(p, self.style, unit.kind, x, (self.plinth_m, top[0] - 0.005))

    def _around_cut_out(self, p: Parts, x: Interval, top: Interval, back: float) -> None:
        margin = max(0.05, (x[1] - x[0] - self.cut_out_m) / 2)
        hole_x, hole_z = (x[0] + margin, x[1] - margin), cut_out_z(back, _OVERHANG_M)
        well_y = self.height_m - INSET_DEPTH_M - 0.03
        carcass_z = (back + self.breakfast_bar_m, 0.0)
        p.box("cabinet", x, (self.plinth_m, well_y), carcass_z)
        for finish, y, z in (("cabinet", (well_y, top[0]), carcass_z), ("countertop", top, (back, _OVERHANG_M))):
            p.box(finish, (x[0], hole_x[0]), y, z)
            p.box(finish, (hole_x[1], x[1]), y, z)
            p.box(finish, hole_x, y, (z[0], hole_z[0]))
            p.box(finish, hole_x, y, (hole_z[1], z[1]))


@dataclass(frozen=True)
class WallUnits:
    units: tuple[Unit, ...]
    style: DoorStyle
    height_m: float
    depth_m: float = 0.3  # of the carcass
    cornice: bool = False

    def build(self, p: Parts, rng: Choices) -> None:
        rng.attribute("fronts", self.style)
        rng.attribute("doors", sum(cabinetry.door_count(unit.width_m) for unit in self.units))
        glazed = [unit.kind == "glazed" for unit in self.units]
        rng.attribute("glazed", "all" if all(glazed) else "some" if any(glazed) else "none")
        width, y = sum(unit.width_m for unit in self.units), (0.0, self.height_m - 0.05 * self.cornice)
        p.box("cabinet", width, (0, self.height_m), (-self.depth_m, 0))
        if self.cornice:
            p.box("cabinet", width, (y[1], self.height_m), (0, _OVERHANG_M))
        for unit, x in cabinetry.side_by_side(self.units):
            cabinetry.shadow_gap(p, x, y, self.style)
            cabinetry.doors(p, self.style, x, y, grip_y=0.12, glazed=unit.kind == "glazed")


def record_fronts(rng: Choices, style: DoorStyle, units: tuple[Unit, ...]) -> None:
    """A counter's drawers are those that most of its length has."""
    kinds = {"top": ("drawer_over_doors", "sink"), "all": ("drawers",), "none": ("doors",)}
    rng.attribute("drawers", max(kinds, key=lambda own: sum(unit.width_m for unit in units if unit.kind in kinds[own])))
    rng.attribute("fronts", style)


def units_across(rng: Choices, width_m: float, kinds: tuple[UnitKind, ...] = _BASE_KINDS) -> tuple[Unit, ...]:
    """Units of the usual widths, adjusted to fill `width_m`."""
    widths = [rng.pick((0.4, 0.45, 0.5, 0.6, 0.76, 0.8, 0.9))]
    while sum(widths) < width_m - 0.25:
        widths.append(rng.pick((0.3, 0.4, 0.45, 0.6, 0.76, 0.8, 0.9)))
    return tuple(Unit(rng.pick(kinds), width * width_m / sum(widths)) for width in widths)


def _run_length(rng: Choices, least_m: float, most_m: float) -> float:
    """Even in ratio, so that every length has a model that needs little stretching."""
    return float(np.exp(rng.uniform(np.log(least_m), np.log(most_m))))


def base_run(p: Parts, rng: Choices) -> str:
    counter = Counter(units_across(rng, _run_length(rng, 0.32, 3.8)), rng.pick(DOOR_STYLES))
    counter.build(p, rng)
    return f"base_run:{counter.style}"


def sink_run(p: Parts, rng: Choices) -> str:
    """With a hole for the sink, and often a bay for a dishwasher beside it."""
    width = _run_length(rng, 0.95, 3.9)
    wet = [Unit("sink", rng.pick((0.62, 0.8, 0.86, 0.9)))]
    if width > 1.8 and rng.chance(0.75):
        wet.append(Unit("bay", 0.6))
    spare = max(width - sum(unit.width_m for unit in wet), 0.3)
    before = spare * rng.uniform(0.35, 0.65) if spare > 0.8 else 0
    units = (*(units_across(rng, before) if before else ()), *wet, *units_across(rng, spare - before))
    counter = Counter(units, rng.pick(DOOR_STYLES))
    counter.build(p, rng)
    return f"sink_run:{counter.style}"


def island(p: Parts, rng: Choices) -> str:
    """Or a peninsula. Stools go at its back."""
    bar = rng.pick((0.03, rng.uniform(0.2, 0.35), rng.uniform(0.2, 0.35)))
    units = units_across(rng, rng.uniform(1.0, 2.5))
    if rng.chance(0.25):
        units = (
            *units_across(rng, rng.uniform(0.4, 0.8)),
            Unit("sink", 0.8),
            *units_across(rng, rng.uniform(0.4, 0.8)),
        )
    counter = Counter(units, rng.pick(DOOR_STYLES), depth_m=rng.uniform(0.62, 0.8) + bar, breakfast_bar_m=bar)
    counter.build(p, rng)
    return f"island:{counter.style}"


def butcher_block(p: Parts, rng: Choices) -> str:
    """An island on legs."""
    width, depth, style = rng.uniform(0.9, 1.7), rng.uniform(0.6, 0.8), rng.pick(DOOR_STYLES)
    four_legs(p, rng, "cabinet", width - 0.06, depth - 0.1, 0.86, 0.035)
    p.box("countertop", width, (0.85, 0.91), depth)
    p.box("cabinet", width - 0.08, (0.25, 0.85), depth - 0.1)
    record_fronts(rng, style, units := units_across(rng, width - 0.1))
    rng.attribute("overhang", False)
    with p.at((0, 0, depth / 2 - 0.05)):
        for unit, x in cabinetry.side_by_side(units):
            cabinetry.base_fronts(p, style, unit.kind, x, (0.26, 0.84))
    return f"island:{style}"


def wall_run(p: Parts, rng: Choices) -> str:
    return _wall_run(p, rng, ("doors",))


def glazed_run(p: Parts, rng: Choices) -> str:
    return _wall_run(p, rng, ("doors", "glazed"))


def display_run(p: Parts, rng: Choices) -> str:
    """Glazed throughout."""
    return _wall_run(p, rng, ("glazed",))


def _wall_run(p: Parts, rng: Choices, kinds: tuple[UnitKind, ...]) -> str:
    style = rng.pick(DOOR_STYLES)
    WallUnits(units_across(rng, _run_length(rng, 0.3, 3.6), kinds), style, 0.8, cornice=style == "raised").build(p, rng)
    return f"wall_run:{style}"


def bridge(p: Parts, rng: Choices) -> str:
    """A short cabinet above a stove or a refrigerator."""
    style, units = rng.pick(DOOR_STYLES), (Unit("doors", rng.uniform(0.64, 0.92)),)
    WallUnits(units, style, rng.uniform(0.3, 0.55), cornice=style == "raised").build(p, rng)
    return f"bridge:{style}"


def pantry(p: Parts, rng: Choices) -> str:
    style, half, split = rng.pick(DOOR_STYLES), rng.uniform(0.23, 0.45), rng.pick((0.87, 1.37, 1.45))
    x, height = (-half, half), rng.uniform(2.1, 2.25)
    p.box("cabinet", x, (0.1, height), (-0.58, 0))
    p.box("cabinet", x, (0, 0.1), (-0.58, -0.06))
    cabinetry.shadow_gap(p, x, (0.1, height), style)
    cabinetry.doors(p, style, x, (0.1, split), grip_y=split - 0.15)
    cabinetry.doors(p, style, x, (split, height), grip_y=split + 0.15)
    rng.attribute("fronts", style)
    rng.attribute("doors", cabinetry.door_count(2 * half))
    return f"pantry:{style}"


def single_bowl(p: Parts, rng: Choices) -> str:
    return _inset_sink(p, rng, rng.uniform(0.54, 0.76), (1,))


def double_bowl(p: Parts, rng: Choices) -> str:
    return _inset_sink(p, rng, rng.uniform(0.74, 0.84), (0.5, 0.5))


def bowl_and_a_half(p: Parts, rng: Choices) -> str:
    return _inset_sink(p, rng, rng.uniform(0.68, 0.8), (0.66, 0.34))


def _inset_sink(p: Parts, rng: Choices, width: float, bowl_shares: tuple[float, ...]) -> str:
    finish, depth = rng.pick(("steel", "steel", "porcelain")), rng.uniform(0.5, 0.54)
    width, height, depth = measures(rng, width, INSET_DEPTH_M + 0.006 + rng.uniform(0.18, 0.38), depth)
    if (count := rng.attribute("bowls", len(bowl_shares))) != len(bowl_shares):
        bowl_shares = (1 / count,) * count
    bowl_depth, bowl_z = depth - INSET_DECK_M - INSET_RIM_M - 0.02, (INSET_DECK_M - INSET_RIM_M) / 2
    left, worktop_y = -width / 2, inset_depth(height)
    rim_y = worktop_y + 0.006
    for span in width * np.array(bowl_shares):
        x, bowl = left + span / 2, span - 2 * INSET_RIM_M - 0.02
        underside = [ring(bowl + 0.01, bowl_depth + 0.01, y, 8, bowl_z, x) for y in (0, worktop_y)]
        rim = [ring(span + 0.002, depth, y, SQUARE, x=x) for y in (worktop_y, rim_y)]
        hollow(p, finish, underside + rim, ring(bowl, bowl_depth, rim_y, 8, bowl_z, x), 0.012)
        left += span
    tap(p, rng, (0, rim_y, 0.04 - depth / 2), height - rim_y, min(rng.uniform(0.17, 0.22), depth / 2))
    return "kitchen_sink"


def backsplash(p: Parts, rng: Choices) -> str:
    p.box(rng.pick(("tile", "tile", "countertop")), 1.5, 0.46, 0.008)
    return "backsplash"


def hood(p: Parts, rng: Choices) -> str:
    """A slim one, under a cabinet."""
    height = rng.uniform(0.12, 0.18)
    p.loft("appliance", np.array([_slice(0.76, 0.48, 0), _slice(0.76, 0.48, 0.04), _slice(0.76, 0.33, height)]))
    p.box("dark", 0.6, (-0.003, 0.01), (0.06, 0.42))
    return "hood"


def chimney_hood(p: Parts, rng: Choices) -> str:
    shoulder = rng.uniform(0.07, 0.3)
    levels = ((0.76, 0.5, 0), (0.76, 0.5, 0.05), (0.28, 0.26, shoulder), (0.28, 0.26, 0.85))
    p.loft("steel", np.array([_slice(*level) for level in levels]))
    return "chimney_hood"


def _slice(width: float, depth: float, y: float) -> list[tuple[float, float, float]]:
    """A level rectangle with its back at z = 0."""
    return [(-width / 2, y, 0), (width / 2, y, 0), (width / 2, y, depth), (-width / 2, y, depth)]


def kettle(p: Parts, rng: Choices) -> str:
    finish, radius, height = (
        rng.pick(("steel", "plastic", "appliance")),
        rng.uniform(0.07, 0.1),
        rng.uniform(0.14, 0.23),
    )
    p.lathe(finish, [(radius, 0), (radius, height * 0.4), (radius * 0.7, height), (0.01, height + 0.015)], sides=12)
    p.rod(finish, (radius * 0.7, height * 0.6, 0), (radius + 0.04, height, 0), 0.018, 0.6, sides=6)
    grip = [(-radius * 0.6, height - 0.01, 0), (-radius - 0.045, height * 0.85, 0), (0.01 - radius, height * 0.2, 0)]
    p.tube("dark", grip, 0.01, sides=4)
    return "kitchen_item"


def toaster(p: Parts, rng: Choices) -> str:
    width, height = rng.uniform(0.25, 0.34), rng.uniform(0.17, 0.2)
    p.box(rng.pick(("steel", "appliance")), width, (0, height), 0.17, 0.03)
    with p.both_ends():
        p.box("dark", width - 0.09, (height - 0.01, height + 0.001), (0.015, 0.045))
    return "kitchen_item"


def coffee_maker(p: Parts, rng: Choices) -> str:
    width, height = rng.uniform(0.17, 0.24), rng.uniform(0.28, 0.36)
    p.box("casing", width, (0, 0.03), 0.24)
    p.box("casing", width, (0, height), (-0.12, -0.03))
    p.box("casing", width, (height - 0.11, height), 0.24, 0.02)
    p.lathe("glass", [(0.06, 0.03), (0.072, 0.08), (0.05, height - 0.12)], (0, 0, 0.045), sides=10)
    return "kitchen_item"


def pot(p: Parts, rng: Choices) -> str:
    radius, height = rng.uniform(0.08, 0.13), rng.uniform(0.05, 0.17)
    profile = [(radius * 0.9, 0), (radius, height), (radius - 0.005, height), (radius * 0.85, 0.01)]
    p.lathe(rng.pick(("steel", "dark", "plastic")), profile, sides=14)
    p.rod("dark", (radius - 0.01, height - 0.015, 0), (radius + (0.15 if height < 0.11 else 0.04), height, 0), 0.01)
    return "pan"


def bottles(p: Parts, rng: Choices) -> str:
    for index in range(rng.count(1, 3)):
        radius, height = rng.uniform(0.022, 0.04), rng.uniform(0.12, 0.3)
        profile = [(radius, 0), (radius, height * rng.uniform(0.6, 0.8)), (0.012, height * 0.86), (0.012, height)]
        p.lathe(
            rng.pick((f"plastic:{index}", "white", "glass", "dark")),
            profile,
            (index * 0.08, 0, rng.uniform(0, 0.04)),
            sides=8,
        )
    return "bottles"


def jars(p: Parts, rng: Choices) -> str:
    finish, radius, height = rng.pick(("ceramic", "steel", "glass", "hard")), rng.uniform(0.04, 0.065), 0.22
    for index in range(rng.count(1, 3)):
        height *= rng.uniform(0.7, 0.95)
        at = (index * (2 * radius + 0.01), 0, 0)
        p.lathe(finish, [(radius, 0), (radius, height)], at, sides=10)
        p.lathe("hard:lid", [(radius, height), (radius * 0.9, height + 0.02)], at, sides=10)
    return "kitchen_item"


def utensils(p: Parts, rng: Choices) -> str:
    p.lathe(rng.pick(("ceramic", "steel")), [(0.055, 0), (0.06, 0.16)], sides=10)
    for x, z in rng.uniform(-0.07, 0.07, (rng.count(3, 7), 2)):
        p.rod(rng.pick(("wood", "dark")), (0, 0.05, 0), (x, rng.uniform(0.26, 0.34), z), 0.004, 3, sides=4)
    return "kitchen_item"


def fruit_bowl(p: Parts, rng: Choices) -> str:
    radius = rng.uniform(0.11, 0.16)
    p.lathe("hard", [(0.05, 0), (radius * 0.8, 0.03), (radius, 0.08), (radius * 0.8, 0.05)], sides=14)
    for x, z in rng.uniform(-radius / 2, radius / 2, (rng.count(2, 6), 2)):
        profile = [(0.015, 0), (0.036, 0.022), (0.036, 0.048), (0.015, 0.07)]
        p.lathe(f"plastic:{rng.count(0, 1)}", profile, (x, 0.045, z), sides=7)
    return "kitchen_item"


def dish_rack(p: Parts, rng: Choices) -> str:
    p.box(rng.pick(("plastic", "steel")), 0.4, (0, rng.uniform(0.04, 0.1)), 0.3)
    for x in np.linspace(-0.15, rng.uniform(0, 0.15), rng.count(3, 6)):
        p.rod("porcelain", (x, 0.13, 0), (x + 0.012, 0.133, 0), rng.uniform(0.08, 0.115), sides=12)
    return "kitchen_item"


def packets(p: Parts, rng: Choices) -> str:
    left = 0.0
    for index in range(rng.count(1, 3)):
        width, height, depth = rng.uniform((0.06, 0.08, 0.05), (0.2, 0.3, 0.12))
        p.box(rng.pick((f"art:{index}", "cardboard", "white")), (left, left + width), (0, height), depth)
        left += width + 0.004
    return "packets"


def paper_towels(p: Parts, rng: Choices) -> str:
    radius = rng.uniform(0.045, 0.065)
    p.lathe("paper", [(radius, 0.012), (radius, 0.28)], sides=10)
    p.lathe("metal", [(0.075, 0), (0.075, 0.012), (0.008, 0.012), (0.008, 0.32)], sides=10)
    return "kitchen_item"


def pedal_bin(p: Parts, rng: Choices) -> str:
    radius = rng.uniform(0.1, 0.18)
    height, finish = radius * rng.uniform(2.5, 3.8), rng.pick(("steel", "plastic", "appliance"))
    p.lathe(finish, [(radius * 0.85, 0), (radius, height), (radius * 0.6, height + 0.03)], sides=rng.pick((4, 14)))
    return "bin"


FAMILIES = (
    Family("counter", base_run, 66),
    Family("counter", sink_run, 54),
    Family("counter", island, 21),
    Family("counter", butcher_block, 4, held_out=True),
    Family("cabinet", wall_run, 66),
    Family("cabinet", glazed_run, 12),
    Family("cabinet", bridge, 18),
    Family("cabinet", pantry, 12),
    Family("cabinet", display_run, 6, held_out=True),
    Family("sink", single_bowl, 6),
    Family("sink", double_bowl, 6),
    Family("sink", bowl_and_a_half, 2, held_out=True),
    *(Family("clutter", build, 5) for build in (backsplash, pot, bottles, jars, packets, pedal_bin)),
    *(Family("clutter", build, 2) for build in (hood, chimney_hood, kettle, toaster, coffee_maker)),
    *(Family("clutter", build, 2) for build in (utensils, fruit_bowl, dish_rack, paper_towels)),
)
