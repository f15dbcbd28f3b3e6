"""Table families."""

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture.joinery import drawers, four_legs, frame_finish, rails, round_pad, star_base
from data_tools.synth.furniture.kind import NO_OR_YES, YES_OR_NO, Kind
from data_tools.synth.parts import Parts

_PEDESTALS = ("disc", "star", "turned", "block")


def four_legged(p: Parts, rng: Choices) -> str:
    role, width, depth, height = _proportions(rng)
    under = top(p, rng, width, depth, height)
    legged_frame(p, rng, width, depth, under)
    return role


def round_legged(p: Parts, rng: Choices) -> str:
    role, width, depth, height = _round_proportions(rng)
    under = _round_top(p, rng, width, depth, height)
    if width == depth and rng.chance(0.35):
        with p.around(3):
            p.rod(frame_finish(rng), (0, under, width * 0.22), (0, 0, width * 0.44), rng.uniform(0.014, 0.03), 0.65)
    else:
        legged_frame(p, rng, width * 0.72, depth * 0.72, under)
    return role


def pedestal(p: Parts, rng: Choices) -> str:
    role, width, depth, height = _round_proportions(rng)
    outline = rng.attribute("top", "round" if rng.chance(0.7) else "rectangular")
    under = (_round_top if outline == "round" else top)(p, rng, width, depth, height)
    foot, column, finish = min(width, depth) * rng.uniform(0.26, 0.4), rng.uniform(0.03, 0.1), frame_finish(rng, 0.4)
    style = rng.attribute("base", rng.pick(_PEDESTALS))
    for x in (-width * 0.24, width * 0.24) if width > 1.5 * depth else (0,):
        with p.at((x, 0, 0)):
            if style == "disc":
                flare = rng.uniform(0.025, 0.14)
                p.lathe(finish, [(foot, 0), (foot, 0.02), (column, flare), (column, under - 0.04), (0.14, under)])
            elif style == "block":
                p.box(finish, foot * 1.7, (0, rng.uniform(0.02, 0.06)), foot * 1.7)
                p.box(finish, column * 3, (0, under), column * 3)
            else:
                star_base(p, rng, finish, foot * 1.2, under, castors=False)
                if style == "turned":
                    bulges = rng.uniform(0.5, 1.2, 7) * column + 0.02
                    p.lathe(finish, list(zip(bulges, np.linspace(0.12, under, 7), strict=True)), sides=12)
    return role


def trestle(p: Parts, rng: Choices) -> str:
    role, width, depth, height = _proportions(rng, ("dining_table", "dining_table", "coffee_table"))
    under = top(p, rng, width, depth, height)
    x, reach, finish = width * rng.uniform(0.3, 0.42), depth * rng.uniform(0.33, 0.45), frame_finish(rng, 0.2)
    bar = rng.uniform(0.02, 0.04)
    with p.both_sides():
        p.box(finish, (x - bar, x + bar), (under - 0.05, under), 2 * reach)
        if rng.attribute("base", "posts" if rng.chance(0.55) else "splayed") == "posts":
            p.box(finish, (x - bar, x + bar), (0, rng.uniform(0.04, 0.08)), 2 * reach)
            p.box(finish, (x - bar * 0.8, x + bar * 0.8), (0.02, under), reach * rng.uniform(0.2, 1.1))
            beam = under * rng.uniform(0.15, 0.6)
        else:
            with p.both_ends():
                p.rod(finish, (x, under, bar), (x, 0, reach), bar, sides=4)
            beam = under - 0.09
    p.box(finish, 2 * x, (beam, beam + 0.07), 0.035)
    return role


def x_frame(p: Parts, rng: Choices) -> str:
    role, width, depth, height = _proportions(rng)
    under = top(p, rng, width, depth, height)
    x, reach, finish = width * rng.uniform(0.33, 0.46), depth * rng.uniform(0.33, 0.45), frame_finish(rng, 0.4)
    bar = rng.uniform(0.012, 0.035)
    with p.both_sides(), p.both_ends():
        p.rod(finish, (x, under - bar / 2, reach), (x, bar / 2, -reach), bar, sides=4)
    if rng.chance(0.7):
        p.rod(finish, (-x, under / 2, 0), (x, under / 2, 0), bar * 0.8, sides=4)
    return role


