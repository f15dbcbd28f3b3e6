"""A scene's cameras, for the formats that hold them."""

from dataclasses import dataclass

import numpy as np

from data_tools.frames import Camera, transform
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Scene

CLIPPING_M = (0.05, 100)
T_CAMERA_OPENGL = np.diag([1.0, -1.0, -1.0, 1.0])  # in glTF, USD and MuJoCo, a camera looks along −z, with +y up


@dataclass(frozen=True, eq=False)
class PlacedCamera:
    name: str  # camera, camera-2 and so on
    file: str  # of a scan's photo
    intrinsics: Camera
    T_world_camera: np.ndarray

    @property
    def T_world_centred(self) -> np.ndarray:
        """For a format with no lens shift: the camera turned from its principal point to the middle of the photo."""
        camera = self.intrinsics
        ahead = np.array([(camera.width / 2 - camera.cx) / camera.fx, (camera.height / 2 - camera.cy) / camera.fy, 1])
        right = np.cross((0, 1, 0), ahead)
        axes = np.array([right, np.cross(ahead, right), ahead])
        return self.T_world_camera @ transform((axes / np.linalg.norm(axes, axis=1, keepdims=True)).T, np.zeros(3))


def placed_cameras(scene: Scene) -> list[PlacedCamera]:
    """The photo's, or one for each of a scan's photos, or for each face of a cube round a panorama."""
    pose = T_world_camera(scene)
    return [
        PlacedCamera("camera" + f"-{number}" * (number > 1), view.file, view.camera, pose @ view.T_scene_camera)
        for number, view in enumerate(scene.viewpoints(), 1)
    ]
