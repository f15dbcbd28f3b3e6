import io
import json
import struct
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import trimesh
from PIL import Image

from data_tools.frames import move_points
from data_tools.meshes import TEXTURE_SIDE, Material, Mesh, join
from data_tools.render.finishes import FINISHES
from data_tools.synth.designs import Design
from data_tools.synth.parts import Parts
from f3dkit.export.colours import dominant_colour, to_linear, to_srgb
from f3dkit.export.drawing import shaded
from f3dkit.export.formats import export
from f3dkit.export.glb import glb_bytes
from f3dkit.export.materials import PbrMaterial, finish_material, usual_albedo
from f3dkit.export.part import Part
from f3dkit.export.surfaces import meshes_in_camera
from f3dkit.export.visibility import Visibility
from f3dkit.export.world import T_world_camera
from f3dkit.scene.library_model import LibraryModel
from tests.f3dkit.test_room_export import parts_of, room_scene

WALLS = list(pairwise([(-2.5, -1), (-2.5, -4), (2.5, -4), (2.5, -1)]))
TABLE = ("table", (-0.9, 0.37, -2.6), (1.3, 0.74, 0.9), 0.3), Design("table", "sled")
SOFA = ("sofa", (1.2, 0.42, -3.4), (1.9, 0.84, 0.9), 0), Design("sofa", "straight")
PICTURE = ("picture", (-0.8, 1.5, -3.985), (1.4, 0.9, 0.03), 0), Design("picture", "canvas")
RUG = ("rug", (-0.5, 0.005, -2.4), (2.8, 0.01, 1.8), 0), Design("rug", "flat")
WINDOW = ("window", (1.2, 1.6, -4), (1.2, 1.1, 0.1), 0), Design("window", "casement", {"blind": "none"})
SRGB = {  # by finish
    "wall": (0.9, 0.9, 0.9),
    "ceiling": (0.9, 0.9, 0.9),
    "floor": (0.6, 0.5, 0.4),
    "worktop": (0.7, 0.45, 0.2),
    "metal": (0.2, 0.2, 0.25),
    "fabric": (0.25, 0.4, 0.65),
}


def furnished(*things, walls=WALLS, pitch=0.35):
    scene = room_scene(walls, [pose for pose, _ in things], pitch=pitch, focal_px=230)
    objects = replace(scene.objects, design=[design for _, design in things])
    boxes = np.zeros((len(things), 4))
    owner = Visibility.of(meshes_in_camera(replace(scene, objects=objects)), scene.camera).mesh if things else None
    for index in range(len(things)):
        if len(places := np.argwhere(owner == index)[:, ::-1]):
            boxes[index] = np.r_[places.min(0), places.max(0) + 1]
    return replace(scene, objects=replace(objects, box_2d=boxes))


def photo_of(scene, paints=(), light=lambda points, normals: 1):
    """A paint is a finish's sRGB colour, or a function of world points. So is the light, which is linear."""
    pose, paints = T_world_camera(scene), SRGB | dict(paints)
    room = [part.mesh.moved(np.linalg.inv(pose)) for part in parts_of(scene).values() if part.index is None]
    meshes = [*meshes_in_camera(scene), *room]
    seen = Visibility.of(meshes, scene.camera)
    points = move_points(pose, scene.camera.rays() * seen.depth_m[..., None])
    srgb = np.zeros(points.shape)
    for number, material in enumerate(join(meshes).materials):
        paint, at = paints.get((material.finish or "").partition(":")[0], (0.5, 0.3, 0.2)), seen.material == number
        srgb[at] = paint(points[at]) if callable(paint) else paint
    return np.rint(255 * to_srgb(to_linear(srgb) * light(points, seen.normal @ pose[:3, :3].T))).astype(np.uint8)


def colours_of(scene, photo):
    return {own.name: own.colour for part in parts_of(scene, photo).values() for own in part.materials}


