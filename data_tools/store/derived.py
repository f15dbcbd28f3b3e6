"""Shards of what preprocessing derives: voxel grids, proposals, rotation bins and baselines."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from data_tools.store.files import new_shard, open_shard, read_columns, write_columns
from data_tools.store.rows import read_ragged, write_ragged
from data_tools.views import Objects
from data_tools.voxels import GRID_SIDE


def write_table(path: Path, **columns: np.ndarray) -> None:
    with new_shard(path) as file:
        write_columns(file, columns)


def read_table(path: Path) -> dict[str, np.ndarray]:
    return read_columns(open_shard(path))


def write_shapes(path: Path, model_ids: Sequence[str], grids: Sequence[np.ndarray], fills: np.ndarray) -> None:
    write_table(path, model_id=np.array(model_ids, str), bits=np.packbits(np.array(grids), axis=-1), fill=fills)


class Shapes:
    """Every model's voxel grid, held in memory at one bit a cell."""

    def __init__(self, shards: Sequence[Path]) -> None:
        tables = [read_table(path) for path in shards]
        model_ids = [model_id for table in tables for model_id in table["model_id"].tolist()]
        # The last row stands for objects whose shape is unknown: an empty grid that is their box.
        self._bits = np.concatenate([*(t["bits"] for t in tables), np.zeros((1, GRID_SIDE, GRID_SIDE, 4), np.uint8)])
        self._fill = np.concatenate([*(t["fill"] for t in tables), np.ones((1, 3))])
        self._row = {model_id: row for row, model_id in enumerate([*model_ids, ""])}

    def grid(self, model_id: str, mirrored: bool = False) -> np.ndarray:
        grid = np.unpackbits(self._bits[self._row[model_id]], axis=-1).view(bool)
        return grid[::-1] if mirrored else grid

    def grids(self, objects: Objects) -> np.ndarray:
        """(N, 32, 32, 32) bool."""
        grids = [self.grid(*key) for key in objects.shape_keys()]
        return np.array(grids, bool).reshape(-1, GRID_SIDE, GRID_SIDE, GRID_SIDE)

    def scales_m(self, objects: Objects) -> np.ndarray:
        """(N, 3) the extent of each object's grid: the papers' "scale". Under the tight fit, it is the size."""
        return objects.size_m / self._fill[[self._row[model_id] for model_id in objects.model_id]]


def write_proposals(path: Path, boxes_per_view: Sequence[np.ndarray]) -> None:
    with new_shard(path) as file:
        write_ragged(file, "boxes", boxes_per_view, np.uint16)


def read_proposals(path: Path, row: int) -> np.ndarray:
    return read_ragged(path, "boxes", row).reshape(-1, 4).astype(np.float32)
