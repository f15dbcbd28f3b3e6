"""Everything in a room that isn't predicted: storage, lamps, plants, doors, windows and small things."""

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture.joinery import drawers, feet, four_legs, frame_finish, shelves
from data_tools.synth.parts import Parts


def bookcase(p: Parts, rng: Choices) -> str:
    height = rng.uniform(0.8, 2.1)
    shelves(p, rng, rng.uniform(0.6, 1.5), (0, height), rng.uniform(0.26, 0.4), round(height / 0.36), books=True)
    return "storage"


def cupboard(p: Parts, rng: Choices) -> str:
    doors, door_width = rng.count(2, 4), rng.uniform(0.35, 0.5)
    height, depth = rng.pick((rng.uniform(0.75, 1.1), rng.uniform(1.7, 2.15))), rng.uniform(0.38, 0.6)
    p.box("wood", doors * door_width, (0, height), (-depth, 0))
    p.box("dark", doors * door_width - 0.02, (0.06, height - 0.02), (-0.01, 0.002))
    for index, x in enumerate((np.arange(doors) - doors / 2) * door_width):
        p.box("wood", (x + 0.005, x + door_width - 0.005), (0.07, height - 0.03), (0, 0.018))
        grip = x + (0.04 if index % 2 else door_width - 0.04)
        p.box("metal", (grip - 0.007, grip + 0.007), (height * 0.55, height * 0.55 + 0.12), (0, 0.04))
    return "storage"


def chest_of_drawers(p: Parts, rng: Choices) -> str:
    _chest(p, rng, rng.uniform(0.45, 1.5), rng.uniform(0.7, 1.3), rng.uniform(0.4, 0.55))
    return "storage"


def nightstand(p: Parts, rng: Choices) -> str:
    _chest(p, rng, rng.uniform(0.38, 0.56), rng.uniform(0.45, 0.66), rng.uniform(0.34, 0.45))
    return "nightstand"


def tv_stand(p: Parts, rng: Choices) -> str:
    width, height, depth = rng.uniform(1.0, 1.9), rng.uniform(0.4, 0.75), rng.uniform(0.42, 0.58)
    if rng.chance(0.5):
        _chest(p, rng, width, height, depth)
    else:
        shelves(p, rng, width, (0, height), depth, 2, books=True)
    return "tv_stand"


def stool(p: Parts, rng: Choices) -> str:
    """Or a pouffe."""
    side, height = rng.uniform(0.32, 0.55), rng.uniform(0.35, 0.48)
    lift = rng.pick((0.04, height - 0.06))
    four_legs(p, rng, frame_finish(rng), side - 0.04, side - 0.04, lift + 0.01, 0.018)
    p.box("fabric", side, (lift, height), side, 0.03)
    return "floor_item"


def plant(p: Parts, rng: Choices) -> str:
    size = rng.pick((rng.uniform(0.2, 0.4), rng.uniform(0.7, 1.5)))
    pot = size * 0.12 + 0.03
    p.lathe("ceramic", [(pot * 0.7, 0), (pot, pot * 1.8), (pot * 0.85, pot * 1.8)], sides=12)
    for _ in range(rng.count(12, 26)):
        tip = np.array([rng.normal(0, size * 0.11), rng.uniform(0.55, 1) * size + pot, rng.normal(0, size * 0.11)])
        root = np.array([0, pot * 1.7, 0])
        stem = [root, (root + tip) / 2 * (0.6, 1, 0.6), (root + 4 * tip) / 5 * (0.85, 1.03, 0.85), tip]
        p.tube("leaf", stem, np.array([0.003, 0.004, size * rng.uniform(0.02, 0.045), 0.002]), sides=3)
    return "small_item" if size < 0.5 else "floor_item"


