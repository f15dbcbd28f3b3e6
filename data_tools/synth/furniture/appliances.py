"""Refrigerators, stoves, washers and microwaves. Each body ends at z = 0, and its doors stand in front of that."""

from dataclasses import dataclass
from itertools import product
from typing import Literal

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture.cabinetry import Interval, shadow_gap
from data_tools.synth.furniture.family import Family
from data_tools.synth.furniture.kind import NO_OR_YES, YES_OR_NO, Kind
from data_tools.synth.furniture.measures import between, measures
from data_tools.synth.parts import Parts

_DOOR_M = 0.06  # the thickness of a refrigerator's door
_HOB_Y = 0.91

type Hob = Literal["gas", "coil", "glass"]


def _door(p: Parts, x: Interval, y: Interval, thickness: float, radius: float = 0.008) -> None:
    p.box("appliance", (x[0] + 0.004, x[1] - 0.004), (y[0] + 0.006, y[1] - 0.006), (0, thickness), radius)


def _grab_bar(p: Parts, finish: str, start: tuple[float, float], end: tuple[float, float], z: float) -> None:
    """A handle between two points (x, y) of the surface at `z`."""
    a, b = np.array([*start, z - 0.005]), np.array([*end, z - 0.005])
    step, out = (b - a) * 0.08, np.array([0, 0, 0.04])
    p.tube(finish, [a, a + step + out, b - step + out, b], 0.01, sides=4)


def _disc(p: Parts, finish: str, x: float, y: float, z: Interval, radius: float, sides: int = 8) -> None:
    p.rod(finish, (x, y, z[0]), (x, y, z[1]), radius, 0.9, sides)


def _knobs(p: Parts, finish: str, xs: np.ndarray, y: float, z: float) -> None:
    for x in xs:
        _disc(p, finish, x, y, (z - 0.002, z + 0.025), 0.019)


@dataclass(frozen=True)
class Refrigerator:
    width_m: float
    height_m: float
    depth_m: float
    split_share: float | None = None  # how far up the upper doors meet the lower
    paired_doors: bool = False
    dispenser: bool = False
    corner_radius_m: float = 0.012

    def build(self, p: Parts, rng: Choices) -> None:
        half, height, handles = self.width_m / 2, self.height_m, rng.pick(("appliance", "steel", "metal"))
        x, split = (-half, half), height * self.split_share if self.split_share else 0.06
        p.box("appliance", x, (0, height), (_DOOR_M + 0.04 - self.depth_m, 0))
        shadow_gap(p, x, (0, height))
        grip = (max(split + 0.05, height * 0.42), min(height - 0.08, max(split + 0.4, height * 0.82)))
        seam = -half * 0.15 * (not self.split_share)
        for leaf in ((-half, seam), (seam, half)) if self.paired_doors else (x,):
            _door(p, leaf, (split, height), _DOOR_M, self.corner_radius_m)
        for grip_x in (seam - 0.045, seam + 0.045) if self.paired_doors else (0.06 - half,):
            _grab_bar(p, handles, (grip_x, grip[0]), (grip_x, grip[1]), _DOOR_M)
        if self.split_share:
            _door(p, x, (0.06, split), _DOOR_M, self.corner_radius_m)
            end = (half - 0.08, split - 0.08) if self.paired_doors else (0.06 - half, max(split - 0.5, 0.09))
            _grab_bar(p, handles, (0.06 - half, split - 0.08), end, _DOOR_M)
        if rng.attribute("dispenser", self.dispenser):
            low = min(1.0, height * 0.6)
            p.box("dark", (0.08 - half, seam - 0.1), (low, low * 1.35), (0, _DOOR_M + 0.003))
        for index in range(rng.pick((0, 0, rng.count(3, 14)))):  # magnets and notes
            left, low = rng.uniform(0.1 - half, half - 0.2), height * rng.uniform(0.5, 0.86)
            across, up = rng.uniform(0.04, 0.17), rng.uniform(0.03, 0.12) * height
            finish = rng.pick(("paper", f"art:{index % 3}", f"plastic:{index % 2}"))
            p.box(finish, (left, left + across), (low, low + up), (_DOOR_M - 0.01, _DOOR_M + 0.001 + index * 0.0003))


