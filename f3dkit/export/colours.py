"""Colour spaces, and the colour that a surface's pixels agree on."""

import cv2
import numpy as np

_DARK = 0.012  # linear; added before a logarithm, since the hue of darker pixels is noise
# From log R, G, B to lightness, warmth (red over blue) and tint (green over both). Shade changes only the first.
OPPONENT_AXES = np.array([(1 / 3, 1 / 3, 1 / 3), (1, 0, -1), (-0.5, 1, -0.5)], np.float32)
SAME_SURFACE = np.array([0.7, 0.22, 0.09], np.float32)  # how far its colours spread along those axes
_SAMPLES = 96
_LIT_SHARES = (0.45, 0.85)  # of a surface's pixels by lightness: shadows lie below these, and highlights above
_MIN_DOMINANCE, _MIDDLE_SHARES = 0.3, (0.35, 0.7)  # where no colour has this share, as in a print, the middle serves
_ALBEDO_RANGE = (0.025, 0.9)  # of real black and white
_BLACK_NOISE = 0.005  # linear; a colour this dark is lifted to grey


def to_linear(srgb: np.ndarray) -> np.ndarray:
    """Both from 0 to 1."""
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def to_srgb(linear: np.ndarray) -> np.ndarray:
    linear = linear.clip(0, 1)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


LINEAR_LEVELS = to_linear(np.arange(256) / 255).astype(np.float32)


def linear_image(pixels: np.ndarray) -> np.ndarray:
    return cv2.LUT(pixels, LINEAR_LEVELS)


def opponent(linear: np.ndarray) -> np.ndarray:
    """(..., 3) -> (..., 3) along `OPPONENT_AXES`."""
    return (np.log(linear + _DARK).reshape(-1, 3) @ OPPONENT_AXES.T).reshape(linear.shape)


def likenesses(linear: np.ndarray, others: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """(N, 3), (M, 3) -> (N, M) from 0 to 1: a Gaussian of the difference along the opponent axes."""
    a, b = opponent(linear) / spread, opponent(others) / spread
    return np.exp(a @ b.T - (np.square(a).sum(1)[:, None] + np.square(b).sum(1)) / 2)


def are_within(linear: np.ndarray, other: np.ndarray, tolerance: np.ndarray) -> np.ndarray:
    """Whether (..., 3) colours differ by less than the tolerance along every opponent axis."""
    return (np.abs(opponent(linear) - opponent(other)) < tolerance).all(-1)


def dominant_colour(linear: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
    """(N, 3) -> (3,): the commonest colour, where it is well lit. Clutter, shadows and highlights don't move it."""
    totals = np.cumsum(np.ones(len(linear)) if weights is None else weights)
    samples = linear[np.searchsorted(totals, (np.arange(_SAMPLES) + 0.5) / _SAMPLES * totals[-1])]
    likeness = likenesses(samples, samples, SAME_SURFACE)
    alike = samples[likeness[likeness.sum(1).argmax()] > np.exp(-2)]  # within two spreads of the mode
    shares = _LIT_SHARES
    if len(alike) < _MIN_DOMINANCE * _SAMPLES:
        alike, shares = samples, _MIDDLE_SHARES
    first, last = (int(share * len(alike)) for share in shares)
    return alike[alike.sum(1).argsort()[first : last + 1]].mean(0)


def plausible_albedo(linear: np.ndarray) -> np.ndarray:
    """(..., 3), no darker or brighter than real surfaces are."""
    darkest, brightest = _ALBEDO_RANGE
    peak = linear.max(-1, keepdims=True)
    lifted = np.minimum(np.hypot(peak, darkest), brightest)  # a camera's tone curve crushes the dark
    return (linear + _BLACK_NOISE) * lifted / (peak + _BLACK_NOISE)
