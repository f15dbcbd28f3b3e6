"""Doors built to measure. They are alike from both sides of z = 0, and all that are shut are opaque throughout."""

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture import leaves, openings, props
from data_tools.synth.furniture.kind import Kind
from data_tools.synth.furniture.leaves import LEAF_M, PROUD_M, Leaf
from data_tools.synth.furniture.measures import measures
from data_tools.synth.parts import Parts

_CASING_M, _GAP_M = 0.065, 0.005
_LEVER_M = PROUD_M + 0.0015  # how far its corners reach
_MOST_LEAF_SHARE = 0.6  # of a thin box's depth; its handles get the rest
_LEAST_DEPTH_FOR_WIDTH = 1.2  # a box that is deeper than this holds a door that faces sideways


def flush(p: Parts, rng: Choices) -> None:
    _door(p, rng, leaves.flush)


def panelled(p: Parts, rng: Choices) -> None:
    _door(p, rng, leaves.panelled)


def glazed(p: Parts, rng: Choices) -> None:
    _door(p, rng, leaves.glazed)


def open_leaf(p: Parts, rng: Choices) -> None:
    _door(p, rng, leaves.one_of(rng, "flush"), has_casing=False)


def double(p: Parts, rng: Choices) -> None:
    _door(p, rng, leaves.one_of(rng, "flush"), count=2)


def sliding(p: Parts, rng: Choices) -> None:
    _door(p, rng, leaves.one_of(rng, "flush"), count=2, slides=True)


def bifold(p: Parts, rng: Choices) -> None:
    count = rng.attribute("leaves", 4 if rng.length("width", 1.4) > 1.1 else 2)
    _door(p, rng, leaves.one_of(rng, "flush"), count, folds=True)


def doorway(p: Parts, rng: Choices) -> None:
    """A casing with no leaf."""
    width, height, depth = measures(rng, 0.93, 2.1, 0.14)
    with p.both_sides():
        p.box("trim", (width / 2 - _CASING_M, width / 2), (0, height), depth)
    p.box("trim", width, (height - _CASING_M, height), depth)


def _door(
    p: Parts,
    rng: Choices,
    leaf: Leaf,
    count: int = 1,
    has_casing: bool = True,
    slides: bool = False,
    folds: bool = False,
) -> None:
    width, height, depth = measures(rng, 0.93 if count == 1 else 1.5, 2.1, 0.14)
    is_sideways = depth > width * _LEAST_DEPTH_FOR_WIDTH
    if is_sideways:
        width, depth = depth, width
    thickness = min(LEAF_M, depth * _MOST_LEAF_SHARE / (1 + slides))
    with p.at((0, 0, 0), "y", np.pi / 2 * is_sideways):
        if has_casing:
            width, height = width - 2 * _CASING_M, height - _CASING_M
            _casing(p, width, height, depth)
        else:
            thickness = max(thickness, depth - 2 * PROUD_M)
        pitch = width / count
        middles = ((np.arange(count) + 0.5) * pitch - width / 2).tolist()
        if slides:
            _sliding_leaves(p, rng, leaf, width, height, thickness)
            return
        gap = _GAP_M * has_casing
        for middle in middles:
            with p.at((middle, 0, 0)), p.scaled(z=thickness / LEAF_M):
                leaf(p, rng, "wood", pitch - gap, height - gap)
        if has_casing:
            _seams(p, np.linspace(-width / 2, width / 2, count + 1).tolist(), height, thickness / 4)
        reach = min(PROUD_M, (depth - thickness) / 2)
        with p.both_ends(), p.at((0, 0, thickness / 2)), p.scaled(z=reach / _LEVER_M):
            _handles(p, rng, pitch, count, folds)


def _casing(p: Parts, width: float, height: float, depth: float) -> None:
    with p.both_sides():
        p.box("trim", (width / 2, width / 2 + _CASING_M), (0, height), depth)
    p.box("trim", width + 2 * _CASING_M, (height, height + _CASING_M), depth)


def _seams(p: Parts, edges: list[float], height: float, thickness: float) -> None:
    """The darkness in the gaps around the leaves."""
    for x in edges:
        p.box("dark", (x - _GAP_M, x + _GAP_M), (0, height), thickness)
    p.box("dark", (edges[0], edges[-1]), (height - 2 * _GAP_M, height + _GAP_M), thickness)


def _handles(p: Parts, rng: Choices, leaf_width: float, count: int, folds: bool) -> None:
    if count == 1:
        leaves.handle(p, rng, leaf_width / 2 - 0.07, 0)
        return
    with p.both_sides():
        if folds:
            p.rod("metal", (leaf_width / 2, 0.95, -0.015), (leaf_width / 2, 0.95, PROUD_M * 0.7), 0.008, 2)
        else:
            leaves.handle(p, rng, -0.06, 0)


def _sliding_leaves(p: Parts, rng: Choices, leaf: Leaf, width: float, height: float, thickness: float) -> None:
    """One behind the other, overlapping by a stile."""
    leaf_width = width / 2 + 0.03
    for side in (-1, 1):
        with p.at((side * (width - leaf_width) / 2, 0, side * thickness / 2)), p.scaled(z=thickness / LEAF_M):
            leaf(p, rng, "wood", leaf_width, height)
            pull = side * (leaf_width / 2 - 0.06)
            p.box("metal", (pull - 0.015, pull + 0.015), (0.92, 1.06), LEAF_M + 0.008)


_LEAVES = {"leaf": ("flush", "panelled", "glazed")}
_PANELS, _GLAZING = {"rows": (1, 2, 3, 4), "columns": (1, 2)}, {"glazing": ("full", "half"), "panes": (1, 6, 8, 9)}
_BIFOLD = {"leaf": ("flush", "panelled", "louvred"), "leaves": (2, 4)}
KINDS = (  # a side is that of the handle
    Kind("door", "flush", flush, families=(openings.flush,), built_side="right"),
    Kind("door", "panelled", panelled, _PANELS, families=(openings.panelled, props.door), built_side="right"),
    Kind("door", "glazed", glazed, _GLAZING, families=(openings.glazed,), built_side="right"),
    Kind("door", "open", open_leaf, _LEAVES, families=(openings.leaf,)),
    Kind("door", "double", double, _LEAVES, families=(openings.double,)),
    Kind("door", "sliding", sliding, {"leaf": ("flush", "panelled")}, families=(openings.sliding,)),
    Kind("door", "bifold", bifold, _BIFOLD, families=(openings.bifold,)),
    Kind("door", "doorway", doorway),
)
