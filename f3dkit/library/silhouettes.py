"""Which pixels of the photo show each object, going by its voxels and its 2D box."""

import numpy as np

from f3dkit.scene import OCCUPIED, Scene

_SIDE = 96  # cells along the photo's longer side
_STEPS = 20  # along a ray's way through a box


def silhouettes(scene: Scene) -> list[np.ndarray]:
    """For each object, at least one point (N, 2): x and y as shares of the photo's width and height."""
    camera, objects = scene.camera.fitted(_SIDE), scene.objects
    rays = camera.rays().reshape(-1, 3)
    places = camera.project(rays) / (camera.width, camera.height)
    boxes = objects.box_2d.reshape(-1, 2, 2) / (scene.camera.width, scene.camera.height)
    owner, nearest_m = np.full(len(rays), -1), np.full(len(rays), np.inf)
    for index, (low, high) in enumerate(boxes):
        cells = np.flatnonzero(((places > low) & (places < high)).all(1))
        T_grid_camera = np.linalg.inv(objects.T_camera_object(index))[:3] / objects.voxel_extent_m[index, :, None]
        depth_m = _first_hits(
            objects.voxels[index] > OCCUPIED, T_grid_camera[:, 3], rays[cells] @ T_grid_camera[:, :3].T
        )
        is_nearer = depth_m < nearest_m[cells]
        owner[cells[is_nearer]], nearest_m[cells[is_nearer]] = index, depth_m[is_nearer]
    shown = (places[owner == index] for index in range(len(objects)))
    return [own if len(own) else box.mean(0, keepdims=True).clip(0, 1) for own, box in zip(shown, boxes, strict=True)]


def _first_hits(grid: np.ndarray, origin: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """How many directions' lengths it is to a filled cell of a grid over [-0.5, 0.5]³; infinite for a miss."""
    crossings = (np.array([-0.5, 0.5])[:, None, None] - origin) / np.where(directions == 0, 1e-9, directions)
    enters, leaves = crossings.min(0).max(1).clip(min=0), crossings.max(0).min(1)
    along = enters[:, None] + (leaves - enters)[:, None] * (np.arange(_STEPS) + 0.5) / _STEPS
    x, y, z = (
        ((start + 0.5 + along * direction[:, None]) * side).clip(0, side - 1).astype(int)
        for start, direction, side in zip(origin, directions.T, grid.shape, strict=True)
    )
    return np.where(grid[x, y, z] & (leaves > enters)[:, None], along, np.inf).min(1)
