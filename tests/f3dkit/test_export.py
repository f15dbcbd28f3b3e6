import json
import os
import shutil
import struct
import subprocess
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import trimesh
from PIL import Image

from data_tools.binvox import Binvox
from data_tools.errors import InputError
from data_tools.frames import Camera, axis_rotation, wxyz_from_matrix
from data_tools.meshes import Material, Mesh, join
from data_tools.raycast import RayCaster
from f3dkit.export.formats import SUFFIXES, export
from f3dkit.export.pages import html_bytes, index_card
from f3dkit.export.parts import scene_parts
from f3dkit.export.summary import as_text
from f3dkit.export.surfaces import grid_mesh, object_meshes
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Plane, Scene, SceneObjects
from tests.f3dkit.test_materials import PICTURE, RUG, SOFA, TABLE, WINDOW, furnished, library_scene, photo_of

HOSTILE = "</script><img src=x onerror=alert(1)>\n\x1b[2J"
R_CAMERA_WORLD = axis_rotation("z", 0.04) @ axis_rotation("x", 0.25) @ np.diag([1.0, -1, -1])
CENTRES_M, SIZES_M = np.array([(-0.8, 0.3, -3.2), (0.9, 0.45, -2.8)]), np.array([(1.2, 0.6, 0.8), (0.5, 0.9, 0.5)])


def in_camera(points_world):
    return (np.array(points_world) - (0, 1.5, 0)) @ R_CAMERA_WORLD.T


def known_scene(cx=160, cy=120):
    """Two solid boxes before a wall, and a photo in which they are red and blue on green."""
    camera, up = Camera(320, 240, 260, 260, cx, cy), R_CAMERA_WORLD[:, 1]
    rotations = wxyz_from_matrix(np.array([R_CAMERA_WORLD @ axis_rotation("y", yaw) for yaw in (0.4, -1)]))
    pose = (in_camera(CENTRES_M), rotations, SIZES_M, np.ones((2, 32, 32, 32), np.float16), SIZES_M)
    objects = SceneObjects(np.array(["bed", HOSTILE]), np.array([0.9, 0.6]), np.zeros((2, 4)), *pose)
    cube = trimesh.creation.box()
    cubes = [Mesh.of(cube.vertices, cube.faces, Material()).moved(box) for box in objects.cuboids()]
    owner = owners(cubes, np.zeros(3), camera.rays())
    places = [np.argwhere(owner == index)[:, ::-1] for index in (0, 1)]
    objects = replace(objects, box_2d=np.array([np.r_[own.min(0), own.max(0) + 1] for own in places], float))
    wall = Plane("wall", R_CAMERA_WORLD[:, 2].tolist(), 4.5, in_camera([(-3, 0, -4.5), (3, 0, -4.5)]).tolist())
    planes = (Plane("floor", up.tolist(), 1.5), Plane("ceiling", (-up).tolist(), 1.1), wall)
    depth_m = 1 / np.max([camera.rays() @ plane.normal / -plane.distance for plane in planes], axis=0)
    photo = np.array([(200, 30, 30), (30, 30, 200), (40, 160, 40)], np.uint8)[owner]
    return Scene(camera, "given", objects, depth_m.astype(np.float32), tuple(up), planes), photo, owner


def owners(meshes, origin, rays):
    whole = join(meshes)
    face = RayCaster(whole).first_hits(origin, rays.reshape(-1, 3)).face
    return np.where(face >= 0, whole.face_material[face], -1).reshape(rays.shape[:2])


def gltf_tree(path):
    data = path.read_bytes()
    return json.loads(data[20 : 20 + struct.unpack("<I", data[12:16])[0]])


@pytest.mark.parametrize("centre", [(160, 120), (166, 109)])
def test_through_its_own_camera_the_glb_shows_each_object_where_the_json_says(tmp_path, centre):
    scene, photo, expected = known_scene(*centre)
    tree = gltf_tree(path := export(scene, photo, tmp_path, "a", ["glb"])[0])
    poses = {node["name"]: np.reshape(node.get("matrix", np.eye(4)), (4, 4)).T for node in tree["nodes"]}
    assert list(poses) == ["bed-1", f"{HOSTILE}-2", "room-floor", "room-wall-1", "room-ceiling", "camera"]
    loaded = trimesh.load_scene(path, process=False, merge_primitives=True).geometry
    geometry = list(loaded.values())
    meshes = [
        Mesh.of(own.vertices, own.faces, Material()).moved(T) for own, T in zip(geometry, poses.values(), strict=False)
    ]

    lens, eye = tree["cameras"][0]["perspective"], poses["camera"]
    x, y = np.meshgrid((np.arange(320) + 0.5) / 160 - 1, 1 - (np.arange(240) + 0.5) / 120)
    reach = np.tan(lens["yfov"] / 2)
    seen = owners(
        meshes, eye[:3, 3], np.dstack([x * reach * lens["aspectRatio"], y * reach, -np.ones_like(x)]) @ eye[:3, :3].T
    )
    for index, box in enumerate(scene.objects.box_2d):
        places = np.argwhere(seen == index)[:, ::-1]
        np.testing.assert_allclose(np.r_[places.min(0), places.max(0) + 1], box, atol=3)
        assert ((seen == index) & (expected == index)).sum() > 0.93 * (expected == index).sum()
    assert (seen >= 0).mean() > 0.98, "the room is behind all the rest"

    np.testing.assert_allclose([pose[:3, 3] for pose in poses.values()][:2], CENTRES_M, atol=1e-6)
    np.testing.assert_allclose(poses["bed-1"][:3, :3], axis_rotation("y", 0.4), atol=1e-6)
    np.testing.assert_allclose([mesh.vertices[:, 1].min() for mesh in meshes], [0, 0, 0, 0, 2.6], atol=1e-4)
    np.testing.assert_allclose(
        [own.face_normals[0] for own in geometry[2:]], [(0, 1, 0), (0, 0, 1), (0, -1, 0)], atol=1e-4
    )
    colours = [own.materials[0].colour for own in scene_parts(scene, photo)]
    assert np.argmax(colours[:4], axis=1).tolist() == [0, 2, 1, 1]


