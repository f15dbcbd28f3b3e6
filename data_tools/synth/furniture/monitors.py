"""Computer monitor families. The screen faces +z."""

from data_tools.synth.choices import Choices
from data_tools.synth.furniture.family import Family
from data_tools.synth.furniture.kind import Kind
from data_tools.synth.parts import Parts


def on_column(p: Parts, rng: Choices) -> str:
    lift, foot = rng.uniform(0.07, 0.15), rng.uniform(0.09, 0.12)
    height = _panel(p, rng, "casing", lift)
    if rng.chance(0.5):
        p.lathe("casing", [(foot, 0), (foot, 0.01), (0.03, 0.025)], (0, 0, -0.03))
    else:
        p.box("casing", foot * 2.2, (0, 0.015), (-0.12, 0.06))
    p.box("casing", rng.uniform(0.04, 0.08), (0.005, lift + height / 2), (-0.06, -0.02))
    return "monitor"


def all_in_one(p: Parts, rng: Choices) -> str:
    lift, finish = rng.uniform(0.06, 0.09), rng.pick(("steel", "white"))
    height = _panel(p, rng, finish, lift, chin=0.055)
    p.box(finish, 0.18, (0, 0.008), (-0.12, 0.06))
    with p.at((0, 0, -0.115), "x", 0.35):
        p.box(finish, 0.15, (0.003, lift + height / 2 + 0.04), 0.01)
    return "monitor"


def on_easel(p: Parts, rng: Choices) -> str:
    lift = rng.uniform(0.07, 0.13)
    height = _panel(p, rng, "casing", lift)
    p.rod("metal", (0, 0.01, -0.08), (0, lift + height / 2, -0.02), 0.016)
    with p.both_sides():
        p.rod("metal", (0, 0.01, -0.08), (rng.uniform(0.12, 0.16), 0.01, 0.07), 0.01, sides=4)
    return "monitor"


def _panel(p: Parts, rng: Choices, finish: str, lift: float, chin: float = 0.008) -> float:
    """Returns its height."""
    width, aspect = rng.pick(((rng.uniform(0.35, 0.42), 0.78), *[(rng.uniform(0.44, 0.66), 0.58)] * 2))
    height, bezel = width * aspect + chin, rng.uniform(0.008, 0.022)
    p.box(finish, width, (lift, lift + height), (-rng.uniform(0.025, 0.045), 0), 0.006)
    p.box("screen", width - 2 * bezel, (lift + bezel + chin, lift + height - bezel), (-0.005, 0.002))
    return height


FAMILIES = (Family("monitor", on_column, 3), Family("monitor", all_in_one), Family("monitor", on_easel, held_out=True))
KINDS = (Kind("monitor", "flat", on_column, families=(on_easel,)), Kind("monitor", "all_in_one", all_in_one))
