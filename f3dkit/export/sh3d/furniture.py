"""A home's pieces: each object with a model of its own, and the doors and windows that cut its walls."""

from typing import cast
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from data_tools.frames import axis_rotation, move_points, transform
from data_tools.synth.designs import Design
from f3dkit.export.obj import obj_with_materials
from f3dkit.export.part import Part
from f3dkit.export.sh3d.archive import CM_PER_M, Archive
from f3dkit.export.sh3d.icons import icons
from f3dkit.export.shell import Wall
from f3dkit.export.text import ascii_word, element
from f3dkit.export.texturing import textured_primitives
from f3dkit.scene import Scene

_LEVEL_RADIANS = 1e-4  # a piece that leans less is upright
_WHOLE_FRONT = "M0,0 v1 h1 v-1 z"  # the hole that a door or window cuts, as an SVG path in the unit square


def add_pieces(
    home: Element, archive: Archive, scene: Scene, parts: list[Part], walls: list[Wall], pose: np.ndarray
) -> None:
    objects, files = scene.objects, {}
    wall_of = {index: wall for wall in walls for index in wall.openings}
    for part, primitives in zip(parts, textured_primitives(parts), strict=True):
        index = cast(int, part.index)
        if (look := (part.mesh, part.materials)) not in files:  # matching objects share them
            model = archive.add_model(obj_with_materials({ascii_word(part.name): primitives}))
            icon, plan_icon = map(archive.add_image, icons(part))
            files[look] = {"model": model, "icon": icon, "planIcon": plan_icon}
        design, library_model = objects.design[index], objects.library_model[index]
        piece = element(
            home,
            "doorOrWindow" if index in wall_of else "pieceOfFurniture",
            name=part.name,
            description=library_model.name if library_model else design and design.kind,
            creator=library_model.credit if library_model else "f3dkit",
            backFaceShown=any(own.double_sided for own in part.materials),
            **files[look],
            **_placing(part, objects.size_m[index], pose, may_lean=index not in wall_of),
        )
        if index in wall_of:
            piece.attrib |= {"wallCutOutOnBothSides": "true", "boundToWall": "false", "cutOutShape": _WHOLE_FRONT}
            if objects.category[index] == "door":
                _add_swings(piece, design, faces_room=part.T_world_part[:3, 2] @ wall_of[index].T_world_wall[:3, 2] > 0)


def _placing(part: Part, size_m: np.ndarray, pose: np.ndarray, may_lean: bool) -> dict[str, float]:
    """A piece is pitched, rolled and then turned, each clockwise. The upright box round it is what is placed."""
    T_home_object = pose @ part.T_world_part
    angle, roll, pitch = -Rotation.from_matrix(T_home_object[:3, :3]).as_euler("YZX", suppress_warnings=True)
    fields = dict(zip(("width", "height", "depth"), CM_PER_M * size_m, strict=True))
    low, high = -size_m / 2, size_m / 2
    if may_lean and max(abs(roll), abs(pitch)) > _LEVEL_RADIANS:
        tilted = (
            part.mesh.in_unit_box()[0].vertices * size_m @ (axis_rotation("z", -roll) @ axis_rotation("x", -pitch)).T
        )
        low, high = tilted.min(0), tilted.max(0)
        fields |= dict(zip(("widthInPlan", "heightInPlan", "depthInPlan"), CM_PER_M * (high - low), strict=True))
        fields |= {"pitch": pitch % (2 * np.pi), "roll": roll % (2 * np.pi)}
    base = np.array([(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2])
    x, elevation, y = CM_PER_M * move_points(transform(axis_rotation("y", -angle), T_home_object[:3, 3]), base)
    return {"x": x, "y": y, "elevation": round(elevation, 3), "angle": angle % (2 * np.pi)} | fields


def _add_swings(door: Element, design: Design | None, faces_room: bool) -> None:
    """Into the room, from the side opposite the handle. Places are shares of the door's width and depth."""
    kind, handle = (design.kind, design.attributes.get("side")) if design else ("", None)
    hinges = {"double": (0, 1), "sliding": (), "bifold": (), "doorway": ()}.get(kind, (int(handle == "left"),))
    for hinge in hinges:
        shut, quarter_turn = np.pi * hinge, np.pi / 2 * (1 if hinge == faces_room else -1)
        place = {"xAxis": hinge, "yAxis": int(faces_room), "width": 1 / len(hinges)}
        element(door, "sash", **place, startAngle=shut, endAngle=shut + quarter_turn)
