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
    reflects: bool = False


def look_of(finish: str, appearance: object) -> Look:
    """A suffix, as in "fabric:seat", asks for a variant; fabric usually declines, so cushions match their sofa."""
    name, _, suffix = (finish, "", "") if finish in FINISHES else finish.partition(":")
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


def _cream(rng: Random) -> np.ndarray:
    return _hsv(rng, (0.08, 0.28), (0.72, 0.93), (0.08, 0.14))


def _one_of(*options: tuple[float, Callable[[Random], Look]]) -> Callable[[Random], Look]:
    """A finish that is each of several, as often as its weight says."""
    weights = np.array([weight for weight, _ in options])
    return lambda rng: options[rng.choice(len(options), p=weights / weights.sum())][1](rng)


def _white(rng: Random, gloss: float = 0.3) -> Look:
    return _tonal("cloud", _hsv(rng, (0, 0.05), (0.86, 0.96), (0.08, 0.16)), 0.03, gloss=gloss)


def _steel(rng: Random) -> Look:
    return _tonal("brushed", _hsv(rng, (0, 0.06), (0.5, 0.75)), rng.uniform(0.2, 0.5), rng.uniform(0.7, 1.5), 0.9)


def _espresso(rng: Random) -> Look:
    return _tonal("grain", _hsv(rng, (0.2, 0.6), (0.1, 0.24), (0, 0.07)), 0.3, gloss=0.4)


def _granite(rng: Random) -> Look:
    colour = rng.pick((_hsv(rng, (0, 0.1), (0.12, 0.8)), _hsv(rng, (0.15, 0.45), (0.35, 0.8), (0.05, 0.12))))
    return _tonal("granite", colour, rng.uniform(0.25, 0.7), rng.uniform(0.5, 1.2), 0.7)


def _marble(rng: Random) -> Look:
    return _tonal("marble", rng.pick((_white(rng).low, _cream(rng))), rng.uniform(0.12, 0.4), 1.3, 0.7)


def _wall_tile(rng: Random) -> Look:
    colour = rng.pick((_white(rng).low, _white(rng).low, _cream(rng), _cream(rng), _decor_colour(rng) ** 0.6))
    pattern = rng.pick(("tiles", "tiles", "tiles", "subway", "subway", "mosaic"))
    tile_m = rng.uniform(0.42, 1.4 if pattern == "tiles" else 0.85)
    return _tonal(pattern, colour, rng.uniform(0.15, 0.45), tile_m, rng.uniform(0.3, 0.8))


def _floor_tile(rng: Random) -> Look:
    if rng.chance(0.07):
        return Look("checks", _decor_colour(rng) * 0.5, _white(rng).low, rng.uniform(0.6, 1.3), 0.4)
    colour = rng.pick((_cream(rng), _cream(rng) * 0.85, _hsv(rng, (0, 0.08), (0.3, 0.9)), _decor_colour(rng) ** 0.7))
    pattern = rng.pick(("tiles", "tiles", "tiles", "mosaic", "masonry"))
    return _tonal(pattern, colour, rng.uniform(0.15, 0.5), rng.uniform(1.1, 2.4), rng.uniform(0.2, 0.6))


def _boards(rng: Random) -> Look:
    look = _timber(rng, "parquet" if rng.chance(0.12) else "planks")
    faded = rng.pick((0, 0, 0, rng.uniform(0.3, 0.9)))  # towards grey laminate
    low, high = (colour + faded * (colour.mean() - colour) for colour in (look.low, look.high))
    return replace(look, low=low, high=high, tile_m=rng.uniform(1.1, 2))


def _fitted_carpet(rng: Random) -> Look:
    colour = rng.pick((_cream(rng) * rng.uniform(0.7, 1), _hsv(rng, (0, 0.12), (0.3, 0.75)), _decor_colour(rng)))
    return _tonal("speckle", colour, rng.uniform(0.08, 0.3), rng.uniform(0.6, 1.5))


def _lino(rng: Random) -> Look:
    return _tonal(rng.pick(("granite", "cloud", "tiles")), _decor_colour(rng) ** 0.5, 0.15, 1.3, 0.5)


def _brick(rng: Random) -> Look:
    colour = _hsv(rng, (0.35, 0.65), (0.4, 0.7), (0.01, 0.07)) if rng.chance(0.75) else _white(rng).low
    return _tonal("bricks", colour, rng.uniform(0.3, 0.55), 1.25)


def _wall_paint(rng: Random) -> Look:
    pale = (_white(rng).low, _cream(rng), _hsv(rng, (0, 0.07), (0.65, 0.88)), _hsv(rng, (0.05, 0.3), (0.65, 0.92)))
    return _tonal("cloud", rng.pick(pale), rng.uniform(0.02, 0.07), 3.0, 0.04)


def _print(rng: Random) -> Look:
    pattern = rng.pick(("stripes", "plaid", "ornament", "ornament", "trellis", "painting"))
    return Look(pattern, _decor_colour(rng), _cream(rng), rng.uniform(0.3, 1))


def _wallpaper(rng: Random) -> Look:
    look = _print(rng)
    return replace(look, low=look.high + (look.low - look.high) * rng.uniform(0.2, 0.7))


def _plain(rng: Random) -> Look:
    return _tonal("cloud", _decor_colour(rng), 0.12, 0.6)


def _dyed(rng: Random) -> Look:
    return _tonal("cloud", _hsv(rng, (0.2, 0.85), (0.2, 0.9)), 0.2, 0.4)


def _back_lit(rng: Random) -> Look:
    return replace(_tonal("cloud", _cream(rng) ** 0.5, 0.08), glow=rng.uniform(0.1, 0.9))


