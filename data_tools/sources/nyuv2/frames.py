"""One labelled frame as a view: the photo and sensor depth, with the annotation's objects and room."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import h5py
import numpy as np
from scipy.ndimage import find_objects

from data_tools.frames import Camera
from data_tools.render.stage import Stage
from data_tools.render.view import MIN_VISIBLE_SHARE, visible_objects
from data_tools.settings import Split
from data_tools.sources.assembly import HouseBuilder
from data_tools.sources.items import Reading
from data_tools.sources.notes import Doubt, Note
from data_tools.sources.nyuv2.annotations import category_of, read_annotation
from data_tools.store.views import EncodedView
from data_tools.views import Objects, View

# The toolbox's principal point, (325.5824, 253.7362), counts the first pixel's centre as 1, where we count 0.5.
CAMERA = Camera(640, 480, 518.8579, 519.4696, 325.0824, 253.2362)
_MAPS = ("depths", "labels", "instances")
_MATCH_IOU = 0.2
_DEPTH_FACTOR = 1.5  # an annotation that far from the sensor is in other units, or of another frame


def read_strings(file: h5py.File, name: str) -> list[str]:
    return ["".join(map(chr, np.ravel(file[reference]))) for reference in np.ravel(file[name])]


def read_frame(
    labelled: Path, row: int, annotation_path: Path, key: str, scene: str, split: Split, reading: Reading
) -> list[EncodedView]:
    annotation, builder = read_annotation(annotation_path, key, reading), HouseBuilder(reading)
    with h5py.File(labelled, "r") as file:  # MATLAB's axes appear reversed
        image = np.ascontiguousarray(file["images"][row].T)
        frame = {name: file[name][row].T for name in _MAPS if name in file}
    builder.shell = annotation.shell
    for model in annotation.models:
        builder.place(model.info.id, np.array(model.info.T_file_model))
    house, models = builder.house(split), {model.info.id: model for model in annotation.models}
    camera, pose = CAMERA.resized(image.shape[1], image.shape[0]), annotation.T_world_camera
    stage = Stage(house, lambda model_id: models[model_id].mesh)
    maps = stage.maps(camera, pose, stage.viewer.rasterise(camera, pose))

    _check_maps(frame, maps.depth_m, labelled, annotation_path, reading.note)
    instance, unannotated = maps.instance, Objects.without_shapes([], False)
    if {"labels", "instances"} <= frame.keys():
        categories = [model.info.category for model in annotation.models]
        instance, unannotated = _by_labels(instance, categories, frame["labels"], frame["instances"], _names(labelled))
    objects = visible_objects(house.info, {name: model.info for name, model in models.items()}, pose, instance)
    objects = replace(objects, front_known=np.array(annotation.front_known, bool)[objects.instance - 1])
    objects = Objects.concatenate([objects, unannotated])
    maps = replace(maps, instance=instance, depth_m=np.nan_to_num(frame.get("depths", maps.depth_m)))
    view = View(reading.name, scene, split, camera, pose, annotation.floor_y_m, objects, photographed=True)
    return [EncodedView.of(view, image, maps)]


def _check_maps(
    frame: dict[str, np.ndarray], drawn_m: np.ndarray, labelled: Path, annotation: Path, note: Note
) -> None:
    if missing := [name for name in _MAPS if name not in frame]:
        note("maps", f"of {labelled}", Doubt(f"it has no {' or '.join(missing)}, so the annotations are drawn instead"))
    if "depths" in frame and (is_known := (drawn_m > 0) & (frame["depths"] > 0)).any():
        ratio = float(np.median(drawn_m[is_known] / frame["depths"][is_known]))
        if not 1 / _DEPTH_FACTOR < ratio < _DEPTH_FACTOR:
            note("size", f"of {annotation}", Doubt(f"its meshes are {ratio:.3g} times as far as the sensor's depth"))


@lru_cache(maxsize=1)
def _names(labelled: Path) -> list[str]:
    with h5py.File(labelled, "r") as file:
        return read_strings(file, "names") if "names" in file else []


def _by_labels(
    drawn: np.ndarray, categories: list[str], labels: np.ndarray, instances: np.ndarray, names: list[str]
) -> tuple[np.ndarray, Objects]:
    """The instance map, with each mesh's drawn pixels replaced by the labelled segment that they match.

    Also the segments that match no mesh, as objects to ignore: they are there, so they are no background.
    """
    pairs, segments = np.unique(labels.astype(np.int64) * 2**16 + instances, return_inverse=True)
    segments, count = segments.reshape(labels.shape), len(categories) + 1
    shared = np.bincount((segments * count + drawn).ravel(), minlength=len(pairs) * count).reshape(-1, count)
    iou = shared / np.maximum(shared.sum(1, keepdims=True) + shared.sum(0) - shared, 1)
    iou[:, 0], iou[pairs < 2**16] = 0, 0  # the room itself, and unlabelled pixels
    kinds = [category_of(names[label - 1]) if 0 < label <= len(names) else "" for label in (pairs >> 16).tolist()]
    iou[:, 1:] *= np.where(np.array(kinds)[:, None] == np.array(categories, str), 1, 0.4)  # the two may name it apart
    owner = np.zeros(len(pairs), np.uint16)
    while iou.max() >= _MATCH_IOU:
        best, number = np.unravel_index(iou.argmax(), iou.shape)
        owner[best], iou[best], iou[:, number] = number, 0, 0
    matched = owner[segments]
    instance = np.where((matched > 0) | np.isin(drawn, owner), matched, drawn)

    unknown, rows = np.full(3, np.nan), []
    for segment, (y, x) in enumerate(find_objects(segments + 1)):
        if kinds[segment] and not owner[segment] and shared[segment].sum() > MIN_VISIBLE_SHARE * labels.size:
            rows.append((kinds[segment], (x.start, y.start, x.stop, y.stop), (1, 0, 0, 0), unknown, unknown, True))
    return instance, Objects.without_shapes(rows, False)
