import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image

import f3dkit
from data_tools.errors import InputError
from data_tools.frames import Camera, matrix_from_wxyz
from data_tools.seeding import Random
from data_tools.store.workspace import Workspace
from data_tools.taxonomy import BACKGROUNDS, PAPER_CLASSES
from f3dkit.evaluation.metrics import voxel_iou
from f3dkit.methods.lift.inference.boxes import UprightBoxes
from f3dkit.methods.lift.inference.floor import rest_on_floor
from f3dkit.methods.lift.inference.footprints import behind_objects, rivalry_of_boxes, without_repeats
from f3dkit.methods.lift.inference.walls import fit_outline
from f3dkit.methods.lift.network.backbone import Backbone
from f3dkit.methods.lift.network.canvas import ALL_LENSES, USUAL_LENSES, Window
from f3dkit.methods.lift.network.fronts import likeliest_front
from f3dkit.methods.lift.network.geometry import heading, level_axes, phase, phasor, turned
from f3dkit.methods.lift.training.batches import Collator, examples_of
from f3dkit.methods.lift.training.carving import reboxed
from f3dkit.methods.lift.training.room_truth import room_truth
from f3dkit.models.pretrained import normalised
from f3dkit.models.weights import load_tensors
from f3dkit.runs import SHIPPED, Run
from f3dkit.scene import OCCUPIED, Scene
from f3dkit.scene.shell import layout_depth_m
from f3dkit.training import loop
from f3dkit.training.muon import orthogonalised
from tests.conftest import QUICK, run_f3d
from tests.f3dkit.test_photos import photos  # noqa: F401 - a fixture

TRAIN = ("train", "--recipe", "lift", *QUICK, "--set", "max_steps=4")


@pytest.fixture(scope="module")
def lifted(prepared, tmp_path_factory):
    root = shutil.copytree(prepared, tmp_path_factory.mktemp("lifted") / "workspace")
    run_f3d(*TRAIN, "--workspace", root)
    return root


def test_the_level_frame():
    axes = level_axes(torch.nn.functional.normalize(torch.tensor([0.1, -1, -0.3]), dim=0))
    torch.testing.assert_close(axes @ axes.T, torch.eye(3))
    assert axes[0, 0] > 0.9 and axes[2, 2] > 0.9
    torch.testing.assert_close(
        heading(turned(torch.tensor([1.0, 5, 1]), torch.tensor(0.5))), torch.tensor(np.pi / 4 + 0.5)
    )


@pytest.mark.parametrize("side", range(4))
def test_sure_sides_leave_only_the_choice_of_a_front_and_doubtful_ones_give_way(side):
    front = 0.2 + side * np.pi / 2
    fronts = 2 * phasor(torch.tensor([front + 0.6, 2 * (front + 0.6)]))
    found = likeliest_front(torch.tensor([[1], [0.6], [0]]) * phasor(torch.tensor(4 * front)), fronts.expand(3, 2, 2))
    sure, doubtful, blind = phase(phasor(found - front)).tolist()
    assert sure == pytest.approx(0, abs=1e-5) and 0.1 < doubtful < 0.5 and blind == pytest.approx(0.6, abs=0.01)


@pytest.mark.parametrize("seed", range(4))
def test_an_empty_rooms_depth_gives_its_surfaces_ceiling_and_heading(seed):
    rng, camera = Random(seed), Camera.centred(60, 60, 25)
    up = np.array([rng.uniform(-0.05, 0.05), -1, rng.uniform(-0.3, 0)])
    up, turn = up / np.linalg.norm(up), rng.uniform(-0.7, 0.7)
    rays = turned(torch.tensor(camera.rays()).double() @ level_axes(torch.tensor(up)).T, torch.tensor(-turn)).numpy()
    reach_m = np.where(rays > 0, (2, 1.1, 4), (-3, -1.5, -4)) / rays
    depth_m, expected = reach_m.min(-1), np.where(reach_m.argmin(-1) == 1, 2 * (rays[..., 1] > 0), 1)
    depth_m[0, 0] = 0
    surface, ceiling_m, walls_heading = room_truth(depth_m, camera, up)
    assert set(expected.ravel()) == {0, 1, 2} and (surface == expected).mean() > 0.97 and surface[0, 0] == -1
    assert ceiling_m == pytest.approx(1.1) and walls_heading == pytest.approx(turn, abs=0.01)


