"""Procedural tileable textures, and the mip-mapped form in which all textures are sampled."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

from data_tools.meshes import TEXTURE_SIDE
from data_tools.seeding import Random

VARIANTS = 8  # of each pattern
MIP_LEVELS = TEXTURE_SIDE.bit_length()
_V, _U = np.mgrid[:TEXTURE_SIDE, :TEXTURE_SIDE] / TEXTURE_SIDE


def mipmap(texture: np.ndarray) -> np.ndarray:
    """(side, side, 3) uint8 -> (texels, 3): the texture and each halving of it, end to end."""
    sides = [TEXTURE_SIDE >> level for level in range(MIP_LEVELS)]
    return np.concatenate([cv2.resize(texture, (s, s), interpolation=cv2.INTER_AREA).reshape(-1, 3) for s in sides])


def pattern_index(name: str, variant: int) -> int:
    return list(_PATTERNS).index(name) * VARIANTS + variant


@cache
def pattern_bank() -> np.ndarray:
    """(patterns × variants, texels, 3) uint8. A grey pattern blends a finish's two colours."""
    drawn = (draw(Random("pattern", name, variant)) for name, draw in _PATTERNS.items() for variant in range(VARIANTS))
    coloured = (np.broadcast_to(np.atleast_3d(pattern), (TEXTURE_SIDE, TEXTURE_SIDE, 3)) for pattern in drawn)
    return np.stack([mipmap(np.ascontiguousarray(pattern.clip(0, 1) * 255, np.uint8)) for pattern in coloured])


def _noise(rng: Random, roughness: float = 1.0, stretch: float = 1.0) -> np.ndarray:
    """Fractal noise of unit deviation. A higher `roughness` keeps more fine detail; `stretch` draws it out along u."""
    frequency = np.fft.fftfreq(TEXTURE_SIDE) * TEXTURE_SIDE
    radius = np.hypot(frequency[:, None], frequency * stretch)
    radius[0, 0] = np.inf
    field = np.fft.ifft2(np.fft.fft2(rng.normal(size=radius.shape)) * radius ** (roughness - 2.001)).real
    return field / field.std()


def _grain(rng: Random) -> np.ndarray:
    return 0.5 + 0.2 * _noise(rng, 1.2, 12) + 0.1 * np.sin(2 * np.pi * 7 * _V + 2 * _noise(rng, 0, 3))


def _blocks(rng: Random, rows: int, columns: int, stagger: np.ndarray, variation: float) -> np.ndarray:
    """Courses of blocks, each with its own shade, between dark joints."""
    row = (_V * rows).astype(int)
    along = (_U * columns + stagger[row]) % columns
    shade = 0.65 + variation * rng.normal(size=(rows, columns))[row, along.astype(int)]
    return shade * ((_V * rows % 1 >= rows / TEXTURE_SIDE) & (along % 1 >= columns / TEXTURE_SIDE))


def _planks(rng: Random) -> np.ndarray:
    rows = rng.pick((8, 16))
    return _blocks(rng, rows, rng.count(1, 2), rng.random(rows), 0.17) + 0.1 * _noise(rng, 1.3, 10)


def _tiles(rng: Random) -> np.ndarray:
    return _blocks(rng, 4, 4, np.zeros(4), rng.uniform(0.02, 0.12)) + 0.06 * _noise(rng, 0.8)


def _bricks(rng: Random) -> np.ndarray:
    return _blocks(rng, 16, 6, np.arange(16) % 2 / 2, 0.14) + 0.08 * _noise(rng, 1.5)


def _stripes(rng: Random) -> np.ndarray:
    return np.tile(rng.random(rng.pick((2, 4, 8))), 4)[(_U * 8).astype(int)] + 0.04 * _noise(rng, 1.8)


def _plaid(rng: Random) -> np.ndarray:
    bands = _stripes(rng)
    return (bands + bands.T) / 2


def _ornament(rng: Random) -> np.ndarray:
    field = cv2.GaussianBlur(_noise(rng, 1.4), (0, 0), rng.uniform(1.5, 3.5))
    field = field + field[::-1] + field[:, ::-1] + field[::-1, ::-1] if rng.chance(0.6) else field
    return 0.5 + 1.5 * np.sin(field / field.std() * rng.uniform(1, 2.5))


