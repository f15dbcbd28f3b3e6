"""What the viewer must work out by itself, against the Python that does the same."""

import json
from dataclasses import replace

import numpy as np
import pytest

from f3dkit.export.page_data import page_data
from f3dkit.plan import fit, floor_plan
from f3dkit.plan.trial import trial
from f3dkit.plan.units import length_text, parsed_length_m
from f3dkit.scene import Scene
from f3dkit.scene.files import scene_document
from f3dkit.scene.scaling import narrowed, zoomed
from tests.f3dkit.page.scenes import GREY, study
from tests.f3dkit.plan_scenes import as_panorama, as_scan

PLACES = [(1, 0, 70), (0, 3, 180)]


def data_of(scene):
    return page_data(scene, scene.viewpoints())


def assert_same(ours, theirs):
    if isinstance(ours, dict):
        assert ours.keys() == theirs.keys()
        keys = ours.keys() - {"voxels_id"}  # each names a grid of its own NPZ
        ours, theirs = ([own[key] for key in keys] for own in (ours, theirs))
    if isinstance(ours, list | tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    else:
        assert ours == pytest.approx(theirs, abs=1e-6)


@pytest.mark.parametrize("scene", [as_scan(study(), PLACES), study(closed=False)], ids=["scan", "open"])
def test_the_trial_box_is_judged_as_python_judges_it(node, scene):
    rng = np.random.default_rng(0)
    poses = [
        (
            rng.uniform(0.1, (1.5, 2.7, 1)).tolist(),
            rng.uniform((-2.5, -1.5), (4.5, 5.5)).tolist(),
            rng.uniform(-180, 180),
        )
        for _ in range(600)
    ]
    judge = """(floor => given.poses.map(([size, centre, heading]) => floor.trial(size, {centre, heading})))
        (new it.Floor(given.plan, given.touch_m))"""
    ours = node("fitting.js", judge, data_of(scene) | {"poses": poses})
    theirs = [trial(floor_plan(scene), *pose) for pose in poses]
    assert [(own["state"], [blocker["name"] for blocker in own["blockers"]]) for own in ours] == [
        (own.state, own.blocked_by) for own in theirs
    ]
    assert {own.state for own in theirs} == {"free", "unknown", "blocked"}


@pytest.mark.parametrize("scene", [study(), as_panorama(study())], ids=["photo", "panorama"])
def test_the_search_for_a_place_agrees_with_pythons(node, scene):
    sizes = [(0.6, 1, 0.4), (1.2, 2, 0.6), (2, 0.5, 1.6), (2.8, 1, 2.8), (5, 1, 4), (1, 2.6, 1), (6.2, 1, 0.1)]
    search = "given.sizes.map((size) => new it.Floor(given.plan, given.touch_m).fit(size))"
    found, plan = node("fitting.js", search, data_of(scene) | {"sizes": sizes}), floor_plan(scene)
    exact = [fit(plan, size) for size in sizes]
    assert [own["verdict"] for own in found] == [own.verdict for own in exact]
    is_sure, is_really = [own["isSure"] for own in found], [own.is_sure for own in exact]
    assert is_sure[:-1] == is_really[:-1] and is_sure[-1] <= is_really[-1], "steps may miss a tight diagonal place"
    for size, own in zip(sizes, found, strict=True):
        for place in own["places"]:
            state = trial(plan, size, place["centre"], place["heading"]).state
            assert state == {"fits": "free", "unknown": "unknown"}[own["verdict"]]


@pytest.mark.parametrize("sort", ["photo", "panorama", "scan", "no room"])
def test_the_edited_scene_is_what_python_would_make(node, tmp_path, sort):
    scene = replace(study(), pixels=GREY)
    scene = replace(scene, objects=replace(scene.objects, design=[None, *scene.objects.design[1:]]))
    scene.objects.voxels[0, :16] = 0  # a shape that only the NPZ holds
    scene = {
        "photo": scene,
        "panorama": as_panorama(scene),
        "scan": as_scan(scene, PLACES),
        "no room": replace(scene, planes=(), intervals=None, objects=replace(scene.objects, support=[])),
    }[sort]
    scene.save(tmp_path / "a.json")
    scene, path = Scene.load(tmp_path / "a.json"), tmp_path / "a-edited.json"
    for deleted in ([3], [1, 4], list(range(6))):
        edit = f"it.editedScene(given.documents.measured, {{deleted: {deleted}, scale: 1.3}}, 'a.npz')"
        document = node("edited_scene.js", edit, data_of(scene))
        path.write_text(json.dumps(document))
        expected = narrowed(zoomed(scene, 1.3), "length").with_objects(np.setdiff1d(range(6), deleted))
        assert_same(document, scene_document(expected) | {"edited_from": {"file": "a.npz"}})
        loaded = Scene.load(path)
        np.testing.assert_array_equal(loaded.objects.voxels, expected.objects.with_voxels_of_meshes().voxels)
        np.testing.assert_allclose(loaded.objects.voxel_extent_m, expected.objects.voxel_extent_m)
        np.testing.assert_array_equal(loaded.pixels, scene.pixels)
    (tmp_path / "a.npz").unlink()
    assert Scene.load(path, needs_arrays=False).scale_source == "length"


def test_figures_have_no_more_digits_than_their_ranges_bear_out(node):
    cases = [
        ("metric", 1.534, [1.12, 2.09], "1.5 m (1.1–2.1 m)"),
        ("metric", 0.452, [0.415, 0.491], "0.45 m (0.41–0.50 m)"),
        ("metric", 0.04, [0, 0.31], "0.04 m (0.00–0.31 m)"),
        ("metric", 1.534, None, "1.53 m"),
        ("imperial", 1.534, [1.12, 2.09], """5'-0" (3'-6" to 7'-0")"""),
    ]
    write = "given.map(([units, length, range]) => new it.Figures({units, scale: 1}).sentence(length, range))"
    assert [text.replace("\xa0", " ") for text in node("figures.js", write, cases)] == [case[3] for case in cases]


@pytest.mark.parametrize("units", ["metric", "imperial"])
def test_lengths_are_written_and_read_as_in_python(node, units):
    lengths_m = np.random.default_rng(0).uniform(0, 9, 50).tolist()
    texts = [length_text(length_m, units) for length_m in lengths_m]
    written = node("figures.js", f"given.map((length) => it.lengthText(length, '{units}'))", lengths_m)
    assert [text.replace("\xa0", " ") for text in written] == texts
    texts += ["1.8", " 180CM ", ".5m", "6ft", "5ft11", "5' 11\"", "71in", "900 mm", "5\N{PRIME}11\N{DOUBLE PRIME}"]
    expected = {text: parsed_length_m(text, units) for text in texts}
    expected |= {"1,8 m": 1.8, "1 m 80": 1.8, "2 1/2 in": 0.0635, "1.8\xa0metres": 1.8}
    expected |= dict.fromkeys(["", "abc", "-1", "1 2", "1.2.3", "1e3", "1 x 2", "3 km", "1 cm 2 m", "1,800 mm"])
    read = node("figures.js", f"given.map((text) => it.parseLength(text, '{units}'))", list(expected))
    assert dict(zip(expected, read, strict=True)) == pytest.approx(expected)
