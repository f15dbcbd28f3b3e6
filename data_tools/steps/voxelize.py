"""A voxel grid for every model."""

from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from data_tools.binvox import Binvox
from data_tools.dataset import Dataset
from data_tools.settings import VoxelFit
from data_tools.store.derived import read_table, write_shapes
from data_tools.store.houses import item_count, read_models
from data_tools.store.ledger import ledger_of
from data_tools.store.workspace import MODELS, Job, Plan, Workspace
from data_tools.voxels import grid_fill, voxelize

VERSION = 1


def ensure_voxels(workspace: Workspace) -> dict[str, Any]:
    workspace.require_data()
    with workspace.locked():
        fit = workspace.settings.voxel_fit
        counts = {shard: item_count(shard) for shard in workspace.shards(*MODELS)}
        jobs = [Job(shard.name, partial(_write, shard, fit), count) for shard, count in counts.items() if count]
        recipe = {"version": VERSION, "voxel_fit": fit}
        return workspace.ensure(Plan("voxels", recipe, MODELS, jobs, "models", _summarise, unit_bytes=4400))


def export_binvox(workspace: Workspace, folder: Path) -> int:
    """Write each model's grid, and return how many. Only a cube has a true size in this format."""
    ensure_voxels(workspace)
    dataset, is_cube = Dataset(workspace), workspace.settings.voxel_fit == "cube"
    for model in dataset.models:
        side = max(model.size_m) if is_cube else 1.0
        binvox = Binvox(dataset.shapes.grid(model.id), (-side / 2,) * 3, side)
        ledger_of(folder).write(f"{quote(model.id.replace('/', '__'), safe=' #')}.binvox", binvox.to_bytes())
    return len(dataset.models)


def _write(model_shard: Path, fit: VoxelFit, path: Path) -> None:
    models = list(read_models(model_shard))
    fills = grid_fill(np.array([model.info.size_m for model in models]), fit)
    grids = [voxelize(model.mesh.vertices * fill, model.mesh.faces) for model, fill in zip(models, fills, strict=True)]
    write_shapes(path, [model.info.id for model in models], grids, fills)


def _summarise(shards: list[Path]) -> dict[str, Any]:
    grids = [grid.tobytes() for path in shards for grid in read_table(path)["bits"]]
    return {"count": len(grids), "distinct": len(set(grids))}