def _painting(rng: Random) -> np.ndarray:
    palette = (rng.random((6, 3)) + rng.random((6, 1))) / 2
    regions = np.digitize(_noise(rng, rng.uniform(0, 0.7)) + 3 * rng.random() * (_V - 0.5), np.linspace(-1.3, 1.3, 5))
    return palette[regions] + 0.07 * _noise(rng, 1.1)[..., None]


def _spines(rng: Random) -> np.ndarray:
    book = np.cumsum(rng.random(TEXTURE_SIDE) < 0.25)
    colours = rng.random((TEXTURE_SIDE + 1, 3)) * 0.45 + rng.random((TEXTURE_SIDE + 1, 1)) ** 2 * 0.6
    return colours[book] * (0.9 + 0.15 * _noise(rng, 1.2).T[..., None])


def _outdoors(rng: Random) -> np.ndarray:
    is_ground = (_V + 0.15 * _noise(rng, 0.7) > rng.uniform(0.2, 0.9))[..., None]
    ground = np.array((0.5, 0.58, 0.45)) + rng.normal(0, 0.05, 3) + 0.16 * _noise(rng, 1.1)[..., None]
    return np.where(is_ground, ground, (0.9, 0.95, 1.0))


def _patch(rng: Random, least: float, most: float) -> np.ndarray:
    """The mask of a rectangle somewhere in the texture, with sides between the given shares of it."""
    (u, v), (width, height) = rng.random(2), rng.uniform(least, most, 2)
    return (np.abs(_U - u) < width / 2) & (np.abs(_V - v) < height / 2)


def _from_edge() -> np.ndarray:
    return 0.5 - np.maximum(np.abs(_U - 0.5), np.abs(_V - 0.5))


def _landscape(rng: Random) -> np.ndarray:
    """Sky over houses, trees and the ground."""
    horizon = rng.uniform(0.55, 0.9)
    image = 1 - (1 - _V[..., None]) * np.array((0.3, 0.15, 0)) * rng.random()
    for _ in range(rng.count(0, 3)):
        house = (np.abs(_U - rng.random()) < rng.uniform(0.1, 0.3)) & (rng.uniform(0, 0.5) < _V)
        panes = (_U * 9 % 1 < 0.4) & (_V * 6 % 1 < 0.45)
        image[house] = rng.pick(((0.6, 0.42, 0.35), (0.8, 0.77, 0.7), (0.55, 0.56, 0.6)))
        image[house & panes] *= 0.6
    image[horizon < _V] = rng.pick(((0.55, 0.65, 0.4), (0.7, 0.69, 0.66)))
    trees = (_noise(rng, 1.1) + 2.5 * (_V - 0.5) > rng.uniform(-0.6, 1)) & (horizon + 0.05 > _V)
    leaves = np.array((0.42, 0.52, 0.34)) + rng.normal(0, 0.04, 3) + 0.13 * _noise(rng, 1.5)[..., None]
    return np.where(trees[..., None], leaves, image)


def _marble(rng: Random) -> np.ndarray:
    veins = np.exp(-np.abs(_noise(rng, 0.5, 2)) * rng.uniform(5, 12))
    return 0.85 - 0.6 * veins + 0.08 * _noise(rng, 0.8)


def _mosaic(rng: Random) -> np.ndarray:
    return _blocks(rng, 16, rng.pick((4, 16, 16)), np.zeros(16), rng.uniform(0.05, 0.3))


def _subway(rng: Random) -> np.ndarray:
    return _blocks(rng, 8, 4, np.arange(8) % 2 / 2, 0.03)


def _checks(rng: Random) -> np.ndarray:
    return ((_U * 4).astype(int) + (_V * 4).astype(int)) % 2 + 0.04 * _noise(rng)


def _parquet(rng: Random) -> np.ndarray:
    boards = _blocks(rng, 16, 4, np.zeros(16), 0.15) + 0.08 * _noise(rng, 1.3, 8)
    return np.where(_checks(rng) > 0.5, boards, boards.T)


def _masonry(rng: Random) -> np.ndarray:
    return _blocks(rng, 8, 4, rng.random(8), 0.2) + 0.12 * _noise(rng, 1.2)


