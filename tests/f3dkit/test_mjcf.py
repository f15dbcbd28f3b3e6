from dataclasses import replace

import mujoco
import numpy as np
import pytest
from PIL import Image
from scipy.spatial import ConvexHull

from data_tools.frames import move_points
from data_tools.meshes import Material, Mesh, join
from data_tools.store.ledger import Ledger
from data_tools.synth.parts import Parts
from f3dkit.export.formats import export
from f3dkit.export.mjcf import mjcf_content
from f3dkit.export.mjcf.bodies import T_ZUP_YUP
from f3dkit.export.mjcf.cutting import in_two
from f3dkit.export.mjcf.masses import inertial_of
from f3dkit.export.visibility import area_normals
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Support
from tests.benchmarks.simulation import greatest_moves_m
from tests.f3dkit.exported_rooms import (
    AWKWARD,
    AWKWARD_IN_XML,
    FLOOR,
    THINGS,
    assert_looks_like_the_room,
    painted_room,
    room_with,
)

COLLIDING = np.array([0, 0, 0, 1, 0, 0], np.uint8)  # by group


def loaded(path):
    data = mujoco.MjData(model := mujoco.MjModel.from_xml_path(str(path)))
    mujoco.mj_forward(model, data)
    return model, data


def simulated(things, folder):
    return loaded(export(room_with(things), None, folder, "room", ["mjcf"])[0])


@pytest.fixture(scope="module")
def room_path(tmp_path_factory):
    """Its stem is numbered, since a file is in the way."""
    folder, stem = tmp_path_factory.mktemp("mjcf"), AWKWARD[:-1].replace("\\", "")  # MuJoCo opens no such path
    (folder / f"{stem}.xml").touch()
    return Ledger(folder).write_set(stem, {".xml": mjcf_content(*painted_room(), AWKWARD)})[0]


def first_hit(model, data, body, start_m, direction):
    """The distance to the first thing that collides, and its body's name, along a ray in a body's frame."""
    axes, geom = data.body(body).xmat.reshape(3, 3), np.zeros(1, np.int32)
    distance_m = mujoco.mj_ray(
        model, data, data.body(body).xpos + axes @ start_m, axes @ direction, COLLIDING, 1, -1, geom
    )
    return distance_m, model.body(model.geom_bodyid[geom[0]]).name


def test_furniture_is_free_and_stays_still_and_fittings_are_fixed(room_path):
    model, _ = loaded(room_path)
    moves_m = greatest_moves_m(model)
    assert list(moves_m) == ["table-1", "chair-2", "lamp-3", "chair-6", f"{AWKWARD_IN_XML}-7"]
    assert max(moves_m.values()) < 0.002 and model.nexclude == 0 and not model.dof_damping.any()
    assert model.nbody == 1 + len(painted_room()[1]), "no shelf was added"
    for name, (least_kg, most_kg) in {"table-1": (15, 35), "chair-2": (4, 9), "lamp-3": (0.8, 3)}.items():
        assert least_kg < model.body(name).mass[0] < most_kg


def test_a_pushed_table_takes_its_lamp_along_until_a_wall_stops_it(room_path):
    model, data = loaded(room_path)
    away = data.body("room-wall-2").xmat.reshape(3, 3)[:, 1]
    start = data.body("lamp-3").xpos.copy()
    model.geom_friction[:, 0] = 0.3
    while data.time < 5:
        is_slow = data.joint("table-1").qvel[:3] @ away < 0.3
        data.body("table-1").xfrc_applied[:3] = away * is_slow * 4 * model.body("table-1").mass[0]
        mujoco.mj_step(model, data, 5)
    moved_m = data.body("lamp-3").xpos - start
    assert 0.9 < moved_m @ away < 1.3 and abs(moved_m[2]) < 0.01


def test_the_meshes_show_the_room_and_the_camera_is_the_photos(room_path):
    (model, data), scene, meshes = loaded(room_path), painted_room()[0], []
    for geom in np.flatnonzero(model.geom_group == 2):
        mesh, material = model.mesh(model.geom_dataid[geom]), model.geom_matid[geom]
        faces = slice(mesh.faceadr[0], mesh.faceadr[0] + mesh.facenum[0])
        corners = model.mesh_vert[mesh.vertadr[0] + model.mesh_face[faces].ravel()]
        corners = corners @ data.geom_xmat[geom].reshape(3, 3).T + data.geom_xpos[geom]
        texture = uv = None
        if model.mat_texid[material].max() >= 0:
            texture = np.array(Image.open(next(room_path.parent.glob(f"*/{model.mat(material).name}.png"))))
            uv = model.mesh_texcoord[model.mesh_texcoordadr[mesh.id] + model.mesh_facetexcoord[faces].ravel()]
            uv = uv * (1, -1) + (0, 1)
        look = Material(colour=model.mat_rgba[material, :3], texture=texture)
        meshes.append(Mesh.of(corners, np.arange(len(corners)).reshape(-1, 3), look, uv))
    assert_looks_like_the_room(join(meshes).moved(T_ZUP_YUP.T))

    shown, eye = mujoco.MjvScene(model, 1000), mujoco.MjvCamera()
    eye.type, eye.fixedcamid = mujoco.mjtCamera.mjCAMERA_FIXED, model.camera("camera").id
    mujoco.mjv_updateCamera(model, data, eye, shown)
    view, points = (
        mujoco.mjv_averageCamera(*shown.camera),
        np.random.default_rng(0).uniform((-1, -1, 1), (1, 1, 4), (9, 3)),
    )
    offsets = move_points(T_ZUP_YUP @ T_world_camera(scene), points) - view.pos
    x, y = (
        np.array([np.cross(view.forward, view.up), view.up]) @ offsets.T * view.frustum_near / (offsets @ view.forward)
    )
    columns = 160 * (1 + (x - view.frustum_center) / view.frustum_width)
    rows = 240 * (view.frustum_top - y) / (view.frustum_top - view.frustum_bottom)
    np.testing.assert_allclose(np.c_[columns, rows], scene.camera.project(points), atol=0.05)


