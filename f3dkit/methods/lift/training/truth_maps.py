"""Each view's maps at the resolutions of the tokens and of the map head's cells, kept in the workspace."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from data_tools.store.files import new_shard
from data_tools.store.rows import read_group
from data_tools.store.views import Pictures, read_views, view_count
from data_tools.store.workspace import VIEWS, Job, Plan, Workspace
from data_tools.taxonomy import BACKGROUNDS
from data_tools.views import View
from f3dkit.methods.lift.network.room import CELLS_PER_TOKEN
from f3dkit.methods.lift.recipe import LiftRecipe
from f3dkit.methods.lift.training.crops import Crop, crops_of, group_name

VERSION = 1
LABELS_PER_CELL = 2  # along each side
_SAMPLES = 7  # along each side of a token
_MIN_SHARE = 0.2  # of a token, for an object to own it
_UPRIGHT = 0.7  # a surface whose normal rises or falls more than this is floor or ceiling


@dataclass(frozen=True, eq=False)
class TruthMaps:
    """Of one crop of a view, with H × W tokens. A depth of 0 is unknown."""

    instance: np.ndarray  # (H, W) of the object that the token sees; 0 for none
    depth_m: np.ndarray  # (H, W) of that object, else at the token's centre
    layout_depth_m: np.ndarray  # (H, W)
    cell_depth_m: np.ndarray  # (2H, 2W)
    labels: np.ndarray  # (4H, 4W) places in `label_classes`

    @classmethod
    def read(cls, shard: Path, group: str) -> TruthMaps:
        return cls(**read_group(shard, group))


def label_classes(view: View) -> tuple[tuple[str, ...], ...]:
    """What each value of `TruthMaps.labels` may be. A rendered view has a value for each object."""
    if view.has_class_map:
        return view.label_classes
    return ((),) if view.photographed else tuple((name,) for name in (*BACKGROUNDS, *view.objects.category))


def ensure_truth_maps(workspace: Workspace, recipe: LiftRecipe) -> None:
    """The views must be up to date."""
    with workspace.locked():
        jobs = [
            Job(shard.name, partial(_write, shard, recipe), view_count(shard)) for shard in workspace.shards(*VIEWS)
        ]
        settings = {name: getattr(recipe, name) for name in ("tokens", "whole_room", "photo_crops")}
        workspace.ensure(Plan("truth-maps", settings | {"version": VERSION}, VIEWS, jobs, "views", lambda _: {}))


def _write(view_shard: Path, recipe: LiftRecipe, path: Path) -> None:
    with new_shard(path) as file:
        for row, view in enumerate(read_views(view_shard)):
            if view.split != "test":
                pictures = _pictures(view, Pictures(view_shard, row))
                for crop in crops_of(view, recipe):
                    for name, array in vars(_sampled(view, crop, *map(crop.of_picture, pictures))).items():
                        file[f"{group_name(row, crop)}/{name}"] = array


def _pictures(view: View, stored: Pictures) -> tuple[np.ndarray, ...]:
    """Instances, depth, layout depth and labels."""
    unknown = np.zeros((view.camera.height, view.camera.width), np.uint16)
    labels = stored.labels() if view.has_class_map else unknown
    if view.T_world_camera is None:
        return unknown, unknown.astype(np.float32), unknown.astype(np.float32), labels
    if view.photographed:
        return stored.instance(), stored.depth_m(), stored.layout_depth_m(), labels
    maps = stored.maps()
    floor, wall, ceiling, other = map(BACKGROUNDS.index, ("floor", "wall", "ceiling", "other"))
    rise = maps.normal @ view.T_world_camera[1, :3].astype(np.float32)
    label_of_instance = np.full(maps.instance.max() + 1, other)
    label_of_instance[view.objects.instance] = len(BACKGROUNDS) + np.arange(len(view.objects))
    is_thing = (maps.instance > 0) | (maps.depth_m == 0)
    labels = np.select(
        [is_thing, rise > _UPRIGHT, rise < -_UPRIGHT], [label_of_instance[maps.instance], floor, ceiling], wall
    )
    return maps.instance, maps.depth_m, maps.layout_depth_m, labels.astype(np.uint16)


def _sampled(
    view: View, crop: Crop, instance: np.ndarray, depth_m: np.ndarray, layout_depth_m: np.ndarray, labels: np.ndarray
) -> TruthMaps:
    """An object needs less than half a token to own it, or thin ones would own none."""
    columns, rows = crop.window.size

    def sampled(picture: np.ndarray, per_token: int) -> np.ndarray:
        return cv2.resize(picture, (columns * per_token, rows * per_token), interpolation=cv2.INTER_NEAREST_EXACT)

    def by_token(picture: np.ndarray) -> np.ndarray:
        fine = sampled(picture, _SAMPLES).reshape(rows, _SAMPLES, columns, _SAMPLES)
        return fine.swapaxes(1, 2).reshape(rows, columns, -1)

    instances, candidates = by_token(instance), np.r_[0, view.objects.instance[view.objects.instance > 0]]
    shares = (instances[..., None] == candidates).mean(2)
    shares[..., 0] = _MIN_SHARE
    owner = candidates[shares.argmax(-1)].astype(np.uint16)
    is_own = instances == owner[..., None]
    own_depth_m = (by_token(depth_m) * is_own).sum(-1) / is_own.sum(-1).clip(min=1)
    return TruthMaps(
        instance=owner,
        depth_m=np.where(owner > 0, own_depth_m, sampled(depth_m, 1)).astype(np.float32),
        layout_depth_m=sampled(layout_depth_m, 1),
        cell_depth_m=sampled(depth_m, CELLS_PER_TOKEN),
        labels=sampled(labels, CELLS_PER_TOKEN * LABELS_PER_CELL),
    )
