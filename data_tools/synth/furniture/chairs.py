"""Chair families. Each adds its parts and returns the model's role."""

import numpy as np

from data_tools.synth.choices import Attribute, Choices
from data_tools.synth.furniture.joinery import feet, four_legs, frame_finish, infill, rails, star_base
from data_tools.synth.furniture.kind import NO_OR_YES, YES_OR_NO, Kind
from data_tools.synth.furniture.sofas import UPHOLSTERY, UPHOLSTERY_M, seat_and_back, upholstered_seat, wooden_seat
from data_tools.synth.parts import Parts

_DINING_BACKS = ("slats", "ladder", "splat", "cross", "panel", "rail", "padded")


def dining(p: Parts, rng: Choices) -> str:
    width, depth, seat, back = _proportions(rng)
    finish = frame_finish(rng, 0.2)
    leg = rng.uniform(0.015, 0.024) if finish == "wood" else rng.uniform(0.01, 0.014)
    four_legs(p, rng, finish, width, depth, seat - 0.02, leg, rng.pick((0, 0, rng.uniform(0.01, 0.04))))
    p.box("wood", width + 0.01, (seat - 0.03, seat), depth + 0.01, 0.008)
    if rng.chance(0.6):
        rails(p, finish, width - 0.01, depth - 0.01, (seat - rng.uniform(0.05, 0.1), seat - 0.02))
    if rng.attribute("stretchers", rng.chance(0.5)):
        low = rng.uniform(0.1, 0.26)
        rails(p, finish, width - 0.01, depth - 0.01, (low, low + 0.022))
    if rng.attribute("cushion", rng.chance(0.5)):
        p.cushion("fabric", width - 0.02, (seat - 0.02, seat + rng.uniform(0.02, 0.05)), depth - 0.02, 0.4)
    with p.at((0, seat - 0.02, leg - depth / 2), "x", -rng.uniform(0.02, 0.22)):
        with p.both_sides():
            p.rod(finish, (width / 2 - leg, 0, 0), (width / 2 - leg, back + rng.uniform(0, 0.03), 0), leg, sides=4)
        style = rng.attribute("back", rng.pick(("slats", "slats", "ladder", *_DINING_BACKS[1:])))
        span = (back * rng.uniform(0.12, 0.5), back)
        if style == "padded":
            p.box("fabric", width - 2 * leg, span, 0.055, 0.02)
        else:
            infill(p, rng, finish, width - 2 * leg, span, style, 0.013)
    if rng.attribute("arms", rng.chance(0.2)):
        _open_arms(p, rng, finish, width, depth, seat, leg)
    return "dining_chair"


def parsons(p: Parts, rng: Choices) -> str:
    """A fully upholstered dining chair."""
    width, depth, seat, back = _proportions(rng)
    pad, thick = rng.uniform(0.06, 0.16), rng.uniform(0.05, 0.1)
    four_legs(p, rng, frame_finish(rng), width - 0.02, depth, seat - pad / 2, rng.uniform(0.016, 0.025))
    p.box("fabric", width, (seat - pad, seat + 0.02), depth + 0.03, rng.uniform(0.01, 0.035))
    with p.at((0, seat - pad / 2, (thick - depth) / 2 - 0.02), "x", -rng.uniform(0.04, 0.2)):
        p.box("fabric", width * rng.uniform(0.88, 1), (0, back + pad), thick, rng.uniform(0.01, 0.04))
    return "dining_chair"


