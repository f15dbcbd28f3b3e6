"""Wavefront OBJ. Points and lines have no surface, and are passed over."""

from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from numba import njit

from data_tools.sources.mesh_files.contents import Contents, plain_material
from data_tools.sources.mesh_files.mtl import read_libraries
from data_tools.sources.mesh_files.neighbours import Neighbours
from data_tools.sources.mesh_files.wavefront_text import argument, numbers, statements
from data_tools.sources.triangles import first_alike, indexed_mesh, polygons, rows_or_nan

_REFUSED = {
    b"surf": "it has free-form surfaces (surf). Export it as polygons",
    b"call": "it includes another file (call). Export it as one file",
}
_SPACE, _SLASH, _PLUS, _MINUS, _ZERO, _HASH = b" /+-0#"
_NO_SUCH_ROW = 2**40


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
        if statement[:3] == b"vn ":  # a quarter of most files, and only counted
            normal_count += 1
            continue
        words = (statement.partition(b"#")[0] if _HASH in statement else statement).split()
        keyword = words[0] if words else b""
        if keyword == b"v":  # a fourth number is a weight for curves, and three more are a colour
            is_whole = len(words) > 3 and not (_HASH in statement and b".#" in statement)  # Windows writes 1.#INF
            text.positions += words[1:4] if is_whole else [b"nan"] * 3
            if len(words) >= 7:
                text.colours[position_count] = words[4:7]
            position_count += 1
        elif keyword == b"vn":
            normal_count += 1
        elif keyword == b"vt":
            text.uv += (*words, b"0", b"0")[1:3]
            uv_count += 1
        elif keyword in (b"f", b"fo") and len(words) > 3:  # exporters write a loose edge as a face of two corners
            text.corners += words[1:]
            text.faces += len(words) - 1, material, position_count, uv_count, normal_count
        elif keyword == b"usemtl":
            material = text.materials.setdefault(argument(statement), len(text.materials))
        elif keyword == b"mtllib":
            text.libraries.append(argument(statement))
        elif keyword in _REFUSED:
            raise ValueError(_REFUSED[keyword])
    return text


def _indices(corners: list[bytes], counts_before: np.ndarray, position_count: int) -> np.ndarray:
    """(C, 3) zero-based rows of position, uv and normal; negative for none. The file's negative ones count back."""
    stated = _parse_corners(np.frombuffer(b" ".join(corners), np.uint8), len(corners))
    if stated[:, 0].min() == 0 and stated[:, 0].max() < position_count:
        raise ValueError("its faces count vertices from 0, where OBJ counts from 1")
    return np.where(stated < 0, counts_before + stated, stated - 1)


@njit(cache=True, nogil=True)
def _parse_corners(text: np.ndarray, count: int) -> np.ndarray:
    """(count, 3) from the bytes of "1/2/3 4//6 -1 ...", with 0 for an index that is left out."""
    stated = np.zeros((count, 3), np.int64)
    row, column, sign = 0, 0, 1
    for byte in text:
        if byte == _SPACE:
            row, column, sign = row + 1, 0, 1
        elif byte == _SLASH:
            column, sign = min(column + 1, 2), 1
        elif byte == _MINUS:
            sign = -1
        elif _ZERO <= byte <= _ZERO + 9 and abs(stated[row, column]) < _NO_SUCH_ROW:
            stated[row, column] = stated[row, column] * 10 + sign * (byte - _ZERO)
        elif byte != _PLUS:
            stated[row, column] = _NO_SUCH_ROW
    return stated


def _colours(text: _Text, position_count: int) -> np.ndarray | None:
    if not text.colours:
        return None
    colours = np.full((position_count, 3), np.nan)
    colours[list(text.colours)] = numbers(list(chain(*text.colours.values()))).reshape(-1, 3)
    return colours / 255 if (colours > 2).any() else colours  # some scanners write bytes
