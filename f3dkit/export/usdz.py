"""A scene as a USDZ package, in the part of USD that Apple's Quick Look reads."""

import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from pxr import Gf, Kind, Sdf, Usd, UsdGeom, UsdShade, Vt

from f3dkit.export.cameras import CLIPPING_M, T_CAMERA_OPENGL, PlacedCamera, placed_cameras
from f3dkit.export.colours import to_linear
from f3dkit.export.materials import PbrMaterial
from f3dkit.export.part import Part, Primitive, facts_of
from f3dkit.export.text import ascii_word, distinct, legal_text
from f3dkit.export.texturing import image_file, textured_primitives
from f3dkit.scene import Scene

_ROOT, _LOOKS, _LAYER = "/scene", "/scene/materials", "scene.usdc"
_APERTURE = 0.36  # a 36 mm film, in the tenths of a stage's unit that USD measures lenses in
_FILE_TIME_S = 10**9  # the package records its files' times, and one scene should give the same bytes
_TYPES = Sdf.ValueTypeNames


def usdz_bytes(scene: Scene, parts: list[Part], title: str) -> bytes:
    stage = Usd.Stage.CreateInMemory()
    UsdGeom.SetStageMetersPerUnit(stage, 1)
    UsdGeom.SetStageUpAxis(stage, UsdGeom.Tokens.y)
    root = _named(UsdGeom.Xform.Define(stage, _ROOT), title).GetPrim()
    stage.SetDefaultPrim(root)
    Usd.ModelAPI(root).SetKind(Kind.Tokens.component)
    UsdGeom.Scope.Define(stage, _LOOKS)

    primitives, cameras, images = textured_primitives(parts), placed_cameras(scene), dict[str, bytes]()
    materials = dict.fromkeys(own.material for listed in primitives for own in listed)
    looks = {
        material: _add_material(stage, path, material, _add_image(images, material.texture))
        for material, path in zip(materials, _paths(_LOOKS, (own.name for own in materials)), strict=True)
    }
    paths = _paths(_ROOT, [own.name for own in cameras] + [own.name for own in parts])
    for part, path, listed in zip(parts, paths[len(cameras) :], primitives, strict=True):
        holder = _named(UsdGeom.Xform.Define(stage, path), part.name)
        holder.AddTransformOp().Set(Gf.Matrix4d(part.T_world_part.T))
        Usd.ModelAPI(holder).SetKind(Kind.Tokens.subcomponent)
        holder.GetPrim().SetCustomData(_custom_data(facts_of(scene, part)))
        for mesh_path, primitive in zip(_paths(path, (own.material.name for own in listed)), listed, strict=True):
            _add_mesh(stage, mesh_path, primitive, looks[primitive.material])
    for camera, path in zip(cameras, paths, strict=False):
        _add_camera(stage, path, camera)
    return _package(stage, images)


def _paths(parent: str, names: Iterable[str]) -> list[str]:
    return [f"{parent}/{name}" for name in distinct(map(ascii_word, names))]


def _add_image(images: dict[str, bytes], texture: np.ndarray | None) -> str | None:
    """Returns its path in the package."""
    if texture is None:
        return None
    suffix, data = image_file(texture)
    images[path := f"textures/{len(images) + 1}{suffix}"] = data
    return path


def _named(schema: UsdGeom.Xformable, name: str) -> UsdGeom.Xformable:
    """A prim's own name is an identifier, but programs show this one."""
    schema.GetPrim().SetMetadata("displayName", legal_text(name))
    return schema


def _custom_data(facts: dict[str, object]) -> dict[str, object]:
    def converted(value: object) -> object:
        if isinstance(value, dict):
            return _custom_data(value)
        return legal_text(value) if isinstance(value, str) else Gf.Vec3d(value) if isinstance(value, list) else value

    return {name: converted(value) for name, value in facts.items()}


