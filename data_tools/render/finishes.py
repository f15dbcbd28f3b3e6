"""What each named finish may look like. Every placement draws its own variant."""

from collections.abc import Callable
from colorsys import hsv_to_rgb
from dataclasses import dataclass, replace

import numpy as np

from data_tools.seeding import Random

BLACK, WHITE = np.zeros(3), np.ones(3)


@dataclass(frozen=True, eq=False)
class Look:
    """The sRGB colour runs from `low` to `high` as the pattern runs from 0 to 1."""

    pattern: str
    low: np.ndarray
    high: np.ndarray
    tile_m: float = 1.0  # 0 stretches the pattern over the mesh's own uv
    gloss: float = 0.0
    glow: float = 0.0


def look_of(finish: str, appearance: object) -> Look:
    """A suffix, as in "fabric:seat", asks for a variant; fabric usually declines, so cushions match their sofa."""
    name, _, suffix = finish.partition(":")
    if name == "worktop" and Random(appearance, finish).chance(0.7):
        name = "wood"
    if name == "fabric" and Random(appearance, finish).chance(0.85):
        suffix = ""
    return FINISHES[name](Random(appearance, name, suffix))


def _hsv(
    rng: Random, saturation: tuple[float, float], value: tuple[float, float], hue: tuple[float, float] = (0, 1)
) -> np.ndarray:
    return np.array(hsv_to_rgb(rng.uniform(*hue), rng.uniform(*saturation), rng.uniform(*value)))


def _decor_colour(rng: Random) -> np.ndarray:
    """Mostly neutrals and browns, as in real homes."""
    return rng.pick(
        (
            _hsv(rng, (0, 0.1), (0.15, 0.92)),
            _hsv(rng, (0.1, 0.4), (0.5, 0.92), (0.06, 0.13)),
            _hsv(rng, (0.3, 0.7), (0.2, 0.6), (0, 0.1)),
            _hsv(rng, (0.15, 0.75), (0.25, 0.8)),
        )
    )


def _tonal(pattern: str, colour: np.ndarray, contrast: float, tile_m: float = 1.0, gloss: float = 0.0) -> Look:
    return Look(pattern, colour * (1 - contrast), np.minimum(colour * (1 + contrast / 2), 1), tile_m, gloss)


def _timber(rng: Random, pattern: str = "grain") -> Look:
    value = rng.uniform(0.22, 0.88)
    colour = _hsv(rng, (0.62 - 0.4 * value, 0.88 - 0.35 * value), (value, value), (0.02 + 0.05 * value, 0.1))
    return _tonal(pattern, colour, rng.uniform(0.15, 0.45), rng.uniform(0.7, 1.6), rng.uniform(0.05, 0.5))


def _paint(rng: Random) -> Look:
    colour = rng.pick((_hsv(rng, (0, 0.08), (0.8, 0.95)), _hsv(rng, (0, 0.1), (0.1, 0.25)), _decor_colour(rng)))
    return _tonal("cloud", colour, 0.06, gloss=rng.uniform(0.05, 0.5))


def _cloth(rng: Random, patterned: float) -> Look:
    if rng.chance(patterned):
        pattern = rng.pick(("stripes", "plaid", "ornament", "ornament"))
        return Look(pattern, _decor_colour(rng), _decor_colour(rng) ** 0.6, rng.uniform(0.25, 0.9))
    leather = rng.pick((0, 0, 0, rng.uniform(0.15, 0.4)))
    return _tonal(rng.pick(("speckle", "cloud")), _decor_colour(rng), rng.uniform(0.08, 0.3), 0.6, leather)


def _wall(rng: Random) -> Look:
    pale, tinted = _hsv(rng, (0.01, 0.2), (0.75, 0.95), (0.06, 0.17)), _hsv(rng, (0.05, 0.45), (0.5, 0.92))
    colour = pale if rng.chance(0.65) else tinted
    if rng.chance(0.85):
        return _tonal("cloud", colour, rng.uniform(0.02, 0.09), 3.0, 0.03)
    return _tonal(rng.pick(("stripes", "ornament", "bricks", "planks")), colour, rng.uniform(0.1, 0.35), 1.2)


