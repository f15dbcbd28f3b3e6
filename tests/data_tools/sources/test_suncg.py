import json
import shutil

import numpy as np
import pytest
import trimesh

from data_tools.binvox import Binvox
from data_tools.frames import matrix_from_wxyz, move_points, transform
from data_tools.raycast import RayCaster
from tests.fixtures import assert_same_points, cuboid, marked_chair, obj_text, png, write_files, yaw

CHAIR = marked_chair()
TURNED = transform(yaw(30) * (1.2, 1, 0.9), (1, 0, 3))
MIRRORED = transform(yaw(-90) * (-1, 1, 1), (3, 0, 3))
CATEGORIES = """index,model_id,fine_grained_class,coarse_grained_class,empty_struct_obj,nyuv2_40class
1,100,armchair,chair,2,chair
2,s__7,wardrobe_cabinet,wardrobe_cabinet,2,cabinet
3,200,double_bed,bed,2,bed
"""
# From (2, 1.5, 0.5) along +z, tilted 11.31° down.
CAMERA = "2 1.5 0.5 0 -0.196116 0.980581 0 0.980581 0.196116 0.5534 0.433896 12.5\n"


def node(model, T=None, **more):
    return {"type": "Object", "modelId": model, "transform": (np.eye(4) if T is None else T).T.ravel().tolist()} | more


def house(*nodes, **more):
    room = {"id": "0_0", "type": "Room", "modelId": "fr_0rm_0", "roomTypes": ["Bedroom"]}
    return {"version": "suncg@1.0.0", "levels": [{"id": "0", "nodes": [room, *nodes]}]} | more


def write_house(root, name, document):
    walls = [cuboid((-0.1, 0, 0), (0, 2.7, 5)), cuboid((4, 0, 0), (4.1, 2.7, 5)), cuboid((0, 0, 5), (4, 2.7, 5.1))]
    files = {
        f"house/{name}/house.json": document,
        f"room/{name}/fr_0rm_0f.obj": obj_text(cuboid((0, -0.05, 0), (4, 0, 5))),
        f"room/{name}/fr_0rm_0c.obj": obj_text(cuboid((0, 2.7, 0), (4, 2.75, 5))),
        f"room/{name}/fr_0rm_0w.obj": obj_text(*walls),
    }
    write_files(root, files)


@pytest.fixture
def root(tmp_path):
    seat, *rest = CHAIR.split()
    parts = obj_text(seat, trimesh.util.concatenate(rest), library="100.mtl", materials=["a_seat", "z_back"])
    files = {
        "metadata/ModelCategoryMapping.csv": CATEGORIES,
        "object/100/100.obj": parts,
        "object/100/100.mtl": "newmtl z_back\nKd 0 0 1\nnewmtl unused\nnewmtl a_seat\nmap_Kd ../../texture/red.png\n",
        "object/s__7/s__7.obj": obj_text(cuboid((0, 0, 0), (1, 2, 0.6))),
        "object/s__7/s__7_0.obj": obj_text(cuboid((0, 0, 0), (1, 2, 1.1))),
        "texture/red.png": png((200, 0, 0)),
        "texture/green.jpg": png((0, 200, 0)),
    }
    root = write_files(tmp_path / "suncg", files)
    write_house(root, "aaa", house(node("100", TURNED), node("100", MIRRORED, isMirrored=1)))
    return root


def test_objects_land_where_their_column_major_transforms_put_them(root, imported):
    imported.run("import", "suncg", root)
    (info,) = (house.info for house in imported.houses())
    for placement, T in zip(info.placements, (TURNED, MIRRORED), strict=True):
        assert_same_points(imported.placed(placement), move_points(T, CHAIR.vertices))
    turned, mirrored = info.placements
    assert (turned.mirrored, mirrored.mirrored) == (False, True)
    np.testing.assert_allclose(turned.size_m, (0.6, 1, 0.54), atol=1e-6)
    np.testing.assert_allclose(matrix_from_wxyz(np.array(mirrored.rotation_wxyz)), yaw(-90), atol=1e-6)
    assert (info.rooms[0].floor_y_m, info.rooms[0].height_m) == pytest.approx((0, 2.7))
    state = imported.status()
    assert (state["models"], state["houses"], state["objects"]["chair"]) == (2, 1, 2)
    assert state["settings"]["voxel_fit"] == "cube"


