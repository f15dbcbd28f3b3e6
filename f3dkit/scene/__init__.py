"""What every model returns, and its pair of files: NAME.json and NAME.npz."""

import json
from collections.abc import Mapping
from dataclasses import asdict, astuple, dataclass, replace
from pathlib import Path
from typing import Any, Literal
from zipfile import BadZipFile

import numpy as np
from pydantic import TypeAdapter

from data_tools.cuboids import cuboid
from data_tools.errors import InputError, explain
from data_tools.frames import Camera, matrix_from_wxyz, transform
from data_tools.store.files import atomic, write_text
from data_tools.tables import Table
from data_tools.voxels import GRID_SIDE

FORMAT_VERSION = 1
OCCUPIED = 0.25  # a voxel above this probability is filled
MAX_LAYOUT_DEPTH_M = 20

IntrinsicsSource = Literal["given", "exif", "estimated", "assumed"]
_CAMERA = TypeAdapter(Camera)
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
    def none(cls) -> SceneObjects:
        return cls(**_columns([]), voxels=np.zeros((0, *[GRID_SIDE] * 3), np.float16), voxel_extent_m=np.zeros((0, 3)))

    @property
    def has_voxels(self) -> bool:
        """Another method's scene may come without them."""
        return bool(self.voxels.shape[1])

    def names(self) -> list[str]:
        """As in every export: chair-1, bed-2."""
        return [f"{category}-{number}" for number, category in enumerate(self.category.tolist(), 1)]

    def cuboids(self) -> list[np.ndarray]:
        return list(map(cuboid, self.rotation_wxyz, self.translation_m, self.size_m, strict=True))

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

    def with_objects(self, rows: np.ndarray) -> Scene:
        return replace(self, objects=self.objects[rows], intervals=self.intervals and self.intervals[rows])

    def save(self, json_path: Path | str) -> list[Path]:
        """Write the JSON file and the NPZ beside it, and return both paths."""
        json_path, objects = Path(json_path), self.objects
        with atomic(json_path.with_suffix(".npz")) as partial:
            np.savez(  # compressing would take a twentieth of a prediction, and save a seventh of the bytes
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
    def load(cls, json_path: Path | str, needs_arrays: bool = True) -> Scene:
        """Unless it `needs_arrays`, voxels and layout that are missing have no cells."""
        try:
            document, npz_path = json.loads(Path(json_path).read_bytes()), Path(json_path).with_suffix(".npz")
            if float(document["format_version"]) > FORMAT_VERSION:
                raise InputError(
                    f"{json_path} has format version {document['format_version']}: it needs a newer f3dkit."
                )
            rows, planes = document["objects"], tuple(Plane(**plane) for plane in document.get("planes", ()))
            intervals = Intervals(**_columns(rows, _INTERVALS)) if rows and "size_interval" in rows[0] else None
            columns = _columns(rows)
            arrays = {
                "voxels": np.zeros((len(rows), 0, 0, 0)),
                "voxel_extent": columns["size_m"],
                "layout_depth": np.zeros((0, 0)),
            }
            if needs_arrays or npz_path.exists():
                with np.load(npz_path, allow_pickle=False) as file:
                    arrays |= {name: file[name] for name in arrays if name in file}
            objects = SceneObjects(**columns, voxels=arrays["voxels"], voxel_extent_m=arrays["voxel_extent"])
            _check(objects, arrays["layout_depth"])
            camera = _CAMERA.validate_python(document["camera"])
            if not np.isfinite(astuple(camera)).all() or min(astuple(camera)[:4]) <= 0:
                raise ValueError("the camera needs a positive size and focal length, and a finite centre")
            source, up = document["camera"].get("intrinsics_source", "given"), document["camera"].get("up")
            return cls(camera, source, objects, arrays["layout_depth"], up and tuple(up), planes, intervals)
        except (OSError, BadZipFile, EOFError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{json_path} and its .npz can't be read as a scene: {explain(error)}") from error


def _check(objects: SceneObjects, layout_depth_m: np.ndarray) -> None:
    numbers = (objects.score, objects.box_2d, objects.translation_m, objects.size_m, objects.voxel_extent_m)
    rules = {
        "a number is not finite": all(np.isfinite(column).all() for column in numbers),
        "a size is not three positive numbers": objects.voxel_extent_m.shape == objects.size_m.shape
        and (np.r_[objects.size_m, objects.voxel_extent_m] > 0).all(),
        "a rotation is not a unit quaternion": np.allclose(np.linalg.norm(objects.rotation_wxyz, axis=1), 1, atol=0.02),
        "voxels are not (N, 32, 32, 32)": objects.voxels.shape[1:] in ((GRID_SIDE,) * 3, (0, 0, 0)),
        "layout_depth is not a map of positive depths": layout_depth_m.ndim == 2 and (layout_depth_m > 0).all(),
    }
    for fault, holds in rules.items():
        if not holds:
            raise ValueError(fault)


def _columns(rows: list[dict[str, Any]], fields: _Fields = _JSON_FIELDS) -> dict[str, np.ndarray]:
    return {
        column: np.array([row[name] for row in rows], str if name == "category" else float).reshape(len(rows), *shape)
        for name, (column, shape) in fields.items()
    }