@pytest.mark.parametrize("seed", range(4))
def test_any_grid_gives_a_closed_outward_mesh_inside_its_box(seed):
    grid = np.random.default_rng(seed).choice([0, 0.25, 0.26, 1], (12, 12, 12)) * (seed > 0)
    mesh = grid_mesh(grid, np.array([1, 2, 3]))
    solid = trimesh.Trimesh(mesh.vertices, mesh.faces)
    assert solid.is_watertight and solid.volume > 1 and (np.abs(mesh.vertices) <= np.array([0.5, 1, 1.5]) + 1e-6).all()


def test_a_mesh_follows_its_cells_and_drops_specks():
    grid = np.zeros((32, 32, 32))
    grid[16:, :, 16:] = grid[2, 2, 2] = 1
    vertices = grid_mesh(grid, np.array([2, 1, 4])).vertices
    np.testing.assert_allclose([vertices.min(0), vertices.max(0)], [(0, -0.5, 0), (1, 0.5, 2)], atol=0.03)


def test_unsure_legs_still_reach_the_floor():
    scene, _, _ = known_scene()
    scene.objects.voxels[0, :, :16] = 0
    scene.objects.voxels[0, 4:8, :16, 4:8] = 0.05
    assert object_meshes(scene)[0].vertices[:, 1].min() == pytest.approx(-0.3, abs=0.02)


def test_without_a_predicted_floor_the_objects_give_it():
    scene, _, _ = known_scene()
    np.testing.assert_allclose(T_world_camera(replace(scene, up=None, planes=())), T_world_camera(scene), atol=2e-3)


def test_every_format_holds_the_same_scene_and_may_be_written_again(tmp_path):
    scene, photo, _ = known_scene()
    for _ in range(2):
        assert len(export(scene, photo, tmp_path, "a", SUFFIXES)) == len(SUFFIXES) + 2, "with the NPZ and the MTL"
    meshes = trimesh.load_scene(tmp_path / "a.obj", split_objects=True, group_material=False).geometry
    np.testing.assert_allclose(meshes["bed-1"].bounds.mean(0), CENTRES_M[0], atol=0.01)
    cloud = trimesh.load(tmp_path / "a.ply")
    np.testing.assert_allclose(cloud.vertices.reshape(2, -1, 3).mean(1), CENTRES_M, atol=1e-4)
    assert cloud.colors[0].tolist() == pytest.approx([224, 36, 36, 255], abs=10), "the photo's red, fully exposed"
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        assert [name.count("/") for name in archive.namelist()] == [1, 1, 1]
        assert Binvox.from_bytes(archive.read("f3dkit-voxels/bed-1.binvox")).grid.all()
    np.testing.assert_allclose(Image.open(tmp_path / "a.tiff"), scene.layout_depth_m, rtol=1e-5)
    assert "\x1b" not in as_text(scene) and len(as_text(scene).splitlines()) == 3

    (tmp_path / "b.obj").write_text("v 0 0 0")
    assert export(scene, photo, tmp_path, "b", ["obj"]) == [tmp_path / "b-2.obj", tmp_path / "b-2.mtl"]
    assert (tmp_path / "b.obj").read_text() == "v 0 0 0"
    with pytest.raises(InputError, match="320×240"):
        export(scene, photo[:100], tmp_path, "c")


def variants(tmp_path):
    scene, photo, _ = known_scene(166, 109)
    scene = scene.with_warning("hostile", HOSTILE)
    empty = scene.with_objects(np.zeros(2, bool))
    kinds = {"whole": scene, "empty": empty, "unlevelled": replace(scene, up=None, planes=())}
    kinds["bare"] = replace(empty, up=None, planes=())
    kinds["curved"] = replace(scene, objects=replace(scene.objects, voxels=np.tril(scene.objects.voxels)))
    return [path for stem, own in kinds.items() for path in export(own, photo, tmp_path, stem, SUFFIXES)]


def test_the_index_counts_classes_and_shows_warnings_as_text():
    scene, photo, _ = known_scene()
    scene = scene.with_objects(np.array([0, 0, 0])).with_warning("dark", "Too <dark>.")
    text = html_bytes("index.html", cards=[index_card("a", "a.html", scene, photo)], failures=[]).decode()
    assert "bed ×3" in text and "Too &lt;dark&gt;." in text


def test_the_glb_passes_khronos_validator(tmp_path):
    has_it = shutil.which("node") and not subprocess.run(["node", "-e", "require('gltf-validator')"]).returncode
    if not has_it and not os.environ.get("F3D_TEST_TOOLS"):
        pytest.skip("needs gltf-validator from npm, on $NODE_PATH")
    script = "require('gltf-validator').validateBytes(fs.readFileSync(0)).then(r => console.log(JSON.stringify(r)))"
    paths = [path for path in variants(tmp_path) if path.suffix == ".glb"]
    for stem, scene in (("designs", furnished(TABLE, SOFA, PICTURE, RUG, WINDOW)), ("library", library_scene()[0])):
        paths += export(scene, photo_of(scene), tmp_path, stem, ["glb"])
    for path in paths:
        report = subprocess.run(["node", "-e", script], input=path.read_bytes(), capture_output=True, check=True)
        issues = json.loads(report.stdout)["issues"]
        assert issues["numErrors"] == issues["numWarnings"] == 0, issues["messages"][:3]