def test_collision_shapes_leave_hollows_and_openings_clear(tmp_path):
    bath = ("bathtub", (1.5, 0.28, 0), (1.7, 0.56, 0.75), 0), "alcove", FLOOR
    model, data = simulated([THINGS[0], THINGS[3], bath], tmp_path)
    assert first_hit(model, data, "table-1", (0.1, 0.1, 1), (0, 0, -1)) == (pytest.approx(0.63, abs=1e-3), "table-1")
    assert first_hit(model, data, "table-1", (0, -1, 0), (0, 1, 0))[1] == "room-wall-2", "between its legs"
    assert 1.1 < first_hit(model, data, "bathtub-3", (0.1, 0, 1), (0, 0, -1))[0] < 1.28
    assert first_hit(model, data, "door-2", (0, -1, 0), (0, 1, 0))[1] == "door-2"
    assert first_hit(model, data, "door-2", (0, 0.05, 0), (0, 1, 0))[0] == -1, "no wall is behind the leaf"
    assert first_hit(model, data, "door-2", (0.6, -1, 0), (0, 1, 0)) == (pytest.approx(1, abs=1e-3), "room-wall-1")


FAULTS = {  # things; then the shelves that are added, and the pairs that don't collide
    "in a wall": ([(("wardrobe", (-1.76, 1, -3), (1, 2, 0.6), np.pi / 2), "hinged", FLOOR)], 0, 0),
    "in the floor": ([(("sofa", (0, 0.37, -2), (1.9, 0.8, 0.9), 0), "straight", FLOOR)], 0, 0),
    "in each other": ([(("dresser", (x, 0.4, -2), (1, 0.8, 0.5), 0), "chest", FLOOR) for x in (0, 0.95)], 0, 0),
    "in one place": ([(("dresser", (x, 0.4, -2), (1, 0.8, 0.5), 0), "chest", FLOOR) for x in (0, 0.1)], 0, 1),
    "on nothing": ([(("television", (0, 1, -2), (1, 0.65, 0.2), 0), "flat", None)], 1, 0),
    "above its table": (
        [THINGS[0], ((*THINGS[2][0][:1], (-0.8, 1.02, -2.45), *THINGS[2][0][2:]), *THINGS[2][1:])],
        0,
        0,
    ),
    "on a rug's edge": (
        [
            (("rug", (0, 0.0025, -2), (2, 0.005, 1), 0), "flat", FLOOR),
            (("lamp", (1, 0.855, -2), (0.4, 1.7, 0.4), 0), "floor", Support("object", 0)),
        ],
        0,
        0,
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_body_that_is_not_quite_in_place_is_free_and_stays_there(tmp_path, fault):
    things, shelves, exclusions = FAULTS[fault]
    model, _ = simulated(things, tmp_path)
    moves_m = greatest_moves_m(model)
    assert len(moves_m) == sum(pose[0] != "rug" for pose, _, _ in things) and max(moves_m.values()) < 0.01
    names = [model.body(body).name for body in range(model.nbody)]
    assert (sum(name.endswith("-shelf") for name in names), model.nexclude) == (shelves, exclusions)


def test_a_scene_without_planes_stands_on_the_ground(tmp_path):
    scene = replace(room_with(THINGS[:2]), planes=(), up=None)
    assert max(greatest_moves_m(loaded(export(scene, None, tmp_path, "a", ["mjcf"])[0])[0]).values()) < 0.01


def test_a_free_form_shape_on_one_leg_stands(tmp_path):
    scene = room_with([(("chair", (0, 0.45, -2), (0.5, 0.9, 0.5), 0), None, FLOOR)])
    scene.objects.voxels[0] = 0
    scene.objects.voxels[0, :, 16:] = scene.objects.voxels[0, :3, :, :3] = 0.9
    assert greatest_moves_m(loaded(export(scene, None, tmp_path, "a", ["mjcf"])[0])[0])["chair-1"] < 0.002


def test_a_hollow_cube_has_the_inertia_of_the_textbooks():
    (kit := Parts()).box("wood", (1, 3), 2, 2)
    inertial = inertial_of("cabinet", kit.mesh())
    np.testing.assert_allclose(inertial.centre_m, (2, 0, 0), atol=1e-9)
    np.testing.assert_allclose(inertial.inertia_kg_m2, 5 / 18 * inertial.mass_kg * 2**2 * np.eye(3), atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_cutting_triangles_in_two_keeps_their_area_and_their_volume(seed):
    hull = ConvexHull(np.random.default_rng(seed).normal(size=(30, 3)))
    halves = [own.reshape(-1, 3) for own in in_two(hull.points[hull.simplices])]
    areas = [np.linalg.norm(area_normals(own, np.arange(len(own)).reshape(-1, 3)), axis=1).sum() / 2 for own in halves]
    assert sum(areas) == pytest.approx(hull.area)
    assert sum(ConvexHull(own).volume for own in halves) == pytest.approx(hull.volume)
