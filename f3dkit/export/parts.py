"""A scene as named meshes, with their materials and their poses in the world frame."""

from dataclasses import replace

import numpy as np

from f3dkit.export.evidence import gather_evidence
from f3dkit.export.object_parts import object_parts
from f3dkit.export.panels import room_panels
from f3dkit.export.part import Part
from f3dkit.export.room_parts import layout_mesh, layout_part, panel_mesh, panel_parts
from f3dkit.export.shell import is_one_photo, room_shell
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Scene
from f3dkit.scene.view_fields import is_scenes_own


def scene_parts(scene: Scene, pixels: np.ndarray | None = None) -> list[Part]:
    """The objects, then the floor, the walls and the ceiling, or else one photo's layout depth as one surface.

    `pixels` are the photo's or the panorama's, at any size, or a scan's first view's if that has none. Without them or
    the scene's own, each surface has its usual colour.
    """
    views = scene.viewpoints(scene.pixels if pixels is None else pixels)
    if scene.views and views[0].pixels is None and is_scenes_own(views[0]):
        views = (replace(views[0], pixels=pixels), *views[1:])
    if shell := room_shell(scene):
        panels, T_scene_world = room_panels(shell), np.linalg.inv(T_world_camera(scene))
        evidence = gather_evidence(scene, views, [panel_mesh(panel).moved(T_scene_world) for panel in panels])
        return object_parts(scene, evidence) + panel_parts(scene, evidence, panels)
    if scene.layout_depth_m.size and is_one_photo(scene):
        evidence = gather_evidence(scene, views, [mesh := layout_mesh(scene)])
        return [*object_parts(scene, evidence), layout_part(scene, evidence, mesh)]
    return object_parts(scene, gather_evidence(scene, views, []))
