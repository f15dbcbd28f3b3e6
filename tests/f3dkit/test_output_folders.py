"""What `f3d predict` does to the folder that it writes in."""

import re
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import f3dkit
from data_tools.errors import InputError
from data_tools.photos import read_photo
from f3dkit.scene import Scene
from tests.conftest import run_f3d
from tests.f3dkit.test_export import known_scene

BLACK = 0


@pytest.fixture(autouse=True)
def _in_a_folder_with_a_quick_predictor(tmp_path, monkeypatch):
    """Its scene has as many objects as `--min-score` lets through, and it refuses a black photo."""

    def predict(photo, _intrinsics, _boxes, min_score, force, **_measurements):
        if read_photo(photo).pixels.max() == BLACK and not force:
            raise InputError("it doesn't look like a room.")
        return scene.with_objects(np.arange(1 if min_score else 2)).with_warning("test", "The lens is very wide.")

    scene = known_scene()[0]
    predictor = SimpleNamespace(predict=predict, run=SimpleNamespace(caveats=list))
    monkeypatch.setattr(f3dkit, "load", lambda *_, **__: predictor)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def photo(tmp_path):
    def save(name, grey, kind=None):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        Image.new("RGB", (320, 240), (grey,) * 3).save(tmp_path / name, kind)
        return name

    return save


def predict(*arguments, formats="json,html", status=0):
    return run_f3d("predict", *arguments, "--formats", formats, status=status)


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def links(page):
    return re.findall(r'<a href="\./([^"]+)"', page.read_text("utf-8"))


def test_a_users_index_page_is_kept(photo, tmp_path, caplog):
    photo("photos/a.jpg", 50)
    (tmp_path / "site").mkdir()
    (tmp_path / "site/index.html").write_text("<title>My f3dkit results</title>")
    for _ in range(2):
        assert "index-2.html" in predict("photos", "--out", "site").stdout
    assert (tmp_path / "site/index.html").read_text() == "<title>My f3dkit results</title>"
    assert links(tmp_path / "site/index-2.html") == ["a.html"] and "no record of writing it" in caplog.text


def test_two_photos_with_one_stem_both_survive_two_commands(photo, tmp_path, caplog):
    predict(photo("a/room.jpg", 50), formats="json,glb")
    first = files(tmp_path / "out")
    predict(photo("b/room.jpg", 90), formats="json")
    assert "another input" in caplog.text and "room-2" in caplog.text

    shutil.move("out", "moved")
    shutil.move("b", "c")
    predict("c/room.jpg", "--min-score", 0.5, "--out", "moved", formats="json")
    assert files(tmp_path / "moved").keys() - first.keys() == {"room-2.json", "room-2.npz"}
    assert first.items() <= files(tmp_path / "moved").items() and len(Scene.load("moved/room-2.json").objects) == 1


def test_photos_keep_their_stems_in_any_order_and_company(photo, tmp_path):
    names = [photo("a/room.jpg", 50), photo("b/room.jpg", 90), photo("b/room-2.jpg", 130), photo("c/room.jpg", 50)]
    predict(*names, formats="html")
    first = files(tmp_path / "out")
    assert links(tmp_path / "out/index.html") == ["room-2.html", "room-3.html", "room-4.html", "room.html"]
    assert b"<title>room-2" in first["room-2.html"]
    predict(*names[::-1], formats="html")
    predict(names[1], formats="html")
    assert files(tmp_path / "out") == first


def test_other_formats_stay_only_if_they_show_the_same_scene_or_were_edited(photo, tmp_path):
    predict(photo("room.jpg", 50), formats="json,obj")
    predict("room.jpg", formats="ply")
    assert files(tmp_path / "out").keys() == {"room.json", "room.npz", "room.obj", "room.mtl", "room.ply"}
    (tmp_path / "out/room.obj").write_text("# f3dkit's, with my own lamp")
    predict("room.jpg", "--min-score", 0.5, formats="json")
    assert files(tmp_path / "out").keys() == {"room.json", "room.npz", "room.obj", "room.mtl"}
    assert len(Scene.load("out/room.json").objects) == 1 and "lamp" in (tmp_path / "out/room.obj").read_text()


@pytest.mark.parametrize("cause", ["edited", "unrecorded"])
def test_results_that_may_not_be_ours_get_new_ones_beside_them(photo, tmp_path, caplog, cause):
    predict(photo("room.jpg", 50))
    if cause == "edited":
        (tmp_path / "out/room.json").write_text((tmp_path / "out/room.json").read_text().replace("bed", "cot"))
    else:
        shutil.rmtree("out/.f3dkit")
    before = files(tmp_path / "out")
    for _ in range(2):
        predict("room.jpg", "--min-score", 0.5)
    assert before.items() <= files(tmp_path / "out").items() and "written beside it" in caplog.text
    assert files(tmp_path / "out").keys() - before.keys() == {"room-2.json", "room-2.npz", "room-2.html"}


def test_the_index_lists_the_pages_that_the_folder_holds(photo, tmp_path):
    predict(photo("a.jpg", 50), photo("b.jpg", 90), photo("c.jpg", 130))
    (tmp_path / "out/b.html").unlink()
    predict(photo("d.jpg", 170))
    assert links(tmp_path / "out/index.html") == ["a.html", "c.html", "d.html"]
    predict("a.jpg", "--min-score", 0.5, formats="json")
    assert links(tmp_path / "out/index.html") == ["c.html", "d.html"]


def test_a_folders_images_are_read_or_named(photo, tmp_path, caplog):
    for name, kind in (("a.avif", None), ("b.jfif", None), ("c.HIF", "JPEG"), ("d.gif", None), (".e.jpg", None)):
        photo(f"photos/{name}", 50, kind)
    predict("photos", formats="json")
    assert {path.stem for path in tmp_path.glob("out/*.json")} == {"a", "b", "c"}
    assert "d.gif" in caplog.text and ".e.jpg" in caplog.text


def test_pictures_of_results_are_not_taken_for_photos(photo, tmp_path, caplog):
    photo("photos/a.jpg", 50)
    for _ in range(2):
        predict("photos", "--out", "photos", formats="png,depth")
    assert files(tmp_path / "photos").keys() == {"a.jpg", "a.png", "a.tiff"} and not caplog.text
    shutil.rmtree("photos/.f3dkit")
    predict("photos", formats="json")
    assert files(tmp_path / "out").keys() == {"a.json", "a.npz"} and caplog.text.count("f3dkit drew it") == 2


def test_a_refused_photo_gets_no_files_unless_forced_and_warnings_are_printed(photo, tmp_path):
    result = predict(photo("night.png", BLACK), photo("room.jpg", 50), formats="json", status=1)
    assert "night.png: it doesn't look like a room" in result.stderr and "Warning: The lens is" in result.stdout
    assert files(tmp_path / "out").keys() == {"room.json", "room.npz"}
    predict("night.png", "--force", formats="json")
    assert (tmp_path / "out/night.json").exists()
