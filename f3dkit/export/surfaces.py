"""Meshes of a scene's objects and of its room."""

import numpy as np
from skimage.measure import marching_cubes

from data_tools.meshes import Material, Mesh
from f3dkit.scene import OCCUPIED, Scene, SceneObjects


def object_mesh(objects: SceneObjects, index: int) -> Mesh:
    """A closed surface in the object's frame, in metres. A grid with no filled cell is drawn as its box."""
    grid = objects.voxels[index].astype(np.float32)
    if grid.max() <= OCCUPIED:
        grid = np.ones_like(grid)
    vertices, faces, _, _ = marching_cubes(np.pad(grid, 1), OCCUPIED, gradient_direction="ascent")
    unit = ((vertices - 0.5) / grid.shape - 0.5).clip(-0.5, 0.5)
    return Mesh.of(unit * objects.voxel_extent_m[index], faces, Material())


def layout_mesh(scene: Scene) -> Mesh:
    """The empty room in the camera frame, with one vertex per depth pixel, facing the camera."""
    height, width = scene.layout_depth_m.shape
    points = scene.camera.resized(width, height).rays() * scene.layout_depth_m[..., None]
    corner = np.arange(height * width).reshape(height, width)[:-1, :-1].reshape(-1, 1)
    faces = np.r_[corner + np.array([0, width, 1]), corner + np.array([1, width, width + 1])]
    return Mesh.of(points.reshape(-1, 3), faces, Material())