def _art(rng: Random) -> Look:
    pattern = rng.pick(("painting", "painting", "painting", "photograph", "photograph", "poster", "landscape"))
    return Look(pattern, _decor_colour(rng) * 0.6, _hsv(rng, (0, 0.35), (0.6, 1), (0, 0.13)), 0, 0.3)


def _lampshade(rng: Random) -> Look:
    if rng.chance(0.5):
        return replace(_tonal("cloud", _cream(rng) ** 0.7, 0.08), glow=rng.uniform(0.8, 4))
    return _white(rng, 0) if rng.chance(0.6) else _plain(rng)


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
    # Kitchens and bathrooms
    "white": _white,
    "porcelain": _one_of(
        (9, lambda rng: _white(rng, 0.8)), (1, lambda rng: _tonal("cloud", _cream(rng), 0.03, 1, 0.8))
    ),
    "steel": _steel,
    "chrome": lambda rng: _tonal("cloud", _hsv(rng, (0, 0.05), (0.6, 0.8)), 0.6, 0.2, 1),
    "brass": lambda rng: _tonal("cloud", _hsv(rng, (0.4, 0.65), (0.35, 0.8), (0.09, 0.13)), 0.35, 0.3, 0.9),
    "countertop": _one_of((4, _granite), (2, _marble), (1.5, _white), (1.5, _paint), (1.2, _timber)),
    "cabinet": _one_of(
        (3.2, _white),
        (1, lambda rng: _tonal("cloud", _cream(rng), 0.04, gloss=0.3)),
        (0.8, lambda rng: _grey(rng, (0.2, 0.75), 0.3)),
        (0.6, _paint),
        (3.8, _timber),
        (0.9, _espresso),
    ),
    "appliance": _one_of(
        (4, lambda rng: _white(rng, 0.6)), (4, _steel), (2, lambda rng: _grey(rng, (0.07, 0.16), 0.8))
    ),
    "glass": lambda rng: _tonal("brushed", _hsv(rng, (0.02, 0.14), (0.45, 0.85), (0.4, 0.6)), 0.3, 1.2, 1),
    "black_glass": lambda rng: _tonal("cloud", _hsv(rng, (0, 0.15), (0.07, 0.16)), 0.5, 1.5, 1),
    "mirror": lambda rng: replace(_grey(rng, (0.7, 0.85), 1), reflects=True),
    "tile": _wall_tile,
    # Whole rooms
    "wall:tile": _one_of((9, _wall_tile), (1, _marble)),
    "wall:home": _one_of((18, _wall_paint), (1, _plain), (1, _wallpaper), (0.5, lambda rng: _timber(rng, "panelling"))),
    "wall:feature": _one_of((4, _plain), (3, _wallpaper), (1, _brick), (1, lambda rng: _timber(rng, "panelling"))),
    "floor:tile": _floor_tile,
    "floor:home": _one_of((5, _boards), (4, _fitted_carpet), (1, _floor_tile)),
    "floor:hard": _one_of((4, _boards), (5, _floor_tile), (1, _lino)),
    "floor:office": _one_of((5, _fitted_carpet), (4, _lino), (1, _boards)),
    "ceiling:tiles": lambda rng: _tonal("tiles", _white(rng).low, 0.3, 2.4),
    "landscape": lambda rng: Look("landscape", WHITE * rng.uniform(0, 0.45), WHITE, 0, 0, rng.uniform(1.2, 7)),
    "brick": _brick,
    "stone": _one_of((1, lambda rng: _tonal("masonry", _cream(rng) * 0.75, 0.55, 1.2)), (1, _marble), (0.5, _granite)),
    # Furnishings
    "paper": lambda rng: _white(rng, 0),
    "cardboard": lambda rng: _tonal("cloud", _hsv(rng, (0.35, 0.5), (0.55, 0.78), (0.07, 0.1)), 0.1),
    "wicker": lambda rng: _tonal("subway", _hsv(rng, (0.25, 0.6), (0.35, 0.8), (0.06, 0.11)), 0.6, 0.15),
    "towel": _one_of((1, lambda rng: _white(rng, 0)), (1, _plain), (0.5, _dyed)),
    "drape": _one_of((4, _plain), (2, _print), (2, _back_lit), (1, _white), (1, _dyed)),
    "blind": _back_lit,
    "clothes": _one_of((3, _dyed), (3, _plain), (1, _print), (2, lambda rng: _grey(rng, (0.08, 0.25), 0))),
    "carpet": _one_of(
        (4, lambda rng: Look("oriental", _decor_colour(rng) * 0.8, _cream(rng) * rng.uniform(0.6, 1), 0)),
        (3, _print),
        (3, _fitted_carpet),
    ),
    "art": _art,
    "spines": lambda rng: Look("spines", _decor_colour(rng) * 0.5, _cream(rng) ** 0.5, rng.uniform(0.5, 1.1)),
    "writing": _one_of(
        (6, lambda rng: Look("writing", _hsv(rng, (0, 0.7), (0.3, 0.8)), _white(rng).low, 0, 0.6)),
        (2, lambda rng: Look("writing", WHITE * 0.7, _hsv(rng, (0, 0.45), (0.14, 0.35), (0.35, 0.45)), 0)),
        (2, lambda rng: Look("notices", BLACK, WHITE, 0)),
    ),
    "lampshade": _lampshade,
    "bulb": lambda rng: replace(_white(rng), glow=rng.uniform(2, 9) * rng.chance(0.7)),
    "foliage": lambda rng: _tonal("cloud", _hsv(rng, (0.4, 0.8), (0.22, 0.55), (0.2, 0.38)), 0.6, 0.25, 0.3),
    "soot": lambda rng: _tonal("bricks", _hsv(rng, (0, 0.2), (0.06, 0.16), (0, 0.1)), 0.5),
}
