"""What is learned from the training split before any network: rotation bins and baselines."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from data_tools.baselines import mean_shape
from data_tools.dataset import Dataset
from data_tools.errors import InputError
from data_tools.rotation_bins import binning_error_deg, cluster_rotations
from data_tools.steps.render import ensure_views
from data_tools.steps.voxelize import ensure_voxels
from data_tools.store.derived import read_table, write_table
from data_tools.store.workspace import VIEWS, Job, Plan, Workspace
from data_tools.views import Objects

VERSION = 1


def ensure_rotation_bins(workspace: Workspace, bins: int | None = None) -> dict[str, Any]:
    """A number of `bins` is remembered once it has worked."""
    ensure_views(workspace)
    with workspace.locked():
        dataset, settings = Dataset(workspace), workspace.settings.changed(rotation_bins=bins)
        jobs = [Job(workspace.fingerprint(*VIEWS), partial(_write_bins, dataset, settings.rotation_bins))]
        recipe = {"version": VERSION, "rotation_bins": settings.rotation_bins, "classes": list(settings.classes)}
        plan = Plan("rotation-bins", recipe, VIEWS, jobs, "steps", partial(_summarise_bins, dataset))
        return workspace.ensure(plan, settings)


def ensure_baselines(workspace: Workspace) -> dict[str, Any]:
    ensure_voxels(workspace)
    ensure_views(workspace)
    with workspace.locked():
        inputs, recipe = (*VIEWS, "voxels"), {"version": VERSION, "classes": list(workspace.settings.classes)}
        jobs = [Job(workspace.fingerprint(*inputs), partial(_write_baselines, Dataset(workspace)))]
        return workspace.ensure(Plan("baselines", recipe, inputs, jobs, "steps", _summarise_baselines))


def _training_objects(dataset: Dataset) -> Objects:
    dataset.require_objects("train")
    objects = Objects.concatenate([sample.view.objects for sample in dataset.samples("train")])
    return objects[~objects.ignore]


def _write_bins(dataset: Dataset, bins: int, path: Path) -> None:
    rotations = _training_objects(dataset).rotation_wxyz
    if len(rotations) < bins:
        raise InputError(
            f"{bins} bins need at least {bins} training objects, and there are {len(rotations)}. "
            "Add more data, or run `f3d cluster-rotations` with fewer --bins."
        )
    write_table(path, medoids_wxyz=cluster_rotations(rotations, bins))


def _summarise_bins(dataset: Dataset, shards: list[Path]) -> dict[str, Any]:
    errors = binning_error_deg(_training_objects(dataset).rotation_wxyz, read_table(shards[0])["medoids_wxyz"])
    return {
        "rotations": len(errors),
        "error_median_deg": float(np.median(errors)),
        "error_mean_deg": float(errors.mean()),
        "within_30_deg": float((errors < 30).mean()),
    }


def _write_baselines(dataset: Dataset, path: Path) -> None:
    objects = _training_objects(dataset)
    categories = np.unique(objects.category)
    shapes, scales = [], []
    for category in categories:
        members = objects[objects.category == category]
        uses = Counter(members[members.has_shape].shape_keys())
        grids = ((dataset.shapes.grid(*shape), count) for shape, count in uses.items())
        shapes.append(mean_shape(grids) if uses else dataset.shapes.grid(""))
        scales.append(np.median(dataset.shapes.scales_m(members), axis=0))
    write_table(path, category=categories, mean_shape=np.array(shapes), median_scale_m=np.array(scales))


def _summarise_baselines(shards: list[Path]) -> dict[str, Any]:
    table = read_table(shards[0])
    return {"median_scale_m": dict(zip(table["category"].tolist(), table["median_scale_m"].tolist(), strict=True))}
