"""A scene as named, coloured meshes with their poses in the world frame."""

from dataclasses import dataclass

import numpy as np

from data_tools.frames import move_points
from f3dkit.export.painting import Painter
from f3dkit.export.surfaces import grid_faces, object_meshes, room_grids
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Scene


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    vertices: np.ndarray  # (V, 3) in the part's own frame
    faces: np.ndarray  # (F, 3)
    colours: np.ndarray  # (V, 3) sRGB from 0 to 1
    T_world_part: np.ndarray
    index: int | None = None  # among the scene's objects; None for the room


def scene_parts(scene: Scene, pixels: np.ndarray) -> list[Part]:
    pose, painter, parts = T_world_camera(scene), Painter(scene, pixels), []
    for index, (name, mesh) in enumerate(zip(scene.objects.names(), object_meshes(scene), strict=True)):
        colours, T_world_object = painter.object_colours(index) / 255, pose @ scene.objects.T_camera_object(index)
        parts.append(Part(name, mesh.vertices, mesh.faces, colours.clip(0, 1), T_world_object, index))
    for name, grid in room_grids(scene).items():
        colours = painter.room_colours(move_points(np.linalg.inv(pose), grid)).reshape(-1, 3) / 255
        name = f"room-{name}" if name != "room" else name
        parts.append(Part(name, grid.reshape(-1, 3), grid_faces(*grid.shape[:2]), colours.clip(0, 1), np.eye(4)))
    return parts
