"""Rugs and mats."""

import math

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture.family import Family
from data_tools.synth.furniture.kind import Kind
from data_tools.synth.furniture.measures import measures
from data_tools.synth.furniture.plumbing import OVAL, ring
from data_tools.synth.parts import Parts


def area_rug(p: Parts, rng: Choices) -> str:
    width = rng.uniform(1.5, 3.1)
    _lay(p, rng, "carpet", width, width * rng.uniform(0.62, 0.8), rng.uniform(0.006, 0.016))
    return "rug"


def runner(p: Parts, rng: Choices) -> str:
    _lay(p, rng, "carpet", rng.uniform(1.5, 3), rng.uniform(0.6, 0.85), 0.008)
    return "runner"


def mat(p: Parts, rng: Choices) -> str:
    _lay(p, rng, rng.pick(("towel", "towel", "carpet")), rng.uniform(0.6, 0.95), rng.uniform(0.4, 0.6), 0.014)
    return "bath_mat"


def round_rug(p: Parts, rng: Choices) -> str:
    radius = rng.uniform(0.6, 1.2)
    p.lathe("rug", [(radius, 0), (radius, 0.01)], depth_ratio=rng.pick((1, rng.uniform(0.6, 0.8))), sides=32)
    rng.attribute("outline", "round")
    return "rug"


def flat(p: Parts, rng: Choices) -> None:
    """All of it has the finish "carpet", whose uv spans its top."""
    width, pile, depth = measures(rng, 2.3, 0.01, 1.6)
    if rng.attribute("outline", "rectangular") == "round":
        rings = np.array([ring(width, depth, y, OVAL) for y in (0, pile)])
        p.loft("carpet", rings, uv=rings[..., ::2] / (width, -depth) + 0.5)
    else:
        _lay(p, rng, "carpet", width, depth, pile)


def _lay(p: Parts, rng: Choices, finish: str, width: float, depth: float, pile: float) -> None:
    rng.attribute("outline", "rectangular")
    with p.at((0, 0, 0), "x", -math.pi / 2):  # so that the pattern's uv spans the top
        p.box(finish, width, depth, (0, pile))


FAMILIES = (
    Family("rug", area_rug, 2),
    Family("rug", runner),
    Family("rug", mat),
    Family("rug", round_rug, held_out=True),
)
KINDS = (Kind("rug", "flat", flat, {"outline": ("rectangular", "round")}, families=(area_rug, runner, mat, round_rug)),)
