"""A scene as a Sweet Home 3D home: a zip of Home.xml, and of the models and pictures that it names."""

from xml.etree.ElementTree import Element

import numpy as np

from f3dkit.export.cameras import PlacedCamera, placed_cameras
from f3dkit.export.part import Part
from f3dkit.export.sh3d.archive import CM_PER_M, Archive
from f3dkit.export.sh3d.building import T_home_world, add_room, add_walls
from f3dkit.export.sh3d.furniture import add_pieces
from f3dkit.export.shell import room_shell
from f3dkit.export.text import element
from f3dkit.scene import Scene

_VERSION = 6000  # of Sweet Home 3D; those before it warn that the home is newer
_USUAL_WALL_HEIGHT_M = 2.5


def sh3d_bytes(scene: Scene, parts: list[Part], title: str) -> bytes:
    shell, archive = room_shell(scene), Archive()
    pose, room = T_home_world(shell), scene.room
    # The shell's further walls only close off the view.
    walls = shell.walls[: max(0, len(room.outline) - (not room.closed))] if shell and room else []
    height_cm = CM_PER_M * (shell.height_m if shell else _USUAL_WALL_HEIGHT_M)
    home = element(None, "home", version=_VERSION, camera="observerCamera", wallHeight=height_cm)
    element(home, "property", name="f3dkit.T_home_world", value=pose)
    element(home, "compass", x=-100, y=50, diameter=100, visible=False)  # a photo doesn't tell where north is
    cameras = placed_cameras(scene)
    _add_camera(home, "observerCamera", cameras[0], pose)
    for camera in cameras:
        _add_camera(home, "storedCamera", camera, pose)
    add_pieces(home, archive, scene, [part for part in parts if part.index is not None], walls, pose)
    if shell and room:
        surfaces = {part.name: part for part in parts if part.index is None}
        add_walls(home, archive, walls, room, surfaces, pose)
        add_room(home, archive, shell, room, surfaces, pose, title)
    return archive.to_bytes(home)


def _add_camera(home: Element, role: str, camera: PlacedCamera, pose: np.ndarray) -> None:
    """It has no roll. At a yaw of 0 it looks down the plan, and a positive pitch looks at the floor."""
    pose = pose @ camera.T_world_centred
    (x, height, y), right, ahead = CM_PER_M * pose[:3, 3], pose[:3, 0], pose[:3, 2]
    element(
        home,
        "observerCamera",
        attribute=role,
        name=camera.file or camera.name if role == "storedCamera" else None,
        x=x,
        y=y,
        z=height,
        yaw=np.arctan2(-right[2], -right[0]),  # `ahead` has no heading when it is vertical
        pitch=-np.arcsin(ahead[1].clip(-1, 1)),
        fieldOfView=2 * np.arctan(camera.intrinsics.width / 2 / camera.intrinsics.fx),
    )
