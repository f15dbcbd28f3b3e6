"""Rugs and mats."""

import math

from data_tools.synth.choices import Choices
from data_tools.synth.furniture.family import Family
from data_tools.synth.furniture.kind import Kind
from data_tools.synth.parts import Parts


def area_rug(p: Parts, rng: Choices) -> str:
    width = rng.uniform(1.5, 3.1)
    _lay(p, "carpet", width, width * rng.uniform(0.62, 0.8), rng.uniform(0.006, 0.016))
    return "rug"


def runner(p: Parts, rng: Choices) -> str:
    _lay(p, "carpet", rng.uniform(1.5, 3), rng.uniform(0.6, 0.85), 0.008)
    return "runner"


def mat(p: Parts, rng: Choices) -> str:
    _lay(p, rng.pick(("towel", "towel", "carpet")), rng.uniform(0.6, 0.95), rng.uniform(0.4, 0.6), 0.014)
    return "bath_mat"


def round_rug(p: Parts, rng: Choices) -> str:
    radius = rng.uniform(0.6, 1.2)
    p.lathe("rug", [(radius, 0), (radius, 0.01)], depth_ratio=rng.pick((1, rng.uniform(0.6, 0.8))), sides=32)
    return "rug"


def _lay(p: Parts, finish: str, width: float, depth: float, pile: float) -> None:
    with p.at((0, 0, 0), "x", -math.pi / 2):  # so that the pattern's uv spans the top
        p.box(finish, width, depth, (0, pile))


FAMILIES = (
    Family("rug", area_rug, 2),
    Family("rug", runner),
    Family("rug", mat),
    Family("rug", round_rug, held_out=True),
)
KINDS = (
    Kind(
        "rug",
        "flat",
        area_rug,
        {"outline": ("rectangular", "round")},
        families=(runner, mat),
        variants={("outline", "round"): round_rug},
    ),
)
