import json
import shutil

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from data_tools.sources.front3d import category_of
from tests.fixtures import assert_same_points, cuboid, marked_chair, obj_text, png, write_files

CHAIR = marked_chair()
TILTED = Rotation.from_euler("yx", (40, 10), degrees=True)
CHILDREN = [
    {"ref": "1/model", "pos": [1, 0, 3], "rot": TILTED.as_quat().tolist(), "scale": [1.2, 1, 0.9]},
    {"ref": "1/model", "pos": [3, 0, 3], "rot": [0, 1, 0, 0], "scale": [-1, 1, 1]},
]


def quad(uid, kind, corners, **more):
    return {"uid": uid, "type": kind, "xyz": np.ravel(corners).tolist(), "faces": [0, 1, 2, 0, 2, 3]} | more


def write_house(root, *more_children):
    floor = np.array([(0, 0, 0), (4, 0, 0), (4, 0, 5), (0, 0, 5)])
    surfaces = [{"ref": "f"}, {"ref": "c"}, {"ref": "dangling"}, {"ref": "3/model"}]
    document = {
        "furniture": [
            {"uid": "1/model", "jid": "chair", "valid": True},
            {"uid": "2/model", "jid": "absent", "valid": True},
            {"uid": "3/model", "jid": "chair"},
            {"uid": "4/model", "jid": "huge", "valid": True},
        ],
        "mesh": [
            quad("f", " floor", floor, material="oak", uv=floor[:, ::2].ravel().tolist()),
            quad("c", "CustomizedCeiling", floor + np.array([0, 2.8, 0]), uv=[None] * 8),
            quad("w", "WallInner", [(0, 0, 5), (4, 0, 5), (4, 2.8, 5), (0, 2.8, 5)], material="paint"),
        ],
        "material": [
            {"uid": "oak", "jid": "t1", "texture": "https://example.invalid/t1.png"},
            {"uid": "paint", "texture": "", "color": [255, 0, 0, 255]},
        ],
        "scene": {"room": [{"type": "客厅", "children": [*surfaces, *CHILDREN, *more_children]}]},
    }
    return write_files(root, {"3D-FRONT/house-1.json": document})


@pytest.fixture
def root(tmp_path):
    files = {
        "3D-FUTURE-model/model_info.json": [
            {"model_id": "chair", "super-category": "Chair", "category": "Lounge Chair / Cafe Chair / Office Chair"},
            {"model_id": "huge", "super-category": "Bed", "category": None},
        ],
        "3D-FUTURE-model/chair/raw_model.obj": obj_text(CHAIR),
        "3D-FUTURE-model/chair/normalized_model.obj": obj_text(CHAIR.copy().apply_scale(2)),
        "3D-FUTURE-model/chair/texture.png": png((0, 0, 200)),
        "3D-FUTURE-model/huge/raw_model.obj": obj_text(CHAIR.copy().apply_scale(80)),
        "3D-FUTURE-model/huge/texture.png": png((0, 0, 0)),
        "3D-FRONT-texture/t1/texture.png": png((0, 200, 0)),
    }
    return write_house(write_files(tmp_path / "data", files))


@pytest.mark.parametrize("given", ["", "3D-FRONT", "3D-FRONT/house-1.json"])
def test_furniture_is_scaled_then_turned_by_an_xyzw_quaternion(root, imported, given):
    imported.run("import", "3d-front", root / given)
    (house,) = imported.houses()
    for placement, child in zip(house.info.placements, CHILDREN, strict=True):
        expected = child["pos"] + Rotation.from_quat(child["rot"]).apply(CHAIR.vertices * child["scale"])
        assert_same_points(imported.placed(placement), expected)
    assert [placement.mirrored for placement in house.info.placements] == [False, True]
    assert (house.info.rooms[0].kind, house.info.rooms[0].height_m) == ("客厅", pytest.approx(2.8))
    assert tuple(imported.library().mesh("3d-future/chair").materials[0].texture[0, 0]) == (0, 0, 200)
    assert any(m.texture is not None and m.texture[0, 0, 1] > 190 for m in house.shell.materials)
    assert (1, 0, 0) in [material.colour for material in house.shell.materials]


def test_the_house_renders_and_passes_inspection(root, imported):
    imported.run("import", "3d-front", root)
    assert {name for sample in imported.samples() for name in sample.objects.category} == {"chair"}
    assert imported.findings(status=0) == []


