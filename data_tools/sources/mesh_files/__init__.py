"""Mesh files to our meshes.

OBJ, glTF and COLLADA are read here because trimesh and Assimp each misread many valid files without a word, and
refuse a whole model for one bad face. tests/data_tools/sources/test_{obj,gltf,collada}.py list the spellings.
"""

import posixpath

import numpy as np

from data_tools.binvox import Binvox
from data_tools.meshes import Mesh, join
from data_tools.sources.mesh_files.collada import read_collada
from data_tools.sources.mesh_files.contents import Contents
from data_tools.sources.mesh_files.gltf import read_gltf
from data_tools.sources.mesh_files.neighbours import Neighbours
from data_tools.sources.mesh_files.obj import read_obj
from data_tools.sources.mesh_files.plain import read_ply, read_stl
from data_tools.sources.notes import Note, unnoted
from data_tools.sources.trees import Tree
from data_tools.sources.triangles import NoTriangles, without_bad_triangles

_READERS = {
    ".obj": read_obj,
    ".glb": read_gltf,
    ".gltf": read_gltf,
    ".dae": read_collada,
    ".ply": read_ply,
    ".stl": read_stl,
    ".binvox": lambda data, _: Contents([Binvox.from_bytes(data).surface()]),
}
MESH_SUFFIXES = tuple(_READERS)
COMPANION_SUFFIXES = (
    *(".mtl", ".bin", ".png", ".jpg", ".jpeg", ".bmp", ".tga", ".webp", ".avif", ".gif", ".tif", ".tiff", ".dds"),
    *(".ktx2", ".ppm", ".psd"),
)
# Models that can't be read, and archives that may hold some.
OTHER_MODEL_SUFFIXES = (
    *(".3dm", ".3ds", ".3mf", ".abc", ".blend", ".c4d", ".drc", ".dwg", ".dxf", ".fbx", ".ifc", ".iges", ".igs"),
    *(".kmz", ".lwo", ".lws", ".ma", ".max", ".mb", ".off", ".rfa", ".skp", ".step", ".stp", ".usd", ".usda"),
    *(".usdc", ".usdz", ".wrl", ".x3d", ".zae", ".7z", ".gz", ".rar", ".tar", ".zip"),
)
_SIGNATURES = {b"glTF": ".glb", b"MM": ".3ds", b"FORM": ".lwo", b"LWSC": ".lws", b"PK\3\4": ".zip"}
_LFS_POINTER = b"version https://git-lfs"


def read_mesh(tree: Tree, name: str, note: Note = unnoted) -> Mesh:
    """In metres with +y up, if the file states its units and axes. `note` is told of any part that is left out."""
    return read_mesh_and_contents(tree, name, note)[0]


def read_mesh_and_contents(tree: Tree, name: str, note: Note = unnoted) -> tuple[Mesh, Contents]:
    data = tree.read(name)
    suffix = posixpath.splitext(name)[1].lower() or _guess_suffix(data)
    if suffix not in _READERS:
        raise unreadable_format(suffix)
    if data.startswith(_LFS_POINTER):
        raise ValueError("it is a Git LFS pointer, not the file itself")
    with np.errstate(all="ignore"):
        contents = _READERS[suffix](data, Neighbours(tree, name, note))
    if not any(len(part.faces) for part in contents.parts):
        raise NoTriangles("it holds no triangles")
    mesh = without_bad_triangles(join(contents.parts), tree.label(name), note)
    if not np.ptp(mesh.vertices, axis=0).any():
        raise ValueError("its vertices are all in one place")
    return mesh, contents


def unreadable_format(suffix: str) -> ValueError:
    return ValueError(f"it is {suffix[1:].upper()}, which is not one of {', '.join(MESH_SUFFIXES)}")


def _guess_suffix(data: bytes) -> str:
    """Sweet Home 3D stores single-file models under bare numbers."""
    if b"<COLLADA" in data[:2000]:
        return ".dae"
    return next((suffix for start, suffix in _SIGNATURES.items() if data.startswith(start)), ".obj")
