"""One photo of a scan, with what is believed of it so far."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from data_tools.frames import move_points
from data_tools.photos import fitted
from f3dkit.predict.maps import ViewMaps
from f3dkit.predict.model import Survey
from f3dkit.scene import View

_MIN_ROOM_SHARE = 0.3
_KEYPOINT_SIDE_PX, _KEYPOINTS = 800, 1500
_FAINTEST_KEYPOINT = 0.012  # rooms are plain, so this is a third of OpenCV's usual contrast


@dataclass(eq=False)
class Frame:
    name: str
    pixels: np.ndarray  # may be smaller than its camera says
    survey: Survey
    maps: ViewMaps
    T_world_camera: np.ndarray = field(default_factory=lambda: np.eye(4))

    @property
    def eye_m(self) -> np.ndarray:
        return self.T_world_camera[:3, 3]

    @property
    def rotation(self) -> np.ndarray:
        return self.T_world_camera[:3, :3]

    @property
    def points_m(self) -> np.ndarray:
        """(h, w, 3) what each cell shows, in the world."""
        return move_points(self.T_world_camera, self.maps.points_m)

    def view(self, T_scene_world: np.ndarray) -> View:
        return View(self.name, self.maps.camera, T_scene_world @ self.T_world_camera, self.pixels)

    def look_at(self, points_world: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For (..., 3) points: their places as shares of the photo's sides, their depths, and which are in it."""
        points, camera = (points_world - self.eye_m) @ self.rotation, self.maps.camera
        depth_m = points[..., 2].copy()
        points[..., 2] = depth_m.clip(min=1e-3)
        places = camera.project(points) / (camera.width, camera.height)
        return places, depth_m, (depth_m > 0) & ((places >= 0) & (places < 1)).all(-1)

    @cached_property
    def keypoints(self) -> tuple[np.ndarray, np.ndarray]:
        """(N, 2) places as shares of the photo's sides, and (N, 128) RootSIFT descriptors of unit length."""
        grey = cv2.cvtColor(fitted(self.pixels, min(_KEYPOINT_SIDE_PX, max(self.pixels.shape))), cv2.COLOR_RGB2GRAY)
        sift = cv2.SIFT.create(_KEYPOINTS, contrastThreshold=_FAINTEST_KEYPOINT)
        points, descriptors = sift.detectAndCompute(grey, None)
        descriptors = np.zeros((0, 128), np.float32) if descriptors is None else descriptors
        places = (np.reshape([point.pt for point in points], (-1, 2)) + 0.5) / grey.shape[::-1]
        return places, np.sqrt(descriptors / descriptors.sum(1, keepdims=True).clip(min=1))


def looks_like_a_room(frames: list[Frame]) -> bool:
    """A close-up of a room may not."""
    return np.mean([frame.survey.looks_like_a_room for frame in frames]).item() >= _MIN_ROOM_SHARE


def sampled(grid: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The nearest cells of an (h, w, ...) grid over a photo, at (..., 2) shares of its sides."""
    size = np.array(grid.shape[1::-1])
    columns, rows = np.moveaxis((places.clip(0, 1) * size).astype(int).clip(max=size - 1), -1, 0)
    return grid[rows, columns]
