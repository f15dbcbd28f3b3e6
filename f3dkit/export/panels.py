"""The room's shell as flat meshes that face inward."""

from dataclasses import dataclass

import numpy as np
import shapely

from data_tools.frames import move_points, transform
from data_tools.meshes import triangulate
from f3dkit.export.shell import PLAN_AXES, Shell, Wall

_GRID_M = 1e-7  # outlines are rounded to this, which leaves no slivers where two of them run together


@dataclass(frozen=True, eq=False)
class Panel:
    kind: str  # floor, wall or ceiling
    name: str
    T_world_panel: np.ndarray  # it lies in its own z = 0, and faces +z
    points: np.ndarray  # (V, 2)
    faces: np.ndarray  # (F, 3)

    def in_world(self, points: np.ndarray) -> np.ndarray:
        """(..., 2) -> (..., 3)."""
        return move_points(self.T_world_panel, np.insert(points, 2, 0, axis=-1))


def room_panels(shell: Shell) -> list[Panel]:
    panels = [
        _level_panel("floor", shell.floor, shell.axes, 0),
        *(_wall_panel(number, wall, shell.height_m) for number, wall in enumerate(shell.walls, 1)),
        _level_panel("ceiling", shell.ceiling, shell.axes[::-1], shell.height_m),  # swapped axes turn it over
    ]
    return [panel for panel in panels if len(panel.faces)]  # a door may take up a whole wall


def _wall_panel(number: int, wall: Wall, height_m: float) -> Panel:
    openings = shapely.union_all([shapely.box(*bounds.ravel()) for bounds in wall.openings.values()])
    area = shapely.box(0, 0, wall.length_m, height_m).difference(openings)
    return Panel("wall", f"room-wall-{number}", wall.T_world_wall, *_triangles(area))


def _level_panel(kind: str, plan: shapely.Geometry, axes: np.ndarray, height_m: float) -> Panel:
    x_axis, y_axis = axes @ PLAN_AXES
    pose = transform(np.c_[x_axis, y_axis, np.cross(x_axis, y_axis)], np.array([0, height_m, 0]))
    return Panel(kind, f"room-{kind}", pose, *_triangles(shapely.transform(plan, lambda points: points @ axes.T)))


def _triangles(area: shapely.Geometry) -> tuple[np.ndarray, np.ndarray]:
    """Points, and faces that share them and run anticlockwise."""
    corners, faces = triangulate(shapely.set_precision(shapely.make_valid(area), _GRID_M))
    a, b, c = corners[faces].swapaxes(0, 1)
    areas = np.linalg.det(np.stack([b - a, c - a], axis=1))
    faces = np.where(areas[:, None] > 0, faces, faces[:, ::-1])[np.abs(areas) > 1e-10]
    points, index = np.unique(corners[faces.ravel()], axis=0, return_inverse=True)
    return points, index.reshape(-1, 3)
