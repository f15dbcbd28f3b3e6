"""Telling a floor's or a wall's own surface from things of no class that lie before it."""

import cv2
import numpy as np

from f3dkit.export.colours import SAME_SURFACE, dominant_colour, linear_image, opponent
from f3dkit.export.filling import local_mean
from f3dkit.export.rectifying import Rectified
from f3dkit.export.visibility import grown

_CELL_M, _MAX_CELLS = 0.03, 128  # colours are compared on cells, in which grout lines and noise average out
_SHADING_M = 0.35  # the scale over which light is taken to be even
_PATTERN_M = 0.2  # the scale over which a pattern shows all of its colours
_CALM_PERCENTILE = 25  # at least this much of a surface is taken to be free of clutter
_SPREADS = 2.5  # how many of its own standard deviations a surface's colour may stray
_LEAST_TOLERANCE = np.array([0.1, 0.05, 0.03], np.float32)  # lightness, warmth and tint
_MIN_CLUTTER_CELLS = 6  # a smaller patch may be where grout lines cross
_MARGIN_M = 0.05  # round clutter, for its shadow and its paler parts


def bare_texels(surface: Rectified) -> np.ndarray:
    """Those that are seen, and stray from the commonest colour no more than the surface does all over.

    A pattern varies everywhere, and so widens the tolerance. Clutter, shadows and patches of sun are local.
    """
    rows, columns = surface.is_seen.shape
    step = max(1, round(_CELL_M / surface.texel_m), -(-max(rows, columns) // _MAX_CELLS))
    size, cell_m = (-(-columns // step), -(-rows // step)), step * surface.texel_m
    linear = linear_image(cv2.resize(surface.pixels, size, interpolation=cv2.INTER_AREA))
    is_seen = cv2.resize(surface.is_seen.view(np.uint8) * 255, size, interpolation=cv2.INTER_AREA) > 200
    if not is_seen.any():
        return np.zeros_like(surface.is_seen)
    offsets = opponent(linear) - opponent(dominant_colour(linear[is_seen]))
    is_alike = is_seen & (np.square(offsets / SAME_SURFACE).sum(-1) < 2**2)
    offsets -= local_mean(offsets, is_alike, _SHADING_M / cell_m)
    variance = local_mean(np.square(offsets), is_seen, _PATTERN_M / cell_m)[is_seen]
    tolerance = _LEAST_TOLERANCE + _SPREADS * np.sqrt(np.percentile(variance, _CALM_PERCENTILE, axis=0))
    strays = is_seen & (np.abs(offsets) > tolerance).any(-1)
    _, patches, statistics, _ = cv2.connectedComponentsWithStats(strays.view(np.uint8))
    is_large = statistics[:, cv2.CC_STAT_AREA] >= _MIN_CLUTTER_CELLS
    is_clutter = grown(strays & is_large[patches], max(1, round(_MARGIN_M / cell_m)))
    is_bare = (is_seen & ~is_clutter).view(np.uint8)
    return surface.is_seen & cv2.resize(is_bare, (columns, rows), interpolation=cv2.INTER_NEAREST).view(bool)
