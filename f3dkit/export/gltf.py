"""Writing glTF 2.0. trimesh can't give a mesh several materials, and rounds linear colours to 8 bits."""

import json
import struct
from collections import defaultdict
from typing import Any

import numpy as np

from f3dkit.export.colours import to_linear
from f3dkit.export.materials import PbrMaterial
from f3dkit.export.part import Primitive
from f3dkit.export.texturing import image_file

# OpenGL's numbers
_COMPONENT_TYPES = {"uint16": 5123, "uint32": 5125, "float32": 5126}
_VERTEX_BUFFER, _INDEX_BUFFER = 34962, 34963
_LINEAR, _TRILINEAR, _CLAMP, _REPEAT = 9729, 9987, 33071, 10497

_MIME_TYPES = {".png": "image/png", ".jpg": "image/jpeg"}


class Document:
    """Each method that adds something returns its index."""

    def __init__(self) -> None:
        self._lists: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._binary = bytearray()
        self._materials: dict[PbrMaterial, int] = {}

    def add(self, kind: str, entry: dict[str, Any]) -> int:
        self._lists[kind].append(entry)
        return len(self._lists[kind]) - 1

    def add_mesh(self, name: str, primitives: list[Primitive]) -> int:
        return self.add("meshes", {"name": name, "primitives": [self._primitive(own) for own in primitives]})

    def to_glb(self) -> bytes:
        tree = {"asset": {"version": "2.0", "generator": "f3dkit"}, "scene": 0, **self._lists}
        if self._binary:
            tree["buffers"] = [{"byteLength": len(self._binary)}]
        text = json.dumps(tree, separators=(",", ":")).encode()
        chunks = [(b"JSON", text + b" " * (-len(text) % 4)), (b"BIN\0", bytes(self._binary))]
        body = b"".join(struct.pack("<I4s", len(data), kind) + data for kind, data in chunks if data)
        return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body

    def _primitive(self, primitive: Primitive) -> dict[str, Any]:
        material, columns = primitive.material, {"POSITION": primitive.vertices, "NORMAL": primitive.normals}
        if material.texture is not None:
            columns["TEXCOORD_0"] = primitive.uv * (1, -1) + (0, 1)  # glTF's v runs down
        if primitive.colours is not None:
            columns["COLOR_0"] = to_linear(primitive.colours)
        if material not in self._materials:
            self._materials[material] = self._add_material(material, primitive.colours is not None)
        indices = primitive.faces.ravel().astype(np.uint16 if len(primitive.vertices) < 2**16 else np.uint32)
        return {
            "attributes": {name: self._add_accessor(own.astype(np.float32)) for name, own in columns.items()},
            "indices": self._add_accessor(indices),
            "material": self._materials[material],
        }

    def _add_material(self, material: PbrMaterial, has_vertex_colours: bool) -> int:
        """glTF multiplies a material's colour by its texture and by the vertices' colours."""
        is_plain = material.texture is None and not has_vertex_colours
        colour = to_linear(material.colour).tolist() if is_plain else [float(not material.glows)] * 3
        pbr: dict[str, Any] = {
            "baseColorFactor": [*colour, material.opacity],
            "metallicFactor": material.metalness,
            "roughnessFactor": material.roughness,
        }
        entry = {"name": material.name, "pbrMetallicRoughness": pbr, "doubleSided": material.double_sided}
        if material.texture is not None:
            texture = {"index": self._add_texture(material.name, material.texture, material.repeats)}
            pbr["baseColorTexture"] = texture
            if material.glows:
                entry |= {"emissiveTexture": texture, "emissiveFactor": [1, 1, 1]}
        return self.add("materials", entry | ({"alphaMode": "BLEND"} if material.opacity < 1 else {}))

    def _add_texture(self, name: str, pixels: np.ndarray, repeats: bool) -> int:
        suffix, data = image_file(pixels)
        image = {"name": name, "mimeType": _MIME_TYPES[suffix], "bufferView": self._add_view(data)}
        wrap = _REPEAT if repeats else _CLAMP
        sampler = {"magFilter": _LINEAR, "minFilter": _TRILINEAR, "wrapS": wrap, "wrapT": wrap}
        return self.add("textures", {"source": self.add("images", image), "sampler": self.add("samplers", sampler)})

    def _add_accessor(self, values: np.ndarray) -> int:
        """(N,) indices, or (N, 2 or 3) values of vertices."""
        is_index = values.ndim == 1
        entry = {
            "bufferView": self._add_view(values.tobytes(), target=_INDEX_BUFFER if is_index else _VERTEX_BUFFER),
            "componentType": _COMPONENT_TYPES[values.dtype.name],
            "count": len(values),
            "type": "SCALAR" if is_index else f"VEC{values.shape[1]}",
        }
        if not is_index:
            columns = np.ascontiguousarray(values.T)
            entry |= {"min": columns.min(1).tolist(), "max": columns.max(1).tolist()}
        return self.add("accessors", entry)

    def _add_view(self, data: bytes, **fields: int) -> int:
        view = {"buffer": 0, "byteOffset": len(self._binary), "byteLength": len(data)} | fields
        self._binary += data + bytes(-len(data) % 4)
        return self.add("bufferViews", view)
