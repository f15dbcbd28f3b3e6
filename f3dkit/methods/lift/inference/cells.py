"""The class and depth maps of one photo, as a list of cells in the level frame."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from data_tools.taxonomy import BACKGROUNDS, TAXONOMY, Form


@dataclass(frozen=True, eq=False)
class Cells:
    """Row by row."""

    shape: tuple[int, int]
    labels: tuple[str, ...]  # the BACKGROUNDS, then the run's classes
    probabilities: np.ndarray  # (n, labels)
    depth_m: np.ndarray  # (n,)
    rays: np.ndarray  # (n, 3) advancing one metre of depth each
    centres: np.ndarray  # (n, 2) x and y in tokens
    tokens: np.ndarray  # (n,) the token that each lies in
    is_measured: bool = False  # its depth, and not predicted

    @property
    def points_m(self) -> np.ndarray:
        return self.rays * self.depth_m[:, None]

    @property
    def classes(self) -> tuple[str, ...]:
        return self.labels[len(BACKGROUNDS) :]

    def zoomed(self, factor: float) -> Cells:
        return replace(self, depth_m=self.depth_m * factor)

    def chance_of(self, *names: str) -> np.ndarray:
        """(n,) that a cell shows any of these."""
        return self.probabilities[:, np.isin(self.labels, names)].sum(1)

    def chance_of_kin(self) -> np.ndarray:
        """(n, classes) that a cell shows each class, or one that is easily taken for it."""
        return self.probabilities[:, len(BACKGROUNDS) :] @ are_kin(self.classes)


def are_kin(names: Sequence[str]) -> np.ndarray:
    """(N, N) whether two classes are the same, or easily taken for each other."""
    heads = np.array([(name in TAXONOMY and TAXONOMY[name].kin) or name for name in names])
    return heads[:, None] == heads


def form_of(name: str) -> Form:
    return TAXONOMY[name].form if name in TAXONOMY else "free"
