import json
from dataclasses import replace

import numpy as np
import pytest

from data_tools.errors import InputError
from data_tools.frames import Camera, axis_rotation, transform
from f3dkit.scene import Plane, Scene, SceneObjects, View
from f3dkit.scene.panorama import panorama_camera

CAMERA = Camera.centred(64, 48, 50)
LEVELS = (Plane("floor", [0, -1, 0], 1.4), Plane("ceiling", [0, 1, 0], 1.1))


def scene_of(seed=0, planes=LEVELS):
    """Four free-form objects that only their grids and sizes tell apart. The last one's grid is larger than it."""
    rng = np.random.default_rng(seed)
    size_m = rng.uniform(0.5, 1, (4, 3))
    objects = SceneObjects(
        category=np.full(4, "chair"),
        score=np.ones(4),
        box_2d=np.zeros((4, 4)),
        translation_m=np.tile([0.0, 1, 3], (4, 1)),
        rotation_wxyz=np.tile([0.0, 1, 0, 0], (4, 1)),
        size_m=size_m,
        voxels=rng.random((4, 32, 32, 32)).astype(np.float16),
        voxel_extent_m=np.r_[size_m[:3], [(1.5, 1.5, 1.5)]],
    )
    return Scene(CAMERA, "given", objects, np.full((6, 8), 4, np.float32), (0, -1, 0), planes)


def scan_of():
    poses = [transform(axis_rotation("y", turn), np.array([turn, 0, 0])) for turn in (0.0, 1, 2)]
    cameras = [CAMERA, Camera.centred(48, 64, 40), CAMERA]
    views = [
        View(f"{number}.jpg", camera, pose, np.full((camera.height, camera.width, 3), (80 * number, 9, 200), np.uint8))
        for number, (camera, pose) in enumerate(zip(cameras, poses, strict=True))
    ]
    return replace(scene_of(), views=tuple(views))


def edited(scene, folder, edit, **options):
    path = scene.save(folder / "a.json")[0]
    edit(document := json.loads(path.read_text()))
    path.write_text(json.dumps(document))
    return Scene.load(path, **options)


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize("order", [[3, 1, 2, 0], [2, 3], [1, 1, 0, 2], []])
def test_objects_keep_their_grids_when_others_are_deleted_or_reordered(tmp_path, order, has_ids):
    def reorder(document):
        rows = [document["objects"][row] for row in order]
        document["objects"] = [{key: row[key] for key in row if has_ids or key != "voxels_id"} for row in rows]

    scene = scene_of()
    objects = edited(scene, tmp_path, reorder).objects
    np.testing.assert_array_equal(objects.voxels, scene.objects.voxels[order])
    np.testing.assert_array_equal(objects.voxel_extent_m, scene.objects.voxel_extent_m[order])


def test_without_ids_an_equal_size_never_gives_an_object_anothers_grid(tmp_path):
    def without_ids(document):
        for row in document["objects"]:
            del row["voxels_id"]
        return document["objects"]

    def resize(document):
        without_ids(document)[0]["size"] = document["objects"][1]["size"]

    scene = scene_of()
    np.testing.assert_array_equal(edited(scene, tmp_path, resize).objects.voxels, scene.objects.voxels)
    scene.objects.size_m[0] = scene.objects.size_m[1]
    voxels = edited(scene, tmp_path, lambda document: without_ids(document).pop(0)).objects.voxels
    assert (voxels[0] == 1).all() and (voxels[1:] == scene.objects.voxels[2:]).all()


def test_an_added_object_and_those_beside_another_scenes_arrays_are_boxes(tmp_path):
    objects = edited(scene_of(), tmp_path, lambda document: document["objects"][1].pop("voxels_id")).objects
    assert (objects.voxels == 1).all((1, 2, 3)).tolist() == [False, True, False, False]
    scene_of(seed=1).save(tmp_path / "b.json")[1].replace(tmp_path / "a.npz")
    assert (Scene.load(tmp_path / "a.json").objects.voxels == 1).all()


