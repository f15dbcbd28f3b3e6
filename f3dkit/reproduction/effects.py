"""How large a difference between two recipes is, given the noise of training and of the test houses."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

FALSE_VERDICT_CHANCE = 0.05  # that any of a report's claims holds or fails, when none of the effects is real
POWER = 0.8  # the chance of finding an effect of the smallest detectable size


@dataclass(frozen=True)
class Effect:
    value: float
    low: float
    high: float
    smallest_detectable: float


def paired_effect(differences: np.ndarray, houses: int, claims: int, alike: np.ndarray | None = None) -> Effect:
    """From each seed's draws of a difference, (seeds, 1 + resamples), as one of `claims` that are tested together.

    A few seeds give only a rough idea of their own spread, so each source of noise has its own quantile of Student's
    t (Banerjee's interval), at Bonferroni's share of the chance. `alike` is the figure of recipes that are taken to be
    equally noisy, (recipes, seeds), which together give a better idea. With one seed, training noise is left out.
    """
    resampled = differences[:, 1:][:, np.isfinite(differences[:, 1:]).all(0)]
    variances, freedoms = [_house_variance(resampled) * houses / (houses - 1)], [houses - 1]
    if (seeds := len(differences)) > 1:
        variance, freedom = differences[:, 0].var(ddof=1), seeds - 1
        if alike is not None:
            freedom *= len(alike) - 1
            residuals = alike - alike.mean(0) - alike.mean(1, keepdims=True) + alike.mean()
            variance = max(variance, 2 * np.square(residuals).sum() / freedom)  # of a difference, hence twice
        variances.append(variance / seeds)
        freedoms.append(freedom)

    def quantile(share_above: float) -> float:
        return float(np.sqrt(np.square(stdtrit(freedoms, share_above)) @ variances))

    value, margin = float(differences[:, 0].mean()), quantile(FALSE_VERDICT_CHANCE / claims / 2)
    return Effect(value, value - margin, value + margin, margin + quantile(1 - POWER))


def _house_variance(resampled: np.ndarray) -> float:
    """The part that seeds have in common. The rest shows in the spread between them, and would be counted twice."""
    if len(resampled) == 1:
        return float(resampled.var())
    return max(float(np.cov(resampled)[np.triu_indices(len(resampled), 1)].mean()), 0)
