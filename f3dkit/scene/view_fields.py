"""Cameras and photos in a scene's files: the JSON has each view's pose, and the NPZ a reduced JPEG of each photo."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple
from typing import Any

import numpy as np
from PIL import Image
from pydantic import BaseModel, TypeAdapter

from data_tools.errors import explain
from data_tools.frames import Camera, fitted_size
from f3dkit.scene.scene import Scene
from f3dkit.scene.shape_arrays import matching_rows
from f3dkit.scene.views import View

_PHOTO, _VIEW_FILES = "photo", "view_files"
_LONGEST_SIDE = {"pinhole": 1024, "equirectangular": 2048}  # pixels
_JPEG_QUALITY = 88
_POSE_TOLERANCE = 0.02  # so that a pose may be rounded to two decimals
_CAMERA = TypeAdapter(Camera)


class _ViewField(BaseModel, allow_inf_nan=False):
    file: str
    T_scene_camera: list[list[float]]
    camera: dict[str, Any] | None = None  # the scene's, if it is left out


def read_camera(fields: object) -> Camera:
    camera = _CAMERA.validate_python(fields)
    if not np.isfinite(astuple(camera)).all() or min(astuple(camera)[:4]) <= 0:
        raise ValueError("the camera needs a positive size and focal length, and a finite centre")
    return camera


def view_fields(views: Sequence[View]) -> dict[str, object]:
    rows = [
        {"file": view.file, "T_scene_camera": view.T_scene_camera.tolist(), "camera": asdict(view.camera)}
        for view in views
    ]
    return {"views": rows} if rows else {}


def photo_arrays(scene: Scene) -> dict[str, np.ndarray]:
    photos = {_view_key(number): view.pixels for number, view in enumerate(scene.views)} or {_PHOTO: scene.pixels}
    side = _LONGEST_SIDE[scene.projection]
    arrays = {key: _jpeg(pixels, side) for key, pixels in photos.items() if pixels is not None}
    return arrays | {_VIEW_FILES: np.array([view.file for view in scene.views])} if scene.views else arrays


def read_views(rows: object, camera: Camera, file: Mapping[str, np.ndarray]) -> tuple[View, ...]:
    """Each gets the photo that is stored under its file's name, if there is one."""
    if not isinstance(rows, list):
        raise ValueError("views is not a list")
    cameras, poses, names = [], [], []
    for number, row in enumerate(rows):
        try:
            field = _ViewField.model_validate(row)
            cameras.append(camera if field.camera is None else read_camera(field.camera))
            poses.append(_rigid_pose(field.T_scene_camera))
            names.append(field.file)
        except ValueError as error:
            raise ValueError(f"views.{number}: {explain(error)}") from error
    stored = matching_rows(names, np.ravel(file.get(_VIEW_FILES, [])).tolist())
    photos = [None if row is None else read_photo(file, _view_key(row)) for row in stored]
    return tuple(map(View, names, cameras, poses, photos, strict=True))


def is_scenes_own(view: View) -> bool:
    """Whether it was taken by the scene's camera. A scan's first view was, unless the list has been edited."""
    return np.allclose(view.T_scene_camera, np.eye(4), atol=_POSE_TOLERANCE)


def read_photo(file: Mapping[str, np.ndarray], key: str = _PHOTO) -> np.ndarray | None:
    if key not in file:
        return None
    try:
        with Image.open(io.BytesIO(file[key].tobytes()), formats=["JPEG"]) as image:
            return np.array(image.convert("RGB"))
    except (OSError, Image.DecompressionBombError) as error:
        raise ValueError(f"the array {key} is not a whole JPEG photo") from error


def _view_key(number: int) -> str:
    return f"view_{number}_photo"


def _rigid_pose(rows: list[list[float]]) -> np.ndarray:
    if list(map(len, rows)) != [4] * 4:
        raise ValueError("T_scene_camera is not four rows of four numbers")
    pose = np.array(rows)
    rotation = pose[:3, :3]
    is_rotation = np.allclose(rotation @ rotation.T, np.eye(3), atol=_POSE_TOLERANCE) and np.linalg.det(rotation) > 0
    if not is_rotation or not np.allclose(pose[3], (0, 0, 0, 1), atol=1e-6):
        raise ValueError("T_scene_camera is not a rotation and a translation, above the row 0, 0, 0, 1")
    return pose


def _jpeg(pixels: np.ndarray, longest_side: int) -> np.ndarray:
    """The bytes of a file that has no metadata."""
    import cv2  # late, since most scenes are read and written without a photo

    if max(pixels.shape[:2]) > longest_side:
        width, height = fitted_size(pixels.shape[1], pixels.shape[0], longest_side)
        if pixels.shape[1] > 2 * width:  # four samples a pixel are several times faster than the mean of all
            pixels = cv2.resize(pixels, (2 * width, 2 * height), interpolation=cv2.INTER_NEAREST_EXACT)
        pixels = cv2.resize(pixels, (width, height))
    bgr = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))[1].ravel()