def test_absent_and_oversized_models_and_damaged_houses_are_skipped(root, imported):
    write_files(write_house(root, {"ref": "2/model"}, {"ref": "4/model"}), {"3D-FRONT/house-2.json": {"uid": "x"}})
    message = imported.run("import", "3d-front", root, status=1).stderr
    assert all(part in message for part in ("3d-future/absent", "80 m long", "house-2.json: it has no 'scene'"))
    assert (imported.status()["houses"], imported.status()["objects"]["chair"]) == (1, 2)


@pytest.mark.parametrize(
    ("name", "category"),
    [
        ("Bed Frame", "bed"),
        ("armchair", "chair"),
        ("Chaise Longue Sofa", "sofa"),
        ("Dressing Table", "desk"),
        ("Dressing Chair", "chair"),
        ("Corner/Side Table", "table"),
        ("Footstool / Sofastool / Bed End Stool / Stool", "other"),
        ("Sideboard / Side Cabinet / Console table", "other"),
        ("TV Stand", "other"),
    ],
)
def test_categories(name, category):
    assert category_of(name) == category


def edit_house(root, edit):
    edit(house := json.loads((root / "3D-FRONT/house-1.json").read_text()))
    return write_files(root, {"3D-FRONT/house-1.json": house})


@pytest.mark.parametrize("use_colour", [False, True])
def test_a_texture_is_found_by_its_id_alone(root, imported, use_colour):
    entry = {"texture": "", "color": [0, 0, 255, 255], "useColor": use_colour}
    imported.run("import", "3d-front", edit_house(root, lambda house: house["material"][0].update(entry)))
    shell = imported.houses()[0].shell
    floor = shell.materials[shell.face_material[0]]
    assert floor.colour == (0, 0, 1) if use_colour else floor.texture[0, 0, 1] > 190


def test_a_shadow_plane_is_left_out_and_named(root, imported):
    plane = "\nv -2 0 -2\nv 2.4 0 -2\nv 2.4 0 2.4\nv -2 0 2.4\nf -4 -3 -2 -1"
    write_files(root, {"3D-FUTURE-model/chair/raw_model.obj": obj_text(CHAIR) + plane})
    edit_house(root, lambda house: house["furniture"][0].update(size=[0.5, 0.6, 1], bbox=[[0.5, 0.6, 1]]))
    message = imported.run("import", "3d-front", root).stderr
    assert "4.4 × 1 × 4.4 m" in message and "the house says" not in message
    assert imported.houses()[0].info.placements[1].size_m == pytest.approx((0.5, 1, 0.6))
    assert len(imported.library().mesh("3d-future/chair").faces) == len(CHAIR.faces)


@pytest.mark.parametrize(("side_m", "kept", "status"), [(1.5, 2, 0), (5, 0, 1)])
def test_a_mesh_that_contradicts_its_record_is_named_and_if_absurd_left_out(root, imported, side_m, kept, status):
    write_files(root, {"3D-FUTURE-model/chair/raw_model.obj": obj_text(cuboid((0, 0, 0), (side_m, 1, 0.6)))})
    edit_house(root, lambda house: house["furniture"][0].update(size=[0.5, 0.6, 1]))
    assert "where the house says 0.5 × 1 × 0.6 m" in imported.run("import", "3d-front", root, status=status).stderr
    assert len(imported.houses()[0].info.placements) == kept


def test_bad_entries_cost_only_themselves_and_all_that_is_left_out_is_named(root, imported):
    def spoil(house):
        house["furniture"] += [None, {"valid": True}]
        house["mesh"][0]["faces"] += [0, 1, 99]
        house["material"][1]["color"] = ["r", "e", "d"]
        house["scene"]["room"][0]["children"].append(7)

    shutil.rmtree(root / "3D-FRONT-texture")
    info = [{"model_id": "chair", "category": "armchair"}, {"category": "Bed"}]
    strays = {"3D-FRONT/old.json.bak": "", "3D-FUTURE-model/bare/normalized_model.obj": ""}
    write_files(edit_house(root, spoil), strays | {"3D-FUTURE-model/model_info.json": info})
    message = imported.run("import", "3d-front", root, status=1).stderr
    for name in ("3D-FRONT-texture", "old.json.bak", "3d-future/bare", "3d-future/huge", "dangling", "3/model"):
        assert name in message
    (house,) = imported.houses()
    assert (len(house.info.placements), len(house.info.rooms), len(house.shell.faces)) == (2, 1, 6)
