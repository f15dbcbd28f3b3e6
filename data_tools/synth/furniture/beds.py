"""Bed families. The head is at -z."""

import numpy as np

from data_tools.synth.choices import Attribute, Choices
from data_tools.synth.furniture.joinery import drawers, feet, infill, rails
from data_tools.synth.furniture.kind import NO_OR_YES, YES_OR_NO, Kind
from data_tools.synth.parts import Parts

_BEDDING_M, _LOWEST_DECK_M = 0.42, 0.14
_DUVET_CORNER_M = 0.06  # by which the mattress must keep in, not to show through the duvet's round corners
_BOARDS = ("panel", "slats", "ladder")


def panel(p: Parts, rng: Choices) -> str:
    """Wooden posts, with a headboard and often a footboard."""
    width, length = _mattress_size(rng)
    deck = _side_rails(p, rng, "wood", width, length)
    style, post = rng.attribute("headboard", rng.pick(("panel", *_BOARDS))), rng.uniform(0.022, 0.04)
    foot = deck + rng.uniform(0.1, 0.5)
    foot = foot if rng.attribute("footboard", rng.pick(NO_OR_YES)) else deck
    head = _head(rng, rng.uniform(0.85, 1.35), deck)
    _ends(p, rng, "wood", width, length, deck, (head, min(foot, head)), style, post)
    _bedding(p, rng, width, length, deck)
    return "bed"


def metal(p: Parts, rng: Choices) -> str:
    width, length = _mattress_size(rng)
    deck = _side_rails(p, rng, "metal", width, length)
    head = _head(rng, rng.uniform(0.9, 1.3), deck)
    arch, bars = rng.pick((0, rng.uniform(0.05, 0.2))), rng.count(5, 11)
    for z, height in (
        (-length / 2 - 0.02, head),
        (length / 2 + 0.02, max(head - rng.uniform(0.15, 0.42), deck + 0.05)),
    ):
        rail = [(share * width / 2, height - arch * share**2, z) for share in np.linspace(-1, 1, bars)]
        p.tube("metal", [(-width / 2, 0, z), *rail, (width / 2, 0, z)], 0.016)
        for point in rail[1:-1]:
            p.rod("metal", (point[0], deck - 0.03, z), point, 0.008, sides=5)
    _bedding(p, rng, width, length, deck)
    return "bed"


def platform(p: Parts, rng: Choices) -> str:
    """A low, wide deck."""
    width, length = _mattress_size(rng)
    ledge, lift = rng.uniform(0.02, 0.16), rng.uniform(0.04, 0.2)
    deck = _deck(rng, lift + rng.uniform(0.05, 0.16))
    lift = min(lift, deck - 0.05)
    feet(p, rng, width, length, lift)
    p.box("wood", width + 2 * ledge, (lift, deck), (-length / 2, length / 2 + ledge))
    if rng.attribute("headboard", rng.chance(0.85)):
        with p.at((0, lift, -length / 2), "x", -rng.pick((0, rng.uniform(0.04, 0.2)))):
            head = _head(rng, lift + rng.uniform(0.55, 0.9), deck)
            p.box("wood", width + 2 * ledge, (0, head - lift), (-rng.uniform(0.03, 0.2), 0))
    _bedding(p, rng, width, length, deck)
    return "bed"


def divan(p: Parts, rng: Choices) -> str:
    """An upholstered base, with a padded headboard or none."""
    width, length = _mattress_size(rng)
    lift, deck = rng.uniform(0.02, 0.14), _deck(rng, rng.uniform(0.28, 0.42))
    feet(p, rng, width, length, lift)
    p.box("fabric", width + 0.02, (lift, deck), length + 0.02, 0.025)
    if rng.attribute("headboard", rng.chance(0.7)):
        head, z = _head(rng, rng.uniform(0.95, 1.4), deck), (-length / 2 - rng.uniform(0.06, 0.14), -length / 2)
        edges = np.linspace(-0.5, 0.5, rng.pick((2, 2, 3, 6, 9))) * (width + rng.uniform(0.02, 0.2))
        for index in range(len(edges) - 1):
            p.box("fabric", (edges[index], edges[index + 1]), (lift, head), z, 0.03)
    _bedding(p, rng, width, length, deck)
    return "bed"