def top_freezer(p: Parts, rng: Choices) -> str:
    width, height, depth = measures(rng, *between(rng, (0.6, 1.5, 0.66), (0.82, 1.78, 0.8)))
    Refrigerator(width, height, depth, rng.uniform(0.64, 0.72)).build(p, rng)
    return "refrigerator"


def bottom_freezer(p: Parts, rng: Choices) -> str:
    width, height, depth = measures(rng, *between(rng, (0.55, 1.7, 0.62), (0.76, 1.98, 0.72)))
    Refrigerator(width, height, depth, rng.uniform(0.35, 0.44)).build(p, rng)
    return "refrigerator"


def side_by_side(p: Parts, rng: Choices) -> str:
    width, height, depth = measures(rng, *between(rng, (0.82, 1.68, 0.7), (0.93, 1.8, 0.82)))
    Refrigerator(width, height, depth, paired_doors=True, dispenser=rng.chance(0.75)).build(p, rng)
    return "refrigerator"


def french_door(p: Parts, rng: Choices) -> str:
    width, height, depth = measures(rng, *between(rng, (0.78, 1.72, 0.7), (0.93, 1.82, 0.82)))
    Refrigerator(width, height, depth, rng.uniform(0.35, 0.42), True, rng.chance(0.5)).build(p, rng)
    return "refrigerator"


def under_counter(p: Parts, rng: Choices) -> str:
    width, height, depth = measures(rng, *between(rng, (0.48, 0.82, 0.54), (0.6, 0.88, 0.62)))
    Refrigerator(width, height, depth).build(p, rng)
    return "small_refrigerator"


def retro(p: Parts, rng: Choices) -> str:
    width, height, depth = measures(rng, *between(rng, (0.58, 1.4, 0.64), (0.7, 1.7, 0.74)))
    Refrigerator(width, height, depth, corner_radius_m=0.03).build(p, rng)
    return "refrigerator"


@dataclass(frozen=True)
class Stove:
    width_m: float
    hob: Hob
    backguard_m: float  # how far the panel at the back rises above the hob
    ovens: int = 1
    depth_m: float = 0.62  # of the body
    hob_y: float = _HOB_Y

    def build(self, p: Parts, rng: Choices) -> None:
        rng.attribute("hob", self.hob)
        rng.attribute("backguard", self.backguard_m > 0.12)
        rng.attribute("ovens", self.ovens)
        half, back, hob_y = self.width_m / 2, -self.depth_m, self.hob_y
        knobs_behind = self.backguard_m > 0.12 and self.hob != "gas"
        p.box("appliance", self.width_m, (0, hob_y - 0.01), (back, 0))
        shadow_gap(p, (-half, half), (0, hob_y - 0.02))
        drawer_y, fascia_y = rng.uniform(0.17, 0.26), hob_y - (0.05 if knobs_behind else 0.12)
        _door(p, (-half, half), (fascia_y, hob_y), 0.03, 0)
        margin, handles = rng.uniform(0.03, 0.14) / self.ovens, rng.pick(("steel", "appliance", "dark"))
        for left in np.linspace(-half, half, self.ovens, endpoint=False):
            right = left + self.width_m / self.ovens
            _door(p, (left, right), (0.04, drawer_y), 0.03, 0)
            _door(p, (left, right), (drawer_y, fascia_y), 0.03)
            p.box(
                "black_glass",
                (left + margin, right - margin),
                (drawer_y + margin, fascia_y - 0.08 - margin),
                (0, 0.033),
            )
            _grab_bar(p, handles, (left + 0.04, fascia_y - 0.05), (right - 0.04, fascia_y - 0.05), 0.03)
        if self.backguard_m:
            p.box("appliance", self.width_m, (hob_y - 0.03, hob_y + self.backguard_m), (back, back + 0.07), 0.012)
        if self.backguard_m > 0.12:
            panel_y = hob_y + self.backguard_m * 0.6
            p.box("dark", half * 0.7, (panel_y - 0.03, panel_y + 0.03), (back + 0.01, back + 0.073))
        knob_finish = rng.pick(("dark", "steel"))
        if knobs_behind:
            _knobs(p, knob_finish, half * np.array([-0.82, -0.57, 0.57, 0.82]), panel_y, back + 0.07)
        else:
            _knobs(p, knob_finish, np.linspace(0.08 - half, half - 0.08, rng.count(4, 6)), fascia_y + 0.06, 0.03)
        self._burners(p, "black_glass" if self.hob == "glass" or rng.chance(0.3) else "appliance")

    def _burners(self, p: Parts, top_finish: str) -> None:
        hob_y, scale = self.hob_y, min(1, self.width_m / 0.5, self.depth_m / 0.56)
        p.box(top_finish, self.width_m - 0.01, (hob_y - 0.012, hob_y), (0.005 - self.depth_m, 0.02))
        columns = 3 if self.width_m > 0.85 else 2
        xs = ((np.arange(columns) + 0.5) / columns - 0.5) * self.width_m
        for index, (x, z) in enumerate(product(xs, np.array((-0.13, -0.4)) * self.depth_m / Stove.depth_m)):
            radius = 0.095 if index % 3 == 0 else 0.075
            with p.at((x, hob_y, z)), p.scaled(x=scale, z=scale):
                p.lathe("metal", [(radius + 0.012, -0.002), (radius + 0.012, 0.001)], sides=12)
                size, rise = {"gas": (0.04, 0.015), "coil": (radius, 0.012), "glass": (radius + 0.005, 0.002)}[self.hob]
                p.lathe("dark", [(size, 0), (size, rise)], sides=12)
                with p.around(4):
                    if self.hob == "gas":
                        p.box("dark", 0.012, (0.015, 0.03), (0.02, 0.115))
                        p.box("dark", 0.23, (0, 0.025), (0.105, 0.117))


