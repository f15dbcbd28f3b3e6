"""lift learning from photos with depth and class maps. Rendered views stand in for the photos."""

import shutil

import numpy as np
import pytest
import torch
from PIL import Image

import f3dkit
from data_tools.dataset import Dataset
from data_tools.frames import Camera
from data_tools.seeding import Random
from data_tools.store.workspace import Workspace
from data_tools.taxonomy import BACKGROUNDS, PAPER_CLASSES
from f3dkit.methods.lift.training.batch import MapTruth
from f3dkit.methods.lift.training.batches import Collator, examples_of
from f3dkit.methods.lift.training.detection_losses import photo_vote_loss
from f3dkit.methods.lift.training.inheritance import hasten, undo_hastening
from f3dkit.methods.lift.training.room_losses import map_losses
from f3dkit.models.weights import load_tensors
from f3dkit.runs import Run
from tests.conftest import QUICK, run_f3d

TRAIN = ("train", "--recipe", "lift", *QUICK, "--set", "photo_crops=4", "--set", "channel_dropout=0.1")


@pytest.fixture(scope="module")
def mixed(prepared, dataset, tmp_path_factory):
    """A workspace with rooms, one photo with maps, and a trained lift."""
    folder = tmp_path_factory.mktemp("mixed")
    sample = max(dataset.samples("train"), key=lambda sample: len(sample.objects))
    maps, camera = sample.pictures.maps(), sample.view.camera
    is_floor = sample.view.height_map_m(maps.depth_m) < 0.01
    pictures = {
        "images": sample.pictures.image(),
        "depth": (1000 * maps.depth_m).astype(np.uint16),
        "labels": np.select([maps.instance > 0, is_floor], [3, 2], 1).astype(np.uint8),
    }
    for name, picture in pictures.items():
        (folder / "photos" / name).mkdir(parents=True)
        Image.fromarray(picture).save(folder / "photos" / name / "a.png")
    (folder / "labels.toml").write_text('1 = ["wall", "ceiling"]\n2 = "floor"\n3 = ["other", "bed", "chair", "lamp"]')
    root = shutil.copytree(prepared, folder / "workspace")
    options = ("--intrinsics", camera.fx, camera.fy, camera.cx, camera.cy, "--labels", folder / "labels.toml")
    run_f3d("import", "rgbd", folder / "photos", *options, "--split", "train", "--workspace", root, "--workers", 1)
    run_f3d(*TRAIN, "--set", "heads.batch_size=40", "--workspace", root, "--workers", 1)
    return root


def test_photos_with_maps_make_a_run_learn_the_whole_room(mixed, dataset):
    run = Run.open(mixed / "runs/lift")
    assert run.record.recipe.whole_room is True and "maps.labels.weight" in load_tensors(run.weights_path("heads"))
    assert f3dkit.load(run.folder)(dataset.samples("val")[0].pictures.image(), min_score=0.05).room.height > 0
    stderr = run_f3d(*TRAIN, "--set", "whole_room=false", "--name", "b", "--workspace", mixed, status=1).stderr
    assert "learn nothing" in stderr


@pytest.mark.parametrize("seed", range(4))
def test_in_every_crop_of_a_photo_the_floor_lies_on_the_floor(mixed, seed):
    recipe = Run.open(mixed / "runs/lift").record.recipe
    collator = Collator.of(Workspace(mixed), recipe, PAPER_CLASSES, 16)
    examples = examples_of(Dataset(Workspace(mixed)).class_mapped("train"), recipe)
    assert len({example.crop for example in examples}) == 5 and len({example.bucket() for example in examples}) == 3
    heights_m = []
    for example in examples:
        batch = collator([example], Random(seed))
        depth_m, may_be = batch.maps.depth_m[0], batch.maps.candidates[0, batch.maps.labels[0]]
        points_m = Camera(*depth_m.shape[::-1], *2 * batch.inputs.intrinsics[0]).rays() * depth_m[..., None]
        is_floor = may_be[..., BACKGROUNDS.index("floor")].reshape(len(depth_m), 2, -1, 2).all((1, 3))
        heights_m += (points_m[is_floor] @ batch.room.up[0] + batch.room.camera_height_m[0]).tolist()
        assert batch.objects is None and np.isnan(batch.room.focal).all()
    assert len(heights_m) > 20 and np.quantile(np.abs(heights_m), 0.9) < 0.04


def test_any_candidate_of_a_label_is_right_and_an_unknown_label_costs_nothing():
    candidates = torch.zeros(1, 2, len(BACKGROUNDS) + 3, dtype=torch.bool)
    candidates[0, 1, -2:] = True
    labels = torch.zeros(1, 8, 8, dtype=torch.long)
    labels[:, :4] = 1

    def losses(guess):
        logits = 20 * torch.eye(len(BACKGROUNDS) + 3)[guess] - 10
        truth = MapTruth(torch.ones(1, 4, 4), labels, candidates)
        of_map = map_losses(torch.zeros(1, 4, 4), logits.expand(1, 4, 4, -1), truth)["map_label"]
        return of_map.item(), photo_vote_loss(logits[-3:].expand(1, 2, 2, -1), labels, candidates).item()

    assert max(*losses(-1), *losses(-2)) < 1e-4 and min(losses(-3)) > 0.1


def test_added_rows_learn_faster_and_are_saved_as_plain_weights():
    network = torch.nn.Sequential(torch.nn.Linear(4, 3))
    before = network[0].weight.detach().clone()
    hasten(network, {"0.weight": slice(2, 3)})
    torch.testing.assert_close(network[0].weight, before)
    network(torch.ones(4)).sum().backward()
    torch.optim.Adam(network.parameters(), lr=1e-3).step()
    undo_hastening(network)
    moves = before - network.state_dict()["0.weight"]
    torch.testing.assert_close(moves[:2], torch.full((2, 4), 1e-3))
    assert (moves[2] > 0.03).all()


def test_fine_tuning_adds_a_class_and_keeps_the_others(mixed, dataset, tmp_path):
    root, parent = tmp_path / "workspace", Run.open(mixed / "runs/lift")
    run_f3d(
        "generate", "--preset", "demo", "--rooms", 4, "--classes", "chair,vessel", "--workspace", root, "--workers", 1
    )
    tuning = ("--set", "max_steps=1", "--set", "heads.learning_rate=1e-9", "--set", "shapes.learning_rate=1e-9")
    run_f3d("train", "--init", parent.folder, *tuning, "--workspace", root, "--workers", 1)
    tuned = Run.open(root / "runs/lift-tuned")
    assert tuned.record.settings.classes == (*PAPER_CLASSES, "vessel")
    image, boxes = dataset.samples("val")[0].pictures.image(), [{"box_2d": (20, 30, 90, 100), "category": "bed"}]
    before, after = (f3dkit.load(run.folder)._model.study(image, None, "assumed") for run in (parent, tuned))
    torch.testing.assert_close(after._room.class_logits[..., :-1], before._room.class_logits, atol=1e-4, rtol=0)
    torch.testing.assert_close(after._room.boxes, before._room.boxes, atol=1e-4, rtol=0)
    assert f3dkit.load(tuned.folder)(image, boxes=boxes).objects.category.tolist() == ["bed"]
