"""A house assembled into one mesh, and the geometry maps that a camera sees of it."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numba import njit

from data_tools.frames import Camera
from data_tools.houses import House
from data_tools.meshes import Mesh, join
from data_tools.render.raycast import Hits
from data_tools.render.visibility import RayViewer, viewer
from data_tools.settings import Renderer
from data_tools.views import Maps


class Stage:
    def __init__(self, house: House, mesh_of: Callable[[str], Mesh], renderer: Renderer = "rays") -> None:
        self.house = house
        placements = house.info.placements
        self.models = [_repainted(mesh_of(p.model_id), p.repainted, house.shell) for p in placements]
        parts = [house.shell, *(m.moved(p.T_world_model()) for m, p in zip(self.models, placements, strict=True))]
        self.mesh = join(parts)
        face_normals, self.vertex_normals = _normals(self.mesh.vertices, self.mesh.faces)
        # Each has one extra row of zeros, which a miss (face -1) selects.
        self._face_normals = np.r_[face_normals, np.zeros((1, 3), np.float32)]
        counts = [len(part.faces) for part in parts]
        self.face_instance = np.r_[np.repeat(np.arange(len(parts)), counts), 0].astype(np.uint16)
        self.caster = RayViewer(self.mesh)  # casts shadows and tries out cameras, under either renderer
        self.viewer = self.caster if renderer == "rays" else viewer(self.mesh, renderer)
        self._shell_viewer = viewer(house.shell, renderer) if len(house.shell.faces) else None

    def maps(self, camera: Camera, T_world_camera: np.ndarray, hits: Hits) -> Maps:
        shape = (camera.height, camera.width)
        _, directions = camera.world_rays(T_world_camera)
        layout = self._shell_viewer.look(camera, T_world_camera).distance if self._shell_viewer else 0 * hits.distance
        normal = self._face_normals.take(hits.face, axis=0)
        normal *= np.where(np.einsum("ij,ij->i", normal, directions) > 0, np.float32(-1), np.float32(1))[:, None]
        return Maps(
            depth_m=hits.distance.reshape(shape),
            normal=(normal @ T_world_camera[:3, :3].astype(np.float32)).reshape(*shape, 3),
            instance=self.face_instance[hits.face].reshape(shape),
            layout_depth_m=layout.reshape(shape),
        )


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