def made_to_measure_range(p: Parts, rng: Choices) -> None:
    width, height, depth = measures(rng, 0.76, 0.94, 0.69)
    hob: Hob = rng.attribute("hob", "gas")
    backguard_m = float(np.clip(height - _HOB_Y, 0.13, 0.3)) if rng.attribute("backguard", height > 1.02) else 0
    hob_y = height - max(backguard_m, 0.03 * (hob == "gas"))
    Stove(width, hob, backguard_m, rng.attribute("ovens", 1 + (width > 0.95)), depth - 0.075, hob_y).build(p, rng)


def gas_range(p: Parts, rng: Choices) -> str:
    Stove(rng.pick((0.6, 0.76, 0.76, 0.9)), "gas", rng.pick((0, 0.05, rng.uniform(0.15, 0.28)))).build(p, rng)
    return "stove"


def coil_range(p: Parts, rng: Choices) -> str:
    Stove(rng.pick((0.52, 0.61, 0.76, 0.76)), "coil", rng.uniform(0.16, 0.28)).build(p, rng)
    return "stove"


def glass_top_range(p: Parts, rng: Choices) -> str:
    Stove(rng.pick((0.6, 0.76, 0.76)), "glass", rng.pick((0, rng.uniform(0.16, 0.28)))).build(p, rng)
    return "stove"


def range_cooker(p: Parts, rng: Choices) -> str:
    Stove(rng.uniform(0.9, 1.15), "gas", rng.pick((0, 0.06)), ovens=2).build(p, rng)
    return "stove"


def dishwasher(p: Parts, rng: Choices) -> str:
    width, height, depth = measures(rng, 0.6, 0.86, 0.625)
    half, back = width / 2, 0.075 - depth
    x, fascia_y = (-half, half), height - 0.86 + rng.uniform(0.72, 0.78)
    p.box("appliance", x, (0.1, height), (back, 0))
    p.box("dark", x, (0, 0.1), (back, -0.04))
    _door(p, x, (0.1, fascia_y), 0.03)
    p.box(rng.pick(("appliance", "dark")), width - 0.008, (fascia_y, height), (0, 0.03))
    if rng.attribute("handle", rng.chance(0.6)):
        _grab_bar(
            p, rng.pick(("steel", "appliance")), (0.05 - half, fascia_y + 0.02), (half - 0.05, fascia_y + 0.02), 0.03
        )
    else:
        p.box("dark", 0.2, (fascia_y - 0.02, fascia_y + 0.02), (0, 0.034))
        _knobs(p, "metal", np.array([half - 0.09]), (fascia_y + height) / 2, 0.03)
    return "dishwasher"


