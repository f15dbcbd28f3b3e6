"""The diffuse colour and texture of a COLLADA material."""

from xml.etree.ElementTree import Element

import numpy as np

from data_tools.meshes import Material
from data_tools.sources.mesh_files.collada.document import Document, numbers
from data_tools.sources.mesh_files.contents import rgb
from data_tools.sources.mesh_files.neighbours import Neighbours
from data_tools.sources.mesh_files.textures import texture_from

_COLOURS = ("profile_COMMON/technique/*/diffuse", "profile_COMMON/technique/constant/emission")


def read_material(document: Document, neighbours: Neighbours, url: str) -> tuple[Material | None, str | None]:
    """Also the effect's name for the coordinates of its texture. A broken material costs only itself."""
    try:
        material = document.get("material", url)
        effect = document.get("effect", next((e.get("url") for e in material.findall("instance_effect")), None))
        name = material.get("name") or material.get("id", "")
        paint = next((found for path in _COLOURS for found in effect.findall(f"{path}/*")), None)
        if paint is None:
            return Material("hard", name=name), None
        if paint.tag == "texture":
            texture = _texture(_image(document, effect, paint.get("texture", "")), neighbours)
            return Material(texture=texture, name=name), paint.get("texcoord")
        colour = _parameter(effect, paint.get("ref", ""))[-1] if paint.tag == "param" else paint
        return Material(colour=rgb(numbers(colour)), name=name), None
    except (ValueError, IndexError) as error:
        neighbours.note("texture", f"of material {url} in {neighbours.label}", error)
        return None, None


def _parameter(effect: Element, sid: str) -> Element:
    return next((entry for entry in effect.iter("newparam") if entry.get("sid") == sid), Element("newparam"))


def _image(document: Document, effect: Element, name: str) -> Element:
    """A texture names a sampler, which in version 1.4 names a surface, which names the image. Some skip steps."""
    sampler = _parameter(effect, name)
    name = next((entry.get("url", "") for entry in sampler.iter("instance_image")), name)
    name = sampler.findtext("sampler2D/source", name).strip()
    return document.get("image", _parameter(effect, name).findtext("surface/init_from", name))


def _texture(image: Element, neighbours: Neighbours) -> np.ndarray | None:
    if digits := image.findtext("data") or image.findtext("init_from/hex"):
        return texture_from(lambda: bytes.fromhex(digits), f"{image.get('id')} in {neighbours.label}", neighbours.note)
    return neighbours.texture_at((image.findtext("init_from/ref") or image.findtext("init_from", "")).strip())
