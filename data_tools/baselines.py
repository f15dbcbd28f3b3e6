"""The thesis's baselines: a mean shape and a median scale for each class."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from data_tools.tables import Table


@dataclass(frozen=True, eq=False)
class Baselines(Table):
    category: np.ndarray  # (C,) str
    mean_shape: np.ndarray  # (C, 32, 32, 32) bool
    median_scale_m: np.ndarray  # (C, 3)


def mean_shape(grids_and_counts: Iterable[tuple[np.ndarray, int]]) -> np.ndarray:
    """The cells that at least n objects fill, for the n whose volume is nearest the objects' median volume."""
    votes, volumes, counts = np.zeros((), np.int64), [], []
    for grid, count in grids_and_counts:
        votes = votes + grid * count
        volumes.append(grid.sum())
        counts.append(count)
    levels, cells = np.unique(votes[votes > 0], return_counts=True)
    volume_at_level = np.cumsum(cells[::-1])[::-1]
    return votes >= levels[np.abs(volume_at_level - np.median(np.repeat(volumes, counts))).argmin()]
