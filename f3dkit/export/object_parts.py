"""The objects, with a material for each of their finishes."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from data_tools.meshes import Material, Mesh
from f3dkit.export.colours import are_within, dominant_colour, plausible_albedo, to_linear, to_srgb
from f3dkit.export.evidence import Evidence, showing
from f3dkit.export.materials import (
    PbrMaterial,
    are_kin,
    base_finish,
    finish_material,
    shows_in_photos,
    usual_albedo,
)
from f3dkit.export.part import Part
from f3dkit.export.pictured_faces import is_pictured, with_face
from f3dkit.export.sampling import Samples, part_samples, vertex_albedo
from f3dkit.export.surfaces import meshes_in_camera, object_meshes
from f3dkit.export.visibility import area_normals
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Scene, SceneObjects

_MIN_PIXELS = 8  # of the evidence's maps, to tell a part's colour from
_SAME_CLOTH = np.array([2.0, 0.55, 0.2])  # how far shade sets a sofa's base from its seat: lightness, warmth, tint
_MAX_VIEWS = 3  # that an object takes its colours from
_UNKNOWN_FINISH = "hard"
_LIBRARY_ROUGHNESS = 0.7


def object_parts(scene: Scene, views: Sequence[Evidence]) -> list[Part]:
    matching = defaultdict(list)
    objects, pose, parts = scene.objects, T_world_camera(scene), {}
    for index in range(len(objects)):
        matching[_model(objects, index)].append(index)
    for indices in matching.values():
        mesh = object_meshes(scene)[indices[0]]
        materials = _materials(objects, views, indices, mesh)
        for index in indices:
            part = Part(objects.names()[index], mesh, materials, pose @ objects.T_camera_object(index), index)
            best = showing(views, index, _MAX_VIEWS)
            parts[index] = part if objects.library_model[index] else _with_detail(scene, best, index, part)
    return [parts[index] for index in range(len(objects))]


def _model(objects: SceneObjects, index: int) -> Hashable:
    """Equal for objects that match, which then share their materials."""
    model = objects.library_model[index].name if objects.library_model[index] else objects.design[index]
    return (model, *objects.size_m[index].tolist()) if model else index


def _materials(
    objects: SceneObjects, views: Sequence[Evidence], indices: list[int], mesh: Mesh
) -> tuple[PbrMaterial, ...]:
    """One for each of the mesh's own, from all the objects that have this mesh."""
    name, is_from_library = objects.names()[indices[0]], bool(objects.library_model[indices[0]])
    finishes = [own.finish or ("" if is_from_library else _UNKNOWN_FINISH) for own in mesh.materials]
    sightings = [(view, index) for index in indices for view in showing(views, index, _MAX_VIEWS)]
    samples = [
        (finish, Samples.pooled([part_samples(*own, number, finish) for own in sightings if finish]))
        for number, finish in enumerate(finishes)
    ]
    materials = []
    for number, (own, finish) in enumerate(zip(mesh.materials, finishes, strict=True)):
        if finish:
            albedo = _albedo(finish, samples[number][1], samples)
            if albedo is None:
                albedo = usual_albedo(finish) if own.finish else _box_albedo(views, indices[0])
            material = finish_material(f"{name}:{own.finish or 'surface'}", finish, albedo)
        else:
            material = _library_material(f"{name}:{own.name or number + 1}", own)
        materials.append(replace(material, double_sided=is_from_library))  # a stranger's faces may point either way
    return tuple(materials)


def _albedo(finish: str, own: Samples, parts: list[tuple[str, Samples]]) -> np.ndarray | None:
    """From the part's own pixels, or else from those of the object's parts that are most like it."""
    if not shows_in_photos(finish):
        return None
    same = Samples.pooled([samples for other, samples in parts if base_finish(other) == base_finish(finish)])
    if same.pixels < _MIN_PIXELS:
        kin = Samples.pooled([samples for other, samples in parts if are_kin(finish, other)])
        return kin.colour(finish) if kin.pixels >= _MIN_PIXELS else None
    shared = same.colour(finish)
    albedo = own.colour(finish) if _MIN_PIXELS <= own.pixels < same.pixels else shared
    return shared if are_within(albedo, shared, _SAME_CLOTH) else albedo


def _box_albedo(views: Sequence[Evidence], index: int) -> np.ndarray:
    pixels = max((view.albedo[view.boxes[index]].reshape(-1, 3) for view in views), key=len, default=np.zeros(0))
    return plausible_albedo(dominant_colour(pixels)) if len(pixels) else usual_albedo(_UNKNOWN_FINISH)


def _library_material(name: str, material: Material) -> PbrMaterial:
    colour = np.array(material.colour) if material.texture is None else material.texture.mean((0, 1)) / 255
    return PbrMaterial(name, colour, _LIBRARY_ROUGHNESS, texture=material.texture, repeats=True)


def _with_detail(scene: Scene, views: Sequence[Evidence], index: int, part: Part) -> Part:
    """A design's pictures get a texture, and so does a plain box's front. A free-form shape gets vertex colours."""
    objects, mesh = scene.objects, part.mesh
    category = str(objects.category[index])
    if objects.design[index]:
        is_face = np.array([is_pictured(category, own.finish) for own in mesh.materials])[mesh.face_material]
    elif category in ("picture", "whiteboard", "rug") or _is_boxy(mesh):
        is_face = np.ones(len(mesh.faces), bool)
    else:
        usual = to_linear(part.materials[0].colour)
        return replace(part, colours=to_srgb(vertex_albedo(views, index, meshes_in_camera(scene)[index], usual)))
    if is_face.any() and (textured := with_face(objects, views, index, mesh, is_face)):
        return replace(part, mesh=textured[0], materials=(*part.materials, textured[1]))
    return part


def _is_boxy(mesh: Mesh) -> bool:
    """Every face is square to an axis."""
    return bool((np.count_nonzero(area_normals(mesh.vertices, mesh.faces), axis=1) == 1).all())
