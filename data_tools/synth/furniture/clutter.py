"""Things of no class, which a model must learn to leave alone."""

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture.family import Family
from data_tools.synth.furniture.joinery import rails
from data_tools.synth.furniture.props import soft_heap, stack, vessel
from data_tools.synth.parts import Parts


def bag(p: Parts, rng: Choices) -> str:
    """A handbag, a rucksack or a suitcase."""
    width, height = rng.uniform(0.28, 0.45), rng.uniform(0.22, 0.62)
    p.cushion("clothes", width, (0, height), rng.uniform(0.14, 0.26), rng.uniform(0.2, 0.6))
    p.tube(
        "dark",
        [(x * width, height * 0.9 + y, 0) for x, y in ((-0.25, 0), (-0.15, 0.13), (0.15, 0.13), (0.25, 0))],
        0.009,
        4,
    )
    return "floor_clutter"


def basket(p: Parts, rng: Choices) -> str:
    """Or a crate, heaped with things."""
    width, height, depth = rng.uniform(0.3, 0.58), rng.uniform(0.18, 0.5), rng.uniform(0.26, 0.4)
    rails(p, rng.pick(("wicker", "plastic", "cardboard", "white")), width, depth, (0, height), 0.012)
    p.cushion("clothes", width - 0.02, (0, height * rng.uniform(0.7, 1.25)), depth - 0.02, 0.4)
    return "floor_clutter"


def waste_bin(p: Parts, rng: Choices) -> str:
    radius, height = rng.uniform(0.11, 0.2), rng.uniform(0.26, 0.62)
    profile = [(radius * 0.8, 0), (radius, height), (radius * 0.94, height), (radius * 0.76, 0.03)]
    p.lathe(rng.pick(("casing", "steel", "plastic", "wicker")), profile, depth_ratio=rng.pick((1, 0.75)), sides=14)
    return "floor_clutter"


def cartons(p: Parts, rng: Choices) -> str:
    y, size = 0.0, rng.uniform((0.35, 0.2, 0.3), (0.6, 0.4, 0.45))
    for index in range(rng.count(1, 3)):
        finish = rng.pick(("cardboard", "cardboard", "paper", f"plastic:{index}", f"art:{index}"))
        with p.at((0, y, 0), "y", rng.normal(0, 0.12)):
            p.box(finish, size[0], (0, size[1]), size[2])
        y, size = y + size[1], size * rng.uniform(0.7, 1, 3)
    return "floor_clutter"


def shoes(p: Parts, rng: Choices) -> str:
    length = rng.uniform(0.22, 0.3)
    with p.both_sides(), p.at((0.045, 0, 0), "y", rng.uniform(0, 0.2)):
        p.cushion("clothes", 0.095, (0, 0.06), length)
        p.cushion("clothes", 0.085, (0.01, rng.uniform(0.09, 0.2)), (-length / 2, 0))
    return "floor_clutter"


def laundry(p: Parts, rng: Choices) -> str:
    for index in range(rng.count(2, 3)):
        with p.at((rng.uniform(-0.1, 0.1), index * 0.025, rng.uniform(-0.08, 0.08)), "y", rng.uniform(0, 3)):
            size = rng.uniform(0.25, 0.5), (0, rng.uniform(0.06, 0.12)), rng.uniform(0.18, 0.3)
            p.cushion(f"clothes:{index}", *size, 0.9, rng if index == 1 else None)
    return "soft_item"


def pillow(p: Parts, rng: Choices) -> str:
    """Propped up on its edge."""
    side = rng.uniform(0.34, 0.46)
    with p.at((0, 0, 0), "x", rng.uniform(1.0, 1.35)):
        p.cushion("bedding", side, 0.14, side * rng.uniform(0.75, 1), 0.9)
    return "soft_item"


def toy(p: Parts, rng: Choices) -> str:
    """A stuffed animal."""
    size = rng.uniform(0.18, 0.4)
    p.cushion("clothes", size * 0.5, (0, size * 0.65), size * 0.42, 1)
    p.cushion("clothes", size * 0.42, (size * 0.55, size), size * 0.4, 1)
    with p.both_sides():
        for y in (0.1, 0.48):
            p.rod("clothes:paws", (0, size * y, 0), (size * 0.33, size * y, size * 0.3), size * 0.09, sides=6)
    return "soft_item"


def papers(p: Parts, rng: Choices) -> str:
    for index in range(rng.count(2, 6)):
        with p.at((rng.normal(0, 0.03), index * 0.006, rng.normal(0, 0.02)), "y", rng.normal(0, 0.25)):
            p.box(rng.pick(("paper", "paper", f"art:{index}")), 0.21, (0, 0.006), 0.29)
    return "small_item"


