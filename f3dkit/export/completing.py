"""The arrays of a scene that came without its NPZ, made again from its JSON."""

from dataclasses import replace

import numpy as np

from data_tools.voxels import GRID_SIDE
from f3dkit.scene import Scene
from f3dkit.scene.shell import with_layout_of_planes


def with_voxels(scene: Scene) -> Scene:
    """Those of each object's model, or else its filled box."""
    if (objects := scene.objects).has_voxels:
        return scene
    boxes = np.ones((len(objects), *[GRID_SIDE] * 3), np.float16)
    return replace(scene, objects=replace(objects, voxels=boxes, voxel_extent_m=objects.size_m).with_voxels_of_meshes())


def with_layout_depth(scene: Scene) -> Scene:
    """That of its floor, its ceiling and its walls. A scene with no planes stays without."""
    return with_layout_of_planes(scene) if not scene.layout_depth_m.size and scene.room and scene.up else scene
