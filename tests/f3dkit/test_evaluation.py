import csv
import json
from dataclasses import replace

import numpy as np
import pytest

from f3dkit.evaluation import scoring, tables
from f3dkit.evaluation.predictions import Predictions, scene_samples
from f3dkit.evaluation.report import Report
from f3dkit.scene import Scene, SceneObjects
from tests.conftest import run_f3d


def true_scene(dataset, sample):
    truth = sample.objects
    pose = (truth.box_2d, truth.translation_m, truth.rotation_wxyz, truth.size_m)
    shapes = (dataset.shapes.grids(truth).astype(np.float16), dataset.shapes.scales_m(truth))
    objects = SceneObjects(truth.category, np.ones(len(truth)), *pose, *shapes)
    return Scene(sample.view.camera, "given", objects, sample.pictures.layout_depth_m().clip(min=0.01))


def test_the_truth_scores_perfectly_through_saved_files_and_a_shift_does_not(dataset, tmp_path):
    samples, predictions = dataset.samples("val"), Predictions(tmp_path)
    for shift in (0, 0.3):
        for sample in samples:
            scene = true_scene(dataset, sample)
            moved = replace(scene.objects, translation_m=scene.objects.translation_m + np.array([0, 0, shift]))
            replace(scene, objects=moved).save(predictions.found(sample))
            errors = scoring.object_errors(dataset, sample, Scene.load(predictions.found(sample)))
            measured = np.c_[errors.shape_iou, errors.rotation_deg, errors.translation_m, errors.scale]
            np.testing.assert_allclose(measured, np.tile((1, 0, shift, 0), (len(errors), 1)), atol=1e-4)
        iou = scoring.scene_figures(dataset, samples, predictions)["iou_median"]
        assert iou < 0.6 if shift else iou == 1
    layout = scoring.layout_figures(samples, lambda sample: true_scene(dataset, sample).layout_depth_m * 1.1)
    assert layout["depth_relative"] == pytest.approx(0.1, abs=1e-4)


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
    rows = csv.reader((folder / "tables.csv").read_text().splitlines())
    assert ["test", "tight", "objects", "factored3d", "translation_median_m", repr(median)] in rows
    assert json.loads(run_f3d("evaluate", "--json", "-", "--workspace", trained).stdout) == report


def test_a_runs_name_stays_text():
    figures = {"count": 1, "iou_pass_share": 1.0, "iou_median": 0.5}
    report = Report(split="test", preset="demo", cameras="varied", voxel_fit="tight", scene={"=a_b&c": figures})
    assert ",'=a_b&c," in tables.as_csv(report) and r"=a\_b\&c" in tables.as_latex(report)
