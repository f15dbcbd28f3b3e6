"""Desk families. The sitter is at +z."""

import numpy as np

from data_tools.synth.choices import Attribute, Choices
from data_tools.synth.furniture.joinery import drawers, four_legs, frame_finish, shelves
from data_tools.synth.furniture.kind import NO_OR_YES, YES_OR_NO, Kind
from data_tools.synth.furniture.tables import TOP_M, end_frames, legged_frame, top
from data_tools.synth.parts import Parts


def single_pedestal(p: Parts, rng: Choices) -> str:
    width, depth, under = _worktop(p, rng, 1.05, 1.7)
    _pedestal(p, rng, width, depth, under)
    if rng.attribute("base", "slab" if rng.chance(0.55) else "legs") == "slab":
        p.box("wood", (0.01 - width / 2, 0.04 - width / 2), (0, under), depth - 0.03)
    else:
        with p.both_ends():
            p.post(frame_finish(rng, 0.6), 0.05 - width / 2, depth / 2 - 0.05, under, 0.02)
    _modesty_panel(p, rng, width, depth, under)
    return "desk"


def double_pedestal(p: Parts, rng: Choices) -> str:
    width, depth, under = _worktop(p, rng, 1.35, 1.9)
    with p.both_sides():
        _pedestal(p, rng, width, depth, under)
    if rng.chance(0.5):
        drawers(p, "wood", (0.3 - width / 2, width / 2 - 0.3), (under - 0.08, under), depth - 0.06, 1)
    _modesty_panel(p, rng, width, depth, under)
    return "desk"


def writing(p: Parts, rng: Choices) -> str:
    """A row of shallow drawers on four legs."""
    width, depth, under = _worktop(p, rng, 0.9, 1.5)
    four_legs(p, rng, frame_finish(rng), width - 0.04, depth - 0.04, under, rng.uniform(0.016, 0.032))
    edges = np.linspace(0.04 - width / 2, width / 2 - 0.04, rng.attribute("drawers", rng.count(1, 3)) + 1)
    low = under - rng.uniform(0.07, 0.14)
    for index in range(len(edges) - 1):
        drawers(p, "wood", (edges[index], edges[index + 1]), (low, under), depth - 0.03, 1)
    if rng.chance(0.3):
        p.box("wood", width, (under, under + rng.uniform(0.08, 0.2)), (-depth / 2, rng.uniform(0.02, 0.18) - depth / 2))
    return "desk"


def workstation(p: Parts, rng: Choices) -> str:
    """Slab or steel ends, perhaps with a keyboard tray or side shelves."""
    width, depth, under = _worktop(p, rng, 1.0, 1.85)
    style = rng.attribute("base", rng.pick(("slab", "slab", "tee", "tee", "loop")))
    end_frames(p, rng, width * (1 if style == "slab" else rng.uniform(0.82, 1)), depth * 0.94, under, style)
    _modesty_panel(p, rng, width * (1 if style == "slab" else 0.85), depth, under)
    if style == "slab" and rng.chance(0.45):
        side = rng.uniform(0.25, 0.38)
        with p.at((width / 2 - side / 2, 0, 0)):
            shelves(p, rng, side, (0.03, under), depth * 0.9, rng.count(1, 3), books=False)
    if rng.chance(0.3):
        p.box("wood", (-0.38, 0.2), (under - 0.08, under), (-0.05, depth / 2 - 0.01))
    return "desk"


def l_shaped(p: Parts, rng: Choices) -> str:
    width, depth, under = _worktop(p, rng, 1.45, 2.0, depth_name="top_depth")
    side = rng.uniform(0.42, 0.62)
    end = max(rng.length("depth", depth + rng.uniform(0.45, 1.0)), depth + 0.3) - depth / 2
    p.box("worktop", (-width / 2, side - width / 2), (under, under + 0.018), (depth / 2 - 0.01, end))
    end_frames(p, rng, width, depth * 0.95, under, rng.pick(("slab", "loop")))
    with p.at((side / 2 - width / 2, 0, end - 0.22), "y", np.pi / 2):
        if rng.chance(0.6):
            drawers(p, "wood", (-0.21, 0.21), (0, under), side - 0.02, rng.count(2, 4))
        else:
            p.box("wood", (-0.21, -0.18), (0, under), side - 0.02)
    _modesty_panel(p, rng, width, depth, under)
    return "desk"