@pytest.mark.parametrize("planes", [LEVELS, ()])
def test_the_arrays_follow_a_rescaled_json_but_the_layout_ignores_a_resized_object(tmp_path, planes):
    def resize(document):
        for row in document["objects"]:
            row["size"] = [1.5 * side for side in row["size"]]

    def rescale(document):
        resize(document)
        del document["room"], document["objects"][0]
        for row in document["objects"]:
            row["translation"] = [1.5 * part for part in row["translation"]]
        for plane in document["planes"]:
            plane["distance"] *= 1.5

    scene = scene_of(planes=planes)
    rescaled = edited(scene, tmp_path, rescale)
    np.testing.assert_allclose(rescaled.layout_depth_m, 6)
    np.testing.assert_allclose(rescaled.objects.voxel_extent_m, 1.5 * scene.objects.voxel_extent_m[1:])
    np.testing.assert_array_equal(rescaled.objects.voxel_extent_m[:2], rescaled.objects.size_m[:2])
    np.testing.assert_array_equal(edited(scene, tmp_path, resize).layout_depth_m, 4)


def test_a_scans_views_come_back_with_their_own_photos(tmp_path):
    scan = scan_of()
    loaded = edited(scan, tmp_path, lambda document: document["views"].pop(1))
    for view, saved in zip(loaded.views, scan.views[::2], strict=True):
        assert (view.file, view.camera) == (saved.file, saved.camera)
        np.testing.assert_array_equal(view.T_scene_camera, saved.T_scene_camera)
        np.testing.assert_allclose(view.pixels.astype(int), saved.pixels, atol=3)
    assert loaded.pixels is loaded.views[0].pixels
    assert edited(scan, tmp_path, lambda document: document["views"].pop(0)).pixels is None
    (tmp_path / "a.npz").unlink()
    assert [view.pixels for view in Scene.load(tmp_path / "a.json", needs_arrays=False).views] == [None, None]


def test_one_photo_is_kept_only_if_the_scene_has_it_and_then_reduced(tmp_path):
    path = scene_of().save(tmp_path / "a.json")[0]
    document = json.loads(path.read_text())
    assert Scene.load(path).pixels is None and "views" not in document and "projection" not in document["camera"]
    pixels = np.zeros((1500, 3000, 3), np.uint8)
    pixels[:, 1500:, 0] = 200
    for projection, width in (("pinhole", 1024), ("equirectangular", 2048)):
        replace(scene_of(), camera=panorama_camera(3000, 1500), projection=projection, pixels=pixels).save(path)
        loaded = Scene.load(path)
        assert (loaded.projection, loaded.pixels.shape) == (projection, (width // 2, width, 3))
        np.testing.assert_allclose(loaded.pixels[0, [0, -1]].astype(int), [(0, 0, 0), (200, 0, 0)], atol=3)


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("file", 3, "views.1: file"),
        ("T_scene_camera", np.eye(3).tolist(), "views.1: T_scene_camera is not four rows"),
        ("T_scene_camera", np.diag([2, 2, 2, 1]).tolist(), "views.1: T_scene_camera is not a rotation"),
        ("T_scene_camera", np.diag([-1, 1, 1, 1]).tolist(), "views.1: T_scene_camera is not a rotation"),
        ("camera", vars(CAMERA) | {"fx": 0}, "views.1: the camera needs"),
    ],
)
def test_a_bad_view_is_named(tmp_path, field, value, message):
    with pytest.raises(InputError, match=message):
        edited(scan_of(), tmp_path, lambda document: document["views"][1].update({field: value}))


@pytest.mark.parametrize(("projection", "message"), [("fisheye", "camera.projection"), ("equirectangular", "no views")])
def test_a_bad_projection_is_named(tmp_path, projection, message):
    with pytest.raises(InputError, match=message):
        edited(scan_of(), tmp_path, lambda document: document["camera"].update(projection=projection))
