"""Sofa families, and the seats that armchairs share with them."""

from itertools import pairwise

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture.joinery import feet, four_legs, frame_finish, infill, rails
from data_tools.synth.furniture.kind import Kind
from data_tools.synth.parts import Parts

_MIN_EXTENSION_M, _MIN_BACK_M, _MAX_SEAT_SHARE = 0.25, 0.18, 0.7


def straight(p: Parts, rng: Choices) -> str:
    upholstered_seat(p, rng, rng.uniform(1.35, 2.5), rng.pick(("block", "block", "pillow")))
    return "sofa"


def rolled_arm(p: Parts, rng: Choices) -> str:
    upholstered_seat(p, rng, rng.uniform(1.45, 2.45), "rolled")
    return "sofa"


def armless(p: Parts, rng: Choices) -> str:
    upholstered_seat(p, rng, rng.uniform(1.2, 2.1), "none")
    return "sofa"


def chaise(p: Parts, rng: Choices) -> str:
    """One seat runs forward."""
    upholstered_seat(p, rng, rng.uniform(2.0, 2.8), "block", extension=rng.uniform(0.45, 0.8))
    return "sofa"


def corner(p: Parts, rng: Choices) -> str:
    """L-shaped, with a back along both legs."""
    upholstered_seat(p, rng, rng.uniform(2.1, 2.9), "block", extension=rng.uniform(0.7, 1.4), side_back=True)
    return "sofa"


def wooden_frame(p: Parts, rng: Choices) -> str:
    wooden_seat(p, rng, rng.uniform(1.25, 2.1))
    return "sofa"


def upholstered_seat(
    p: Parts, rng: Choices, width: float, arms: str, extension: float = 0, side_back: bool = False
) -> None:
    width, arms, depth = rng.length("width", width), rng.attribute("arms", arms), rng.uniform(0.78, 1.02)
    whole_depth = rng.length("depth", depth + extension)
    depth = min(rng.length("seat_depth", depth), whole_depth - _MIN_EXTENSION_M) if extension else whole_depth
    extension, seat = whole_depth - depth, rng.length("seat_height", rng.uniform(0.39, 0.49))
    top = rng.length("height", rng.uniform(0.68, 0.98))
    seat = min(seat, top - _MIN_BACK_M)
    lift = min(rng.length("leg_height", rng.pick((rng.uniform(0.02, 0.07), rng.uniform(0.05, 0.2)))), seat * 0.53)
    pad, back, soft = rng.uniform(0.1, 0.18), rng.uniform(0.1, 0.22), rng.uniform(0.02, 0.08)
    arm = 0 if arms == "none" else min(rng.uniform(0.08, 0.27), width * 0.2)
    rear, front, inner = -depth / 2, depth / 2, width / 2 - arm
    loose_back = rng.attribute("back", "cushions" if rng.chance(0.7) else "fixed") == "cushions"
    frame_top = top - rng.uniform(0.03, 0.16) * loose_back

    feet(p, rng, width, depth, lift)
    p.box("fabric", width - 0.02, (lift, seat - pad + 0.02), (rear + 0.02, front - 0.02), 0.02)
    with p.at((0, lift, rear), "x", -rng.pick((0, rng.uniform(0.02, 0.14)))):
        p.box("fabric", width - rng.pick((0.01, arm)), (0, frame_top - lift), (0, back), soft)
    arm_top = rng.pick((seat + rng.uniform(0.1, 0.25), seat + rng.uniform(0.1, 0.25), frame_top))
    arm_top = min(rng.length("arm_height", arm_top), frame_top)
    if arm:
        with p.both_sides():
            _arm(p, arms, (inner, width / 2), (lift, arm_top), (rear + 0.01, front - rng.uniform(0, 0.12)), soft)

    edges = np.linspace(-inner, inner, _seats(rng, 2 * inner / rng.uniform(0.55, 0.95)) + 1)
    thick, lean, plump = rng.uniform(0.13, 0.22), rng.uniform(0.1, 0.3), rng.uniform(0.2, 0.45)
    for span in pairwise(edges):
        p.cushion("fabric:seat", span, (seat - pad, seat), (rear + back - 0.03, front), plump)
        if loose_back:
            with p.at((0, seat - 0.02, rear + back + thick * 0.45), "x", -np.pi / 2 - lean):
                p.cushion("fabric:seat", span, thick, (0, top - seat + 0.02), plump)
    if width > 1.2 and rng.chance(0.45):
        for side in rng.pick(((-1,), (1,), (-1, 1))):
            with p.at((side * (inner - 0.24), seat, rear + back + thick + 0.1), "x", -np.pi / 2 - 0.4):
                p.cushion("bedding:pillow", 0.42, 0.14, (0, rng.uniform(0.3, 0.4)), 0.9)
    if extension:
        leg_width = min(depth if side_back else max(edges[1] - edges[0], 0.65) + arm, width * 0.7)
        x, end = (width / 2 - leg_width, width / 2), front + extension
        with p.at((sum(x) / 2, 0, front + extension / 2)):
            feet(p, rng, leg_width, extension, lift)
        p.box("fabric", x, (lift, seat - pad + 0.02), (front - 0.05, end - 0.02), 0 if rng.to_measure else 0.02)
        p.cushion("fabric:seat", x, (seat - pad, seat), (front - 0.04, end), plump)
        if side_back:
            p.box("fabric", (width / 2 - back - thick / 2, width / 2), (lift, top - 0.03), (rear + 0.02, end), soft)
            if rng.chance(0.6):
                p.box("fabric", x, (lift, arm_top), (end - arm, end + 0.01), soft)