@pytest.mark.parametrize("seed", range(6))
def test_in_any_window_and_mirror_the_labels_agree_with_the_maps(lifted, seed):
    recipe = replace(Run.open(lifted / "runs/lift").record.recipe, window_chance=1)
    collator = Collator.of(Workspace(lifted), recipe, PAPER_CLASSES, 16)
    batch = collator(examples_of(collator.dataset.samples("train"), recipe), Random(seed))
    room, objects, inside, on_floor, same_class = batch.room, batch.objects, [], [], []
    for index, owner in enumerate(room.owner):
        rays, up = Camera(*owner.shape[::-1], *batch.inputs.intrinsics[index]).rays(), room.up[index]
        floor = (rays * room.layout_depth_m[index, ..., None])[room.surface[index] == 0]
        on_floor += (np.abs(floor @ up + room.camera_height_m[index]) < 0.1).tolist()
        may_be = batch.maps.candidates[index, batch.maps.labels[index, 2::4, 2::4], len(BACKGROUNDS) :]
        for row in np.flatnonzero(objects.is_object[index]):
            offsets = (rays * room.depth_m[index, ..., None])[owner == row] - objects.translation_m[index, row]
            front = objects.front[index, row]
            local = offsets @ np.array([np.cross(up, front), up, front]).T
            inside += (np.abs(local) < objects.size_m[index, row] / 2 + 0.15).all(1).tolist()
            same_class += may_be[owner == row, objects.category[index, row]].tolist()
    assert len(inside) > 50 and np.mean(inside) > 0.95 and np.mean(on_floor) > 0.85 and np.mean(same_class) > 0.6


def test_walls_fitted_to_the_true_layout_give_it_back(dataset):
    errors = []
    for sample in dataset.samples("train"):
        view, truth = sample.view, sample.pictures.layout_depth_m()
        axes = level_axes(torch.tensor(view.T_world_camera[1, :3])).numpy()
        rays, height_m = view.camera.rays() @ axes.T, view.T_world_camera[1, 3]
        points = (rays * truth[..., None])[2::5, 2::5].reshape(-1, 3)
        top = points[:, 1].max()
        is_wall = (points[:, 1] > 0.03 - height_m) & ((points[:, 1] < top - 0.01) | (top < 0.6))
        x_axis = axes @ view.T_world_camera[0, :3]
        outline = fit_outline(points, is_wall.astype(float), np.arctan2(x_axis[0], x_axis[2]))
        assert len(outline) - 1 <= 5
        errors.append(np.abs(layout_depth_m(rays, outline, height_m, max(top, 0.6), 20) / truth - 1).mean())
    assert np.median(errors) < 0.005 and max(errors) < 0.05


def test_objects_meet_at_one_floor_and_a_sure_one_moves_least():
    centres, sizes = np.array([(0, -0.9, 3), (1, -1.1, 3), (0, 0.2, 4)]), np.ones((3, 3))
    standing, spreads = np.array([True, True, False]), np.array([0.02, 0.2, 0.1])
    boxes, height_m = rest_on_floor(UprightBoxes(centres, sizes, np.zeros(3)), standing, spreads, np.ones(3), 1.5, 0.1)
    moved, resized = boxes.centre_m, boxes.size_m
    np.testing.assert_allclose((moved - resized / 2)[:2, 1], -height_m)
    assert 1.4 < height_m < 1.5 and abs(moved[0, 2] - 3) < 0.02 and moved[1, 2] < 2.8
    assert (moved[2] == centres[2]).all() and (resized[2] == 1).all()


@pytest.mark.parametrize(
    ("names", "rise_m", "is_repeat"),
    [
        (["refrigerator", "cabinet"], 0, True),
        (["window", "window"], 0.1, True),
        (["counter", "cabinet"], 1.2, False),
        (["counter", "washer"], 0, False),
        (["window", "curtain"], 0, False),
    ],
)
def test_boxes_that_cannot_share_a_place_are_repeats(names, rise_m, is_repeat):
    boxes = UprightBoxes(np.array([(0, 0, 3), (0.05, rise_m, 3)]), np.ones((2, 3)), np.zeros(2))
    scores = without_repeats(np.array([0.9, 0.8]), rivalry_of_boxes(boxes, names), boxes.footprints())
    assert scores[0] == 0.9
    assert scores[1] < 0.4 if is_repeat else scores[1] == 0.8


def test_a_repeat_loses_score_and_a_wall_gives_way_to_furniture():
    centres = np.array([(0, 0, 3), (0.1, 0, 3), (0, 0, 3), (3, 0, 3)])
    outlines = UprightBoxes(centres, np.array([(2, 1, 1), *[(0.5, 1, 0.5)] * 3]), np.full(4, np.pi / 2)).footprints()
    assert outlines[0].bounds == pytest.approx((-0.5, 2, 0.5, 4))
    kinds = np.array(["bed", "bed", "chair", "bed"])
    scores = without_repeats(np.array([0.9, 0.8, 0.7, 0.6]), kinds[:, None] == kinds, outlines)
    np.testing.assert_allclose(scores, [0.9, 0.16, 0.7, 0.6])
    points = np.array([(0, 0.9, 3.6), (0, 0, 5), (-2, 0, 3.6), (0, 0, 1)])
    np.testing.assert_allclose(behind_objects(points, outlines[:1]), [(0, 1, 4), *points[1:]])


