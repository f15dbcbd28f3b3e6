"""Wavefront OBJ. Points and lines have no surface, and are passed over."""

from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from data_tools.sources.mesh_files.contents import Contents, plain_material
from data_tools.sources.mesh_files.mtl import read_libraries
from data_tools.sources.mesh_files.neighbours import Neighbours
from data_tools.sources.mesh_files.wavefront_text import argument, numbers, statements
from data_tools.sources.triangles import first_alike, indexed_mesh, polygons, rows_or_nan

_REFUSED = {
    b"surf": "it has free-form surfaces (surf). Export it as polygons",
    b"call": "it includes another file (call). Export it as one file",
}
_CORNER_TEXT = "S40"  # three indices of any size


@dataclass
class _Text:
    """The file's words, by what they are for."""

    positions: list[bytes] = field(default_factory=list)  # three a vertex
    colours: dict[int, list[bytes]] = field(default_factory=dict)  # by vertex
    uv: list[bytes] = field(default_factory=list)  # two a row
    corners: list[bytes] = field(default_factory=list)  # v, v/vt, v//vn or v/vt/vn
    # Five a face: its corners, its material, and the positions, uv rows and normals that come before it.
    faces: list[int] = field(default_factory=list)
    materials: dict[str, int] = field(default_factory=lambda: {"": 0})
    libraries: list[str] = field(default_factory=list)


def read_obj(data: bytes, neighbours: Neighbours) -> Contents:
    text = _sorted_words(data)
    if not text.corners:
        return Contents([])
    faces, positions = np.array(text.faces).reshape(-1, 5), numbers(text.positions).reshape(-1, 3)
    sizes, corner_material = faces[:, 0], np.repeat(faces[:, 1], faces[:, 0])
    indices = _indices(text.corners, np.repeat(faces[:, 2:], sizes, axis=0), len(positions))
    points, uv = rows_or_nan(positions, indices[:, 0]), rows_or_nan(numbers(text.uv).reshape(-1, 2), indices[:, 1])
    triangles, vertex_of = polygons(points, sizes), first_alike(indices)
    triangle_material, colours = corner_material[triangles[:, 0]], _colours(text, len(positions))

    definitions, parts = read_libraries(text.libraries, neighbours), []
    for name, number in text.materials.items():
        if not len(own := vertex_of[triangles[triangle_material == number]]):
            continue
        used, own = np.unique(own, return_inverse=True)
        own_uv = uv[used]
        if definition := definitions.get(name) or definitions.get(name.partition(" #")[0]):
            material = definition.material(neighbours, textured=bool(np.isfinite(own_uv).any()))
            own_uv = own_uv * definition.uv_scale + definition.uv_offset
        else:
            material = plain_material(None if colours is None else rows_or_nan(colours, indices[used, 0]), name)
        parts.append(indexed_mesh(points[used], own, material, own_uv))
    return Contents(parts, material_names=tuple(definitions))


def _sorted_words(data: bytes) -> _Text:
    text, material = _Text(), 0
    position_count = uv_count = normal_count = 0
    for statement in statements(data):
        words = statement.partition(b"#")[0].split()
        keyword = words[0] if words else b""
        if keyword == b"v":  # a fourth number is a weight for curves, and three more are a colour
            text.positions += words[1:4] if len(words) >= 4 and b".#" not in statement else [b"nan"] * 3
            if len(words) >= 7:
                text.colours[position_count] = words[4:7]
            position_count += 1
        elif keyword == b"vn":
            normal_count += 1
        elif keyword == b"vt":
            text.uv += (*words, b"0", b"0")[1:3]
            uv_count += 1
        elif keyword in (b"f", b"fo"):
            corners = words[1:] if len(words) > 3 else (*words, b"", b"", b"")[1:4]  # too few make a bad triangle
            text.corners += corners
            text.faces += len(corners), material, position_count, uv_count, normal_count
        elif keyword == b"usemtl":
            material = text.materials.setdefault(argument(statement), len(text.materials))
        elif keyword == b"mtllib":
            text.libraries.append(argument(statement))
        elif keyword in _REFUSED:
            raise ValueError(_REFUSED[keyword])
    return text


def _indices(corners: list[bytes], counts_before: np.ndarray, position_count: int) -> np.ndarray:
    """(C, 3) zero-based rows of position, uv and normal; negative for none. The file's negative ones count back."""
    rest, columns = np.array(corners, _CORNER_TEXT), []
    for _ in range(3):
        column, _, rest = np.strings.partition(rest, b"/")
        is_given, values = column != b"", np.full(len(corners), np.nan)
        values[is_given] = numbers(column[is_given].tolist())
        columns.append(values)
    stated = np.stack(columns, axis=1)
    if np.nanmin(stated[:, 0], initial=1) == 0 and np.nanmax(stated[:, 0]) < position_count:
        raise ValueError("its faces count vertices from 0, where OBJ counts from 1")
    stated = np.nan_to_num(stated).clip(-(2**40), 2**40).astype(int)
    return np.where(stated < 0, counts_before + stated, stated - 1)


def _colours(text: _Text, position_count: int) -> np.ndarray | None:
    if not text.colours:
        return None
    colours = np.full((position_count, 3), np.nan)
    colours[list(text.colours)] = numbers(list(chain(*text.colours.values()))).reshape(-1, 3)
    return colours / 255 if (colours > 2).any() else colours  # some scanners write bytes