def lamp(p: Parts, rng: Choices) -> str:
    height = rng.pick((rng.uniform(0.35, 0.6), rng.uniform(1.3, 1.75)))
    shade, belly = rng.uniform(0.1, 0.16) + height * 0.04, rng.uniform(0.012, 0.08) if height < 1 else 0.012
    stem = [(shade * 0.65, 0), (shade * 0.6, 0.02), (0.015, 0.03), (belly, height * 0.25), (0.01, height - shade)]
    p.lathe(rng.pick(("metal", "ceramic")), stem, sides=12)
    p.lathe("shade", [(shade, height - shade * 1.4), (shade * rng.uniform(0.5, 1), height)], sides=16)
    return "small_item" if height < 1 else "floor_item"


def vessel(p: Parts, rng: Choices) -> str:
    """A cup, bowl, bottle, vase or bin."""
    radius, height = rng.pick(((0.04, 0.1), (0.11, 0.07), (0.04, 0.27), (0.08, 0.28), (0.15, 0.38)))
    wobble = rng.uniform(0.4, 1, 5) if radius < 0.1 and height > 0.2 else np.linspace(0.7, 1, 5)
    profile = list(zip(radius * wobble, np.linspace(0, height, 5), strict=True))
    p.lathe(rng.pick(("ceramic", "plastic")), [*profile, (radius * wobble[-1] * 0.85, height * 0.8)], sides=12)
    return "floor_item" if radius > 0.12 else "small_item"


def stack(p: Parts, rng: Choices) -> str:
    """Books and papers, or cardboard boxes."""
    large, y = rng.chance(0.35), 0.0
    for index in range(rng.count(1, 2 if large else 4)):
        thick = rng.uniform(0.2, 0.38) if large else rng.uniform(0.004, 0.04)
        width, depth = rng.uniform(0.3, 0.5, 2) if large else (rng.uniform(0.14, 0.22), rng.uniform(0.2, 0.3))
        with p.at((0, y, 0), "y", rng.normal(0, 0.2)):
            p.box(f"{rng.pick(('hard', 'sheet', 'plastic', 'books'))}:{index}", width, (0, thick), depth)
        y += thick
    return "floor_item" if large else "small_item"


def computer(p: Parts, rng: Choices) -> str:
    """A laptop, or a monitor with its keyboard."""
    laptop = rng.chance(0.45)
    width = rng.uniform(0.3, 0.38) if laptop else rng.uniform(0.38, 0.56)
    p.box("casing", width if laptop else 0.42, (0, 0.018), (0, 0.23) if laptop else (0.14, 0.27), 0.004)
    if not laptop:
        p.lathe("casing", [(0.09, 0), (0.08, 0.012), (0.02, 0.02), (0.02, 0.2)], (0, 0, -0.025), sides=12)
    with p.at((0, 0.01 if laptop else 0.11, 0.005), "x", -rng.uniform(0.1, 0.35) * (1 if laptop else 0.3)):
        p.box("casing", width, (0, width * 0.66), 0.02)
        p.box("screen", width - 0.03, (0.015, width * 0.66 - 0.015), (0, 0.012))
    return "desk_item"


def soft_heap(p: Parts, rng: Choices) -> str:
    """A cushion, or folded clothes."""
    p.cushion("bedding", rng.uniform(0.25, 0.45), rng.uniform(0.07, 0.16), rng.uniform(0.22, 0.4), 0.7, wrinkles=rng)
    return "soft_item"


def picture(p: Parts, rng: Choices) -> str:
    width, height, border = *rng.uniform(0.22, 0.95, 2), rng.uniform(0.005, 0.06)
    p.box("hard", width, height, (0, 0.022))
    p.box("picture", width - 2 * border, height - 2 * border, (0.005, 0.024))
    return "wall_item"


def wall_shelf(p: Parts, rng: Choices) -> str:
    count = rng.count(1, 2)
    shelves(p, rng, rng.uniform(0.5, 1.2), (0, count * 0.3), 0.22, count, books=True)
    return "wall_item"


def board(p: Parts, rng: Choices) -> str:
    width, height = rng.uniform(1.2, 2.8), rng.uniform(0.9, 1.2)
    p.box("metal", width, height, (0, 0.02))
    p.box("board", width - 0.04, height - 0.04, (0.005, 0.022))
    return "board"


