"""Doors and windows. All but a door's bare leaf fill their box's rectangle, so they cover a hole of that size.

The wall's face is at z = 0, and handles and sills reach PROUD_M in front of it.
"""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from data_tools.frames import transform
from data_tools.synth.choices import Choices
from data_tools.synth.furniture import props
from data_tools.synth.furniture.family import Family
from data_tools.synth.furniture.kind import NO_OR_YES, Kind
from data_tools.synth.parts import Parts

PROUD_M = 0.05
_BEHIND_M = 0.09
_LEAF_M = 0.04  # a door's thickness
_PANEL_RAILS = {1: (0, 1), 2: (0, 0.42, 1), 3: (0, 0.4, 0.82, 1), 4: (0, 0.25, 0.5, 0.75, 1)}  # by rows of panels

type Range = tuple[float, float]
type Leaf = Callable[[Parts, Choices, str, float, float], None]  # of a finish, a width and a height, centred on z = 0


def flush(p: Parts, rng: Choices) -> str:
    return _single_door(p, rng, _flush_leaf)


def panelled(p: Parts, rng: Choices) -> str:
    return _single_door(p, rng, _panelled_leaf)


def glazed(p: Parts, rng: Choices) -> str:
    return _single_door(p, rng, _glazed_leaf)


def leaf(p: Parts, rng: Choices) -> str:
    """Without a casing, to stand open. Its hinge is at -x."""
    width, draw = _door_width(rng), _leaf(rng, "flush", "flush", *["panelled"] * 3, "glazed")
    draw(p, rng, _door_finish(rng), width, _door_height(rng))
    with p.both_ends():
        _handle(p, rng, width / 2 - 0.07, _LEAF_M / 2)
    return "open_door"


def double(p: Parts, rng: Choices) -> str:
    width, height, finish = rng.uniform(0.55, 0.8), _door_height(rng), _door_finish(rng)
    with p.both_sides(), p.at((-width / 2, 0, -_LEAF_M / 2)):
        _leaf(rng, "flush", "panelled", "glazed", "glazed")(p, rng, finish, width - 0.008, height)
        _handle(p, rng, width / 2 - 0.06, _LEAF_M / 2)
    _door_casing(p, rng, finish, 2 * width, height)
    return "wide_door"


def sliding(p: Parts, rng: Choices) -> str:
    """A closet's two leaves, one behind the other."""
    width, height, finish = rng.uniform(0.6, 0.92), _door_height(rng), _door_finish(rng)
    with p.copies([_shift(-width / 2, -0.05), _shift(width / 2, -0.01)]):
        _leaf(rng, "flush", "panelled")(p, rng, finish, width, height)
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
    with p.copies([_shift(x, -_LEAF_M / 2) for x in (np.arange(count) - (count - 1) / 2) * width]):
        _leaf(rng, "flush", "panelled", "louvred")(p, rng, finish, width - 0.008, height)
    with p.both_sides():
        p.rod(rng.pick(("metal", finish)), (width / 2, 0.95, 0), (width / 2, 0.95, PROUD_M * 0.7), 0.01, 1.7)
    _door_casing(p, rng, finish, count * width, height)
    return "wide_door"


def sash(p: Parts, rng: Choices) -> str:
    count, height = rng.pick((1, 1, 1, 2, 2, 3)), rng.uniform(0.9, 1.65)
    panes = _panes(rng, (1, 1), (1, 1), (2, 1), (2, 2), (3, 2))
    return _window(p, rng, count * rng.uniform(0.6, 0.95), height, count, (0, 0.5, 1), panes)


def casement(p: Parts, rng: Choices) -> str:
    count, height = rng.pick((1, 2, 2, 2, 3, 4)), rng.uniform(0.8, 1.5)
    rails = (0, 0.72, 1) if rng.attribute("transom", rng.pick((False, False, True))) else (0, 1)
    panes = _panes(rng, (1, 1), (1, 1), (1, 1), (1, 3), (2, 3))
    return _window(p, rng, count * rng.uniform(0.48, 0.75), height, count, rails, panes)


def picture(p: Parts, rng: Choices) -> str:
    return _window(p, rng, rng.uniform(1.2, 2.9), rng.uniform(1.0, 1.8), rng.count(1, 3), (0, 1), (1, 1))


def small(p: Parts, rng: Choices) -> str:
    """As over a bath or a sink."""
    width = rng.uniform(0.45, 1.2)
    return _window(p, rng, width, rng.uniform(0.5, 0.95), 1 + (width > 0.75), (0, 1), (1, 1))