def loop_legged(p: Parts, rng: Choices) -> str:
    """Closed metal loops or solid slabs at both ends."""
    role, width, depth, height = _proportions(rng)
    under = top(p, rng, width, depth, height)
    spread = width * rng.uniform(0.75, 1), depth * rng.uniform(0.7, 1)
    end_frames(p, rng, *spread, under, rng.attribute("base", rng.pick(("loop", "slab"))))
    if rng.attribute("shelf", role != "dining_table" and rng.chance(0.5)):
        shelf = under * rng.uniform(0.05, 0.5)
        p.box("wood", width * 0.99, (shelf, shelf + 0.025), depth * 0.9)
    return role


def shelved(p: Parts, rng: Choices) -> str:
    """A low or side table with a shelf, a drawer or both."""
    role, width, depth, height = _proportions(rng, ("coffee_table", "side_table"))
    under = top(p, rng, width, depth, height)
    four_legs(p, rng, frame_finish(rng, 0.2), width - 0.02, depth - 0.02, under, rng.uniform(0.014, 0.035))
    shelf = under * rng.uniform(0.12, 0.45)
    with_drawer = rng.attribute("drawer", rng.chance(0.5))
    if with_drawer:
        drawers(p, "wood", (0.02 - width / 2, width / 2 - 0.02), (under - rng.uniform(0.09, 0.16), under), depth, 1)
    if rng.attribute("shelf", not with_drawer or rng.chance(0.6)):
        p.box("wood", width - 0.04, (shelf, shelf + 0.02), depth - 0.04)
    return role


def high_legged(p: Parts, rng: Choices) -> str:
    width, depth = rng.uniform(0.7, 1.5), rng.uniform(0.55, 0.8)
    legged_frame(p, rng, width, depth, top(p, rng, width, depth, rng.uniform(0.9, 1.1)))
    return "bar_table"


def high_pedestal(p: Parts, rng: Choices) -> str:
    radius, height = rng.uniform(0.3, 0.42), rng.uniform(0.95, 1.1)
    rng.attributes |= {"top": "round", "base": "disc"}
    p.lathe("metal", [(radius * 0.7, 0), (radius * 0.7, 0.015), (0.035, 0.05), (0.035, height - 0.02)])
    round_pad(p, "worktop", radius, height - 0.03, height)
    return "bar_table"


def console(p: Parts, rng: Choices) -> str:
    """A narrow table that stands against a wall."""
    width, depth = rng.uniform(0.8, 1.5), rng.uniform(0.32, 0.42)
    legged_frame(p, rng, width, depth, top(p, rng, width, depth, rng.uniform(0.74, 0.86)))
    return "console_table"


def top(p: Parts, rng: Choices, width: float, depth: float, height: float) -> float:
    """Add a rectangular top; return the height of its underside."""
    under = height - rng.length("top_thickness", rng.uniform(0.018, 0.06))
    p.box("worktop", width, (under, height), depth, rng.pick((0, 0.008)))
    return under


def legged_frame(p: Parts, rng: Choices, width: float, depth: float, height: float) -> None:
    """Four legs, perhaps with an apron and stretchers, under a width × depth top."""
    finish = frame_finish(rng)
    width -= 2 * min(rng.length("overhang", width * (1 - rng.uniform(0.8, 1)) / 2), width / 5)
    depth *= rng.uniform(0.8, 1)
    leg = min(rng.uniform(0.02, 0.045) if finish == "wood" else rng.uniform(0.012, 0.025), depth * 0.07)
    splay = rng.pick((0, 0, 0, depth * rng.uniform(0.04, 0.1)))
    width, depth = width - 2 * splay, depth - 2 * splay
    four_legs(p, rng, finish, width, depth, height, leg, splay)
    if rng.attribute("apron", rng.chance(0.7)):
        rails(p, finish, width - leg, depth - leg, (height - rng.uniform(0.03, 0.1), height))
    if rng.attribute("stretchers", not splay and rng.chance(0.25)):
        low = height * rng.uniform(0.12, 0.35)
        with p.both_sides():
            p.box(finish, (width / 2 - leg * 1.5, width / 2 - leg / 2), (low, low + 0.03), depth - leg)
        p.box(finish, width - leg, (low, low + 0.03), 0.03)


