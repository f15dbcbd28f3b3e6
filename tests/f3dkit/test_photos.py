"""Training and evaluating on data that lacks shapes, maps or fronts."""

import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

import f3dkit
from data_tools.dataset import Dataset
from data_tools.frames import matrix_from_wxyz, quarter_turns
from data_tools.store.workspace import Workspace
from data_tools.views import Objects
from f3dkit.evaluation.bootstrap import Houses
from f3dkit.evaluation.detection import Detections
from f3dkit.evaluation.objects import object_errors
from f3dkit.methods.factored3d.losses import layout_loss, pose_losses
from f3dkit.methods.factored3d.networks.object_network import Factors
from f3dkit.runs import Run
from f3dkit.scene import Scene, SceneObjects
from tests.conftest import QUICK, run_f3d
from tests.data_tools.sources.test_nyuv2 import write_nyu

R_OBJECT_LOCAL = np.array([[0, 0, 1], [0, -1, 0], [1, 0, 0]])


@pytest.fixture
def photos(dataset, tmp_path):
    """Generated views as photos of two sizes, with only their boxes."""
    images, annotations = [], []
    for index, sample in enumerate(dataset.samples("train")[:8]):
        zoom, objects = 1 + index % 2, sample.objects
        camera = sample.view.camera.resized(160 * zoom, 120 * zoom)
        height = camera.height - 30 * (index % 3 == 0)
        Image.fromarray(sample.pictures.image()).resize((camera.width, camera.height)).crop(
            (0, 0, camera.width, height)
        ).save(tmp_path / f"{index}.png")
        K = [[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]]
        images.append({"id": index, "file_path": f"{index}.png", "width": camera.width, "height": height, "K": K})
        annotations += [
            {
                "image_id": index,
                "category_name": objects.category[row],
                "center_cam": objects.translation_m[row].tolist(),
                "dimensions": objects.size_m[row].tolist(),
                "R_cam": (matrix_from_wxyz(objects.rotation_wxyz[row]) @ R_OBJECT_LOCAL).tolist(),
                "bbox2D_tight": (objects.box_2d[row] * zoom).tolist(),
            }
            for row in range(len(objects))
        ]
    for split, own in (("train", images[:6]), ("test", images[6:])):
        chosen = [a for a in annotations if a["image_id"] in [image["id"] for image in own]]
        (tmp_path / f"{split}.json").write_text(json.dumps({"images": own, "annotations": chosen}))
    run_f3d(
        "import",
        "omni3d",
        tmp_path,
        "--fronts",
        "unknown",
        "--preset",
        "demo",
        "--workspace",
        tmp_path / "w",
        "--workers",
        1,
    )
    return tmp_path / "w"


def report_of(*arguments):
    return json.loads(run_f3d("evaluate", *arguments, "--json", "-", "--workers", 1).stdout)


def as_prediction(truth, **changes):
    columns = {
        name: getattr(truth, name) for name in ("category", "box_2d", "translation_m", "rotation_wxyz", "size_m")
    }
    columns |= {
        "score": np.ones(len(truth)),
        "voxels": np.zeros((len(truth), 32, 32, 32)),
        "voxel_extent_m": truth.size_m,
    }
    return SceneObjects(**columns | changes)


def test_fine_tuning_starts_from_the_run_and_evaluation_matches_predict(trained, photos):
    source = trained / "runs/factored3d"
    run_f3d("train", "--init", source, "--set", "max_steps=2", "--workspace", photos, "--workers", 1)
    before, after = Run.open(source), Run.open(photos / "runs/factored3d-tuned")
    assert list(after.record.stages) == ["autoencoder", "layout", "3"]
    assert (after.record.camera, after.record.rotation_bins_wxyz) == (
        before.record.camera,
        before.record.rotation_bins_wxyz,
    )
    assert after.weights_path("layout").read_bytes() == before.weights_path("layout").read_bytes()
    weights = [f3dkit.load(run.folder)._model.objects.translation.weight.detach() for run in (before, after)]
    assert 0 < (weights[0] - weights[1]).abs().max() < 1e-3

    report = report_of("--workspace", photos)
    row = report["objects"]["factored3d-tuned"]
    assert row["shape_iou_median"] is None and row["rotation_median_deg"] < 120 and report["layout"] == {}
    errors, predictor = [], f3dkit.load(after.folder)
    for sample in Dataset(Workspace(photos)).samples("test"):
        camera, boxes = sample.view.camera, [{"box_2d": box} for box in sample.objects.box_2d.tolist()]
        scene = predictor(photos.parent / f"{sample.view.id}.png", (camera.fx, camera.fy, camera.cx, camera.cy), boxes)
        errors += np.linalg.norm(scene.objects.translation_m - sample.objects.translation_m, axis=1).tolist()
    assert report["boxes"]["factored3d-tuned"]["translation_median_m"] == pytest.approx(np.median(errors))

    run_f3d("import", "omni3d", photos.parent / "train.json", "--split", "test", "--workspace", photos, "--workers", 1)
    assert "has seen 6" in run_f3d("evaluate", "--workspace", photos, status=1).stderr


