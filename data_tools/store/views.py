"""Shards of views: label tables, JPEG images and PNG maps."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from pathlib import Path

import cv2
import h5py
import numpy as np

from data_tools.frames import Camera
from data_tools.store.files import new_shard, open_shard, read_columns, write_columns
from data_tools.views import Maps, Objects, RenderedView, View

JPEG_QUALITY = 92
_PICTURES = ("image", "depth", "normal", "instance", "layout_depth")


def write_views(path: Path, rendered: Iterable[RenderedView]) -> None:
    views, pictures = [], []
    for item in rendered:
        views.append(item.view)
        pictures.append(_encode(item))
    with new_shard(path) as file:
        columns = {
            "id": np.array([view.id for view in views], str),
            "house_id": np.array([view.house_id for view in views], str),
            "split": np.array([view.split for view in views], str),
            "camera": np.array([astuple(view.camera) for view in views]),
            "T_world_camera": np.array([view.T_world_camera for view in views]),
            "floor_y_m": np.array([view.floor_y_m for view in views]),
            "first_object": np.cumsum([0] + [len(view.objects) for view in views]),
        }
        write_columns(file.create_group("views"), columns)
        if views:
            write_columns(file.create_group("objects"), vars(Objects.concatenate([view.objects for view in views])))
        for index, name in enumerate(_PICTURES):
            dataset = file.create_dataset(name, (len(views),), h5py.vlen_dtype(np.uint8))
            for row, encoded in enumerate(pictures):
                dataset[row] = encoded[index]


def read_views(path: Path) -> list[View]:
    file = open_shard(path)
    if "objects" not in file:
        return []
    columns, objects = read_columns(file["views"]), Objects(**read_columns(file["objects"]))
    return [
        View(
            id=str(columns["id"][row]),
            house_id=str(columns["house_id"][row]),
            split=columns["split"][row].item(),
            camera=Camera(int(width), int(height), *intrinsics),
            T_world_camera=columns["T_world_camera"][row],
            floor_y_m=float(columns["floor_y_m"][row]),
            objects=objects[columns["first_object"][row] : columns["first_object"][row + 1]],
        )
        for row, (width, height, *intrinsics) in enumerate(columns["camera"].tolist())
    ]


@dataclass(frozen=True)
class Pictures:
    """Reads one stored view's image and maps."""

    shard: Path
    row: int

    def image(self) -> np.ndarray:
        return cv2.cvtColor(self._decode("image"), cv2.COLOR_BGR2RGB)

    def layout_depth_m(self) -> np.ndarray:
        return self._decode("layout_depth") / np.float32(1000)

    def maps(self) -> Maps:
        normal = self._decode("normal").view(np.int8).astype(np.float32)
        normal /= np.maximum(np.linalg.norm(normal, axis=-1, keepdims=True), 1)
        return Maps(self._decode("depth") / np.float32(1000), normal, self._decode("instance"), self.layout_depth_m())

    def _decode(self, name: str) -> np.ndarray:
        return np.asarray(cv2.imdecode(open_shard(self.shard)[name][self.row], cv2.IMREAD_UNCHANGED))


def _encode(item: RenderedView) -> list[np.ndarray]:
    def millimetres(depth_m: np.ndarray) -> np.ndarray:
        return np.where(depth_m < 65.535, np.rint(depth_m * 1000), 0).astype(np.uint16)

    maps = item.maps
    normal = np.rint(maps.normal * 127).astype(np.int8).view(np.uint8)
    lossless = (millimetres(maps.depth_m), normal, maps.instance, millimetres(maps.layout_depth_m))
    bgr = cv2.cvtColor(item.image, cv2.COLOR_RGB2BGR)
    jpeg = cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1]
    return [jpeg.ravel(), *(cv2.imencode(".png", picture)[1].ravel() for picture in lossless)]