def _floor(rng: Random) -> Look:
    carpet = _tonal("speckle", _decor_colour(rng), rng.uniform(0.15, 0.4), rng.uniform(0.7, 1.5))
    tiles = _tonal("tiles", _decor_colour(rng) ** 0.6, rng.uniform(0.2, 0.5), rng.uniform(1.2, 2.2), 0.35)
    return rng.pick((_timber(rng, "planks"), _timber(rng, "planks"), carpet, carpet, tiles))


def _screen(rng: Random) -> Look:
    if rng.chance(0.2):
        return Look("painting", BLACK, WHITE, 0, 0.3, rng.uniform(0.3, 1))
    return _tonal("cloud", _hsv(rng, (0, 0.2), (0.08, 0.24)), 0.4, 2.0, 0.5)


def _grey(rng: Random, value: tuple[float, float], gloss: float) -> Look:
    return _tonal("cloud", _hsv(rng, (0, 0.08), value), 0.08, gloss=gloss)


FINISHES: dict[str, Callable[[Random], Look]] = {
    "wood": lambda rng: _timber(rng) if rng.chance(0.72) else _paint(rng),
    "worktop": lambda rng: _timber(rng) if rng.chance(0.4) else _paint(rng),
    "hard": lambda rng: _timber(rng) if rng.chance(0.5) else _paint(rng),
    "metal": lambda rng: _grey(rng, rng.pick(((0.08, 0.22), (0.45, 0.85))), 0.8),
    "dark": lambda rng: _grey(rng, (0.08, 0.2), 0.2),
    "casing": lambda rng: _grey(rng, (0.08, 0.2) if rng.chance(0.75) else (0.5, 0.8), 0.4),
    "plastic": lambda rng: _tonal("cloud", _hsv(rng, (0, 0.85), (0.2, 0.9)), 0.04, gloss=0.4),
    "ceramic": _paint,
    "fabric": lambda rng: _cloth(rng, 0.17),
    "office": lambda rng: _grey(rng, (0.1, 0.28), 0.1) if rng.chance(0.55) else _cloth(rng, 0),
    "bedding": lambda rng: _cloth(rng, 0.5) if rng.chance(0.8) else _grey(rng, (0.8, 0.95), 0),
    "sheet": lambda rng: _grey(rng, (0.8, 0.95), 0) if rng.chance(0.65) else _cloth(rng, 0.2),
    "rug": lambda rng: _cloth(rng, 0.65),
    "leaf": lambda rng: _tonal("cloud", _hsv(rng, (0.45, 0.8), (0.25, 0.55), (0.2, 0.36)), 0.4, 0.3, 0.2),
    "books": lambda rng: Look("spines", BLACK, WHITE, rng.uniform(0.6, 1.1)),
    "picture": lambda rng: Look("painting", _hsv(rng, (0, 0.6), (0, 0.5)), _hsv(rng, (0, 0.3), (0.8, 1)), 0, 0.2),
    "board": lambda rng: _grey(rng, rng.pick(((0.85, 0.95), (0.85, 0.95), (0.15, 0.3))), 0.3),
    "screen": _screen,
    "shade": lambda rng: replace(_grey(rng, (0.75, 0.95), 0), glow=rng.pick((0, rng.uniform(0.5, 2.5)))),
    "outdoors": lambda rng: Look("outdoors", BLACK, WHITE, 0, 0, rng.uniform(0.8, 5)),
    "trim": lambda rng: _grey(rng, (0.8, 0.95), 0.2) if rng.chance(0.75) else _timber(rng),
    "wall": _wall,
    "floor": _floor,
    "ceiling": lambda rng: _grey(rng, (0.82, 0.95), 0),
}
