import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from data_tools.boxes import box_iou
from data_tools.cuboids import cuboid_iou
from data_tools.dataset import Dataset
from data_tools.store.workspace import Workspace
from data_tools.views import Objects, Omni3DLabels
from f3dkit.evaluation.bootstrap import Houses
from f3dkit.evaluation.omni3d import Omni3DScores
from f3dkit.scene import Scene, SceneObjects
from tests.conftest import run_f3d
from tests.data_tools.sources.test_omni3d import annotation, write_set

CLASSES = ("chair", "table")


def as_found(objects, scores):
    pose = (objects.box_2d, objects.translation_m, objects.rotation_wxyz, objects.size_m)
    return SceneObjects(objects.category, scores, *pose, np.zeros((len(objects), 0, 0, 0)), objects.size_m)


def random_photo(rng, house, dataset):
    def cubes(count):
        rows = [
            (rng.choice(CLASSES), (left, 0, left + 4, 4), (1, 0, 0, 0), (x, 0, 3), (1, 1, 1), rng.random() < 0.25)
            for left, x in rng.uniform(0, (5, 2.5), (count, 2))
        ]
        return Objects.without_shapes(rows, False)

    view, found = SimpleNamespace(house_id=house, omni3d=Omni3DLabels(dataset, cubes(rng.integers(5)))), cubes(5)
    return SimpleNamespace(view=view), as_found(found, rng.random(5))


def naive_ap(photos, name, threshold):
    outcomes, total = [], 0
    for sample, found in photos:
        truth = (labels := sample.view.omni3d).objects[labels.objects.category == name]
        found, taken, total = found[found.category == name], set(), total + sum(~truth.ignore)
        for row in np.argsort(-found.score):
            near = list(range(len(truth)))
            if labels.dataset == "SUNRGBD" and near:
                near = [column for column in near if box_iou(found.box_2d, truth.box_2d)[row, column] > 0.3]
                if not near:
                    continue
            ious = {c: cuboid_iou(found.cuboids()[row], truth.cuboids()[c]) for c in near if c not in taken}
            fits = [column for column, iou in ious.items() if iou >= threshold]
            best = max([column for column in fits if not truth.ignore[column]] or fits, key=ious.get, default=None)
            taken.add(best)
            if best is None or not truth.ignore[best]:
                outcomes.append((found.score[row], best is not None))
    hits = [hit for _, hit in sorted(outcomes, reverse=True)]
    curve = [(sum(hits[:rank]) / total, sum(hits[:rank]) / rank) for rank in range(1, len(hits) + 1)]
    return np.mean([max((p for r, p in curve if r >= recall), default=0) for recall in np.linspace(0, 1, 101)])


def figures(photos, classes=CLASSES):
    scores = Omni3DScores([sample for sample, _ in photos], classes)
    for photo in photos:
        scores.add(*photo)
    houses = Houses([sample.view.house_id for sample, _ in photos])
    return scores.figures(houses), houses


@pytest.mark.parametrize("dataset", ["SUNRGBD", "Hypersim"])
def test_ap3d_matches_a_naive_reading_of_the_protocol(dataset):
    rng = np.random.default_rng(0)
    photos = [random_photo(rng, str(house), dataset) for house in range(10)]
    draws, houses = figures(photos)
    naive = np.array([[naive_ap(photos, name, step / 20) for step in range(1, 11)] for name in CLASSES])
    keys = ("ap3d", "ap3d/chair", "ap3d/table", "ap3d@0.15", "ap3d@0.25", "ap3d@0.5")
    assert [draws[key][0] for key in keys] == pytest.approx([naive.mean(), *naive.mean(1), *naive.mean(0)[[2, 4, 9]]])
    assert 0 < draws["ap3d@0.5"][0] < draws["ap3d@0.15"][0] < 1

    resample = [own for own in photos for _ in range(int(houses.count(np.array([own[0].view.house_id]))[1]))]
    assert draws["ap3d@0.25"][1] == pytest.approx(np.mean([naive_ap(resample, name, 0.25) for name in CLASSES]))


def test_a_class_is_the_datasets_own_or_else_its_synonyms():
    def cubes(*names):
        rows = [(name, (0, 0, 1, 1), (1, 0, 0, 0), (3 * x, 0, 3), (1, 1, 1), False) for x, name in enumerate(names)]
        return Objects.without_shapes(rows, False)

    view = SimpleNamespace(house_id="a", omni3d=Omni3DLabels("", cubes("bookcase", "window", "blinds")))
    found = as_found(cubes("bookshelf", "window", "chair"), np.full(3, 0.01))
    draws, _ = figures([(SimpleNamespace(view=view), found)], ("bookshelf", "window", "chair"))
    assert (draws["count"][0], draws["ap3d"][0]) == (2, 1) and "ap3d/chair" not in draws


def test_evaluate_prints_ap3d_with_the_test_filter(tmp_path):
    cut_off = annotation(center_cam=[-1, 0.4, 3], truncation=0.5)  # learned from, but not tested on
    where = ("--workspace", tmp_path / "workspace", "--workers", 1)
    file = write_set(tmp_path, [cut_off, annotation()], name="SUNRGBD_test.json")
    run_f3d("import", "omni3d", file, "--preset", "demo", *where)
    (sample,) = Dataset(Workspace(tmp_path / "workspace")).samples("test")
    right = as_found(sample.view.omni3d.objects[1:], np.array([0.5]))
    far = replace(right, score=np.array([0.9]), box_2d=right.box_2d + 500, translation_m=right.translation_m + 9)
    found = SceneObjects.concatenate([far, right])
    for name, objects in (("theirs", found), ("nameless", replace(found, category=np.full(2, "object")))):
        Scene(sample.view.camera, "given", objects, np.zeros((0, 0))).save(tmp_path / name / "found/1.json")
    folders = ("--predictions", tmp_path / "theirs", "--predictions", tmp_path / "nameless")
    printed = run_f3d("evaluate", *folders, "--json", tmp_path / "out.json", *where).stdout
    report = json.loads((tmp_path / "out.json").read_text())
    assert [report["omni3d"]["theirs"][key] for key in ("count", "ap3d", "ap3d/chair")] == [1, 1, 1]
    assert report["detection"]["theirs"]["map@0.25"] == 0.25 and report["omni3d"]["nameless"]["ap3d"] is None
    assert "AP3D" in printed and "100.0" in printed
