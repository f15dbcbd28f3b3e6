"""The class and depth maps of one photo, as a list of cells in the level frame."""

from dataclasses import dataclass, replace

import numpy as np

from data_tools.taxonomy import BACKGROUNDS, are_kin
from f3dkit.methods.lift.network.room import CELLS_PER_TOKEN
from f3dkit.predict.maps import ViewMaps
from f3dkit.scene.level import level_axes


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

    @classmethod
    def of(cls, maps: ViewMaps) -> Cells:
        (_, columns), (y, x) = maps.shape, np.indices(maps.shape).reshape(2, -1)
        return cls(
            shape=maps.shape,
            labels=maps.labels,
            probabilities=maps.probabilities.reshape(len(x), -1).astype(float),
            depth_m=maps.depth_m.ravel(),
            rays=maps.cell_camera.rays().reshape(-1, 3) @ level_axes(maps.up).T,
            centres=(np.stack([x, y], axis=1) + 0.5) / CELLS_PER_TOKEN,
            tokens=y // CELLS_PER_TOKEN * (columns // CELLS_PER_TOKEN) + x // CELLS_PER_TOKEN,
            is_measured=maps.is_measured,
        )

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
