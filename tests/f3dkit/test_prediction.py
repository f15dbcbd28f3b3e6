import json
import re
import shutil
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
from PIL import ExifTags, Image

import f3dkit
from data_tools.errors import InputError
from data_tools.photos import read_photo
from f3dkit.methods.factored3d.predictor import filled_share
from f3dkit.scene import Scene
from tests.conftest import run_f3d

BOXES = [{"box_2d": [10, 20, 90, 100], "category": "lit $d'été$"}, {"box_2d": [60, 5, 150, 70]}]


@pytest.fixture(scope="module")
def run_folder(trained, tmp_path_factory):
    """Away from its workspace."""
    return shutil.copytree(trained / "runs" / "factored3d", tmp_path_factory.mktemp("runs") / "copied")


@pytest.fixture(scope="module")
def predictor(run_folder):
    return f3dkit.load(run_folder)


@pytest.fixture
def pixels(dataset):
    return dataset.samples("test")[0].pictures.image()


def test_the_command_writes_what_the_api_returns(trained, predictor, pixels, tmp_path):
    Image.fromarray(pixels).save(tmp_path / "my room.v2.PNG")
    (tmp_path / "boxes.json").write_text(json.dumps({"my room.v2.PNG": BOXES}), encoding="utf-16")
    options = ("--boxes", tmp_path / "boxes.json", "--intrinsics", 130, 131, 81, 59, "--out", tmp_path / "out")
    run_f3d("predict", tmp_path / "my room.v2.PNG", "--run", "factored3d", "--workspace", trained, *options)

    assert {path.name for path in (tmp_path / "out").glob("[!.]*")} == {
        f"my room.v2.{s}" for s in ("json", "npz", "glb", "png", "html")
    }
    document = json.loads((tmp_path / "out" / "my room.v2.json").read_text())
    assert document["format_version"] == 1
    assert document["camera"] == {
        "width": 160,
        "height": 120,
        "fx": 130,
        "fy": 131,
        "cx": 81,
        "cy": 59,
        "intrinsics_source": "given",
        "up": None,
    }
    assert [(item["category"], item["box_2d"]) for item in document["objects"]] == [
        (b.get("category", "object"), b["box_2d"]) for b in BOXES
    ]
    saved, direct = Scene.load(tmp_path / "out" / "my room.v2.json"), predictor(pixels, (130, 131, 81, 59), BOXES)
    for name, column in vars(direct.objects).items():
        np.testing.assert_array_equal(getattr(saved.objects, name), column)
    np.testing.assert_allclose(np.linalg.norm(saved.objects.rotation_wxyz, axis=1), 1)
    assert (
        saved.objects.voxels.shape == (2, 32, 32, 32)
        and (saved.objects.size_m > 0).all()
        and (saved.layout_depth_m > 0).all()
    )


def test_a_larger_copy_of_a_photo_gives_the_same_scene(predictor, pixels):
    small = predictor(pixels, boxes=BOXES)
    large = predictor(
        pixels.repeat(3, 0).repeat(3, 1), boxes=[{"box_2d": np.multiply(b["box_2d"], 3).tolist()} for b in BOXES]
    )
    np.testing.assert_allclose(large.objects.translation_m, small.objects.translation_m, atol=1e-5)
    assert large.intrinsics_source == "assumed" and large.camera.fx == pytest.approx(3 * small.camera.fx)


def test_detections_are_sorted_and_may_be_none(predictor, pixels, tmp_path):
    scores = predictor(np.ascontiguousarray(pixels.swapaxes(0, 1)), min_score=0).objects.score
    assert len(scores) > 1 and (np.diff(scores) <= 0).all()
    Image.new("RGB", (200, 100), "white").save(tmp_path / "blank.jpg")
    run_f3d("predict", tmp_path / "blank.jpg", "--run", predictor.run.folder, "--out", tmp_path / "out")
    assert len(Scene.load(tmp_path / "out" / "blank.json").objects) == 0


