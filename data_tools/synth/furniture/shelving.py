"""Open shelving, full of books and things."""

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture.family import Family
from data_tools.synth.furniture.joinery import shelves
from data_tools.synth.parts import Parts


def bookcase(p: Parts, rng: Choices) -> str:
    """Low or tall, of one bay or several."""
    height, depth = rng.pick((rng.uniform(0.75, 1.3), rng.uniform(1.6, 2.2), 2.02)), rng.uniform(0.26, 0.38)
    bays, bay = rng.pick((1, 1, 1, 2, 3)), rng.uniform(0.55, 0.92)
    _filled_bays(p, rng, bays, bay, height, depth, round(height / rng.uniform(0.32, 0.4)))
    return "bookshelf"


def cubbies(p: Parts, rng: Choices) -> str:
    side, rows = rng.uniform(0.35, 0.39), rng.count(2, 4)
    _filled_bays(p, rng, rng.count(2, 4), side, rows * side, rng.uniform(0.3, 0.4), rows)
    return "bookshelf"


def rack(p: Parts, rng: Choices) -> str:
    """Boards between four posts."""
    width, height, depth = rng.uniform(0.6, 1.3), rng.uniform(0.9, 1.95), rng.uniform(0.3, 0.45)
    finish, levels = rng.pick(("metal", "wood")), np.linspace(0.1, height - 0.02, round(height / 0.4) + 1)
    with p.both_sides(), p.both_ends():
        p.post(finish, width / 2 - 0.014, depth / 2 - 0.014, height, 0.015)
    for level in levels:
        p.box(finish, width - 0.01, (level, level + 0.02), depth - 0.01)
    _record(rng, len(levels) - 1, 0.35)
    for level in levels[:-1]:
        _fill(p, rng, width - 0.08, level + 0.02, levels[1] - levels[0] - 0.04, depth, bookish=0.35)
    return "bookshelf"


def ladder(p: Parts, rng: Choices) -> str:
    """It leans on the wall, so that its shelves get shallower."""
    width, height, reach = rng.uniform(0.55, 0.85), rng.uniform(1.6, 1.95), rng.uniform(0.35, 0.48)
    with p.both_sides():
        p.rod("wood", (width / 2, 0.005, reach), (width / 2, height, 0.02), 0.018, sides=4)
    _record(rng, count := rng.count(4, 5), 0.5)
    for level in np.linspace(0.2, height - 0.32, count):
        depth = reach * (1 - level / height) + 0.06
        with p.at((0, 0, depth / 2)):
            p.box("wood", width, (level, level + 0.022), depth)
            _fill(p, rng, width - 0.06, level + 0.022, 0.26, depth, bookish=0.5)
    return "bookshelf"


def hung(p: Parts, rng: Choices) -> str:
    """Boards on rails, or one floating board."""
    width, depth, count = rng.uniform(0.55, 1.7), rng.uniform(0.18, 0.3), rng.count(1, 3)
    pitch, bookish = rng.uniform(0.32, 0.4), rng.uniform(0.2, 0.95)
    with p.both_sides():
        p.box("metal", (width * 0.36, width * 0.36 + 0.02), (-0.1, (count - 1) * pitch), (-depth / 2, 0.02 - depth / 2))
    for level in np.arange(count) * pitch:
        p.box("wood", width, (level - 0.025, level), depth)
        _fill(p, rng, width - 0.04, level, pitch - 0.04, depth, bookish)
    _record(rng, count, bookish)
    return "wall_shelf"


def _record(rng: Choices, count: int, bookish: float) -> None:
    rng.attribute("shelves", count)
    rng.attribute("books", bookish >= 0.5)


def _filled_bays(p: Parts, rng: Choices, bays: int, bay: float, height: float, depth: float, rows: int) -> None:
    bookish, pitch = rng.pick((0.95, rng.uniform(0.2, 0.9))), (height - 0.02) / rows
    _record(rng, rows, bookish)
    rng.attribute("bays", bays)
    for x in (np.arange(bays) - (bays - 1) / 2) * bay:
        with p.at((x, 0, 0)):
            shelves(p, rng, bay, (0, height), depth, rows, books=False)
            for row in range(rows):
                _fill(p, rng, bay - 0.05, row * pitch + 0.02, pitch - 0.04, depth, bookish, coarse=bays > 1)


def _fill(
    p: Parts, rng: Choices, width: float, y: float, headroom: float, depth: float, bookish: float, coarse: bool = False
) -> None:
    """Runs of books, piles, boxes, vases and gaps along one shelf. `coarse` makes fewer and longer runs."""
    start = -width / 2
    while (room := width / 2 - start) > 0.06:
        end = start + min(room, rng.uniform(0.07, 0.22) * (1.8 if coarse else 1))
        top = y + min(headroom, rng.uniform(0.17, 0.31))
        z = (0.015 - depth / 2, depth / 2 - depth * rng.uniform(0.05, 0.25))
        thing = "books" if rng.chance(bookish) else rng.pick(("gap", "gap", "box", "box", "pile", "vase"))
        if thing == "books":
            p.box(f"spines:{rng.count(1, 4)}", (start, end), (y, top), z)
        elif thing == "box":
            finish = rng.pick(("cardboard", "wicker", "plastic", "clothes", "paper"))
            p.box(finish, (start + 0.01, end - 0.01), (y, top - 0.04), z)
        elif thing == "pile":
            p.box(rng.pick(("paper", "clothes:pile")), (start + 0.005, end), (y, y + rng.uniform(0.03, 0.1)), z)
        elif thing == "vase":
            radius = min(end - start, depth * 0.7, 0.13) / 2
            profile = [(radius * 0.6, y), (radius, (2 * y + top) / 3), (radius * rng.uniform(0.3, 0.9), top)]
            p.lathe(f"ceramic:{rng.count(1, 2)}", profile, ((start + end) / 2, 0, 0), sides=6)
        start = end


FAMILIES = (
    Family("bookshelf", bookcase, 4),
    Family("bookshelf", cubbies),
    Family("bookshelf", rack),
    Family("bookshelf", hung, 2),
    Family("bookshelf", ladder, held_out=True),
)
