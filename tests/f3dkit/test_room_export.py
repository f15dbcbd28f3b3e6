import json
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import trimesh

from data_tools.errors import InputError
from data_tools.frames import Camera, axis_rotation, move_points, wxyz_from_matrix
from data_tools.meshes import Material, Mesh, join
from data_tools.raycast import RayCaster
from f3dkit.export.formats import SUFFIXES, export
from f3dkit.export.parts import scene_parts
from f3dkit.export.surfaces import object_meshes
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Plane, Scene, SceneObjects, SceneWarning

EYE = np.array([0, 1.5, 0])
# World x and z. The wall from the fourth corner to the fifth is hidden behind the one after it.
L_SHAPE = [(-2, -1.5), (-2, -5), (2.5, -5), (2.5, -4.9), (1.2, -3), (3.6, -3)]
THINGS = [  # class, centre, size, turn about the vertical
    ("door", (-2, 1.02, -3.6), (0.9, 2.04, 0.06), np.pi / 2),
    ("window", (-0.4, 1.6, -5.02), (1.4, 1.1, 0.1), 0),
    ("picture", (2.15, 1.6, -2.985), (0.7, 0.5, 0.03), 0),
    ("counter", (-0.3, 0.45, -4.7), (2.6, 0.9, 0.6), 0),
    ("door", (1.3, 1.02, -2.6), (0.8, 2.04, 0.04), np.pi / 2),  # an open leaf, against a wall
]
WALL_COLOUR = (215, 205, 180)


def room_scene(walls, things=(), pitch=0.15, focal_px=190, turn=0.0):
    """`walls` are pairs of ends, in a room 2.5 m high that is turned about the camera."""
    R_camera_world = axis_rotation("z", 0.03) @ axis_rotation("x", pitch) @ np.diag([1.0, -1, -1])
    R_camera_world = R_camera_world @ axis_rotation("y", turn)
    up = R_camera_world[:, 1]
    planes = [Plane("floor", up.tolist(), 1.5), Plane("ceiling", (-up).tolist(), 1.0)]
    for wall in walls:
        ends = (np.insert(np.array(wall, float), 1, 0, axis=1) - EYE) @ R_camera_world.T
        normal = np.cross(ends[1] - ends[0], up) / np.linalg.norm(ends[1] - ends[0])
        planes.append(Plane("wall", normal.tolist(), float(-normal @ ends[0]), ends.tolist()))
    objects = SceneObjects.none()
    if things:
        names, centres, sizes, turns = map(np.array, zip(*things, strict=True))
        rotations = wxyz_from_matrix(np.array([R_camera_world @ axis_rotation("y", own) for own in turns]))
        pose = ((centres - EYE) @ R_camera_world.T, rotations, sizes)
        grids = np.ones((len(names), 32, 32, 32), np.float16)
        objects = SceneObjects(names, np.full(len(names), 0.9), np.zeros((len(names), 4)), *pose, grids, sizes)
    camera = Camera.centred(320, 240, focal_px)
    return Scene(camera, "given", objects, np.ones((6, 8), np.float32), tuple(up.tolist()), tuple(planes))


def parts_of(scene, photo=None):
    return {
        part.name: part for part in scene_parts(scene, np.zeros((240, 320, 3), np.uint8) if photo is None else photo)
    }


def cast(parts, origins, rays):
    """The name of the part that each ray of the world meets first, or "", and whether it meets its front."""
    whole = join(
        [Mesh.of(move_points(p.T_world_part, p.mesh.vertices), p.mesh.faces, Material()) for p in parts.values()]
    )
    # Embree can lose a ray in the edge that two triangles share, so each ray has a twin some microns beside it.
    caster = RayCaster(whole)
    face = np.maximum(*(caster.first_hits(origins + shift, rays).face for shift in (0, np.array([-7e-6, 9e-6, 4e-6]))))
    a, b, c = whole.vertices[whole.faces[face].T]
    names = np.array([*parts, ""])[np.where(face >= 0, whole.face_material[face], -1)]
    return names, np.vecdot(np.cross(b - a, c - a), rays) < 0


def through_photo(scene, parts):
    return cast(parts, *scene.camera.world_rays(T_world_camera(scene)))


