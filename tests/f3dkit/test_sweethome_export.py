"""Homes and OBJ files, read back by f3dkit and by Sweet Home 3D."""

import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import shapely

from data_tools.cuboids import CORNERS
from data_tools.frames import axis_rotation, matrix_from_wxyz, move_points, wxyz_from_matrix
from data_tools.sources.mesh_files import read_mesh
from data_tools.sources.sweethome.document import Home
from data_tools.sources.trees import Disk
from data_tools.store.ledger import Ledger
from f3dkit.export.formats import export
from f3dkit.export.obj import obj_content
from f3dkit.export.sh3d import sh3d_bytes
from f3dkit.export.world import T_world_camera
from tests.data_tools.sources.conftest import Imported
from tests.f3dkit.exported_rooms import (
    AWKWARD,
    AWKWARD_IN_XML,
    L_ROOM,
    THINGS,
    assert_looks_like_the_room,
    painted_room,
    room_with,
)

JARS = [
    "/usr/share/sweethome3d/sweethome3d.jar",
    *(f"/usr/share/java/{name}.jar" for name in ("j3dcore", "j3dutils", "vecmath", "batik-all")),
]


def write_room(folder):
    scene, parts = painted_room()
    contents = {".obj": obj_content(parts), ".sh3d": sh3d_bytes(scene, parts, AWKWARD)}
    obj, _, home = Ledger(folder).write_set(AWKWARD, contents)
    return obj.rename(folder / "room.obj"), home.rename(folder / "room.sh3d")  # Java's arguments depend on the locale


def T_home_world(path):
    return np.array(Home(path).root.find("property[@name='f3dkit.T_home_world']").get("value").split(), float).reshape(
        4, 4
    )


def leaning_scene():
    scene = room_with(THINGS[:2], L_ROOM[:4])
    rotations = matrix_from_wxyz(scene.objects.rotation_wxyz) @ axis_rotation("x", 0.3) @ axis_rotation("z", -0.2)
    return replace(scene, objects=replace(scene.objects, rotation_wxyz=wxyz_from_matrix(rotations)))


def test_an_obj_under_any_name_finds_its_materials_and_textures(tmp_path):
    obj = write_room(tmp_path)[0]
    assert_looks_like_the_room(read_mesh(Disk(tmp_path), obj.name))
    groups = [line[2:] for line in obj.read_text("utf-8").splitlines() if line.startswith("g ")]
    assert groups[:2] == ["table-1", "chair-2"] and "客厅" in groups[6] and len(groups) == len(painted_room()[1])


def test_sweet_home_3d_shows_the_home_and_the_obj_as_the_scene_is(tmp_path):
    if not (Path(JARS[0]).exists() and shutil.which("xvfb-run")) and not os.environ.get("F3D_TEST_TOOLS"):
        pytest.skip("needs Debian's sweethome3d, a JDK and xvfb")
    obj, home = write_room(tmp_path)
    [leaning] = export(leaning_scene(), None, tmp_path, "leaning", ["sh3d"])
    options = ["-Djava.library.path=/usr/lib/jni", "--add-exports=java.desktop/sun.awt=ALL-UNNAMED"]
    options += [f"-Duser.home={tmp_path}", "-XX:TieredStopAtLevel=1", "-cp", ":".join(JARS)]
    program = Path(__file__).with_name("SweetHome.java")
    subprocess.run(["xvfb-run", "-a", "java", *options, program, obj, home, leaning], check=True, timeout=300)

    def shown(path):
        file = Path(f"{path}.shown", "3d.obj")
        file.write_bytes(file.read_bytes().replace(b"//", b"/1/") + b"vt 0 0\n")  # trimesh needs uv for all or none
        mesh = read_mesh(Disk(file.parent), file.name)
        return mesh if path == obj else mesh.moved(np.linalg.inv(T_home_world(path)) @ np.diag([0.01, 0.01, 0.01, 1]))

    assert_looks_like_the_room(shown(obj))
    assert_looks_like_the_room(shown(home))
    saved = Home(Path(f"{home}.shown", "saved.sh3d")).root
    assert saved.find("room").get("name").startswith(AWKWARD_IN_XML[:-3])
    assert [len(saved.findall(tag)) for tag in ("wall", "doorOrWindow", "pieceOfFurniture")] == [6, 2, 5]

    scene, vertices = leaning_scene(), shapely.multipoints(shown(leaning).vertices[:, ::2])
    table = scene.objects.modelled_mesh(0).moved(T_world_camera(scene) @ scene.objects.T_camera_object(0))
    assert shapely.distance(vertices, shapely.points(table.vertices[:, ::2])).max() < 1e-3


@pytest.mark.parametrize("scene", [lambda: painted_room()[0], leaning_scene], ids=["upright", "leaning"])
def test_importing_a_home_gives_back_the_boxes_the_room_and_the_camera(tmp_path, scene):
    scene, imported = scene(), Imported(tmp_path / "workspace")
    [path] = export(scene, None, tmp_path, "room", ["sh3d"])
    imported.run("import", "sweethome", path, "--classes", "all")
    house, T_home_camera = imported.houses()[0].info, T_home_world(path) @ T_world_camera(scene)
    for placement, box in zip(house.placements, scene.objects.cuboids(), strict=True):
        expected = move_points(T_home_camera @ box, CORNERS)
        np.testing.assert_allclose(move_points(placement.T_world_model(), CORNERS), expected, atol=1e-4)
    classes = [imported.library().infos[placement.model_id].category for placement in house.placements]
    assert classes[:6] == scene.objects.category[:6].tolist()

    camera, pose = scene.camera, np.array(house.shots[0].T_world_camera)
    middle = T_home_camera[:3, :3] @ ((160 - camera.cx) / camera.fx, (120 - camera.cy) / camera.fy, 1)
    np.testing.assert_allclose(pose[:3, 3], T_home_camera[:3, 3], atol=1e-4)
    np.testing.assert_allclose(pose[:3, 2], middle / np.linalg.norm(middle), atol=0.02)
    if scene.room.closed:
        sides = np.diff(house.rooms[0].outline_xz_m, axis=0)
        assert np.abs(sides).min(1).max() < 1e-4, "the walls run along the grid"
        assert shapely.Polygon(house.rooms[0].outline_xz_m).area == pytest.approx(scene.room.area, abs=1e-3)


@pytest.mark.parametrize(("turn", "handle"), [(np.pi / 2, "right"), (np.pi / 2, "left"), (-np.pi / 2, "right")])
def test_a_door_swings_into_the_room_from_the_side_opposite_its_handle(tmp_path, turn, handle):
    pose, *rest = THINGS[3]
    scene = room_with([((*pose[:3], turn), *rest)]).edited(0, side=handle)
    sash = Home(export(scene, None, tmp_path, "a", ["sh3d"])[0]).root.find("doorOrWindow/sash")
    hinge, back_to_front, shut, open_ = (float(sash.get(name)) for name in ("xAxis", "yAxis", "startAngle", "endAngle"))
    toward_room = np.sign(turn)  # along the door's own z. A sash's angles run anticlockwise from its x, so from −z
    assert hinge == (handle == "left") and back_to_front == (toward_room > 0)
    assert (np.cos(shut), -np.sin(open_)) == pytest.approx((1 - 2 * hinge, toward_room))
