"""The photos that a scene was made from, where there are several."""

from dataclasses import dataclass

import numpy as np

from data_tools.frames import Camera


@dataclass(frozen=True, eq=False)
class View:
    """A pinhole camera in a scene."""

    file: str
    camera: Camera
    T_scene_camera: np.ndarray  # (4, 4) rigid, in metres
    pixels: np.ndarray | None = None  # (h, w, 3) its undistorted photo, which may be smaller than `camera` says

    @property
    def T_camera_scene(self) -> np.ndarray:
        return np.linalg.inv(self.T_scene_camera)
