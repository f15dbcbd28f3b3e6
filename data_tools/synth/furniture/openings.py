"""Doors and windows. All but a door's bare leaf fill their box's rectangle, so they cover a hole of that size.

The wall's face is at z = 0, and handles and sills reach PROUD_M in front of it.
"""

import numpy as np

from data_tools.frames import transform
from data_tools.synth.choices import Choices
from data_tools.synth.furniture import leaves
from data_tools.synth.furniture.blinds import BLINDS
from data_tools.synth.furniture.family import Family
from data_tools.synth.furniture.leaves import LEAF_M, PROUD_M, Leaf
from data_tools.synth.parts import Parts

_BEHIND_M = 0.09
# Panes across and up, each as often as it is listed.
SASH_PANES = ((1, 1), (1, 1), (2, 1), (2, 2), (3, 2))
CASEMENT_PANES = ((1, 1), (1, 1), (1, 1), (1, 3), (2, 3))
FRENCH_PANES = ((1, 1), (1, 1), (2, 5), (1, 4))


def flush(p: Parts, rng: Choices) -> str:
    return _single_door(p, rng, leaves.flush)


def panelled(p: Parts, rng: Choices) -> str:
    return _single_door(p, rng, leaves.panelled)


def glazed(p: Parts, rng: Choices) -> str:
    return _single_door(p, rng, leaves.glazed)


def leaf(p: Parts, rng: Choices) -> str:
    """Without a casing, to stand open. Its hinge is at -x."""
    width, draw = _door_width(rng), leaves.one_of(rng, "flush", "flush", *["panelled"] * 3, "glazed")
    draw(p, rng, _door_finish(rng), width, _door_height(rng))
    with p.both_ends():
        leaves.handle(p, rng, width / 2 - 0.07, LEAF_M / 2)
    return "open_door"


def double(p: Parts, rng: Choices) -> str:
    width, height, finish = rng.uniform(0.55, 0.8), _door_height(rng), _door_finish(rng)
    with p.both_sides(), p.at((-width / 2, 0, -LEAF_M / 2)):
        leaves.one_of(rng, "flush", "panelled", "glazed", "glazed")(p, rng, finish, width - 0.008, height)
        leaves.handle(p, rng, width / 2 - 0.06, LEAF_M / 2)
    _door_casing(p, rng, finish, 2 * width, height)
    return "wide_door"


def sliding(p: Parts, rng: Choices) -> str:
    """A closet's two leaves, one behind the other."""
    width, height, finish = rng.uniform(0.6, 0.92), _door_height(rng), _door_finish(rng)
    with p.copies([_shift(-width / 2, -0.05), _shift(width / 2, -0.01)]):
        leaves.one_of(rng, "flush", "panelled")(p, rng, finish, width, height)
    with p.both_sides():
        p.box("metal", (width - 0.09, width - 0.06), (0.92, 1.06), (-0.04, 0.014))
    _door_casing(p, rng, finish, 2 * width, height)
    return "wide_door"


def bifold(p: Parts, rng: Choices) -> str:
    """A closet's two or four narrow leaves."""
    count, width, height, finish = (
        rng.attribute("leaves", rng.pick((2, 4, 4))),
        rng.uniform(0.3, 0.45),
        _door_height(rng),
        _door_finish(rng),
    )
    with p.at((0, 0, -LEAF_M / 2)), p.along((np.arange(count) - (count - 1) / 2) * width):
        leaves.one_of(rng, "flush", "panelled", "louvred")(p, rng, finish, width - 0.008, height)
    with p.both_sides():
        p.rod(rng.pick(("metal", finish)), (width / 2, 0.95, 0), (width / 2, 0.95, PROUD_M * 0.7), 0.01, 1.7)
    _door_casing(p, rng, finish, count * width, height)
    return "wide_door"


def sash(p: Parts, rng: Choices) -> str:
    count, height = rng.pick((1, 1, 1, 2, 2, 3)), rng.uniform(0.9, 1.65)
    panes = leaves.pane_grid(rng, *SASH_PANES)
    return _window(p, rng, count * rng.uniform(0.6, 0.95), height, count, (0, 0.5, 1), panes)


def casement(p: Parts, rng: Choices) -> str:
    count, height = rng.pick((1, 2, 2, 2, 3, 4)), rng.uniform(0.8, 1.5)
    rails = (0, 0.72, 1) if rng.attribute("transom", rng.pick((False, False, True))) else (0, 1)
    panes = leaves.pane_grid(rng, *CASEMENT_PANES)
    return _window(p, rng, count * rng.uniform(0.48, 0.75), height, count, rails, panes)


