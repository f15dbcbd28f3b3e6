"""The base colour and texture of a glTF primitive."""

from dataclasses import replace
from functools import cache

import numpy as np

from data_tools.meshes import Material
from data_tools.sources.mesh_files.contents import plain_material, rgb
from data_tools.sources.mesh_files.gltf.document import Document, Json, extension
from data_tools.sources.mesh_files.textures import texture_from


class Materials:
    def __init__(self, document: Document) -> None:
        self._document, self._texture = document, cache(self._read_texture)

    def of(self, primitive: Json, attributes: dict[str, np.ndarray]) -> tuple[Material, np.ndarray | None]:
        """Its material and its uv. A broken material costs only itself."""
        colours = attributes["COLOR_0"][:, :3] if "COLOR_0" in attributes else None
        if "material" in primitive:
            try:
                return self._read(self._document.item("materials", primitive["material"]), attributes, colours)
            except (ValueError, KeyError, TypeError) as error:
                neighbours = self._document.neighbours
                neighbours.note("texture", f"of material {primitive['material']} in {neighbours.label}", error)
        return plain_material(None if colours is None else _srgb(colours)), None

    def _read(
        self, entry: Json, attributes: dict[str, np.ndarray], colours: np.ndarray | None
    ) -> tuple[Material, np.ndarray | None]:
        metal, gloss = entry.get("pbrMetallicRoughness", {}), extension(entry, "KHR_materials_pbrSpecularGlossiness")
        factor = gloss.get("diffuseFactor") if gloss else metal.get("baseColorFactor")
        reference = gloss.get("diffuseTexture") if gloss else metal.get("baseColorTexture")
        colour = _srgb(np.array(factor or (1, 1, 1), float)[:3] * (1 if colours is None else colours.mean(0)))
        material = Material(None, rgb(colour), name=str(entry.get("name", "")))
        if not reference or (uv := _uv(reference, attributes)) is None:
            return material, None
        texture = self._texture(reference["index"])
        return material if texture is None else replace(material, texture=(texture * colour).round().astype("u1")), uv

    def _read_texture(self, index: int) -> np.ndarray | None:
        document, neighbours = self._document, self._document.neighbours
        texture = document.item("textures", index)
        sources = (
            holder["source"] for holder in (texture, *texture.get("extensions", {}).values()) if "source" in holder
        )
        image = document.item("images", number := next(sources, -1))  # WebP and the like are named by extensions
        if "uri" in image:
            return neighbours.texture_at(image["uri"])
        subject = f"{number} in {neighbours.label}"
        return texture_from(lambda: bytes(document.view(image["bufferView"])), subject, neighbours.note)


def _uv(reference: Json, attributes: dict[str, np.ndarray]) -> np.ndarray | None:
    """With v up, where glTF has it down."""
    moved = extension(reference, "KHR_texture_transform")
    uv = attributes.get(f"TEXCOORD_{moved.get('texCoord', reference.get('texCoord', 0))}")
    if uv is None:
        return None
    cosine, sine = np.cos(moved.get("rotation", 0)), np.sin(moved.get("rotation", 0))
    uv = (uv * moved.get("scale", 1)) @ [[cosine, -sine], [sine, cosine]] + moved.get("offset", 0)
    return uv * (1, -1) + (0, 1)


def _srgb(linear: np.ndarray) -> np.ndarray:
    linear = linear.clip(0, 1)
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
