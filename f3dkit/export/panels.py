"""The room's shell as flat meshes that face inward."""

from dataclasses import dataclass

import numpy as np
import shapely

from data_tools.frames import move_points, transform
from f3dkit.export.shell import PLAN_AXES, Shell, Wall
from f3dkit.export.tiling import grid_points, tiled_polygon, tiled_rectangle

_CELL_M = {"floor": 0.06, "wall": 0.06, "ceiling": 0.25}
_MAX_CELLS = 80  # along a side


@dataclass(frozen=True, eq=False)
class Panel:
    kind: str  # floor, wall or ceiling
    name: str
    T_world_panel: np.ndarray  # it lies in its own z = 0, and faces +z
    grid: np.ndarray  # (X, Y, 2) evenly spaced points that span it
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


def _lines(kind: str, low: float, high: float) -> np.ndarray:
    return np.linspace(low, high, 1 + int(np.clip((high - low) / _CELL_M[kind], 1, _MAX_CELLS)))


def _wall_panel(number: int, wall: Wall, height_m: float) -> Panel:
    xs, ys = _lines("wall", 0, wall.length_m), _lines("wall", 0, height_m)
    tiling = tiled_rectangle(xs, ys, wall.openings.values())
    return Panel("wall", f"room-wall-{number}", wall.T_world_wall, grid_points(xs, ys), *tiling)


def _level_panel(kind: str, plan: shapely.Geometry, axes: np.ndarray, height_m: float) -> Panel:
    x_axis, y_axis = axes @ PLAN_AXES
    pose = transform(np.c_[x_axis, y_axis, np.cross(x_axis, y_axis)], np.array([0, height_m, 0]))
    # Rounding leaves no slivers where a wall runs along the cells.
    area = shapely.set_precision(shapely.make_valid(shapely.transform(plan, lambda points: points @ axes.T)), 1e-7)
    xs, ys = (_lines(kind, low, high) for low, high in np.reshape(area.bounds, (2, 2)).T)
    return Panel(kind, f"room-{kind}", pose, grid_points(xs, ys), *tiled_polygon(area, xs, ys))
