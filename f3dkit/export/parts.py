"""A scene as named, coloured meshes with their poses in the world frame."""

from dataclasses import dataclass

import numpy as np

from data_tools.frames import move_points
from f3dkit.export.painting import Painter
from f3dkit.export.panels import room_panels
from f3dkit.export.shell import room_shell
from f3dkit.export.surfaces import object_meshes
from f3dkit.export.tiling import grid_faces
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
    return parts + _room_parts(scene, painter)


def _room_parts(scene: Scene, painter: Painter) -> list[Part]:
    """The floor, the walls and the ceiling, or else the layout depth as one surface."""
    if shell := room_shell(scene):
        panels = room_panels(shell)
        return [
            Part(panel.name, panel.in_world(panel.points), panel.faces, (colours / 255).clip(0, 1), np.eye(4))
            for panel, colours in zip(panels, painter.panel_colours(panels), strict=True)
        ]
    if not scene.layout_depth_m.size:
        return []
    rows, columns = scene.layout_depth_m.shape
    points = scene.camera.resized(columns, rows).rays() * scene.layout_depth_m[..., None]
    colours = (painter.layout_colours(points).reshape(-1, 3) / 255).clip(0, 1)
    faces = grid_faces(np.ones((rows - 1, columns - 1), bool))
    return [Part("room", move_points(T_world_camera(scene), points.reshape(-1, 3)), faces, colours, np.eye(4))]
