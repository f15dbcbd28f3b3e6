import csv
import json
import shutil
from dataclasses import replace

import numpy as np
import pytest

from data_tools.frames import axis_rotation, wxyz_from_matrix
from f3dkit.evaluation import shapes, tables
from f3dkit.evaluation.comparison import true_scene
from f3dkit.evaluation.detection import FACTOR_SETTINGS
from f3dkit.evaluation.report import Report
from f3dkit.evaluation.scene_iou import scene_samples
from tests.conftest import run_f3d


def write_truth(dataset, folder, change=lambda objects: objects):
    for sample in dataset.samples("val"):
        scene = true_scene(dataset, sample)
        scene = replace(scene, objects=change(scene.objects), layout_depth_m=scene.layout_depth_m * 1.1)
        for part in ("given", "found"):
            scene.save(folder / part / f"{sample.view.id}.json")
    return folder


def scored(root, *folders, status=0):
    options = [option for folder in folders for option in ("--predictions", folder)]
    result = run_f3d("evaluate", "--split", "val", *options, "--json", "-", "--workspace", root, status=status)
    return result.stderr if status else json.loads(result.stdout)


def test_the_truth_scores_perfectly_and_each_fault_shows_in_its_own_figures(dataset, scratch, tmp_path):
    faults = {
        "truth": lambda own: own,
        "translation": lambda own: replace(own, translation_m=own.translation_m + np.array([0, 0, 1.2])),
        "scale": lambda own: replace(own, size_m=own.size_m / 2, voxel_extent_m=own.size_m / 2),
        "rotation": lambda own: replace(own, rotation_wxyz=own.rotation_wxyz[:, (2, 3, 0, 1)] * (-1, -1, 1, 1)),
        "shape": lambda own: replace(own, voxels=1 - own.voxels),
    }
    report = scored(scratch, *(write_truth(dataset, tmp_path / name, fault) for name, fault in faults.items()))
    rows, keys = report["objects"], ("translation_mean_m", "scale_mean", "rotation_mean_deg", "shape_iou_mean")
    expected = [(0, 0, 0, 1), (1.2, 0, 0, 1), (0, 1, 0, 1), (0, 0, 180, 1), (0, 0, 0, 0)]
    np.testing.assert_allclose([[rows[name][key] for key in keys] for name in faults], expected, atol=1e-3)
    assert (rows["truth"]["chamfer_median_m"], rows["truth"]["f_score_mean"]) == (0, 1)
    assert rows["translation"]["f_score_mean"] < 0.3 and rows["scale"]["scale_signed_median"] == -1
    assert [rows[name]["spread_signed_median"] for name in ("truth", "scale")] == pytest.approx([0, -1], abs=1e-6)
    symmetric = {name: own["rotation"]["rotation_symmetric_pass_share"] for name, own in report["classes"].items()}
    assert symmetric["table"] > 0.5 and symmetric["chair"] == 0
    assert report["scene"]["truth"]["iou_median"] == 1 > 0.5 > report["scene"]["translation"]["iou_median"]
    assert report["layout"]["truth"]["depth_relative"] == pytest.approx(0.1, abs=1e-4)
    assert report["differences"]["objects"]["translation"]["translation_median_m"] == pytest.approx([1.2] * 3)
    assert len(FACTOR_SETTINGS) == 12
    for name in faults:
        for setting, tests in FACTOR_SETTINGS.items():
            ap = report["factor_detection"][name][setting]
            assert (ap == 1) if name not in tests else ap < (0.1 if "box" in tests else 0.9), (name, setting)


def test_another_methods_scenes_may_be_bare_but_not_wrong(dataset, scratch, tmp_path):
    folder = write_truth(dataset, tmp_path / "=theirs")
    for path in folder.glob("*/*.npz"):
        path.unlink()
    report = scored(scratch, folder / "given")
    assert (report["objects"]["given"]["shape_iou_median"], report["boxes"]["given"]["iou3d_mean"]) == (
        None,
        pytest.approx(1),
    )
    assert report["detection"] == {} and "given" not in report["layout"]
    figures = scored(scratch, folder)["factor_detection"]["=theirs"]
    assert (figures["all"], figures["all-shape"]) == (None, 1)
    assert (scratch / "results/val/objects.csv").read_text().splitlines()[1].startswith("'=theirs,")

    path = next(path for path in folder.glob("given/*.json") if len(json.loads(path.read_text())["objects"]) > 1)
    document = json.loads(path.read_text())
    for objects, cause in (
        (document["objects"][::-1], "in their order"),
        ([own | {"size": [1, -1, 1]} for own in document["objects"]], "positive"),
        ([own | {"rotation": [0, 0, 0, 0]} for own in document["objects"]], "unit quaternion"),
    ):
        path.write_text(json.dumps(document | {"objects": objects}))
        assert f"{path}" in (message := scored(scratch, folder, status=1)) and cause in message
    for focal in (float("nan"), "n/a", 0):
        path.write_text(json.dumps(document | {"camera": document["camera"] | {"fx": focal}}))
        assert f"{path} and its .npz can't be read" in scored(scratch, folder, status=1)
    path.unlink()
    assert f"{path} is missing" in scored(scratch, folder, status=1)


