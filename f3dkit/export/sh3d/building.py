"""A home's walls and its room. The plan's (x, y) is the home frame's (x, z), so y runs down the screen."""

from collections.abc import Mapping
from xml.etree.ElementTree import Element

import cv2
import numpy as np
import shapely

from data_tools.frames import axis_rotation, move_points, transform
from f3dkit.export.materials import PbrMaterial
from f3dkit.export.part import Part
from f3dkit.export.sh3d.archive import CM_PER_M, Archive
from f3dkit.export.shell import PLAN_AXES, Shell, Wall
from f3dkit.export.text import element
from f3dkit.export.texturing import without_plain_texture
from f3dkit.scene import Room

_THICKNESS_M = 0.1  # no photo shows it
_LEAST_MITRE_COSINE = -0.95  # between two walls' normals; a sharper corner's point would lie far away


def T_home_world(shell: Shell | None) -> np.ndarray:
    """The least turn that squares the longest wall with the plan's grid. The floor then starts at the origin."""
    if shell is None:
        return np.eye(4)
    heading = np.arctan2(shell.axes[0, 1], shell.axes[0, 0])
    turn = axis_rotation("y", np.pi / 4 - (heading + np.pi / 4) % (np.pi / 2))
    return transform(turn, -(_floor_corners(shell) @ turn.T).min(0))


def add_walls(
    home: Element, archive: Archive, walls: list[Wall], room: Room, surfaces: Mapping[str, Part], pose: np.ndarray
) -> None:
    """They are joined, and stand outside the outline. It runs clockwise, so the room is on their right side."""
    for index, wall in enumerate(walls):
        before = (index - 1) % len(walls) if room.closed or index else None
        after = (index + 1) % len(walls) if room.closed or index + 1 < len(walls) else None
        start, end = (
            CM_PER_M * move_points(pose, _centre_line_at(wall, along_m, wall if other is None else walls[other]))
            for along_m, other in ((0, before), (wall.length_m, after))
        )
        own = element(
            home,
            "wall",
            id=f"wall-{index + 1}",
            wallAtStart=None if before is None else f"wall-{before + 1}",
            wallAtEnd=None if after is None else f"wall-{after + 1}",
            xStart=start[0],
            yStart=start[2],
            xEnd=end[0],
            yEnd=end[2],
            height=CM_PER_M * room.height,
            thickness=CM_PER_M * _THICKNESS_M,
            pattern="hatchUp",
        )
        if part := surfaces.get(f"room-wall-{index + 1}"):  # a door may take up a whole wall
            material = without_plain_texture(part.materials[0])
            _paint(own, "rightSide", archive, material, material.texture, (wall.length_m, room.height))


def add_room(
    home: Element,
    archive: Archive,
    shell: Shell,
    room: Room,
    surfaces: Mapping[str, Part],
    pose: np.ndarray,
    name: str,
) -> None:
    """An open room's floor is closed off behind the camera, so its area means nothing and is not shown."""
    own = element(home, "room", name=name, areaVisible=room.closed, ceilingFlat=True)
    corners = move_points(pose, _floor_corners(shell))[:, ::2]
    size_m = corners.max(0)
    if floor := surfaces.get("room-floor"):
        material = without_plain_texture(floor.materials[0])
        texture = None if material.texture is None else _from_above(floor, material.texture, pose, size_m)
        _paint(own, "floor", archive, material, texture, size_m)
    if ceiling := surfaces.get("room-ceiling"):
        _paint(own, "ceiling", archive, ceiling.materials[0], None, size_m)
    for x, y in CM_PER_M * corners:
        element(own, "point", x=x, y=y)


def _floor_corners(shell: Shell) -> np.ndarray:
    """(N, 3) in the world. A room is one polygon, so of an outline that crosses itself the largest loop is taken."""
    largest = max(shapely.get_parts(shell.ceiling), key=lambda part: part.area, default=shapely.box(0, 0, 1, 1))
    return shapely.get_coordinates(largest.exterior)[:-1] @ PLAN_AXES


def _centre_line_at(wall: Wall, along_m: float, neighbour: Wall) -> np.ndarray:
    """In the world: the point behind a corner that is half a thickness from both walls' faces."""
    inward, other = wall.T_world_wall[:3, 2], neighbour.T_world_wall[:3, 2]
    mitre = (inward + other) / (1 + max(inward @ other, _LEAST_MITRE_COSINE))
    return move_points(wall.T_world_wall, np.array([along_m, 0, 0])) - mitre * _THICKNESS_M / 2


def _paint(
    surface: Element,
    side: str,
    archive: Archive,
    material: PbrMaterial,
    texture: np.ndarray | None,
    size_m: tuple[float, float] | np.ndarray,
) -> None:
    """A texture is one tile as large as the surface."""
    if texture is None:
        surface.set(f"{side}Color", "FF" + np.rint(255 * material.colour).astype(np.uint8).tobytes().hex().upper())
        return
    width, height = CM_PER_M * np.array(size_m)
    image = archive.add_image(texture)
    element(surface, "texture", attribute=f"{side}Texture", name=material.name, width=width, height=height, image=image)


def _from_above(floor: Part, texture: np.ndarray, pose: np.ndarray, size_m: np.ndarray) -> np.ndarray:
    """The floor's texture as the plan shows it, from the origin to `size_m`."""
    points_m = move_points(pose @ floor.T_world_part, floor.mesh.vertices)[:, ::2]
    shape = np.rint(size_m / size_m.max() * max(texture.shape)).astype(int).clip(min=1)
    texels = (floor.mesh.uv * (1, -1) + (0, 1)) * texture.shape[1::-1] - 0.5
    pixels = points_m / size_m * shape - 0.5
    affine = np.linalg.lstsq(np.c_[texels, np.ones(len(texels))], pixels)[0].T
    return cv2.warpAffine(texture, affine, shape.tolist(), borderMode=cv2.BORDER_REPLICATE)