def picture(p: Parts, rng: Choices) -> str:
    return _window(p, rng, rng.uniform(1.2, 2.9), rng.uniform(1.0, 1.8), rng.count(1, 3), (0, 1), (1, 1))


def small(p: Parts, rng: Choices) -> str:
    """As over a bath or a sink."""
    width = rng.uniform(0.45, 1.2)
    return _window(p, rng, width, rng.uniform(0.5, 0.95), 1 + (width > 0.75), (0, 1), (1, 1))


def french(p: Parts, rng: Choices) -> str:
    count, panes = rng.pick((2, 2, 2, 3)), leaves.pane_grid(rng, *FRENCH_PANES)
    _window(p, rng, count * rng.uniform(0.65, 1.0), rng.uniform(1.95, 2.1), count, (0, 1), panes)
    return "french_window"


FAMILIES = (
    Family("door", flush),
    Family("door", panelled, 2),
    Family("door", glazed),
    Family("door", leaf, 2),
    Family("door", double),
    Family("door", sliding),
    Family("door", bifold),
    Family("window", sash, 2),
    Family("window", casement, 2),
    Family("window", picture),
    Family("window", small),
    Family("window", french),
)


def _shift(x: float, z: float) -> np.ndarray:
    return transform(np.eye(3), np.array([x, 0, z]))


def _door_width(rng: Choices) -> float:
    return rng.pick((0.66, 0.71, 0.76, 0.76, 0.81, 0.81, 0.83, 0.86, 0.91)) + rng.uniform(-0.01, 0.01)


def _door_height(rng: Choices) -> float:
    """Of the leaf."""
    return rng.pick((1.98, 2.0, 2.03, 2.03, 2.03, 2.03, 2.04, 2.04, 2.06, 2.1, 2.13))


def _door_finish(rng: Choices) -> str:
    return rng.pick(("trim", "trim", "wood"))


def _single_door(p: Parts, rng: Choices, draw: Leaf) -> str:
    width, height, finish = _door_width(rng), _door_height(rng), _door_finish(rng)
    with p.at((0, 0, -LEAF_M / 2)):
        draw(p, rng, finish, width - 0.012, height - 0.006)
        leaves.handle(p, rng, width / 2 - 0.07, LEAF_M / 2)
    for y in (0.25, 1.0, height - 0.25) if rng.chance(0.5) else ():
        p.box("metal", (-width / 2 - 0.004, -width / 2 + 0.012), (y - 0.045, y + 0.045), (-0.01, 0.008))
    _door_casing(p, rng, finish, width, height)
    return "door"


def _door_casing(p: Parts, rng: Choices, leaf_finish: str, width: float, height: float) -> None:
    """Around a clear `width` and `height`, with a dark back that shows in the gaps."""
    finish, side = rng.pick(("trim", leaf_finish)), rng.uniform(0.04, 0.09)
    with p.both_sides():
        p.box(finish, (width / 2, width / 2 + side), (0, height), (-_BEHIND_M, 0.024))
    p.box(finish, width + 2 * side, (height, height + side), (-_BEHIND_M, 0.024))
    p.box("dark", width + side, (0, height + side / 2), (-_BEHIND_M, -0.075))


def _window(
    p: Parts, rng: Choices, width: float, height: float, columns: int, rails: tuple[float, ...], panes: tuple[int, int]
) -> str:
    """Its pane shows the outdoors, so that the whole opening's pixels are the window's."""
    columns = rng.attribute("sections", columns)
    rng.attribute("panes", panes[0] * panes[1])
    rng.attribute("transom", len(rails) > 2)
    side, frame = rng.uniform(0.025, 0.09), rng.pick(("trim", "trim", "trim", "trim", "metal"))
    p.box("landscape", width + 0.02, (-0.01, height + 0.01), (-_BEHIND_M, -0.07))
    with p.at((0, 0, -0.055)):
        for x, y in leaves.framed(p, frame, width, height, columns, rails, rng.uniform(0.035, 0.085)):
            leaves.glazing_bars(p, frame, x, y, (-0.02, 0.005), panes)
    with p.both_sides():
        p.box("trim", (width / 2, width / 2 + side), (0, height), (-_BEHIND_M, 0.02))
    p.box("trim", width + 2 * side, (height, height + side), (-_BEHIND_M, 0.02))
    p.box("trim", width + 2 * side, (-0.035, 0), (-_BEHIND_M, PROUD_M))
    drawn = rng.pick(("venetian", "venetian", "vertical", "roller")) if rng.chance(0.55) else "none"
    if (blind := rng.attribute("blind", drawn)) != "none":
        BLINDS[blind](p, rng, width, height)
    return "window"