def test_levels_states_boxes_and_invalid_nodes(root, imported):
    box = {"type": "Box", "dimensions": [1, 2, 3], "transform": TURNED.T.ravel().tolist()}
    document = house({"type": "Object", "valid": 0, "transform": None}, node("s__7", state=1), box)
    document["levels"][0]["nodes"][0]["hideCeiling"] = 1
    upstairs = transform(np.eye(3), (0, 3, 0))
    document["levels"] += [{"nodes": [node("100", upstairs)]}, {"valid": 0, "nodes": [node("100")]}]
    write_house(root, "aaa", document)
    imported.run("import", "suncg", root)
    (read,) = imported.houses()
    wardrobe, placed_box, chair = read.info.placements
    assert wardrobe.size_m[2] == pytest.approx(1.1)
    assert_same_points(imported.placed(placed_box), move_points(TURNED, trimesh.creation.box((1, 2, 3)).vertices))
    assert chair.centre_m[1] == pytest.approx(3.5)
    assert read.shell.vertices[:, 1].max() == pytest.approx(2.7), "the ceiling is hidden"


def test_a_house_in_other_units_and_axes_comes_out_in_metres_with_y_up(root, imported):
    T_house_world = transform(np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]) * 100, np.zeros(3))
    levels = [{"nodes": [node("100", T_house_world @ TURNED)]}]
    write_files(
        root, {"house/aaa/house.json": {"up": [0, 0, 1], "front": [0, -1, 0], "scaleToMeters": 0.01, "levels": levels}}
    )
    imported.run("import", "suncg", root)
    assert_same_points(imported.placed(imported.houses()[0].info.placements[0]), move_points(TURNED, CHAIR.vertices))


def test_overrides_follow_the_order_of_the_mtl_file_and_show_in_the_image(root, imported):
    overrides = [{"diffuse": "#ffff00"}, {"diffuse": "#000000"}, {"texture": "green"}]
    write_house(root, "aaa", house(node("100", transform(yaw(180), (2.25, 0, 3)), materials=overrides)))
    write_files(root, {"camera/aaa/room_camera.txt": CAMERA})
    imported.run("import", "suncg", root)
    (sample,) = imported.samples()
    image, maps = sample.pictures.image().astype(float), sample.pictures.maps()
    height_m = np.where(maps.instance == 1, sample.view.height_map_m(maps.depth_m), np.nan)
    (back_red, back_green, back_blue), (red, green, blue) = (
        image[height_m > 0.75].mean(0),
        image[height_m < 0.35].mean(0),
    )
    assert min(back_red, back_green) > 1.5 * back_blue and green > 1.5 * max(red, blue)


def test_pbrs_cameras_and_images_are_used(root, imported):
    files = {
        "camera/aaa/room_camera.txt": CAMERA * 4,
        "renderings_ldr/aaa/000001_mlt.png": png((10, 20, 200), (640, 480)),
        "renderings_ldr/aaa/000002_mlt.png": png((0, 0, 0), (640, 480)),
        "renderings_ldr/aaa/000003_mlt.png": b"damaged",
        "data_goodlist_v2.txt": "aaa/000001\naaa/000003\n",
    }
    imported.run("import", "suncg", write_files(root, files))
    (sample,) = imported.samples()
    assert sample.view.id == "aaa-000001"
    assert imported.status()["products"]["views"]["skipped"] == 1
    np.testing.assert_allclose(sample.pictures.image().mean((0, 1)), (10, 20, 200), atol=3)
    assert sample.view.camera.fx == pytest.approx(517.97 / 4, abs=0.01)
    x, y, z = move_points(TURNED, np.array([0.25, 0.5, 0.3])) - (2, 1.5, 0.5)
    expected = (-x, -0.980581 * y - 0.196116 * z, -0.196116 * y + 0.980581 * z)  # looking along +z, +x is to the left
    np.testing.assert_allclose(sample.objects.translation_m[0], expected, atol=1e-4)


