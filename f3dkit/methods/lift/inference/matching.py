"""Which seats are copies of one another, as the chairs round a table usually are."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist

_COME_IN_SETS = ("chair", "stool")
_SIZE_WEIGHT = 0.5  # of the mean difference of two log sizes, beside the cosine distance of two looks
_MAX_MISFIT = 0.45  # of that mean, however alike two look
_MAX_DISTANCE = 0.65


def matching_sets(names: list[str], looks: np.ndarray, size_m: np.ndarray, may_match: np.ndarray) -> list[list[int]]:
    """Every row is in just one set. `looks` is (N, channels)."""
    sets = [[row] for row, name in enumerate(names) if name not in _COME_IN_SETS or not may_match[row]]
    for name in _COME_IN_SETS:
        rows = np.flatnonzero((np.array(names, str) == name) & may_match)
        labels = np.zeros(len(rows), int)
        if len(rows) > 1:
            misfits = pdist(np.log(size_m[rows]), "cityblock") / 3
            distances = pdist(looks[rows], "cosine") + _SIZE_WEIGHT * misfits + (misfits > _MAX_MISFIT)
            labels = fcluster(linkage(distances, "average"), _MAX_DISTANCE, "distance")
        sets += [rows[labels == label].tolist() for label in np.unique(labels)]
    return sets
