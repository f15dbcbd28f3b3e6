"""Which of a scene's surfaces each pixel of a view shows."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from data_tools.frames import Camera
from data_tools.meshes import Mesh, join
from data_tools.raycast import RayCaster

MISFIT_PX = 2  # of a `Visibility`: a shape is often this far off, so nearer its outline the photo may show another
_DOORWAY_M = 1.0  # a camera may stand this far outside the room
_PAST_M = 1e-3


@dataclass(frozen=True, eq=False)
class Visibility:
    """Maps of the camera's size. Where a ray meets nothing, the indices are −1 and the rest is zero."""

    camera: Camera
    T_scene_camera: np.ndarray
    rays: np.ndarray  # (H, W, 3) in the scene's frame; each advances one metre of depth
    mesh: np.ndarray  # (H, W) which of the meshes
    material: np.ndarray  # (H, W) among all the meshes' materials, in order
    depth_m: np.ndarray  # (H, W)
    normal: np.ndarray  # (H, W, 3) in the scene's frame
    first_material: np.ndarray  # (meshes + 1,) where each mesh's materials start

    @classmethod
    def of(cls, meshes: Sequence[Mesh], camera: Camera) -> Visibility:
        """The meshes are in the camera frame."""
        return Occluders(meshes).seen_by(camera, np.eye(4))

    def points(self) -> np.ndarray:
        """(H, W, 3) in the scene's frame."""
        return self.rays * self.depth_m[..., None] + self.T_scene_camera[:3, 3].astype(np.float32)


class Occluders:
    """Meshes in the scene's frame, ready to be looked at from anywhere."""

    def __init__(self, meshes: Sequence[Mesh], room_from: int | None = None) -> None:
        """The meshes from `room_from` on are one-sided: a camera just behind one sees through it."""
        whole, counts = join(meshes), [len(mesh.materials) for mesh in meshes]
        self.first_material, self._caster, self._room_from = np.cumsum([0, *counts]), RayCaster(whole), room_from
        # A miss has the index −1, and so takes the row that is added to each table.
        self._material = np.append(whole.face_material, -1)
        self._mesh = np.append(np.repeat(np.arange(len(meshes)), counts), -1)[self._material]
        self._normal = np.vstack([unit(area_normals(whole.vertices, whole.faces)), np.zeros(3, np.float32)])

    def seen_by(self, camera: Camera, T_scene_camera: np.ndarray) -> Visibility:
        eye, rays = camera.world_rays(T_scene_camera)
        hits = self._caster.first_hits(eye, rays)
        face, depth_m = hits.face, hits.distance
        if self._room_from is not None:
            behind = np.flatnonzero(self._is_rooms_back(face, rays) & (depth_m < _DOORWAY_M))
            if len(behind):
                further = self._caster.first_hits(eye + rays[behind] * (depth_m[behind, None] + _PAST_M), rays[behind])
                face[behind], depth_m[behind] = further.face, depth_m[behind] + _PAST_M + further.distance
            face = np.where(self._is_rooms_back(face, rays), -1, face)
            depth_m = depth_m * (face >= 0)
        face = face.reshape(camera.height, camera.width)
        return Visibility(
            camera,
            T_scene_camera,
            rays.reshape(*face.shape, 3),
            self._mesh[face],
            self._material[face],
            depth_m.reshape(face.shape),
            self._normal.take(face, axis=0),
            self.first_material,
        )

    def _is_rooms_back(self, face: np.ndarray, rays: np.ndarray) -> np.ndarray:
        return (self._mesh[face] >= self._room_from) & (
            np.einsum("ij,ij->i", self._normal.take(face, axis=0), rays) > 0
        )


def area_normals(vertices: np.ndarray, faces: np.ndarray) -> np.ndarray:
    """(F, 3), each as long as twice its face's area."""
    a, b, c = vertices.take(faces.T, axis=0)
    return np.cross(b - a, c - a)


def unit(vectors: np.ndarray) -> np.ndarray:
    """Zero stays zero."""
    return vectors / np.sqrt(np.einsum("...i,...i", vectors, vectors))[..., None].clip(min=1e-30)


def grown(mask: np.ndarray, pixels: int) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)).view(bool)


def eroded(mask: np.ndarray, pixels: int) -> np.ndarray:
    return ~grown(~mask, pixels)
