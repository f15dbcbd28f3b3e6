"""All that is known of one view of a room before a model sees it."""

import os
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Self

import numpy as np

from data_tools.errors import InputError, explain
from data_tools.frames import Camera
from data_tools.photos import Photo, PhotoLike, read_photo
from data_tools.sources.rgbd.maps import check_proportions, read_depth_m
from f3dkit.predict.intrinsics import Intrinsics, given_camera
from f3dkit.predict.measured import depth_fault, levelled_by_depth, with_measured_depth
from f3dkit.predict.model import Leveller, Mapped, Model, Study
from f3dkit.scene import IntrinsicsSource

type DepthLike = str | os.PathLike[str] | np.ndarray


class NotARoomError(InputError):
    """The photo shows something else, such as a garden or a floor plan."""


@dataclass(frozen=True, eq=False)
class Depth:
    name: str  # for messages
    depth_m: np.ndarray  # (H, W) along z, of the photo's proportions; zero at holes


@dataclass(frozen=True, eq=False)
class Observation:
    photo: Photo
    camera: Camera | None  # None leaves it to the model
    intrinsics_source: IntrinsicsSource
    depth: Depth | None = None
    T_world_camera: np.ndarray | None = None  # in any unit, with any way up

    @classmethod
    def read(
        cls,
        photo: PhotoLike | Photo,
        intrinsics: Intrinsics | None = None,
        depth: DepthLike | None = None,
        depth_scale: float | None = None,
    ) -> Self:
        photo = read_photo(photo)
        height, width, _ = photo.pixels.shape
        if depth is None and depth_scale is not None:
            raise InputError("A depth scale needs a depth map.")
        own_depth = None if depth is None else _read_depth(depth, depth_scale, width, height)
        if intrinsics is not None:
            return cls(photo, given_camera(intrinsics, width, height), "given", own_depth)
        if photo.exif_focal_px:
            return cls(photo, Camera.centred(width, height, photo.exif_focal_px), "exif", own_depth)
        return cls(photo, None, "assumed", own_depth)

    def studied_by(self, model: Model, knows_height: bool = False) -> Study:
        """Once the camera's height is known, its tilt is the largest error that is left."""
        if knows_height and self.depth is None and isinstance(model, Leveller):
            return model.study_levelled(self.photo.pixels, self.camera, self.intrinsics_source)
        study = model.study(self.photo.pixels, self.camera, self.intrinsics_source)
        if self.depth is None:
            return study
        if not isinstance(study, Mapped) or not study.has_maps:
            raise InputError("This run's method can't use a depth map. The shipped lift can.")
        maps, depth_m = study.maps(), self.depth.depth_m
        if fault := depth_fault(maps, depth_m):
            raise depth_refusal(self.depth.name, fault)
        return study.with_maps(levelled_by_depth(with_measured_depth(maps, depth_m), depth_m))


def _read_depth(depth: DepthLike, scale: float | None, width: int, height: int) -> Depth:
    if scale is not None and (isinstance(scale, bool) or not isinstance(scale, Real) or not 0 < scale < np.inf):
        raise InputError(f"depth_scale is the metres in one unit, such as 0.001, not {scale!r}.")
    if not isinstance(depth, str | os.PathLike | np.ndarray):
        raise InputError(f"depth is a path or a NumPy array, not {type(depth).__name__}.")
    name = "The array" if isinstance(depth, np.ndarray) else os.fspath(depth)
    try:
        depth_m = read_depth_m(depth if isinstance(depth, np.ndarray) else Path(depth), scale)
        check_proportions(depth_m, width, height)
    except (OSError, ValueError, EOFError) as error:
        raise depth_refusal(name, explain(error)) from error
    return Depth(name, depth_m)


def depth_refusal(name: str, cause: str) -> InputError:
    return InputError(f"{name} can't be used as the photo's depth: {cause.rstrip('.')}.")
