"""lift's batches: random windows of the cached token grids, with their truth."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from data_tools.dataset import Dataset, Sample
from data_tools.frames import matrix_from_wxyz
from data_tools.seeding import Random
from data_tools.views import Objects
from f3dkit.methods.lift.recipe import LiftRecipe
from f3dkit.methods.lift.training.features import Features
from f3dkit.methods.lift.training.room_truth import room_truth
from f3dkit.training.batches import Arrays, part_of

_MAX_OBJECTS = 16  # of one view; the rest are ignored
_MIN_KEPT = 0.15  # of an object's tokens, in a window
_PADDING: dict[str, Any] = {
    "boxes": (0, 0, 1, 1),
    "asked": (0, 0, 1, 1),
    "translation_m": (0, 0, 1),
    "front": (0, 0, 1),
    "size_m": 1,
}


def collate_tokens(
    dataset: Dataset,
    shards: list[Path],
    recipe: LiftRecipe,
    classes: tuple[str, ...],
    samples: list[Sample],
    rng: Random,
    batch_size: int,
) -> Arrays:
    """Windows teach cut-off objects, other shapes of photo, and principal points that are off centre."""
    features = [Features.read(shards[sample.shard_index], sample.pictures.row) for sample in samples]
    size = np.min([own.instance.shape for own in features], axis=0)
    if rng.chance(recipe.window_chance):
        size = np.ceil(size * rng.uniform((0.65, 0.55), 1)).astype(int)
    mirrored = recipe.flips and rng.chance(0.5)
    views = [_window(sample, own, size, mirrored, rng) for sample, own in zip(samples, features, strict=True)]
    rows = [_object_arrays(objects, arrays, classes, rng) for arrays, objects in views]
    batch = {name: np.stack([arrays[name] for arrays, _ in views]) for name in views[0][0]}
    count = max(1, *(len(objects) for _, objects in views))
    for name, column in rows[0].items():
        batch[name] = np.empty((len(rows), count, *column.shape[1:]), column.dtype)
        batch[name][:] = _PADDING.get(name, 0)
        for padded, own in zip(batch[name], rows, strict=True):
            padded[: len(own[name])] = own[name]

    shaped = [
        (i, row) for i, (_, o) in enumerate(views) for row in np.flatnonzero(o.has_shape & o.front_known & ~o.ignore)
    ]
    limit = part_of(recipe.decoded_per_batch, len(samples), batch_size)
    places = rng.permutation(np.array(shaped, int).reshape(-1, 2))[:limit]
    grids = [dataset.shapes.grid(*views[i][1].shape_keys()[row]) for i, row in places]
    extras = {"mirrored": np.array(mirrored), "shaped": places, "grids": np.array(grids, bool)}
    return batch | extras | {"objects": np.argwhere(batch["is_object"]), "seed": np.array(rng.integers(2**31))}


def _window(
    sample: Sample, features: Features, size: np.ndarray, mirrored: bool, rng: Random
) -> tuple[Arrays, Objects]:
    view, (rows, columns) = sample.view, features.instance.shape
    camera, objects = view.camera.resized(columns, rows), view.objects
    objects = replace(objects, box_2d=objects.box_2d * ([columns / view.camera.width, rows / view.camera.height] * 2))
    owner = _owners(features.instance, objects, view.has_maps)
    up = np.full(3, np.nan)
    if view.T_world_camera is not None:
        up = view.T_world_camera[1, :3]
    elif not objects.ignore.all():
        up = matrix_from_wxyz(objects.rotation_wxyz[~objects.ignore])[:, :, 1].sum(0)
    grids = {
        "codes": features.codes,
        "owner": owner,
        "depth_m": features.depth_m,
        "layout_depth_m": features.layout_depth_m,
    }
    if mirrored:
        grids = {name: grid[:, ::-1] for name, grid in grids.items()}
        camera, objects, up = camera.mirrored(), objects.in_mirrored_image(columns), up * (-1, 1, 1)
    up = up / np.linalg.norm(up)
    height_m = np.nan if view.T_world_camera is None else view.T_world_camera[1, 3] - view.floor_y_m
    grids["surface"], ceiling_m, walls_heading = room_truth(grids["layout_depth_m"], camera, up)

    top, left = rng.integers((rows - size[0] + 1, columns - size[1] + 1))
    grids = {name: grid[top : top + size[0], left : left + size[1]] for name, grid in grids.items()}
    before, after = (np.bincount(grid.ravel() + 1, minlength=len(objects) + 1)[1:] for grid in (owner, grids["owner"]))
    boxes = (objects.box_2d - (left, top, left, top)).clip(0, size[[1, 0, 1, 0]])
    ignore = objects.ignore | (after < _MIN_KEPT * before) | ((boxes[:, 2:] - boxes[:, :2]).min(1) < 0.7)
    ignore |= np.cumsum(~ignore) > _MAX_OBJECTS
    arrays = grids | {
        "steps": features.steps,
        "summary": features.summary,
        "intrinsics": np.array([camera.fx, camera.fy, camera.cx - left, camera.cy - top]),
        "up": up,
        "camera_height_m": np.array(height_m),
        "ceiling_m": np.array(ceiling_m),
        "walls_heading": np.array(walls_heading),
    }
    return arrays, replace(objects, box_2d=boxes, ignore=ignore)


def _owners(instance: np.ndarray, objects: Objects, has_maps: bool) -> np.ndarray:
    """The row of the object that each token sees, or -1. Without a mask, the smallest box around it decides."""
    owner, (x, y) = np.full(instance.shape, -1), (np.arange(side) + 0.5 for side in instance.shape[::-1])
    sides = objects.box_2d[:, 2:] - objects.box_2d[:, :2]
    for row in np.lexsort((-sides.prod(1), ~objects.ignore)):
        if has_maps and objects.instance[row]:
            owner[instance == objects.instance[row]] = row
        else:
            middle, reach = objects.box_2d[row, :2] + sides[row] / 2, np.maximum(0.4 * sides[row], 0.5)
            owner[(np.abs(y - middle[1]) <= reach[1])[:, None] & (np.abs(x - middle[0]) <= reach[0])] = row
    return owner


def _object_arrays(objects: Objects, view: Arrays, classes: tuple[str, ...], rng: Random) -> Arrays:
    """`asked` and `told` are what the network is given: a box that may be loose, and a class that may be withheld."""
    count, boxes, is_object = len(objects), objects.box_2d, ~objects.ignore
    category = np.array([classes.index(name) for name in objects.category], int)
    looseness = rng.choice((0.01, 0.05), (count, 1)) * (boxes[:, 2:] - boxes[:, :2])[:, [0, 1, 0, 1]]
    asked = (boxes + rng.normal(size=(count, 4)).clip(-3, 3) * looseness).clip(0, view["owner"].shape[::-1] * 2)
    clearance_m = objects.translation_m @ view["up"] - objects.size_m[:, 1] / 2 + view["camera_height_m"]
    arrays = {
        "asked": asked,
        "translation_m": objects.translation_m,
        "front": matrix_from_wxyz(objects.rotation_wxyz)[:, :, 2],
        "size_m": objects.size_m,
    }
    return {name: np.where(is_object[:, None], values, _PADDING[name]) for name, values in arrays.items()} | {
        "boxes": boxes,
        "is_object": is_object,
        "category": category,
        "told": np.where(rng.random(count) < 0.5, category, len(classes)),
        "front_known": objects.front_known,
        "standing": np.where(np.isnan(clearance_m), np.nan, clearance_m < 0.08),
    }
