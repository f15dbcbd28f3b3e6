"""A house assembled into one mesh, and the geometry maps that a camera sees of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np
from numba import njit

from data_tools.frames import Camera
from data_tools.houses import INFILL, House
from data_tools.meshes import Mesh, join
from data_tools.raycast import Hits, RayCaster
from data_tools.render.visibility import viewer
from data_tools.settings import Renderer
from data_tools.views import Maps


class Stage:
    def __init__(self, house: House, mesh_of: Callable[[str], Mesh], renderer: Renderer = "rays") -> None:
        self.house = house
        placements = house.info.placements
        self.models = [_repainted(mesh_of(p.model_id), p.repainted, house.shell) for p in placements]
        placed = (m.moved(p.T_world_model()) for m, p in zip(self.models, placements, strict=True))
        parts = [_without_infill(house.shell), *placed]
        self.mesh = join(parts)
        self._face_normals, self.vertex_normals = _normals(self.mesh.vertices, self.mesh.faces)
        counts = [len(part.faces) for part in parts]
        # It has one extra zero, which a miss (face -1) selects.
        self.face_instance = np.r_[np.repeat(np.arange(len(parts)), counts), 0].astype(np.uint16)
        self.viewer = viewer(self.mesh, renderer)
        self._shell_viewer = viewer(house.shell, renderer) if len(house.shell.faces) else None

    @cached_property
    def caster(self) -> RayCaster:
        """Casts shadows and tries out cameras, under either renderer."""
        return RayCaster(self.mesh)

    def maps(self, camera: Camera, T_world_camera: np.ndarray, hits: Hits) -> Maps:
        shape, mesh = (camera.height, camera.width), self.mesh
        layout = (
            self._shell_viewer.rasterise(camera, T_world_camera).distance if self._shell_viewer else 0 * hits.distance
        )
        normal = _facing_normals(hits.face, self._face_normals, mesh.vertices, mesh.faces, T_world_camera)
        return Maps(
            depth_m=hits.distance.reshape(shape),
            normal=normal.reshape(*shape, 3),
            instance=self.face_instance.take(hits.face).reshape(shape),
            layout_depth_m=layout.reshape(shape),
        )


def _without_infill(shell: Mesh) -> Mesh:
    kept = np.array([material.name != INFILL for material in shell.materials], bool)[shell.face_material]
    return replace(shell, faces=shell.faces[kept], face_material=shell.face_material[kept])


def _repainted(mesh: Mesh, choices: dict[int, int], shell: Mesh) -> Mesh:
    materials = (shell.materials[choices[i]] if i in choices else own for i, own in enumerate(mesh.materials))
    return replace(mesh, materials=tuple(materials))


@njit(cache=True, nogil=True)
def _normals(vertices: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unit face normals, and area-weighted sums of them at the vertices."""
    of_faces, of_vertices = np.zeros((len(faces), 3), np.float32), np.zeros_like(vertices)
    for f in range(len(faces)):
        a, b, c = faces[f, 0], faces[f, 1], faces[f, 2]
        for axis in range(3):
            u, v = (axis + 1) % 3, (axis + 2) % 3
            area = (vertices[b, u] - vertices[a, u]) * (vertices[c, v] - vertices[a, v])
            area -= (vertices[b, v] - vertices[a, v]) * (vertices[c, u] - vertices[a, u])
            of_faces[f, axis] = area
            for corner in (a, b, c):
                of_vertices[corner, axis] += area
        length = np.sqrt(of_faces[f, 0] ** 2 + of_faces[f, 1] ** 2 + of_faces[f, 2] ** 2) + 1e-30
        for axis in range(3):
            of_faces[f, axis] /= length
    return of_faces, of_vertices


@njit(cache=True, nogil=True)
def _facing_normals(
    shown: np.ndarray, normals: np.ndarray, vertices: np.ndarray, faces: np.ndarray, T_world_camera: np.ndarray
) -> np.ndarray:
    """The normal of each face shown, on the camera's side of it and in the camera's frame. A miss gets zeros."""
    facing, pose = np.empty((len(shown), 3), np.float32), T_world_camera
    face, x, y, z = -1, 0.0, 0.0, 0.0
    for i in range(len(shown)):
        if shown[i] != face:  # neighbours mostly show the same one
            face, x, y, z, side = shown[i], 0.0, 0.0, 0.0, 0.0
            for axis in range(3 if face >= 0 else 0):
                part = normals[face, axis]
                x, y, z = x + part * pose[axis, 0], y + part * pose[axis, 1], z + part * pose[axis, 2]
                side += part * (pose[axis, 3] - vertices[faces[face, 0], axis])
            if side < 0:
                x, y, z = -x, -y, -z
        facing[i, 0], facing[i, 1], facing[i, 2] = x, y, z
    return facing
