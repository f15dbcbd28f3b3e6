"""A home's Home.xml. Lengths there are in centimetres, and the plan's (x, y) is the world's (x, z)."""

import math
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
from defusedxml import DefusedXmlException, ElementTree

from data_tools.meshes import Material
from data_tools.sources.items import Reading
from data_tools.sources.mesh_files.textures import read_texture
from data_tools.sources.trees import Archive

MAX_XML_BYTES = 32 * 2**20
_PIECES = ("pieceOfFurniture", "doorOrWindow", "light", "shelfUnit")
_RESAVE = (
    "it has no Home.xml, because an old Sweet Home 3D saved it. "
    "Open it in Sweet Home 3D 5.3 or later, and re-save it with File > Save as"
)


def number(element: Element, name: str, default: float | None = None) -> float:
    value = float(element.attrib[name] if default is None else element.get(name, default))
    if not math.isfinite(value):
        raise ValueError(f"its {name} is not finite")
    return value


def metres(element: Element, name: str, default_m: float | None = None) -> float:
    return number(element, name, default_m and default_m * 100) / 100


class Home:
    def __init__(self, path: Path) -> None:
        self.path, self.archive = path, Archive(path)
        if not self.archive.has("Home.xml"):
            raise ValueError(_RESAVE if self.archive.has("Home") else "it is not a Sweet Home 3D home")
        try:
            self.root: Element = ElementTree.fromstring(self.archive.read("Home.xml", MAX_XML_BYTES))
        except DefusedXmlException as error:
            raise ValueError("its Home.xml declares entities, which Sweet Home 3D never does") from error
        self.checksum = self.archive.checksum()
        self.wall_height_m = metres(self.root, "wallHeight", 2.5)
        self._levels = {level.get("id"): level for level in self.root.findall("level")}

    def level(self, element: Element) -> Element:
        """An element without one is on the ground."""
        return self._levels.get(element.get("level"), Element("level"))

    def elevation_m(self, element: Element) -> float:
        return metres(self.level(element), "elevation", 0)

    def is_on_top_level(self, element: Element) -> bool:
        return all(metres(level, "elevation", 0) <= self.elevation_m(element) for level in self._levels.values())

    def shown(self, tag: str) -> list[Element]:
        return list(filter(self._is_shown, self.root.findall(tag)))

    def pieces(self, group: Element | None = None) -> Iterator[Element]:
        """Pieces in groups keep their absolute coordinates."""
        for child in filter(self._is_shown, self.root if group is None else group):
            if child.tag == "furnitureGroup":
                yield from self.pieces(child)
            elif child.tag in _PIECES:
                yield child

    def paint(self, element: Element, prefix: str, reading: Reading) -> tuple[Material | None, np.ndarray]:
        """The colour or texture that attributes such as floorColor give, and the size of the texture in metres."""
        with reading.skipping("texture", f"of {element.tag} {element.get('name') or element.get('id')} in {self.path}"):
            return self._paint(element, prefix, reading)
        return None, np.ones(2)

    def _paint(self, element: Element, prefix: str, reading: Reading) -> tuple[Material | None, np.ndarray]:
        for texture in element.findall("texture"):
            if texture.get("attribute", "Texture") == f"{prefix}Texture":
                tile_m = np.array([metres(texture, side, 1) for side in ("width", "height")]) * number(
                    texture, "scale", 1
                )
                if (image := read_texture(self.archive, texture.get("image", ""), reading.note)) is not None:
                    return Material(texture=image), tile_m.clip(min=0.01)
        if colour := element.get(f"{prefix}Color" if prefix else "color"):
            red, green, blue = (channel / 255 for channel in bytes.fromhex(colour[-6:]))
            return Material(colour=(red, green, blue)), np.ones(2)
        return None, np.ones(2)

    def _is_shown(self, element: Element) -> bool:
        """A level's own `visible` only says which one was being edited."""
        return element.get("visible") != "false" and self.level(element).get("viewable") != "false"
