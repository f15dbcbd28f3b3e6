"""nerfstudio's transforms.json: photos with their poses, lenses and depth maps."""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import cv2
import numpy as np
from pydantic import BaseModel, Field, field_validator

from data_tools.errors import InputError, explain
from data_tools.frames import Camera
from data_tools.photos import PHOTO_SUFFIXES, Photo, read_photo
from f3dkit.predict.intrinsics import given_camera
from f3dkit.predict.observation import Observation
from f3dkit.scan.distortion import Distortion
from f3dkit.scan.scanning import MAX_POSED_FRAMES, Source

_T_OPENGL_CAMERA = np.diag([1.0, -1, -1, 1])
_MAX_BYTES = 50e6
_SKEW_TOLERANCE, _PROPORTION_TOLERANCE = 0.02, 0.02
type _Positive = Annotated[float, Field(gt=0)]


class _Lens(BaseModel, allow_inf_nan=False):
    """The file's own fields hold for each frame that doesn't repeat them."""

    camera_model: Literal["OPENCV", "PINHOLE", "SIMPLE_PINHOLE", "SIMPLE_RADIAL", "RADIAL", "OPENCV_FISHEYE"] = "OPENCV"
    w: _Positive | None = None
    h: _Positive | None = None
    fl_x: _Positive | None = None
    fl_y: _Positive | None = None
    camera_angle_x: Annotated[float, Field(gt=0, lt=np.pi)] | None = None  # Instant NGP's, in place of fl_x
    cx: float | None = None
    cy: float | None = None
    k1: float = 0
    k2: float = 0
    k3: float = 0
    k4: float = 0
    p1: float = 0
    p2: float = 0


class _Frame(_Lens):
    file_path: str
    transform_matrix: list[tuple[float, float, float, float]] = Field(min_length=3, max_length=4)
    depth_file_path: str | None = None
    colmap_im_id: int | None = None

    @field_validator("transform_matrix")
    @classmethod
    def _is_rigid(cls, rows: list[tuple[float, ...]]) -> list[tuple[float, ...]]:
        """Some tools scale the whole matrix, rotation and all."""
        stretches = np.linalg.svdvals(linear := np.array(rows)[:3, :3])
        if np.linalg.det(linear) <= 0 or stretches[0] > (1 + _SKEW_TOLERANCE) * stretches[-1]:
            raise ValueError("its upper left 3×3 is not a rotation")
        if len(rows) == 4 and not np.allclose(rows[3], (0, 0, 0, 1), atol=1e-4):
            raise ValueError("its last row is not 0, 0, 0, 1. It may be transposed")
        return rows

    @property
    def T_world_camera(self) -> np.ndarray:
        pose = np.r_[self.transform_matrix[:3], [(0, 0, 0, 1)]] @ _T_OPENGL_CAMERA
        left, _, right = np.linalg.svd(pose[:3, :3])
        pose[:3, :3] = left @ right
        return pose


class _Document(_Lens):
    frames: list[_Frame] = Field(min_length=1)
    depth_unit_scale_factor: _Positive | None = None


class TransformsFile:
    def __init__(self, path: Path) -> None:
        self._path, self.name = path, str(path)
        try:
            if path.stat().st_size > _MAX_BYTES:
                raise ValueError(f"it is over {_MAX_BYTES / 1e6:.0f} MB")
            self._document = _Document.model_validate(json.loads(path.read_bytes()))
        except (OSError, ValueError, RecursionError) as error:
            raise InputError(f"{path} can't be read as a transforms.json: {explain(error)}") from error
        if (count := len(self._document.frames)) > MAX_POSED_FRAMES:
            step = -(-count // MAX_POSED_FRAMES)
            raise InputError(f"{path} has {count} frames, and a scan takes {MAX_POSED_FRAMES}. Keep one in {step}.")

    @property
    def may_be_metric(self) -> bool:
        """Structure from motion has a unit of its own, even if that happens to be near a metre."""
        return all(frame.colmap_im_id is None for frame in self._document.frames)

    def sources(self, depth_scale: float | None) -> list[Source]:
        scale = depth_scale or self._document.depth_unit_scale_factor
        frames, folder = self._document.frames, str(self._path.parent)
        return [Source(frame.file_path, partial(self._read, frame, scale), folder) for frame in frames]

    def _read(self, frame: _Frame, depth_scale: float | None) -> Observation:
        fields = _Lens.model_fields.keys()
        shared, own = (part.model_dump(include=set(fields), exclude_unset=True) for part in (self._document, frame))
        lens, photo = _Lens(**shared | own), read_photo(self._photo_path(frame.file_path))
        depth = self._beside(frame.depth_file_path) if frame.depth_file_path else None
        seen = Observation.read(photo, None, depth, depth_scale if depth else None)
        seen = replace(seen, T_world_camera=frame.T_world_camera)
        if (camera := self._camera(lens, photo)) is None:
            return seen
        is_fisheye = lens.camera_model == "OPENCV_FISHEYE"
        terms = (lens.k1, lens.k2, lens.k3, lens.k4) if is_fisheye else (lens.k1, lens.k2, lens.p1, lens.p2, lens.k3)
        if is_fisheye or any(terms):
            try:
                distortion = Distortion(camera, terms, is_fisheye)
            except ValueError as error:
                raise InputError(f"{photo.name} can't be undistorted as {self._path} says: {error}.") from error
            camera, photo = (
                distortion.pinhole,
                replace(photo, pixels=distortion.removed(photo.pixels, cv2.INTER_LINEAR)),
            )
            if own_depth := seen.depth:
                depth_m = distortion.removed(own_depth.depth_m, cv2.INTER_NEAREST)
                seen = replace(seen, depth=replace(own_depth, depth_m=depth_m))
        return replace(seen, photo=photo, camera=camera, intrinsics_source="given")

    def _camera(self, lens: _Lens, photo: Photo) -> Camera | None:
        """The photos may be reduced copies."""
        height, width, _ = photo.pixels.shape
        w, h = lens.w or width, lens.h or height
        if abs(np.log(w / h * height / width)) > _PROPORTION_TOLERANCE:
            raise InputError(f"{photo.name} is {width}×{height}, and {self._path} says {w:g}×{h:g}.")
        if not (fx := lens.fl_x or (lens.camera_angle_x and w / 2 / np.tan(lens.camera_angle_x / 2))):
            return None
        values = (fx, lens.fl_y or fx, w / 2 if lens.cx is None else lens.cx, h / 2 if lens.cy is None else lens.cy)
        try:
            return given_camera(np.multiply(values, (width / w, height / h) * 2), width, height)
        except InputError as error:
            raise InputError(f"{photo.name}: {error}") from error

    def _photo_path(self, written: str) -> Path:
        """Instant NGP's files leave out the suffix."""
        path = self._beside(written)
        with_suffixes = (Path(f"{path}{suffix}") for suffix in PHOTO_SUFFIXES)
        return path if path.suffix else next(filter(Path.is_file, with_suffixes), path)

    def _beside(self, written: str) -> Path:
        return self._path.parent / written.replace("\\", "/")