def storage(p: Parts, rng: Choices) -> str:
    """Drawers below; a headboard, or a day bed's three sides."""
    width, length = _mattress_size(rng)
    deck = _deck(rng, rng.uniform(0.28, 0.46))
    head = _head(rng, rng.uniform(0.8, 1.1), deck)
    with p.at((0, 0, 0), "y", np.pi / 2):
        for x in ((-length / 2, 0.0), (0.0, length / 2)):
            drawers(p, "wood", x, (0, deck), width + 0.06, rng.count(1, 2))
    p.box("wood", width + 0.06, (0, head), (-length / 2 - rng.uniform(0.03, 0.22), -length / 2))
    if rng.attribute("sides", width < 1.15 and rng.chance(0.6)):
        p.box("wood", (-width / 2 - 0.05, -width / 2 - 0.01), (0, head), length)
        p.box("wood", width + 0.06, (0, head), (length / 2, length / 2 + 0.04))
    _bedding(p, rng, width, length, deck, drape=False)
    return "bed"


def four_poster(p: Parts, rng: Choices) -> str:
    width, length = _mattress_size(rng)
    deck, height = _side_rails(p, rng, "wood", width, length), rng.length("height", rng.uniform(1.45, 2.15))
    post = rng.uniform(0.022, 0.04)
    _ends(p, rng, "wood", width, length, deck, (rng.uniform(0.95, 1.3), deck + 0.2), "panel", post)
    with p.both_sides(), p.both_ends():
        p.post("wood", width / 2 + post, length / 2 + post, height, post, sides=6)
    if height > 1.8:
        rails(p, "wood", width + 4 * post, length + 4 * post, (height - 0.05, height), 0.04)
    _bedding(p, rng, width, length, deck)
    return "bed"


def bunk(p: Parts, rng: Choices) -> str:
    width, length = rng.length("width", rng.uniform(0.82, 1.0)), rng.length("depth", rng.uniform(1.9, 2.03))
    finish, lower = rng.pick(("wood", "wood", "metal")), rng.uniform(0.24, 0.36)
    decks, post = (lower, max(rng.length("height", rng.uniform(1.12, 1.35)), 0.9)), rng.uniform(0.02, 0.035)
    height, style = decks[1] + rng.uniform(0.35, 0.45), rng.pick(("ladder", "slats", "panel"))
    for deck in decks:
        p.box(finish, width + 0.06, (deck - 0.1, deck), length + 0.02)
        _ends(p, rng, finish, width, length, deck, (deck + 0.4, deck + 0.4), style, post)
        _bedding(p, rng, width, length, deck - 0.06, drape=False)
    with p.both_sides():
        p.box(finish, (width / 2, width / 2 + 0.025), (height - 0.14, height - 0.07), length)
    x, z = width / 2 + 0.05, rng.uniform(0, length / 2 - 0.4)
    for rail_z in (z, z + 0.38):
        p.post(finish, x, rail_z, height - 0.08, 0.016)
    for y in np.linspace(0.3, decks[1], 4):
        p.rod(finish, (x, y, z), (x, y, z + 0.38), 0.014)
    return "bed"


def _mattress_size(rng: Choices) -> tuple[float, float]:
    width = rng.pick((0.9, 0.99, 1.2, 1.37, 1.4, 1.52, 1.6, 1.8, 1.93)) + rng.normal(0, 0.015)
    return rng.length("width", width), rng.length("depth", rng.uniform(1.88, 2.06))


