"""A scene in another camera's frame."""

from dataclasses import replace

import numpy as np

from data_tools.cuboids import projected_bounds
from data_tools.frames import matrix_from_wxyz, move_points, wxyz_from_matrix
from f3dkit.scene.objects import SceneObjects
from f3dkit.scene.room import Plane
from f3dkit.scene.scene import Scene
from f3dkit.scene.views import View


def moved_objects(objects: SceneObjects, T_new_old: np.ndarray) -> SceneObjects:
    if not len(objects):
        return objects
    rotation_wxyz = wxyz_from_matrix(T_new_old[:3, :3] @ matrix_from_wxyz(objects.rotation_wxyz))
    return replace(objects, translation_m=move_points(T_new_old, objects.translation_m), rotation_wxyz=rotation_wxyz)


def moved_plane(plane: Plane, T_new_old: np.ndarray) -> Plane:
    normal = T_new_old[:3, :3] @ plane.normal
    ends = plane.ends and move_points(T_new_old, np.array(plane.ends)).tolist()
    return Plane(plane.kind, normal.tolist(), float(plane.distance - normal @ T_new_old[:3, 3]), ends)


def seen_from(scene: Scene, view: View) -> Scene:
    """As if this one photo had given it, without its layout depth and intervals.

    Each 2D box is around the whole 3D box, hidden or not, and has no area if that is out of view.
    """
    T_camera_scene = view.T_camera_scene
    objects = moved_objects(scene.objects, T_camera_scene)
    boxes = np.reshape([projected_bounds(box, view.camera) for box in objects.cuboids()], (-1, 4))
    return replace(
        scene,
        camera=view.camera,
        objects=replace(objects, box_2d=boxes),
        layout_depth_m=np.zeros((0, 0)),
        up=scene.up and tuple((T_camera_scene[:3, :3] @ scene.up).tolist()),
        planes=tuple(moved_plane(plane, T_camera_scene) for plane in scene.planes),
        intervals=None,
        projection="pinhole",
        views=(),
    )