def office(p: Parts, rng: Choices) -> str:
    width, depth = _seat_sides(rng, rng.uniform(0.44, 0.55), rng.uniform(0.43, 0.52))
    seat = rng.length("seat_height", rng.uniform(0.44, 0.55))
    pad, finish = rng.uniform(0.05, 0.11), rng.pick(("dark", "dark", "metal"))
    star_base(p, rng, finish, min(rng.uniform(0.27, 0.34), 0.8 * min(width, depth)), seat - pad, castors=True)
    p.box("dark", 0.2, (seat - pad - 0.04, seat - pad + 0.01), 0.24)
    p.box("office", width, (seat - pad, seat), depth, 0.04)
    gap = rng.pick((0, rng.uniform(0.05, 0.18)))
    top = max(rng.length("height", seat + rng.uniform(0.38, 0.72)) - seat, 0.2)
    with p.at((0, seat - 0.04, -depth / 2), "x", -rng.uniform(0.02, 0.24)):
        p.box("dark", 0.06, (-pad / 2, gap + 0.15), (-0.04, -0.01))
        back_width = width * rng.uniform(0.78, 1.02)
        if rng.attribute("back", "flat" if rng.chance(0.5) else "curved") == "flat":
            p.box("office", back_width, (gap, top), pad * 0.9, 0.045)
        else:
            with p.at((0, 0, 0.1)):
                p.curved_wall("office", (back_width * 0.62, 0.13), 1.9, pad * 0.6, (gap, top), rng.uniform(0, 0.1))
        if rng.attribute("headrest", top > 0.55 and rng.chance(0.4)):
            p.box("dark", 0.05, (top - 0.05, top + 0.06), (-0.03, -0.01))
            p.box("office", rng.uniform(0.22, 0.3), (top + 0.03, top + 0.15), 0.06, 0.03)
    if rng.attribute("arms", rng.chance(0.7)):
        x, y = width / 2 + 0.03, seat + rng.uniform(0.16, 0.23)
        with p.both_sides():
            for z in rng.pick(((0,), (-0.12, 0.12))):
                p.tube(finish, [(x - 0.1, seat - pad, z), (x, seat - pad + 0.02, z), (x, y, z)], 0.014)
            p.box("dark", (x - 0.03, x + 0.03), (y, y + 0.025), rng.uniform(0.26, 0.34), 0.01)
    return "office_chair"


def cantilever(p: Parts, rng: Choices) -> str:
    """Bent tube: a cantilever, or a closed sled."""
    width, depth, seat, back = _proportions(rng)
    radius, lean = rng.uniform(0.01, 0.015), rng.uniform(0.06, 0.24)
    x, front, rear = width / 2, depth / 2, -depth / 2
    bend = seat + (rng.uniform(0.17, 0.23) if rng.attribute("arms", rng.chance(0.4)) else -0.02)
    heel = rear - rng.uniform(0, 0.06)
    with p.both_sides():
        outline = [(radius, heel), (radius, front - 0.04), (0.05, front), (bend - 0.04, front), (bend, front - 0.04)]
        p.tube("metal", [(x, y, z) for y, z in [*outline, (bend, rear - (bend - seat) * lean)]], radius)
        if rng.chance(0.3):
            p.rod("metal", (x, radius, heel), (x, seat, rear), radius)
    p.rod("metal", (-x, radius, heel), (x, radius, heel), radius)
    finish, pad = rng.pick(("office", "fabric", "hard")), rng.uniform(0.02, 0.06)
    p.box(finish, width, (seat - pad, seat), depth, 0.015)
    with p.at((0, seat - 0.02, rear), "x", -lean):
        p.box(finish, width, (back * rng.pick((0, rng.uniform(0.3, 0.6))), back), pad, 0.015)
        with p.both_sides():
            p.rod("metal", (x, 0, 0), (x, back - 0.03, 0), radius)
    return rng.pick(("dining_chair", "office_chair"))


def shell(p: Parts, rng: Choices) -> str:
    """A moulded seat on splayed legs or a column."""
    width, depth, seat, back = _proportions(rng)
    finish = rng.pick(("plastic", "plastic", "fabric", "wood"))
    base = rng.attribute("base", rng.pick(("legs", "legs", "legs", "star", "tulip")))
    if base == "legs":
        splay = rng.uniform(0.04, 0.11)
        spread = (width - 1.6 * splay, depth - 1.6 * splay)
        four_legs(p, rng, frame_finish(rng, 0.6), *spread, seat - 0.02, rng.uniform(0.009, 0.017), splay)
    elif base == "star":
        star_base(p, rng, "metal", rng.uniform(0.24, 0.3), seat - 0.02, castors=False)
    else:
        p.lathe(finish, [(0.23, 0), (0.22, 0.015), (0.05, 0.06), (0.025, 0.25), (0.08, seat - 0.03)])
    p.box(finish, width, (seat - 0.035, seat), depth, 0.017)
    with p.at((0, seat, 0), "x", -rng.uniform(0.03, 0.2)):
        arc, top = rng.uniform(1.7, 3.6), back * 0.9
        p.curved_wall(finish, (width * 0.55, depth * 0.52), arc, 0.025, (0.0, top), top * arc * rng.uniform(0.02, 0.18))
    return "dining_chair"


