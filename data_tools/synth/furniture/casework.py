"""Closed storage: a carcass whose front is columns of doors, drawers and niches."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.parts import Parts

type Front = Literal["drawer", "door", "glazed", "mirrored", "niche"]
type Column = tuple[tuple[Front, float], ...]  # from the bottom up, each with its relative height
type Handle = Literal["knob", "bar", "none"]
type Range = tuple[float, float]

BOARD_M = 0.018
_GAP_M = 0.004  # round each front
GRIP_M = 0.025  # how far a handle stands out


@dataclass(frozen=True)
class CaseStyle:
    finish: str
    front_finish: str
    handle: Handle
    handle_finish: str
    framed: bool  # fronts are a frame round a panel
    leg_m: float  # 0 for a plinth
    overhang_m: float  # of the top

    @classmethod
    def draw(cls, rng: Choices, legs: float = 0.4, finish: str = "") -> CaseStyle:
        """`legs` is the chance that it stands on them."""
        finish = finish or rng.pick(("wood", "cabinet"))
        return cls(
            finish=finish,
            front_finish="cabinet:front" if rng.chance(0.12) else finish,
            handle=rng.pick(("knob", "knob", "bar", "bar", "none")),
            handle_finish=rng.pick(("metal", "metal", "brass", finish)),
            framed=rng.chance(0.4),
            leg_m=rng.uniform(0.06, 0.18) * rng.chance(legs),
            overhang_m=rng.pick((0.002, rng.uniform(0.01, 0.025))),
        )


def stack_of(front: Front, count: int) -> Column:
    return ((front, 1),) * count


def casework(p: Parts, style: CaseStyle, width: float, height: float, depth: float, columns: list[Column]) -> None:
    """It stands on y = 0, with its back at z = 0. Sizes include the handles and the top."""
    face, half = depth - GRIP_M - BOARD_M, width / 2 - style.overhang_m
    bottom, top = style.leg_m or 0.06, height - 0.024
    p.box(style.finish, width, (top, height), (0, face + BOARD_M + style.overhang_m))
    p.box(style.finish, 2 * half, (bottom, top), (0, 0.01))
    p.box(style.finish, 2 * half, (style.leg_m, bottom + BOARD_M), (0, face))
    if style.leg_m:
        with p.both_sides():
            for z in (0.04, face - 0.03):
                p.rod(style.finish, (half - 0.035, bottom + 0.005, z), (half - 0.035, 0, z), 0.022, 0.65, sides=4)
    for x in np.linspace(BOARD_M / 2 - half, half - BOARD_M / 2, len(columns) + 1):
        p.box(style.finish, (x - BOARD_M / 2, x + BOARD_M / 2), (bottom, top), (0, face))
    edges = np.linspace(-half, half, len(columns) + 1)
    for index, column in enumerate(columns):
        shares = np.cumsum([0, *(share for _, share in column)])
        levels = bottom + shares / shares[-1] * (top - bottom)
        for (front, _), low, high in zip(column, levels, levels[1:], strict=False):
            with p.at((0, 0, face)):
                _cell(p, style, front, (edges[index], edges[index + 1]), (low, high), face, opens_left=index % 2 == 1)


def picture_frame(p: Parts, finish: str, x: Range, y: Range, z: Range, border: float) -> None:
    """Four bars inside the edges of an upright rectangle."""
    for side in ((x[0], x[0] + border), (x[1] - border, x[1])):
        p.box(finish, side, y, z)
    for end in ((y[0], y[0] + border), (y[1] - border, y[1])):
        p.box(finish, (x[0] + border, x[1] - border), end, z)


def _cell(p: Parts, style: CaseStyle, front: Front, x: Range, y: Range, depth: float, opens_left: bool) -> None:
    """One compartment, with the carcass's face at z = 0."""
    inner_x, inner_y = (x[0] + _GAP_M, x[1] - _GAP_M), (y[0] + _GAP_M, y[1] - _GAP_M)
    if front == "niche":
        p.box(style.finish, inner_x, (y[0], y[0] + BOARD_M), (-depth, -0.001))
        return
    p.box(style.finish, inner_x, y, (0.005 - depth, -0.003))
    p.box("dark", inner_x, y, (-0.004, 0.001))
    panel = {"glazed": "glass", "mirrored": "mirror"}.get(front, style.front_finish)
    if front in ("glazed", "mirrored") or (style.framed and y[1] - y[0] > 0.17):
        p.box(panel, (x[0] + 0.01, x[1] - 0.01), (y[0] + 0.01, y[1] - 0.01), (0, BOARD_M / 3))
        picture_frame(p, style.front_finish, inner_x, inner_y, (0, BOARD_M), 0.03 if front == "drawer" else 0.055)
    else:
        p.box(panel, inner_x, inner_y, (0, BOARD_M))
    if style.handle == "none":
        return
    if front == "drawer":
        spots, reach = np.linspace(*x, 5)[[1, 3] if x[1] - x[0] > 0.62 else [2]], (0.055, 0.007)
        grip_y = sum(y) / 2
    else:
        spots, reach = np.array([x[0] + 0.035 if opens_left else x[1] - 0.035]), (0.007, 0.07)
        grip_y = float(np.clip(1.05, y[0] + 0.1, y[1] - 0.1))
    across, up = reach if style.handle == "bar" else (0.014, 0.014)
    for spot in spots:
        p.box(style.handle_finish, (spot - across, spot + across), (grip_y - up, grip_y + up), (0, BOARD_M + GRIP_M))