def test_photos_are_read_as_displayed(pixels, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 26
    Image.fromarray(np.rot90(pixels)).save(tmp_path / "turned.webp", exif=exif, lossless=True)
    photo = read_photo(tmp_path / "turned.webp")
    np.testing.assert_array_equal(photo.pixels, pixels)
    assert photo.exif_focal_px == pytest.approx(26 * 200 / 43.267, rel=1e-4)
    Image.fromarray(pixels[..., 0].astype(np.uint16) * 257).save(tmp_path / "deep.png")
    np.testing.assert_array_equal(read_photo(tmp_path / "deep.png").pixels[..., 1], pixels[..., 0])
    Image.new("1", (12_000, 11_000)).save(tmp_path / "huge.png")
    with pytest.raises(InputError, match="megapixels"):
        read_photo(tmp_path / "huge.png")


def test_a_bad_photo_is_named_and_no_output_replaces_another(run_folder, pixels, tmp_path):
    for name in ("a.jpg", "a.png", "a-2.jpg"):
        Image.fromarray(pixels).save(tmp_path / name)
    (tmp_path / "0-cut.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:900])
    result = run_f3d("predict", tmp_path, "--run", run_folder, "--formats", "json", "--out", tmp_path / "out", status=1)
    assert "0-cut.jpg" in result.stderr
    assert {path.stem for path in (tmp_path / "out").glob("*.json")} == {"a", "a-2", "a-3"}


def test_results_replace_results_but_never_a_photo(run_folder, pixels, tmp_path):
    for name in ("a.jpg", "b.png"):
        Image.fromarray(pixels).save(tmp_path / name)
    for _ in range(2):
        run_f3d("predict", tmp_path / "a.jpg", "--run", run_folder, "--out", tmp_path)
    assert "b-2.png" in run_f3d("predict", tmp_path / "b.png", "--run", run_folder, "--out", tmp_path).stdout
    assert not list(tmp_path.glob("a-2.*"))
    np.testing.assert_array_equal(read_photo(tmp_path / "b.png").pixels, pixels)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"a.png": [{"box_2d": [50, 0, 20, 9]}]}', "x1 < x2"),
        ('{"a.png": [{"box_2d": [0.1, 0.1, 0.6, 0.7]}]}', "no whole pixel"),
        ('{"a.png": [], "a.png": []}', "twice"),
        ('{"b.png": []}', "no entry"),
        ('{"a.png": [', "boxes.json"),
    ],
)
def test_bad_boxes_are_explained(run_folder, pixels, tmp_path, text, message):
    Image.fromarray(pixels).save(tmp_path / "a.png")
    (tmp_path / "boxes.json").write_text(text)
    options = ("--run", run_folder, "--boxes", tmp_path / "boxes.json", "--out", tmp_path / "out")
    assert message in run_f3d("predict", tmp_path / "a.png", *options, status=1).stderr


def test_a_batch_is_its_photos_one_by_one(predictor, pixels):
    photos, boxes = [pixels, Image.fromarray(pixels[:, ::-1])], [BOXES, BOXES[:1]]
    cameras = [(130, 130, 80, 60), None]
    for scene, *own in zip(predictor(photos, cameras, boxes), photos, cameras, boxes, strict=True):
        np.testing.assert_array_equal(scene.objects.translation_m, predictor(*own).objects.translation_m)
    assert [scene.camera.fx for scene in predictor(np.stack([pixels] * 2), cameras[0], boxes)] == [130, 130]
    with pytest.raises(InputError, match="1 box lists"):
        predictor(photos, boxes=boxes[:1])


@pytest.mark.parametrize(
    ("mode", "suffix"), [("CMYK", "jpg"), ("L", "JPEG"), ("RGBA", "webp"), ("LA", "png"), ("P", "png")]
)
def test_other_colour_modes_give_the_same_pixels(pixels, tmp_path, mode, suffix):
    Image.fromarray(pixels).convert(mode).save(path := tmp_path / f"комната 1.{suffix}", quality=100, lossless=True)
    expected = np.array(Image.fromarray(pixels).convert({"CMYK": "RGB"}.get(mode, mode)).convert("RGB"), int)
    assert np.abs(read_photo(path).pixels - expected).mean() < 2


def test_clear_pixels_are_white_whatever_lies_under_them(pixels):
    assert (read_photo(np.dstack([pixels, np.zeros_like(pixels[..., 0])])).pixels == 255).all()


def test_heic_is_read_as_displayed():
    photo = read_photo(Path(__file__).parent / "quadrants.heic")
    assert photo.pixels.shape == (96, 64, 3) and photo.exif_focal_px == pytest.approx(26 * 115.4 / 43.27, rel=1e-3)
    corners = photo.pixels[10::70, 10::44].reshape(4, 3)
    np.testing.assert_allclose(corners, [(255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)], atol=20)


def test_a_folder_gets_an_index_whose_names_stay_text(run_folder, pixels, tmp_path):
    for name in ("index.jpg", "<b>#1 & ü.jpg"):
        Image.fromarray(pixels).save(tmp_path / name)
    (tmp_path / "broken.jpg").write_text("no")
    run_f3d("predict", tmp_path, "--run", run_folder, "--formats", "html", "--out", tmp_path / "out", status=1)
    page = (tmp_path / "out/index-2.html").read_text("utf-8")
    links = [unquote(link) for link in re.findall(r'<a href="([^"#]+)"', page)]
    assert len(links) == 2 and all("<canvas" in (tmp_path / "out" / link).read_text("utf-8") for link in links)
    assert "&lt;b&gt;#1 &amp; ü.jpg" in page and "broken.jpg" in page and str(tmp_path) not in page


def test_a_cube_grid_gives_the_tight_size():
    voxels = np.zeros((2, 32, 32, 32))
    voxels[0, :, 12:20, 8:24] = 1
    assert filled_share(voxels).tolist() == [[1, 0.25, 0.5], [1, 1, 1]]
