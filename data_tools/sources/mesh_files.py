"""Mesh files to our meshes, through trimesh."""

import posixpath
from collections.abc import Callable
from functools import lru_cache
from io import BytesIO

import numpy as np
import trimesh
from PIL import Image, UnidentifiedImageError
from trimesh.resolvers import Resolver

from data_tools.binvox import Binvox
from data_tools.frames import axis_rotation, transform
from data_tools.meshes import TEXTURE_SIDE, Material, Mesh, join
from data_tools.photos import MAX_PIXELS
from data_tools.sources.trees import Tree

MESH_SUFFIXES = (".obj", ".glb", ".ply", ".stl", ".dae", ".binvox")

Note = Callable[[str, str, Exception], None]  # takes a kind, a subject and the error


class NoTriangles(ValueError):
    pass


def unnoted(_kind: str, _subject: str, _error: Exception) -> None:
    pass


def read_mesh(tree: Tree, name: str, note: Note = unnoted) -> Mesh:
    """A mesh is still read without its materials or textures, which `note` is told of."""
    data = tree.read(name)
    suffix = posixpath.splitext(name)[1].lower() or _guess_suffix(data)
    if suffix not in MESH_SUFFIXES:
        raise ValueError(f"only {', '.join(MESH_SUFFIXES)} models can be read")
    if suffix == ".binvox":
        parts = [Binvox.from_bytes(data).surface()]
    else:
        parts = _read_parts(data, suffix, _Neighbours(tree, posixpath.dirname(name), note))
    if not any(len(part.faces) for part in parts):
        raise NoTriangles("it holds no triangles")
    mesh = join(parts)
    if not np.isfinite(mesh.vertices).all() or not np.ptp(mesh.vertices, axis=0).any():
        raise ValueError("its vertices are not finite, or all in one place")
    return mesh


def read_texture(tree: Tree, name: str, note: Note) -> np.ndarray | None:
    try:
        return _decode_texture(tree.read(name))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = ValueError("it is not an image") if isinstance(error, UnidentifiedImageError) else error
        note("texture", tree.label(posixpath.normpath(name)), cause)
        return None


def _guess_suffix(data: bytes) -> str:
    """Sweet Home 3D stores single-file models under bare numbers."""
    return ".dae" if b"<COLLADA" in data[:2000] else ".3ds" if data.startswith((b"MM", b"FORM")) else ".obj"


def _read_parts(data: bytes, suffix: str, neighbours: Resolver) -> list[Mesh]:
    if suffix == ".obj":
        data = data.decode("utf-8-sig", errors="replace").encode()
    scene = trimesh.load_scene(BytesIO(data), file_type=suffix[1:], resolver=neighbours, process=False)
    z_is_up = suffix == ".dae" and b">Z_UP<" in data
    T_upright_scene = transform(axis_rotation("x", -np.pi / 2), np.zeros(3)) if z_is_up else np.eye(4)
    parts = []
    for node in sorted(scene.graph.nodes_geometry, key=lambda node: str(scene.graph[node][1])):
        T_scene_part, name = scene.graph[node]
        part = scene.geometry[name]
        if isinstance(part, trimesh.Trimesh) and len(part.faces):
            parts.append(_convert(part).moved(T_upright_scene @ T_scene_part))
    return parts


def _convert(part: trimesh.Trimesh) -> Mesh:
    used, faces = np.unique(part.faces, return_inverse=True)  # stray vertices would widen the tight box
    uv = getattr(part.visual, "uv", None)
    uv = np.nan_to_num(uv[used, :2]) if uv is not None and len(uv) == len(part.vertices) else None
    return Mesh.of(part.vertices[used], faces.reshape(-1, 3), _material(part, textured=uv is not None), uv)


def _material(part: trimesh.Trimesh, textured: bool) -> Material:
    source = getattr(part.visual, "material", None)
    if source is not None:
        rgba = source.main_color
        image = getattr(source, "baseColorTexture", None) or getattr(source, "image", None)
    elif isinstance(part.visual, trimesh.visual.ColorVisuals) and part.visual.defined:
        rgba, image = part.visual.main_color, None
    else:
        return Material("hard")
    red, green, blue = (np.asarray(rgba[:3]) / 255).tolist()
    if image is not None and image.format is None:  # trimesh's stand-in, for faces that have uv but no material
        return Material("hard")
    try:
        texture = _shrunk(image) if image is not None and textured else None
    except OSError:  # a damaged texture inside the file leaves the material's plain colour
        texture = None
    return Material(None, (red, green, blue), texture, str(getattr(source, "name", None) or ""))


@lru_cache(maxsize=64)
def _decode_texture(data: bytes) -> np.ndarray:
    return _shrunk(Image.open(BytesIO(data)))


def _shrunk(image: Image.Image) -> np.ndarray:
    if image.width * image.height > MAX_PIXELS:
        raise OSError(f"it has more than the limit of {MAX_PIXELS // 10**6} megapixels")
    image.draft("RGB", (TEXTURE_SIDE, TEXTURE_SIDE))
    return np.asarray(image.convert("RGB").resize((TEXTURE_SIDE, TEXTURE_SIDE), Image.Resampling.BILINEAR))


class _Neighbours(Resolver):
    """Gives trimesh the files beside a model. trimesh hides their failures, so they are noted here."""

    def __init__(self, tree: Tree, folder: str, note: Note) -> None:
        self._tree, self._folder, self._note = tree, folder, note

    def get(self, key: str) -> bytes:
        name = posixpath.join(self._folder, key.strip().replace("\\", "/"))
        name = self._tree.first(name, posixpath.join(self._folder, posixpath.basename(name)))  # exporters leave paths
        if name.lower().endswith(".mtl"):
            try:
                return self._tree.read(name)
            except (OSError, ValueError) as error:
                self._note("texture", self._tree.label(name), error)
                raise
        if (texture := read_texture(self._tree, name, self._note)) is None:
            raise FileNotFoundError(name)
        Image.fromarray(texture).save(encoded := BytesIO(), "BMP")
        return encoded.getvalue()

    def keys(self) -> list[str]:
        return []

    def namespaced(self, namespace: str) -> _Neighbours:
        return _Neighbours(self._tree, posixpath.join(self._folder, namespace), self._note)

    def write(self, name: str, data: object) -> None:
        raise PermissionError("datasets are read-only")
