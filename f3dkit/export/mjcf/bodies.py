"""A scene's parts as rigid bodies, in MuJoCo's frames: z is up, and an object's front is its −y."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from data_tools.frames import axis_rotation, move_points, transform
from data_tools.meshes import Mesh
from f3dkit.export.materials import base_finish
from f3dkit.export.mjcf.convex import box_corners, pieces_of_parts, pieces_of_whole
from f3dkit.export.mjcf.masses import Inertial, inertial_of, is_movable
from f3dkit.export.part import Part
from f3dkit.export.shell import Shell, Wall, room_shell
from f3dkit.scene import Scene

T_ZUP_YUP = transform(axis_rotation("x", np.pi / 2).round(), np.zeros(3))

_SHELL_THICKNESS_M = 0.1
_FOOTING_M = 0.2  # of a wall below the floor, so that nothing is squeezed under it
_SOFT_CLASSES = ("curtain", "rug")  # they are seen, but stop nothing
_SOFT_FINISHES = ("leaf", "foliage")


@dataclass(eq=False)
class Body:
    part: Part
    T_world_body: np.ndarray
    pieces: list[np.ndarray]  # what collides: each is (N, 3) in the body's frame, and stands for their convex hull
    inertial: Inertial | None = None  # of a free body
    is_design: bool = False  # any other mesh may have legs of unequal lengths, or too few

    @property
    def is_free(self) -> bool:
        return self.inertial is not None

    @property
    def is_room(self) -> bool:
        return self.part.index is None

    @property
    def T_body_part(self) -> np.ndarray:
        return np.linalg.inv(self.T_world_body) @ T_ZUP_YUP @ self.part.T_world_part

    def pieces_in_world(self) -> list[np.ndarray]:
        return [move_points(self.T_world_body, piece) for piece in self.pieces]


def scene_bodies(scene: Scene, parts: list[Part]) -> list[Body]:
    """One for each part. The floor has no pieces, since a plane collides for it."""
    pieces: dict[Mesh, list[np.ndarray]] = {}  # matching objects share them
    bodies, objects, shell = [], scene.objects, room_shell(scene)
    for part in parts:
        if (index := part.index) is None:
            bodies.append(_room_body(part, shell))
            continue
        mesh, is_design = (
            _solid(part.mesh).moved(T_ZUP_YUP),
            bool(objects.design[index]) and not objects.library_model[index],
        )
        if objects.category[index] in _SOFT_CLASSES:
            pieces[part.mesh] = []
        elif part.mesh not in pieces:
            pieces[part.mesh] = pieces_of_parts(mesh) if is_design else pieces_of_whole(mesh)
        inertial = inertial_of(str(objects.category[index]), mesh) if is_movable(objects, index) else None
        bodies.append(Body(part, _z_up(part.T_world_part), list(pieces[part.mesh]), inertial, is_design))
    return bodies


def _z_up(T_world_own: np.ndarray) -> np.ndarray:
    return T_ZUP_YUP @ T_world_own @ T_ZUP_YUP.T


def _solid(mesh: Mesh) -> Mesh:
    """Without its leaves."""
    is_solid = np.array([base_finish(own.finish or "") not in _SOFT_FINISHES for own in mesh.materials])
    kept = is_solid[mesh.face_material]
    return replace(mesh, faces=mesh.faces[kept], face_material=mesh.face_material[kept]) if kept.any() else mesh


def _room_body(part: Part, shell: Shell | None) -> Body:
    if shell and part.name.startswith("room-wall-"):
        wall = shell.walls[int(part.name.removeprefix("room-wall-")) - 1]
        return Body(part, _z_up(wall.T_world_wall), _wall_boxes(wall, shell.height_m))
    if shell and part.name == "room-ceiling":
        pose = _z_up(transform(axis_rotation("y", np.arctan2(*shell.axes[0, ::-1])), np.zeros(3)))
        points = move_points(np.linalg.inv(pose) @ T_ZUP_YUP, part.mesh.vertices)
        return Body(part, pose, [box_corners(points.min(0), points.max(0) + np.array([0, 0, _SHELL_THICKNESS_M]))])
    return Body(part, np.eye(4), [])


def _wall_boxes(wall: Wall, height_m: float) -> list[np.ndarray]:
    """Upright strips behind its face, which leave its openings clear. So deleting a door opens the doorway."""
    openings, boxes = np.reshape(list(wall.openings.values()), (-1, 2, 2)), []
    for left, right in pairwise(np.unique([0, wall.length_m, *openings[..., 0].ravel()])):
        bottom = -_FOOTING_M
        holes = openings[(openings[:, 0, 0] < right) & (openings[:, 1, 0] > left), :, 1]
        for low, high in [*sorted(holes.tolist()), (height_m, height_m)]:
            if low > max(bottom, 0):
                boxes.append(box_corners(np.array([left, 0, bottom]), np.array([right, _SHELL_THICKNESS_M, low])))
            bottom = max(bottom, high)
    return boxes
