"""The arrays of a scene that came without its NPZ, made again from its JSON."""

from dataclasses import replace

import numpy as np

from data_tools.meshes import join
from data_tools.raycast import RayCaster
from data_tools.voxels import GRID_SIDE
from f3dkit.export.panels import room_panels
from f3dkit.export.room_parts import panel_mesh
from f3dkit.export.shell import room_shell
from f3dkit.export.world import T_world_camera
from f3dkit.scene import MAX_LAYOUT_DEPTH_M, Scene
from f3dkit.scene.panorama import rays_through

_DEPTH_SIDE = 512  # pixels


def with_voxels(scene: Scene) -> Scene:
    """Those of each object's model, or else its filled box."""
    if (objects := scene.objects).has_voxels:
        return scene
    boxes = np.ones((len(objects), *[GRID_SIDE] * 3), np.float16)
    return replace(scene, objects=replace(objects, voxels=boxes, voxel_extent_m=objects.size_m).with_voxels_of_meshes())


def with_layout_depth(scene: Scene) -> Scene:
    """That of its floor, its ceiling and its walls. A scene with no planes stays without."""
    if scene.layout_depth_m.size or (shell := room_shell(scene)) is None:
        return scene
    whole = replace(shell, walls=[replace(wall, openings={}) for wall in shell.walls])
    room = join(list(map(panel_mesh, room_panels(whole)))).moved(np.linalg.inv(T_world_camera(scene)))
    camera = scene.camera.fitted(_DEPTH_SIDE)
    rays = camera.rays()
    if scene.projection == "equirectangular":
        rays = rays_through(camera, camera.project(rays))
    hits = RayCaster(room).first_hits(np.zeros(3), rays.reshape(-1, 3))
    depth_m = np.where(hits.face >= 0, hits.distance, np.inf).clip(max=MAX_LAYOUT_DEPTH_M)
    return replace(scene, layout_depth_m=depth_m.reshape(rays.shape[:2]))
