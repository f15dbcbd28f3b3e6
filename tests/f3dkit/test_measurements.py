"""A known height or length, and depth maps."""

import json

import cv2
import numpy as np
import pytest
from PIL import Image

from data_tools.errors import InputError
from data_tools.frames import Camera, axis_rotation
from data_tools.render.cameras import camera_pose
from data_tools.seeding import Random
from data_tools.synth.designs import Design
from f3dkit.methods.lift.inference.lens import refined_up
from f3dkit.scene import Intervals, Scene, SceneObjects
from f3dkit.scene.scaling import Measurements, scaled_to, zoomed
from f3dkit.scene.shell import Shell
from tests.conftest import run_f3d

LEVEL = np.diag([1.0, -1, 1])
TABLE_CORNERS_M = np.array([(-0.6, 0.75, 2.6), (0.6, 0.75, 2.6)])  # of its top's near edge


def room(focal_px=400):
    """The camera is 1.5 m up, under a ceiling at 2.5 m, and 4 m from a wall. A table stands between."""
    camera, shell = Camera.centred(640, 480, focal_px), Shell(1.5, 1.0, np.array([(-9.0, 4), (9, 4)]), True)
    size_m, grids, design = (
        np.array([[1.2, 0.75, 0.8]]),
        np.ones((1, 32, 32, 32)),
        np.array([Design("table", "legged")]),
    )
    pose = np.array([[0, 1.125, 3.0]]), np.array([[0.0, 1, 0, 0]])
    objects = SceneObjects(np.array(["table"]), np.ones(1), np.zeros((1, 4)), *pose, size_m, grids, size_m, design)
    intervals = Intervals(np.array([[2.7, 3.8]]), size_m[..., None] * (0.8, 1.25))
    layout_m = shell.depth_m(camera.resized(128, 96).rays() @ LEVEL)
    return Scene(camera, "given", objects, layout_m, (0, -1, 0), shell.planes(LEVEL), intervals)


def length_of(points_m, nudge_px=0):
    pixels = room().camera.project(points_m) + np.array([(-nudge_px, 0), (nudge_px, 0)])
    return [*pixels.ravel(), np.linalg.norm(points_m[0] - points_m[1])]


@pytest.mark.parametrize("error", [0.75, 1.3])
@pytest.mark.parametrize(
    ("known", "source"),
    [
        ({"camera_height_m": 1.5}, "camera-height"),
        ({"ceiling_height_m": 2.5}, "ceiling-height"),
        ({"length": length_of(np.array([(1, -0.5, 4.0), (2, 1.2, 4)]))}, "length"),
        ({"length": length_of(TABLE_CORNERS_M, nudge_px=2)}, "length"),
    ],
)
def test_one_measurement_undoes_an_error_of_scale(known, source, error, tmp_path):
    true, tolerance = room(), 0.04 if source == "length" else 1e-5
    scene = Scene.load(scaled_to(zoomed(true, error), Measurements(**known)).save(tmp_path / "a.json")[0])
    assert scene.scale_source == source
    for name in ("translation_m", "size_m", "voxel_extent_m"):
        np.testing.assert_allclose(getattr(scene.objects, name), getattr(true.objects, name), rtol=tolerance)
    np.testing.assert_allclose(scene.layout_depth_m, true.layout_depth_m, rtol=tolerance)
    np.testing.assert_allclose(scene.room.outline, true.room.outline, rtol=tolerance)
    least_m, most_m = scene.intervals.distance_m[0]
    assert least_m < np.linalg.norm(true.objects.translation_m) < most_m and most_m / least_m < 3.8 / 2.7


def test_the_camera_sets_the_scale_and_the_ceiling_keeps_its_given_height():
    scene = scaled_to(room(), Measurements(1.6, 2.9))
    assert scene.planes[0].distance == pytest.approx(1.6) and scene.room.height == pytest.approx(2.9)
    assert scene.layout_depth_m[0, 64] == pytest.approx(1.3 * 400 / 237.5)


def test_a_ceiling_out_of_view_sets_no_scale():
    scene = scaled_to(room(focal_px=1100), Measurements(ceiling_height_m=3))
    assert scene.scale_source == "estimated" and scene.planes[0].distance == 1.5 and scene.room.height == 3
    assert [warning.code for warning in scene.warnings] == ["ceiling-out-of-view"]


