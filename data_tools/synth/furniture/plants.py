"""Potted plants and cut flowers."""

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture.family import Family
from data_tools.synth.furniture.kind import Kind
from data_tools.synth.furniture.measures import between
from data_tools.synth.parts import Parts, cross, unit

_UP = np.array((0, 1, 0))
_LEAVES_ALONG_STALK = np.linspace(0.45, 1, 6)[:, None]


def bushy(p: Parts, rng: Choices) -> str:
    """A shrub, or a small tree."""
    height = _height(rng)
    soil = _pot(p, rng, height)
    crown = min(height * rng.uniform(0.22, 0.3), 0.36)
    reach_x, reach_z = _reach(rng, crown * 0.7, margin_m=crown * 0.3)
    fork = np.array((0, max(soil, height - 2.4 * crown), 0))
    p.rod("wood", (0, soil - 0.03, 0), fork + 0.01 * _UP, 0.004 + height * 0.008, sides=5)
    for _ in range(rng.count(12, 16)):
        x, drop, z = rng.uniform(-1, 1), rng.uniform(0.4, 1.8), rng.uniform(-1, 1)
        tip = np.array((x * reach_x, height - crown * drop, z * reach_z))
        p.rod("foliage", fork, tip, 0.003, sides=3)
        roots = fork + (tip - fork) * _LEAVES_ALONG_STALK
        headings, lengths = zip(*[(rng.normal(size=3), rng.uniform(0.4, 0.6)) for _ in roots], strict=True)
        reaches = unit(np.array(headings)) * crown * np.array(lengths)[:, None]
        spines = roots[:, None] + reaches[:, None] * np.array([[0], [0.5], [1]])
        for blade in _blades(spines, crown * 0.14 * np.array((0.1, 1, 0.05))):
            p.loft("foliage", blade)
    return _role(height)


def arching(p: Parts, rng: Choices) -> str:
    """A palm, a fern or broad leaves on long stalks."""
    height = _height(rng)
    soil = _pot(p, rng, height)
    breadth, stalk = rng.uniform(0.03, 0.075) * height**0.7, rng.pick((0.06, 0.06, 0.7))
    along, (reach_x, reach_z) = np.linspace(0, 1, 6), _reach(rng, min(height * 0.55, 0.56))
    for _ in range(rng.count(18, 34)):
        bearing, droop = rng.uniform(0, 2 * np.pi), rng.uniform(0.1, 0.6)
        out = (droop + 0.4) * along**1.6
        rise = (height - soil) * rng.uniform(0.75, 1.1) * (along - droop * along**3)
        spine = np.array([reach_x * out * np.cos(bearing), soil - 0.02 + rise, reach_z * out * np.sin(bearing)]).T
        _leaf(p, spine, breadth * np.array((0.06, stalk / 2, stalk, 1, 0.85, 0.03)))
    return _role(height)


def bouquet(p: Parts, rng: Choices) -> str:
    vase, spread = rng.uniform(0.13, 0.25), rng.uniform(0.08, 0.17)
    p.lathe(
        rng.pick(("ceramic", "glass")), [(0.04, 0), (0.06, vase * 0.4), (0.035, vase * 0.85), (0.045, vase)], sides=10
    )
    (reach_x, reach_z), rise = (
        _reach(rng, spread, margin_m=0.02),
        max(rng.length("height", vase + 0.28) - vase, 0.08) / 0.28,
    )
    neck = np.array((0, vase - 0.02, 0))
    for _ in range(rng.count(10, 18)):
        tip = neck + between(rng, (-1, 0.12, -1), (1, 0.28, 1)) * (reach_x, rise, reach_z)
        _leaf(p, neck + np.outer((0, 0.6, 1), tip - neck), np.array((0.003, 0.022, 0.003)))
        p.lathe(f"plastic:{rng.count(1, 2)}", [(0.008, -0.015), (0.032, 0.005), (0.015, 0.028)], tip, sides=6)
    return "plant_small"


def spiky(p: Parts, rng: Choices) -> str:
    """Upright blades."""
    height = rng.length("height", rng.uniform(0.35, 1.1))
    reach = _reach(rng, 0.16 * height)
    gather = min(1, 0.16 * height / reach.max()) / 4  # of the roots, into the pot
    soil = _pot(p, rng, height * 1.2)
    for _ in range(rng.count(9, 18)):
        x, z = rng.uniform(-1, 1, 2) * reach
        spine = [
            (x * gather, soil - 0.02, z * gather),
            (x / 2, (soil + height) / 2, z / 2),
            (x, height * rng.uniform(0.75, 1), z),
        ]
        _leaf(p, np.array(spine), height * np.array((0.02, 0.04, 0.002)))
    return _role(height)


def _height(rng: Choices) -> float:
    return rng.length("height", rng.pick((rng.uniform(0.25, 0.55), rng.uniform(0.8, 1.85))))


def _reach(rng: Choices, drawn_m: float, margin_m: float = 0) -> np.ndarray:
    """How far its stalks reach along x and z. Leaves add the margin."""
    spans = [rng.length(side, 2 * (drawn_m + margin_m)) for side in ("width", "depth")]
    return np.maximum(np.array(spans) / 2 - margin_m, 0.01)


def _role(height: float) -> str:
    return "plant_small" if height < 0.65 else "plant_large"


def _pot(p: Parts, rng: Choices, plant_height: float) -> float:
    """Returns the height of the soil."""
    radius = 0.035 + plant_height * rng.uniform(0.07, 0.1)
    rim = radius * rng.uniform(1.4, 2)
    profile = [(radius * rng.uniform(0.6, 1), 0), (radius, rim * 0.7), (radius, rim)]
    p.lathe(rng.pick(("ceramic", "ceramic", "wicker", "white")), profile, sides=12)
    p.lathe("dark", [(radius * 0.88, rim - 0.01), (radius * 0.88, rim + 0.002)], sides=12)
    return rim


def _blades(spines: np.ndarray, half_widths: np.ndarray) -> np.ndarray:
    """(..., K, 3) points along leaves, (K,) -> (..., K, 3, 3) rings of thin blades of V section."""
    first, last = spines[..., :1, :], spines[..., -1:, :]
    across, padded = unit(cross(last - first, _UP)), np.concatenate([first, spines, last], axis=-2)
    edge = half_widths[:, None] * across
    keel = half_widths[:, None] * 0.3 * unit(cross(padded[..., 2:, :] - padded[..., :-2, :], across))
    return np.stack([spines - edge, spines + keel, spines + edge], axis=-2)


def _leaf(p: Parts, spine: np.ndarray, half_widths: np.ndarray) -> None:
    p.loft("foliage", _blades(spine, half_widths))


FAMILIES = (
    Family("plant", bushy, 2),
    Family("plant", arching, 2),
    Family("plant", bouquet),
    Family("plant", spiky, held_out=True),
)
KINDS = (
    Kind("plant", "bushy", bushy, is_irregular=True),
    Kind(
        "plant",
        "fronds",
        arching,
        {"leaves": ("arching", "upright")},
        variants={("leaves", "upright"): spiky},
        is_irregular=True,
    ),
    Kind("plant", "bouquet", bouquet, is_irregular=True),
)
