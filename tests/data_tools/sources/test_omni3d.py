import io
import json

import numpy as np
import pytest
from PIL import Image

from data_tools.cuboids import CORNERS
from data_tools.frames import matrix_from_wxyz, move_points
from tests.fixtures import assert_same_points, write_files, yaw

SIGNS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])


def annotation(image_id=1, **changes):
    box = {"center_cam": [0.3, 0.4, 3], "dimensions": [0.5, 1, 0.7], "R_cam": yaw(25).tolist()}
    return {"image_id": image_id, "category_name": "chair", "bbox2D_tight": [80, 45, 125, 115]} | box | changes


def photo(seed, size=(160, 120), **options):
    pixels = np.random.default_rng(seed).integers(0, 255, (6, 8, 3), np.uint8)
    Image.fromarray(pixels).resize(size).save(file := io.BytesIO(), "JPEG", **options)
    return file.getvalue()


def write_set(root, annotations, count=1, name="photos.json", info=None, **image):
    camera = {"width": 160, "height": 120, "K": [[150, 0, 82], [0, 151, 58], [0, 0, 1]]}
    images = [{"id": n, "file_path": f"images/{n}.jpg", "group": n // 2} | camera | image for n in range(1, count + 1)]
    files = {f"images/{n}.jpg": photo(n) for n in range(1, count + 1)}
    return write_files(root, files | {name: {"info": info or {}, "images": images, "annotations": annotations}}) / name


@pytest.mark.parametrize(("fronts", "local_front"), [("+x", (1, 0, 0)), ("-z", (0, 0, -1)), ("unknown", (1, 0, 0))])
def test_boxes_keep_their_corners_and_face_the_stated_way(tmp_path, imported, fronts, local_front):
    imported.run("import", "omni3d", write_set(tmp_path, [annotation()]), "--fronts", fronts)
    (sample,) = imported.samples()
    corners = (SIGNS * (0.7, 1, 0.5) / 2) @ yaw(25).T + (0.3, 0.4, 3)
    assert_same_points(move_points(sample.objects.cuboids()[0], CORNERS), corners)
    _, up, front = matrix_from_wxyz(sample.objects.rotation_wxyz[0]).T
    np.testing.assert_allclose([up, front], [(0, -1, 0), yaw(25) @ local_front], atol=1e-6)
    assert sample.objects.front_known.tolist() == [fronts != "unknown"]
    assert not sample.view.has_maps and not sample.objects.has_shape.any()
    np.testing.assert_array_equal(sample.pictures.image(), Image.open(tmp_path / "images/1.jpg"))
    assert imported.findings(status=0) == []


def test_doubtful_annotations_are_ignored_and_a_missing_2d_box_is_projected(tmp_path, imported):
    doubts = [{"valid3D": False, "center_cam": [-1, -1, -1], "R_cam": -1}, {"behind_camera": True}]
    doubts += [{"dimensions": [-1, -1, -1]}, {"lidar_pts": 0}, {"segmentation_pts": 0}, {"depth_error": 0.6}]
    doubts += [{"truncation": 0.8}, {"visibility": 0.2}]
    square = {"center_cam": [0, 0, 3], "dimensions": [1, 1, 1], "R_cam": np.eye(3).tolist()}
    good = annotation(bbox2D_tight=[-1] * 4, visibility=-1, truncation=-1, **square)
    imported.run("import", "omni3d", write_set(tmp_path, [good, *(annotation(**doubt) for doubt in doubts)]))
    (sample,) = imported.samples()
    assert sample.view.objects.ignore.tolist() == [False] + [True] * len(doubts)
    np.testing.assert_allclose(sample.objects.box_2d, [(82 - 30, 58 - 30.2, 82 + 30, 58 + 30.2)])


def test_splits_come_from_the_file_or_keep_groups_together(tmp_path, imported):
    path = write_set(tmp_path, [], 24, info={"split": "Val"})
    imported.run("import", "omni3d", path)
    assert imported.status()["views"] == {"train": 0, "val": 24, "test": 0}
    imported.run("import", "omni3d", path, "--split", "by-group", "--test-share", 0.4)
    samples = imported.samples()
    assert len(samples) == 24 and len({sample.view.split for sample in samples}) > 1
    assert len({(sample.view.house_id, sample.view.split) for sample in samples}) == 13
    assert "--split" in imported.run("import", "omni3d", path.rename(tmp_path / "x_train.json"), status=1).stderr


def test_the_official_folders_and_photos_with_one_name(tmp_path, imported):
    for number, split in enumerate(("train", "test")):
        write_files(tmp_path, {f"SUN/{split}/a.jpg": photo(number)})
        write_set(tmp_path, [annotation()], name=f"Omni3D/SUN_{split}.json", file_path=f"SUN/{split}/a.jpg")
    imported.run("import", "omni3d", tmp_path)
    before = imported.manifest()
    imported.run("import", "omni3d", tmp_path / "Omni3D/SUN_test.json")
    assert imported.manifest() == before
    assert imported.status()["views"] == {"train": 1, "val": 0, "test": 1}
    assert len({sample.view.id for sample in imported.samples()}) == 2


def test_a_resized_or_rotated_file_gets_the_matching_camera(tmp_path, imported):
    path, exif = write_set(tmp_path, [annotation()]), Image.Exif()
    exif[0x0112] = 6
    write_files(tmp_path, {"images/1.jpg": photo(0, (240, 320), exif=exif)})
    imported.run("import", "omni3d", path)
    (sample,) = imported.samples()
    assert sample.pictures.image().shape == (240, 320, 3)
    assert (sample.view.camera.fx, *sample.objects.box_2d[0]) == (300, 160, 90, 250, 230)


def test_bad_photos_and_boxes_are_skipped(tmp_path, imported):
    path = write_set(tmp_path / "set", [annotation(), annotation(R_cam=np.ones((3, 3)).tolist()), annotation(99)], 5)
    document = json.loads(path.read_text())
    document["images"][1]["file_path"], document["images"][2]["width"] = "../outside.jpg", 120
    write_files(tmp_path, {"outside.jpg": photo(0), "set/images/4.jpg": b"no", "set/photos.json": document})
    (tmp_path / "set/images/5.jpg").unlink()
    result = imported.run("import", "omni3d", path, status=1)
    causes = ("outside the dataset", "annotated as 120×120", "4.jpg", "5.jpg", "not a rotation", "image 99")
    assert all(cause in result.stderr for cause in causes)
    assert "4 photo(s)" in result.stdout and [len(sample.objects) for sample in imported.samples()] == [1]


@pytest.mark.parametrize(
    "content", ["{", "[]", '{"images": [{}], "annotations": []}', '{"images": [], "annotations": 1}']
)
def test_a_file_in_another_format_is_refused_by_name(tmp_path, imported, content):
    assert (
        "x.json"
        in imported.run("import", "omni3d", write_files(tmp_path, {"x.json": content}) / "x.json", status=1).stderr
    )


@pytest.mark.parametrize(
    ("check", "changes"),
    [
        ("units", {"center_cam": [30, 40, 300], "dimensions": [50, 100, 70]}),
        ("up", {"R_cam": [[1, 0, 0], [0, 0, -1], [0, 1, 0]]}),
        ("boxes", {"bbox2D_tight": [0, 0, 40, 40]}),
    ],
)
def test_inspection_flags_wrong_labels(tmp_path, imported, check, changes):
    imported.run("import", "omni3d", write_set(tmp_path, [annotation(**changes)]))
    assert {finding["check"] for finding in imported.findings(status=1)} == {check}
    assert (imported.root / "inspect/flagged.png").exists()


def test_inspection_finds_a_recompressed_photo_in_another_split(tmp_path, imported):
    imported.run("import", "omni3d", write_set(tmp_path / "a", [], name="train.json"))
    path = write_set(tmp_path / "b", [], name="test.json", group="other")
    write_files(tmp_path, {"b/images/1.jpg": photo(1, (320, 240), quality=60)})
    imported.run("import", "omni3d", path)
    assert [finding["detail"] for finding in imported.findings(status=1)] == ["the same picture is in train and test"]


def test_the_test_filter_is_stricter_than_the_one_for_training(tmp_path, imported):
    kept = [{"truncation": 0.33}, {"visibility": 0.34}, {"bbox2D_trunc": [80, 45, 125, 53]}]
    kept += [{"bbox2D_tight": [80, 45, 125, 47]}, {"category_name": "Bin"}]
    dropped = [{"truncation": 1 / 3}, {"visibility": 0.33}, {"bbox2D_trunc": [80, 45, 125, 52.5]}]
    dropped += [{"bbox2D_trunc": [-1] * 4, "bbox2D_proj": [80, -30, 125, 150]}]
    imported.run("import", "omni3d", write_set(tmp_path, [annotation(**own) for own in kept + dropped], info=[{}]))
    (sample,) = imported.samples()
    tested = sample.view.omni3d.objects
    assert tested.ignore.tolist() == [False] * 5 + [True] * 4 and tested.category[4] == "bin"
    assert len(sample.objects) == 8


def test_frames_of_one_scene_share_a_group(tmp_path, imported):
    scenes = [
        "hypersim/ai_001_00{scene}/images/scene_cam_0{frame}_final_preview/frame.0000.tonemap.jpg",
        "ARKitScenes/Training/4244447{scene}/1532.580_0000441{frame}.jpg",
        "objectron/train/cereal_box_batch_11_2{scene}_0000{frame}00.jpg",
        "SUNRGBD/xtion/sun3ddata/hotel/room_{scene}/000000{frame}-000000000000/image/1.jpg",
    ]
    paths = [text.format(scene=scene, frame=frame) for text in scenes for scene in (1, 2) for frame in (1, 2)]
    paths += ["images/20260101/1.jpg", "images/20260101/2.jpg"]
    document = json.loads((file := write_set(tmp_path, [], len(paths), group=None)).read_text())
    for image, path in zip(document["images"], paths, strict=True):
        image["file_path"] = path
    write_files(tmp_path, {file.name: document} | {path: photo(seed) for seed, path in enumerate(paths)})
    imported.run("import", "omni3d", file, "--split", "train")
    views = [sample.view for sample in imported.samples()]
    groups = [view.house_id for view in views]
    assert groups[:16:2] == groups[1:16:2] and len(set(groups)) == 10
    assert [view.omni3d.dataset for view in views[::4]] == ["Hypersim", "ARKitScenes", "Objectron", "SUNRGBD", ""]