def wooden_seat(p: Parts, rng: Choices, width: float) -> None:
    """Loose cushions on an open frame."""
    width, depth = rng.length("width", width), rng.length("depth", rng.uniform(0.62, 0.8))
    seat, back = seat_and_back(rng, rng.uniform(0.38, 0.46), rng.uniform(0.4, 0.58))
    pad, arm_y, finish = rng.uniform(0.07, 0.15), seat + rng.uniform(0.13, 0.22), frame_finish(rng, 0.25)
    leg = rng.uniform(0.017, 0.03)
    four_legs(p, rng, finish, width, depth, arm_y, leg)
    rails(p, finish, width - 0.01, depth - 0.01, (seat - pad - 0.06, seat - pad + 0.01), 0.05)
    with p.both_sides():
        p.box(finish, (width / 2 - 0.06, width / 2 + 0.01), (arm_y, arm_y + 0.025), depth + 0.04, 0.008)
        if rng.chance(0.4):
            with p.at((width / 2 - leg, 0, 0), "y", np.pi / 2):
                infill(p, rng, finish, depth - 0.04, (seat - pad, arm_y), "slats", 0.014)
    edges = np.linspace(0.05 - width / 2, width / 2 - 0.05, _seats(rng, width / rng.uniform(0.6, 1.4)) + 1)
    for x in pairwise(edges):
        p.box("fabric", x, (seat - pad, seat), depth - 0.02, 0.035)
    with p.at((0, seat - pad, 0.06 - depth / 2), "x", -rng.uniform(0.12, 0.38)):
        infill(p, rng, finish, width - 0.08, (0, back + pad - 0.05), "slats", 0.018)
        for x in pairwise(edges):
            p.box("fabric", x, (pad * 0.8, back + pad), (0.01, pad + 0.01), 0.035)


def seat_and_back(rng: Choices, seat: float, back: float) -> tuple[float, float]:
    """The seat's height, and the back's above it."""
    height = rng.length("height", seat + back)
    seat = min(rng.length("seat_height", seat), height * _MAX_SEAT_SHARE)
    return seat, height - seat


def _seats(rng: Choices, room_for: float) -> int:
    return rng.attribute("seats", max(1, round(room_for)))


def _arm(
    p: Parts, style: str, x: tuple[float, float], y: tuple[float, float], z: tuple[float, float], soft: float
) -> None:
    thickness = x[1] - x[0]
    if style == "block":
        p.box("fabric", x, y, z, soft)
        return
    p.box("fabric", (x[0], x[1] - thickness * 0.25), (y[0], y[1] - thickness * 0.4), z, 0.02)
    if style == "rolled":
        centre = (sum(x) / 2, y[1] - thickness / 2)
        p.rod("fabric", (*centre, z[0]), (*centre, z[1] + 0.005), thickness * 0.52, sides=14)
    else:
        p.cushion("fabric", (x[0] - 0.03, x[1] + 0.02), (y[1] - thickness * 0.4 - 0.08, y[1]), z, 0.6)


UPHOLSTERY = {"arms": ("block", "rolled", "pillow", "none"), "back": ("cushions", "fixed")}
UPHOLSTERY_M = {"seat_height": (0.36, 0.52), "arm_height": (0.5, 0.8), "leg_height": (0.02, 0.2)}
_SEATS = {"seats": (1, 2, 3, 4, 5, 6)}
_L_SHAPED_M = UPHOLSTERY_M | {"seat_depth": (0.7, 1.1)}
KINDS = (
    Kind(
        "sofa",
        "straight",
        straight,
        UPHOLSTERY | _SEATS | {"arms": (*UPHOLSTERY["arms"], "open")},
        UPHOLSTERY_M,
        families=(rolled_arm, armless),
        variants={("arms", "open"): wooden_frame},
    ),
    Kind("sofa", "chaise", chaise, UPHOLSTERY | _SEATS, _L_SHAPED_M, built_side="right"),
    Kind("sofa", "corner", corner, UPHOLSTERY | _SEATS, _L_SHAPED_M, built_side="right"),
)