def _add_mesh(stage: Usd.Stage, path: str, primitive: Primitive, look: UsdShade.Material) -> None:
    mesh, vertices = UsdGeom.Mesh.Define(stage, path), primitive.vertices
    mesh.CreatePointsAttr(Vt.Vec3fArray.FromNumpy(vertices))
    mesh.CreateExtentAttr(Vt.Vec3fArray.FromNumpy(np.array([vertices.min(0), vertices.max(0)])))
    mesh.CreateNormalsAttr(Vt.Vec3fArray.FromNumpy(primitive.normals))
    mesh.CreateFaceVertexCountsAttr(Vt.IntArray.FromNumpy(np.full(len(primitive.faces), 3, np.int32)))
    mesh.CreateFaceVertexIndicesAttr(Vt.IntArray.FromNumpy(primitive.faces.ravel().astype(np.int32)))
    mesh.CreateSubdivisionSchemeAttr(UsdGeom.Tokens.none)
    mesh.CreateDoubleSidedAttr(primitive.material.double_sided)
    if primitive.material.texture is not None:
        uv = UsdGeom.PrimvarsAPI(mesh).CreatePrimvar("st", _TYPES.TexCoord2fArray, UsdGeom.Tokens.vertex)
        uv.Set(Vt.Vec2fArray.FromNumpy(primitive.uv.astype(np.float32)))
    UsdShade.MaterialBindingAPI.Apply(mesh.GetPrim()).Bind(look)


def _add_material(stage: Usd.Stage, path: str, material: PbrMaterial, image_path: str | None) -> UsdShade.Material:
    def shader(name: str, kind: str) -> UsdShade.Shader:
        own = UsdShade.Shader.Define(stage, f"{path}/{name}")
        own.CreateIdAttr(kind)
        return own

    look, surface = UsdShade.Material.Define(stage, path), shader("surface", "UsdPreviewSurface")
    look.CreateSurfaceOutput().ConnectToSource(surface.CreateOutput("surface", _TYPES.Token))
    for name, value in (("roughness", material.roughness), ("metallic", material.metalness)):
        surface.CreateInput(name, _TYPES.Float).Set(value)
    if material.opacity < 1:
        surface.CreateInput("opacity", _TYPES.Float).Set(material.opacity)
    colour = surface.CreateInput("emissiveColor" if material.glows else "diffuseColor", _TYPES.Color3f)
    colour.Set(Gf.Vec3f(*to_linear(material.colour).tolist()))
    if material.glows:
        surface.CreateInput("diffuseColor", _TYPES.Color3f).Set(Gf.Vec3f(0))
    if image_path:
        reader, texture = shader("uv", "UsdPrimvarReader_float2"), shader("texture", "UsdUVTexture")
        reader.CreateInput("varname", _TYPES.String).Set("st")
        texture.CreateInput("st", _TYPES.Float2).ConnectToSource(reader.CreateOutput("result", _TYPES.Float2))
        texture.CreateInput("file", _TYPES.Asset).Set(image_path)
        wrap = "repeat" if material.repeats else "clamp"
        for name, token in (("sourceColorSpace", "sRGB"), ("wrapS", wrap), ("wrapT", wrap)):
            texture.CreateInput(name, _TYPES.Token).Set(token)
        colour.ConnectToSource(texture.CreateOutput("rgb", _TYPES.Float3))
    return look


def _add_camera(stage: Usd.Stage, path: str, placed: PlacedCamera) -> None:
    camera = _named(UsdGeom.Camera.Define(stage, path), placed.file or placed.name)
    camera.AddTransformOp().Set(Gf.Matrix4d((placed.T_world_camera @ T_CAMERA_OPENGL).T))
    lens = placed.intrinsics
    focal_length = _APERTURE * lens.fx / lens.width
    camera.CreateFocalLengthAttr(focal_length)
    camera.CreateHorizontalApertureAttr(_APERTURE)
    camera.CreateVerticalApertureAttr(focal_length * lens.height / lens.fy)
    camera.CreateHorizontalApertureOffsetAttr(focal_length * (lens.width / 2 - lens.cx) / lens.fx)
    camera.CreateVerticalApertureOffsetAttr(focal_length * (lens.cy - lens.height / 2) / lens.fy)
    camera.CreateClippingRangeAttr(Gf.Vec2f(*CLIPPING_M))


def _package(stage: Usd.Stage, images: dict[str, bytes]) -> bytes:
    """One binary layer first, and then its textures, uncompressed and aligned."""
    with TemporaryDirectory() as folder:
        stage.GetRootLayer().Export(str(Path(folder, _LAYER)))
        Path(folder, "textures").mkdir()
        for name, data in images.items():
            Path(folder, name).write_bytes(data)
        with Sdf.ZipFileWriter.CreateNew(str(package := Path(folder, "scene.usdz"))) as writer:
            for name in (_LAYER, *images):
                os.utime(path := Path(folder, name), (_FILE_TIME_S, _FILE_TIME_S))
                writer.AddFile(str(path), name)
        return package.read_bytes()
