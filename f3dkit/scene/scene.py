"""What every method returns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from data_tools.frames import Camera
from data_tools.synth.choices import Attribute
from f3dkit.scene.objects import Intervals, SceneObjects
from f3dkit.scene.room import Plane, Room, room_of
from f3dkit.scene.views import View

MAX_LAYOUT_DEPTH_M = 20

IntrinsicsSource = Literal["given", "exif", "estimated", "assumed"]
ScaleSource = Literal["estimated", "depth", "camera-height", "ceiling-height", "length", "poses"]
Projection = Literal["pinhole", "equirectangular"]


@dataclass(frozen=True)
class SceneWarning:
    """A reason to trust the scene less."""

    code: str  # for programs, such as "lens-out-of-range"
    message: str  # for people


@dataclass(frozen=True, eq=False)
class Scene:
    camera: Camera
    intrinsics_source: IntrinsicsSource
    objects: SceneObjects
    layout_depth_m: np.ndarray  # (h, w) the empty room's depth along z, or a panorama's rays, over the whole photo
    up: tuple[float, float, float] | None = None
    planes: tuple[Plane, ...] = ()
    intervals: Intervals | None = None
    warnings: tuple[SceneWarning, ...] = ()
    scale_source: ScaleSource = "estimated"
    projection: Projection = "pinhole"  # of `camera`, the 2D boxes and the layout depth
    views: tuple[View, ...] = ()  # of a scan; the first has `camera`, and its frame is the scene's
    pixels: np.ndarray | None = None  # (h, w, 3) the photo, at any size. The NPZ keeps a reduced copy, for colours

    @property
    def room(self) -> Room | None:
        """None from a method that predicts no planes."""
        return room_of(self.planes)

    @property
    def is_whole_room(self) -> bool:
        """Whether it is of a panorama or a scan."""
        return bool(self.views) or self.projection == "equirectangular"

    def viewpoints(self, pixels: np.ndarray | None = None) -> tuple[View, ...]:
        """Pinhole cameras that show all that was photographed. `pixels` are the one photo's, or the panorama's."""
        if self.projection == "equirectangular":
            from f3dkit.scene.panorama import cube_views, whole  # late, since it needs OpenCV

            return cube_views(None if pixels is None else whole(pixels, self.camera))
        return self.views or (View("", self.camera, np.eye(4), pixels),)

    def rays_through(self, pixels: np.ndarray) -> np.ndarray:
        """(..., 2) in the photo -> (..., 3), of the length by which the layout depth is measured."""
        if self.projection == "equirectangular":
            from f3dkit.scene.panorama import rays_through

            return rays_through(self.camera, pixels)
        return self.camera.rays_through(pixels)

    def layout_rays(self) -> np.ndarray:
        """(h, w, 3) through the layout depth's cells."""
        shape, camera = self.layout_depth_m.shape, self.camera
        return self.rays_through(
            (np.indices(shape)[::-1].transpose(1, 2, 0) + 0.5) / shape[::-1] * (camera.width, camera.height)
        )

    def with_objects(self, rows: np.ndarray) -> Scene:
        return replace(self, objects=self.objects[rows], intervals=self.intervals and self.intervals[rows])

    def with_moved_objects(self, objects: SceneObjects) -> Scene:
        """The same objects at other places or sizes. Their intervals are scaled to stay around them."""
        if (intervals := self.intervals) is not None:
            new_m, old_m = (np.linalg.norm(own.translation_m, axis=1).clip(min=1e-6) for own in (objects, self.objects))
            growth = objects.size_m / self.objects.size_m
            intervals = Intervals(intervals.distance_m * (new_m / old_m)[:, None], intervals.size_m * growth[..., None])
        return replace(self, objects=objects, intervals=intervals)

    def edited(
        self,
        index: int,
        *,
        size_m: Sequence[float] | np.ndarray | None = None,
        kind: str | None = None,
        **attributes: Attribute | float,
    ) -> Scene:
        """A copy in which one object has another width, height and depth, kind, or attributes and lengths.

        It stays on its support, with its back where it was. Only what it carries moves with it.
        """
        from f3dkit.scene.editing import edited  # late, since it needs this class

        return edited(self, index, size_m, kind, attributes)

    def with_warning(self, code: str, message: str) -> Scene:
        """The same warning is given only once."""
        return replace(self, warnings=tuple(dict.fromkeys([*self.warnings, SceneWarning(code, message)])))

    def save(self, json_path: Path | str) -> list[Path]:
        """Write the JSON file and the NPZ beside it, and return both paths."""
        from f3dkit.scene.files import write_scene  # late, since it needs this class

        return write_scene(self, Path(json_path))

    @staticmethod
    def load(json_path: Path | str, needs_arrays: bool = True) -> Scene:
        """Unless it `needs_arrays`, voxels and layout that are missing have no cells."""
        from f3dkit.scene.files import read_scene

        return read_scene(Path(json_path), needs_arrays)
