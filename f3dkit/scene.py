"""What every model returns, and its pair of files: NAME.json and NAME.npz."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile

import numpy as np

from data_tools.errors import InputError, explain
from data_tools.frames import Camera, matrix_from_wxyz, transform
from data_tools.store.files import atomic, write_text
from data_tools.tables import Table
from data_tools.voxels import GRID_SIDE

FORMAT_VERSION = 1
OCCUPIED = 0.25  # a voxel above this probability is filled
MAX_LAYOUT_DEPTH_M = 20

IntrinsicsSource = Literal["given", "exif", "estimated", "assumed"]
_JSON_FIELDS = {  # name in the file: (column, shape of one row)
    "category": ("category", ()),
    "score": ("score", ()),
    "box_2d": ("box_2d", (4,)),
    "translation": ("translation_m", (3,)),
    "rotation": ("rotation_wxyz", (4,)),
    "size": ("size_m", (3,)),
}
_INTERVALS = {"distance_interval": ("distance_m", (2,)), "size_interval": ("size_m", (3, 2))}
_Fields = Mapping[str, tuple[str, tuple[int, ...]]]


@dataclass(frozen=True, eq=False)
class SceneObjects(Table):
    """In the camera frame: x right, y down, z forward."""

    category: np.ndarray  # (N,) str
    score: np.ndarray  # (N,) in [0, 1]
    box_2d: np.ndarray  # (N, 4) x1, y1, x2, y2 in the photo's pixels
    translation_m: np.ndarray  # (N, 3) the centre of the tight box
    rotation_wxyz: np.ndarray  # (N, 4) object to camera
    size_m: np.ndarray  # (N, 3) of the tight box
    voxels: np.ndarray  # (N, 32, 32, 32) float16 probabilities, indexed [x, y, z]
    voxel_extent_m: np.ndarray  # (N, 3) what the grid spans; equal to `size_m` under the tight fit

    @classmethod
    def none(cls) -> "SceneObjects":
        return cls(**_columns([]), voxels=np.zeros((0, *[GRID_SIDE] * 3), np.float16), voxel_extent_m=np.zeros((0, 3)))

    def T_camera_object(self, index: int) -> np.ndarray:
        return transform(matrix_from_wxyz(self.rotation_wxyz[index]), self.translation_m[index])


@dataclass(frozen=True, eq=False)
class Intervals(Table):
    """The least and the most that each object's figures are, nine times in ten."""

    distance_m: np.ndarray  # (N, 2) from the camera to its centre
    size_m: np.ndarray  # (N, 3, 2)


@dataclass(frozen=True)
class Plane:
    """The points p of the camera frame with normal · p + distance = 0. The normal faces the camera."""

    kind: Literal["floor", "wall", "ceiling"]
    normal: list[float]
    distance: float  # in metres
    ends: list[list[float]] | None = None  # of the part of a wall that is in view, on the floor, from left to right


@dataclass(frozen=True, eq=False)
class Scene:
    camera: Camera
    intrinsics_source: IntrinsicsSource
    objects: SceneObjects
    layout_depth_m: np.ndarray  # (h, w) the empty room's depth along z, stretched over the whole photo
    up: tuple[float, float, float] | None = None
    planes: tuple[Plane, ...] = ()
    intervals: Intervals | None = None

    def save(self, json_path: Path | str) -> list[Path]:
        """Write the JSON file and the NPZ beside it, and return both paths."""
        json_path, objects = Path(json_path), self.objects
        with atomic(json_path.with_suffix(".npz")) as partial:
            np.savez_compressed(
                partial, voxels=objects.voxels, voxel_extent=objects.voxel_extent_m, layout_depth=self.layout_depth_m
            )
        columns = {name: getattr(objects, column).tolist() for name, (column, _) in _JSON_FIELDS.items()}
        if self.intervals is not None:
            columns |= {name: getattr(self.intervals, column).tolist() for name, (column, _) in _INTERVALS.items()}
        document = {
            "format_version": FORMAT_VERSION,
            "camera": asdict(self.camera) | {"intrinsics_source": self.intrinsics_source, "up": self.up},
            "objects": [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)],
            "planes": list(map(asdict, self.planes)),
        }
        write_text(json_path, json.dumps(document, indent=1, allow_nan=False))
        return [json_path, json_path.with_suffix(".npz")]

    @classmethod
    def load(cls, json_path: Path | str) -> "Scene":
        try:
            document = json.loads(Path(json_path).read_bytes())
            if document["format_version"] > FORMAT_VERSION:
                raise InputError(
                    f"{json_path} has format version {document['format_version']}: it needs a newer f3dkit."
                )
            rows, planes = document["objects"], tuple(Plane(**plane) for plane in document.get("planes", ()))
            intervals = Intervals(**_columns(rows, _INTERVALS)) if rows and "size_interval" in rows[0] else None
            with np.load(Path(json_path).with_suffix(".npz"), allow_pickle=False) as arrays:
                objects = SceneObjects(**_columns(rows), voxels=arrays["voxels"], voxel_extent_m=arrays["voxel_extent"])
                layout_depth_m = arrays["layout_depth"]
            camera = document["camera"]
            source, up = camera.pop("intrinsics_source"), camera.pop("up")
            return cls(Camera(**camera), source, objects, layout_depth_m, up and tuple(up), planes, intervals)
        except (OSError, BadZipFile, ValueError, KeyError, TypeError) as error:
            raise InputError(f"{json_path} and its .npz can't be read as a scene: {explain(error)}") from error


def _columns(rows: list[dict[str, Any]], fields: _Fields = _JSON_FIELDS) -> dict[str, np.ndarray]:
    return {
        column: np.array([row[name] for row in rows], str if name == "category" else float).reshape(-1, *shape)
        for name, (column, shape) in fields.items()
    }
