"""What the predictor makes of its arguments. A stand-in model hands back what it was told."""

import io
import json
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from PIL import Image

import f3dkit
from data_tools.errors import InputError
from data_tools.frames import Camera
from data_tools.taxonomy import PAPER_CLASSES
from f3dkit.predict.boxes_file import BoxesFile
from f3dkit.predict.predictor import NotARoomError
from f3dkit.scene import Scene, SceneObjects
from tests.f3dkit.test_photo_files import PIXELS, as_jpeg

BOX = [10, 20, 90, 100]
K = [[519, 0, 321], [0, 520, 241], [0, 0, 1]]
JPEG = as_jpeg(Image.fromarray(PIXELS))


class Echo:
    can_detect, default_min_score, classes = True, 0.5, PAPER_CLASSES

    def study(self, pixels, camera, source):
        def given(boxes, categories):
            ones = np.ones((len(boxes), 4))
            objects = SceneObjects(
                category=np.array([name or "object" for name in categories], str),
                score=ones[:, 0],
                box_2d=boxes,
                translation_m=ones[:, :3],
                rotation_wxyz=ones / 2,
                size_m=ones[:, :3],
                voxels=np.ones((len(boxes), 32, 32, 32)),
                voxel_extent_m=ones[:, :3],
            )
            return Scene(camera or Camera.centred(*pixels.shape[1::-1], 500), source, objects, np.ones((2, 2)))

        return SimpleNamespace(
            given=given, find=lambda _: given(np.zeros((0, 4)), []), looks_like_a_room=pixels.std() > 0
        )


@pytest.fixture
def predictor(monkeypatch):
    monkeypatch.setattr("f3dkit.predict.predictor.load_model", lambda *_: Echo())
    return f3dkit.load()


def codes(scene):
    return [warning.code for warning in scene.warnings]


def test_bytes_and_open_files_are_one_photo_each(predictor):
    scenes = [predictor(JPEG), predictor(io.BytesIO(JPEG)), *predictor([JPEG, io.BytesIO(JPEG)])]
    assert [(scene.intrinsics_source, scene.warnings) for scene in scenes] == [("exif", ())] * 4


@pytest.mark.parametrize("matrix", [K, np.array(K), torch.tensor(K)])
def test_a_matrix_is_intrinsics_for_one_photo_or_all_or_each(predictor, matrix):
    scenes = [predictor(PIXELS, matrix), *predictor([PIXELS] * 3, matrix), *predictor([PIXELS] * 3, [matrix] * 3)]
    scenes += predictor([PIXELS] * 2, [matrix, (519, 520, 321, 241)])
    assert {scene.camera for scene in scenes} == {Camera(640, 480, 519, 520, 321, 241)}
    assert [scene.intrinsics_source for scene in predictor([JPEG] * 4, [None] * 4)] == ["exif"] * 4


@pytest.mark.parametrize(
    ("intrinsics", "message"),
    [
        ((519, 320, 519, 240), "order fx, cx, fy, cy.* 519 519 320 240"),
        ((518.9, 325.6, 519.5, 253.7), "order fx, cx, fy, cy"),
        ((320, 240, 519, 519), "order cx, cy, fx, fy"),
        ((35, 35, 320, 240), "millimetres"),
        ((3.5, 3.5, 320, 240), "millimetres"),
        ((519, 519, 0.5, 0.5), "normalized.* 320 240"),
        ((0.8, 1.1, 0.5, 0.5), "normalized.* 512 528 320 240"),
        ((3200, 3200, 2016, 1512), "another size"),
        ((519, -519, 320, 240), "positive"),
        ((1e9, 1e9, 320, 240), "less than 1°"),
        ((2000, 519, 320, 240), "differ"),
        (np.transpose(K), "transposed"),
        ([[519, 80, 321], *K[1:]], "matrix"),
    ],
)
def test_the_likely_mistake_in_intrinsics_is_named(predictor, intrinsics, message):
    with pytest.raises(InputError, match=message):
        predictor(PIXELS, intrinsics)


@pytest.mark.parametrize(
    ("intrinsics", "is_unusual"),
    [
        ((518.9, 519.5, 325.6, 253.7), False),
        ((160, 160, 320, 240), False),
        ((519, 519, 519, 240), True),
        ((519, 519, 0, 0), True),
        ((519, 519, 240, 320), True),
        ((640, 320, 320, 240), True),
        ((390, 519, 100, 400), True),
    ],
)
def test_wide_cropped_and_anamorphic_cameras_are_taken(predictor, intrinsics, is_unusual):
    scene = predictor(PIXELS, intrinsics)
    assert scene.camera == Camera(640, 480, *intrinsics) and codes(scene) == ["unusual-intrinsics"] * is_unusual


