"""Carrying a pattern on from the known part of an image: by its repeats if it has any, or else by its grain."""

from dataclasses import dataclass
from itertools import product

import cv2
import numpy as np
from scipy import fft

_SEARCH_SIDE = 64  # cells along a mask, in which a whole rectangle is looked for
_SWATCH_SHARES = 0.82 ** np.arange(14)  # of the mask's sides, that are tried
_MIN_SWATCH = 16  # texels along each side
_REPEAT_SHARES = (0.4, 0.9)  # of a swatch's side; the rest overlaps the next copy
_MAX_SKEW = 0.15  # the tangent of how far a pattern may be askew of the image's axes, as the room's may be
_SKEW_COST = 0.5  # in correlation, so that stripes stay upright
_SLOPE_COST = 0.3  # for a shift on the side of a peak that lies out of range
_MIN_PEAK = 0.33  # of the autocorrelation, over its neighbourhood, for one of the two shifts
_MIN_CORRELATION = 0.25  # for both: along stripes there is no peak
_GRAIN_SIDE = 384  # texels


@dataclass(frozen=True)
class Repeat:
    """A rectangle of known texels, and the shifts that best lay the pattern on itself."""

    swatch: tuple[slice, slice]
    lattice: np.ndarray  # (2, 2) whose columns are the shifts across and down, each as x, y in texels

    def spread(self, image: np.ndarray, offset: tuple[int, int], shape: tuple[int, int]) -> np.ndarray:
        """An image of `shape`, in step with `image` placed at `offset`. Each copy fades into the next."""
        swatch, periods = image[self.swatch], self.lattice.diagonal()
        shear, size = self.lattice / periods, np.array(swatch.shape[1::-1])
        origin = (size - shear @ size) / 2  # the swatch is sheared upright about its middle
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        tile = cv2.warpAffine(swatch, np.c_[shear, origin], size.tolist(), flags=flags, borderMode=cv2.BORDER_REFLECT)
        for period in periods[::-1]:
            overlap = min(len(tile) - period, period // 3)
            fade = np.linspace(1, 0, overlap + 2)[1:-1, None, None]
            tile[:overlap] = np.rint(fade * tile[period : period + overlap] + (1 - fade) * tile[:overlap])
            tile = tile[:period].swapaxes(0, 1)
        place = origin + np.array([offset[1] + self.swatch[1].start, offset[0] + self.swatch[0].start])
        return cv2.warpAffine(tile, np.c_[shear, place], shape[::-1], borderMode=cv2.BORDER_WRAP)


def find_repeat(detail: np.ndarray, is_known: np.ndarray) -> Repeat | None:
    """`detail` is (H, W), with a mean of zero. None unless it clearly repeats."""
    if (swatch := _largest_swatch(is_known)) is None:
        return None
    rows, columns = is_known[swatch].shape
    around = tuple(
        slice(max(0, (3 * span.start - span.stop) // 2), (3 * span.stop - span.start) // 2) for span in swatch
    )
    correlation = _autocorrelation(cv2.GaussianBlur(detail[around], (3, 3), 0), is_known[around])
    (across, one), (down, other) = _best_shift(correlation, columns), _best_shift(correlation.T, rows)
    lattice = np.c_[across, down[::-1]]
    is_regular = max(one, other) >= _MIN_PEAK and correlation[lattice[1], lattice[0]].min() >= _MIN_CORRELATION
    return Repeat(swatch, lattice) if is_regular else None


def grain_like(detail: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """A seamless square of noise with the spectrum of the known detail, and so its contrast, scale and direction.

    This is Gaussian texture synthesis: the detail, convolved with white noise.
    """
    rows, columns = -(-np.array(detail.shape) // _GRAIN_SIDE)
    kernel = np.zeros((rows * _GRAIN_SIDE, columns * _GRAIN_SIDE), np.float32)
    kernel[: detail.shape[0], : detail.shape[1]] = detail * is_known / np.sqrt(is_known.sum(), dtype=np.float32)
    kernel = kernel.reshape(rows, _GRAIN_SIDE, columns, _GRAIN_SIDE).sum((0, 2))
    noise = np.random.default_rng(0).standard_normal(kernel.shape, np.float32)
    return fft.irfft2(fft.rfft2(kernel) * fft.rfft2(noise))


def tiled(tile: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    return tile.take(np.arange(shape[1]), axis=1, mode="wrap").take(np.arange(shape[0]), axis=0, mode="wrap")


def _autocorrelation(detail: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """Indexed by the shift down and across, where negative ones wrap. It tends to zero where little overlaps."""
    weights, shape = is_known.astype(np.float32), [fft.next_fast_len(2 * side, real=True) for side in detail.shape]
    spectra = fft.rfft2(np.stack([detail * weights, weights]), shape)
    products, overlaps = fft.irfft2(spectra * spectra.conj(), shape)
    covariance = products / (overlaps + 0.1 * overlaps[0, 0])
    return covariance / max(covariance[0, 0], 1e-9)


def _best_shift(correlation: np.ndarray, side: int) -> tuple[np.ndarray, float]:
    """The x, y of the best shift across a swatch, and how far the correlation rises to it and falls after it."""
    least, most = (int(share * side) for share in _REPEAT_SHARES)
    reach = min(int(_MAX_SKEW * most), len(correlation) // 4)
    ys, xs = np.mgrid[-reach : reach + 1, least : most + 1]
    is_peak = correlation[ys, xs] >= np.maximum(correlation[ys, xs - 1], correlation[ys, xs + 1])
    scores = correlation[ys, xs] - _SKEW_COST * np.abs(ys) / xs - _SLOPE_COST * ~is_peak
    scores[np.abs(ys) > _MAX_SKEW * xs] = -np.inf
    shift = np.array([xs.flat[scores.argmax()], ys.flat[scores.argmax()]])
    x, y = np.rint(shift[:, None] * np.linspace(0.5, 1.5, 2 * (shift[0] // 2) + 1)).astype(int)
    line, middle = correlation[y, x], len(x) // 2
    return shift, float(line[middle] - max(0, line[:middle].min(), line[middle:].min()))


def _largest_swatch(is_known: np.ndarray) -> tuple[slice, slice] | None:
    """A large rectangle of known texels, and not a thin one."""
    step = -(-max(is_known.shape) // _SEARCH_SIDE)
    cells = cv2.erode(is_known.view(np.uint8), np.ones((step, step), np.uint8), anchor=(0, 0), borderValue=0)
    sums = cv2.integral(np.ascontiguousarray(cells[::step, ::step]))
    heights, widths = ({int(share * (side - 1)) for share in _SWATCH_SHARES} for side in sums.shape)
    sizes = [size for size in product(heights, widths) if min(size) * step >= _MIN_SWATCH]
    for rows, columns in sorted(sizes, key=lambda size: (-(min(size) ** 2) * max(size), size)):
        strips = sums[rows:] - sums[:-rows]
        if len(corners := np.argwhere(strips[:, columns:] - strips[:, :-columns] == rows * columns)):
            top, left = corners[len(corners) // 2] * step
            return np.s_[top : top + rows * step, left : left + columns * step]
    return None
