"""Computer monitor families. The screen faces +z."""

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture.family import Family
from data_tools.synth.furniture.kind import Kind
from data_tools.synth.parts import Parts

_LIFT_M = 0.075  # of an all-in-one's panel


def on_column(p: Parts, rng: Choices) -> str:
    lift, foot = rng.uniform(0.07, 0.15), rng.uniform(0.09, 0.12)
    height = _panel(p, rng, "casing", lift)
    if rng.chance(0.5):
        p.lathe("casing", [(foot, 0), (foot, 0.01), (0.03, 0.025)], (0, 0, -0.03))
    else:
        p.box("casing", foot * 2.2, (0, 0.015), _foot_z(rng))
    p.box("casing", rng.uniform(0.04, 0.08), (0.005, lift + height / 2), (-0.06, -0.02))
    return "monitor"


def all_in_one(p: Parts, rng: Choices) -> str:
    lift, finish = rng.uniform(0.06, 0.09), rng.pick(("steel", "white"))
    height = _panel(p, rng, finish, lift, chin=0.055)
    p.box(finish, 0.18, (0, 0.008), (-0.12, 0.06))
    with p.at((0, 0, -0.115), "x", 0.35):
        p.box(finish, 0.15, (0.003, lift + height / 2 + 0.04), 0.01)
    return "monitor"


def all_in_one_to_measure(p: Parts, rng: Choices) -> None:
    middle = _LIFT_M + _panel(p, rng, "steel", _LIFT_M, chin=0.055) / 2
    back, front = _foot_z(rng)
    p.box("steel", 0.18, (0, 0.008), (back, front))
    corners = np.array([(-0.075, 0, 0), (0.075, 0, 0), (0.075, 0, 0.01), (-0.075, 0, 0.01)])
    p.loft("steel", corners + np.array([[(0, 0.008, back)], [(0, middle, -0.03)]]))


def on_easel(p: Parts, rng: Choices) -> str:
    lift = rng.uniform(0.07, 0.13)
    height = _panel(p, rng, "casing", lift)
    p.rod("metal", (0, 0.01, -0.08), (0, lift + height / 2, -0.02), 0.016)
    with p.both_sides():
        p.rod("metal", (0, 0.01, -0.08), (rng.uniform(0.12, 0.16), 0.01, 0.07), 0.01, sides=4)
    return "monitor"


def _foot_z(rng: Choices) -> tuple[float, float]:
    depth = max(rng.length("depth", 0.18), 0.09)
    return -depth * 2 / 3, depth / 3


def _panel(p: Parts, rng: Choices, finish: str, lift: float, chin: float = 0.008) -> float:
    """Returns its height."""
    width, aspect = rng.pick(((rng.uniform(0.35, 0.42), 0.78), *[(rng.uniform(0.44, 0.66), 0.58)] * 2))
    height, bezel = width * aspect + chin, rng.uniform(0.008, 0.022)
    width, height = rng.length("width", width), rng.length("height", lift + height) - lift
    p.box(finish, width, (lift, lift + height), (-rng.uniform(0.025, 0.045), 0), 0.006)
    p.box("screen", width - 2 * bezel, (lift + bezel + chin, lift + height - bezel), (-0.005, 0.002))
    return height


FAMILIES = (Family("monitor", on_column, 3), Family("monitor", all_in_one), Family("monitor", on_easel, held_out=True))
KINDS = (
    Kind("monitor", "flat", on_column, families=(on_easel,)),
    Kind("monitor", "all_in_one", all_in_one_to_measure, families=(all_in_one,)),
)
