"""Stools and ottomans."""

from data_tools.synth.choices import Attribute, Choices
from data_tools.synth.furniture import tables
from data_tools.synth.furniture.family import Family
from data_tools.synth.furniture.joinery import feet, four_legs, frame_finish, rails, round_pad
from data_tools.synth.furniture.kind import NO_OR_YES, Kind
from data_tools.synth.parts import Parts


def low_stool(p: Parts, rng: Choices) -> str:
    _legged_stool(p, rng, rng.uniform(0.29, 0.38), rng.uniform(0.36, 0.5))
    rng.attribute("back", False)
    return "low_stool"


def bar_stool(p: Parts, rng: Choices) -> str:
    side, seat = rng.length("width", rng.uniform(0.31, 0.4)), rng.length("height", rng.uniform(0.6, 0.78))
    finish = _legged_stool(p, rng, side, seat)
    if rng.attribute("back", rng.chance(0.4)):
        back, corner = seat + rng.uniform(0.18, 0.33), side * 0.34
        with p.both_sides():
            p.rod(finish, (corner, seat - 0.03, -corner), (corner, back, -side / 2), 0.012, sides=4)
        p.box(rng.pick((finish, "fabric")), side, (back - rng.uniform(0.06, 0.16), back), (-side / 2, 0.025 - side / 2))
    return "bar_stool"


def gas_lift(p: Parts, rng: Choices) -> str:
    """A bar stool on a pedestal."""
    radius, seat = rng.uniform(0.17, 0.22), rng.length("height", rng.uniform(0.6, 0.82))
    finish = rng.pick(("chrome", "chrome", "metal"))
    p.lathe(finish, [(0.2, 0), (0.19, 0.012), (0.03, rng.uniform(0.03, 0.08)), (0.024, seat - 0.04)], sides=16)
    rest = max(seat - 0.42, 0.1)
    p.tube(finish, [(0, rest, 0), (0.13, rest, 0.1), (0.1, rest, 0.19), (-0.1, rest, 0.19), (-0.13, rest, 0.1)], 0.01)
    cover = rng.pick(("office", "plastic", "fabric"))
    if _outline(rng, is_round=not rng.chance(0.5)) == "square":
        p.box(cover, 2 * radius, (seat - 0.07, seat), 2 * radius, 0.025)
    else:
        round_pad(p, cover, radius, seat - 0.07, seat)
    if rng.attribute("back", rng.chance(0.6)):
        p.curved_wall(
            cover, (radius, radius), rng.uniform(2, 3.4), 0.035, (seat - 0.04, seat + rng.uniform(0.1, 0.25)), 0.05
        )
    return "bar_stool"


def tripod_stool(p: Parts, rng: Choices) -> str:
    radius, seat, finish = rng.uniform(0.15, 0.19), rng.length("height", rng.uniform(0.42, 0.76)), frame_finish(rng)
    round_pad(p, "wood", radius, seat - 0.035, seat)
    with p.around(3):
        p.rod(finish, (0, seat - 0.02, radius * 0.6), (0, 0.004, radius * 1.25), 0.017)
        p.rod(finish, (0, seat * 0.4, 0), (0, seat * 0.4, radius), 0.011)
    return "bar_stool" if seat > 0.58 else "low_stool"


def footstool(p: Parts, rng: Choices) -> str:
    depth, height = rng.length("depth", rng.uniform(0.4, 0.85)), rng.length("height", rng.uniform(0.36, 0.47))
    lift = min(rng.length("leg_height", rng.uniform(0.03, 0.16)), height - 0.15)
    width = rng.length("width", min(depth * rng.pick((1, rng.uniform(1.1, 1.8))), 1.3))
    feet(p, rng, width, depth, lift)
    if topped := rng.attribute("cushion", rng.chance(0.5)):
        p.cushion("fabric", width, (height - 0.14, height), depth, 0.35)
    p.box("fabric", width, (lift, height - 0.11 * topped), depth, rng.uniform(0.015, 0.05))
    return "ottoman"


def pouffe(p: Parts, rng: Choices) -> str:
    radius, height = rng.length("width", rng.uniform(0.38, 0.84)) / 2, rng.length("height", rng.uniform(0.3, 0.45))
    round_pad(p, "fabric", radius, 0, height, rng.uniform(0.03, 0.12))
    return "ottoman"


def bench(p: Parts, rng: Choices) -> str:
    width, depth, height = rng.uniform(0.9, 1.35), rng.uniform(0.38, 0.48), rng.uniform(0.42, 0.5)
    lift = height - rng.uniform(0.1, 0.3)
    four_legs(p, rng, frame_finish(rng), width - 0.04, depth - 0.04, lift + 0.02, 0.022)
    p.box("fabric", width, (lift, height), depth, 0.03)
    return "ottoman"


def _legged_stool(p: Parts, rng: Choices, side: float, seat: float) -> str:
    """Returns the finish of its frame."""
    finish, splay = frame_finish(rng, 0.45), rng.uniform(0.01, 0.06)
    is_round = _outline(rng, rng.chance(0.5)) == "round"
    frame, cover = side * (0.72 if is_round else 0.92), rng.pick(("wood", "fabric", finish))
    four_legs(p, rng, finish, frame, frame, seat - 0.02, 0.017 if finish == "wood" else 0.012, splay)
    share = rng.uniform(0.3, 0.45)
    spread = frame + 2 * splay * (1 - share) - 0.008
    rails(p, finish, spread, spread, (seat * share, seat * share + 0.02))
    under = seat - (0.07 if cover == "fabric" else 0.035)
    if is_round:
        round_pad(p, cover, side / 2, under, seat)
    else:
        p.box(cover, side, (under, seat), side, 0.012)
    return finish


def _outline(rng: Choices, is_round: bool) -> str:
    return rng.attribute("seat", "round" if is_round else "square")


FAMILIES = (
    Family("stool", low_stool),
    Family("stool", bar_stool, 2),
    Family("stool", gas_lift, 2),
    Family("stool", tripod_stool, held_out=True),
    Family("ottoman", footstool, 2),
    Family("ottoman", pouffe),
    Family("ottoman", bench, held_out=True),
    Family("table", tables.high_legged),
    Family("table", tables.high_pedestal),
    Family("table", tables.console),
)

_STOOL: dict[str, tuple[Attribute, ...]] = {"seat": ("round", "square"), "back": NO_OR_YES}
KINDS = (
    Kind(
        "stool",
        "legged",
        bar_stool,
        _STOOL | {"legs": (4, 3)},
        families=(low_stool,),
        variants={("legs", 3): tripod_stool},
    ),
    Kind("stool", "pedestal", gas_lift, _STOOL),
    Kind("ottoman", "rectangular", footstool, {"cushion": NO_OR_YES}, {"leg_height": (0.03, 0.35)}, (bench,)),
    Kind("ottoman", "round", pouffe),
)