def library_scene():
    """With a model of one red box, and one whose texture is green above and blue below."""
    texture = np.zeros((TEXTURE_SIDE, TEXTURE_SIDE, 3), np.uint8)
    texture[: TEXTURE_SIDE // 2, :, 1] = texture[TEXTURE_SIDE // 2 :, :, 2] = 200
    kit = Parts()
    kit.box("a", (-0.5, 0), 1, 1)
    kit.box("b", (0, 0.5), 1, 1)
    mesh = replace(kit.mesh(), materials=(Material(colour=(0.8, 0.1, 0.1), name="lacquer"), Material(texture=texture)))
    scene = furnished(SOFA)
    return replace(scene, objects=replace(scene.objects, library_model=[LibraryModel("mine", (), mesh)])), texture


def read_glb(data):
    """Its JSON, and its images."""
    length = struct.unpack("<I", data[12:16])[0]
    tree, binary = json.loads(data[20 : 20 + length]), data[28 + length :]
    views = [tree["bufferViews"][image["bufferView"]] for image in tree.get("images", ())]
    return tree, [np.array(Image.open(io.BytesIO(binary[v["byteOffset"] :][: v["byteLength"]]))) for v in views]


def lamplight(points, normals):
    """Dim, warm, from above and to one side, and fading across the room."""
    return np.exp(normals @ (0.25, 0.3, 0) + 0.1 * points[..., 0])[..., None] * (0.42, 0.33, 0.25)


def test_parts_get_their_own_colours_with_the_light_taken_out():
    scene = furnished(TABLE, SOFA)
    photo = photo_of(scene, light=lamplight)
    colours = colours_of(scene, photo)
    names = ("table-1:worktop", "sofa-2:fabric", "sofa-2:fabric:seat", "room-floor", "room-wall-1", "room-wall-3")
    true = np.array([SRGB[finish] for finish in ("worktop", "fabric", "fabric", "floor", "wall", "wall")])
    ratios = np.array([colours[name] for name in names]) / true
    assert 0.85 < ratios.mean() < 1.05, "exposure is only partly made up"
    np.testing.assert_allclose(ratios, ratios.mean(), atol=0.06)
    assert np.abs(photo[40, 160] / 255 - SRGB["wall"]).max() > 0.3, "the photo itself is far off"


@pytest.mark.parametrize("shift", [(0, 0), (0, 3), (2, -3)])
def test_thin_legs_keep_their_colour_when_the_mesh_is_some_pixels_off(shift):
    scene = furnished(TABLE)
    colours = colours_of(scene, np.roll(photo_of(scene), shift, (0, 1)))
    np.testing.assert_allclose(colours["table-1:metal"], SRGB["metal"], atol=0.06)


@pytest.mark.parametrize("seed", range(5))
def test_clutter_shadows_and_highlights_leave_the_dominant_colour_alone(seed):
    rng = np.random.default_rng(seed)
    true = rng.uniform(0.1, 0.4, 3)
    pixels = np.r_[
        true * rng.normal(1, 0.03, (500, 1)),
        true * rng.uniform(0.3, 0.7, (180, 1)),
        true + rng.uniform(0.3, 0.6, (50, 1)),
        rng.random((270, 3)),
    ]
    np.testing.assert_allclose(dominant_colour(rng.permutation(pixels)), true, rtol=0.1)


def test_an_unseen_part_takes_its_kins_colour_or_else_the_usual_one():
    behind = ("sofa", (0, 0.42, 2), (1.9, 0.84, 0.9), 0), SOFA[1]
    top_only = ("table", (0, 0.37, -0.55), (1.6, 0.74, 1.4), 0), Design("table", "pedestal")
    scene = furnished(behind, top_only)
    colours = colours_of(scene, photo_of(scene))
    np.testing.assert_allclose(colours["sofa-1:fabric"], to_srgb(usual_albedo("fabric")))
    np.testing.assert_allclose(colours["table-2:wood"], SRGB["worktop"], atol=0.06)


def test_roughness_and_metalness_follow_the_finish():
    made = {finish: finish_material(finish, finish, usual_albedo(finish)) for finish in FINISHES}
    assert made["mirror"].roughness < made["porcelain"].roughness < made["wood"].roughness < made["fabric"].roughness
    assert {name for name, own in made.items() if own.metalness} >= {"mirror", "chrome", "steel", "brass"}
    assert not any(made[name].metalness for name in ("wood", "fabric", "glass", "screen", "porcelain"))
    assert made["glass"].opacity < 1 and not finish_material("", "metal", np.full(3, 0.02)).metalness


def test_matching_chairs_are_instances_of_one_mesh_and_nodes_name_their_design():
    design = Design("chair", "cantilever").completed((0.5, 0.9, 0.55))
    places = [((-1, 0.45, -3), 0.5), ((0, 0.45, 3), 0.5), ((1, 0.45, -3), 0.6)]  # the second is behind the camera
    scene = furnished(*((("chair", centre, (width, 0.9, 0.55), 0), design) for centre, width in places))
    tree, _ = read_glb(glb_bytes(scene, list(parts_of(scene, photo_of(scene)).values())))
    assert [node["mesh"] for node in tree["nodes"][:3]] == [0, 0, 1]
    names = [tree["materials"][own["material"]]["name"] for own in tree["meshes"][0]["primitives"]]
    assert names == ["chair-1:metal", "chair-1:office"]
    assert tree["nodes"][1]["extras"].items() >= {"kind": "cantilever", "attributes": design.attributes}.items()


def test_a_reader_finds_every_face_of_an_object_under_its_node(tmp_path):
    scene = furnished(TABLE, SOFA)
    loaded = trimesh.load_scene(export(scene, photo_of(scene), tmp_path, "a", ["glb"])[0])
    for name, mesh in zip(scene.objects.names(), meshes_in_camera(scene), strict=True):
        children = [loaded.graph[child] for child in loaded.graph.transforms.children[name]]
        whole = trimesh.util.concatenate([loaded.geometry[own].copy().apply_transform(T) for T, own in children])
        expected = trimesh.Trimesh(mesh.moved(T_world_camera(scene)).vertices, mesh.faces)
        assert len(children) == len(mesh.materials) and whole.area == pytest.approx(expected.area)
        np.testing.assert_allclose(whole.bounds, expected.bounds, atol=1e-5)


def test_a_library_model_keeps_its_colours_and_its_texture_stays_upright():
    scene, texture = library_scene()
    data = glb_bytes(scene, list(parts_of(scene, photo_of(scene)).values()))
    tree, images = read_glb(data)
    assert tree["materials"][0]["name"] == "sofa-1:lacquer" and tree["nodes"][0]["extras"]["model"] == "mine"
    factor = tree["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"]
    np.testing.assert_allclose(to_srgb(np.array(factor)), (0.8, 0.1, 0.1, 1))
    np.testing.assert_array_equal(images[0], texture)
    box = list(trimesh.load_scene(io.BytesIO(data), "glb").geometry.values())[1]
    np.testing.assert_allclose(box.visual.uv[:, 1], box.vertices[:, 1] > 0, atol=1e-6)


def test_a_free_form_shape_has_the_photos_colours_on_its_vertices():
    scene = furnished((("ottoman", (0, 0.6, -2.5), (1.2, 1.2, 1.2), 0), None))
    scene.objects.voxels[0] = np.linalg.norm(np.mgrid[:32, :32, :32] - 15.5, axis=0) < 15
    scene = replace(scene)
    photo = photo_of(scene, {"": lambda points: np.where(points[:, :1] < 0, (0.7, 0.2, 0.2), (0.2, 0.2, 0.7))})
    ball = parts_of(scene, photo)["ottoman-1"]
    x, y, z = ball.mesh.vertices.T
    for side, channel in ((-1, 0), (1, 2)):
        assert set(ball.colours[(abs(x - 0.25 * side) < 0.1) & (y > 0) & (z > 0.3)].argmax(1)) == {channel}


def test_every_srgb_level_survives_a_glb(tmp_path):
    levels = np.arange(256)
    vertices, faces = np.random.default_rng(0).random((256, 3)), np.c_[levels[:-2], levels[1:-1], levels[2:]]
    mesh, material = Mesh.of(vertices, faces, Material()), PbrMaterial("a", np.ones(3))
    part = Part("room", mesh, (material,), np.eye(4), colours=np.repeat(levels[:, None], 3, axis=1) / 255)
    (path := tmp_path / "a.glb").write_bytes(glb_bytes(room_scene([]), [part]))
    linear = trimesh.load_scene(path, process=False).geometry["room"].visual.vertex_attributes["color"][:, 0]
    np.testing.assert_allclose(np.unique(255 * to_srgb(linear)), levels, atol=0.01)


def test_a_box_has_sharp_edges_and_a_cushion_has_none():
    kit = Parts()
    kit.box("box", (1, 2), 0.3, 0.5)
    kit.cushion("cushion", 0.6, 0.2, 0.6)
    mesh = kit.mesh()
    materials = tuple(PbrMaterial(own.finish, np.ones(3)) for own in mesh.materials)
    box, cushion = Part("a", mesh, materials, np.eye(4)).primitives
    face_normals = trimesh.Trimesh(box.vertices, box.faces, process=False).face_normals
    np.testing.assert_allclose(box.normals[box.faces], face_normals[:, None].repeat(3, axis=1), atol=1e-6)
    is_same_point = (cushion.vertices[:, None] == cushion.vertices).all(-1)
    assert len(box.vertices) == 24 and (cushion.normals @ cushion.normals.T)[is_same_point].min() > 0.999
    assert (np.vecdot(cushion.normals, cushion.vertices) > 0).all()


def test_the_picture_gives_each_object_one_hue():
    scene = furnished(TABLE, SOFA)
    meshes = meshes_in_camera(scene)
    hue = np.array(shaded(meshes, np.zeros(3), scene.camera.rays()).convert("RGB").convert("HSV"), int)[..., 0]
    table, sofa = (hue[Visibility.of(meshes, scene.camera).mesh == index] for index in (0, 1))
    assert max(np.ptp(table), np.ptp(sofa)) < 8 < abs(table[0] - sofa[0])


def test_obj_and_ply_carry_each_parts_colour(tmp_path):
    scene = furnished(TABLE)
    scene = replace(scene, objects=scene.objects.with_voxels_of_meshes())
    obj, _, ply = export(scene, photo_of(scene), tmp_path, "a", ["obj", "ply"])
    meshes, cloud = trimesh.load_scene(obj).geometry.values(), trimesh.load(ply)
    table = [mesh for mesh in meshes if mesh.visual.material.name.startswith("table_1")]
    vertices = np.concatenate([mesh.vertices for mesh in table])
    vertex_colours = np.concatenate([[mesh.visual.material.diffuse] * len(mesh.vertices) for mesh in table])
    for points, colours in ((vertices, vertex_colours), (cloud.vertices, cloud.colors)):
        for finish, is_there in (("metal", points[:, 1] < 0.5), ("worktop", points[:, 1] > 0.72)):
            np.testing.assert_allclose(np.median(colours[is_there, :3], axis=0) / 255, SRGB[finish], atol=0.06)
