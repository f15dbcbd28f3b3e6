"""`f3d export`."""

import json
import shutil
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh
from PIL import Image

from data_tools.sources.sweethome.document import Home
from f3dkit.export import formats
from f3dkit.export.formats import SUFFIXES, export_prediction
from f3dkit.export.mjcf.bodies import T_ZUP_YUP
from f3dkit.export.world import T_world_camera
from f3dkit.scene import Scene
from tests.conftest import run_f3d
from tests.f3dkit.exported_rooms import AWKWARD
from tests.f3dkit.plan_scenes import LENS, as_panorama, as_scan
from tests.f3dkit.test_export import gltf_tree, known_scene
from tests.f3dkit.test_mjcf import loaded
from tests.f3dkit.test_output_folders import files

SCENE, PHOTO, _ = known_scene()
ROOT = Path(__file__).parents[2]


def predict(scene=SCENE):
    return export_prediction(scene, Path("room.png"), PHOTO, Path("out"), ("json", "glb"), "", "the photo's key", ())


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_prediction(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(PHOTO).save("room.png")
    predict()


def without_second_object(target="out/room.json"):
    document = json.loads(Path("out/room.json").read_text())
    del document["objects"][1]
    Path(target).parent.mkdir(exist_ok=True)
    Path(target).write_text(json.dumps(document))


def object_colours(path):
    tree = gltf_tree(Path(path))
    objects = [tree["meshes"][node["mesh"]] for node in tree["nodes"] if "index" in node["extras"]]
    materials = [tree["materials"][mesh["primitives"][0]["material"]] for mesh in objects]
    return np.array([own["pbrMetallicRoughness"]["baseColorFactor"][:3] for own in materials])


def test_an_edited_scene_keeps_its_colours_and_its_files(tmp_path):
    without_second_object()
    before = files(tmp_path / "out")
    run_f3d("export", "out/room.json", "--formats", "glb")
    [(red, green, blue)] = object_colours("out/room.glb")
    assert red > 0.6 > 0.1 > max(green, blue)
    run_f3d("export", "out/room.json", "--formats", "json")
    assert all(files(tmp_path / "out")[name] == before[name] for name in ("room.json", "room.npz"))
    assert len(Scene.load("out/room-2.json").objects) == 1


def test_a_json_alone_of_any_name_gives_every_format_without_torch(tmp_path):
    without_second_object(path := tmp_path / f"downloads/{AWKWARD}.json")
    program = "import sys, f3dkit.cli; f3dkit.cli.f3d(standalone_mode=False); assert 'torch' not in sys.modules"
    arguments = ["export", path, "--out", tmp_path / "all", "--formats", ",".join(SUFFIXES)]
    result = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True, cwd=ROOT)
    assert result.returncode == 0 and "colours are plain" in result.stderr, result.stderr
    assert "\x1b" not in result.stdout + result.stderr
    written = {name: Path("all", AWKWARD + suffix) for name, suffix in SUFFIXES.items()}
    assert all(path.stat().st_size for path in written.values())
    assert (
        len(trimesh.load(written["ply"]).vertices) == 32**3 and len(zipfile.ZipFile(written["voxels"]).namelist()) == 2
    )
    assert np.percentile(np.abs(Image.open(written["depth"]) - SCENE.layout_depth_m), 99) < 0.01
    assert Scene.load(written["json"]).objects.has_voxels


def test_the_original_photo_gives_a_json_alone_its_colours():
    without_second_object("downloads/room.json")
    run_f3d("export", "downloads/room.json", "--formats", "glb")
    assert np.ptp(object_colours("downloads/room.glb")) < 0.4
    run_f3d("export", "downloads/room.json", "--formats", "glb", "--photo", "room.png")
    assert np.ptp(object_colours("downloads/room.glb")) > 0.6
    Image.fromarray(PHOTO[:100]).save("crop.png")
    result = run_f3d("export", "out/room.json", "--photo", "crop.png", status=1)
    assert "room.json: The scene is of a 320×240" in result.stderr


def test_exports_belong_to_the_prediction_that_they_show(tmp_path):
    run_f3d("export", "out/room.json", "--formats", "obj,mjcf")
    assert predict()[0].name == "room.json" and {"room.obj", "room.mtl", "room.xml"} < files(tmp_path / "out").keys()
    predict(SCENE.with_objects(np.array([0])))
    assert {path.name for path in Path("out").iterdir()} == {".f3dkit", "room.json", "room.npz", "room.glb"}


def test_an_export_keeps_clear_of_strangers_files_and_of_later_predictions(tmp_path):
    without_second_object()
    assert predict(replace(SCENE, scale_source="length"))[0].name == "room-2.json"
    Path("out/room.glb").write_text("mine")
    before = files(tmp_path / "out")
    for _ in range(2):
        assert "room-3.glb" in run_f3d("export", "out/room.json", "--formats", "glb").stdout
    assert before.items() < files(tmp_path / "out").items()


def test_scenes_of_one_name_both_survive_and_a_bad_one_is_named(tmp_path):
    without_second_object("a/room.json")
    shutil.copytree("out", "b", ignore=shutil.ignore_patterns(".*"))
    Path("bad.json").write_text("[1, 2")
    scenes = "a/room.json", "bad.json", "missing.json", "b/room.json"
    for _ in range(2):
        result = run_f3d("export", *scenes, "--out", "both", "--formats", "glb", status=1)
    assert "Error: bad.json" in result.stderr and "Error: missing.json" in result.stderr
    assert [len(object_colours(f"both/{name}")) for name in sorted(files(tmp_path / "both"))] == [2, 1]


def test_a_missing_library_is_reported_with_the_command_that_installs_it(monkeypatch):
    monkeypatch.setattr(formats, "find_spec", lambda _: None)
    assert "pip install usd-core" in run_f3d("export", "out/room.json", "--formats", "glb,usdz", status=1).stderr


@pytest.mark.parametrize(("make", "count"), [(as_panorama, 6), (lambda own: as_scan(own, [(1, 1, 90)]), 2)])
def test_a_panorama_or_a_scan_has_the_same_cameras_in_each_format(make, count):
    make(scene := replace(SCENE, camera=LENS, layout_depth_m=np.zeros((0, 0)))).save("many.json")
    run_f3d("export", "many.json", "--formats", "glb,sh3d,mjcf")
    poses = np.array([T_world_camera(scene) @ view.T_scene_camera for view in make(scene).viewpoints()])
    nodes = [node for node in gltf_tree(Path("many.glb"))["nodes"] if "camera" in node]
    assert len(nodes) == count
    np.testing.assert_allclose([node["extras"]["T_world_camera"] for node in nodes], poses, atol=1e-6)
    model, data = loaded("many.xml")
    assert [model.camera(number).name for number in range(model.ncam)] == [node["name"] for node in nodes]
    np.testing.assert_allclose(-data.cam_xmat[:, 2::3] @ T_ZUP_YUP[:3, :3], poses[:, :3, 2], atol=1e-5)
    stored = Home(Path("many.sh3d")).root.findall("observerCamera[@attribute='storedCamera']")
    np.testing.assert_allclose([-np.sin(float(own.get("pitch"))) for own in stored], poses[:, 1, 2], atol=0.01)
