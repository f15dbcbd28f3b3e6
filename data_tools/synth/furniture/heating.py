"""Radiators and fireplaces. Their backs are at z = 0."""

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture.family import Family
from data_tools.synth.furniture.kind import Kind
from data_tools.synth.furniture.measures import measures
from data_tools.synth.parts import Parts

_VALVE_M = 0.048  # how far it stands out at the side


def panel_radiator(p: Parts, rng: Choices) -> str:
    width, height, depth = rng.uniform(0.5, 1.7), rng.uniform(0.42, 0.68), rng.uniform(0.07, 0.12)
    width, top, depth = measures(rng, width + _VALVE_M, height + 0.08, depth)
    width, height = width - _VALVE_M, max(top - 0.08, 0.1)
    p.box("white", width, (0.08, height + 0.08), (0, depth - 0.01))
    with p.along(np.linspace(0.03 - width / 2, width / 2 - 0.03, round(width / 0.045))):
        p.rod("white", (0, 0.11, depth - 0.012), (0, height + 0.05, depth - 0.012), 0.012, sides=5)
    _valve(p, width, depth)
    return "radiator"


def column_radiator(p: Parts, rng: Choices) -> str:
    count, height, depth = rng.count(8, 22), rng.uniform(0.5, 0.8), rng.uniform(0.11, 0.2)
    width, height, depth = measures(rng, count * 0.06 + _VALVE_M, height, depth)
    width, height, finish = width - _VALVE_M, max(height, 0.22), rng.pick(("white", "white", "steel"))
    for x in np.linspace(0.02 - width / 2, width / 2 - 0.02, round(width / 0.06)):
        p.box(finish, (x - 0.018, x + 0.018), (0.06, height), (0, depth))
    for y in (0.11, height - 0.05):
        p.rod(finish, (-width / 2, y, depth / 2), (width / 2, y, depth / 2), 0.022)
    _valve(p, width, depth)
    return "radiator"


def convector(p: Parts, rng: Choices) -> str:
    """A casing with a grille."""
    width, height, depth = measures(rng, rng.uniform(0.7, 1.8), rng.uniform(0.2, 0.65), rng.uniform(0.08, 0.2))
    p.box("white", width, (0, height), (0, depth), 0.01)
    for y in height - 0.04 - 0.022 * np.arange(rng.count(2, 5)):
        p.box("dark", width - 0.08, (y, y + 0.008), (0.01, depth + 0.001))
    return "radiator"


def mantelpiece(p: Parts, rng: Choices) -> str:
    width, height, depth = rng.uniform(1.15, 1.7), rng.uniform(1.05, 1.35), rng.uniform(0.2, 0.3)
    width, height, depth, scale = _with_hearth(rng, width, height, depth, 0.175)
    finish, leg = rng.pick(("white", "white", "wood", "stone")), rng.uniform(0.13, 0.22)
    _firebox(p, rng, rng.pick(("stone:slip", "tile", "brick", "dark")), width - 0.1, height - 0.06, depth - 0.07)
    with p.both_sides():
        p.box(finish, (width / 2 - leg, width / 2 - 0.04), (0, height - 0.05), (0, depth - 0.04))
        p.box(finish, (width / 2 - leg - 0.012, width / 2 - 0.028), (0, 0.15), (0, depth - 0.025))
    p.box(finish, width - 0.09, (height - rng.uniform(0.2, 0.28), height - 0.05), (0, depth - 0.045))
    p.box(finish, width - 0.04, (height - 0.085, height - 0.04), (0, depth - 0.02))
    p.box(finish, width + 0.04, (height - 0.04, height), (0, depth))
    p.box("stone:slip", width, (0, 0.04), (0, depth + rng.uniform(0.05, 0.3) * scale))
    return "fireplace"


def mantel(p: Parts, rng: Choices) -> None:
    """With a back, since its parts all end at the wall and would show through one another there."""
    mantelpiece(p, rng)
    p.box("white", rng.lengths_m["width"], (0, rng.lengths_m["height"]), (-0.002, 0))


