import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from data_tools.cues import cue_maps
from data_tools.errors import InputError
from data_tools.frames import Camera
from data_tools.seeding import Random
from data_tools.views import Maps
from f3dkit.evaluation.maps import cue_errors, true_cues
from f3dkit.methods import load_model
from f3dkit.methods.factored3d import batches, oracle
from f3dkit.methods.factored3d.named_losses import Outputs, cue_loss
from f3dkit.methods.factored3d.networks.object_network import ObjectNetwork
from f3dkit.methods.factored3d.tasks import Tasks
from f3dkit.recipes import builtin_recipe, with_overrides
from f3dkit.runs import Run, find_run
from f3dkit.training.batches import Batches
from tests.conftest import QUICK, run_f3d


def test_cues_match_a_pixel_by_pixel_reference(dataset):
    sample = max(dataset.samples("train"), key=lambda own: len(own.objects))
    view, maps, cues = sample.view, sample.pictures.maps(), true_cues(sample)
    points = view.camera.rays() * maps.depth_m[..., None]
    metres = {"depth": np.linalg.norm(points, axis=-1), "height": points @ view.T_world_camera[1, :3]}
    for row, (box, instance) in enumerate(zip(sample.objects.box_2d, sample.objects.instance, strict=True)):
        for i, j in np.ndindex(16, 16):
            y, x = int(box[1] + (box[3] - box[1]) * (i + 0.5) / 16), int(box[0] + (box[2] - box[0]) * (j + 0.5) / 16)
            if maps.instance[y, x] != instance:
                assert all(np.isnan(cue[row, :, i, j]).all() for cue in cues.values())
                continue
            assert (cues["normal"][row, :, i, j] == maps.normal[y, x]).all()
            for name, values in metres.items():
                own = values[maps.instance == instance]
                assert cues[name][row, 0, i, j] == pytest.approx((values[y, x] - own.min()) / np.ptp(own), abs=1e-3)
    assert all(max(row.values()) < 0.1 for row in cue_errors(sample, cues))


def test_a_flat_object_stays_flat_and_a_view_without_maps_has_no_cues(dataset):
    looking_down = np.array([[1, 0, 0, 0], [0, 0, -1, 2], [0, 1, 0, 0], [0, 0, 0, 1.0]])
    view = replace(dataset.samples("train")[0].view, camera=Camera.centred(16, 16, 20), T_world_camera=looking_down)
    depth_m = np.random.default_rng(0).choice([1.2, 1.201], (16, 16))
    maps, box = Maps(depth_m, np.zeros((16, 16, 3)), np.ones((16, 16)), depth_m), np.array([[0, 0, 16, 16]])
    cues = cue_maps(view, maps, box, np.array([1]))
    assert np.abs(cues["height"] - 0.5).max() < 0.02 and np.isnan(cues["normal"]).all()
    assert all(np.isnan(cue).all() for cue in cue_maps(view, None, box, np.array([0])).values())


def test_a_flipped_image_has_flipped_cues(dataset):
    sample = dataset.samples("train")[0]
    boxes, instances = sample.objects.in_mirrored_image(160).box_2d, sample.objects.instance
    flipped, plain = oracle.true_cues(sample, boxes, instances, True), true_cues(sample)
    np.testing.assert_array_equal(flipped["height"], plain["height"][..., ::-1])
    np.testing.assert_array_equal(flipped["normal"][:, 0], -plain["normal"][:, 0, :, ::-1])


def test_cue_losses_on_paper():
    estimates = {"normal": torch.tensor([[0.5, 0.5, 0], [1, 0.5, 0.5], [1, 1, 1]]).T[None, :, None]}
    estimates["depth"] = torch.tensor([[[[0.5, 0.1, 0.9]]]])
    batch = {"cue_normal": torch.tensor([[0, 0, -1], [0, 1, 0], [torch.nan] * 3]).T[None, :, None]}
    batch["cue_depth"] = torch.tensor([[[[0.2, 0.5, torch.nan]]]])
    outputs = Outputs(None, estimates, None, None)
    assert cue_loss(outputs, batch, "normal") == 0.5 and cue_loss(outputs, batch, "depth") == pytest.approx(0.125)
    assert cue_loss(outputs, {"cue_depth": batch["cue_depth"] * torch.nan}, "depth") == 0