def end_frames(p: Parts, rng: Choices, width: float, depth: float, height: float, style: str) -> None:
    """A support at each end: a solid "slab", a metal "loop", or a "tee" column on a foot."""
    bar = rng.uniform(0.02, 0.055)
    x = (width / 2 - bar, width / 2)
    with p.both_sides():
        if style == "slab":
            p.box("wood", x, (0, height), depth)
            return
        p.box("metal", x, (0, 0.03), depth)
        p.box("metal", x, (height - 0.03, height), depth)
        for z in (0.015 - depth / 2, depth / 2 - 0.015) if style == "loop" else (-depth * rng.uniform(0, 0.3),):
            reach = 0.015 if style == "loop" else 0.035
            p.box("metal", x, (0.01, height - 0.01), (z - reach, z + reach))


def _round_top(p: Parts, rng: Choices, width: float, depth: float, height: float) -> float:
    under = height - rng.length("top_thickness", rng.uniform(0.018, 0.05))
    profile = [(width / 2 - 0.008, under), (width / 2, height - 0.006), (width / 2 - 0.004, height)]
    p.lathe("worktop", profile, depth_ratio=depth / width, sides=32)
    return under


def _proportions(
    rng: Choices, roles: tuple[str, ...] = ("dining_table", "dining_table", "coffee_table", "side_table")
) -> tuple[str, float, float, float]:
    role, width, depth, height = _usual_proportions(rng, rng.pick(roles))
    return role, rng.length("width", width), rng.length("depth", depth), rng.length("height", height)


def _usual_proportions(rng: Choices, role: str) -> tuple[str, float, float, float]:
    if role == "dining_table":
        depth = rng.uniform(0.7, 1.1)
        return role, depth * rng.pick((1, *rng.uniform(1.3, 2.3, 4))), depth, rng.uniform(0.71, 0.78)
    if role == "coffee_table":
        depth = rng.uniform(0.45, 0.75)
        return role, max(depth * rng.uniform(1.2, 2.1), 0.75), depth, rng.uniform(0.34, 0.5)
    depth = rng.uniform(0.36, 0.58)
    return role, depth * rng.uniform(1, 1.25), depth, rng.uniform(0.46, 0.68)


def _round_proportions(rng: Choices) -> tuple[str, float, float, float]:
    role, width, depth, height = _proportions(rng)
    if role != "side_table" and rng.chance(0.3):
        return role, width, depth, height  # oval
    diameter = depth if role == "side_table" else depth * 1.25
    return role, rng.length("width", diameter), rng.length("depth", diameter), height


TOP_M = {"top_thickness": (0.018, 0.06)}
_OUTLINE = {"top": ("rectangular", "round")}
KINDS = (
    Kind(
        "table",
        "legged",
        four_legged,
        _OUTLINE | {"apron": YES_OR_NO, "stretchers": NO_OR_YES},
        TOP_M | {"overhang": (0.0, 0.25)},
        families=(high_legged, console),
        variants={("top", "round"): round_legged},
    ),
    Kind("table", "pedestal", pedestal, _OUTLINE | {"base": _PEDESTALS}, TOP_M, families=(high_pedestal,)),
    Kind(
        "table",
        "trestle",
        trestle,
        {"base": ("posts", "splayed", "crossed")},
        TOP_M,
        variants={("base", "crossed"): x_frame},
    ),
    Kind("table", "sled", loop_legged, {"base": ("loop", "slab"), "shelf": NO_OR_YES}, TOP_M),
    Kind("table", "shelved", shelved, {"drawer": NO_OR_YES, "shelf": YES_OR_NO}, TOP_M),
)
