"""A house assembled into one mesh, and the geometry maps that a camera sees of it."""

from collections.abc import Callable

import numpy as np
from numba import njit

from data_tools.frames import Camera
from data_tools.houses import House
from data_tools.meshes import Mesh, join
from data_tools.render.raycast import Hits, RayCaster
from data_tools.views import Maps


class Stage:
    def __init__(self, house: House, mesh_of: Callable[[str], Mesh]) -> None:
        self.house = house
        placements = house.info.placements
        self.models = [mesh_of(placement.model_id) for placement in placements]
        parts = [house.shell, *(m.moved(p.T_world_model()) for m, p in zip(self.models, placements, strict=True))]
        self.mesh = join(parts)
        face_normals, self.vertex_normals = _normals(self.mesh.vertices, self.mesh.faces)
        # Each has one extra row of zeros, which a miss (face -1) selects.
        self._face_normals = np.r_[face_normals, np.zeros((1, 3), np.float32)]
        counts = [len(part.faces) for part in parts]
        self.face_instance = np.r_[np.repeat(np.arange(len(parts)), counts), 0].astype(np.uint16)
        self.caster, self._shell_caster = RayCaster(self.mesh), RayCaster(house.shell)

    def look(self, camera: Camera, T_world_camera: np.ndarray) -> Hits:
        """One hit per pixel, row by row. The distances are depths."""
        return self.caster.first_hits(*world_rays(camera, T_world_camera))

    def maps(self, camera: Camera, T_world_camera: np.ndarray, hits: Hits) -> Maps:
        shape = (camera.height, camera.width)
        origin, directions = world_rays(camera, T_world_camera)
        normal = self._face_normals.take(hits.face, axis=0)
        normal *= np.where(np.einsum("ij,ij->i", normal, directions) > 0, np.float32(-1), np.float32(1))[:, None]
        return Maps(
            depth_m=hits.distance.reshape(shape),
            normal=(normal @ T_world_camera[:3, :3].astype(np.float32)).reshape(*shape, 3),
            instance=self.face_instance[hits.face].reshape(shape),
            layout_depth_m=self._shell_caster.first_hits(origin, directions).distance.reshape(shape),
        )


def world_rays(camera: Camera, T_world_camera: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The camera's position, and (H·W, 3) directions that advance one metre of depth each."""
    pose = T_world_camera.astype(np.float32)
    return pose[:3, 3], camera.rays().reshape(-1, 3) @ pose[:3, :3].T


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