def test_without_pbrs_a_sparse_room_still_gets_views_that_pass_inspection(root, imported):
    imported.run("import", "suncg", root)
    assert [len(sample.objects) > 0 for sample in imported.samples()] == [True, True]
    assert imported.findings(status=0) == []


def test_what_is_missing_or_damaged_is_skipped_named_and_counted(root, imported):
    write_house(root, "aaa", house(node("100", materials=[{"texture": "gone"}]), node("200"), node("200")))
    partial = imported.run("import", "suncg", root)
    assert "suncg/200" in partial.stderr and "gone.png" in partial.stderr
    assert "1 texture(s), 1 model(s)" in partial.stdout

    write_files(root, {"house/bbb/house.json": '{"levels": [', "object/200/200.obj": "v 0 0\nf 1 2 9"})
    write_house(root, "ccc", house(node("100", np.zeros((4, 4))), node("100", TURNED)))
    damaged = imported.run("import", "suncg", root, status=1)
    assert all(name in damaged.stderr for name in ("bbb/house.json", "suncg/200", "0_1 of the house ccc"))
    assert (imported.status()["houses"], imported.status()["objects"]["chair"]) == (2, 2)
    assert len((imported.root / "skipped.txt").read_text().splitlines()) == 4


def test_importing_again_adds_nothing_and_a_changed_house_replaces_itself(root, imported, tmp_path):
    write_house(root, "bbb", house(node("100", TURNED)))
    imported.run("import", "suncg", root)
    before = imported.manifest()
    assert "0 imported, 2 already there" in imported.run("import", "suncg", root).stdout
    assert imported.manifest() == before

    write_house(root, "bbb", house(*[node("100", TURNED)] * 3))
    imported.run("import", "suncg", root)
    assert {house.info.id: len(house.info.placements) for house in imported.houses()} == {"aaa": 2, "bbb": 3}

    write_files(root, {"house/bbb/house.json": "damaged"})
    imported.run("import", "suncg", shutil.copytree(root, tmp_path / "moved", copy_function=shutil.copy), status=1)
    assert {house.info.id: len(house.info.placements) for house in imported.houses()} == {"aaa": 2, "bbb": 3}
    assert imported.status()["models"] == 2


@pytest.mark.parametrize("reach", ["../../secret", "{secret}", "link"])
def test_names_in_a_house_cannot_reach_outside_the_dataset(root, imported, tmp_path, reach):
    write_files(tmp_path, {"secret.png": png((1, 2, 3))})
    (root / "texture/link.png").symlink_to(tmp_path / "secret.png")
    write_house(
        root,
        "aaa",
        house(node("100", materials=[{"texture": reach.format(secret="../" * 30 + str(tmp_path / "secret"))}])),
    )
    assert "outside the dataset" in imported.run("import", "suncg", root, status=1).stderr
    assert all(material.texture is None for material in imported.houses()[0].shell.materials)


@pytest.mark.parametrize("place", ["suncg", "suncg/SUNCGtoolbox/metadata", "metadata", "SUNCGtoolbox/metadata"])
def test_the_category_file_is_found_and_may_come_from_a_spreadsheet(root, imported, tmp_path, place):
    shutil.rmtree(root / "metadata")
    assert "--categories" in imported.run("import", "suncg", root, status=1).stderr
    write_files(tmp_path, {f"{place}/ModelCategoryMapping.csv": CATEGORIES.splitlines()[0]})
    assert "no rows" in imported.run("import", "suncg", root, status=1).stderr
    text = CATEGORIES.replace(",", ";").replace("\n", "\r\n").encode("utf-8-sig")
    write_files(tmp_path, {f"{place}/ModelCategoryMapping.csv": text})
    imported.run("import", "suncg", root)
    assert imported.status()["objects"]["chair"] == 2


