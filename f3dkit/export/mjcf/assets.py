"""The meshes, materials and textures that an MJCF file names."""

from dataclasses import replace
from xml.etree.ElementTree import Element

import cv2
import numpy as np

from data_tools.photos import shrunk
from f3dkit.export.materials import PbrMaterial
from f3dkit.export.obj import bare_obj_bytes
from f3dkit.export.part import Primitive
from f3dkit.export.text import ascii_word, element

_LEAST_VERTICES = 4  # that MuJoCo takes for a mesh
_MAX_TEXTURE_SIDE = 768  # MuJoCo reads no JPEG, and a PNG is slow to write
_MAX_SPECULAR = 0.5


class Assets:
    """Each method returns the name of what it adds, and adds nothing twice."""

    def __init__(self) -> None:
        self.element = element(None, "asset")
        self._files: dict[Element, tuple[str, bytes]] = {}
        self._names: dict[object, str] = {}

    def files_in(self, folder: str) -> dict[str, bytes]:
        """By their paths, at which the elements now point."""
        for asset, (name, _) in self._files.items():
            asset.set("file", f"{folder}/{name}")
        return {f"{folder}/{name}": data for name, data in self._files.values()}

    def add_mesh(self, primitive: Primitive, T_body_part: np.ndarray) -> str:
        if primitive not in self._names:
            name, own = self._name(primitive, primitive.material.name), primitive.moved(T_body_part)
            if len(own.vertices) < _LEAST_VERTICES:
                twice = np.tile(np.arange(len(own.vertices)), 2)
                own = replace(own, vertices=own.vertices[twice], normals=own.normals[twice], uv=own.uv[twice])
                own = replace(own, faces=np.r_[own.faces, own.faces + len(twice) // 2])
            mesh = element(self.element, "mesh", name=name, inertia="shell")  # it may be open, or flat
            self._files[mesh] = f"{name}.obj", bare_obj_bytes(own)
        return self._names[primitive]

    def add_hull(self, points: np.ndarray, owner: str) -> str:
        if (key := points.tobytes()) not in self._names:
            element(self.element, "mesh", name=self._name(key, f"{owner}_hull"), vertex=points.round(5))
        return self._names[key]

    def add_material(self, material: PbrMaterial) -> str:
        if material not in self._names:
            name, has_texture = self._name(material, material.name), material.texture is not None
            if material.texture is not None:
                png = cv2.imencode(".png", shrunk(material.texture, _MAX_TEXTURE_SIDE)[..., ::-1])[1].tobytes()
                self._files[element(self.element, "texture", name=name, type="2d")] = f"{name}.png", png
            gloss = 1 - material.roughness
            element(
                self.element,
                "material",
                name=name,
                texture=name if has_texture else None,
                rgba=np.r_[np.ones(3) if has_texture else material.colour, material.opacity].round(3),
                specular=round(_MAX_SPECULAR * gloss, 3),
                shininess=round(gloss, 3),
                emission=1 if material.glows else None,
            )
        return self._names[material]

    def _name(self, key: object, description: str) -> str:
        return self._names.setdefault(key, f"{ascii_word(description)}_{len(self._names) + 1}")