def test_a_stopped_run_resumes_to_the_same_weights(lifted, tmp_path, monkeypatch):
    root = shutil.copytree(lifted, tmp_path / "workspace", ignore=shutil.ignore_patterns("runs"))
    save = loop.save_checkpoint

    def save_and_stop(*arguments):
        save(*arguments)
        raise InputError("stopped")

    with monkeypatch.context() as patch:
        patch.setattr(loop, "CHECKPOINT_SECONDS", -1)
        patch.setattr(loop, "save_checkpoint", save_and_stop)
        run_f3d(*TRAIN, "--workspace", root, status=1)
    run_f3d(*TRAIN, "--workspace", root)
    for stage in ("heads", "shapes", "kinds"):
        whole, resumed = (load_tensors(Run.open(folder / "runs/lift").weights_path(stage)) for folder in (lifted, root))
        torch.testing.assert_close(resumed, whole, rtol=0, atol=0)


def test_shapes_are_added_to_trained_heads_and_change_nothing_else(lifted, dataset, tmp_path):
    root, image = shutil.copytree(lifted, tmp_path / "workspace"), dataset.samples("train")[0].pictures.image()
    train = (*TRAIN, "--name", "plain", "--workspace", root)
    run_f3d(*train, "--set", "shapes=none")
    boxes = [{"box_2d": (5 + 9 * row, 20, 60 + 9 * row, 100)} for row in range(10)]
    predictors = (f3dkit.load(name, workspace=root, shapes="free", settle=False) for name in ("plain", "lift"))
    plain, carved = (predictor(image, boxes=boxes).objects for predictor in predictors)
    np.testing.assert_array_equal(plain.translation_m, carved.translation_m)
    assert plain.voxels.shape == carved.voxels.shape and (plain.voxels != carved.voxels).any(axis=(1, 2, 3)).all()
    run_f3d(*train, "--overwrite")
    assert Run.open(root / "runs/plain").record.stages == Run.open(root / "runs/lift").record.stages


@pytest.mark.parametrize("seed", range(4))
def test_a_grid_in_another_box_holds_the_same_solid(seed):
    rng = Random(seed)
    grid, low, high = rng.random((32, 32, 32)) < 0.5, rng.uniform(-0.3, 0.2, 3), rng.uniform(0.8, 1.5, 3)
    moved = reboxed(grid, low, high)
    for cell in rng.integers(32, size=(300, 3)):
        place = low + (high - low) * (cell + 0.5) / 32
        assert moved[tuple(cell)] == (((place >= 0) & (place < 1)).all() and grid[tuple((place * 32).astype(int))])


def test_it_is_evaluated_and_fine_tuned_like_any_run(lifted, photos):  # noqa: F811
    report = json.loads(run_f3d("evaluate", "--json", "-", "--workspace", lifted).stdout)
    assert all(report[table]["lift"]["count"] for table in ("objects", "boxes", "detection", "scene", "layout"))
    assert report["fitted_rows"] == ["lift"] and report["objects"]["lift"]["right_kind_share"] is not None
    free = run_f3d("evaluate", "--shapes", "free", "--workspace", lifted).stdout
    assert "Shapes: free-form." in free and "Right kind" not in free
    assert 0 <= report["boxes"]["lift"]["distance_coverage"] <= 1
    run_f3d("train", "--init", lifted / "runs/lift", "--set", "max_steps=2", "--workspace", photos, "--workers", 1)
    tuned, source = Run.open(photos / "runs/lift-tuned"), Run.open(lifted / "runs/lift")
    assert tuned.is_finished
    assert all(
        tuned.weights_path(own).read_bytes() == source.weights_path(own).read_bytes() for own in ("shapes", "kinds")
    )


def test_settings_that_lift_cannot_use_are_refused(scratch):
    assert "no stage layout" in run_f3d(*TRAIN, "--stage", "layout", "--workspace", scratch, status=1).stderr
    run_f3d("preprocess", "voxelize", "--fit", "cube", "--workspace", scratch, "--workers", 1)
    assert "--fit tight" in run_f3d(*TRAIN, "--workspace", scratch, status=1).stderr


def test_a_missing_local_backbone_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("F3D_DINOV2", str(tmp_path))
    with pytest.raises(InputError, match="F3D_DINOV2"):
        f3dkit.load()