def test_a_crops_exif_gives_a_warning_unless_intrinsics_are_given(predictor):
    crop, half = as_jpeg(Image.fromarray(PIXELS[80:400, 120:520])), as_jpeg(Image.fromarray(PIXELS[::2, ::2]))
    assert codes(scene := predictor(crop)) == ["exif-cropped"] and scene.intrinsics_source != "exif"
    assert codes(scene := predictor(half)) == ["exif-resized"] and scene.intrinsics_source == "exif"
    assert not predictor(crop, (518, 518, 200, 160)).warnings


def test_categories_take_their_classes_names_and_unknown_ones_are_named(predictor):
    words = ["Couch", " TV ", "chairs", "Night_Stand", "zebra", "zebra", "tabel", ""]
    scene = predictor(PIXELS, boxes=[{"box_2d": BOX, "category": word} for word in words])
    names = ["sofa", "television", "chair", "nightstand", "zebra", "zebra", "tabel", "object"]
    assert scene.objects.category.tolist() == names and codes(scene) == ["unknown-class"] * 3
    for warning, word in zip(scene.warnings, ("'nightstand'", "'zebra'", "mean 'table'"), strict=True):
        assert word in warning.message


def test_a_model_with_no_classes_hands_any_category_back(predictor, monkeypatch):
    monkeypatch.setattr(Echo, "classes", ())
    scene = predictor(PIXELS, boxes=[{"box_2d": BOX, "category": "Couch"}])
    assert scene.objects.category.tolist() == ["Couch"] and not scene.warnings


def test_a_boxs_unknown_keys_are_named(predictor, tmp_path):
    (tmp_path / "boxes.json").write_text(json.dumps({"a.jpg": [{"bbox": BOX, "label": "bed"}]}))
    with pytest.raises(InputError, match=r"boxes\.json.*a\.jpg.*box_2d and category, not 'bbox', 'label'"):
        BoxesFile(tmp_path / "boxes.json")
    with pytest.raises(InputError, match="'label'"):
        predictor(PIXELS, boxes=[{"box_2d": BOX, "label": "bed"}])


def test_a_photo_that_is_no_room_needs_force_or_boxes(predictor, tmp_path):
    Image.new("RGB", (200, 150)).save(path := tmp_path / "night.png")
    for photos in (path, [PIXELS, path]):
        with pytest.raises(NotARoomError, match=r"night\.png .*--force"):
            predictor(photos)
    scenes = [predictor(path, force=True), predictor(path, boxes=[]), *predictor([path, PIXELS], force=True)]
    assert list(map(codes, scenes)) == [["not-a-room"]] * 3 + [[]]


BAD_VALUES = {
    "photo": [None, 7, {"a": 1}, b"", JPEG[:900], JPEG[2:], "A" * 9000, "a\0.jpg", [None], PIXELS / 255, PIXELS[:0]],
    "intrinsics": [519, "519 519 320 240", JPEG, (519, 519), (519, None, 320, 240), [np.nan] * 4, {"fx": 519}, PIXELS],
    "boxes": [
        7,
        "boxes.json",
        {"box_2d": BOX},
        [BOX],
        [{"box_2d": [0, 0, np.nan, 9]}],
        [{"box_2d": BOX, "category": 3}],
    ],
    "min_score": [50, -0.1, np.nan, "0.5", True, [0.5]],
    "force": ["no", None],
}


@pytest.mark.parametrize("is_batch", [False, True])
@pytest.mark.parametrize("argument", BAD_VALUES)
def test_bad_arguments_get_a_short_message(predictor, argument, is_batch):
    for value in BAD_VALUES[argument]:
        arguments = {"photo": PIXELS, argument: value}
        photo = arguments.pop("photo")
        with pytest.raises(InputError) as caught:
            predictor([photo] if is_batch else photo, **arguments)
        assert len(str(caught.value)) < 250


@pytest.mark.parametrize(
    "arguments", [{"run": 7}, {"run": b"lift"}, {"run": "a\0b"}, {"workspace": 7}, {"device": None}, {"device": "gpu"}]
)
def test_bad_arguments_of_load_are_refused(arguments):
    with pytest.raises(InputError):
        f3dkit.load(**arguments)
