"""Sub-assemblies that many kinds of furniture share."""

import numpy as np

from data_tools.synth.choices import Choices
from data_tools.synth.parts import Parts, Span


def frame_finish(rng: Choices, metal_chance: float = 0.3) -> str:
    return "metal" if rng.chance(metal_chance) else "wood"


def four_legs(
    p: Parts, rng: Choices, finish: str, width: float, depth: float, height: float, radius: float, splay: float = 0
) -> None:
    """Legs within the corners of a width × depth frame; the feet stand `splay` further out."""
    x, z = width / 2 - radius, depth / 2 - radius
    style = rng.pick(("square", "square", "round", "turned") if finish == "wood" else ("square", "round"))
    with p.both_sides(), p.both_ends():
        if style == "turned" and not splay:
            bulges = np.r_[rng.uniform(0.45, 1.0, 6), 1, 1] * radius * 1.2
            p.lathe(finish, list(zip(bulges, np.linspace(0, height, 8), strict=True)), (x, 0, z), sides=8)
        else:
            taper = rng.pick((1, rng.uniform(0.5, 0.9)))
            p.rod(finish, (x, height, z), (x + splay, 0, z + splay), radius, taper, 4 if style == "square" else 8)


def feet(p: Parts, rng: Choices, width: float, depth: float, height: float) -> None:
    """Short legs or a plinth, under a body that starts at `height`."""
    inset = rng.uniform(0.03, 0.14)
    if height < 0.09 and rng.chance(0.3):
        p.box("dark", width - inset, (0, height), depth - inset)
    else:
        four_legs(p, rng, frame_finish(rng), width - inset, depth - inset, height + 0.01, rng.uniform(0.017, 0.036))


def rails(p: Parts, finish: str, width: float, depth: float, y: tuple[float, float], thickness: float = 0.02) -> None:
    """A rectangular frame: an apron, or a ring of stretchers."""
    with p.both_sides():
        p.box(finish, (width / 2 - thickness, width / 2), y, depth)
    with p.both_ends():
        p.box(finish, width, y, (depth / 2 - thickness, depth / 2))


def drawers(p: Parts, finish: str, x: tuple[float, float], y: tuple[float, float], depth: float, count: int) -> None:
    """A carcass with a column of drawer fronts and handles."""
    front, middle = depth / 2 - 0.03, sum(x) / 2
    p.box(finish, x, y, (-depth / 2, front - 0.002))
    p.box("dark", (x[0] + 0.012, x[1] - 0.012), (y[0] + 0.004, y[1] - 0.004), (front - 0.004, front))
    step = (y[1] - y[0]) / count
    for bottom in y[0] + step * np.arange(count):
        p.box(finish, (x[0] + 0.005, x[1] - 0.005), (bottom + 0.006, bottom + step - 0.006), (front, front + 0.016))
        grip = bottom + step * 0.62
        p.box("metal", (middle - 0.05, middle + 0.05), (grip - 0.007, grip + 0.007), (front, front + 0.03))


def infill(p: Parts, rng: Choices, finish: str, width: float, y: tuple[float, float], style: str, bar: float) -> None:
    """What fills a chair back or a bed end between its posts, in the plane z = 0."""
    low, high = y
    rail = min(rng.uniform(0.03, 0.11), (high - low) / 2)
    if style == "panel":
        p.box(finish, width, y, bar * 1.5)
        return
    p.box(finish, width, (high - rail, high), bar * 1.6)
    if style == "ladder":
        for level in np.linspace(low, high - rail, rng.count(2, 4), endpoint=False):
            p.box(finish, width, (level, level + rail * 0.6), bar * 1.4)
    elif style != "rail":
        p.box(finish, width, (low, low + 0.03), bar * 1.4)
    if style == "slats":
        count = max(2, round(width / rng.uniform(0.07, 0.17)))
        slat = width / count * rng.uniform(0.15, 0.55)
        for x in (np.arange(count) + 0.5) * width / count - width / 2:
            p.box(finish, (x - slat / 2, x + slat / 2), (low, high - rail / 2), bar)
    elif style == "splat":
        p.box(finish, width * rng.uniform(0.25, 0.5), (low, high - rail / 2), bar)
    elif style == "cross":
        with p.both_sides():
            p.rod(finish, (-width / 2 + 0.02, low + 0.02, 0), (width / 2 - 0.02, high - rail, 0), bar, sides=4)


def star_base(p: Parts, rng: Choices, finish: str, radius: float, height: float, castors: bool) -> None:
    """A column on radiating feet."""
    hub = rng.uniform(0.09, 0.2)
    p.rod(finish, (0, hub - 0.03, 0), (0, height, 0), rng.uniform(0.022, 0.04))
    with p.around(5 if castors else rng.count(3, 4)):
        p.rod(finish, (0, hub, 0), (0, 0.065 if castors else 0.014, radius), rng.uniform(0.016, 0.026), 0.7, sides=4)
        if castors:
            p.box("dark", 0.045, (0, 0.055), (radius - 0.035, radius + 0.02), 0.02)


def shelves(p: Parts, rng: Choices, width: float, y: tuple[float, float], z: Span, count: int, books: bool) -> None:
    """An open case with `count` compartments."""
    back, front = z if isinstance(z, tuple) else (-z / 2, z / 2)
    with p.both_sides():
        p.box("wood", (width / 2 - 0.02, width / 2), y, z)
    if rng.chance(0.75):
        p.box("wood", width - 0.01, y, (back, back + 0.01))
    levels = np.linspace(y[0], y[1] - 0.02, count + 1)
    for level in levels:
        p.box("wood", width - 0.01, (level, level + 0.02), (back, front - 0.002))
    for level in levels[:-1] if books else ():
        x = -width / 2 + 0.025
        while (end := x + rng.uniform(0.08, 0.35)) < width / 2 - 0.025:
            if rng.chance(0.75):
                top = level + min(rng.uniform(0.14, 0.3), levels[1] - levels[0] - 0.02)
                p.box(f"books:{rng.count(1, 3)}", (x, end), (level + 0.02, top), (back + 0.02, front - 0.03))
            x = end


def round_pad(p: Parts, finish: str, radius: float, low: float, high: float, edge: float = 0.012) -> None:
    turn = np.linspace(0, np.pi / 2, 3)
    radii, drops = radius - edge * (1 - np.sin(turn)), edge * (1 - np.cos(turn))
    p.lathe(finish, [*zip(radii, low + drops, strict=True), *zip(radii[::-1], high - drops[::-1], strict=True)])