def kitchen(things=THINGS):
    """With a photo in which the objects are red."""
    scene = room_scene(pairwise(L_SHAPE), things)
    names = through_photo(scene, parts_of(scene))[0].reshape(240, 320)
    places = [np.argwhere(names == name)[:, ::-1] for name in scene.objects.names()]
    boxes = np.array([np.r_[own.min(0), own.max(0) + 1] if len(own) else np.zeros(4) for own in places], float)
    photo = np.where(np.char.startswith(names, "room")[..., None], WALL_COLOUR, (200, 20, 20)).astype(np.uint8)
    return replace(scene, objects=replace(scene.objects, box_2d=boxes)), photo


OUTLINES = {
    "L-shaped": list(pairwise(L_SHAPE)),
    "no wall": [],
    "short of the photo's sides": [[(-1, -4), (1, -4)]],
    "with a gap along the line of sight": [[(-2.9, -4), (1, -4)], [(0.5, -2), (1.6, -2)]],
    "a corridor": list(pairwise([(-0.5, -0.4), (-0.5, -25), (0.6, -25), (0.6, -0.4)])),
    "closed": list(pairwise([(-2, 1), (-2, -4), (3, -4), (3, 1), (-2, 1)])),
}


@pytest.mark.parametrize("walls", OUTLINES.values(), ids=OUTLINES)
@pytest.mark.parametrize(("pitch", "focal_px", "turn"), [(0.1, 260, 0), (0.9, 110, 0.3), (-0.5, 95, -0.2)])
def test_every_ray_through_the_photo_meets_the_inside_of_the_room(walls, pitch, focal_px, turn):
    scene = room_scene(walls, pitch=pitch, focal_px=focal_px, turn=turn)
    names, is_front = through_photo(scene, parts_of(scene))
    assert (names != "").all() and is_front.all()


def test_walls_meet_each_other_the_floor_and_the_ceiling():
    parts = parts_of(room_scene(pairwise(L_SHAPE)))
    assert list(parts) == ["room-floor", *(f"room-wall-{n}" for n in range(1, 6)), "room-ceiling"]
    for number, (x, z) in enumerate(L_SHAPE[1:-1], 1):
        for y, level in ((0, "floor"), (2.5, "ceiling")):
            for name in (level, f"wall-{number}", f"wall-{number + 1}"):
                assert np.linalg.norm(parts[f"room-{name}"].mesh.vertices - (x, y, z), axis=1).min() < 1e-6


def test_the_floor_lies_under_every_object_but_not_behind_the_walls():
    things = [("table", centre, (1, 0.7, 1), 0.3) for centre in [(-3.5, 0.35, 0), (0, 0.35, -6), (0, 0.35, -3)]]
    floor = {"floor": parts_of(room_scene(pairwise(L_SHAPE), things))["room-floor"]}
    above = np.array([*(centre for _, centre, _, _ in things), (0, 1, 0.2), (3, 1, -4)]) + 0.013
    assert cast(floor, above, np.array([0, -1.0, 0]))[0].tolist() == ["floor"] * 4 + [""]


def test_doors_and_windows_cut_their_wall_and_fill_the_opening():
    scene, _ = kitchen()
    scene.objects.voxels[1, 4:28, 4:28] = 0  # a window's frame
    scene = replace(scene)
    parts = parts_of(scene)
    names, is_front = through_photo(scene, parts)
    assert (names != "").all() and is_front.all() and {"door-1", "window-2"} <= set(names)
    room = {name: part for name, part in parts.items() if name.startswith("room")}
    targets = np.array([THINGS[0][1], THINGS[1][1], THINGS[2][1], (1.3, 1, -3), (-2, 2.1, -3.6)]) + 0.003
    assert cast(room, EYE, targets - EYE)[0].tolist() == ["", "", "room-wall-5", "room-wall-5", "room-wall-1"]


def test_a_full_grid_is_a_light_exact_box_and_any_other_reaches_its_box():
    scene = room_scene(pairwise(L_SHAPE), THINGS)
    scene.objects.voxels[3] = np.linalg.norm(np.mgrid[:32, :32, :32] - 15.5, axis=0) < 13
    for index, (mesh, size_m) in enumerate(zip(object_meshes(scene), scene.objects.size_m, strict=True)):
        solid = trimesh.Trimesh(mesh.vertices, mesh.faces)
        np.testing.assert_allclose(solid.bounds, [-size_m / 2, size_m / 2], atol=1e-6)
        assert solid.is_watertight
        assert solid.volume / size_m.prod() == (pytest.approx(np.pi / 6, abs=0.05) if index == 3 else pytest.approx(1))
        assert index == 3 or len(mesh.faces) == 12


