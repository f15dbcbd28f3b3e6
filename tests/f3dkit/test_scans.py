"""`f3d scan` and panoramas, from files to scenes."""

import json
import shutil
from dataclasses import astuple

import cv2
import numpy as np
import pytest
from PIL import Image

from data_tools.cuboids import cuboid
from data_tools.errors import InputError
from data_tools.frames import Camera, axis_rotation
from data_tools.photos import Photo, read_photo
from data_tools.seeding import Random
from data_tools.store.houses import open_library, read_houses
from data_tools.store.workspace import HOUSES, MODELS, Workspace
from f3dkit.predict.projection import panorama_camera_of
from f3dkit.scan.inputs import Inputs
from f3dkit.scan.poses.levelling import up_by_edges
from f3dkit.scene import Scene, panorama
from tests.benchmarks.photographer import Photographer
from tests.benchmarks.whole_rooms import floor_iou, matched
from tests.conftest import run_f3d

FRAMES = 8


@pytest.fixture(scope="module")
def room(prepared, tmp_path_factory):
    workspace, folder = Workspace(prepared), tmp_path_factory.mktemp("room")
    house = next(read_houses(next(iter(workspace.shards(*HOUSES)))))
    photographer = Photographer(house, open_library(tuple(workspace.shards(*MODELS))))
    photographer.panorama(folder / "panorama", 1024)
    photographer.round(folder / "walk", FRAMES, 80, 320)
    return folder


def truth_of(folder):
    truth = json.loads((folder / "truth.json").read_text())
    return truth, np.linalg.inv(truth["poses"][0])


def found_and_true(scene, truth, T_scene_world):
    is_found, is_true = np.array([row[1:3] for row in matched(scene, truth, T_scene_world)]).T
    return (is_found & is_true).sum() / is_found.sum(), (is_found & is_true).sum() / is_true.sum()


def test_a_panorama_gives_a_closed_room_with_nothing_twice_at_its_seam(shipped, room, tmp_path):
    truth, T_scene_world = truth_of(room / "panorama")
    largest = max(truth["objects"], key=lambda own: np.prod(own["size_m"]))
    camera, (x, _, z, _) = panorama.panorama_camera(1024, 512), T_scene_world @ [*largest["centre_m"], 1]
    shift = round(panorama.project(camera, np.array([x, 0, z]))[0])  # which puts it on the seam
    Image.fromarray(np.roll(read_photo(room / "panorama/00.jpg").pixels, -shift, axis=1)).save(tmp_path / "a.png")
    T_scene_world = panorama.turned_view(camera, shift / 1024 * 360, 0).T_camera_scene @ T_scene_world
    height_m = truth["poses"][0][1][3]
    result = run_f3d(
        "predict", tmp_path / "a.png", "--camera-height", height_m, "--out", tmp_path, "--formats", "json,glb"
    )
    scene = Scene.load(tmp_path / "a.json")
    assert scene.projection == "equirectangular" and scene.planes[0].distance == pytest.approx(height_m)
    assert floor_iou(scene, truth, T_scene_world) > 0.85 and f"{scene.room.area:.1f} m²" in result.stdout
    assert ((scene.objects.category == largest["category"]) & (scene.objects.box_2d[:, 2] > 1024)).sum() == 1
    assert scene.layout_depth_m[-1].mean() == pytest.approx(height_m, rel=0.01)


def test_posed_frames_give_one_scene_and_a_lost_one_is_named(shipped, room, tmp_path):
    folder, (truth, T_scene_world) = shutil.copytree(room / "walk", tmp_path / "walk"), truth_of(room / "walk")
    (folder / "03.jpg").write_bytes(b"")
    result = run_f3d("scan", folder / "transforms.json", "--out", tmp_path, "--formats", "json,glb", status=1)
    scene, kept = Scene.load(tmp_path / "room.json"), [0, 1, 2, 4, 5, 6, 7]
    assert "03.jpg" in result.stderr and str(folder) not in (tmp_path / "room.json").read_text()
    assert [view.file for view in scene.views] == [f"{own:02}.jpg" for own in kept]
    np.testing.assert_allclose(
        [view.T_scene_camera for view in scene.views], T_scene_world @ np.array(truth["poses"])[kept], atol=1e-5
    )
    assert scene.scale_source == "depth" and floor_iou(scene, truth, T_scene_world) > 0.9
    assert min(found_and_true(scene, truth, T_scene_world)) >= 0.6


