"""Furniture symbols: a piece's outline, and the lines within it that say what it is.

Each function draws in the piece's own frame, with its back at the least y.
"""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np
import shapely

from f3dkit.plan.drawing.marks import FURNITURE, OVERHEAD, RUGS, Path, Symbol
from f3dkit.plan.pieces import CUT_HEIGHT_M, Piece
from f3dkit.plan.shapes import directions, ellipse, rectangle, rings_of

type Lines = list[np.ndarray]

_CORNER_TURNS = np.radians(np.arange(4)[:, None] * 90 + np.linspace(180, 270, 5))
_DOUBLE_BED_M = 1.25
_SEAT_M, _UNIT_M, _HANGER_M = 0.7, 0.6, 0.12  # the usual width of each
_MAX_REPEATS = 40


def furniture_symbol(index: int, piece: Piece) -> Symbol:
    """What hangs above the cut is dashed, and hides nothing."""
    is_overhead = piece.bottom_m >= CUT_HEIGHT_M
    layer = OVERHEAD if is_overhead else RUGS if piece.category == "rug" else FURNITURE
    paths = [Path(layer, rings_of(piece.outline), is_closed=True, fill="paper" if layer is FURNITURE else "none")]
    if piece.category in _DETAILS and (not is_overhead or piece.category == "lamp"):
        paths.append(Path(layer, _DETAILS[piece.category](piece)))
    return Symbol(index, piece.name, piece.centre_m, piece.axes, [path for path in paths if path.lines])


def _loop(corners: np.ndarray) -> np.ndarray:
    return np.r_[corners, corners[:1]]


def _line(piece: Piece, *shares: tuple[float, float]) -> np.ndarray:
    """Through points given as shares of the width from the left, and of the depth from the back."""
    return (np.array(shares) - 0.5) * (piece.width_m, piece.depth_m)


def _box(piece: Piece, x1: float, y1: float, x2: float, y2: float, radius_m: float = 0) -> np.ndarray:
    """In shares, with rounded corners."""
    low, high = _line(piece, (x1, y1), (x2, y2))
    radius_m = min(radius_m, *(high - low) / 2)
    centres = rectangle(*(low + radius_m), *(high - radius_m))
    return _loop((centres[:, None] + radius_m * directions(_CORNER_TURNS)).reshape(-1, 2) if radius_m else centres)


def _oval(piece: Piece, x1: float, y1: float, x2: float, y2: float) -> np.ndarray:
    low, high = _line(piece, (x1, y1), (x2, y2))
    return _loop(ellipse(*(high - low)) + (low + high) / 2)


def _circle(piece: Piece, x: float, y: float, share: float) -> np.ndarray:
    """Its diameter is a share of the shorter side."""
    diameter_m = share * min(piece.width_m, piece.depth_m)
    return _loop(ellipse(diameter_m, diameter_m) + _line(piece, (x, y)))


def _inset(piece: Piece, margin_m: float = 0.04) -> Lines:
    return list(map(_loop, rings_of(piece.outline.buffer(-margin_m, join_style="mitre"))))


def _divisions(length_m: float, pitch_m: float, count: object = None) -> list[float]:
    """The shares at which a length splits into `count` parts, or into those of about this pitch."""
    parts = count if isinstance(count, int) else int(np.clip(round(length_m / pitch_m), 1, _MAX_REPEATS))
    return np.linspace(0, 1, parts + 1)[1:-1].tolist()


def _bed(piece: Piece) -> Lines:
    sides = [(0.06, 0.47), (0.53, 0.94)] if piece.width_m > _DOUBLE_BED_M else [(0.15, 0.85)]
    pillows = [_box(piece, left, 0.06, right, 0.23, 0.06) for left, right in sides]
    across = [_line(piece, (0, y), (1, y)) for y in (0.03, 0.28, 0.38)]
    return [*pillows, *across, _line(piece, (0.72, 0.38), (1, 0.55))]


def _sofa(piece: Piece) -> Lines:
    """A back, arms and cushions. A corner sofa's back runs down its leg too."""
    along_back = piece.convex_parts[0]
    (left_m, back_m), (right_m, front_m) = along_back.min(0), along_back.max(0)
    thickness_m = min(0.22, (front_m - back_m) / 4, piece.width_m / 5)
    arm_m = 0 if piece.attribute("arms") == "none" else 0.8 * thickness_m
    seat = piece.outline.intersection(shapely.box(left_m + arm_m, back_m + thickness_m, right_m - arm_m, piece.depth_m))
    places_m = [left_m + arm_m, right_m - arm_m]
    leg_edges_m = [x for part in piece.convex_parts[1:] for x in part[:2, 0] if left_m + 1e-6 < x < right_m - 1e-6]
    for edge_m in leg_edges_m:  # the leg is one cushion, and the others share the rest
        places_m[int(piece.convex_parts[1][:, 0].mean() > edge_m)] = edge_m
    count = None if leg_edges_m else piece.attribute("seats")
    seams_m = [*leg_edges_m, *np.interp(_divisions(np.ptp(places_m), _SEAT_M, count), (0, 1), places_m)]
    return [*map(_loop, rings_of(seat)), *(np.array([(x, back_m + thickness_m), (x, front_m)]) for x in seams_m)]


