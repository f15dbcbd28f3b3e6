"""A scene as named meshes, with their materials and their poses in the world frame."""

import numpy as np

from f3dkit.export.evidence import Evidence
from f3dkit.export.object_parts import object_parts
from f3dkit.export.panels import room_panels
from f3dkit.export.part import Part
from f3dkit.export.room_parts import layout_mesh, layout_part, panel_mesh, panel_parts
from f3dkit.export.shell import room_shell
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Scene


def scene_parts(scene: Scene, pixels: np.ndarray | None = None) -> list[Part]:
    """The objects, then the floor, the walls and the ceiling, or else the layout depth as one surface.

    `pixels` are the photo's, at any size. Without them or the scene's own, each surface has its usual colour.
    """
    pixels = scene.pixels if pixels is None else pixels
    if shell := room_shell(scene):
        panels, T_camera_world = room_panels(shell), np.linalg.inv(T_world_camera(scene))
        evidence = Evidence(scene, pixels, [panel_mesh(panel).moved(T_camera_world) for panel in panels])
        return object_parts(evidence) + panel_parts(evidence, panels)
    if scene.layout_depth_m.size:
        evidence = Evidence(scene, pixels, [mesh := layout_mesh(scene)])
        return [*object_parts(evidence), layout_part(evidence, mesh)]
    return object_parts(Evidence(scene, pixels, [])) if len(scene.objects) else []