def test_bare_photos_are_placed_and_scaled_by_a_measurement(shipped, room):
    truth, T_scene_world = truth_of(room / "walk")
    photos = [read_photo(room / f"walk/{number:02}.jpg").pixels for number in range(4)]
    scene = shipped.scan(photos, camera_height_m=truth["poses"][0][1][3])
    assert [view.file for view in scene.views] == [f"photo {number}" for number in range(1, 5)]
    errors = np.array([view.T_scene_camera for view in scene.views]) - T_scene_world @ np.array(truth["poses"][:4])
    assert np.linalg.norm(errors[:, :3, 3], axis=1).max() < 0.5 and scene.scale_source == "camera-height"


def test_a_panorama_is_told_from_a_photo_of_its_shape(room):
    whole, photo = read_photo(room / "panorama/00.jpg").pixels, read_photo(room / "walk/00.jpg").pixels[:160]
    mirrored, framed = np.hstack([photo[:, :160], photo[:, 159::-1]]), cv2.copyMakeBorder(photo, 8, 8, 16, 16, 0)
    assert panorama_camera_of(Photo(whole), None) == panorama.panorama_camera(1024, 512)
    assert panorama_camera_of(Photo(whole), False) is None and panorama_camera_of(Photo(photo), True)
    striped = whole.copy()
    striped[96:400, :40] //= 3  # an edge on the seam
    assert panorama_camera_of(Photo(striped), None)
    letterboxed = cv2.copyMakeBorder(photo[12:-12], 12, 12, 0, 0, 0)
    for pixels in (photo, mirrored, framed, letterboxed, whole[128:384, :512], np.zeros_like(photo)):
        assert panorama_camera_of(Photo(pixels), None) is None


@pytest.mark.parametrize("lean_deg", [0, 4, -13])
def test_upright_edges_show_how_a_panorama_leans(lean_deg, room):
    pixels, camera = read_photo(room / "panorama/00.jpg").pixels, Camera.centred(640, 480, 270)
    lean, turns = axis_rotation("z", np.radians(lean_deg)), [axis_rotation("y", own * np.pi / 2) for own in range(4)]
    crops = [panorama.resampled(pixels, camera, lean @ turn) for turn in turns]
    np.testing.assert_allclose(up_by_edges(crops, turns, camera.fx), -lean[1], atol=0.015)


def with_metadata(path, width, height, projection="equirectangular", **pixels):
    fields = "".join(f' GPano:{name}Pixels="{value}"' for name, value in pixels.items())
    xmp = f"<rdf:Description{fields}><GPano:ProjectionType>{projection}</GPano:ProjectionType></rdf:Description>"
    Image.new("RGB", (width, height)).save(path, xmp=xmp.encode())
    return read_photo(path)


def test_metadata_says_what_part_of_the_sphere_a_panorama_shows(tmp_path):
    path, band = tmp_path / "a.jpg", {"FullPanoWidth": 3600, "CroppedAreaImageHeight": 1200, "CroppedAreaTop": 400}
    whole = panorama_camera_of(with_metadata(path, 200, 100), None)
    assert astuple(whole) == pytest.approx(astuple(panorama.panorama_camera(200, 100)))
    camera = panorama_camera_of(with_metadata(path, 360, 120, **band), None)
    np.testing.assert_allclose(panorama.project(camera, np.array([(1, 0, 0), (0, 1, 1)])), [(270, 50), (180, 95)])
    assert np.flatnonzero(panorama.whole(np.ones((120, 360)), camera)[:, 0])[[0, -1]].tolist() == [40, 159]
    assert panorama_camera_of(with_metadata(path, 160, 120), None) is None  # cut out of one
    for photo in (
        with_metadata(path, 240, 120, CroppedAreaImageWidth=2400, **band),
        with_metadata(path, 200, 100, "cylindrical"),
    ):
        with pytest.raises(InputError, match=r"a\.jpg is only part.*sweep"):
            panorama_camera_of(photo, None)


