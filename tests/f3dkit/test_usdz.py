import io
import struct
import zipfile

import numpy as np
import pytest
from PIL import Image

from data_tools.frames import move_points
from data_tools.meshes import Material, Mesh, join
from f3dkit.export.colours import to_srgb
from f3dkit.export.formats import export
from f3dkit.export.world import T_world_camera
from tests.f3dkit.exported_rooms import AWKWARD, AWKWARD_IN_XML, assert_looks_like_the_room, painted_room
from tests.f3dkit.test_materials import PICTURE, WINDOW, furnished, library_scene, photo_of

pytest.importorskip("pxr", reason="needs the usd extra")
from pxr import Usd, UsdGeom, UsdShade, UsdValidation

from f3dkit.export.usdz import usdz_bytes

# What `usdchecker --arkit` allowed, of what could be here. OpenUSD's validators check only the package's side of that.
ARKIT_PRIMS = {"Xform", "Scope", "Mesh", "Camera", "Material", "Shader"}
ARKIT_SHADERS = {"UsdPreviewSurface", "UsdUVTexture", "UsdPrimvarReader_float2"}


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    (path := tmp_path_factory.mktemp("usdz") / "room.usdz").write_bytes(usdz_bytes(*painted_room(), AWKWARD))
    return path


def test_packages_pass_every_validator_and_the_rules_of_quick_look(room, tmp_path):
    paths = [room]
    for number, scene in enumerate((furnished(PICTURE, WINDOW), library_scene()[0], furnished(walls=[]))):
        paths += export(scene, photo_of(scene), tmp_path, str(number), ["usdz"])
    validators = UsdValidation.ValidationRegistry().GetOrLoadAllValidators()
    assert "usdUtilsValidators:RootPackageValidator" in {own.GetMetadata().name for own in validators}
    for path in paths:
        stage = Usd.Stage.Open(str(path))
        assert [error.GetMessage() for error in UsdValidation.ValidationContext(validators).Validate(stage)] == []
        assert (UsdGeom.GetStageMetersPerUnit(stage), UsdGeom.GetStageUpAxis(stage)) == (1, "Y")
        assert {prim.GetTypeName() for prim in stage.Traverse()} <= ARKIT_PRIMS
        shaders = [UsdShade.Shader(prim) for prim in stage.Traverse() if prim.IsA(UsdShade.Shader)]
        assert {shader.GetShaderId() for shader in shaders} <= ARKIT_SHADERS
        layer, *textures = (entries := zipfile.ZipFile(path).infolist())
        assert layer.filename.endswith(".usdc") and all(own.filename.endswith((".png", ".jpg")) for own in textures)
        for entry in entries:
            header = 30 + sum(struct.unpack_from("<HH", path.read_bytes(), entry.header_offset + 26))
            assert entry.compress_type == zipfile.ZIP_STORED and (entry.header_offset + header) % 64 == 0


def test_the_stage_shows_the_room_under_its_names(room):
    stage, meshes = Usd.Stage.Open(str(room)), []
    for mesh in (UsdGeom.Mesh(prim) for prim in stage.Traverse() if prim.IsA(UsdGeom.Mesh)):
        surface = UsdShade.MaterialBindingAPI(mesh).ComputeBoundMaterial()[0].ComputeSurfaceSource()[0]
        colour, texture, uv = surface.GetInput("diffuseColor"), None, None
        if colour.HasConnectedSource():
            file = UsdShade.Shader(colour.GetConnectedSource()[0]).GetInput("file").Get().path
            texture = np.array(Image.open(io.BytesIO(zipfile.ZipFile(room).read(file))))
            uv = UsdGeom.PrimvarsAPI(mesh).GetPrimvar("st").Get()
        material = Material(colour=to_srgb(np.array(colour.Get())), texture=texture)
        own = Mesh.of(
            mesh.GetPointsAttr().Get(), np.reshape(mesh.GetFaceVertexIndicesAttr().Get(), (-1, 3)), material, uv
        )
        meshes.append(own.moved(np.array(mesh.ComputeLocalToWorldTransform(0)).T))
    assert_looks_like_the_room(join(meshes))

    root = stage.GetDefaultPrim()
    labels = [prim.GetMetadata("displayName") for prim in (root, *root.GetChildren())]
    assert labels[0] == AWKWARD_IN_XML and {"table-1", f"{AWKWARD_IN_XML}-7", "room-wall-6"} <= set(labels)
    assert root.GetChild("chair_2").GetCustomData()["kind"] == "dining"
    assert usdz_bytes(*painted_room(), AWKWARD) == room.read_bytes()


def test_its_camera_projects_as_the_photos_does(room):
    scene, stage = painted_room()[0], Usd.Stage.Open(str(room))
    frustum = UsdGeom.Camera(stage.GetPrimAtPath("/scene/camera")).GetCamera().frustum
    points = np.random.default_rng(0).uniform((-1, -1, 1), (1, 1, 4), (9, 3))
    world = np.c_[move_points(T_world_camera(scene), points), np.ones(9)]
    clip = world @ np.array(frustum.ComputeViewMatrix() * frustum.ComputeProjectionMatrix())
    pixels = (clip[:, :2] / clip[:, 3:] * (1, -1) + 1) * (160, 120)
    np.testing.assert_allclose(pixels, scene.camera.project(points), atol=0.01)
