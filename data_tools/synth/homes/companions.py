"""Placing a piece by another: above it, beside it, or in front of it."""

from dataclasses import replace

import numpy as np

from data_tools.synth.placing import Furnisher, Item
from data_tools.synth.shells import Wall
from data_tools.synth.stock import Piece

_BACKS_ONTO_M = 0.3  # the widest gap behind a piece that stands against a wall


def any_of(f: Furnisher, *roles: str) -> Piece | None:
    """Unlike `Furnisher.pick`, it passes over roles that only a catalogue fills when there is none."""
    return next(filter(None, (f.pick(str(role)) for role in f.rng.permutation(roles))), None)


def resized(piece: Piece, width_m: float, height_m: float) -> Piece:
    return replace(piece, size_m=np.array([width_m, height_m, piece.size_m[2]]))


def wall_behind(f: Furnisher, item: Item) -> tuple[Wall, float] | None:
    """The wall that an item backs onto or lies in, and how far along it the item is."""
    for wall in f.walls:
        offset = item.xz - wall.start
        along_m = float(offset @ (wall.end - wall.start)) / wall.length
        is_near = abs(offset @ wall.inward) < item.size_m[2] / 2 + _BACKS_ONTO_M
        if is_near and np.cos(wall.yaw - item.yaw) > 0.99 and 0 < along_m < wall.length:
            return wall, along_m
    return None


def on_wall_at(
    f: Furnisher, piece: Piece | None, anchor: Item, bottom_y: float, aside_m: float = 0, out_m: float = 0.001
) -> Item | None:
    """On the wall behind `anchor`, `aside_m` along from its middle."""
    if piece is None or not (found := wall_behind(f, anchor)):
        return None
    wall, along_m = found
    return f.at(piece, wall.point(along_m + aside_m, out_m + piece.size_m[2] / 2), wall.yaw, bottom_y)


def alongside(f: Furnisher, piece: Piece | None, anchor: Item, side: int, gap_m: float) -> Item | None:
    """On the floor, with its back level with the anchor's."""
    if piece is None:
        return None
    x = side * ((anchor.size_m[0] + piece.size_m[0]) / 2 + gap_m)
    return f.at(piece, anchor.to_plan((x, (piece.size_m[2] - anchor.size_m[2]) / 2)), anchor.yaw)


def before(f: Furnisher, piece: Piece | None, anchor: Item, gap_m: float, turn: float = 0) -> Item | None:
    """On the floor in front of `anchor`."""
    if piece is None:
        return None
    z = (anchor.size_m[2] + piece.size_m[2]) / 2 + gap_m
    return f.at(piece, anchor.to_plan((0, z)), anchor.yaw + turn, beside=anchor)
