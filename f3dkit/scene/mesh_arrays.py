"""A mesh with its colours and textures, as the plain arrays of an NPZ."""

from collections.abc import Mapping

import numpy as np

from data_tools.meshes import TEXTURE_SIDE, Material, Mesh
from data_tools.render.finishes import FINISHES

_LAYOUT = {  # name: (the kinds of dtype allowed, the shape of one row, the array that it has a row for each row of)
    "vertices": ("f", (3,), "vertices"),
    "uv": ("f", (2,), "vertices"),
    "faces": ("iu", (3,), "faces"),
    "face_material": ("iu", (), "faces"),
    "colours": ("f", (3,), "colours"),
    "finishes": ("U", (), "colours"),
    "material_names": ("U", (), "colours"),
    "material_texture": ("i", (), "colours"),
    "textures": ("u", (TEXTURE_SIDE, TEXTURE_SIDE, 3), "textures"),
}
_BOX_TOLERANCE = 1e-3


def mesh_arrays(mesh: Mesh, prefix: str) -> dict[str, np.ndarray]:
    """A texture that several materials have is stored once."""
    texels = [None if own.texture is None else own.texture.tobytes() for own in mesh.materials]
    distinct = list(dict.fromkeys(filter(None, texels)))
    arrays = {
        "vertices": mesh.vertices,
        "uv": mesh.uv,
        "faces": mesh.faces,
        "face_material": mesh.face_material,
        "colours": np.array([own.colour for own in mesh.materials], float),
        "finishes": np.array([own.finish or "" for own in mesh.materials]),
        "material_names": np.array([own.name for own in mesh.materials]),
        "material_texture": np.array([distinct.index(own) if own else -1 for own in texels]),
        "textures": np.frombuffer(b"".join(distinct), np.uint8).reshape(-1, TEXTURE_SIDE, TEXTURE_SIDE, 3),
    }
    return {prefix + name: array for name, array in arrays.items()}


def read_unit_mesh(file: Mapping[str, np.ndarray], prefix: str) -> Mesh:
    """Raises ValueError or KeyError unless the arrays make a mesh within [-0.5, 0.5]³."""
    arrays = {name: np.asarray(file[prefix + name]) for name in _LAYOUT}
    if fault := _fault_in_layout(arrays) or _fault_in_values(arrays):
        raise ValueError(f"the array {prefix}{fault} is damaged")
    textures = [*arrays["textures"], None]  # so that -1 is no texture
    columns = (arrays[name].tolist() for name in ("finishes", "colours", "material_texture", "material_names"))
    materials = tuple(
        Material(finish or None, tuple(colour), textures[texture], name)
        for finish, colour, texture, name in zip(*columns, strict=True)
    )
    vertices, uv = (arrays[name].astype(np.float32) for name in ("vertices", "uv"))
    faces, face_material = (arrays[name].astype(np.int32) for name in ("faces", "face_material"))
    return Mesh(vertices, faces, uv, face_material, materials)


def _fault_in_layout(arrays: dict[str, np.ndarray]) -> str | None:
    for name, (kinds, row_shape, leader) in _LAYOUT.items():
        array = arrays[name]
        if not array.ndim or array.dtype.kind not in kinds or array.shape != (len(arrays[leader]), *row_shape):
            return name
    return None


def _fault_in_values(arrays: dict[str, np.ndarray]) -> str | None:
    """Compiled code follows these indices unchecked."""

    def within(name: str, least: float, most: float) -> bool:
        return bool(arrays[name].size and least <= arrays[name].min() and arrays[name].max() <= most)

    is_sound = {
        "vertices": within("vertices", -0.5 - _BOX_TOLERANCE, 0.5 + _BOX_TOLERANCE),
        "uv": np.isfinite(arrays["uv"]).all(),
        "faces": within("faces", 0, len(arrays["vertices"]) - 1),
        "face_material": within("face_material", 0, len(arrays["colours"]) - 1),
        "colours": within("colours", 0, 1),
        "finishes": all(not own or own.partition(":")[0] in FINISHES for own in arrays["finishes"].tolist()),
        "material_texture": within("material_texture", -1, len(arrays["textures"]) - 1),
        "textures": arrays["textures"].dtype == np.uint8,
    }
    return next((name for name, holds in is_sound.items() if not holds), None)
