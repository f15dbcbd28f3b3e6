"""PLY and STL, through trimesh."""

from io import BytesIO

import numpy as np
import trimesh
from PIL import Image
from trimesh.resolvers import Resolver

from data_tools.meshes import Material
from data_tools.sources.mesh_files.contents import Contents, plain_material
from data_tools.sources.mesh_files.neighbours import Neighbours
from data_tools.sources.triangles import indexed_mesh


def read_ply(data: bytes, neighbours: Neighbours) -> Contents:
    return _read(data, "ply", _Texture(neighbours))


def read_stl(data: bytes, neighbours: Neighbours) -> Contents:
    return _read(data, "stl", _Texture(neighbours))


def _read(data: bytes, file_type: str, resolver: _Texture) -> Contents:
    scene, parts = trimesh.load_scene(BytesIO(data), file_type=file_type, resolver=resolver, process=False), []
    for part in (part for part in scene.geometry.values() if isinstance(part, trimesh.Trimesh) and len(part.faces)):
        visual, uv = part.visual, getattr(part.visual, "uv", None)
        if resolver.texture is not None and uv is not None:
            material = Material(texture=resolver.texture)
        elif isinstance(visual, trimesh.visual.ColorVisuals) and visual.defined:
            material = plain_material((visual.face_colors if visual.kind == "face" else visual.vertex_colors) / 255)
        else:
            material = plain_material(None)
        parts.append(indexed_mesh(part.vertices, part.faces, material, None if uv is None else uv[:, :2]))
    return Contents(parts)


class _Texture(Resolver):
    """Reads the one that a PLY's header names, and gives trimesh a stand-in."""

    def __init__(self, neighbours: Neighbours) -> None:
        self._neighbours = neighbours
        self.texture: np.ndarray | None = None

    def get(self, key: str) -> bytes:
        self.texture = self._neighbours.texture_at(key)
        Image.new("RGB", (1, 1)).save(encoded := BytesIO(), "BMP")
        return encoded.getvalue()

    def keys(self) -> list[str]:
        return []

    def namespaced(self, namespace: str) -> _Texture:
        return self

    def write(self, name: str, data: object) -> None:
        raise PermissionError("datasets are read-only")
