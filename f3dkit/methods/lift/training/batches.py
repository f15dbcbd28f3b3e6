"""Making lift's batches: random windows of the cached token grids, with their truth."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from data_tools.dataset import Dataset, Sample
from data_tools.frames import matrix_from_wxyz
from data_tools.seeding import Random
from data_tools.store.workspace import Workspace
from data_tools.taxonomy import BACKGROUNDS
from data_tools.views import Objects, View
from f3dkit.methods.lift.network.geometry import MIN_SIDE_M
from f3dkit.methods.lift.recipe import LiftRecipe
from f3dkit.methods.lift.training.batch import Inputs, LiftBatch, MapTruth, ObjectTruth, RoomTruth
from f3dkit.methods.lift.training.crops import Crop, crops_of, group_name
from f3dkit.methods.lift.training.features import Features
from f3dkit.methods.lift.training.room_truth import room_truth
from f3dkit.methods.lift.training.truth_maps import TruthMaps, label_classes
from f3dkit.training.batches import part_of

_MAX_OBJECTS = 20  # of one view; the rest are ignored
_MIN_WINDOW = (0.65, 0.55)  # of the rows and the columns
_MIN_KEPT = 0.15  # of an object's tokens, in a window
_MIN_BOX_SIDE = 0.7
_LOOSENESS = (0.01, 0.05)  # of a proposal's sides
_STANDING_GAP_M = 0.08
_PADDING: dict[str, Any] = {
    "box_2d": (0, 0, 1, 1),
    "proposal": (0, 0, 1, 1),
    "translation_m": (0, 0, 1),
    "front": (0, 0, 1),
    "size_m": 1,
}


@dataclass(frozen=True, eq=False)
class Example:
    sample: Sample
    crop: Crop

    def bucket(self) -> tuple[bool, int]:
        """A batch is cut to its smallest grid, so it holds grids of one orientation and about one size."""
        columns, rows = self.crop.window.size
        return rows > columns, round(math.log(columns * rows, 1.4))


def examples_of(samples: Sequence[Sample], recipe: LiftRecipe) -> list[Example]:
    return [Example(sample, crop) for sample in samples for crop in crops_of(sample.view, recipe)]


@dataclass(frozen=True, eq=False)
class _ViewArrays:
    inputs: Inputs[np.ndarray]
    room: RoomTruth[np.ndarray]
    maps: MapTruth[np.ndarray]
    objects: Objects


@dataclass(frozen=True, eq=False)
class Collator:
    dataset: Dataset
    feature_shards: list[Path]
    truth_shards: list[Path]
    recipe: LiftRecipe
    classes: tuple[str, ...]  # the run's, which include the dataset's
    batch_size: int

    @classmethod
    def of(cls, workspace: Workspace, recipe: LiftRecipe, classes: tuple[str, ...], batch_size: int) -> Collator:
        shards = workspace.shards("features"), workspace.shards("truth-maps")
        return cls(Dataset(workspace), *shards, recipe, classes, batch_size)

    def features(self, example: Example) -> Features:
        sample = example.sample
        return Features.read(self.feature_shards[sample.shard_index], group_name(sample.pictures.row, example.crop))

    def __call__(self, examples: list[Example], rng: Random) -> LiftBatch[np.ndarray]:
        """Windows teach cut-off objects, other shapes of photo, and principal points that are off centre."""
        examples = sorted(examples, key=lambda example: example.sample.view.has_class_map)
        size = np.min([example.crop.window.size[::-1] for example in examples], axis=0)
        if rng.chance(self.recipe.window_chance):
            size = np.ceil(size * rng.uniform(_MIN_WINDOW, 1)).astype(int)
        mirrored = self.recipe.flips and rng.chance(0.5)
        views = [self._window(example, size, mirrored, rng) for example in examples]
        listed = views[: sum(not example.sample.view.has_class_map for example in examples)]
        objects = _stacked([self._object_truth(view, rng) for view in listed]) if listed else None

        shaped = [(index, row) for index, view in enumerate(listed) for row in _rows_with_shapes(view.objects)]
        limit = part_of(self.recipe.decoded_per_batch, len(examples), self.batch_size)
        shaped_places = rng.permutation(np.array(shaped, int).reshape(-1, 2))[:limit]
        grids = [self.dataset.shapes.grid(*listed[index].objects.shape_keys()[row]) for index, row in shaped_places]
        return LiftBatch(
            inputs=_stacked([view.inputs for view in views]),
            room=_stacked([view.room for view in views]),
            maps=_stacked([view.maps for view in views]),
            objects=objects,
            most_objects=max(1, int(objects.is_object.sum(1).max())) if objects else 0,
            object_places=np.argwhere(objects.is_object) if objects else np.zeros((0, 2), int),
            shaped_places=shaped_places,
            grids=np.array(grids, bool),
            is_labelled=np.isin(self.classes, self.dataset.settings.classes),
            mirrored=bool(mirrored),
            seed=int(rng.integers(2**31)),
        )

    def _window(self, example: Example, size: np.ndarray, mirrored: bool, rng: Random) -> _ViewArrays:
        sample, crop, features = example.sample, example.crop, self.features(example)
        view, (columns, rows) = sample.view, crop.window.size
        truth = TruthMaps.read(self.truth_shards[sample.shard_index], group_name(sample.pictures.row, crop))
        camera, up = crop.camera(view.camera), _up(view) * (-1 if crop.mirrored != mirrored else 1, 1, 1)
        tokens_per_px = [columns / view.camera.width, rows / view.camera.height] * 2
        objects = replace(view.objects, box_2d=view.objects.box_2d * tokens_per_px)
        whole_owner = _owners(truth.instance, objects, view.has_maps)
        if mirrored:
            camera, objects = camera.mirrored(), objects.in_mirrored_image(columns)
        top, left = rng.integers((rows - size[0] + 1, columns - size[1] + 1))

        def as_seen(grid: np.ndarray) -> np.ndarray:
            return grid[:, ::-1] if mirrored else grid

        def cut(grid: np.ndarray) -> np.ndarray:
            step = len(grid) // rows
            return grid[top * step : (top + size[0]) * step, left * step : (left + size[1]) * step]

        surface, ceiling_m, walls_heading = room_truth(as_seen(truth.layout_depth_m), camera, up)
        objects, owner = _objects_in_window(objects, whole_owner, cut(as_seen(whole_owner)), (left, top))
        steps, dropout = features.steps, self.recipe.channel_dropout
        if dropout and view.split == "train":
            steps = steps * (rng.random(len(steps), np.float32) >= dropout) / np.float32(1 - dropout)
        intrinsics = np.array([camera.fx, camera.fy, camera.cx - left, camera.cy - top])
        room = RoomTruth(
            focal=np.array(np.nan if view.has_class_map else camera.fx),
            up=up,
            camera_height_m=np.array(view.T_world_camera[1, 3] - view.floor_y_m if view.has_maps else np.nan),  # type: ignore[index]
            ceiling_m=np.array(ceiling_m),
            walls_heading=np.array(walls_heading),
            depth_m=cut(as_seen(truth.depth_m)),
            layout_depth_m=cut(as_seen(truth.layout_depth_m)),
            surface=cut(surface),
            owner=owner,
        )
        listed_classes = None if view.has_class_map else self.dataset.settings.classes
        candidates = _candidates(label_classes(view), self.classes, listed_classes)
        return _ViewArrays(
            Inputs(cut(as_seen(features.codes)), steps, features.summary, intrinsics),
            room,
            MapTruth(cut(as_seen(truth.cell_depth_m)), cut(as_seen(truth.labels)).astype(int), candidates),
            objects,
        )

    def _object_truth(self, view: _ViewArrays, rng: Random) -> ObjectTruth[np.ndarray]:
        objects, count, is_object = view.objects, len(view.objects), ~view.objects.ignore
        category = np.array([self.classes.index(name) for name in objects.category], int)
        sides = np.tile(objects.box_2d[:, 2:] - objects.box_2d[:, :2], 2)
        slack = rng.normal(size=(count, 4)).clip(-3, 3) * rng.choice(_LOOSENESS, (count, 1)) * sides
        clearance_m = objects.translation_m @ view.room.up - objects.size_m[:, 1] / 2 + view.room.camera_height_m
        posed = {
            "proposal": (objects.box_2d + slack).clip(0, view.room.owner.shape[::-1] * 2),
            "translation_m": objects.translation_m,
            "front": matrix_from_wxyz(objects.rotation_wxyz)[:, :, 2],
            "size_m": objects.size_m.clip(min=MIN_SIDE_M),
        }
        return ObjectTruth(
            **{name: np.where(is_object[:, None], values, _PADDING[name]) for name, values in posed.items()},
            is_object=is_object,
            category=category,
            box_2d=objects.box_2d,
            class_hint=np.where(rng.random(count) < 0.5, category, len(self.classes)),
            front_known=objects.front_known,
            standing=np.where(np.isnan(clearance_m), np.nan, clearance_m < _STANDING_GAP_M),
        )


def _up(view: View) -> np.ndarray:
    """A photo with no pose takes it from its objects."""
    if view.T_world_camera is not None:
        return view.T_world_camera[1, :3]
    if view.objects.ignore.all():
        return np.full(3, np.nan)
    up = matrix_from_wxyz(view.objects.rotation_wxyz[~view.objects.ignore])[:, :, 1].sum(0)
    return up / np.linalg.norm(up)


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


def _objects_in_window(
    objects: Objects, whole_owner: np.ndarray, owner: np.ndarray, corner: tuple[int, int]
) -> tuple[Objects, np.ndarray]:
    """The objects and owners. Slivers, and the smallest of too many objects, are ignored, and moved to the end."""
    before, after = (np.bincount(grid.ravel() + 1, minlength=len(objects) + 1)[1:] for grid in (whole_owner, owner))
    boxes = (objects.box_2d - corner * 2).clip(0, owner.shape[::-1] * 2)
    ignore = objects.ignore | (after < _MIN_KEPT * before) | ((boxes[:, 2:] - boxes[:, :2]).min(1) < _MIN_BOX_SIDE)
    ignore[np.argsort(-after * ~ignore, kind="stable")[_MAX_OBJECTS:]] = True
    order = np.argsort(ignore, kind="stable")
    return replace(objects, box_2d=boxes, ignore=ignore)[order], np.r_[np.argsort(order), -1][owner]


def _rows_with_shapes(objects: Objects) -> np.ndarray:
    """A flat thing's shape is its box."""
    is_flat = objects.size_m.min(1, initial=np.inf) < MIN_SIDE_M / 2
    return np.flatnonzero(objects.has_shape & objects.front_known & ~objects.ignore & ~is_flat)


