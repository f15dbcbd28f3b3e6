"""Curtain families. A room stretches each to its window."""

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture.bathrooms import shower_curtain
from data_tools.synth.furniture.family import Family
from data_tools.synth.furniture.kind import NO_OR_YES, Kind
from data_tools.synth.furniture.measures import measures
from data_tools.synth.parts import Parts

_CLOTH_M, _RAIL_M = 0.004, 0.024
_STEPS_A_PLEAT, _MOST_PLEATS = 5, 30


def panel(p: Parts, rng: Choices) -> str:
    _pleated(p, rng, rng.uniform(0.35, 0.7), rng.uniform(1.7, 2.4), rng.uniform(0.07, 0.12))
    return "curtain_panel"


def tied_back(p: Parts, rng: Choices) -> str:
    waist = rng.uniform(0.3, 0.5)
    gather = ((0, waist + 0.15), (rng.uniform(0.3, 0.42), waist), (0.55, 0.8), (1, 1))
    _pleated(p, rng, rng.uniform(0.45, 0.8), rng.uniform(1.7, 2.4), rng.uniform(0.07, 0.12), gather)
    return "curtain_panel"


def drawn(p: Parts, rng: Choices) -> str:
    width, height = rng.uniform(1.3, 2.8), rng.uniform(1.6, 2.4)
    _pleated(p, rng, width, height, rng.uniform(0.11, 0.2))
    if rng.attribute("rail", rng.chance(0.6)):
        p.rod("metal", (-width / 2 - 0.05, height - 0.03, 0), (width / 2 + 0.05, height - 0.03, 0), 0.012)
    return "curtain_drawn"


def valance(p: Parts, rng: Choices) -> str:
    """A short curtain across the top of a window."""
    _pleated(p, rng, rng.uniform(1.0, 2.0), rng.uniform(0.5, 0.6), rng.uniform(0.08, 0.14))
    return "valance"


def pinch_pleated(p: Parts, rng: Choices) -> str:
    """It spreads towards its hem."""
    _pleated(p, rng, rng.uniform(0.45, 0.8), rng.uniform(1.8, 2.4), 0.09, ((0, 1), (0.9, 0.75), (1, 0.8)))
    return "curtain_panel"


def straight(p: Parts, rng: Choices) -> None:
    width, height, depth = measures(rng, 1.4, 2.1, 0.08)
    rail = _RAIL_M * rng.attribute("rail", False)
    _pleated(p, rng, width, height, max(0.13, depth), headroom_m=rail)
    if rail:
        p.rod("metal", (-width / 2, height - rail / 2, 0), (width / 2, height - rail / 2, 0), min(rail, depth) / 2)


def _pleated(
    p: Parts,
    rng: Choices,
    width: float,
    height: float,
    pleat_m: float,
    gather: tuple[tuple[float, float], ...] = ((0, 1), (1, 1)),
    headroom_m: float = 0,
) -> None:
    """Cloth centred on x = 0. `gather` gives its share of the width at shares of the height, from the hem up."""
    rng.attribute("rail", False)
    rise, spread = np.array(gather).T
    width, height = rng.length("width", width), rng.length("height", height) - headroom_m
    pleats = min(max(3, round(width / pleat_m)), _MOST_PLEATS)
    along = np.linspace(0, 1, pleats * _STEPS_A_PLEAT + 1)[:, None]
    wander = np.sin(along * pleats * rng.uniform(1, 2.5) + rng.uniform(0, 6)) * (1.3 - rise)
    sway = (rng.length("depth", 2 * rng.uniform(0.025, 0.045) + _CLOTH_M) - _CLOTH_M) / 2
    z = sway * np.sin(2 * np.pi * pleats * along + wander) * (1 - 0.3 * rise)
    front = np.stack(np.broadcast_arrays((along - 0.5) * width * spread, rise * height, z), axis=-1)
    p.loft("drape", np.concatenate([front, front[:, ::-1] - (0, 0, _CLOTH_M)], axis=1))


FAMILIES = (
    Family("curtain", panel, 2),
    Family("curtain", tied_back),
    Family("curtain", drawn, 2),
    Family("curtain", valance),
    Family("curtain", pinch_pleated, held_out=True),
)
KINDS = (
    Kind(
        "curtain",
        "straight",
        straight,
        {"rail": NO_OR_YES},
        families=(drawn, panel, valance, pinch_pleated, shower_curtain),
    ),
    Kind("curtain", "tied_back", tied_back),
)
