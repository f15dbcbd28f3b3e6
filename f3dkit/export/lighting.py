"""The light in a photo: its colour, its strength, and how it varies over the room. Dividing by it leaves albedo."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from f3dkit.export.colours import OPPONENT_AXES, opponent
from f3dkit.export.visibility import Visibility, unit

_STRIDE = 4  # pixels between samples
_NEAR_CLIPPING, _CLIPPED = 0.7, 0.97  # linear; between these a channel ceases to say how strong its light is

# Shading
_FROM_ABOVE = 0.2  # how much more log light a top usually gets than a side
_RIDGE = np.repeat([0.03, 0.4], 3)  # toward that prior, for the normal and for the position in metres
_OUTLIER = 0.35  # in log lightness: the scale of the Cauchy loss
_REFITS = 3
_MAX_SHADING = 0.5  # log

# White balance, as warmth and tint
_USUAL_CAST, _CAST_SPREAD = np.array([0.15, 0]), np.array([0.5, 0.12])  # a pale surface near this may be white
_FEW_GREYS = 0.02  # with about this share of such surfaces, the cast is only half believed
_MAX_CAST = np.array([1.1, 0.2])
_WHITE_SPREADS, _WHITE_WEIGHT = 2, 2  # what is usually white may be further off, and counts for more
_PALE_PERCENTILE = 60
_CAST_QUANTILES = (0.3, 0.7)  # of pale pixels; only the cast that most share is the light's, as many walls are cream
_CAST_TRUST = 0.9

# Reflections
_GRAZING_COSINES = (0.1, 0.5)  # of incidence: at the first, a polished top shows only what it reflects
_LEAST_DIFFUSE_SHARE = 0.2

# Exposure
_WHITE_PERCENTILE, _WHITE_ALBEDO = 93, 0.8
_EXPOSURE_TRUST = 0.9  # a room may hold nothing white
_GAIN_RANGE = (0.75, 3.0)


@dataclass(frozen=True, eq=False)
class Lighting:
    gain: np.ndarray  # (3,) on linear RGB, for white balance and exposure
    shading: np.ndarray  # (H, W) the light on each pixel's surface, where the average is 1

    def albedo(self, linear: np.ndarray) -> np.ndarray:
        """(H, W, 3). A channel that the camera clipped is at least as bright as the others."""
        albedo = linear * self.gain / self.shading[..., None]
        brightest = np.maximum(np.maximum(albedo[..., 0], albedo[..., 1]), albedo[..., 2])[..., None]
        is_clipped = ((linear - _NEAR_CLIPPING) / (_CLIPPED - _NEAR_CLIPPING)).clip(0, 1)
        return albedo + is_clipped * (brightest - albedo)


@dataclass(frozen=True, eq=False)
class LitPhoto:
    linear: np.ndarray  # (H, W, 3)
    gain: np.ndarray  # (3,) that brings it to the exposure and white balance of the room's other photos
    seen: Visibility
    surface: np.ndarray  # (H, W) numbers the regions of one albedo each, and is −1 on lamps, windows and the like
    is_white: np.ndarray  # (H, W) what is usually white

    def samples(self) -> tuple[np.ndarray, ...]:
        """Of unclipped pixels on a grid: the linear colour, the normal and position, the surface and `is_white`."""
        grid = np.s_[_STRIDE // 2 :: _STRIDE, _STRIDE // 2 :: _STRIDE]
        is_kept = (self.surface[grid] >= 0) & (self.linear[grid].max(-1) < _CLIPPED)
        terms = np.dstack([self.seen.normal[grid], self.seen.points()[grid]])
        return tuple(
            own[is_kept] for own in (self.linear[grid] * self.gain, terms, self.surface[grid], self.is_white[grid])
        )


def estimate_lighting(photos: Sequence[LitPhoto], up: np.ndarray) -> list[Lighting]:
    """One light for all the photos of a room, as each shows it. `up` is in the scene's frame."""
    linear, terms, surface, is_white = map(np.concatenate, zip(*(photo.samples() for photo in photos), strict=True))
    if not len(linear):
        return [Lighting(photo.gain, np.ones(photo.surface.shape, np.float32)) for photo in photos]
    colours = opponent(linear)
    slopes = _shading_slopes(terms, colours[:, 0], surface, np.r_[_FROM_ABOVE * up, 0, 0, 0]).astype(np.float32)
    middle = np.median(terms @ slopes)

    def shading(normal: np.ndarray, points: np.ndarray) -> np.ndarray:
        return np.exp((normal @ slopes[:3] + points @ slopes[3:] - middle).clip(-_MAX_SHADING, _MAX_SHADING))

    balance = _white_balance(colours, is_white)
    white = np.percentile((linear * balance).max(1) / shading(terms[:, :3], terms[:, 3:]), _WHITE_PERCENTILE)
    gain = (balance * np.clip((_WHITE_ALBEDO / max(white, 1e-3)) ** _EXPOSURE_TRUST, *_GAIN_RANGE)).astype(np.float32)
    return [Lighting(gain * photo.gain, shading(photo.seen.normal, photo.seen.points())) for photo in photos]


def diffuse_share(linear: np.ndarray, seen: Visibility) -> np.ndarray:
    """(H, W) a guess at how much of each pixel is its surface's own colour: little if it is clipped or grazed."""
    cosines = np.abs(np.einsum("...i,...i", seen.normal, unit(seen.rays)))
    shares = np.interp(cosines, _GRAZING_COSINES, (_LEAST_DIFFUSE_SHARE, 1))
    return np.where(linear[..., 1] > _CLIPPED, _LEAST_DIFFUSE_SHARE, shares)


def _shading_slopes(terms: np.ndarray, lightness: np.ndarray, surface: np.ndarray, prior: np.ndarray) -> np.ndarray:
    """Robust ridge regression of log lightness on the terms, with an intercept for each surface: its albedo."""
    table, weights, slopes = np.c_[terms, lightness - terms @ prior], np.ones(len(terms)), np.zeros_like(prior)
    for _ in range(_REFITS):
        sums = np.transpose([np.bincount(surface, weights * column) for column in table.T])
        centred = table - sums[surface] / np.bincount(surface, weights)[surface, None]
        moments = (centred.T * weights) @ centred / weights.sum()
        slopes = np.linalg.solve(moments[:-1, :-1] + np.diag(_RIDGE), moments[:-1, -1])
        weights = 1 / (1 + np.square((centred[:, -1] - centred[:, :-1] @ slopes) / _OUTLIER))
    return prior + slopes


def _white_balance(colours: np.ndarray, is_white: np.ndarray) -> np.ndarray:
    """Gains that take the cast off the pale, nearly grey pixels among (N, 3) opponent colours."""
    is_pale = is_white | (colours[:, 0] >= np.percentile(colours[:, 0], _PALE_PERCENTILE))
    chroma, is_white = colours[is_pale, 1:], is_white[is_pale]
    squares = np.square((chroma - _USUAL_CAST) / _CAST_SPREAD).sum(1)
    weights = np.where(is_white, _WHITE_WEIGHT * np.exp(-squares / _WHITE_SPREADS**2 / 2), np.exp(-squares / 2))
    cast = np.clip(0, *np.quantile(chroma, _CAST_QUANTILES, axis=0, weights=weights + 1e-9, method="inverted_cdf"))
    cast *= weights.mean() / (weights.mean() + _FEW_GREYS)
    return np.exp(-np.linalg.solve(OPPONENT_AXES, np.r_[0, _CAST_TRUST * cast.clip(-_MAX_CAST, _MAX_CAST)]))