def oddments(p: Parts, rng: Choices) -> str:
    """Jars, cans and candles in a huddle."""
    x = 0.0
    for index in range(rng.count(1, 4)):
        radius, height = rng.uniform(0.022, 0.045), rng.uniform(0.07, 0.28)
        neck = radius * rng.pick((1, 0.35))
        profile = [(radius, 0), (radius, height * 0.65), (neck, height * 0.8), (neck, height)]
        p.lathe(rng.pick((f"plastic:{index}", "white", "glass", "brass")), profile, (x + radius, 0, 0), sides=8)
        x += radius * 1.8
    return "small_item"


def laptop(p: Parts, rng: Choices) -> str:
    width = rng.uniform(0.3, 0.38)
    p.box("casing", width, (0, 0.018), (0, width * 0.68))
    p.box("dark", width - 0.04, (0.01, 0.019), (0.02, width * 0.4))
    with p.at((0, 0.012, 0.005), "x", -rng.uniform(0.1, 0.4)):
        p.box("casing", width, (0, width * 0.66), 0.01)
        p.box("screen", width - 0.025, (0.015, width * 0.66 - 0.012), (0, 0.006))
    return "desk_item"


def printer(p: Parts, rng: Choices) -> str:
    width, height, depth = rng.uniform(0.36, 0.48), rng.uniform(0.15, 0.32), rng.uniform(0.28, 0.38)
    p.box("casing", width, (0, height), depth, 0.02)
    p.box("dark", width * 0.65, (height * 0.3, height * 0.55), (0, depth / 2 + 0.04))
    with p.at((0, height - 0.02, 0.04 - depth / 2), "x", -0.35):
        p.box("paper", 0.21, (0, 0.13), 0.008)
    return "printer"


def keyboard(p: Parts, rng: Choices) -> str:
    width = rng.uniform(0.3, 0.45)
    p.box("casing", width, (0, 0.015), 0.14)
    for z in np.linspace(-0.06, 0.04, 5):
        p.box("casing:keys", width - 0.02, (0.01, 0.022), (z, z + 0.018))
    return "keyboard"


def computer_tower(p: Parts, rng: Choices) -> str:
    """Or a loudspeaker."""
    width, height, depth = rng.uniform(0.17, 0.26), rng.uniform(0.38, 0.9), rng.uniform(0.25, 0.42)
    p.box("casing", width, (0, height), depth, 0.008)
    p.box("dark", width - 0.04, (height * 0.45, height - 0.03), (0, depth / 2 + 0.004))
    return "floor_clutter"


def clock(p: Parts, rng: Choices) -> str:
    radius = rng.uniform(0.12, 0.24)
    with p.at((0, 0, 0), "x", np.pi / 2):
        p.lathe("hard", [(radius, 0), (radius, 0.03)])
        p.lathe("paper", [(radius * 0.87, 0.01), (radius * 0.87, 0.032)])
    for length in (0.5, 0.75):
        with p.at((0, 0, 0), "z", rng.uniform(0, 2 * np.pi)):
            p.box("dark", 0.01, (0, radius * length), (0.03, 0.035))
    return "wall_item"


def coats(p: Parts, rng: Choices) -> str:
    """On a row of hooks."""
    count = rng.count(1, 4)
    p.box("wood", (-0.1, count * 0.2 - 0.1), (-0.06, 0.03), (0, 0.02))
    for index in range(count):
        length, half = rng.uniform(0.6, 1.05), rng.uniform(0.15, 0.21)
        profile = [(0.02, 0), (half * 0.8, -0.16), (half, -length * 0.6), (half * 0.9, -length)]
        p.lathe(f"clothes:{index}", profile, (index * 0.2, 0, 0.03), depth_ratio=0.4, sides=9)
    return "coats"


def switch(p: Parts, rng: Choices) -> str:
    """Or a socket."""
    width, height = rng.uniform(0.07, 0.15), rng.uniform(0.08, 0.12)
    p.box("white", width, height, (0, 0.008))
    p.box(rng.pick(("white", "casing")), width * 0.3, height * 0.4, (0, 0.013))
    return "switch"


def ceiling_fan(p: Parts, rng: Choices) -> str:
    reach, low, finish = rng.uniform(0.5, 0.66), -rng.uniform(0.2, 0.28), rng.pick(("white", "wood"))
    p.lathe("metal", [(0.07, 0), (0.015, -0.05), (0.015, low + 0.07), (0.11, low + 0.05), (0.1, low - 0.06)], sides=12)
    with p.around(rng.count(3, 5)), p.at((0, low, 0), "z", 0.2):
        p.box(finish, 0.13, 0.008, (0.08, reach))
    return "ceiling_fan"


FAMILIES = (
    *(Family("clutter", build, 2) for build in (vessel, stack, oddments, pillow, laundry, papers, cartons)),
    *(Family("clutter", build) for build in (soft_heap, bag, basket, waste_bin, shoes, toy, laptop, printer, keyboard)),
    *(Family("clutter", build) for build in (computer_tower, clock, coats, switch, ceiling_fan)),
)
