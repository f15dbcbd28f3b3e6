"""Finding the visible surface, with Embree."""

from dataclasses import dataclass

import numpy as np
from embreex.mesh_construction import TriangleMesh
from embreex.rtcore_scene import EmbreeScene

from data_tools.meshes import Mesh


@dataclass(frozen=True, eq=False)
class Hits:
    face: np.ndarray  # (N,) -1 for a miss
    distance: np.ndarray  # (N,) in lengths of the ray's direction; 0 for a miss
    barycentric: np.ndarray  # (N, 2) weights of the face's second and third corners


class RayCaster:
    """Origins broadcast against (N, 3) directions, which need not be unit."""

    def __init__(self, mesh: Mesh) -> None:
        self._scene = EmbreeScene()
        TriangleMesh(self._scene, np.ascontiguousarray(mesh.vertices), np.ascontiguousarray(mesh.faces, np.int32))

    def first_hits(self, origins: np.ndarray, directions: np.ndarray) -> Hits:
        found = self._scene.run(*_rays(origins, directions), output=1)
        hit = found["geomID"] >= 0
        barycentric = np.stack([found["u"], found["v"]], axis=1)
        return Hits(np.where(hit, found["primID"], -1), np.where(hit, found["tfar"], 0), barycentric)

    def blocked(self, origins: np.ndarray, directions: np.ndarray) -> np.ndarray:
        """(N,) whether anything lies between each origin and origin + direction."""
        origins, directions = _rays(origins, directions)
        return self._scene.run(origins, directions, dists=np.ones(len(origins), np.float32), query="OCCLUDED") >= 0


def _rays(origins: np.ndarray, directions: np.ndarray) -> list[np.ndarray]:
    return [np.array(part, np.float32, order="C") for part in np.broadcast_arrays(origins, directions)]
