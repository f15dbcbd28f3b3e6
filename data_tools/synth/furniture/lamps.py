"""Lamp families: standing, hanging and on walls."""

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture.family import Family
from data_tools.synth.furniture.kind import Kind
from data_tools.synth.furniture.measures import measures
from data_tools.synth.parts import Parts, Point

_TALLEST_SHADE_M = 0.4
_TRIPOD_SPAN = 1.8
_SHADES = {"drum": 1, "cone": 0.6}  # the width at the top, as a share of that at the bottom


def table_lamp(p: Parts, rng: Choices) -> str:
    height = rng.uniform(0.36, 0.75)
    radius, neck = height * rng.uniform(0.22, 0.33), height * rng.uniform(0.52, 0.65)
    neck *= rng.length("height", height) / height
    height, radius = rng.lengths_m["height"], _radius(rng, radius)
    neck = max(neck, height - _TALLEST_SHADE_M)
    bodies = {
        "stem": np.full(5, 0.012),
        "turned": rng.uniform(0.012, 0.05, 5),
        "vase": np.array((0.6, 1, 0.9, 0.5, 0.2)) * radius * 0.55,
    }
    body = bodies[rng.attribute("base", rng.pick(tuple(bodies)))]
    stem = zip(body, np.linspace(0.025, neck - 0.03, 5), strict=True)
    profile = [(radius * 0.45, 0), (radius * 0.45, 0.02), *stem, (0.008, neck + 0.02)]
    p.lathe(rng.pick(("ceramic", "ceramic", "brass", "metal", "wood")), profile, sides=12)
    _shade(p, rng, radius, neck, height)
    return "table_lamp"


def floor_lamp(p: Parts, rng: Choices) -> str:
    height, radius = max(rng.length("height", rng.uniform(1.4, 1.82)), 0.3), _radius(rng, rng.uniform(0.15, 0.24))
    _stand(p, rng, min(0.14, radius), height - 0.08)
    if rng.attribute("shade", "uplighter" if rng.chance(0.3) else "drum") == "uplighter":
        _uplighter(p, radius * 0.8, height - 0.11, height)
    else:
        _shade(p, rng, radius, height - min(rng.uniform(0.22, 0.34), height * 0.4), height)
    return "floor_lamp"


def tripod_lamp(p: Parts, rng: Choices) -> str:
    height, finish, reach = rng.uniform(1.35, 1.65), rng.pick(("wood", "metal")), rng.uniform(0.25, 0.33)
    height, reach = max(rng.length("height", height), 0.5), _radius(rng, reach, _TRIPOD_SPAN)
    with p.around(3):
        p.rod(finish, (0, height - 0.22, 0), (0, 0.003, reach), 0.014)
    radius = min(rng.uniform(0.2, 0.26), reach * 1.04)
    if rng.attribute("shade", "drum") == "uplighter":
        _uplighter(p, radius, height - 0.24, height)
    else:
        _shade(p, rng, radius, height - 0.28, height)
    return "floor_lamp"


def desk_lamp(p: Parts, rng: Choices) -> str:
    finish, height, reach = rng.pick(("metal", "plastic", "casing")), rng.uniform(0.34, 0.52), rng.uniform(0.1, 0.22)
    height, reach = max(rng.length("height", height), 0.16), max(rng.length("depth", reach + 0.15) - 0.15, 0.02)
    foot = min(_radius(rng, 0.08), 0.16)
    p.lathe(finish, [(foot, 0), (foot - 0.005, 0.02), (0.01, 0.03)], sides=12)
    p.tube(finish, [(0, 0.01, 0), (0, height * 0.6, -rng.uniform(0, 0.1)), (0, height, reach)], 0.008, sides=6)
    with p.at((0, height, reach), "x", -rng.uniform(0.2, 0.8)):
        p.lathe(finish, [(foot * 0.875, -0.1), (foot * 0.625, -0.04), (0.02, 0.02)], sides=12)
    return "desk_lamp"


def pendant(p: Parts, rng: Choices) -> str:
    radius, drop = _radius(rng, rng.uniform(0.1, 0.28)), rng.uniform(0.15, 0.55)
    drop = max(rng.length("height", drop + 0.2) - 0.2, 0.03)
    _cord(p, drop + 0.02)
    if rng.attribute("shade", "drum" if rng.chance(0.5) else "dome") in _SHADES:
        _shade(p, rng, radius, -drop - rng.uniform(0.15, 0.25), -drop)
    else:
        shade, finish = rng.pick((("dome", "metal"), ("dome", "lampshade"), ("globe", "bulb")))
        sweep, finish = (np.pi / 2, finish) if rng.attribute("shade", shade) == "dome" else (np.pi - 0.2, "bulb")
        _dome(p, finish, radius * 0.85, sweep, (0, -drop, 0))
    return "pendant"