def test_predict_on_the_written_inputs_scores_as_the_run_does(trained, tmp_path):
    root, inputs = shutil.copytree(trained, tmp_path / "workspace"), tmp_path / "inputs"
    run_f3d("evaluate", "--split", "val", "--write-inputs", inputs, "--workspace", root)
    options = ("--boxes", inputs / "boxes.json", "--formats", "json", "--run", "factored3d", "--workspace", root)
    run_f3d("predict", inputs / "images", "--out", tmp_path / "outside", *options)
    both = ("--run", "factored3d", "--predictions", tmp_path / "outside")
    rows = json.loads(run_f3d("evaluate", "--split", "val", *both, "--json", "-", "--workspace", root).stdout)[
        "objects"
    ]
    assert rows["outside"] == pytest.approx(rows["factored3d"])


def test_symmetry_is_read_from_the_shape():
    x, _, z = np.abs(np.indices((32, 32, 32)) - 15.5)
    legs, square = (x > 13) & (z > 13), np.ones(3)
    cases = [
        (legs & (np.arange(32) > 15), square),
        (legs, np.array([2, 1, 1])),
        (legs, square),
        (np.hypot(x, z) < 16, square),
    ]
    assert [shapes.symmetry_order(*case) for case in cases] == [1, 2, 4, shapes.ROUND]
    turned, upright = (wxyz_from_matrix(axis_rotation("y", np.radians(angle))) for angle in (100, 0))
    errors = [shapes.symmetric_rotation_error_deg(turned, upright, order) for order in (1, 2, 4, shapes.ROUND)]
    assert errors == pytest.approx([100, 80, 10, 0], abs=1e-3)


def test_spread_is_that_of_the_filled_volume():
    grid = np.zeros((32, 32, 32), bool)
    grid[:8, 4:20] = True  # a block of 1 × 2 × 4 m
    assert shapes.spread_m(grid, np.full(3, 4)) == pytest.approx(((1 + 4 + 16) / 12) ** 0.5)


def test_chamfer_and_f_score_on_paper():
    predicted, truth = np.array([(0, 0, 0.05), (0, 0, 1.05)]), np.array([(0, 0, 0)])
    assert shapes.chamfer_and_f_score(predicted, truth) == pytest.approx((0.55, 2 / 3))


def test_scenes_take_four_views_a_house_and_none_that_is_empty(dataset):
    sample = dataset.samples("train")[0]
    empty = replace(sample, view=replace(sample.view, objects=sample.objects[:0]))
    assert scene_samples([empty, *[sample] * 6]) == [sample] * 4


def test_evaluate_saves_predictions_and_every_format(trained, dataset, tmp_path):
    result = run_f3d("evaluate", "--split", "test", "--json", tmp_path / "out.json", "--workspace", trained)
    report = json.loads((tmp_path / "out.json").read_text())
    count = sum(len(sample.objects) for sample in dataset.samples("test"))
    assert report["objects"]["factored3d"]["count"] == report["objects"]["baseline"]["count"] == count > 0
    assert report["objects_seen"]["baseline"]["count"] + report["objects_unseen"]["baseline"]["count"] == count
    assert sum(rows["baseline"]["count"] for rows in report["classes"].values()) == count
    assert report["objects"]["baseline"]["rotation_median_deg"] is None
    assert 0 <= report["scene"]["factored3d"]["iou_median"] < 0.5 and "toy run" in result.stdout

    errors = []
    for sample in dataset.samples("test"):
        [path] = trained.glob(f"predictions/factored3d/test/*/given/{sample.view.id}.json")
        translations = [item["translation"] for item in json.loads(path.read_text())["objects"]]
        errors += list(np.linalg.norm(translations - sample.objects.translation_m, axis=1))
    median = report["objects"]["factored3d"]["translation_median_m"]
    assert median == pytest.approx(np.median(errors))

    folder = trained / "results" / "test"
    assert all(
        f"{median:.3f}" in text
        for text in (result.stdout, *((folder / f"tables.{s}").read_text() for s in ("md", "tex")))
    )
    rows = [row[:6] for row in csv.reader((folder / "tables.csv").read_text().splitlines())]
    assert ["test", "tight", "objects", "factored3d", "translation_median_m", repr(median)] in rows
    objects = list(csv.DictReader((folder / "objects.csv").read_text().splitlines()))
    assert [float(row["translation_m"]) for row in objects[:count]] == pytest.approx(errors)
    assert json.loads(run_f3d("evaluate", "--json", "-", "--workspace", trained).stdout) == report


def test_a_runs_name_stays_text():
    name, figures = "=a_b&c|d", {"count": 1, "iou_pass_share": 1.0, "iou_median": 0.5}
    contents = {"scene": {name: figures}, "intervals": {"scene": {name: {}}}, "notes": ["x\n\\input{y}"]}
    report = Report(split="test", preset="demo", cameras="varied", voxel_fit="tight", **contents)
    assert ",'=a_b&c|d," in tables.as_csv(report) and r"c\|d" in tables.as_markdown(report)
    assert r"=a\_b\&c" in tables.as_latex(report) and "\n\\input" not in tables.as_latex(report)
