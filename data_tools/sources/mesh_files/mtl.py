"""The material libraries of OBJ files: each material's diffuse colour and texture."""

import re
from dataclasses import dataclass, replace

import numpy as np

from data_tools.meshes import Material
from data_tools.sources.mesh_files.contents import rgb
from data_tools.sources.mesh_files.neighbours import Neighbours
from data_tools.sources.mesh_files.textures import read_texture
from data_tools.sources.mesh_files.wavefront_text import argument, numbers, statements

_NUMBER = r"\s+[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?=\s)"
# What may precede a texture's file name, which may itself hold spaces.
_OPTION = re.compile(
    rf"-(s|o|t|mm)((?:{_NUMBER}){{1,3}})\s+|-(?:blend[uv]|bm|boost|cc|clamp|colorspace|imfchan|texres|type)\s+\S+\s+",
    re.IGNORECASE,
)


@dataclass(eq=False)
class Definition:
    name: str
    library: Neighbours
    colour: tuple[float, float, float] = Material().colour
    texture_name: str = ""
    uv_scale: tuple[float, ...] = (1, 1)
    uv_offset: tuple[float, ...] = (0, 0)

    def material(self, model: Neighbours, textured: bool) -> Material:
        texture = None
        if self.texture_name and textured:
            name = model.tree.first(self.library.find(self.texture_name), model.find(self.texture_name))
            texture = read_texture(model.tree, name, model.note)
        return Material(None, self.colour, texture, self.name)


def read_libraries(listed: list[str], model: Neighbours) -> dict[str, Definition]:
    """`listed` is what follows each mtllib. The first library to define a name wins."""
    definitions: dict[str, Definition] = {}
    for name in dict.fromkeys(name for line in listed for name in _library_names(line, model)):
        try:
            own = _read_library(model.tree.read(name), replace(model, name=name))
        except (OSError, ValueError) as error:
            model.note("texture", model.tree.label(name), error)
        else:
            definitions |= {key: value for key, value in own.items() if key not in definitions}
    return definitions


def _library_names(line: str, model: Neighbours) -> list[str]:
    """Spaces may separate several names, or be part of one."""
    return [model.find(name.strip('"')) for name in re.findall(r'\S.*?(?:\.mtl"?(?=\s|$)|$)', line, re.IGNORECASE)]


def _read_library(data: bytes, library: Neighbours) -> dict[str, Definition]:
    definitions, current = {}, Definition("", library)
    for statement in statements(data):
        keyword, *words = statement.partition(b"#")[0].lower().split() or [b""]
        if keyword == b"newmtl":
            current = definitions[argument(statement)] = Definition(argument(statement), library)
        elif keyword == b"kd" and words and np.isfinite(values := numbers(words[:3])).all():  # not xyz or spectral
            current.colour = rgb(np.resize(values, 3))
        elif keyword == b"map_kd":
            _read_map(argument(statement), current)
    return definitions


def _read_map(text: str, definition: Definition) -> None:
    while option := _OPTION.match(text):
        text, values = text[option.end() :], tuple(map(float, (option[2] or "").split()))
        if option[1] == "s":
            definition.uv_scale = (*values, 1)[:2]
        elif option[1] == "o":
            definition.uv_offset = (*values, 0)[:2]
    definition.texture_name = text.strip('"')