def test_estimators_learn_alone_and_a_new_branch_changes_no_prediction(trained, dataset):
    run = find_run("factored3d", trained)
    recipe = with_overrides(builtin_recipe("cue-all", "demo"), ["pretrained=false"])
    tasks = Tasks(Run(run.folder, run.record.model_copy(update={"recipe": recipe})), dataset, torch.device("cpu"))
    task = tasks.build("estimators1")
    batch = Batches(task.training, task.collate, 3, (0,))[0]
    before = {name: tensor.clone() for name, tensor in task.network.state_dict().items()}
    optimizer, history = torch.optim.Adam(task.network.train().parameters(), 3e-3), []
    for _ in range(15):
        history.append(task.measure(batch))
        optimizer.zero_grad()
        history[-1]["loss"].backward()
        optimizer.step()
    assert all(history[-1][f"{cue}_loss"] < 0.7 * history[0][f"{cue}_loss"] for cue in recipe.branches)
    changed = [name for name, tensor in task.network.state_dict().items() if not torch.equal(tensor, before[name])]
    assert changed and all(".estimator." in name for name in changed)

    plain, inputs = (
        ObjectNetwork(recipe, 24),
        [batch[name] for name in ("images", "coarse_images", "regions", "corners")],
    )
    plain.load_state_dict(before, strict=False)
    assert torch.equal(plain.eval()(*inputs, {})[0], task.network.eval()(*inputs, {})[0])


def test_every_variant_sees_the_controls_batches(trained, dataset):
    record, samples = find_run("factored3d", trained).record, dataset.samples("train")[:3]
    control, *variants = (
        batches.collate_objects(dataset, record, builtin_recipe(name, "demo").stage4, {}, samples, Random(0))
        for name in ("factored3d", "pose-emd", "cue-all")
    )
    assert all(np.array_equal(own[key], control[key]) for own in variants for key in control)


@pytest.mark.parametrize("cue", ["normal", "height"])
def test_an_oracle_is_fed_the_maps_that_an_estimator_is_taught(trained, dataset, cue):
    recipe = with_overrides(builtin_recipe(f"oracle-{cue}", "demo"), [f"stage4.losses.{cue}=1"])
    record = find_run("factored3d", trained).record.model_copy(update={"recipe": recipe})
    samples = [sample for sample in dataset.samples("train") if len(sample.objects)][:6]  # some get flipped
    batch = batches.collate_objects(dataset, record, recipe.stage4, {}, samples, Random(0))
    fed, taught = batch[f"true-{cue}"], batch[f"cue_{cue}"]
    assert len(taught) < len(fed) == len(batch["regions"])
    expected = np.nan_to_num((taught + 1) / 2 if cue == "normal" else taught, nan=0.5)
    np.testing.assert_array_equal(fed[: len(taught)], expected)


def test_an_oracle_predicts_from_true_maps_and_refuses_a_photo(trained, dataset, tmp_path, monkeypatch):
    root = shutil.copytree(trained, tmp_path / "workspace")
    run_f3d("train", "--recipe", "oracle-depth", *QUICK, "--workspace", root)
    model = load_model(find_run("oracle-depth", root), "cpu")
    sample = max(dataset.samples("train"), key=lambda own: len(own.objects))
    study, boxes = model.study_view(sample), sample.objects.box_2d
    told = study.given(boxes, [None] * len(boxes)).objects.translation_m
    monkeypatch.setattr(oracle, "cue_maps", lambda view, _, *rest: cue_maps(view, None, *rest))
    assert not np.array_equal(told, study.given(boxes, [None] * len(boxes)).objects.translation_m)
    assert not model.can_detect
    with pytest.raises(InputError, match="needs true maps"):
        model.study(sample.pictures.image(), None, "assumed")