def test_a_model_without_a_mesh_comes_from_its_binvox_and_a_stated_front_is_obeyed(root, imported):
    grid = np.zeros((8, 8, 8), bool)
    grid[:8, :4, :2] = True  # z is up
    files = {
        "object_vox/object_vox_data/200/200.binvox": Binvox(grid, (1, 0, 0), 2).to_bytes(),
        "metadata/models.csv": 'id,front\n200,"1,0,0"\n100,"0,0,1"\n',
    }
    write_house(write_files(root, files), "aaa", house(node("200")))
    imported.run("import", "suncg", root)
    (bed,) = imported.houses()[0].info.placements
    np.testing.assert_allclose([bed.centre_m, bed.size_m], [(2, 0.25, 0.5), (1, 0.5, 2)], atol=1e-6)
    np.testing.assert_allclose(matrix_from_wxyz(np.array(bed.rotation_wxyz))[:, 2], (1, 0, 0), atol=1e-6)


def test_an_added_class_needs_no_new_import(root, imported):
    write_house(root, "aaa", house(node("s__7", transform(yaw(180), (2.5, 0, 4.5)))))
    imported.run("import", "suncg", root)
    assert imported.samples() == []
    imported.run("preprocess", "render", "--classes", "+Wardrobe")
    assert imported.status()["objects"]["wardrobe"] == 1
    assert {name for sample in imported.samples() for name in sample.objects.category} == {"wardrobe"}


@pytest.mark.parametrize(
    "files",
    [
        {"splits": "house_id,split\r\naaa,test\r\nbbb,Train\r\n"},
        {"splits": "test aaa\n\ntrain bbb"},
        {"splits": json.dumps({"train": ["bbb"], "val": [], "test": ["aaa"]})},
        {"splits": json.dumps({"aaa": "test", "bbb": "train"})},
        {"splits/train.txt": "bbb\n", "splits/test.txt": "aaa\n"},
    ],
)
def test_a_split_file_decides_the_splits_and_leaves_out_the_rest(root, imported, files):
    for name in ("bbb", "ccc"):
        write_house(root, name, house(node("100")))
    result = imported.run("import", "suncg", write_files(root, files), "--splits", root / "splits")
    assert {house.info.id: house.info.split for house in imported.houses()} == {"aaa": "test", "bbb": "train"}
    assert "ccc" in result.stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [("aaa,test\naaa,train", "in both"), (b"\x80\x04pickle", "pickles"), ("x,test", "none of"), ("aaa,tset", "tset")],
)
def test_a_bad_split_file_is_refused(root, imported, content, cause):
    write_files(root, {"splits.csv": content})
    message = imported.run("import", "suncg", root, "--splits", root / "splits.csv", status=1).stderr
    assert cause in message and "splits.csv" in message
    assert imported.status()["houses"] == 0


def test_generated_and_imported_houses_share_a_workspace(root, imported):
    imported.run("generate", "--rooms", 1)
    imported.run("import", "suncg", root)
    assert imported.status()["settings"]["voxel_fit"] == "tight"
    imported.run("generate", "--rooms", 2)
    assert {sample.view.house_id for sample in imported.samples()} == {"aaa", "room-0-000000", "room-0-000001"}


@pytest.mark.parametrize(
    ("check", "linear"), [("units", np.eye(3) / 100), ("up", np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]))]
)
def test_inspection_flags_a_wrongly_placed_house(root, imported, check, linear):
    write_house(root, "aaa", house(node("100", transform(linear, (2, 1, 2)))))
    assert "Warning: " in imported.run("import", "suncg", root).stderr
    assert [(finding["check"], finding["subject"]) for finding in imported.findings(status=1)] == [(check, "aaa")]


def test_inspection_flags_bad_models_and_a_house_that_is_in_two_splits(root, imported):
    legs = [cuboid((x, y, 0), (x + 0.05, y + 0.05, 0.7)) for x in (0, 1.15) for y in (0, 0.75)]
    specks = cuboid((0, 0, 0), (0.01, 0.01, 0.01)), cuboid((2, 2, 2), (2.01, 2.01, 2.01))
    files = {
        "metadata/ModelCategoryMapping.csv": CATEGORIES + "4,300,table,table,2,table\n",
        "object/300/300.obj": obj_text(cuboid((0, 0, 0.7), (1.2, 0.8, 0.75)), *legs),
        "object/200/200.obj": obj_text(*specks),
        "splits.txt": "aaa train\nbbb test",
    }
    write_house(write_files(root, files), "bbb", json.loads((root / "house/aaa/house.json").read_text()))
    imported.run("import", "suncg", root, "--splits", root / "splits.txt")
    found = [(finding["check"], finding["subject"]) for finding in imported.findings(status=1)]
    assert found == [("up", "suncg/300"), ("voxels", "suncg/200"), ("leaks", "aaa and bbb")]
    assert (imported.root / "inspect/plans.png").exists() and (imported.root / "inspect/views-test.png").exists()