def hutch(p: Parts, rng: Choices) -> str:
    """Shelves stand on the back of the top."""
    width, depth, under = _worktop(p, rng, 1.0, 1.5, height_name="top_height")
    end_frames(p, rng, width, depth * 0.96, under, "slab")
    if rng.chance(0.6):
        _pedestal(p, rng, width, depth, under)
    z, shelf = (-depth / 2, rng.uniform(0.2, 0.3) - depth / 2), under + rng.uniform(0.25, 0.5)
    with p.both_sides():
        p.box("wood", (width / 2 - 0.02, width / 2), (under, shelf), z)
    count = rng.count(1, 2)
    height = max(rng.length("height", shelf + count * rng.uniform(0.18, 0.3)), shelf + 0.1)
    shelves(p, rng, width, (shelf, height), z, count, books=False)
    return "desk"


def pupil(p: Parts, rng: Choices) -> str:
    """A light classroom desk with a book shelf."""
    width = rng.length("width", rng.pick((rng.uniform(0.6, 0.8), rng.uniform(1.1, 1.35))))
    depth = rng.length("depth", rng.uniform(0.45, 0.6))
    under = top(p, rng, width, depth, rng.length("height", rng.uniform(0.68, 0.76)))
    if rng.attribute("base", "legs" if rng.chance(0.5) else "tee") == "legs":
        legged_frame(p, rng, width, depth, under)
    else:
        end_frames(p, rng, width * 0.9, depth * 0.9, under, "tee")
    low, z = under - rng.uniform(0.08, 0.13), (-depth * 0.4, depth * rng.uniform(0.05, 0.35))
    p.box("hard", width * 0.84, (low, low + 0.012), z)
    p.box("hard", width * 0.84, (low, under), (z[0], z[0] + 0.012))
    return "desk"


def _worktop(
    p: Parts,
    rng: Choices,
    least_width: float,
    most_width: float,
    depth_name: str = "depth",
    height_name: str = "height",
) -> tuple[float, float, float]:
    width = rng.length("width", rng.uniform(least_width, most_width))
    depth = rng.length(depth_name, rng.uniform(0.52, 0.82))
    return width, depth, top(p, rng, width, depth, rng.length(height_name, rng.uniform(0.72, 0.78)))


def _pedestal(p: Parts, rng: Choices, width: float, depth: float, under: float) -> None:
    span, lift = rng.uniform(0.32, 0.44), rng.pick((0, 0, rng.uniform(0.06, 0.36)))
    span, count = min(span, width * 0.45), rng.attribute("drawers", rng.count(2, 4) - (lift > 0.2))
    with p.at((width / 2 - span / 2 - 0.015, 0, 0)):
        drawers(p, "wood", (-span / 2, span / 2), (lift, under), depth - 0.03, count)
        if lift:
            four_legs(p, rng, frame_finish(rng), span, depth - 0.06, lift + 0.01, 0.018)


def _modesty_panel(p: Parts, rng: Choices, width: float, depth: float, under: float) -> None:
    if rng.attribute("back_panel", rng.chance(0.7)):
        z = rng.uniform(0.03, 0.12) - depth / 2
        p.box("wood", width - 0.05, (rng.uniform(0.03, 0.55), under), (z, z + 0.018))


_PANELLED: dict[str, tuple[Attribute, ...]] = {"back_panel": YES_OR_NO}
_PEDESTAL = _PANELLED | {"drawers": (3, 1, 2, 4)}
_WORKSTATION = _PANELLED | {"base": ("slab", "tee", "loop"), "hutch": NO_OR_YES}
KINDS = (
    Kind("desk", "workstation", workstation, _WORKSTATION, TOP_M, variants={("hutch", True): hutch}),
    Kind("desk", "pedestal", single_pedestal, _PEDESTAL | {"base": ("slab", "legs")}, TOP_M, built_side="right"),
    Kind("desk", "double_pedestal", double_pedestal, _PEDESTAL, TOP_M),
    Kind("desk", "writing", writing, {"drawers": (2, 1, 3)}, TOP_M),
    Kind("desk", "corner", l_shaped, _PANELLED, TOP_M | {"top_depth": (0.5, 0.85)}, built_side="left"),
    Kind("desk", "school", pupil, {"base": ("legs", "tee")}, TOP_M),
)