def test_training_from_scratch_on_photos_says_what_it_could_not_learn(photos):
    run_f3d("cluster-rotations", "--bins", 4, "--workspace", photos, "--workers", 1)
    run_f3d("train", "--stage", "1", *QUICK, "--workspace", photos, "--workers", 1)
    assert sum("to learn from" in note for note in report_of("--workspace", photos)["notes"]) == 2


def test_nyu_scores_shapes_and_layouts(trained, tmp_path):
    where = ("--workspace", tmp_path / "w", "--workers", 1)
    run_f3d("import", "nyuv2", write_nyu(tmp_path / "nyu"), "--val-share", 0, "--preset", "demo", *where)
    run_f3d(
        "train", "--init", trained / "runs/factored3d", "--stage", "1", "--name", "n", "--set", "max_steps=1", *where
    )
    report = report_of(*where[:2])
    assert report["objects"]["baseline"]["shape_iou_median"] == 1, "both frames hold the same furniture"
    assert report["objects"]["n"]["shape_iou_median"] is not None and report["layout"]["n"]["count"] == 1


@pytest.mark.parametrize("turn", range(4))
def test_a_turned_description_of_the_same_object_is_perfect_only_if_the_front_is_unknown(dataset, turn):
    sample = dataset.samples("train")[0]
    truth = sample.objects
    turned = truth.turned(np.full(len(truth), turn))
    cells = np.stack(np.meshgrid(*[np.arange(32) - 15.5] * 3, indexing="ij"), -1)
    R_truth_turned = matrix_from_wxyz(truth.rotation_wxyz[0]).T @ matrix_from_wxyz(turned.rotation_wxyz[0])
    x, y, z = np.moveaxis(np.rint(cells @ R_truth_turned.T + 15.5).astype(int), -1, 0)
    predicted = as_prediction(turned, voxels=dataset.shapes.grids(truth)[:, x, y, z])
    scene = Scene(sample.view.camera, "given", predicted, np.ones((2, 2)))
    np.testing.assert_allclose(object_errors(dataset, sample, scene).rotation_deg, (0, 90, 180, 90)[turn], atol=1e-3)
    frontless = replace(
        sample, view=replace(sample.view, objects=replace(truth, front_known=np.zeros(len(truth), bool)))
    )
    errors, as_boxes = object_errors(dataset, frontless, scene), object_errors(dataset, sample, scene)
    np.testing.assert_allclose([errors.rotation_deg, errors.scale, 1 - errors.shape_iou], 0, atol=1e-3)
    np.testing.assert_allclose([as_boxes.rotation_mod90_deg, as_boxes.size, 1 - as_boxes.iou3d], 0, atol=1e-3)


def test_average_precision_with_repeats_ignored_objects_and_merged_classes(dataset):
    def cubes(*rows):
        return Objects.without_shapes(
            [(n, (0, 0, 1, 1), (1, 0, 0, 0), (x, 0, 3), (1, 1, 1), i) for n, x, i in rows], False
        )

    truth = cubes(("table", 0, False), ("desk", 5, False), ("table", 10, True))
    found = cubes(("table", 0, False), ("table", 0.1, False), ("table", 10, False), ("table", 5.7, False))
    detections = Detections({"desk": "table"})
    sample = dataset.samples("train")[0]
    sample = replace(sample, view=replace(sample.view, objects=truth))
    detections.add(dataset, sample, as_prediction(found, score=np.array([0.9, 0.8, 0.7, 0.6])))
    figures = {key: draws[0] for key, draws in detections.box_figures(Houses([sample.view.house_id])).items()}
    assert figures["map@0.15"] == pytest.approx((1 + 2 / 3) / 2), "a hit, a repeat, neither, and a hit at IoU 0.18"
    assert figures["ap@0.25/table"] == 0.5


def test_losses_take_any_facing_and_skip_what_is_unknown():
    logits = torch.tensor([[-30.0, 30, -30, -30, 30]])
    factors = Factors(torch.zeros(1, 20), logits, torch.zeros(1, 3), torch.tensor([[3.0, 2, 1]]).log())
    scales = torch.tensor([[[1.0, 2, 3], [3, 2, 1]] * 2])
    losses = pose_losses(factors, torch.tensor([[0, 1, 2, 3]]), torch.zeros(1, 3), scales)
    assert (losses["rotation"].item(), losses["scale"].item()) == pytest.approx((np.log(2), 0), abs=1e-5)
    assert pose_losses(factors, torch.zeros(1, 4, dtype=int), torch.zeros(1, 3), scales * torch.nan)["scale"] == 0
    assert layout_loss(torch.tensor([1.0, 5]), torch.tensor([2, torch.nan])) == 0.5
    assert quarter_turns(np.array([1.0, 0, 0, 0]))[2] == pytest.approx([0, 0, 1, 0])