@lru_cache(maxsize=4096)
def _candidate_row(names: tuple[str, ...], classes: tuple[str, ...], listed: tuple[str, ...] | None) -> np.ndarray:
    known = (*BACKGROUNDS, *classes)
    may_be = {name if name in known else "other" for name in names}
    if listed is not None and "other" in may_be:  # the view doesn't tell the classes that it doesn't list from clutter
        may_be |= set(classes) - set(listed)
    return np.isin(known, list(may_be))


def _candidates(
    labels: Sequence[tuple[str, ...]], classes: tuple[str, ...], listed: tuple[str, ...] | None
) -> np.ndarray:
    return np.array([_candidate_row(names, classes, listed) for names in labels])


def _stacked[T: Inputs[Any] | RoomTruth[Any] | MapTruth[Any] | ObjectTruth[Any]](views: list[T]) -> T:
    """Each field of several views as one array. Fields with a row for each object or label are padded."""
    columns: dict[str, Any] = {}
    for field in fields(views[0]):
        arrays: list[np.ndarray] = [getattr(view, field.name) for view in views]
        if isinstance(views[0], ObjectTruth) or field.name == "candidates":
            shape = (len(arrays), max(1, *map(len, arrays)), *arrays[0].shape[1:])
            columns[field.name] = np.full(shape, _PADDING.get(field.name, 0), arrays[0].dtype)
            for padded, own in zip(columns[field.name], arrays, strict=True):
                padded[: len(own)] = own
        else:
            columns[field.name] = np.stack(arrays)
    return type(views[0])(**columns)
