"""Which of a scene's surfaces each pixel of its photo shows."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from data_tools.frames import Camera
from data_tools.meshes import Mesh, join
from data_tools.raycast import RayCaster

MISFIT_PX = 2  # of a `Visibility`: a shape is often this far off, so nearer its outline the photo may show another


@dataclass(frozen=True, eq=False)
class Visibility:
    """Maps of the camera's size. Where a ray meets nothing, the indices are −1 and the rest is zero."""

    camera: Camera
    mesh: np.ndarray  # (H, W) which of the meshes
    material: np.ndarray  # (H, W) among all the meshes' materials, in order
    depth_m: np.ndarray  # (H, W)
    normal: np.ndarray  # (H, W, 3) in the camera frame
    first_material: np.ndarray  # (meshes + 1,) where each mesh's materials start

    @classmethod
    def of(cls, meshes: Sequence[Mesh], camera: Camera) -> Visibility:
        """The meshes are in the camera frame."""
        shape, counts = (camera.height, camera.width), [len(mesh.materials) for mesh in meshes]
        whole = join(meshes)
        hits = RayCaster(whole).first_hits(np.zeros(3), camera.rays().reshape(-1, 3))
        # A miss has the index −1, and so takes the row that is added to each table.
        material = np.append(whole.face_material, -1)[hits.face].reshape(shape)
        mesh = np.append(np.repeat(np.arange(len(meshes)), counts), -1)[material]
        normals = np.vstack([unit(area_normals(whole.vertices, whole.faces)), np.zeros(3, np.float32)])
        normal = normals.take(hits.face.reshape(shape), axis=0)
        return cls(camera, mesh, material, hits.distance.reshape(shape), normal, np.cumsum([0, *counts]))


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
