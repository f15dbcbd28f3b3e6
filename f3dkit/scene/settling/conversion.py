"""From a scene's objects to pieces, and back."""

from collections import Counter
from dataclasses import replace

import numpy as np

from data_tools.frames import matrix_from_wxyz, move_points, wxyz_from_matrix
from data_tools.voxels import GRID_SIDE
from f3dkit.scene.objects import OCCUPIED, SURE, Intervals, SceneObjects
from f3dkit.scene.scene import Scene
from f3dkit.scene.settling.enclosure import Wall
from f3dkit.scene.settling.piece import Piece, Uncertainty
from f3dkit.scene.support import Support
from f3dkit.scene.views import View

_DEVIATIONS = 1.645  # from the middle of a 90% interval to its end
_USUAL_REACH = 0.2  # in log, of the intervals of a scene that has none
_OWN_DISTANCE_SHARE = 0.15  # of a distance's error. The rest is the scale of the whole scene, which parts nothing
_OWN_SIZE_SHARE = 0.45  # of a size's error, for one face
_ACROSS_SIGHT_M, _ACROSS_SIGHT_SHARE = 0.02, 0.01  # a length, and a share of the distance


def pieces_of(scene: Scene, T_world_camera: np.ndarray) -> list[Piece]:
    objects, pieces = scene.objects, []
    rotations = T_world_camera[:3, :3] @ matrix_from_wxyz(objects.rotation_wxyz)
    yaws = np.arctan2(rotations[:, 0, 2] - rotations[:, 2, 0], rotations[:, 0, 0] + rotations[:, 2, 2])
    models = list(zip(objects.category, objects.design, map(tuple, objects.size_m), strict=True))
    copies, views = Counter(models), scene.viewpoints()
    for row, centre_m in enumerate(move_points(T_world_camera, objects.translation_m)):
        piece = Piece(
            row=row,
            category=str(objects.category[row]),
            score=float(objects.score[row]),
            yaw=0.0,
            faces_m=centre_m + np.outer((-0.5, 0.5), objects.size_m[row]),
            first_size_m=objects.size_m[row],
            grid=_tight_grid(objects, row),
            design=objects.design[row],
            library_model=objects.library_model[row],
            uncertainty=_uncertainty(scene, row, views, T_world_camera),
            is_placed=objects.support[row] is not None,
        )
        is_matched = copies[models[row]] > 1 and piece.form == "free"
        # A design of another size must be built again, which a doubtful piece isn't worth.
        piece.is_rigid = (
            is_matched or not piece.uncertainty.size_m.any() or (piece.design is not None and not piece.is_sure)
        )
        piece.turn_to(float(yaws[row]))
        piece.rebuild()
        pieces.append(piece)
    return pieces


def with_pieces(scene: Scene, pieces: list[Piece], T_world_camera: np.ndarray) -> Scene:
    """Objects that have no piece are left out."""
    old, T_camera_world = scene.objects, np.linalg.inv(T_world_camera)
    translation_m, rotation_wxyz, size_m = old.translation_m.copy(), old.rotation_wxyz.copy(), old.size_m.copy()
    voxels, designs, supports = old.voxels.copy(), old.design.copy(), old.support.copy()
    for piece in pieces:
        row = piece.row
        translation_m[row], size_m[row] = move_points(T_camera_world, piece.centre_m), piece.exact_size_m
        rotation_wxyz[row] = wxyz_from_matrix(T_camera_world[:3, :3] @ piece.axes)
        designs[row], supports[row] = piece.design, _support(piece)
        if piece.has_holes and old.has_voxels:
            voxels[row] = piece.grid
    objects = replace(
        old,
        translation_m=translation_m,
        rotation_wxyz=rotation_wxyz,
        size_m=size_m,
        voxels=voxels,
        design=designs,
        support=supports,
        voxel_extent_m=size_m * (old.voxel_extent_m / old.size_m),
    )
    settled = scene.with_moved_objects(objects.with_voxels_of_meshes())
    return settled.with_objects(np.sort([piece.row for piece in pieces]))


def _support(piece: Piece) -> Support | None:
    match piece.rests_on:
        case Piece(row=row):
            return Support("object", row)
        case Wall(index=index):
            return Support("wall", index)
        case "floor" | "ceiling" as plane:
            return Support(plane)
    return None


def _tight_grid(objects: SceneObjects, row: int) -> np.ndarray:
    """As in the exports, an object with no shape is its box."""
    grid, fill = objects.voxels[row] > OCCUPIED, objects.size_m[row] / objects.voxel_extent_m[row]
    if not grid.any():
        return np.ones((GRID_SIDE,) * 3, bool)
    cells = (np.outer(fill, np.arange(GRID_SIDE) + 0.5 - GRID_SIDE / 2) + GRID_SIDE / 2).clip(0, GRID_SIDE - 1)
    return grid if (fill == 1).all() else np.ascontiguousarray(grid[np.ix_(*cells.astype(int))])


def _uncertainty(scene: Scene, row: int, views: tuple[View, ...], T_world_scene: np.ndarray) -> Uncertainty:
    """As the view has it that looks most nearly at the object."""
    objects, centre_m, size_m = scene.objects, scene.objects.translation_m[row], scene.objects.size_m[row]
    poses = np.array([view.T_scene_camera for view in views])
    sights_m = centre_m - poses[:, :3, 3]
    distances_m = np.linalg.norm(sights_m, axis=1).clip(min=1e-6)
    best = ((sights_m * poses[:, :3, 2]).sum(1) / distances_m).argmax()
    camera, distance_m, T_world_camera = views[best].camera, float(distances_m[best]), T_world_scene @ poses[best]
    distance_reach, size_reach = _log_reaches(scene.intervals, row)
    gain = 1 / np.sqrt(max(objects.score[row], SURE))
    across_m = gain * (_ACROSS_SIGHT_M + _ACROSS_SIGHT_SHARE * distance_m)
    frustum = [
        (camera.fx, 0, camera.cx),
        (-camera.fx, 0, camera.width - camera.cx),
        (0, camera.fy, camera.cy),
        (0, -camera.fy, camera.height - camera.cy),
    ]
    return Uncertainty(
        eye_m=T_world_camera[:3, 3],
        frustum=np.array(frustum) @ T_world_camera[:3, :3].T,
        along_sight_m=max(gain * _OWN_DISTANCE_SHARE * distance_m * distance_reach / _DEVIATIONS, across_m),
        across_sight_m=across_m,
        size_m=gain * _OWN_SIZE_SHARE * size_m * size_reach / _DEVIATIONS,
        size_limits_m=size_m * np.exp(np.outer((-1, 1), size_reach)),
    )


def _log_reaches(intervals: Intervals | None, row: int) -> tuple[float, np.ndarray]:
    """Half the width of the distance's interval, and of each side's."""
    if intervals is None:
        return _USUAL_REACH, np.full(3, _USUAL_REACH)
    logs = np.log(np.nan_to_num(np.r_[intervals.distance_m[row, None], intervals.size_m[row]]).clip(1e-3, 1e3))
    reaches = (np.diff(logs)[:, 0] / 2).clip(0, 1)
    return float(reaches[0]), reaches[1:]
