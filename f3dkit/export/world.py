"""The frame of exported scenes: metres, y up, the floor at zero, and the camera over the origin, facing −z."""

import numpy as np

from data_tools.frames import matrix_from_wxyz
from f3dkit.scene import Scene
from f3dkit.scene.level import level_pose

_USUAL_HEIGHT_M = 1.4
_STANDING_M = 0.4  # objects whose bases are this near the lowest one are taken to share its floor


def T_world_camera(scene: Scene) -> np.ndarray:
    """Where a scene has no up or no floor of its own, its objects say where they are."""
    objects = scene.objects
    up = np.array(scene.up or matrix_from_wxyz(objects.rotation_wxyz)[:, :, 1].sum(0) + np.array([0, -1e-6, 0]))
    drops_m = objects.size_m[:, 1] / 2 - objects.translation_m @ up / np.linalg.norm(up)
    guess_m = np.median(drops_m[drops_m > drops_m.max() - _STANDING_M]) if len(objects) else _USUAL_HEIGHT_M
    height_m = next((plane.distance for plane in scene.planes if plane.kind == "floor"), guess_m)
    return level_pose(up, height_m)
