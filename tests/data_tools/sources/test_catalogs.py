from pathlib import Path

import numpy as np
import pytest

from data_tools.errors import InputError
from data_tools.frames import axis_rotation, transform
from data_tools.sources.items import Problems
from data_tools.sources.mesh_folder import list_folder
from data_tools.sources.sh3f import category_of, list_library
from data_tools.store.houses import read_house_infos
from data_tools.store.workspace import Workspace
from tests.conftest import run_f3d
from tests.fixtures import assert_is_marked_chair, cuboid, marked_chair, obj_text, write_files, write_library

DEBIAN_LIBRARIES = Path("/usr/share/sweethome3d/furniture")
Z_UP_IN_CM = np.array([[100, 0, 0, 0], [0, 0, -100, 0], [0, 100, 0, 0], [0, 0, 0, 1.0]])  # the front becomes -y


def save_chair(path, matrix=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    marked_chair().apply_transform(np.eye(4) if matrix is None else matrix).export(path)


def test_a_library_piece_is_rotated_then_stretched_to_its_catalogue_size(tmp_path):
    mesh = marked_chair().apply_transform(Z_UP_IN_CM).apply_scale((3, 1, 0.2))
    [entry] = list_library(write_library(tmp_path / "a.sh3f", mesh, "modelRotation#1=1 0 0 0 0 1 0 -1 0"))
    model = entry.load()
    assert_is_marked_chair(model)
    assert model.info.category == "chair" and "d'été" in model.info.credit and "CC0" in model.info.credit
    assert model.mesh.materials[0].texture[0, 0].tolist() == [200, 10, 10]


@pytest.mark.parametrize(
    ("name", "category"),
    [
        ("Bunk bed", "bed"),
        ("Bedside table", "nightstand"),
        ("Desk lamp", "other"),
        ("Desk table", "desk"),
        ("TV stand", "other"),
        ("Wall flat TV", "television"),
        ("Futon couch", "sofa"),
        ("Armchair ottoman", "other"),
        ("Pool table", "other"),
    ],
)
def test_pieces_are_classified_by_name(name, category):
    assert category_of(name) == category


@pytest.mark.skipif(not DEBIAN_LIBRARIES.is_dir(), reason="needs Debian's sweethome3d-furniture")
def test_all_of_debians_models_load():
    infos = [entry.load().info for path in DEBIAN_LIBRARIES.glob("*.sh3f") for entry in list_library(path)]
    assert len({info.id for info in infos}) == 820
    chairs = [info for info in infos if info.category == "chair"]
    assert 0.05 < np.mean([chair.held_out for chair in chairs]) < 0.4


@pytest.mark.parametrize("suffix", [".obj", ".glb", ".ply", ".stl"])
def test_a_folder_states_its_units_and_axes(tmp_path, suffix):
    save_chair(tmp_path / "Chairs" / f"stuhl é{suffix}", Z_UP_IN_CM)
    [entry] = list_folder(tmp_path, {"units": "cm", "up": "z", "front": "-y"})
    assert_is_marked_chair(entry.load())
    assert entry.load().info.category == "chair"


def test_the_nearest_conventions_file_wins_as_notepad_saves_it(tmp_path):
    save_chair(tmp_path / "chair" / "a.obj", Z_UP_IN_CM)
    (tmp_path / "Catalog.TOML.txt").write_bytes(b'\xef\xbb\xbfunits = "mm"\r\nup = "+Z"\r\nfront = "-y"\r\n')
    (tmp_path / "chair" / "catalog.toml").write_text('units = "cm"')
    assert_is_marked_chair(list_folder(tmp_path, {"units": "ft"})[0].load())


@pytest.mark.parametrize(
    ("conventions", "message"),
    [
        ("", r"a\.obj would be a chair 100 m long"),
        ('up = "z"', "different axes"),
        ('unit = "cm"', "unit"),
        ("units = cm", "line 1"),
    ],
)
def test_wrong_conventions_are_explained(tmp_path, conventions, message):
    save_chair(tmp_path / "chair" / "a.obj", Z_UP_IN_CM)
    (tmp_path / "catalog.toml").write_text(conventions + "\n")
    with pytest.raises(InputError, match=message):
        list_folder(tmp_path, {})[0].load()


@pytest.mark.parametrize("name", ["chair/broken.glb", "chair/broken.obj", "broken.sh3f", "loose.stl"])
def test_a_bad_catalogue_is_named_and_changes_nothing(scratch, tmp_path, name):
    path = tmp_path / "catalogue" / name
    path.parent.mkdir(parents=True)
    path.write_bytes(b"not a model")
    before = Workspace(scratch).manifest
    result = run_f3d(
        "generate", "--rooms", 2, "--catalog", tmp_path / "catalogue", "--workspace", scratch, "--workers", 1, status=1
    )
    assert path.name in result.stderr
    assert Workspace(scratch).manifest == before and Workspace(scratch).is_current("proposals")


def test_one_bad_model_among_good_ones_is_skipped(scratch, tmp_path, monkeypatch):
    monkeypatch.setattr("data_tools.steps.generate.MODELS_PER_SHARD", 1)  # so that a shard ends up empty
    save_chair(tmp_path / "mine" / "chair" / "good.stl")
    (tmp_path / "mine" / "chair" / "bad.glb").write_bytes(b"glTF")
    options = ("--workspace", scratch, "--workers", 1)
    result = run_f3d("generate", "--rooms", 2, "--catalog", tmp_path / "mine", *options, status=1)
    assert "bad.glb" in result.stderr and "1 from catalogues" in result.stdout
    assert run_f3d("preprocess", "voxelize", *options).stdout.startswith("97 voxel grids")


def test_catalogue_models_are_placed_and_an_edit_is_noticed(scratch, tmp_path):
    generate = ("generate", "--rooms", 30, "--catalog", tmp_path / "mine", "--workspace", scratch, "--workers", 1)
    for index in range(6):
        save_chair(
            tmp_path / "mine" / "chair" / f"{index}.ply",
            np.array([[1, 0, 0, 0], [0, 1, 0, 0], [0, -0.02 * index, 1, 0], [0, 0, 0, 1]]),
        )
    run_f3d(*generate)
    workspace = Workspace(scratch)
    placed = {
        p.model_id for path in workspace.shards("houses") for house in read_house_infos(path) for p in house.placements
    }
    assert any(model_id.startswith("folder/mine/chair/") for model_id in placed)
    save_chair(tmp_path / "mine" / "chair" / "0.ply", np.diag([1.1, 1, 1, 1]))
    run_f3d(*generate)
    assert Workspace(scratch).fingerprint("models") != workspace.fingerprint("models")


def test_every_file_is_used_or_named_and_a_bad_one_costs_only_itself(tmp_path, imported):
    root, chair = tmp_path / "mine", marked_chair()
    files = {f"chair/{name}": data for name, data in chair.export(file_type="gltf").items()}
    files["chair/torn.obj"] = obj_text(chair, library="gone.mtl") + "\nf 1 2 999"
    strays = ["chair/a.fbx", "chair/torn.max", "chair/b.xyz", "loose.stl", "broken.sh3f"]
    write_files(root, files | dict.fromkeys(strays, "x"))
    write_library(root / "a.sh3f", chair)
    save_chair(tmp_path / "elsewhere" / "linked.stl")
    (root / "chairs").symlink_to(tmp_path / "elsewhere")
    (root / "chair/deep").symlink_to(tmp_path / "elsewhere")
    (root / "chair/dangling.obj").symlink_to(root / "gone")
    for _ in range(2):
        result = imported.run("generate", "--rooms", 1, "--catalog", root, status=1)
        assert "4 from catalogues" in result.stdout and "4 catalogue model(s) were skipped" in result.stderr
        for name in (*strays, "FBX", "gone.mtl", "1 of its 37 triangles", "After a gap", "deep", "dangling.obj"):
            assert name in result.stderr
        assert "gltf_buffer" not in result.stderr


@pytest.mark.parametrize(
    ("folder", "scale"), [("wardrobe", 1000), ("Armoires", 0.01), ("piano", 100), ("clutter", 100)]
)
def test_a_model_of_any_class_in_other_units_is_refused(tmp_path, folder, scale):
    write_files(tmp_path, {f"{folder}/a.obj": obj_text(cuboid((0, 0, 0), np.multiply((1, 2, 0.6), scale)))})
    with pytest.raises(InputError, match=f"{2 * scale:g} m long, read in m. State its units"):
        list_folder(tmp_path, {})[0].load()


@pytest.mark.parametrize(
    ("axis", "turns", "words"), [("x", 1, r"on its back.*\+z"), ("z", -1, r"on its side.*\+x"), ("x", 2, "upside down")]
)
def test_a_model_that_is_not_upright_is_refused_unless_its_up_is_stated(tmp_path, axis, turns, words):
    legs = [cuboid((x, 0, z), (x + 0.05, 0.7, z + 0.05)) for x in (0, 1.35) for z in (0, 0.75)]
    T_turned = transform(axis_rotation(axis, turns * np.pi / 2), np.zeros(3))
    table = [part.apply_transform(T_turned) for part in (cuboid((0, 0.7, 0), (1.4, 0.75, 0.8)), *legs)]
    write_files(tmp_path, {"table/a.obj": obj_text(*table)})
    with pytest.raises(InputError, match=words):
        list_folder(tmp_path, {})[0].load()
    list_folder(tmp_path, {"up": "+y"})[0].load((problems := Problems()).note)
    assert [problem.kind for problem in problems] == ["up axis"]


def test_a_chair_on_its_back_is_named_in_a_folder_and_in_a_library(tmp_path):
    save_chair(tmp_path / "chair/a.obj", Z_UP_IN_CM)
    with pytest.raises(InputError, match="lying on its back"):
        list_folder(tmp_path, {"units": "cm"})[0].load()
    [entry] = list_library(write_library(tmp_path / "a.sh3f", marked_chair().apply_transform(Z_UP_IN_CM)))
    entry.load((problems := Problems()).note)
    assert "lying on its back" in str(problems[0])