def front_loader(p: Parts, rng: Choices) -> str:
    scale = rng.random()
    drawn_depth = rng.uniform(0.55, 0.62) + 0.12 * scale
    width, height, depth = measures(rng, 0.596 + 0.09 * scale, 0.85 + 0.14 * scale, drawn_depth)
    half = width / 2
    p.box("appliance", width, (0, height), (-depth, 0), 0.015)
    porthole, centre_y = min(half, height * 0.36) * rng.uniform(0.68, 0.82), height * 0.52
    _disc(p, rng.pick(("steel", "appliance", "dark")), 0, centre_y, (-0.005, 0.04), porthole, 20)
    _disc(p, "black_glass", 0, centre_y, (0, 0.046), porthole * 0.72, 20)
    p.box("dark", 2 * half - 0.02, (height - 0.135, height - 0.13), (-0.01, 0.001))
    p.box("dark", (half * 0.3, half * 0.85), (height - 0.1, height - 0.04), (-0.01, 0.003))
    _disc(p, "steel", 0, height - 0.07, (-0.005, 0.025), 0.036, 10)
    return "laundry"


def top_loader(p: Parts, rng: Choices) -> str:
    width, deck, depth = _console_cabinet(p, rng)
    p.box("dark", width - 0.13, (deck - 0.01, deck + 0.001), (0.17 - depth, -0.035))
    p.box(
        rng.pick(("appliance", "appliance", "glass")),
        width - 0.145,
        (deck - 0.01, deck + 0.01),
        (0.178 - depth, -0.043),
    )
    return "laundry"


def dryer(p: Parts, rng: Choices) -> str:
    width, deck, _ = _console_cabinet(p, rng)
    door, y = width * rng.uniform(0.65, 0.8), (rng.uniform(0.28, 0.38) * deck / 0.91, deck - 0.11)
    p.box("dark", door + 0.012, (y[0] - 0.006, y[1] + 0.006), (-0.01, 0.001))
    p.box("appliance", door, y, (-0.01, 0.018))
    p.box(
        "dark", (door / 2 - 0.06, door / 2 - 0.035), (y[1] - 0.28 * deck / 0.91, y[1] - 0.14 * deck / 0.91), (0, 0.02)
    )
    return "laundry"


def slim_top_loader(p: Parts, rng: Choices) -> str:
    """Its controls lie flat behind the lid."""
    width = rng.uniform(0.43, 0.5)
    p.box("appliance", width, (0, 0.88), (-0.6, 0), 0.02)
    p.box("appliance", width - 0.04, (0.87, 0.895), (-0.44, -0.01), 0.01)
    p.box("dark", width - 0.08, (0.87, 0.9), (-0.57, -0.47))
    return "laundry"


def _console_cabinet(p: Parts, rng: Choices) -> tuple[float, float, float]:
    """A laundry machine with its controls on a panel at the back. Returns its width, deck height and depth."""
    width, depth, drawn_top = between(rng, (0.64, 0.63, 1.05), (0.74, 0.72, 1.12))
    width, top, depth = measures(rng, width, drawn_top, depth)
    deck, panel_z = 0.91 + top - drawn_top, (0.02 - depth, 0.123 - depth)
    p.box("appliance", width, (0, deck), (-depth, 0), 0.02)
    p.box("appliance", width, (deck - 0.03, top), (-depth, 0.12 - depth), 0.02)
    p.box(rng.pick(("steel", "dark", "appliance")), width - 0.06, (deck + 0.04, top - 0.025), panel_z)
    reach = min(0.22, width / 2 - 0.07)
    _knobs(p, "metal", np.linspace(-reach, reach, rng.count(2, 4)), (deck + 0.02 + top) / 2, panel_z[1])
    return width, deck, depth


