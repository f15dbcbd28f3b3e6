"""Pictures, boards and mirrors. Their backs are at z = 0."""

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.furniture.casework import picture_frame
from data_tools.synth.furniture.family import Family
from data_tools.synth.furniture.measures import measures
from data_tools.synth.parts import Parts


def framed(p: Parts, rng: Choices) -> str:
    width, height = _picture_size(rng)
    border = min(rng.uniform(0.01, 0.06), width / 8, height / 8)
    mount = min(width, height) * rng.uniform(0.08, 0.2) * rng.attribute("mount", rng.chance(0.55))
    _framed(p, _moulding(rng), "paper", width, height, border, rng.uniform(0.02, 0.04))
    p.box("art", width - 2 * (border + mount), height - 2 * (border + mount), (0.002, 0.012))
    return "picture"


def canvas(p: Parts, rng: Choices) -> str:
    """Or a poster."""
    p.box("art", *_picture_size(rng), (0, rng.pick((0.006, rng.uniform(0.02, 0.04)))))
    return "picture"


def collage(p: Parts, rng: Choices) -> str:
    columns, rows, cell = rng.count(2, 4), rng.count(1, 3), rng.uniform(0.16, 0.26)
    _framed(p, _moulding(rng), "paper", columns * cell + 0.06, rows * cell + 0.06, 0.02, 0.025)
    for column, row in np.ndindex(columns, rows):
        with p.at(((column - (columns - 1) / 2) * cell, (row - (rows - 1) / 2) * cell, 0)):
            p.box(f"art:{column}{row}", cell * 0.8, cell * 0.8, (0.002, 0.012))
    return "picture"


def standing_photo(p: Parts, rng: Choices) -> str:
    width, height = rng.uniform(0.13, 0.24, 2)
    with p.at((0, height / 2, 0)):
        _framed(p, _moulding(rng), "art", width, height, 0.018, 0.016)
    p.rod("dark", (0, height * 0.6, 0.002), (0, 0.004, -0.05), 0.005, sides=4)
    rng.attribute("mount", False)
    return "photo"


def writing_board(p: Parts, rng: Choices) -> str:
    width, height = rng.uniform(1.1, 3.2), rng.uniform(0.9, 1.25)
    _framed(p, rng.pick(("steel", "steel", "wood")), "writing", width, height, rng.uniform(0.015, 0.04), 0.022)
    rng.attribute("tray", True)
    p.box("steel", width * rng.uniform(0.3, 1), (-height / 2, 0.015 - height / 2), (0, 0.07))
    return "board"


def notice_board(p: Parts, rng: Choices) -> str:
    _framed(p, "hard", "writing", rng.uniform(0.6, 1.4), rng.uniform(0.45, 0.95), 0.02, 0.02)
    rng.attribute("tray", False)
    return "board"


def plain_mirror(p: Parts, rng: Choices) -> str:
    width, height = rng.uniform(0.42, 1.25), rng.uniform(0.55, 1.0)
    if not rng.attribute("frame", not rng.chance(0.3)):
        p.box("mirror", width, height, (0, 0.008))
    else:
        _framed(p, _moulding(rng), "mirror", width, height, rng.uniform(0.015, 0.09), rng.uniform(0.02, 0.045))
    return "wall_mirror"


def round_mirror(p: Parts, rng: Choices) -> str:
    radius, oval = rng.uniform(0.22, 0.42), rng.pick((1, rng.uniform(1.15, 1.4)))
    border = rng.uniform(0.008, 0.05)
    width, height, depth = measures(rng, 2 * (radius + border), 2 * (radius + border) * oval, 0.022)
    rim, face, back = width / 2, width / 2 - min(border, width / 8), depth - min(0.002, depth / 3)
    with p.at((0, 0, 0), "x", np.pi / 2):
        p.lathe(_moulding(rng), [(rim, 0), (rim, back)], depth_ratio=height / width, sides=28)
        p.lathe("mirror", [(face, back / 2), (face, depth)], depth_ratio=height / width, sides=28)
    return "wall_mirror"


def full_length(p: Parts, rng: Choices) -> str:
    _framed(p, _moulding(rng), "mirror", rng.uniform(0.35, 0.8), rng.uniform(1.2, 1.8), rng.uniform(0.015, 0.07), 0.03)
    rng.attribute("frame", True)
    return "tall_mirror"


def paned_mirror(p: Parts, rng: Choices) -> str:
    width, height, finish = rng.uniform(0.6, 1.1), rng.uniform(0.7, 1.1), _moulding(rng)
    _framed(p, finish, "mirror", width, height, 0.03, 0.025)
    p.box(finish, 0.015, height - 0.02, (0, 0.018))
    p.box(finish, width - 0.02, 0.015, (0, 0.018))
    rng.attribute("frame", True)
    return "wall_mirror"


def _picture_size(rng: Choices) -> tuple[float, float]:
    long = rng.pick((rng.uniform(0.25, 0.5), rng.uniform(0.4, 0.8), rng.uniform(0.6, 1.3)))
    short = long * rng.uniform(0.55, 1)
    return (long, short) if rng.chance(0.55) else (short, long)


def _moulding(rng: Choices) -> str:
    return rng.pick(("dark", "dark", "wood", "wood", "white", "brass", "metal"))


def _framed(p: Parts, frame: str, face: str, width: float, height: float, border: float, depth: float) -> None:
    picture_frame(p, frame, (-width / 2, width / 2), (-height / 2, height / 2), (0, depth), border)
    p.box(face, width - border, height - border, (0.001, 0.01))


FAMILIES = (
    Family("picture", framed, 5),
    Family("picture", canvas, 2),
    Family("picture", standing_photo),
    Family("picture", collage, held_out=True),
    Family("whiteboard", writing_board, 2),
    Family("whiteboard", notice_board),
    Family("mirror", plain_mirror, 2),
    Family("mirror", round_mirror),
    Family("mirror", full_length),
    Family("mirror", paned_mirror, held_out=True),
)