def rug(p: Parts, rng: Choices) -> str:
    width = rng.uniform(1.3, 2.8)
    if rng.chance(0.2):
        p.lathe("rug", [(width * 0.4, 0), (width * 0.4, 0.006)], sides=32)
    else:
        p.box("rug:border", width, (0, 0.005), width * 0.7)
        p.box("rug", width - 0.2, (0, 0.006), width * 0.7 - 0.2)
    return "rug"


def ceiling_lamp(p: Parts, rng: Choices) -> str:
    radius, drop = rng.uniform(0.14, 0.28), rng.pick((0.01, rng.uniform(0.15, 0.4)))
    p.rod("metal", (0, 0, 0), (0, -drop, 0), 0.006)
    p.lathe("shade", [(radius * rng.uniform(0.2, 1), -drop), (radius, -drop - rng.uniform(0.05, 0.18))])
    return "ceiling_lamp"


def door(p: Parts, rng: Choices) -> str:
    width, height, finish = rng.uniform(0.76, 0.92), rng.uniform(1.98, 2.08), rng.pick(("wood", "trim"))
    p.box(finish, width, (0, height), (0, 0.018))
    with p.both_sides():
        p.box("trim", (width / 2, width / 2 + 0.07), (0, height), (0, 0.034))
        for y in rng.pick(((), ((0.2, 0.85), (1.05, 1.85)), ((0.2, 0.7), (0.85, 1.5), (1.6, 1.88)))):
            p.box(finish, (0.05, width / 2 - 0.1), y, (0, 0.03), 0.012)
    p.box("trim", width + 0.14, (height, height + 0.07), (0, 0.034))
    p.tube("metal", [(width / 2 - 0.07, 1, 0.01), (width / 2 - 0.07, 1, 0.065), (width / 2 - 0.19, 1, 0.065)], 0.01)
    return "door"


def window(p: Parts, rng: Choices) -> str:
    """Its pane shows a lit outdoor picture; some have blinds or curtains."""
    width, height = rng.uniform(0.7, 2.1), rng.uniform(0.95, 1.4)
    p.box("outdoors", width, (0, height), (0, 0.016))
    for x in np.linspace(-width / 2, width / 2, 1 + rng.attribute("sections", rng.count(1, 3))):
        p.box("trim", (x - 0.028, x + 0.028), (0, height), (0, 0.04))
    for y in np.linspace(0, height, rng.count(2, 4)):
        p.box("trim", width + 0.056, (y - 0.025, y + 0.025), (0, 0.038))
    p.box("trim", width + 0.12, (-0.05, -0.02), (0, 0.08))
    if rng.attribute("blind", "venetian" if rng.chance(0.35) else "none") == "venetian":
        for y in np.arange(height * rng.uniform(0, 0.7), height, 0.05):
            p.box("trim", width, (y, y + 0.036), (0.045, 0.05))
    if rng.chance(0.5):
        cover, hem = rng.uniform(0.25, width * 0.45), -rng.uniform(0.1, 0.65)
        with p.both_sides():
            for x in np.arange(width / 2 + 0.15 - cover, width / 2 + 0.15, 0.06):
                p.rod("fabric", (x, hem, 0.07), (x, height + 0.1, 0.07), 0.033, sides=6)
    return "window"


def _chest(p: Parts, rng: Choices, width: float, height: float, depth: float) -> None:
    lift = rng.uniform(0.03, 0.14)
    feet(p, rng, width, depth, lift)
    edges, rows = np.linspace(-width / 2, width / 2, 2 + (width > 0.95)), max(1, round((height - lift) / 0.22))
    rng.attribute("drawers", rows)
    rng.attribute("compartment", "none")
    for index in range(len(edges) - 1):
        drawers(p, "wood", (edges[index], edges[index + 1]), (lift, height - 0.02), depth, rows)
    p.box("wood", width + 0.02, (height - 0.02, height), depth)