def _microwave(p: Parts, rng: Choices, size_m: np.ndarray, keypad: bool = True) -> None:
    width, height, depth = measures(rng, *size_m)
    half = width / 2
    keypad = rng.attribute("keypad", keypad)
    seam, margin = half - 0.13 * keypad, rng.uniform(0.025, 0.06)
    p.box("appliance", 2 * half, (0, height), (0.02 - depth, 0), 0.006)
    _door(p, (-half, seam), (0, height), 0.02, 0)
    p.box("black_glass", (margin - half, seam - margin - 0.02), (margin, height - margin - 0.01), (0, 0.022))
    if rng.attribute("handle", rng.chance(0.6)):
        p.box("steel", (seam - 0.035, seam - 0.017), (0.04, height - 0.04), (0, 0.045))
    if keypad:
        p.box(rng.pick(("dark", "appliance")), (seam, half - 0.004), (0.006, height - 0.006), (0, 0.02))
        p.box("dark", (seam + 0.02, half - 0.02), (height - 0.065, height - 0.03), (0, 0.022))
        for x, y in product(seam + 0.022 + 0.031 * np.arange(3), np.linspace(0.05, height - 0.11, 4)):
            p.box("metal", (x, x + 0.022), (y, y + 0.016), (0, 0.022))


def countertop(p: Parts, rng: Choices) -> str:
    _microwave(p, rng, np.array([0.45, 0.26, 0.32]) * rng.uniform(1, 1.3) * rng.uniform(0.98, 1.04, 3))
    return "microwave"


def over_the_range(p: Parts, rng: Choices) -> str:
    size = between(rng, (0.75, 0.39, 0.37), (0.765, 0.43, 0.41))
    _microwave(p, rng, size)
    p.box("dark", size[0] - 0.04, (size[1] - 0.025, size[1] - 0.012), (0, 0.023))
    return "range_microwave"


def touch_door(p: Parts, rng: Choices) -> str:
    _microwave(p, rng, between(rng, (0.46, 0.27, 0.33), (0.58, 0.34, 0.42)), keypad=False)
    return "microwave"


FAMILIES = (
    Family("refrigerator", top_freezer, 8),
    *(Family("refrigerator", build, 4) for build in (bottom_freezer, side_by_side, french_door, under_counter)),
    Family("refrigerator", retro, 2, held_out=True),
    *(Family("stove", build, 6) for build in (gas_range, coil_range, glass_top_range)),
    Family("stove", range_cooker, 2, held_out=True),
    *(Family("washer", build, 6) for build in (dishwasher, front_loader)),
    *(Family("washer", build, 3) for build in (top_loader, dryer)),
    Family("washer", slim_top_loader, 2, held_out=True),
    *(Family("microwave", build, 5) for build in (countertop, over_the_range)),
    Family("microwave", touch_door, 2, held_out=True),
)

_DISPENSER = {"dispenser": NO_OR_YES}
KINDS = (
    Kind("refrigerator", "single_door", under_counter, families=(retro,), built_side="left"),
    Kind("refrigerator", "top_freezer", top_freezer, built_side="left"),
    Kind("refrigerator", "bottom_freezer", bottom_freezer, built_side="left"),
    Kind("refrigerator", "side_by_side", side_by_side, _DISPENSER),
    Kind("refrigerator", "french_door", french_door, _DISPENSER),
    Kind(
        "stove",
        "range",
        made_to_measure_range,
        {"hob": ("gas", "coil", "glass"), "backguard": NO_OR_YES, "ovens": (1, 2)},
        families=(gas_range, coil_range, glass_top_range, range_cooker),
    ),
    Kind("washer", "dishwasher", dishwasher, {"handle": YES_OR_NO}),
    Kind("washer", "front_loader", front_loader),
    Kind("washer", "top_loader", top_loader, families=(slim_top_loader,)),
    Kind("washer", "dryer", dryer),
    Kind(
        "microwave",
        "standard",
        countertop,
        {"keypad": YES_OR_NO, "handle": YES_OR_NO},
        families=(over_the_range, touch_door),
    ),
)
