"""Fitting the empty room to the network's outputs."""

import numpy as np

from f3dkit.devices import to_array
from f3dkit.methods.lift.inference.cells import Cells
from f3dkit.methods.lift.inference.footprints import behind_objects
from f3dkit.methods.lift.inference.walls import fit_outline
from f3dkit.methods.lift.network.geometry import phase
from f3dkit.methods.lift.network.room import SURFACES, RoomOutputs
from f3dkit.scene.shell import Shell

_MIN_CEILING_TOKENS, _MIN_FLOOR_CELLS = 3, 20
_ON_WALLS = ("wall", "picture", "whiteboard")  # their depth is the wall's; a door may be open, and glass has none
_HIDDEN_WALL_WEIGHT = 0.8  # of a token's guess at the wall, beside one cell that shows it
_HIDDEN_BESIDE_MEASURED = 0.1
_FLOOR_MAP_SHARE = 0.5


def camera_height_m(room: RoomOutputs, cells: Cells | None) -> float:
    """The network's own estimate, and that of the floor in the depth map."""
    height_m = room.log_camera_height.exp().item()
    if cells is not None:
        drops_m = -cells.points_m[cells.chance_of("floor", "rug") > 0.8, 1]
        if (drops_m > 0).sum() >= _MIN_FLOOR_CELLS:
            height_m *= (np.median(drops_m[drops_m > 0]) / height_m) ** (1 if cells.is_measured else _FLOOR_MAP_SHARE)
    return float(height_m)


def fit_shell(room: RoomOutputs, cells: Cells | None, zoom: float, height_m: float, footprints: np.ndarray) -> Shell:
    """The network's depths are scaled by `zoom`, as `cells` have been. Walls stay behind the `footprints`."""
    points_m = to_array(room.rays * room.log_layout_depth.exp()[..., None]).reshape(-1, 3) * zoom
    surfaces = dict(zip(SURFACES, to_array(room.surface_logits.softmax(-1)).reshape(-1, len(SURFACES)).T, strict=True))
    ceiling_points_m = points_m[(surfaces["ceiling"] > 0.5) & (points_m[:, 1] > 0)]
    wall_points_m, weights = behind_objects(points_m, footprints), surfaces["wall"] ** 2
    if cells is not None:
        wall_points_m = np.r_[wall_points_m, cells.points_m]
        weights = np.r_[
            (_HIDDEN_BESIDE_MEASURED if cells.is_measured else _HIDDEN_WALL_WEIGHT) * weights,
            cells.chance_of(*_ON_WALLS) ** 2,
        ]
    outline_m = fit_outline(wall_points_m, weights, phase(room.walls_phasor).item() / 4)
    sees_ceiling = len(ceiling_points_m) >= _MIN_CEILING_TOKENS
    ceiling_m = np.median(ceiling_points_m[:, 1]) if sees_ceiling else room.log_ceiling_height.exp().item() * zoom
    return Shell(height_m, float(ceiling_m), outline_m, sees_ceiling)
