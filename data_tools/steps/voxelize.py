"""A voxel grid for every model."""

from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from data_tools.settings import VoxelFit
from data_tools.store.derived import read_table, write_shapes
from data_tools.store.houses import item_count, read_models
from data_tools.store.workspace import Job, Plan, Workspace
from data_tools.voxels import grid_fill, voxelize

VERSION = 1


def ensure_voxels(workspace: Workspace) -> dict[str, Any]:
    workspace.require_data()
    with workspace.locked():
        fit = workspace.settings.voxel_fit
        counts = {shard: item_count(shard) for shard in workspace.shards("models")}
        jobs = [Job(shard.name, partial(_write, shard, fit), count) for shard, count in counts.items() if count]
        return workspace.ensure(
            Plan("voxels", {"version": VERSION, "voxel_fit": fit}, ("models",), jobs, "models", _summarise)
        )


def _write(model_shard: Path, fit: VoxelFit, path: Path) -> None:
    models = list(read_models(model_shard))
    fills = grid_fill(np.array([model.info.size_m for model in models]), fit)
    grids = [voxelize(model.mesh.vertices * fill, model.mesh.faces) for model, fill in zip(models, fills, strict=True)]
    write_shapes(path, [model.info.id for model in models], grids, fills)


def _summarise(shards: list[Path]) -> dict[str, Any]:
    bits = np.concatenate([read_table(path)["bits"] for path in shards])
    return {"count": len(bits), "distinct": len({grid.tobytes() for grid in bits})}