@pytest.mark.parametrize(
    ("known", "message"),
    [
        ({"camera_height_m": 150}, "in metres, from 0.2 to 5, not 150"),
        ({"camera_height_m": float("nan")}, "in metres"),
        ({"camera_height_m": "1.5"}, "in metres"),
        ({"ceiling_height_m": 8}, "suggests about 2.5 m"),
        ({"camera_height_m": 2.6, "ceiling_height_m": 2.4}, "isn't below"),
        ({"camera_height_m": 1.2, "ceiling_height_m": 3.4}, "contradicts the camera height"),
        ({"length": (1, 2, 3)}, "x1, y1, x2, y2"),
        ({"length": (10, 10, 900, 10, 2)}, "pixels of the 640×480"),
        ({"length": (0.1, 0.2, 0.8, 0.2, 2)}, "too close"),
    ],
)
def test_what_cannot_be_is_refused(known, message):
    with pytest.raises(InputError, match=message):
        scaled_to(room(), Measurements(**known))


def intrinsics_of(sample):
    camera = sample.view.camera
    return camera.fx, camera.fy, camera.cx, camera.cy


def test_depth_with_holes_places_objects_and_walls_better(shipped, dataset):
    errors_m, layout_errors = {False: [], True: []}, {False: [], True: []}
    for sample in dataset.samples("train")[:8]:
        maps, truth = sample.pictures.maps(), sample.objects
        holed_m = np.where(Random(sample.view.id).random(maps.depth_m.shape) < 0.2, np.nan, maps.depth_m)
        for has_depth in errors_m:
            depth = holed_m if has_depth else None
            scene = shipped(sample.pictures.image(), intrinsics_of(sample), truth.given_boxes(), depth=depth)
            assert scene.scale_source == ("depth" if has_depth else "estimated")
            errors_m[has_depth] += np.linalg.norm(scene.objects.translation_m - truth.translation_m, axis=1).tolist()
            layout_m = np.array(Image.fromarray(scene.layout_depth_m).resize(holed_m.shape[::-1]))
            layout_errors[has_depth].append(np.abs(layout_m / maps.layout_depth_m - 1).mean())
    assert np.median(errors_m[True]) < 0.7 * np.median(errors_m[False])
    assert np.median(layout_errors[True]) < 0.5 * np.median(layout_errors[False])


def test_each_photo_gets_its_own_map_or_is_named(shipped, dataset, tmp_path):
    sample, other = dataset.samples("train")[0], dataset.samples("train")[5]
    depth_m = sample.pictures.maps().depth_m
    millimetres = np.rint(1000 * depth_m).astype(np.uint16)
    maps = {
        "whole.png": millimetres,
        "float.tiff": depth_m,
        "small.npy": depth_m[::2, ::2],
        "feet.npy": depth_m / 0.3048,
        "picture.png": (40 * depth_m).astype(np.uint8),
        "another.npy": other.pictures.maps().depth_m,
        "inverse.npy": 8 / depth_m,
        "square.npy": depth_m[:, :120],
    }
    for name, values in maps.items():
        np.save(tmp_path / name, values) if name.endswith("npy") else Image.fromarray(values).save(tmp_path / name)
    for name in (*maps, "alone.png"):
        Image.fromarray(sample.pictures.image()).save((tmp_path / name).with_suffix(".bmp"))
    options = ("--intrinsics", *intrinsics_of(sample), "--formats", "json", "--force", "--out", tmp_path / "out")
    errors = run_f3d("predict", tmp_path, "--depth", tmp_path, *options, status=1).stderr.splitlines()
    scenes = {path.stem: json.loads(path.read_text()) for path in (tmp_path / "out").glob("*.json")}
    assert scenes.keys() == {"whole", "float", "small"}
    for scene in scenes.values():
        assert scene["planes"][0]["distance"] == pytest.approx(sample.view.T_world_camera[1, 3], abs=0.05)
    causes = {"feet": "unit", "picture": "8 bits", "another": "another photo's", "inverse": "disparity"}
    for stem, cause in (causes | {"square": "proportions", "alone": "no depth map named"}).items():
        assert any(f"{stem}." in line and cause in line for line in errors), stem


@pytest.mark.parametrize(("error_deg", "left_deg"), [(2.5, 1), (12, 12.01)])
def test_straight_edges_correct_a_tilt_that_is_nearly_right(error_deg, left_deg):
    camera, pose = Camera(640, 480, 500, 510, 300, 255), camera_pose(np.array([0, 1.4, 0]), 0.5, 0.2, 0.02)
    pixels, rng = np.full((480, 640, 3), 200, np.uint8), Random("edges")
    for axis in np.tile(np.eye(3), (20, 1)):
        middle_m = rng.uniform((-1.5, -1, 3), (1.5, 1, 5))
        ends = camera.project(middle_m + np.outer((-0.4, 0.4), axis @ pose[:3, :3])) - 0.5
        cv2.line(pixels, *np.rint(16 * ends).astype(int).tolist(), (0, 0, 0), 2, cv2.LINE_AA, 4)
    up = refined_up(pixels, camera, axis_rotation("x", np.radians(error_deg)) @ pose[1, :3])
    assert np.degrees(np.arccos(up @ pose[1, :3])) < left_deg
