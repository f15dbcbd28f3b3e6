"""Hollow shapes and taps, shared by sinks, baths and toilets."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.parts import Parts, Point

INSET_DEPTH_M = 0.17  # from the underside of an inset sink to the worktop
INSET_RIM_M = 0.02  # how far its rim laps over the worktop, at the sides and front
INSET_DECK_M = 0.075  # and at the back, where the tap stands
OVAL, ROUNDED, SQUARE = 2.0, 4.0, 40.0  # exponents of a superellipse
_SIDES = 40
_TALLEST_TAP_M = 0.4


def inset_depth(height_m: float) -> float:
    """From the underside of an inset sink to the worktop, for a sink of that height with its tap."""
    return max(min(INSET_DEPTH_M, height_m * 0.62), height_m - _TALLEST_TAP_M)


def ring(width: float, depth: float, y: float, exponent: float, z: float = 0, x: float = 0) -> np.ndarray:
    """A level superellipse centred on (x, y, z)."""
    return _superellipse(exponent) * (width / 2, 0, depth / 2) + (x, y, z)


@lru_cache(maxsize=32)
def _superellipse(exponent: float) -> np.ndarray:
    angles = np.arange(_SIDES) * 2 * np.pi / _SIDES
    outline = np.stack([np.cos(angles), np.zeros(_SIDES), np.sin(angles)], axis=1)
    return outline / (np.abs(outline) ** exponent).sum(1, keepdims=True) ** (1 / exponent)


def hollow(p: Parts, finish: str, outside: Sequence[np.ndarray], mouth: np.ndarray, floor_y: float) -> None:
    """A vessel: its `outside` rings from the bottom up, then a bowl that sinks from `mouth` to a plughole."""
    centre = mouth.mean(0)
    drop = np.array([0, floor_y - centre[1], 0])
    bowl = [centre + (mouth - centre) * scale + drop * share for scale, share in ((0.95, 0.2), (0.86, 0.85), (0.68, 1))]
    p.loft(finish, np.array([*outside, mouth, *bowl]))
    p.lathe("metal", [(0.025, -0.004), (0.025, 0.002)], centre + drop, sides=8)


def tap(p: Parts, rng: Choices, foot: Point, height: float, reach: float) -> None:
    """A swan neck or a straight spout that points to +z, with one lever or two knobs."""
    with p.at(foot):
        if rng.random() <= 0.5:  # so that a typical one has a swan neck
            radius = min(reach / 2, height * 0.6)
            turns = np.linspace(0, np.pi, 6)
            arch = [(0, height - radius * (1 - np.sin(turn)), reach / 2 * (1 - np.cos(turn))) for turn in turns]
            p.tube("chrome", [(0, 0, 0), *arch], 0.011, sides=6)
        else:
            p.rod("chrome", (0, 0, 0), (0, height * 0.7, 0), 0.018)
            p.rod("chrome", (0, height * 0.5, 0), (0, height * 0.75, reach), 0.012, sides=6)
        if rng.chance(0.5):
            p.rod("chrome", (0, height * 0.3, 0), (0.07, height * 0.3 + 0.04, 0), 0.008, sides=6)
        else:
            with p.both_sides():
                p.lathe("chrome", [(0.016, 0), (0.012, 0.03), (0.022, 0.04), (0.018, 0.06)], (0.08, 0, 0), sides=6)
