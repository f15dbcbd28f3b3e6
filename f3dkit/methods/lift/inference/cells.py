"""The class and depth maps of one photo, as a list of cells in the level frame."""

from dataclasses import dataclass, replace

import numpy as np

from data_tools.taxonomy import BACKGROUNDS, are_kin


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