def test_the_shipped_weights_are_small_and_reconstruct_new_rooms(shipped, dataset):
    assert sum(path.stat().st_size for path in (SHIPPED / "lift").iterdir()) < 40e6
    errors_m, found, shape_ious = [], [], []
    for sample in dataset.samples("train")[:10]:
        camera, truth = sample.view.camera, sample.objects
        intrinsics, boxes = (camera.fx, camera.fy, camera.cx, camera.cy), [{"box_2d": b} for b in truth.box_2d.tolist()]
        scene = shipped(sample.pictures.image(), intrinsics, boxes)
        errors_m += np.linalg.norm(scene.objects.translation_m - truth.translation_m, axis=1).tolist()
        shape_ious += voxel_iou(scene.objects.voxels > OCCUPIED, dataset.shapes.grids(truth)).tolist()
        assert np.dot(scene.up, sample.view.T_world_camera[1, :3]) > np.cos(np.radians(10))
        found.append(bool(set(shipped(sample.pictures.image()).objects.category) & set(truth.category)))
    assert np.median(errors_m) < 0.4 and np.mean(found) >= 0.7 and np.median(shape_ious) > 0.4


@pytest.mark.parametrize("size", [(160, 120), (90, 120), (160, 40)])
def test_a_bare_photo_of_any_shape_gives_a_whole_scene(shipped, dataset, tmp_path, size):
    Image.fromarray(dataset.samples("train")[0].pictures.image()).crop((0, 120 - size[1], size[0], 120)).save(
        tmp_path / "a.png"
    )
    run_f3d("predict", tmp_path / "a.png", "--out", tmp_path / "out", "--min-score", 0.05, "--force")
    scene = Scene.load(tmp_path / "out/a.json")
    objects, floor = scene.objects, scene.planes[0]
    assert scene.intrinsics_source == "estimated" and floor.kind == "floor" and len(objects)
    np.testing.assert_allclose(matrix_from_wxyz(objects.rotation_wxyz)[:, :, 1] @ scene.up, 1, atol=1e-5)
    clearance_m = objects.translation_m @ floor.normal + floor.distance - objects.size_m[:, 1] / 2
    np.testing.assert_allclose(clearance_m[np.isin(objects.category, ("bed", "sofa", "desk"))], 0, atol=1e-5)
    distance_m, (least, most) = np.linalg.norm(objects.translation_m, axis=1), scene.intervals.distance_m.T
    assert (least < distance_m).all() and (distance_m < most).all()
    assert len(shipped(tmp_path / "a.png", boxes=[]).objects) == 0


def test_a_crop_keeps_its_place_on_the_canvas():
    assert Window.of(Camera(640, 480, 519, 519, 325, 253), 588, USUAL_LENSES) == Window((28, 21), (28, 21), (0, 0))
    assert Window.of(Camera(640, 320, 519, 519, 320, 80), 588, USUAL_LENSES) == Window((28, 14), (28, 21), (0, 7))
    assert Window.of(Camera(360, 480, 519, 519, 180, 240), 588, USUAL_LENSES) == Window((16, 21), (28, 21), (6, 0))
    assert Window.of(Camera.centred(640, 480, 230), 588, USUAL_LENSES).size[0] == 42, (
        "a very wide lens gets more tokens"
    )
    assert Window.of(Camera.centred(640, 480, 230), 588, ALL_LENSES).size == (28, 21), "unless it was trained on"
    assert Window.of(Camera.centred(480, 640, 519), 588, ALL_LENSES) == Window((21, 28), (21, 28), (0, 0))


def test_on_a_whole_canvas_the_backbone_is_timms():
    backbone, image = (
        Backbone("small", pretrained=False),
        np.random.default_rng(0).integers(0, 255, (42, 70, 3), np.uint8),
    )
    tokens, summary = backbone(image, Window.whole(70, 42, 15))
    expected = backbone.vit.forward_features(normalised(torch.from_numpy(image[None])))[0]
    torch.testing.assert_close(torch.cat([summary[None], tokens.flatten(0, 1)])[:, -384:], expected)


@pytest.mark.parametrize("shape", [(40, 100), (100, 40)])
def test_muon_keeps_a_matrixs_directions_and_evens_out_their_weights(shape):
    matrix = torch.randn(shape, generator=torch.Generator().manual_seed(0)) * 1e-4
    left, _, right = torch.linalg.svd(matrix, full_matrices=False)
    weights = left.T @ orthogonalised(matrix) @ right.T
    assert weights.diag().min() > 0.6 and weights.diag().max() < 1.25
    assert (weights - weights.diag().diag()).abs().max() < 0.01
    assert (orthogonalised(matrix, torch.bfloat16) - orthogonalised(matrix)).norm() < 0.05 * min(shape) ** 0.5
