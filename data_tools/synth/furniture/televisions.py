"""Television families. The screen faces +z."""

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture.kind import Kind
from data_tools.synth.parts import Parts


def on_pedestal(p: Parts, rng: Choices) -> str:
    lift = rng.uniform(0.04, 0.13)
    width, height = _flat_panel(p, rng, lift)
    base, depth = width * rng.uniform(0.25, 0.6), rng.uniform(0.16, 0.3)
    with p.at((0, 0, rng.uniform(-0.04, 0.02))):
        if rng.chance(0.5):
            p.box("casing", base, (0, rng.uniform(0.01, 0.03)), depth, 0.005)
        else:
            p.lathe("casing", [(base / 2, 0), (base / 2, 0.01), (base / 5, 0.03)], depth_ratio=depth / base)
    p.box("casing", base * rng.uniform(0.15, 0.5), (0.005, lift + height * 0.3), (-0.05, -0.015))
    return "television"


def on_feet(p: Parts, rng: Choices) -> str:
    lift = rng.uniform(0.04, 0.1)
    width, _ = _flat_panel(p, rng, lift)
    x, reach, splay = width * rng.uniform(0.25, 0.44), rng.uniform(0.08, 0.15), rng.uniform(0, 0.04)
    with p.at((0, 0, -0.01)), p.both_sides(), p.both_ends():
        p.rod("casing", (x, lift + 0.01, 0), (x + splay, 0.006, reach), 0.009, sides=4)
    return "television"


def on_loop(p: Parts, rng: Choices) -> str:
    """A bent bar for a stand, perhaps with a sound bar."""
    lift = rng.uniform(0.06, 0.15)
    width, _ = _flat_panel(p, rng, lift)
    x, front, back = width * rng.uniform(0.18, 0.4), rng.uniform(0.06, 0.13), -rng.uniform(0.06, 0.13)
    with p.both_sides():
        p.tube("metal", [(0, 0.01, front), (x, 0.01, front), (x, 0.01, back), (x * 0.6, lift + 0.08, -0.02)], 0.009)
    rng.attribute("stand", "feet")
    if rng.chance(0.5):
        p.box("casing", width * rng.uniform(0.6, 1), (lift - 0.05, lift), (-0.03, 0.03), 0.01)
    return "television"


def wall_mounted(p: Parts, rng: Choices) -> str:
    width, height = _flat_panel(p, rng, 0)
    middle, span = height * rng.uniform(0.4, 0.6), height * rng.uniform(0.12, 0.3)
    p.box("metal", width * rng.uniform(0.15, 0.5), (middle - span, middle + span), (-rng.uniform(0.075, 0.12), -0.02))
    return "wall_television"


def tube(p: Parts, rng: Choices) -> str:
    """A cathode-ray set."""
    screen_width = rng.uniform(0.36, 0.72)
    screen_height, bezel, chin = screen_width * 0.75, rng.uniform(0.025, 0.05), rng.uniform(0.05, 0.12)
    width = screen_width + 2 * bezel + rng.pick((0, rng.uniform(0.06, 0.16)))
    height, depth, front = screen_height + bezel + chin, rng.uniform(0.36, 0.55), rng.uniform(0.08, 0.2)
    p.box("casing", width, (0, height), (-front, 0), 0.015)
    p.box("screen", screen_width, (chin, chin + screen_height), (-0.01, 0.003))
    corners = np.array([(-width / 2, 0), (width / 2, 0), (width / 2, height), (-width / 2, height)])
    shrink = rng.uniform(0.5, 0.85, 2)
    rings = [np.c_[corners * scale, np.full(4, z)] for scale, z in ((0.97, 0.01 - front), (shrink, -depth))]
    p.loft("casing", np.array(rings))
    return "television"


def _flat_panel(p: Parts, rng: Choices, lift: float) -> tuple[float, float]:
    width = rng.uniform(0.6, 1.5)
    height, bezel, thick = width * rng.uniform(0.57, 0.63), rng.uniform(0.008, 0.045), rng.uniform(0.015, 0.045)
    p.box("casing", width, (lift, lift + height), (-thick, 0), 0.005)
    p.box("screen", width - 2 * bezel, (lift + bezel * 1.4, lift + height - bezel), (-0.005, 0.002))
    bulge_y = (lift + height * rng.uniform(0.02, 0.2), lift + height * rng.uniform(0.45, 0.92))
    p.box("casing", width * rng.uniform(0.45, 0.92), bulge_y, (-thick - rng.uniform(0.012, 0.04), -0.01), 0.012)
    return width, height


KINDS = (
    Kind(
        "television",
        "flat",
        on_pedestal,
        {"stand": ("pedestal", "feet", "none")},
        families=(on_loop,),
        variants={("stand", "feet"): on_feet, ("stand", "none"): wall_mounted},
    ),
    Kind("television", "tube", tube),
)
