"""Choosing which model fills a role."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from data_tools.houses import ModelInfo
from data_tools.raycast import RayCaster
from data_tools.seeding import Random
from data_tools.settings import Split
from data_tools.store.houses import ModelLibrary
from data_tools.taxonomy import TAXONOMY
from data_tools.voxels import cell_centres, voxelize

ADDED_ROLE = "added"  # besides its own, for a model from a class folder whose name is not in the taxonomy
HELD_OUT_CHANCE = 0.25  # for each piece in a validation or test house
_CATALOGUE_CHANCE = 0.3  # at least, where a catalogue has ten models for the role


@dataclass(frozen=True, eq=False)
class Piece:
    """A model with the size, handedness and finishes that it has in one room."""

    model: ModelInfo
    size_m: np.ndarray
    mirrored: bool
    appearance: int

    @property
    def stretch(self) -> np.ndarray:
        """From the model's unit box to the piece's own frame."""
        return self.size_m * (-1 if self.mirrored else 1, 1, 1)


class Stock:
    def __init__(self, library: ModelLibrary, left_out: Collection[str] = ()) -> None:
        """`left_out` are categories that no room gets."""
        self._shelves: dict[tuple[str | None, bool, bool], list[ModelInfo]] = defaultdict(list)
        for info in (info for info in library.infos.values() if info.category not in left_out):
            self._shelves[info.role, info.held_out, info.is_builtin].append(info)
            if info.role and info.id.startswith("folder/") and info.category not in (*TAXONOMY, "clutter"):
                self._shelves[ADDED_ROLE, info.held_out, False].append(info)
        self.mesh = library.mesh
        self.solid = lru_cache(maxsize=512)(self._solid)
        self.caster = lru_cache(maxsize=64)(lambda model_id: RayCaster(library.mesh(model_id)))

    def pick(self, role: str, split: Split, rng: Random) -> Piece | None:
        held_out = split != "train" and rng.chance(HELD_OUT_CHANCE)
        held_out = held_out and bool(self._shelves[role, True, True] or self._shelves[role, True, False])
        builtin, catalogue = self._shelves[role, held_out, True], self._shelves[role, held_out, False]
        if not builtin and not catalogue:
            return None
        fair_share = len(catalogue) / (len(catalogue) + len(builtin))
        from_catalogue = rng.chance(max(fair_share, _CATALOGUE_CHANCE * min(1, len(catalogue) / 10) ** 0.5))
        model = rng.pick(catalogue if from_catalogue else builtin)
        size_m = np.array(model.size_m) * rng.uniform(0.96, 1.04) * rng.uniform(0.97, 1.03, 3)
        return Piece(model, size_m, rng.chance(0.3), int(rng.integers(2**31)))

    def _solid(self, model_id: str) -> tuple[np.ndarray, np.ndarray]:
        """A model's tight grid, and the centres of its filled cells."""
        mesh = self.mesh(model_id)
        grid = voxelize(mesh.vertices, mesh.faces)
        return grid, cell_centres(grid)
