"""Door leaves and their handles, and the framing that windows share with them."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.parts import Parts

PROUD_M = 0.05  # how far a handle stands out
LEAF_M = 0.04  # a door's thickness
_PANEL_RAILS = {1: (0, 1), 2: (0, 0.42, 1), 3: (0, 0.4, 0.82, 1), 4: (0, 0.25, 0.5, 0.75, 1)}  # by rows of panels

type Range = tuple[float, float]
type Leaf = Callable[[Parts, Choices, str, float, float], None]  # of a finish, a width and a height, centred on z = 0


def one_of(rng: Choices, *names: str) -> Leaf:
    leaves = {"flush": flush, "panelled": panelled, "glazed": glazed, "louvred": louvred}
    return leaves[rng.attribute("leaf", rng.pick(names))]


def flush(p: Parts, _rng: Choices, finish: str, width: float, height: float) -> None:
    p.box(finish, width, (0, height), LEAF_M)


def panelled(p: Parts, rng: Choices, finish: str, width: float, height: float) -> None:
    rails = _PANEL_RAILS[rng.attribute("rows", rng.pick((1, 2, 2, 3, 3, 4)))]
    stile, is_raised = min(rng.uniform(0.09, 0.12), width / 5), rng.chance(0.65)
    p.box(finish, width - 0.01, (0.005, height - 0.005), 0.012)
    columns = rng.attribute("columns", rng.count(1, 1 + (width > 0.6)))
    for (left, right), (low, high) in framed(p, finish, width, height, columns, rails, stile):
        if is_raised:
            p.box(finish, (left + 0.025, right - 0.025), (low + 0.025, high - 0.025), 0.032)


def glazed(p: Parts, rng: Choices, finish: str, width: float, height: float) -> None:
    rails = (0, 1) if rng.attribute("glazing", rng.pick(("full", "half"))) == "full" else (0, 0.45, 1)
    panes = pane_grid(rng, (1, 1), (2, 3), (3, 3), (2, 4))
    *solid, (x, y) = framed(p, finish, width, height, 1, rails, rng.uniform(0.09, 0.14))
    p.box(rng.pick(("glass", "landscape")), x, y, 0.008)
    glazing_bars(p, finish, x, y, (-0.014, 0.014), panes)
    for cell in solid:
        p.box(finish, *cell, 0.014)


def louvred(p: Parts, _rng: Choices, finish: str, width: float, height: float) -> None:
    p.box(finish, width - 0.01, (0.005, height - 0.005), 0.004)
    for x, (low, high) in framed(p, finish, width, height, 1, (0, 0.45, 1), 0.05):
        for y in np.arange(low + 0.01, high - 0.02, 0.06):
            p.box(finish, x, (y, y + 0.035), 0.034)


def handle(p: Parts, rng: Choices, x: float, z: float) -> None:
    """A lever or a knob, on the face at `z`."""
    y, tip = rng.uniform(0.92, 1.05), z + PROUD_M
    if rng.chance(0.3):
        p.box("metal", (x - 0.02, x + 0.02), (y - 0.13, y + 0.07), (z, z + 0.005))
    if rng.chance(0.55):
        p.tube("metal", [(x, y, z), (x, y, tip - 0.01), (x - 0.12, y, tip - 0.01)], 0.01, sides=6)
    else:
        p.tube("metal", [(x, y, z), (x, y, z + 0.02), (x, y, tip - 0.015), (x, y, tip)], np.array([3, 1, 3, 2]) / 100)


def framed(
    p: Parts, finish: str, width: float, height: float, columns: int, rails: tuple[float, ...], bar: float
) -> list[tuple[Range, Range]]:
    """Stiles, and rails at those shares of the height. Returns the x and y ranges of each gap, lowest first."""
    xs, ys = np.linspace(-1, 1, columns + 1) * (width - bar) / 2, bar / 2 + np.array(rails) * (height - bar)
    for x in xs:
        p.box(finish, (x - bar / 2, x + bar / 2), (0, height), LEAF_M)
    for y in ys:
        p.box(finish, width - 0.002, (y - bar / 2, y + bar / 2), LEAF_M - 0.002)
    return [
        ((left + bar / 2, right - bar / 2), (low + bar / 2, high - bar / 2))
        for low, high in pairwise(ys)
        for left, right in pairwise(xs)
    ]


def pane_grid(rng: Choices, *grids: tuple[int, int]) -> tuple[int, int]:
    """One of the grids, each so many panes across and up."""
    by_count = {across * up: (across, up) for across, up in grids}
    across, up = rng.pick(grids)
    return by_count[rng.attribute("panes", across * up)]


def glazing_bars(p: Parts, finish: str, x: Range, y: Range, z: Range, panes: tuple[int, int]) -> None:
    for middle in np.linspace(*x, panes[0] + 1)[1:-1]:
        p.box(finish, (middle - 0.01, middle + 0.01), y, z)
    for middle in np.linspace(*y, panes[1] + 1)[1:-1]:
        p.box(finish, x, (middle - 0.01, middle + 0.01), z)
