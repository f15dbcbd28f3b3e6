"""How far objects pass through each other."""

import numpy as np

from data_tools.frames import move_points
from data_tools.voxels import cell_centres
from f3dkit.scene.objects import OCCUPIED, SceneObjects


def shares_inside_others(objects: SceneObjects) -> np.ndarray:
    """(N,) the share of each object's filled voxels whose centres lie in a filled voxel of another object."""
    grids, shares = objects.voxels > OCCUPIED, np.zeros(len(objects))
    poses = [objects.T_camera_object(row) * [*extent_m, 1] for row, extent_m in enumerate(objects.voxel_extent_m)]
    radii_m = np.linalg.norm(objects.voxel_extent_m, axis=1) / 2
    for row in np.flatnonzero(grids.any((1, 2, 3))):
        centres = cell_centres(grids[row])
        is_inside = np.zeros(len(centres), bool)
        is_near = np.linalg.norm(objects.translation_m - objects.translation_m[row], axis=1) < radii_m + radii_m[row]
        for other in np.flatnonzero(is_near & (np.arange(len(objects)) != row)):
            points = move_points(np.linalg.solve(poses[other], poses[row]), centres)
            in_box = (np.abs(points) < 0.5).all(1)
            is_inside[in_box] |= grids[other][*((points[in_box] + 0.5) * grids[other].shape).astype(int).T]
        shares[row] = is_inside.mean()
    return shares