def _chair(piece: Piece) -> Lines:
    if piece.kind in ("armchair", "tub"):
        return [_box(piece, 0.17, 0.24, 0.83, 1, 0.03)]
    arms = [_box(piece, x, 0.25, x + 0.1, 0.8, 0.02) for x in (0, 0.9)] if piece.attribute("arms") else []
    return [_box(piece, 0.04, 0.02, 0.96, 0.16, 0.03), _box(piece, 0.12, 0.22, 0.88, 0.94, 0.07), *arms]


def _storage(piece: Piece) -> Lines:
    """Its fronts, and where they part."""
    face = max(0.75, 1 - 0.04 / piece.depth_m)
    joints = _divisions(piece.width_m, _UNIT_M, piece.attribute("doors", piece.attribute("columns")))
    return [_line(piece, (0, face), (1, face)), *(_line(piece, (x, face), (x, 1)) for x in joints)]


def _wardrobe(piece: Piece) -> Lines:
    places = enumerate(_divisions(piece.width_m, _HANGER_M))
    slant = 0.015 / piece.width_m
    hangers = [_line(piece, (x - slant * (-1) ** n, 0.15), (x + slant * (-1) ** n, 0.78)) for n, x in places]
    return [*_storage(piece), _line(piece, (0, 0.46), (1, 0.46)), *hangers]


def _shelves(piece: Piece) -> Lines:
    bays = [0, *_divisions(piece.width_m, _UNIT_M, piece.attribute("bays")), 1]
    return [_line(piece, (left, 0), (left, 1), (right, 0)) for left, right in pairwise(bays)]


def _stove(piece: Piece) -> Lines:
    burners = [_circle(piece, x, y, share) for x in (0.28, 0.72) for y in (0.3, 0.66) for share in (0.28, 0.12)]
    return [*burners, _line(piece, (0, 0.9), (1, 0.9))]


def _sink(piece: Piece) -> Lines:
    bowl: Callable[..., np.ndarray] = _oval if piece.attribute("outline") == "oval" else partial(_box, radius_m=0.05)
    sides = [(0.07, 0.47), (0.53, 0.93)] if piece.attribute("bowls") == 2 else [(0.1, 0.9)]
    bowls = [bowl(piece, left, 0.22, right, 0.9) for left, right in sides]
    drains = [_circle(piece, (left + right) / 2, 0.56, 0.1) for left, right in sides]
    return [*bowls, *drains, _box(piece, 0.48, 0.07, 0.52, 0.34)]


def _toilet(piece: Piece) -> Lines:
    return [_box(piece, 0, 0, 1, 0.27, 0.03), _oval(piece, 0.08, 0.27, 0.92, 1), _oval(piece, 0.24, 0.4, 0.76, 0.9)]


def _bathtub(piece: Piece) -> Lines:
    x, y = np.minimum(0.07 / np.array([piece.width_m, piece.depth_m]), 0.2)
    drain = (0.15, 0.5) if piece.width_m > piece.depth_m else (0.5, 0.15)
    return [_box(piece, x, y, 1 - x, 1 - y, 0.22), _circle(piece, *drain, 0.08)]


def _lamp(piece: Piece) -> Lines:
    return [_circle(piece, 0.5, 0.5, 0.45), _line(piece, (0, 0.5), (1, 0.5)), _line(piece, (0.5, 0), (0.5, 1))]


def _plant(piece: Piece) -> Lines:
    """A rose curve, whose petals are its leaves."""
    turns = np.linspace(0, 2 * np.pi, 97)
    return [directions(turns) * np.abs(np.cos(4 * turns))[:, None] * (piece.width_m / 2, piece.depth_m / 2)]


def _curtain(piece: Piece) -> Lines:
    shares = [0, *_divisions(piece.width_m, 0.05), 1]
    return [_line(piece, *((x, number % 2) for number, x in enumerate(shares)))]


_DETAILS: dict[str, Callable[[Piece], Lines]] = {
    "bed": _bed,
    "sofa": _sofa,
    "chair": _chair,
    "wardrobe": _wardrobe,
    "bookshelf": _shelves,
    "stove": _stove,
    "sink": _sink,
    "toilet": _toilet,
    "bathtub": _bathtub,
    "lamp": _lamp,
    "plant": _plant,
    "curtain": _curtain,
    "rug": lambda piece: _inset(piece, 0.07),
    "washer": lambda piece: [*_storage(piece)[:1], _circle(piece, 0.5, 0.46, 0.66)],
    "refrigerator": lambda piece: [*_storage(piece), _line(piece, (0, 0), (0.5, 0.45), (1, 0))],
    "radiator": lambda piece: [_line(piece, (x, 0), (x, 1)) for x in _divisions(piece.width_m, 0.07)],
    "fireplace": lambda piece: [_line(piece, (0.2, 1), (0.3, 0.25), (0.7, 0.25), (0.8, 1))],
    **dict.fromkeys(("television", "monitor"), lambda piece: [_box(piece, 0, 0.4, 1, 0.6)]),
    **dict.fromkeys(("stool", "ottoman"), _inset),
    **dict.fromkeys(("nightstand", "dresser", "cabinet", "counter", "microwave"), _storage),
    "window": lambda piece: [_line(piece, (0, 0.5), (1, 0.5))],
}
