"""Statistics with their sampling noise. Houses are resampled, since a house's views share objects and errors."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from scipy import stats

from data_tools.seeding import Random

RESAMPLES = 1000
_CELLS_AT_ONCE = 2**22

Draws = np.ndarray  # (1 + RESAMPLES,) a figure on the data as it is, then on each resample; NaN where it doesn't apply


class Houses:
    """Every method gets the same resamples, so the difference of two methods' draws is a paired one."""

    def __init__(self, house_ids: Sequence[str]) -> None:
        self._ids = np.unique(house_ids)
        count = len(self._ids)
        drawn = Random("bootstrap").multinomial(count, np.full(count, 1 / count), RESAMPLES)
        self._repeats = np.r_[np.ones((1, count), int), drawn]

    def count(self, houses: np.ndarray) -> Draws:
        return self._sum(np.ones(len(houses)), houses)

    def mean(self, values: np.ndarray, houses: np.ndarray) -> Draws:
        """Of the values that aren't NaN. `houses` has each one's id."""
        known = ~np.isnan(values)
        return _ratio(self._sum(values[known], houses[known]), self.count(houses[known]))

    def median(self, values: np.ndarray, houses: np.ndarray) -> Draws:
        order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
        ranked = np.r_[values[order], np.nan]

        def middle(repeats: np.ndarray) -> np.ndarray:
            rank, total = 2 * repeats.cumsum(1), repeats.sum(1, keepdims=True)
            return (ranked[(rank < total).sum(1)] + ranked[(rank <= total).sum(1)]) / 2

        return self.over_resamples(middle, houses[order])

    def average_precision(self, hits: np.ndarray, houses: np.ndarray, true_houses: np.ndarray) -> Draws:
        """The area under the best precision at each recall or beyond, for detections listed best first."""

        def area(repeats: np.ndarray) -> np.ndarray:
            found = repeats[:, hits]
            precision = found.cumsum(1) / repeats.cumsum(1)[:, hits].clip(min=1)
            return (np.maximum.accumulate(precision[:, ::-1], axis=1)[:, ::-1] * found).sum(1)

        return _ratio(self.over_resamples(area, houses), self.count(true_houses))

    def _sum(self, values: np.ndarray, houses: np.ndarray) -> Draws:
        return self._repeats @ np.bincount(np.searchsorted(self._ids, houses), values, len(self._ids))

    def over_resamples(self, statistic: Callable[[np.ndarray], np.ndarray], houses: np.ndarray) -> Draws:
        columns = np.searchsorted(self._ids, houses)
        parts = np.array_split(self._repeats, min(1 + len(houses) * RESAMPLES // _CELLS_AT_ONCE, RESAMPLES))
        return np.concatenate([statistic(part[:, columns]) for part in parts])


def over_seeds(draws: Sequence[Draws]) -> Draws:
    """The mean of runs that differ in their seed. Each resample gains the noise of that mean, as Student's t.

    Resampling a few seeds would never leave their range, and so give far too narrow an interval. The noise is linear
    in the seeds' figures, with the same weights for every recipe, so differences stay paired.
    """
    by_seed = np.array(draws)
    if (count := len(draws)) == 1:
        return by_seed[0]
    deviations = by_seed[:, 0] - by_seed[:, 0].mean()
    return by_seed.mean(0) + np.r_[0, _student_weights(count) @ deviations / np.sqrt(count * (count - 1))]


@cache
def _student_weights(seeds: int) -> np.ndarray:
    """(RESAMPLES, seeds) of a multivariate t. They are spread evenly, as so few random ones have uneven tails."""
    shares = stats.qmc.Halton(1 + seeds, rng=0).random(RESAMPLES)
    return stats.norm.ppf(shares[:, 1:]) / np.sqrt(stats.chi2.ppf(shares[:, :1], seeds - 1) / (seeds - 1))


def estimate(draws: Draws) -> float | None:
    return None if np.isnan(draws[0]) else float(draws[0])


def interval(draws: Draws) -> tuple[float, float] | None:
    """The middle 95% of the resamples."""
    known = draws[1:][~np.isnan(draws[1:])]
    return tuple(np.percentile(known, (2.5, 97.5)).tolist()) if len(known) and estimate(draws) is not None else None


def _ratio(numerator: np.ndarray, denominator: np.ndarray) -> Draws:
    return numerator / np.where(denominator > 0, denominator, np.nan)