def school(p: Parts, rng: Choices) -> str:
    """A stacking chair: tube frame, thin seat and a separate back."""
    width, depth, seat, back = _proportions(rng)
    x, splay, radius, back = width / 2 - 0.02, rng.uniform(0.01, 0.07), rng.uniform(0.009, 0.013), back * 0.85
    finish, lean = rng.pick(("plastic", "wood", "office")), rng.uniform(0.08, 0.22)
    with p.both_sides():
        hoop = [(0, depth / 2 + splay), (seat - 0.05, depth / 2 - 0.02), (seat - 0.02, depth / 2 - 0.06)]
        p.tube("metal", [(x, y, z) for y, z in [*hoop, (seat - 0.02, -depth / 2)]], radius)
        p.rod("metal", (x, 0, -depth / 2 - splay), (x, seat - 0.02, -depth / 2), radius)
    p.box(finish, width, (seat - 0.015, seat + rng.uniform(0.005, 0.035)), depth, 0.012)
    with p.at((0, seat - 0.02, -depth / 2), "x", -lean):
        with p.both_sides():
            p.rod("metal", (x, 0, 0), (x, back - 0.02, 0), radius)
        p.box(finish, width, (back * rng.uniform(0.2, 0.65), back), (0, 0.028), 0.012)
    if rng.attribute("arms", rng.chance(0.25)):
        _open_arms(p, rng, "metal", width, depth, seat, radius)
    return "dining_chair"


def windsor(p: Parts, rng: Choices) -> str:
    """Spindles under a bowed rail."""
    width, depth, seat, back = _proportions(rng)
    depth, splay = width if rng.to_measure else depth, rng.uniform(0.04, 0.08)  # its seat is round
    four_legs(p, rng, "wood", width * 0.68, depth * 0.68, seat - 0.02, rng.uniform(0.015, 0.021), splay)
    p.lathe("wood", [(width * 0.5, seat - 0.04), (width * 0.54, seat - 0.02), (width * 0.53, seat)], (0, 0, 0), 0.95)
    share = np.linspace(-1, 1, rng.count(5, 9))
    angles = share * rng.uniform(0.8, 1.4)
    ring = np.stack([np.sin(angles), 0 * angles, -np.cos(angles)], axis=1) * width * 0.45
    tops = ring * rng.uniform(1.1, 1.4) + np.outer(seat + back * (1 - rng.uniform(0, 0.45) * share**4), (0, 1, 0))
    for foot, top in zip(ring + np.array((0, seat - 0.01, 0)), tops, strict=True):
        p.rod("wood", foot, top, 0.008, sides=5)
    p.tube("wood", list(tops), rng.uniform(0.013, 0.026))
    return "dining_chair"


def club(p: Parts, rng: Choices) -> str:
    upholstered_seat(p, rng, rng.uniform(0.72, 1.02), rng.pick(("block", "block", "rolled", "pillow", "none")))
    return "armchair"


def lounge(p: Parts, rng: Choices) -> str:
    wooden_seat(p, rng, rng.uniform(0.6, 0.76))
    return "armchair"


def tub(p: Parts, rng: Choices) -> str:
    radius = rng.length("width", rng.uniform(0.64, 0.84)) / 2
    lift = rng.length("leg_height", rng.pick((0.04, rng.uniform(0.1, 0.28))))
    seat = rng.length("seat_height", rng.uniform(0.4, 0.47))
    feet(p, rng, radius * 1.5, radius * 1.5, lift)
    p.lathe("fabric", [(radius * 0.96, lift), (radius * 0.96, seat - 0.03), (radius * 0.85, seat)])
    top = max(rng.length("height", rng.uniform(0.68, 0.88)), 0.62)
    arc, wall = rng.uniform(3.4, 4.5), rng.uniform(0.06, 0.13)
    p.curved_wall("fabric", (radius, radius), arc, wall, (lift, top), rng.uniform(0, top - 0.56))
    return "armchair"


