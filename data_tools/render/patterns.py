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
}