def french(p: Parts, rng: Choices) -> str:
    count, panes = rng.pick((2, 2, 2, 3)), _panes(rng, (1, 1), (1, 1), (2, 5), (1, 4))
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
_LEAF = {"leaf": ("flush", "panelled", "glazed")}
_WINDOW = {"sections": (1, 2, 3, 4, 5), "blind": ("none", "venetian", "vertical", "roller")}
KINDS = (
    Kind("door", "flush", flush, built_side="right"),
    Kind(
        "door",
        "panelled",
        panelled,
        {"rows": (1, 2, 3, 4), "columns": (1, 2)},
        families=(props.door,),
        built_side="right",
    ),
    Kind("door", "glazed", glazed, {"glazing": ("full", "half"), "panes": (1, 6, 8, 9)}, built_side="right"),
    Kind("door", "open", leaf, _LEAF),
    Kind("door", "double", double, _LEAF),
    Kind("door", "sliding", sliding, {"leaf": ("flush", "panelled")}),
    Kind("door", "bifold", bifold, {"leaf": ("flush", "panelled", "louvred"), "leaves": (2, 4)}),
    Kind(
        "window",
        "casement",
        casement,
        _WINDOW | {"panes": (1, 3, 6), "transom": NO_OR_YES},
        families=(picture, small, props.window),
    ),
    Kind("window", "sash", sash, _WINDOW | {"panes": (1, 2, 4, 6)}),
    Kind("window", "french", french, _WINDOW | {"panes": (1, 4, 10)}),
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
    with p.at((0, 0, -_LEAF_M / 2)):
        draw(p, rng, finish, width - 0.012, height - 0.006)
        _handle(p, rng, width / 2 - 0.07, _LEAF_M / 2)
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


def _handle(p: Parts, rng: Choices, x: float, z: float) -> None:
    """A lever or a knob, on the face at `z`."""
    y, tip = rng.uniform(0.92, 1.05), z + PROUD_M
    if rng.chance(0.3):
        p.box("metal", (x - 0.02, x + 0.02), (y - 0.13, y + 0.07), (z, z + 0.005))
    if rng.chance(0.55):
        p.tube("metal", [(x, y, z), (x, y, tip - 0.01), (x - 0.12, y, tip - 0.01)], 0.01, sides=6)
    else:
        p.tube("metal", [(x, y, z), (x, y, z + 0.02), (x, y, tip - 0.015), (x, y, tip)], np.array([3, 1, 3, 2]) / 100)


def _leaf(rng: Choices, *names: str) -> Leaf:
    leaves = {"flush": _flush_leaf, "panelled": _panelled_leaf, "glazed": _glazed_leaf, "louvred": _louvred_leaf}
    return leaves[rng.attribute("leaf", rng.pick(names))]


def _flush_leaf(p: Parts, _rng: Choices, finish: str, width: float, height: float) -> None:
    p.box(finish, width, (0, height), _LEAF_M)


def _panelled_leaf(p: Parts, rng: Choices, finish: str, width: float, height: float) -> None:
    rails = _PANEL_RAILS[rng.attribute("rows", rng.pick((1, 2, 2, 3, 3, 4)))]
    stile, is_raised = min(rng.uniform(0.09, 0.12), width / 5), rng.chance(0.65)
    p.box(finish, width - 0.01, (0.005, height - 0.005), 0.012)
    columns = rng.attribute("columns", rng.count(1, 1 + (width > 0.6)))
    for (left, right), (low, high) in _framed(p, finish, width, height, columns, rails, stile):
        if is_raised:
            p.box(finish, (left + 0.025, right - 0.025), (low + 0.025, high - 0.025), 0.032)


def _glazed_leaf(p: Parts, rng: Choices, finish: str, width: float, height: float) -> None:
    rails = (0, 1) if rng.attribute("glazing", rng.pick(("full", "half"))) == "full" else (0, 0.45, 1)
    panes = _panes(rng, (1, 1), (2, 3), (3, 3), (2, 4))
    *solid, (x, y) = _framed(p, finish, width, height, 1, rails, rng.uniform(0.09, 0.14))
    p.box(rng.pick(("glass", "landscape")), x, y, 0.008)
    _glazing_bars(p, finish, x, y, (-0.014, 0.014), panes)
    for cell in solid:
        p.box(finish, *cell, 0.014)


def _louvred_leaf(p: Parts, _rng: Choices, finish: str, width: float, height: float) -> None:
    p.box(finish, width - 0.01, (0.005, height - 0.005), 0.004)
    for x, (low, high) in _framed(p, finish, width, height, 1, (0, 0.45, 1), 0.05):
        for y in np.arange(low + 0.01, high - 0.02, 0.06):
            p.box(finish, x, (y, y + 0.035), 0.034)


def _framed(
    p: Parts, finish: str, width: float, height: float, columns: int, rails: tuple[float, ...], bar: float
) -> list[tuple[Range, Range]]:
    """Stiles, and rails at those shares of the height. Returns the x and y ranges of each gap, lowest first."""
    xs, ys = np.linspace(-1, 1, columns + 1) * (width - bar) / 2, bar / 2 + np.array(rails) * (height - bar)
    for x in xs:
        p.box(finish, (x - bar / 2, x + bar / 2), (0, height), _LEAF_M)
    for y in ys:
        p.box(finish, width - 0.002, (y - bar / 2, y + bar / 2), _LEAF_M - 0.002)
    return [
        ((left + bar / 2, right - bar / 2), (low + bar / 2, high - bar / 2))
        for low, high in pairwise(ys)
        for left, right in pairwise(xs)
    ]


def _panes(rng: Choices, *grids: tuple[int, int]) -> tuple[int, int]:
    """One of the grids, each so many panes across and up."""
    by_count = {across * up: (across, up) for across, up in grids}
    across, up = rng.pick(grids)
    return by_count[rng.attribute("panes", across * up)]


def _glazing_bars(p: Parts, finish: str, x: Range, y: Range, z: Range, panes: tuple[int, int]) -> None:
    for middle in np.linspace(*x, panes[0] + 1)[1:-1]:
        p.box(finish, (middle - 0.01, middle + 0.01), y, z)
    for middle in np.linspace(*y, panes[1] + 1)[1:-1]:
        p.box(finish, x, (middle - 0.01, middle + 0.01), z)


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
        for x, y in _framed(p, frame, width, height, columns, rails, rng.uniform(0.035, 0.085)):
            _glazing_bars(p, frame, x, y, (-0.02, 0.005), panes)
    with p.both_sides():
        p.box("trim", (width / 2, width / 2 + side), (0, height), (-_BEHIND_M, 0.02))
    p.box("trim", width + 2 * side, (height, height + side), (-_BEHIND_M, 0.02))
    p.box("trim", width + 2 * side, (-0.035, 0), (-_BEHIND_M, PROUD_M))
    drawn = rng.pick(("venetian", "venetian", "vertical", "roller")) if rng.chance(0.55) else "none"
    blinds = {"venetian": _venetian_blind, "vertical": _vertical_blind, "roller": _roller_blind}
    if (blind := rng.attribute("blind", drawn)) != "none":
        blinds[blind](p, rng, width, height)
    return "window"


def _venetian_blind(p: Parts, rng: Choices, width: float, height: float) -> None:
    hem, pitch = height * rng.pick((0, 0, rng.uniform(0.1, 0.8))), rng.uniform(0.035, 0.06)
    finish, cover = rng.pick(("trim", "blind")), rng.uniform(0.35, 0.92)
    p.box("trim", width, (height - 0.05, height), (-0.02, 0.03))
    for y in np.arange(hem, height - 0.05, pitch):
        p.box(finish, width - 0.01, (y, y + pitch * cover), (-0.004, 0.004))


def _vertical_blind(p: Parts, rng: Choices, width: float, height: float) -> None:
    turn, finish = rng.uniform(0.15, 0.75), rng.pick(("trim", "blind"))
    p.box("trim", width, (height - 0.05, height), (-0.03, 0.04))
    for x in np.arange(0.045 - width / 2, width * rng.pick((0.5, 0.5, rng.uniform(-0.2, 0.4))) - 0.04, 0.085):
        with p.at((x, 0, 0.005), "y", turn):
            p.box(finish, 0.088, (0.01, height - 0.05), 0.002)


def _roller_blind(p: Parts, rng: Choices, width: float, height: float) -> None:
    hem, finish = height * rng.pick((0.02, *rng.uniform(0.25, 0.85, 2))), rng.pick(("blind", "blind", "sheet"))
    p.rod(finish, (-width / 2, height - 0.03, 0), (width / 2, height - 0.03, 0), 0.025)
    p.box(finish, width - 0.02, (hem, height - 0.03), (-0.012, -0.008))
    p.box("trim", width - 0.02, (hem - 0.015, hem + 0.01), (-0.018, -0.002))
