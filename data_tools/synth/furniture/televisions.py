"""Television families. The screen faces +z."""

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture.kind import Kind
from data_tools.synth.furniture.measures import measures
from data_tools.synth.parts import Parts


def on_pedestal(p: Parts, rng: Choices) -> str:
    lift = rng.uniform(0.04, 0.13)
    width, height = _flat_panel(p, rng, lift)
    base, depth = width * rng.uniform(0.25, 0.6), max(rng.length("depth", rng.uniform(0.16, 0.3)), 0.12)
    rng.attribute("stand", "pedestal")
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
    reach = max(rng.length("depth", 2 * reach) / 2, 0.05)
    rng.attribute("stand", "feet")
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
    bracket, depth = width * rng.uniform(0.15, 0.5), max(rng.length("depth", rng.uniform(0.075, 0.12)), 0.06)
    p.box("metal", bracket, (middle - span, middle + span), (-depth, -0.02))
    rng.attribute("stand", "none")
    return "wall_television"


def flat(p: Parts, rng: Choices) -> None:
    """A shallow one hangs on the wall."""
    stand = rng.attribute("stand", "pedestal" if rng.length("depth", 0.22) > 0.13 else "none")
    {"pedestal": on_pedestal, "feet": on_feet, "none": wall_mounted}[stand](p, rng)


def tube(p: Parts, rng: Choices) -> str:
    """A cathode-ray set."""
    screen_width = rng.uniform(0.36, 0.72)
    screen_height, bezel, chin = screen_width * 0.75, rng.uniform(0.025, 0.05), rng.uniform(0.05, 0.12)
    width = screen_width + 2 * bezel + rng.pick((0, rng.uniform(0.06, 0.16)))
    height, depth, front = screen_height + bezel + chin, rng.uniform(0.36, 0.55), rng.uniform(0.08, 0.2)
    margin = width - screen_width
    width, height, depth = measures(rng, width, height, depth)
    front = min(front, depth * 0.6)
    p.box("casing", width, (0, height), (-front, 0), 0.015)
    p.box("screen", width - margin, (chin, height - bezel), (-0.01, 0.003))
    corners = np.array([(-width / 2, 0), (width / 2, 0), (width / 2, height), (-width / 2, height)])
    shrink = rng.uniform(0.5, 0.85, 2)
    rings = [np.c_[corners * scale, np.full(4, z)] for scale, z in ((0.97, 0.01 - front), (shrink, -depth))]
    p.loft("casing", np.array(rings))
    return "television"


def _flat_panel(p: Parts, rng: Choices, lift: float) -> tuple[float, float]:
    width = rng.uniform(0.6, 1.5)
    height, bezel, thick = width * rng.uniform(0.57, 0.63), rng.uniform(0.008, 0.045), rng.uniform(0.015, 0.045)
    width, height = rng.length("width", width), rng.length("height", lift + height) - lift
    p.box("casing", width, (lift, lift + height), (-thick, 0), 0.005)
    p.box("screen", width - 2 * bezel, (lift + bezel * 1.4, lift + height - bezel), (-0.005, 0.002))
    bulge_y = (lift + height * rng.uniform(0.02, 0.2), lift + height * rng.uniform(0.45, 0.92))
    p.box("casing", width * rng.uniform(0.45, 0.92), bulge_y, (-thick - rng.uniform(0.012, 0.04), -0.01), 0.012)
    return width, height


_FLAT = (on_pedestal, on_feet, on_loop, wall_mounted)
KINDS = (
    Kind("television", "flat", flat, {"stand": ("pedestal", "feet", "none")}, families=_FLAT),
    Kind("television", "tube", tube),
)