def test_a_box_behind_a_panorama_crosses_its_seam():
    camera, rays = panorama.panorama_camera(360, 180), Random("rays").normal(size=(50, 3))
    rays /= np.linalg.norm(rays, axis=1, keepdims=True)
    np.testing.assert_allclose(panorama.rays_through(camera, panorama.project(camera, rays)), rays, atol=1e-9)
    box = cuboid(np.array([1.0, 0, 0, 0]), np.array([0, 0, -2]), np.full(3, 2.0))
    np.testing.assert_allclose(panorama.projected_bounds(box, camera), (315, 45, 405, 135))


def transforms(folder, frames=({},), **fields):
    Image.new("RGB", (160, 120)).save(folder / "a.png")
    rows = [{"file_path": "a.png", "transform_matrix": np.eye(4).tolist()} | frame for frame in frames]
    (folder / "transforms.json").write_text(json.dumps({"w": 320, "h": 240, "fl_x": 260, "frames": rows} | fields))
    return folder / "transforms.json"


def test_a_frame_has_its_own_lens_or_the_files(tmp_path):
    frames = [{}, {"fl_x": 300, "fl_y": 302, "cx": 170, "file_path": ".\\a"}]
    first, second = (own.read() for own in Inputs.of(transforms(tmp_path, frames), None, None, None).sources)
    assert first.camera == Camera(160, 120, 130, 130, 80, 60) and second.camera == Camera(160, 120, 150, 151, 85, 60)
    np.testing.assert_allclose(first.T_world_camera, np.diag([1, -1, -1, 1]))


@pytest.mark.parametrize(
    "lens", [{"k1": -0.2, "p1": 0.01}, {"k1": 0.25}, {"k1": 0.05, "camera_model": "OPENCV_FISHEYE"}]
)
def test_distortion_is_removed_from_the_photo_and_its_depth(lens, tmp_path):
    path, (x, y) = transforms(tmp_path, [{"depth_file_path": "a.npy"}], **lens), (0.35, -0.25)
    r2 = x * x + y * y
    if "camera_model" in lens:
        angle = np.arctan(np.sqrt(r2))
        bent = np.array([x, y]) * angle * (1 + lens["k1"] * angle**2) / np.sqrt(r2)
    else:
        bent = np.array([x, y]) * (1 + lens["k1"] * r2) + lens.get("p1", 0) * np.array([2 * x * y, r2 + 2 * y * y])
    centres = np.dstack(np.indices((120, 160))[::-1]) + 0.5
    spot = np.exp(-np.square(centres - (130 * bent + (80, 60))).sum(-1) / 8)
    Image.fromarray((255 * spot).astype(np.uint8)).save(tmp_path / "a.png")
    np.save(tmp_path / "a.npy", 2 + spot)
    seen = Inputs.of(path, None, None, None).sources[0].read()
    for weights in (seen.photo.pixels[..., 0], seen.depth.depth_m - 2):
        middle = np.average(centres.reshape(-1, 2), 0, weights.ravel())
        np.testing.assert_allclose(middle, seen.camera.project(np.array([x, y, 1])), atol=0.4)


@pytest.mark.parametrize(
    ("frames", "fields", "message"),
    [
        ([{}] * 501, {}, "501 frames, and a scan takes 500"),
        ([], {}, "frames"),
        ([{"transform_matrix": np.diag([1, 1, -1, 1]).tolist()}], {}, "not a rotation"),
        ([{"transform_matrix": [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [2, 0, 0, 1]]}], {}, "transposed"),
        ([{"transform_matrix": np.full((4, 4), np.nan).tolist()}], {}, "finite"),
        ([{}], {"camera_model": "EQUIRECTANGULAR"}, "camera_model"),
    ],
)
def test_a_bad_transforms_file_is_refused_before_any_work(frames, fields, message, tmp_path):
    error = run_f3d("scan", transforms(tmp_path, frames, **fields), "--run", "missing", status=1).stderr
    assert "transforms.json" in error and message in error


@pytest.mark.parametrize(("count", "message"), [(1, "use `f3d predict`"), (31, "a scan takes 30")])
def test_too_few_or_too_many_photos_are_refused_before_any_work(count, message, tmp_path):
    for number in range(count):
        (tmp_path / f"{number}.jpg").touch()
    assert message in run_f3d("scan", tmp_path, "--run", "missing", status=1).stderr
