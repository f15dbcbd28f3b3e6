"""Shards of views: label tables, encoded images and PNG maps."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

import cv2
import h5py
import numpy as np

from data_tools.frames import Camera
from data_tools.store.files import new_shard, open_shard, read_columns, write_columns
from data_tools.store.rows import read_ragged, write_ragged
from data_tools.views import Maps, Objects, Omni3DLabels, View

JPEG_QUALITY = 92
# Half the size of OpenCV's defaults on our maps, and quicker to read.
_PNG_OPTIONS = (
    *(cv2.IMWRITE_PNG_COMPRESSION, 1),
    *(cv2.IMWRITE_PNG_STRATEGY, cv2.IMWRITE_PNG_STRATEGY_DEFAULT),
    *(cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_UP),
)
_PICTURES = ("image", "depth", "normal", "instance", "layout_depth", "labels")
_MAPS = _PICTURES[1:-1]


@dataclass(frozen=True, eq=False)
class EncodedView:
    view: View
    pictures: dict[str, np.ndarray]  # bytes, of those of _PICTURES that the view has

    @classmethod
    def of(
        cls,
        view: View,
        image: np.ndarray,
        maps: Maps | None = None,
        file: bytes = b"",
        labels: np.ndarray | None = None,
    ) -> EncodedView:
        """`image` is RGB. The `file` that it came from is kept as it is, if it decodes to the same pixels."""
        bgr, original = cv2.cvtColor(image, cv2.COLOR_RGB2BGR), np.frombuffer(file, np.uint8)
        if file and np.array_equal(cv2.imdecode(original, cv2.IMREAD_UNCHANGED), bgr):  # type: ignore[arg-type]
            pictures = {"image": original}
        else:
            pictures = {"image": cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].ravel()}
        if maps:
            normal = np.rint(maps.normal * 127).astype(np.int8).view(np.uint8)
            lossless = (_millimetres(maps.depth_m), normal, maps.instance, _millimetres(maps.layout_depth_m))
            pictures |= dict(zip(_MAPS, map(_png, lossless), strict=True))
        if labels is not None:
            pictures["labels"] = _png(labels)
        return cls(view, pictures)


def write_views(path: Path, encoded: Iterable[EncodedView], notes: object = ()) -> None:
    encoded = list(encoded)
    views = [item.view for item in encoded]
    with new_shard(path, notes) as file:
        no_pose = np.full((4, 4), np.nan)
        columns = {
            "id": np.array([view.id for view in views], str),
            "house_id": np.array([view.house_id for view in views], str),
            "split": np.array([view.split for view in views], str),
            "camera": np.array([astuple(view.camera) for view in views]),
            "T_world_camera": np.array([no_pose if v.T_world_camera is None else v.T_world_camera for v in views]),
            "floor_y_m": np.array([view.floor_y_m for view in views]),
            "photographed": np.array([view.photographed for view in views]),
            "label_classes": np.array([json.dumps(view.label_classes) for view in views], str),
            "first_object": np.cumsum([0] + [len(view.objects) for view in views]),
        }
        write_columns(file.create_group("views"), columns)
        if views:
            write_columns(file.create_group("objects"), vars(Objects.concatenate([view.objects for view in views])))
        if any(view.omni3d for view in views):
            _write_omni3d(file.create_group("omni3d"), [view.omni3d for view in views])
        for name in _PICTURES:
            write_ragged(file, name, [item.pictures.get(name, np.zeros(0)) for item in encoded], np.uint8)


def view_count(path: Path) -> int:
    return len(open_shard(path)["views/id"])


def read_views(path: Path) -> list[View]:
    file = open_shard(path)
    if "objects" not in file:
        return []
    columns, objects = read_columns(file["views"]), Objects(**read_columns(file["objects"]))
    omni3d = _read_omni3d(file["omni3d"]) if "omni3d" in file else {}
    return [
        View(
            id=str(columns["id"][row]),
            house_id=str(columns["house_id"][row]),
            split=columns["split"][row].item(),
            camera=Camera(int(width), int(height), *intrinsics),
            T_world_camera=None if np.isnan(pose := columns["T_world_camera"][row]).any() else pose,
            floor_y_m=float(columns["floor_y_m"][row]),
            objects=objects[columns["first_object"][row] : columns["first_object"][row + 1]],
            photographed=bool(columns["photographed"][row]),
            label_classes=_label_classes(str(columns["label_classes"][row])) if "label_classes" in columns else (),
            omni3d=omni3d.get(row),
        )
        for row, (width, height, *intrinsics) in enumerate(columns["camera"].tolist())
    ]


def read_encoded_views(path: Path) -> Iterator[EncodedView]:
    names = [name for name in _PICTURES if name in open_shard(path)]
    for row, view in enumerate(read_views(path)):
        yield EncodedView(view, {name: picture for name in names if len(picture := read_ragged(path, name, row))})


@dataclass(frozen=True)
class Pictures:
    """Reads one stored view's image, its maps if `View.has_maps`, and its labels if `View.has_class_map`."""

    shard: Path
    row: int

    def image(self) -> np.ndarray:
        return cv2.cvtColor(self._decode("image"), cv2.COLOR_BGR2RGB)

    def depth_m(self) -> np.ndarray:
        return self._decode("depth") / np.float32(1000)

    def layout_depth_m(self) -> np.ndarray:
        return self._decode("layout_depth") / np.float32(1000)

    def instance(self) -> np.ndarray:
        return self._decode("instance")

    def labels(self) -> np.ndarray:
        """(H, W) uint8 places in `View.label_classes`."""
        return self._decode("labels")

    def maps(self) -> Maps:
        normal = self._decode("normal").view(np.int8).astype(np.float32)
        normal /= np.maximum(np.linalg.norm(normal, axis=-1, keepdims=True), 1)
        return Maps(self.depth_m(), normal, self.instance(), self.layout_depth_m())

    def _decode(self, name: str) -> np.ndarray:
        return np.asarray(cv2.imdecode(read_ragged(self.shard, name, self.row), cv2.IMREAD_UNCHANGED))


def _write_omni3d(group: h5py.Group, labels: list[Omni3DLabels | None]) -> None:
    known = {row: own for row, own in enumerate(labels) if own}
    columns = {
        "row": np.array(list(known)),
        "dataset": np.array([own.dataset for own in known.values()], str),
        "first_object": np.cumsum([0] + [len(own.objects) for own in known.values()]),
    }
    write_columns(group.create_group("views"), columns)
    write_columns(group.create_group("objects"), vars(Objects.concatenate([own.objects for own in known.values()])))


def _read_omni3d(group: h5py.Group) -> dict[int, Omni3DLabels]:
    """By the view's row."""
    columns, objects = read_columns(group["views"]), Objects(**read_columns(group["objects"]))
    spans = zip(columns["row"].tolist(), columns["dataset"].tolist(), pairwise(columns["first_object"]), strict=True)
    return {row: Omni3DLabels(dataset, objects[first:end]) for row, dataset, (first, end) in spans}


@cache
def _label_classes(stored: str) -> tuple[tuple[str, ...], ...]:
    return tuple(map(tuple, json.loads(stored)))


def _png(picture: np.ndarray) -> np.ndarray:
    return cv2.imencode(".png", picture, _PNG_OPTIONS)[1].ravel()


def _millimetres(depth_m: np.ndarray) -> np.ndarray:
    return np.where(depth_m < 65.535, np.rint(depth_m * 1000), 0).astype(np.uint16)