def test_a_counter_with_a_hole_for_its_sink_is_exact_and_closed():
    scene = room_scene(pairwise(L_SHAPE), THINGS)
    scene.objects.voxels[3, 5:12, 25:, 4:27] = 0
    mesh, size_m = object_meshes(scene)[3], scene.objects.size_m[3]
    solid = trimesh.Trimesh(mesh.vertices, mesh.faces)
    assert solid.is_watertight and len(mesh.faces) < 200
    assert solid.volume == pytest.approx(size_m.prod() * (1 - 7 * 7 * 23 / 32**3))


def test_the_room_and_the_warnings_are_saved_and_loaded(tmp_path):
    scene = room_scene(OUTLINES["closed"]).with_warning("dark", "Too dark.").with_warning("dark", "Too dark.")
    document = json.loads(scene.save(tmp_path / "a.json")[0].read_text())
    assert document["warnings"] == [{"code": "dark", "message": "Too dark."}]
    assert document["room"] == {"outline": scene.room.outline, "closed": True, "area": pytest.approx(25), "height": 2.5}
    loaded = Scene.load(tmp_path / "a.json")
    assert loaded.warnings == (SceneWarning("dark", "Too dark."),) and loaded.room == scene.room
    assert len(loaded.room.outline) == 4 and room_scene([]).room.outline == []
    assert json.loads(replace(scene, planes=()).save(tmp_path / "b.json")[0].read_text())["room"] is None


def test_a_scene_stored_with_gaps_and_no_room_gets_one_outline(tmp_path):
    path = room_scene(OUTLINES["with a gap along the line of sight"]).save(tmp_path / "a.json")[0]
    path.write_text(
        json.dumps({k: v for k, v in json.loads(path.read_text()).items() if k not in ("room", "warnings")})
    )
    scene = Scene.load(path)
    corners = move_points(T_world_camera(scene), np.array(scene.room.outline))
    np.testing.assert_allclose(corners, [(-2.9, 0, -4), (1, 0, -4), (0.5, 0, -2), (1.6, 0, -2)], atol=1e-6)
    assert not scene.room.closed and scene.room.area is None and scene.warnings == ()


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        (("room", "height"), 3.0, 'room.height disagrees with "planes"'),
        (("room", "closed"), True, "room.closed disagrees"),
        (("room", "outline", 1), [0, 1], "room.outline disagrees"),
        (("room", "outline"), "none", "room.outline: "),
        (("planes",), [], "room.outline disagrees"),
        (("planes", 0, "kind"), "flor", "planes.0.kind: "),
        (("planes", 0, "distance"), -1, "planes.0.distance"),
        (("planes", 1, "distance"), float("nan"), "planes.1.distance: "),
        (("planes", 2, "normal"), [0, 0, 0], "planes.2.normal"),
        (("planes", 2, "ends"), [[0, 1, 2]], "planes.2.ends"),
        (("camera", "up"), [0, 0, 0], "camera.up"),
        (("warnings",), ["dark"], "warnings.0: "),
    ],
)
def test_a_bad_edit_is_named(tmp_path, place, value, message):
    path = room_scene(pairwise(L_SHAPE)).save(tmp_path / "a.json")[0]
    holder = document = json.loads(path.read_text())
    for key in place[:-1]:
        holder = holder[key]
    holder[place[-1]] = value
    path.write_text(json.dumps(document))
    with pytest.raises(InputError, match=f"a.json.*{message}"):
        Scene.load(path)


def test_the_obj_holds_the_whole_room(tmp_path):
    export(*kitchen(), tmp_path, "a", SUFFIXES)
    names = [line[2:] for line in (tmp_path / "a.obj").read_text().splitlines() if line.startswith("o ")]
    assert names[len(THINGS) :] == ["room-floor", *(f"room-wall-{n}" for n in range(1, 6)), "room-ceiling"]
