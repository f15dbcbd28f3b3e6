"""OBJ, GLB, PLY and STL files to our meshes, through trimesh."""

from io import BytesIO

import numpy as np
import trimesh
from PIL import Image
from trimesh.resolvers import Resolver

from data_tools.meshes import TEXTURE_SIDE, Material, Mesh, join

MESH_SUFFIXES = (".obj", ".glb", ".ply", ".stl")
MAX_FILE_BYTES = 256 * 2**20


def check_file_size(size_bytes: int) -> None:
    if size_bytes > MAX_FILE_BYTES:
        raise ValueError(f"larger than the limit of {MAX_FILE_BYTES // 2**20} MB")


def read_mesh(data: bytes, suffix: str, neighbours: Resolver) -> Mesh:
    """`neighbours` supplies material files and textures; a mesh without them is still read."""
    if suffix.lower() not in MESH_SUFFIXES:
        raise ValueError(f"only {', '.join(MESH_SUFFIXES)} models can be read")
    file_type = suffix.lower().lstrip(".")
    if file_type == "obj":
        data = data.decode("utf-8-sig", errors="replace").encode()
    scene = trimesh.load_scene(BytesIO(data), file_type=file_type, resolver=neighbours, process=False)
    parts = []
    for node in sorted(scene.graph.nodes_geometry, key=lambda node: str(scene.graph[node][1])):
        T_scene_part, name = scene.graph[node]
        part = scene.geometry[name]
        if isinstance(part, trimesh.Trimesh) and len(part.faces):
            parts.append(_convert(part).moved(T_scene_part))
    if not parts:
        raise ValueError("it holds no triangles")
    mesh = join(parts)
    if not np.isfinite(mesh.vertices).all() or not np.ptp(mesh.vertices, axis=0).any():
        raise ValueError("its vertices are not finite, or all in one place")
    return mesh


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
    return Material(None, (red, green, blue), _texture(image) if image is not None and textured else None)


def _texture(image: Image.Image) -> np.ndarray | None:
    try:
        image.draft("RGB", (TEXTURE_SIDE, TEXTURE_SIDE))
        return np.asarray(image.convert("RGB").resize((TEXTURE_SIDE, TEXTURE_SIDE), Image.Resampling.BILINEAR))
    except OSError:  # a damaged texture leaves the material's plain colour
        return None