def masonry(p: Parts, rng: Choices) -> str:
    width, height, depth = rng.uniform(1.3, 1.9), rng.uniform(1.15, 1.5), rng.uniform(0.2, 0.35)
    width, height, depth, scale = _with_hearth(rng, width, height, depth, 0.235)
    finish, hearth = rng.pick(("brick", "brick", "stone")), rng.uniform(0.04, 0.28)
    p.box(finish, width, (0, hearth), (0, depth + rng.uniform(0.15, 0.32) * scale))
    with p.at((0, hearth, 0)):
        _firebox(p, rng, finish, width, height - hearth - 0.07, depth)
    p.box(rng.pick(("wood", "white")), width + 0.08, (height - 0.07, height), (0, depth + 0.04))
    return "fireplace"


def electric(p: Parts, rng: Choices) -> str:
    """A glazed fire in a plain surround."""
    width, height, depth = measures(rng, rng.uniform(0.9, 1.4), rng.uniform(0.8, 1.1), rng.uniform(0.22, 0.35))
    p.box("cabinet", width - 0.06, (0, height - 0.04), (0, depth - 0.03))
    p.box("black_glass", width * 0.6, (0.15, height * 0.72), (0.01, depth - 0.02))
    for y in ((0, 0.07), (height - 0.04, height)):
        p.box("cabinet", width, y, (0, depth))
    return "fireplace"


def _with_hearth(
    rng: Choices, width: float, height: float, depth: float, usual_hearth_m: float
) -> tuple[float, float, float, float]:
    """A fireplace's width, height and depth, and the scale of the hearth that shares the whole depth with it."""
    width, height, whole = measures(rng, width, height, depth + usual_hearth_m)
    scale = max(whole / (depth + usual_hearth_m), 0.45)
    return width, height, depth * scale, scale


def _valve(p: Parts, width: float, depth: float) -> None:
    x = width / 2 + 0.035
    p.tube("chrome", [(x - 0.06, 0.12, depth / 2), (x, 0.12, depth / 2), (x, 0, depth / 2)], 0.012, sides=6)


def _firebox(p: Parts, rng: Choices, finish: str, width: float, height: float, depth: float) -> None:
    """A wall round a sooty opening, with logs in it."""
    half, lintel = width * rng.uniform(0.2, 0.29), height * rng.uniform(0.56, 0.7)
    with p.both_sides():
        p.box(finish, (half, width / 2), (0, lintel), (0, depth))
        p.box("soot", (half - 0.02, half), (0, lintel), (0, depth - 0.005))
    p.box(finish, width, (lintel, height), (0, depth))
    p.box("soot", 2 * half, (0, lintel), (0, 0.015))
    p.box("soot", 2 * half, (0, 0.05), (0, depth - 0.005))
    for level in range(rng.count(0, 3)):
        y = 0.08 + 0.05 * level
        p.rod(
            "wood:logs", (-half * 0.7, y, depth / 2), (half * 0.7, y + rng.uniform(0, 0.04), depth / 2), 0.035, sides=6
        )


FAMILIES = (
    Family("radiator", panel_radiator, 2),
    Family("radiator", column_radiator),
    Family("radiator", convector, held_out=True),
    Family("fireplace", mantelpiece, 2),
    Family("fireplace", masonry),
    Family("fireplace", electric, held_out=True),
)
KINDS = (
    Kind(
        "radiator", "panel", panel_radiator, {"front": ("ribbed", "grille")}, variants={("front", "grille"): convector}
    ),
    Kind("radiator", "column", column_radiator),
    Kind(
        "fireplace",
        "mantel",
        mantel,
        {"fire": ("open", "glazed")},
        families=(mantelpiece,),
        variants={("fire", "glazed"): electric},
    ),
    Kind("fireplace", "masonry", masonry),
)