def _deck(rng: Choices, height: float) -> float:
    """What the mattress lies on. With no headboard, it decides the whole bed's height."""
    if rng.fixed.get("headboard") is False:
        return max(rng.length("height", height + _BEDDING_M) - _BEDDING_M, _LOWEST_DECK_M)
    return rng.length("deck_height", height)


def _head(rng: Choices, height: float, deck: float) -> float:
    return max(rng.length("height", height), deck + 0.15)


def _side_rails(p: Parts, rng: Choices, finish: str, width: float, length: float) -> float:
    deck = _deck(rng, rng.uniform(0.28, 0.42))
    p.box(finish, width + 0.05, (deck - (rng.uniform(0.08, 0.2) if finish == "wood" else 0.05), deck), length + 0.04)
    return deck


def _ends(
    p: Parts,
    rng: Choices,
    finish: str,
    width: float,
    length: float,
    deck: float,
    heights: tuple[float, float],
    style: str,
    post: float,
) -> None:
    for side, height in zip((-1, 1), heights, strict=True):
        with p.at((0, 0, side * (length / 2 + post))):
            with p.both_sides():
                p.post(finish, width / 2 + post, 0, height + rng.pick((0, 0.04)), post)
            if height > deck + 0.05:
                infill(p, rng, finish, width + post, (deck - 0.05, height), style, 0.02)


def _bedding(p: Parts, rng: Choices, width: float, length: float, deck: float, drape: bool = True) -> None:
    """A mattress, a duvet and pillows."""
    top = deck + rng.uniform(0.16, 0.28)
    tuck = _DUVET_CORNER_M * rng.to_measure
    p.box("sheet", width - tuck, (deck - 0.01, top), (-length / 2, length / 2 - 2 * tuck), 0.05)
    if rng.chance(0.9):
        hem = max(top - (rng.uniform(0.15, 0.55) if drape else 0.12), 0.04)
        spread, start = rng.uniform(0.08, 0.16) if drape else 0.03, rng.pick((0.02, rng.uniform(0.35, 0.7)))
        z = (start - length / 2, length / 2 + 0.04)
        wrinkles = None if rng.to_measure and not drape else rng  # tucked in, it can spare their triangles
        p.cushion("bedding", width + spread, (hem, top + rng.uniform(0.035, 0.08)), z, 0.12, wrinkles)
        if rng.chance(0.3):
            z = (length / 2 - rng.uniform(0.5, 0.8), length / 2 - 0.08)
            p.cushion("bedding:throw", width + spread + 0.03, (top - 0.12, top + 0.1), z, 0.12, wrinkles=rng)
    count = 1 if width < 1.25 else 2
    for row in range(rng.pick((1, 1, 2))):
        finish, lean = rng.pick(("sheet", "bedding", "bedding:pillow")), rng.pick((0.1, rng.uniform(0.3, 1.1)))
        for x in (np.arange(count) - (count - 1) / 2) * width / count:
            with p.at((x, top + 0.06 + 0.14 * np.sin(lean), 0.25 + 0.2 * row - length / 2), "x", lean + 0.3 * row):
                p.cushion(finish, min(0.7, width / count - 0.06) - 0.15 * row, rng.uniform(0.13, 0.19), 0.42, 0.9)


_DECK_M = {"deck_height": (0.16, 0.56)}
_FRAME: dict[str, tuple[Attribute, ...]] = {"headboard": _BOARDS, "footboard": NO_OR_YES, "posts": NO_OR_YES}
KINDS = (
    Kind("bed", "divan", divan, {"headboard": YES_OR_NO}, _DECK_M),
    Kind("bed", "wooden", panel, _FRAME, _DECK_M, variants={("posts", True): four_poster}),
    Kind("bed", "platform", platform, {"headboard": YES_OR_NO}, _DECK_M),
    Kind("bed", "metal", metal, {}, _DECK_M),
    Kind("bed", "storage", storage, {"sides": NO_OR_YES}, _DECK_M),
    Kind("bed", "bunk", bunk, built_side="right"),
)