def _oriental(rng: Random) -> np.ndarray:
    """A rug: borders round a field with a medallion."""
    field = _ornament(rng).clip(0, 1)
    field = (field + field[::-1] + field[:, ::-1] + field[::-1, ::-1]) / 4
    zone = np.digitize(_from_edge(), (0.025, 0.11, 0.135)) + (np.hypot(_U - 0.5, _V - 0.5) < rng.uniform(0, 0.22))
    return rng.random(5)[zone] * 0.65 + (field - 0.25) * 0.6


def _trellis(rng: Random) -> np.ndarray:
    """Diamonds or chevrons."""
    zigzag = np.abs(_U * 4 % 1 - 0.5)
    bands = np.abs(_V * 4 % 1 - 0.5) - zigzag if rng.chance(0.5) else (_V * 4 + zigzag) % 1 - 0.5
    return (np.abs(bands) < rng.uniform(0.06, 0.25)) + 0.05 * _noise(rng, 1.6)


def _poster(rng: Random) -> np.ndarray:
    image = np.ones((*_U.shape, 3)) * rng.random(3) ** 0.4
    for _ in range(rng.count(2, 6)):
        image[_patch(rng, 0.2, 0.6)] = rng.random(3)
    lettering = (_V * 10 % 1 < 0.55) & (_noise(rng, 1.7) > -0.3) & (np.abs(_V - rng.pick((0.15, 0.85))) < 0.1)
    image[lettering & (_from_edge() > 0.07)] = rng.pick((0.05, 0.95))
    return image


def _photograph(rng: Random) -> np.ndarray:
    """Figures before a backdrop."""
    image = _painting(rng) * 0.6 + 0.15
    for u in np.linspace(0, 1, rng.count(3, 5))[1:-1]:
        head = rng.uniform(0.3, 0.5)
        image[np.hypot((_U - u) / 0.2, (_V - 1) / (0.92 - head)) < 1] = rng.random(3) ** 2
        image[np.hypot(_U - u, (_V - head) * 0.8) < 0.1] = np.array((0.9, 0.7, 0.58)) * rng.uniform(0.5, 1)
    return cv2.GaussianBlur(image, (0, 0), 1.2)


def _writing(rng: Random) -> np.ndarray:
    strokes = (np.abs(_noise(rng, 1.4)) < 0.3) & (_V * 12 % 1 < 0.5) & (_from_edge() > 0.06)
    return 1.0 - strokes * np.any([_patch(rng, 0.15, 0.6) for _ in range(rng.count(1, 5))], axis=0)


def _notices(rng: Random) -> np.ndarray:
    """Sheets pinned to cork or felt."""
    image = np.array(rng.pick(((0.7, 0.53, 0.35), (0.7, 0.53, 0.35), (0.25, 0.35, 0.55)))) + np.zeros((*_U.shape, 1))
    for _ in range(rng.count(4, 16)):
        image[_patch(rng, 0.1, 0.26)] = rng.pick((np.full(3, 0.95), rng.random(3) ** 0.3))
    return image + 0.04 * _noise(rng, 1.7)[..., None]


_PATTERNS: dict[str, Callable[[Random], np.ndarray]] = {
    "cloud": lambda rng: 0.5 + 0.18 * _noise(rng, 0.6),
    "speckle": lambda rng: 0.5 + 0.2 * _noise(rng, rng.uniform(1.2, 1.8)),
    "grain": _grain,
    "planks": _planks,
    "tiles": _tiles,
    "bricks": _bricks,
    "stripes": _stripes,
    "plaid": _plaid,
    "ornament": _ornament,
    "painting": _painting,
    "spines": _spines,
    "outdoors": _outdoors,
    "landscape": _landscape,
    "granite": lambda rng: 0.5 + 0.3 * _noise(rng, 1.8) + 0.1 * _noise(rng, 0.8),
    "marble": _marble,
    "mosaic": _mosaic,
    "subway": _subway,
    "checks": _checks,
    "parquet": _parquet,
    "masonry": _masonry,
    "brushed": lambda rng: 0.5 + 0.25 * _noise(rng, 0.2, 8).T,
    "panelling": lambda rng: _planks(rng).T,
    "oriental": _oriental,
    "trellis": _trellis,
    "poster": _poster,
    "photograph": _photograph,
    "writing": _writing,
    "notices": _notices,
}