def wing(p: Parts, rng: Choices) -> str:
    width, depth = _seat_sides(rng, rng.uniform(0.68, 0.86), rng.uniform(0.62, 0.76))
    lift = rng.uniform(0.14, 0.27)
    seat, back = seat_and_back(rng, rng.uniform(0.43, 0.5), rng.uniform(0.55, 0.72))
    arm = rng.uniform(0.07, 0.13)
    feet(p, rng, width, depth, lift)
    p.box("fabric", width - 0.04, (lift, seat), depth, 0.035)
    with p.both_sides():
        p.box("fabric", (width / 2 - arm, width / 2), (lift, seat + rng.uniform(0.14, 0.22)), depth - 0.04, 0.05)
    with p.at((0, seat - 0.05, -depth / 2), "x", -rng.uniform(0.06, 0.22)):
        p.box("fabric", width - 0.08, (0, back), (0, 0.14), 0.05)
        with p.both_sides():
            p.box(
                "fabric", (width / 2 - 0.08, width / 2 - 0.01), (0.15, back - 0.03), (0, rng.uniform(0.24, 0.36)), 0.04
            )
    return "armchair"


def _proportions(rng: Choices) -> tuple[float, float, float, float]:
    """Seat width, depth and height, and the back's height above it."""
    width, depth = _seat_sides(rng, rng.uniform(0.39, 0.52), rng.uniform(0.39, 0.49))
    return width, depth, *seat_and_back(rng, rng.uniform(0.42, 0.48), rng.uniform(0.34, 0.58))


def _seat_sides(rng: Choices, width: float, depth: float) -> tuple[float, float]:
    return rng.length("width", width), rng.length("depth", depth)


def _open_arms(p: Parts, rng: Choices, finish: str, width: float, depth: float, seat: float, radius: float) -> None:
    x, y, front = width / 2 + radius / 2, seat + rng.uniform(0.18, 0.24), depth * rng.uniform(0.25, 0.48)
    with p.both_sides():
        p.rod(finish, (x, seat - 0.03, front), (x, y, front), radius, sides=4)
        p.box(finish, (x - 0.025, x + 0.022), (y, y + 0.022), (-depth / 2 - 0.03, front + 0.03))


_SEAT_M = {"seat_height": (0.38, 0.56)}
_ARMS = {"arms": NO_OR_YES}
_DINING: dict[str, tuple[Attribute, ...]] = {
    "back": (*_DINING_BACKS, "spindles"),
    "cushion": NO_OR_YES,
    "stretchers": NO_OR_YES,
}
_ARMCHAIR = {"arms": (*UPHOLSTERY["arms"], "open"), "back": (*UPHOLSTERY["back"], "wing")}
KINDS = (
    Kind("chair", "dining", dining, _ARMS | _DINING, _SEAT_M, variants={("back", "spindles"): windsor}),
    Kind("chair", "swivel", office, {"arms": YES_OR_NO, "back": ("curved", "flat"), "headrest": NO_OR_YES}, _SEAT_M),
    Kind(
        "chair", "armchair", club, _ARMCHAIR, UPHOLSTERY_M, variants={("arms", "open"): lounge, ("back", "wing"): wing}
    ),
    Kind("chair", "upholstered", parsons, {}, _SEAT_M),
    Kind("chair", "cantilever", cantilever, _ARMS, _SEAT_M),
    Kind("chair", "shell", shell, {"base": ("legs", "star", "tulip")}, _SEAT_M),
    Kind("chair", "stacking", school, _ARMS, _SEAT_M),
    Kind("chair", "tub", tub, {}, {"seat_height": (0.38, 0.5), "leg_height": (0.04, 0.28)}),
)
