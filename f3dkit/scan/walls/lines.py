"""The lines on which walls may stand. A line is the angle of its normal, and its offset along that."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import find_peaks

from data_tools.tables import Table
from f3dkit.scan.walls.ranges import Station

_BIN_M, _BLUR_M = 0.02, 0.06
_PATCH_M = 0.15  # the points in a patch count as this much wall, however many they are
_LEAST_GAP_M = 0.18  # between two parallel lines
_LEAST_LENGTH_M, _LEAST_SLANTED_M = 0.2, 0.7
_MOST_LINES, _MOST_SLANTED = 12, 4  # along each axis, and along neither
_SLANTS = np.radians([angle for angle in range(0, 180, 3) if 15 <= angle % 90 <= 75])
_ALIGNED = np.radians(17)
_JUMP = 1.25  # between the ranges at two bearings, where a near wall hides a far one
_TURNS = np.radians(np.linspace(-8, 8, 33))


@dataclass(frozen=True, eq=False)
class WallPoints(Table):
    place_m: np.ndarray  # (N, 2)
    error_m: np.ndarray
    normal_angle: np.ndarray  # NaN at the end of a wall, where another may go on out of sight
    length_m: np.ndarray  # of wall that each stands for

    @classmethod
    def of(cls, stations: list[Station]) -> Self:
        rows = []
        for station in stations:
            points_m, range_m = station.points_m, station.range_m
            along = np.roll(points_m, -2, axis=0) - np.roll(points_m, 2, axis=0)
            ends = np.fmax(np.roll(range_m, 1), np.roll(range_m, -1)) > _JUMP * range_m
            angle = np.where(ends, np.nan, np.arctan2(along[:, 0], -along[:, 1]))
            rows.append(
                np.c_[points_m, station.log_error * range_m, angle][(np.isfinite(angle) | ends) & (range_m > 0)]
            )
        table = np.concatenate(rows)
        _, patch, counts = np.unique(table[:, :2] // _PATCH_M, axis=0, return_inverse=True, return_counts=True)
        return cls(table[:, :2], table[:, 2], table[:, 3], _PATCH_M / counts[patch])

    def offsets_m(self, angle: float) -> np.ndarray:
        return self.place_m @ (np.cos(angle), np.sin(angle))

    def are_facing(self, angle: float) -> np.ndarray:
        return np.abs(np.sin(self.normal_angle - angle)) < np.sin(_ALIGNED)

    def profile(self, angle: float, lengths_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Offsets along a normal, and about how much wall stands at each."""
        offsets_m = self.offsets_m(angle)
        start_m = offsets_m.min() - 4 * _BLUR_M
        bins = np.rint((offsets_m - start_m) / _BIN_M).astype(int)
        totals_m = np.bincount(bins, lengths_m, bins.max() + round(4 * _BLUR_M / _BIN_M))
        window = _BLUR_M / _BIN_M
        return start_m + _BIN_M * np.arange(len(totals_m)), gaussian_filter1d(totals_m, window) * window * 2.5


def main_angle(points: WallPoints, guess: float) -> float:
    """The normal, near the guess, along which and across which the points bunch most."""

    def bunching(angle: float) -> float:
        return sum(np.square(points.profile(own, points.length_m)[1]).sum() for own in (angle, angle + np.pi / 2))

    return max(guess + _TURNS, key=bunching) if len(points) else guess


def square_lines(points: WallPoints, angle: float) -> list[float]:
    """The offsets of the likeliest lines with this normal."""
    if not len(points):
        return []
    lengths_m = np.where(np.isnan(points.normal_angle), 0.25, points.length_m * points.are_facing(angle))
    offsets_m, totals_m = points.profile(angle, lengths_m)
    peaks, _ = find_peaks(totals_m, _LEAST_LENGTH_M, distance=_LEAST_GAP_M / _BIN_M)
    return offsets_m[peaks[np.argsort(-totals_m[peaks])[:_MOST_LINES]]].tolist()


def slanted_lines(points: WallPoints, main: float) -> list[tuple[float, float]]:
    """Such as a bay's, or a cut corner's."""
    lines: list[tuple[float, float]] = []
    points = points[~(points.are_facing(main) | points.are_facing(main + np.pi / 2))]
    while len(lines) < _MOST_SLANTED and len(points):
        profiles = [points.profile(angle, points.length_m * points.are_facing(angle)) for angle in main + _SLANTS]
        best = int(np.argmax([totals_m.max() for _, totals_m in profiles]))
        if profiles[best][1].max() < _LEAST_SLANTED_M:
            break
        angle, offset_m = main + _SLANTS[best], profiles[best][0][profiles[best][1].argmax()]
        lines.append((angle, offset_m))
        points = points[np.abs(points.offsets_m(angle) - offset_m) > _LEAST_GAP_M]
    return lines