def chandelier(p: Parts, rng: Choices) -> str:
    reach, low, finish = rng.uniform(0.18, 0.34), -rng.uniform(0.45, 0.75), rng.pick(("brass", "metal", "chrome"))
    reach, low = _radius(rng, reach), -max(rng.length("height", -low), 0.27)
    _cord(p, -low)
    p.lathe(
        finish,
        [(0.005, low - 0.06), (0.045, low), (0.015, low + 0.1), (0.03, low + 0.16), (0.008, low + 0.24)],
        sides=8,
    )
    cup = rng.pick(((0.014, 0.01), (0.06, 0.035), (0.03, 0.065)))
    with p.around(rng.attribute("arms", rng.pick((3, 5, 5, 6, 8)))):
        p.tube(
            finish,
            [(0, low, 0), (0, low - 0.06, reach * 0.55), (0, low - 0.02, reach), (0, low + 0.06, reach)],
            0.008,
            4,
        )
        p.lathe("bulb", [(cup[0], low + 0.05), (cup[1], low + 0.16)], (0, 0, reach), sides=8)
    return "pendant"


def flush(p: Parts, rng: Choices) -> str:
    radius, depth = _radius(rng, rng.uniform(0.13, 0.24)), rng.length("height", rng.uniform(0.07, 0.14))
    p.lathe(rng.pick(("metal", "brass", "white")), [(radius, 0), (radius, -0.025)])
    p.lathe("bulb", [(radius * 0.92, -0.02), (radius * 0.8, -depth * 0.65), (radius * rng.uniform(0.2, 0.7), -depth)])
    return "ceiling_lamp"


def light_panel(p: Parts, rng: Choices) -> str:
    """A fluorescent fitting."""
    width, height, depth = measures(rng, rng.uniform(0.58, 0.88), 0.055, rng.pick((0.16, 0.3, 0.6)))
    p.box("white", width, (0.01 - height, 0), depth)
    p.box("bulb", width - 0.04, (-height, -0.01), depth - 0.04)
    return "light_panel"


def sconce(p: Parts, rng: Choices) -> str:
    finish, radius = rng.pick(("metal", "brass")), _radius(rng, rng.uniform(0.06, 0.1))
    out = max(rng.length("depth", 2 * radius + 0.03) - radius, radius)
    p.box(finish, 0.08, (-0.13, 0), (0, 0.015))
    p.tube(finish, [(0, -0.07, 0.01), (0, -0.08, out - 0.01), (0, 0.02, out)], 0.008, sides=6)
    with p.at((0, 0, out)):
        _shade(p, rng, radius, 0, max(rng.length("height", 0.13 + rng.uniform(0.1, 0.17)) - 0.13, 0.08))
    return "sconce"


def _radius(rng: Choices, drawn_m: float, span: float = 2) -> float:
    """Of a lamp that is `span` radii wide."""
    return rng.length("width", drawn_m * span) / span


def _uplighter(p: Parts, radius: float, low: float, high: float) -> None:
    p.lathe("lampshade", [(0.02, low), (radius * 0.75, high - 0.06), (radius, high)])


def _stand(p: Parts, rng: Choices, foot: float, height: float) -> None:
    profile = [(foot, 0), (foot * 0.95, 0.02), (0.014, rng.uniform(0.03, 0.08)), (0.012, height)]
    p.lathe(rng.pick(("metal", "metal", "brass", "wood")), profile, sides=12)


def _shade(p: Parts, rng: Choices, radius: float, low: float, high: float) -> None:
    """A drum, a cone or a bell."""
    taper = rng.pick((1, rng.uniform(0.45, 0.9), rng.uniform(0.45, 0.9)))
    drawn = "drum" if taper > 0.85 else "cone"
    shade = rng.attribute("shade", drawn)
    top = radius * (taper if shade == drawn else _SHADES[shade])
    waist = (radius + top) / 2 - (radius - top) * rng.pick((0, 0.2))
    p.lathe("lampshade", [(radius, low), (waist, (low + high) / 2), (top, high)], sides=rng.pick((20, 20, 20, 4)))


def _cord(p: Parts, length: float) -> None:
    p.lathe("metal", [(0.055, 0), (0.05, -0.025), (0.006, -0.03), (0.006, -length)], sides=8)


def _dome(p: Parts, finish: str, radius: float, sweep: float, top: Point) -> None:
    """Part of a sphere, `sweep` radians down from its top."""
    angles = np.linspace(0.1, sweep, 7)
    p.lathe(finish, list(zip(radius * np.sin(angles), radius * (np.cos(angles) - 1), strict=True)), top, sides=16)


FAMILIES = (
    Family("lamp", table_lamp, 4),
    Family("lamp", floor_lamp, 2),
    Family("lamp", desk_lamp),
    Family("lamp", pendant, 2),
    Family("lamp", chandelier),
    Family("lamp", flush),
    Family("lamp", light_panel),
    Family("lamp", sconce),
    Family("lamp", tripod_lamp, held_out=True),
)
KINDS = (
    Kind("lamp", "table", table_lamp, {"base": ("stem", "turned", "vase"), "shade": (*_SHADES,)}),
    Kind(
        "lamp",
        "floor",
        floor_lamp,
        {"base": ("stem", "tripod"), "shade": (*_SHADES, "uplighter")},
        variants={("base", "tripod"): tripod_lamp},
    ),
    Kind("lamp", "desk", desk_lamp),
    Kind("lamp", "pendant", pendant, {"shade": (*_SHADES, "dome", "globe")}),
    Kind("lamp", "chandelier", chandelier, {"arms": (3, 5, 6, 8)}),
    Kind("lamp", "ceiling", flush),
    Kind("lamp", "panel", light_panel),
    Kind("lamp", "wall", sconce, {"shade": (*_SHADES,)}),
)
