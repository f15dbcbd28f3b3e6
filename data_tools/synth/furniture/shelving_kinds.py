"""Shelving built to measure, empty or with books. Its back is at z = 0."""

from itertools import pairwise

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture import shelving
from data_tools.synth.furniture.cabinetry import Interval
from data_tools.synth.furniture.kind import NO_OR_YES, Kind
from data_tools.synth.furniture.measures import Pitch, count_along, measures
from data_tools.synth.parts import Parts

_BOARD_M, _BACK_M, _POST_M, _BRACKET_M = 0.02, 0.008, 0.03, 0.1
_SHELF, _BAY = Pitch(0.12, 0.36, 0.8), Pitch(0.2, 0.8, 1.5)
_TALLEST_BOOK_M, _DEEPEST_BOOK_M = 0.28, 0.22
_RUNS_OF_BOOKS = ((0.3, 1), (0.22, 0.8), (0.26, 0.92), (0.18, 0.72))  # shares of the shelf, and of the tallest book


def bookcase(p: Parts, rng: Choices) -> None:
    width, height, depth = measures(rng, 0.8, 1.8, 0.3)
    lefts = np.linspace(-width / 2, width / 2 - _BOARD_M, count_along(rng, "bays", width, _BAY) + 1).tolist()
    levels = np.linspace(0, height - _BOARD_M, count_along(rng, "shelves", height, _SHELF) + 1).tolist()
    p.box("wood", width - 2 * _BOARD_M, (0, height), (0, _BACK_M))
    for left in lefts:
        p.box("wood", (left, left + _BOARD_M), (0, height), (0, depth))
    for level in levels:
        p.box("wood", width - 2 * _BOARD_M, (level, level + _BOARD_M), (_BACK_M, depth - 0.002))
    for bay, (left, right) in enumerate(pairwise(lefts)):
        _books(p, rng, (left + _BOARD_M, right), levels, depth, bay)


def rack(p: Parts, rng: Choices) -> None:
    """Boards between posts."""
    width, height, depth = measures(rng, 0.9, 1.6, 0.38)
    lefts = np.linspace(-width / 2, width / 2 - _POST_M, max(1, round(width / 1.1)) + 1).tolist()
    lowest, count = min(0.08, height / 8), count_along(rng, "shelves", height, _SHELF)
    levels = np.linspace(lowest, height - _BOARD_M - 0.005, count + 1).tolist()
    for left in lefts:
        for z in ((0, _POST_M), (depth - _POST_M, depth)):
            p.box("metal", (left, left + _POST_M), (0, height), z)
    for level in levels:
        p.box("wood", width - 0.01, (level, level + _BOARD_M), (0.005, depth - 0.005))
    for bay, (left, right) in enumerate(pairwise(lefts)):
        _books(p, rng, (left + _POST_M, right), levels, depth, bay)


def wall_shelves(p: Parts, rng: Choices) -> None:
    """Boards on rails. The top of its box is that of its books, if it has any."""
    width, height, depth = measures(rng, 1.1, 0.7, 0.24)
    count = count_along(rng, "shelves", height, Pitch(0.1, 0.36, 0.8))
    lowest = min(_BRACKET_M, height / 4)
    headroom = min(_TALLEST_BOOK_M, (height - lowest) / count - _BOARD_M) if rng.attribute("books", False) else 0
    levels = np.linspace(height - headroom - _BOARD_M, lowest, count)[::-1].tolist()
    for level in levels:
        p.box("wood", width, (level, level + _BOARD_M), (0, depth))
    for x in np.linspace(-0.36, 0.36, max(2, round(width / 0.8))) * width:
        p.box("metal", (x - 0.01, x + 0.01), (0, levels[-1]), (0.003, 0.02))
        for level in levels:
            p.box("metal", (x - 0.006, x + 0.006), (level - 0.02, level), (0.02, depth * 0.8))
    _books(p, rng, (0.02 - width / 2, width / 2 - 0.02), [*levels, height + 0.01], depth)


def _books(p: Parts, rng: Choices, x: Interval, levels: list[float], depth: float, bay: int = 0) -> None:
    """A few runs of them between each pair of boards, from alternate ends."""
    if not rng.attribute("books", False):
        return
    z = (max(0.015, depth - 0.03 - _DEEPEST_BOOK_M), depth - 0.03)
    for row, (level, above) in enumerate(pairwise(levels), bay):
        low = level + _BOARD_M
        tallest = min(_TALLEST_BOOK_M, above - low - 0.01)
        start, reach = (x[1], x[0] - x[1]) if row % 2 else (x[0], x[1] - x[0])
        for index in range(row, row + 3):
            length, rise = _RUNS_OF_BOOKS[index % len(_RUNS_OF_BOOKS)]
            p.box(f"spines:{index % 3 + 1}", (start, start + length * reach), (low, low + tallest * rise), z)
            start += length * reach


_SHELVES = {"shelves": (1, 2, 3, 4, 5, 6, 7), "books": NO_OR_YES}
_BOOKCASES = (shelving.bookcase, shelving.cubbies)
KINDS = (
    Kind("bookshelf", "bookcase", bookcase, _SHELVES | {"bays": (1, 2, 3, 4, 5)}, families=_BOOKCASES),
    Kind("bookshelf", "rack", rack, _SHELVES, families=(shelving.rack, shelving.ladder)),
    Kind("bookshelf", "wall", wall_shelves, _SHELVES | {"shelves": (1, 2, 3, 4)}, families=(shelving.hung,)),
)
