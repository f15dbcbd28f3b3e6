"""Wavefront OBJ, with its MTL file and textures. It keeps to the original statements, which every reader knows."""

from collections.abc import Iterable, Mapping

import numpy as np

from data_tools.store.bundles import Bundle, Content, portable
from f3dkit.export.materials import PbrMaterial
from f3dkit.export.part import Part, Primitive
from f3dkit.export.text import ascii_word, distinct, one_word
from f3dkit.export.texturing import image_file, textured_primitives

_MAX_SHININESS = 1000  # Blender takes Ns to be this times (1 − roughness)²
_MAX_SPECULAR = 0.5


def obj_content(parts: list[Part]) -> Content:
    """In the world frame, with an object and a group for each part."""
    groups = {
        name: [own.moved(part.T_world_part) for own in primitives]
        for name, part, primitives in zip(
            distinct(one_word(part.name) for part in parts), parts, textured_primitives(parts), strict=True
        )
    }
    return obj_with_materials(groups)


def obj_with_materials(groups: Mapping[str, list[Primitive]]) -> Content:
    """The files STEM.obj, STEM.mtl and STEM.textures/*. The groups' names are single words."""
    materials = dict.fromkeys(own.material for primitives in groups.values() for own in primitives)
    names = dict(zip(materials, distinct(ascii_word(own.name) for own in materials), strict=True))
    images = {own: image_file(own.texture) for own in materials if own.texture is not None}
    geometry = "".join(_statements(groups, names)).encode()

    def bundle(stem: str) -> Bundle:
        stem = portable(stem)  # neither file can quote a name, and readers disagree on their encoding
        paths = {own: f"{stem}.textures/{number}{end}" for number, (own, (end, _)) in enumerate(images.items(), 1)}
        library = "# f3dkit\n" + "".join(_material(own, name, paths.get(own)) for own, name in names.items())
        files = {f"{stem}.mtl": library.encode()} | {paths[own]: data for own, (_, data) in images.items()}
        return Bundle(f"# f3dkit: metres, y up\nmtllib {stem}.mtl\n".encode() + geometry, files)

    return bundle


def bare_obj_bytes(primitive: Primitive) -> bytes:
    """With no material."""
    return _geometry(primitive, 0, 0).encode()


def _statements(groups: Mapping[str, list[Primitive]], material_names: Mapping[PbrMaterial, str]) -> Iterable[str]:
    vertex_count = uv_count = 0
    for name, primitives in groups.items():
        yield f"o {name}\ng {name}\n"
        for own in primitives:
            yield _geometry(own, vertex_count, uv_count, f"usemtl {material_names[own.material]}\n")
            vertex_count += len(own.vertices)
            uv_count += len(own.uv) * (own.material.texture is not None)


def _geometry(primitive: Primitive, earlier_vertices: int, earlier_uv: int, before_faces: str = "") -> str:
    text = _lines("v %.5f %.5f %.5f", primitive.vertices) + _lines("vn %.3f %.3f %.3f", primitive.normals)
    vertices = primitive.faces + earlier_vertices + 1
    if primitive.material.texture is None:
        return text + before_faces + _lines("f" + " %d//%d" * 3, np.dstack([vertices, vertices]))
    corners = np.dstack([vertices, primitive.faces + earlier_uv + 1, vertices])
    return text + _lines("vt %.5f %.5f", primitive.uv) + before_faces + _lines("f" + " %d/%d/%d" * 3, corners)


def _lines(template: str, rows: np.ndarray) -> str:
    """As np.savetxt, in a quarter of its time."""
    return f"{template}\n" * len(rows) % tuple(rows.ravel().tolist())


def _material(material: PbrMaterial, name: str, texture_path: str | None) -> str:
    """Many readers multiply the colour by the texture, so with one it is white."""
    colour, gloss = np.ones(3) if texture_path else material.colour, 1 - material.roughness
    rows = {"Ka": colour, "Kd": colour, "Ks": np.full(3, _MAX_SPECULAR * gloss)}
    lines = [f"newmtl {name}", *("{} {:.4f} {:.4f} {:.4f}".format(key, *own) for key, own in rows.items())]
    lines += [f"Ns {_MAX_SHININESS * gloss**2:.1f}", f"d {material.opacity:.2f}", "illum 2"]
    if texture_path:
        lines += [f"map_Kd {texture_path}", *[f"map_Ke {texture_path}"] * material.glows]
    return "\n" + "\n".join(lines) + "\n"
