"""k-medoids of rotations under geodesic distance."""

import numpy as np
from numba import njit
from sklearn.cluster import kmeans_plusplus

from data_tools.frames import geodesic_deg

MAX_SAMPLE = 4000  # the swap step holds all pairwise distances
_RESTARTS = 4


def cluster_rotations(rotations_wxyz: np.ndarray, bins: int, seed: int = 0) -> np.ndarray:
    """(N, 4) -> (bins, 4) of those rotations. No swap of one for another of the sample lowers the total distance."""
    rng = np.random.default_rng(seed)
    sample = rotations_wxyz[rng.permutation(len(rotations_wxyz))[:MAX_SAMPLE]]
    distances = geodesic_deg(sample[:, None], sample[None]).astype(np.float32)
    sign_free = np.einsum("ni,nj->nij", sample, sample).reshape(-1, 16)  # q and -q are one rotation
    starts = (kmeans_plusplus(sign_free, bins, random_state=seed + restart)[1] for restart in range(_RESTARTS))
    candidates = [_swap_until_best(distances, start.astype(np.int64)) for start in starts]
    return sample[np.sort(min(candidates, key=lambda medoids: distances[medoids].min(0).sum()))]


def nearest_bin(rotations_wxyz: np.ndarray, medoids_wxyz: np.ndarray) -> np.ndarray:
    return np.abs(rotations_wxyz @ medoids_wxyz.T).argmax(-1)


def binning_error_deg(rotations_wxyz: np.ndarray, medoids_wxyz: np.ndarray) -> np.ndarray:
    """The error that a perfect classifier would still make."""
    return geodesic_deg(rotations_wxyz, medoids_wxyz[nearest_bin(rotations_wxyz, medoids_wxyz)])


@njit(cache=True)
def _swap_until_best(distances: np.ndarray, medoids: np.ndarray) -> np.ndarray:
    """PAM's swap phase. One pass over the points prices the swap of a candidate for every medoid at once."""
    owner, nearest, second = _two_nearest(distances, medoids)
    improved = True
    while improved:
        improved = False
        for candidate in range(len(distances)):
            gain_anyway, cost_of_removing = 0.0, np.zeros(len(medoids))
            for point in range(len(distances)):
                distance = distances[candidate, point]
                if distance < nearest[point]:
                    gain_anyway += nearest[point] - distance
                else:
                    cost_of_removing[owner[point]] += min(distance, second[point]) - nearest[point]
            cheapest = cost_of_removing.argmin()
            if gain_anyway - cost_of_removing[cheapest] > 1e-3:
                medoids[cheapest] = candidate
                owner, nearest, second = _two_nearest(distances, medoids)
                improved = True
    return medoids


@njit(cache=True)
def _two_nearest(distances: np.ndarray, medoids: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    count = len(distances)
    owner, nearest, second = np.zeros(count, np.int64), np.full(count, np.inf), np.full(count, np.inf)
    for index, medoid in enumerate(medoids):
        for point in range(count):
            distance = distances[medoid, point]
            if distance < nearest[point]:
                owner[point], second[point], nearest[point] = index, nearest[point], distance
            elif distance < second[point]:
                second[point] = distance
    return owner, nearest, second
