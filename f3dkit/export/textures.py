"""Whole textures from what the photo shows of a surface."""

import cv2
import numpy as np

from f3dkit.export.clutter import bare_texels
from f3dkit.export.colours import LINEAR_LEVELS, to_srgb
from f3dkit.export.filling import blended, local_mean, smoothly_filled
from f3dkit.export.patterns import find_repeat, grain_like, tiled
from f3dkit.export.rectifying import Rectified

_PLAIN_SIDE = 8  # texels
_GRAIN_M, _PATTERN_M, _RUG_PATTERN_M = 0.08, 0.25, 0.6  # what varies more slowly than these is taken for light
_FEATHER_M = 0.12
_NOISE_LEVEL = 16  # sRGB; added to both sides of a ratio, since darker pixels are mostly noise
_MIN_FLOOR_PATTERN_M2, _MIN_WALL_PATTERN_M2, _MIN_PATTERN_SHARE = 0.2, 0.8, 0.55  # with less, a repeat may be chance
_MIN_CONTRAST = 0.012  # the standard deviation of a pattern, as a share of its sRGB level
_GRAIN_CONTRASTS = (0.07, 0.2)  # grain is kept whole up to the first; by the second it is surely clutter
_GRAIN_SPREADS = 3  # detail beyond this many median deviations is a mark, and not grain
_MIN_BARE_M2, _MIN_BARE_SHARE = 0.15, 0.4  # a surface with less than this is mostly clutter


def plain_texture(albedo: np.ndarray) -> np.ndarray:
    return np.full((_PLAIN_SIDE, _PLAIN_SIDE, 3), np.rint(255 * to_srgb(albedo)), np.uint8)


def room_texture(surface: Rectified, albedo: np.ndarray, is_floor: bool) -> np.ndarray:
    """The photo's detail on an even colour, carried on through the gaps.

    With no repeating pattern, a floor keeps its grain, and a wall or a ceiling is plain paint: the marks on one are
    mostly clutter and shadows.
    """
    is_bare, colour = bare_texels(surface), 255 * to_srgb(albedo)
    bare_m2, seen_m2 = np.array([is_bare.sum(), surface.is_seen.sum()]) * surface.texel_m**2
    if bare_m2 < max(_MIN_BARE_M2, _MIN_BARE_SHARE * seen_m2):
        return plain_texture(albedo)
    detail, contrast = _detail(surface, is_bare)
    is_ample = bare_m2 >= max(_MIN_FLOOR_PATTERN_M2 if is_floor else _MIN_WALL_PATTERN_M2, _MIN_PATTERN_SHARE * seen_m2)
    repeat = find_repeat(detail, is_bare) if is_ample and contrast >= _MIN_CONTRAST else None
    if repeat:
        even = cv2.convertScaleAbs(cv2.transform(_ratios(surface, is_bare, _PATTERN_M), np.diag(colour)))
        texture = repeat.spread(even, surface.corner, surface.shape)
    elif is_floor:
        limit = _GRAIN_SPREADS * np.median(np.abs(detail[is_bare][::5]))
        detail = detail.clip(-limit, limit) * np.float32(np.interp(contrast, _GRAIN_CONTRASTS, (1, 0)))
        even, texture = _tinted(detail, colour), tiled(_tinted(grain_like(detail, is_bare), colour), surface.shape)
    else:
        return plain_texture(albedo)
    texture[surface.window] = blended(even, texture[surface.window], is_bare, _FEATHER_M / surface.texel_m)
    return texture


def picture_texture(surface: Rectified, gain: np.ndarray) -> np.ndarray:
    """The photo, times a gain on linear RGB, with its gaps filled smoothly."""
    return smoothly_filled(*_whole(surface, _relit(surface.pixels, gain)))


def rug_texture(surface: Rectified, gain: np.ndarray) -> np.ndarray:
    """Most rugs are symmetric, so a gap takes its mirror image where that is seen, and else a repeated swatch."""
    lightness = local_mean(surface.pixels[..., 1], surface.is_seen, _RUG_PATTERN_M / surface.texel_m) + _NOISE_LEVEL
    even = _relit(cv2.convertScaleAbs(surface.pixels * (lightness[surface.is_seen].mean() / lightness)), gain)
    pixels, is_seen = _whole(surface, even)
    detail = _detail(surface, surface.is_seen)[0]
    if repeat := find_repeat(detail, surface.is_seen):
        texture = repeat.spread(even, surface.corner, surface.shape)
    else:
        colour = np.median(even[surface.is_seen][::7], axis=0)
        texture = tiled(_tinted(grain_like(detail, surface.is_seen), colour), surface.shape)
    for axes in ((0, 1), (0,), (1,), ()):
        front, is_front = (np.ascontiguousarray(np.flip(own, axes)) for own in (pixels, is_seen))
        texture = blended(front, texture, is_front, _FEATHER_M / 2 / surface.texel_m)
    return texture


def _ratios(surface: Rectified, is_known: np.ndarray, scale_m: float) -> np.ndarray:
    """(h, w, 3) each texel over the mean around it."""
    means = local_mean(surface.pixels, is_known, scale_m / surface.texel_m)
    return (surface.pixels + np.float32(_NOISE_LEVEL)) / (means + _NOISE_LEVEL)


def _detail(surface: Rectified, is_known: np.ndarray) -> tuple[np.ndarray, float]:
    """(h, w) by what share each known texel is lighter than those around it, and the standard deviation of that."""
    grey = cv2.cvtColor(surface.pixels, cv2.COLOR_RGB2GRAY) + np.float32(_NOISE_LEVEL)
    detail = (grey / local_mean(grey, is_known, _GRAIN_M / surface.texel_m)[..., 0] - 1) * is_known
    return detail, float(np.sqrt(np.square(detail).sum() / is_known.sum()))


def _tinted(detail: np.ndarray, colour: np.ndarray) -> np.ndarray:
    return cv2.merge([cv2.convertScaleAbs(detail, alpha=level, beta=level) for level in colour.tolist()])


def _relit(pixels: np.ndarray, gain: np.ndarray) -> np.ndarray:
    """Bright colours are compressed, so that white stays white and nothing else becomes so."""
    levels = LINEAR_LEVELS[:, None] * gain
    levels /= 1 + max(gain.mean() - 1, 0) * (levels / max(gain.mean(), 1)) ** 2
    return cv2.LUT(pixels, np.rint(255 * to_srgb(levels)).astype(np.uint8)[None])


def _whole(surface: Rectified, pixels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The window's pixels and mask in their place in the whole texture."""
    texture, is_seen = np.zeros((*surface.shape, 3), np.uint8), np.zeros(surface.shape, bool)
    texture[surface.window], is_seen[surface.window] = pixels, surface.is_seen
    return texture, is_seen
