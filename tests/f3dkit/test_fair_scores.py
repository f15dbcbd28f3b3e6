"""No figure may reward leaving things out, solid boxes or false objects, or hide what a method was told."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

from data_tools.cuboids import cuboid_iou
from data_tools.frames import quarter_turns
from data_tools.synth.designs import true_design
from f3dkit.evaluation import tables
from f3dkit.evaluation.bootstrap import Houses, estimate
from f3dkit.evaluation.comparison import true_scene
from f3dkit.evaluation.maps import true_cues
from f3dkit.evaluation.predictions import Predictions
from f3dkit.evaluation.report import Report, given_to
from f3dkit.evaluation.scene_iou import scene_samples, view_iou
from f3dkit.evaluation.scene_quality import scene_quality
from f3dkit.evaluation.scores import score
from f3dkit.runs import find_run
from f3dkit.scene import SceneObjects
from f3dkit.scene.objects import Intervals
from tests.benchmarks.scene_measures import with_pose_noise


@pytest.fixture(scope="module")
def samples(dataset):
    return [sample for sample in scene_samples(dataset.samples("train")) if len(sample.objects) > 1][:4]


def save(dataset, samples, folder, change=lambda scene, sample: scene):
    for sample in samples:
        for part in ("given", "found"):
            change(true_scene(dataset, sample), sample).save(folder / part / f"{sample.view.id}.json")


def with_columns(scene, **columns):
    return replace(scene, objects=replace(scene.objects, **columns))


def figures(dataset, samples, folder):
    scores = score(dataset, samples, Predictions.in_folder("theirs", folder, samples), {})
    draws = scores.tables(Houses([sample.view.house_id for sample in samples]))
    return {table: {key: estimate(own) for key, own in row.items()} for table, row in draws.items()}, scores.notes


def share_of_rest(samples):
    return 1 - len(samples[0].objects) / sum(len(sample.objects) for sample in samples)


def test_a_deleted_npz_fails_its_view_in_every_table(dataset, samples, tmp_path):
    save(dataset, samples, tmp_path)
    for path in tmp_path.glob(f"*/{samples[0].view.id}.npz"):
        path.unlink()
    found, notes = figures(dataset, samples, tmp_path)
    for key in ("shape_pass_share", "shape_iou_mean", "f_score_mean"):
        assert found["objects"][key] == pytest.approx(share_of_rest(samples))
    assert found["scene"] == pytest.approx({"count": 4, "iou_pass_share": 0.75, "iou_median": 1, "quality_mean": 0.75})
    assert found["factor_detection"]["all"] <= share_of_rest(samples) < found["factor_detection"]["all-shape"]
    assert found["layout"] == {"count": 4, "inverse_depth_l1": None, "depth_mean_m": None, "depth_relative": None}
    assert len(notes) == 3 and f"no shape for {len(samples[0].objects)} of" in notes[0]


def test_intervals_designs_and_cues_that_are_left_out_gain_nothing(dataset, samples, tmp_path):
    def complete(scene, sample):
        own, count = sample.objects, len(sample.objects)
        designs = [true_design(name, *key) for name, key in zip(own.category, own.shape_keys(), strict=True)]
        wide = Intervals(np.tile((0.0, 99), (count, 1)), np.tile((0.0, 99), (count, 3, 1)))
        return replace(with_columns(scene, design=designs), intervals=wide)

    save(dataset, samples[:1], tmp_path)
    save(dataset, samples[1:], tmp_path, complete)
    (tmp_path / "cues").mkdir()
    for sample in samples[1:]:
        np.savez(tmp_path / f"cues/{sample.view.id}.npz", depth=true_cues(sample)["depth"])
    found, notes = figures(dataset, samples, tmp_path)
    shares = [
        found["boxes"]["distance_coverage"],
        found["boxes"]["size_coverage"],
        found["objects"]["right_kind_share"],
    ]
    assert shares == pytest.approx([share_of_rest(samples)] * 3)
    assert found["objects"]["right_attributes_share"] < 1 and found["cues"]["depth_rmse"] is None and len(notes) == 3
    assert figures(dataset, samples[1:], tmp_path)[0]["cues"]["depth_rmse"] == 0


def test_an_empty_grid_is_a_miss_and_no_classes_give_no_map(dataset, samples, tmp_path):
    def emptied(scene, sample):
        return with_columns(scene, voxels=scene.objects.voxels * 0, category=np.full(len(scene.objects), "object"))

    save(dataset, samples, tmp_path, emptied)
    found, _ = figures(dataset, samples, tmp_path)
    assert [found["objects"][key] for key in ("shape_iou_mean", "f_score_mean", "chamfer_median_m")] == [0, 0, 10]
    assert (found["scene"]["iou_median"], found["scene"]["quality_mean"]) == (0, 0)
    assert {value for key, value in found["detection"].items() if key.startswith(("map", "ap"))} == {None}
    assert found["detection"]["classless_ap@0.25"] == 1


def quality(dataset, sample, found):
    return scene_quality(found, sample.view.objects, dataset.shapes.grids(sample.objects))


def test_scene_quality_prefers_true_shapes_and_charges_for_far_false_objects(dataset, samples):
    rng = np.random.default_rng(0)
    for sample in samples:
        found = with_pose_noise(true_scene(dataset, sample).objects, rng)
        solid = replace(found, voxels=np.ones_like(found.voxels))
        padded = SceneObjects.concatenate([found, replace(found, translation_m=found.translation_m + 20)])
        assert quality(dataset, sample, solid) < quality(dataset, sample, found)
        assert quality(dataset, sample, padded) == pytest.approx(quality(dataset, sample, found) * 2 / 3)
        assert view_iou(dataset, sample, padded) == view_iou(dataset, sample, found), "as in the thesis"


def test_scene_quality_matches_the_best_of_all_pairings(dataset, samples):
    sample, rng = samples[0], np.random.default_rng(1)
    truth, grids = sample.objects[:2], dataset.shapes.grids(sample.objects[:2])
    found = with_pose_noise(true_scene(dataset, sample).objects[np.array([0, 1, 0])], rng)
    found = replace(found, voxels=found.voxels * (rng.random(found.voxels.shape) < 0.7))

    def pair(row, column):
        ours, true = (set(map(tuple, np.argwhere(grid))) for grid in (found.voxels[row], grids[column]))
        return cuboid_iou(found.cuboids()[row], truth.cuboids()[column]) * len(ours & true) / len(ours | true)

    best = max(pair(first, 0) + pair(second, 1) for first, second in permutations(range(3), 2))
    assert scene_quality(found, truth, grids) == pytest.approx(2 * best / 5) and best > 0


def test_scene_quality_excuses_ignored_objects_and_another_choice_of_front(dataset, samples):
    sample = samples[0]
    found, truth = (
        true_scene(dataset, sample).objects,
        replace(sample.objects, ignore=np.arange(len(sample.objects)) > 0),
    )
    turned = replace(
        found,
        rotation_wxyz=quarter_turns(found.rotation_wxyz)[:, 1],
        size_m=found.size_m[:, ::-1],
        voxels=np.rot90(found.voxels, 1, (1, 3)),
    )
    assert scene_quality(turned, truth, dataset.shapes.grids(truth[:1])) == pytest.approx(1, abs=1e-4)


def test_every_format_says_what_a_row_was_given(samples):
    rows = {name: {"count": 1, "iou_median": 0.5, "scale_median": 0.5} for name in ("lift", "plain")}
    intervals = {name: {"iou_median": (0, 1), "scale_median": (0, 1)} for name in rows}
    contents = {"objects": rows, "scene": rows, "intervals": {"objects": intervals, "scene": intervals}}
    given = {"lift": given_to(find_run("lift"), samples)}
    report = Report(split="test", preset="demo", cameras="varied", voxel_fit="tight", given=given, **contents)
    printed = tables.printed(report)
    assert [row[-1] for row in printed["objects"].rows] == ["classes, intrinsics", ""]
    assert [row[-1] for row in printed["scene"].rows] == ["intrinsics", ""]
    for write in (tables.as_text, tables.as_markdown, tables.as_latex, tables.as_csv):
        assert "classes, intrinsics" in write(report)
