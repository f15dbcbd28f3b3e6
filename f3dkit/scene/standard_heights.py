"""The scene's scale, from things of standard height."""

import numpy as np

from data_tools.taxonomy import TAXONOMY

_CEILING_M = (2.55, 0.22)  # the mean and standard deviation of its height
_NETWORK_ERROR = 0.06  # in log, of the network's own scale
_MEASURING_ERROR = 0.14  # in log, of one thing's height within the scene, on real validation photos
_OUTLIER = 2  # standard deviations, beyond which a thing is ever less believed


def standard_zoom(names: list[str], tops_m: np.ndarray, ceiling_m: float | None) -> float:
    """The factor that best reconciles the network's scale with the heights of these things' tops above the floor.

    Each thing counts by the inverse of its variance. Several of one class share their errors, and so count as one.
    """
    measured = [(np.median(tops_m[np.equal(names, name)]), _standard_top_m(name)) for name in sorted(set(names))]
    measured.append((ceiling_m, _CEILING_M))
    total, weight = 0.0, _NETWORK_ERROR**-2
    for top_m, standard_m in measured:
        if standard_m and top_m and top_m > 0:
            error, variance = np.log(standard_m[0] / top_m), (standard_m[1] / standard_m[0]) ** 2 + _MEASURING_ERROR**2
            trust = 1 / (variance * (1 + (error**2 / (variance + _NETWORK_ERROR**2) / _OUTLIER**2) ** 2))
            total, weight = total + trust * error, weight + trust
    return float(np.exp(total / weight))


def _standard_top_m(name: str) -> tuple[float, float] | None:
    return TAXONOMY[name].standard_top_m if name in TAXONOMY else None