def test_shipped_voxels_have_z_up_and_need_no_object_folder(root, imported):
    grid = np.zeros((20, 20, 20), bool)
    grid[:16, :, :5] = grid[:16, :2, :10] = True  # a mattress, and a headboard at the back
    shutil.rmtree(root / "object")
    write_files(root, {"object_vox/object_vox_data/200/200.binvox": Binvox(grid, (-0.8, -1, 0), 2).to_bytes()})
    write_house(root, "aaa", house(node("200")))
    imported.run("import", "suncg", root)
    (bed,) = imported.houses()[0].info.placements
    vertices = imported.placed(bed)
    np.testing.assert_allclose([vertices.min(0), vertices.max(0)], [(-0.8, 0, -1), (0.8, 1, 1)], atol=1e-6)
    assert vertices[vertices[:, 1] > 0.6, 2].max() == pytest.approx(-0.8)


def test_without_the_room_folder_boxes_stand_in_and_it_is_named(root, imported):
    document = house(node("100", TURNED))
    document["levels"][0]["nodes"][0]["bbox"] = {"min": [0, 0, 0], "max": [4, 2.7, 5]}
    write_files(root, {"house/aaa/house.json": document, "house/bbb/house.json": house(node("100"))})
    shutil.rmtree(root / "room")
    message = imported.run("import", "suncg", root).stderr
    assert "room/: it is missing" in message and "house bbb: it has no floors, walls or ceilings" in message
    hits = RayCaster(imported.houses()[0].shell).first_hits(np.ones(3), np.r_[np.eye(3), -np.eye(3)])
    np.testing.assert_allclose(hits.distance, (3, 1.7, 4, 1, 1, 1), atol=1e-5)


def test_sizes_that_contradict_the_records_and_models_that_lie_down_are_named(root, imported):
    corners = move_points(TURNED, CHAIR.vertices)
    true_box, small_box = (
        {"min": corners.min(0).tolist(), "max": high.tolist()} for high in (corners.max(0), corners.mean(0))
    )
    write_house(root, "aaa", house(node("100", TURNED, bbox=true_box), node("100", TURNED, bbox=small_box)))
    files = {
        "metadata/models.csv": 'id,front,minPoint,maxPoint\n100,,"0,0,0",".5,1,.6"\ns__7,,"0,0,0","1,1,.6"\n',
        "object/200/200.obj": obj_text(cuboid((0, 0, 0), (1.6, 2, 0.5))),
    }
    lines = imported.run("import", "suncg", write_files(root, files)).stderr.splitlines()
    assert sorted(line.split(": ")[1] for line in lines if line.startswith("Warning")) == [
        "size of suncg/s__7",
        "size of the object 0_2 of the house aaa",
        "up axis of suncg/200",
    ]


def test_a_bad_row_colour_node_or_camera_costs_only_itself_and_strays_are_named(root, imported):
    write_house(root, "aaa", house(node("100", TURNED, materials=[{"diffuse": "#zz"}, 5]), 7))
    strays = ["object/300.obj", "object/100/old.obj", "house/bbb.json", "room/ccc/f.obj"]
    files = {"metadata/ModelCategoryMapping.csv": CATEGORIES + "4,400\n", "camera/aaa/room_camera.txt": "x\n" + CAMERA}
    message = imported.run("import", "suncg", write_files(root, files | dict.fromkeys(strays, "")), status=1).stderr
    assert all(name in message for name in (*strays[:3], "room/ccc", "4,400", "#zz", "0_2 of the house", "line 1"))
    info = imported.houses()[0].info
    assert (len(info.placements), [shot.name for shot in info.shots]) == (1, ["000001"])
