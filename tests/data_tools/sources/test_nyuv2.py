import h5py
import numpy as np
import pytest
from scipy.io import savemat

from data_tools.frames import axis_rotation, matrix_from_wxyz, move_points, transform
from data_tools.voxels import voxelize
from tests.fixtures import cuboid, marked_chair, yaw

R = axis_rotation("x", 0.2) @ yaw(10)  # the camera looks along its -z
R_CAMERA_WORLD = np.diag([1, -1, -1]) @ R
T_WORLD_CHAIR = transform(yaw(-35), (0.4, -1.3, -3))
CHAIR_BOX = (230, 200, 340, 370)


def cells(*items):
    array = np.empty(len(items), object)
    array[:] = items
    return array


def entry(label, *meshes):
    parts = ({"vertices": mesh.vertices, "faces": mesh.faces + 1.0} for mesh in meshes)
    return {"model": {"label": label}, "mesh": {"comp": cells(*parts)}}


def write_nyu(root):
    (root / "NYUCAD_3D/mat").mkdir(parents=True)
    outline = cells(*({"x": x, "y": -1.3, "z": z} for x, z in ((-4, 1), (4, 1), (4, -5), (-4, -5))))
    objects = cells(
        {"model": {"label": "floor", "surfaces": cells({"polygon": {"pts": outline}})}},
        entry("wall", cuboid((-4, -1.3, -5.1), (4, 1.5, -5))),
        entry("chair", *marked_chair().apply_transform(T_WORLD_CHAIR).split()),
        entry("coffee table", cuboid((1.2, -1.3, -3.4), (2.2, -0.9, -2.9))),
        {"model": {"label": "picture"}},
    )
    for number in (1, 2):
        savemat(root / f"NYUCAD_3D/mat/{number}_room.mat", {"model": {"camera": {"R": R}, "objects": objects}})
    savemat(root / "splits.mat", {"trainNdxs": [[2], [3]], "testNdxs": [[1]]})

    image, labels = np.zeros((480, 640, 3), np.uint8), np.zeros((480, 640), np.uint16)
    image[:100, :200, 0] = 255
    labels[CHAIR_BOX[1] : CHAIR_BOX[3], CHAIR_BOX[0] : CHAIR_BOX[2]], labels[:60, :50] = 1, 2
    with h5py.File(root / "nyu_depth_v2_labeled.mat", "w") as file:
        for name, frame in (("images", image), ("labels", labels), ("instances", (labels > 0).astype(np.uint8))):
            file[name] = np.stack([frame.T] * 3)
        file["images"][1] = 255 - image.T
        file["depths"] = np.full((3, 640, 480), 3.1, np.float32)
        for name, texts in (("names", ["chair", "sofa"]), ("scenes", ["a", "bb", "c"])):
            codes = (np.array([list(map(ord, text))], np.uint16).T for text in texts)
            references = [file.create_dataset(f"#refs#/{name}{i}", data=data).ref for i, data in enumerate(codes)]
            file.create_dataset(name, data=np.array([references], h5py.ref_dtype))
    return root


@pytest.fixture
def root(tmp_path):
    return write_nyu(tmp_path / "nyu")


def test_frames_get_poses_shapes_boxes_and_a_layout(root, imported):
    result = imported.run("import", "nyuv2", root, "--val-share", 0)
    assert "frame 3" in result.stderr
    dataset = imported.dataset()
    assert [[sample.view.id for sample in dataset.samples(split)] for split in ("train", "test")] == [
        ["0002"],
        ["0001"],
    ]
    (sample,) = dataset.samples("test")
    objects = sample.view.objects
    assert objects.category.tolist() == ["chair", "table", "sofa"]
    assert (objects.ignore.tolist(), objects.front_known.tolist()) == ([False, False, True], [True, False, False])

    centre = move_points(T_WORLD_CHAIR, np.array([0.25, 0.5, 0.3]))
    np.testing.assert_allclose(objects.translation_m[0], R_CAMERA_WORLD @ centre, atol=1e-5)
    np.testing.assert_allclose(matrix_from_wxyz(objects.rotation_wxyz[0]), R_CAMERA_WORLD @ yaw(-35), atol=1e-5)
    np.testing.assert_allclose(objects.size_m[:2], [(0.5, 1, 0.6), (1, 0.4, 0.5)], atol=1e-5)
    assert tuple(objects.box_2d[0]) == CHAIR_BOX, "the labelled segment gives the box"
    chair = marked_chair()
    expected = voxelize(chair.vertices / (0.5, 1, 0.6) - 0.5, chair.faces)
    assert (dataset.shapes.grids(objects)[0] == expected).mean() > 0.995

    image, maps = sample.pictures.image(), sample.pictures.maps()
    assert image[50, 150, 0] > 240 and image[150, 50].max() < 15
    assert maps.depth_m[0, 0] == pytest.approx(3.1)
    assert sample.view.height_map_m(maps.layout_depth_m)[-1, 320] == pytest.approx(0, abs=0.005)


def test_a_damaged_annotation_is_skipped_and_importing_twice_adds_nothing(root, imported):
    (root / "NYUCAD_3D/mat/2_room.mat").write_bytes(b"damaged")
    assert "2_room.mat" in imported.run("import", "nyuv2", root, status=1).stderr
    before = imported.manifest()
    imported.run("import", "nyuv2", root / "nyu_depth_v2_labeled.mat", status=1)
    assert imported.manifest() == before and imported.status()["photos"] == 1


@pytest.mark.parametrize("name", ["splits.mat", "nyu_depth_v2_labeled.mat"])
def test_a_damaged_or_missing_file_is_named(root, imported, name):
    (root / name).write_bytes(b"damaged")
    assert name in imported.run("import", "nyuv2", root, status=1).stderr
    (root / name).unlink()
    assert name in imported.run("import", "nyuv2", root, status=1).stderr


def test_inspection_flags_a_box_that_misses_its_mask(root, imported):
    with h5py.File(root / "nyu_depth_v2_labeled.mat", "r+") as file:
        file["depths"][:] = 1.5
    imported.run("import", "nyuv2", root)
    assert "a chair's 3D box holds 0% of its mask" in [finding["detail"] for finding in imported.findings(status=1)]


def test_a_bad_face_costs_only_itself_and_other_units_axes_and_strays_are_named(root, imported):
    chair = entry("chair", marked_chair().apply_transform(T_WORLD_CHAIR))
    chair["mesh"]["comp"][0]["faces"][0, 0] = 999
    objects = cells(chair, entry("floor", cuboid((-40, -40, -13.1), (40, 40, -13))))
    savemat(root / "NYUCAD_3D/mat/2_room.mat", {"model": {"camera": {"R": R}, "objects": objects}})
    for name in ("9_room.mat", "room.mat"):
        (root / "NYUCAD_3D/mat" / name).write_bytes(b"")
    message = imported.run("import", "nyuv2", root, "--val-share", 0).stderr
    for words in ("1 of its 36", "not level", "times as far", "9_room.mat", "/room.mat", "picture has no mesh"):
        assert words in message
    assert "nyuv2/0002-1" in imported.library().infos
