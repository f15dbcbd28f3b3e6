import shutil
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from data_tools.boxes import box_iou
from data_tools.errors import InputError
from data_tools.seeding import Random
from data_tools.store.workspace import Workspace
from f3dkit.methods.factored3d.batches import choose_boxes
from f3dkit.methods.factored3d.recipe import STAGES
from f3dkit.methods.factored3d.tasks import Tasks
from f3dkit.models.weights import load_tensors
from f3dkit.recipes import builtin_recipe, with_overrides
from f3dkit.runs import Run, find_run
from f3dkit.training import loop
from f3dkit.training.batches import Batches
from f3dkit.training.pipeline import train
from tests.conftest import QUICK, run_f3d

CPU = torch.device("cpu")
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="needs CUDA"))]


def task_for(trained, dataset, stage, *overrides, device=CPU):
    run = find_run("factored3d", trained)
    recipe = with_overrides(run.record.recipe, overrides)
    return Tasks(Run(run.folder, run.record.model_copy(update={"recipe": recipe})), dataset, device).build(
        stage
    ), recipe


def test_stage_3_runs_every_stage_and_logs_curves(trained):
    run = find_run("factored3d", trained)
    assert tuple(run.record.stages) == STAGES and not list(run.folder.glob("checkpoint*"))
    for stage in STAGES:
        assert np.isfinite(run.record.stages[stage].validation["loss"])
        curves = EventAccumulator(str(run.folder / "curves" / stage)).Reload()
        assert {"loss/train", "loss/validation"} <= set(curves.Tags()["scalars"])


def test_only_stage_3_trains_the_decoder(trained):
    run = find_run("factored3d", trained)
    start, second, third = (
        load_tensors(run.weights_path(s))["decoder.logit.weight"] for s in ("autoencoder", "2", "3")
    )
    assert torch.equal(start, second) and not torch.equal(second, third)


def test_the_autoencoder_never_trains_on_held_out_models(trained, dataset):
    task, _ = task_for(trained, dataset, "autoencoder")
    assert task.training and not any(model.held_out for model in task.training)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("stage", STAGES)
def test_each_stage_fits_one_batch(trained, dataset, stage, device):
    task, _ = task_for(trained, dataset, stage, "stage3.decoded_per_batch=3", device=torch.device(device))
    batch = {name: tensor.to(device) for name, tensor in Batches(task.training, task.collate, 3, (0,))[0].items()}
    optimizer = torch.optim.Adam(task.network.to(device).train().parameters(), 1e-3 if stage != "layout" else 5e-5)
    history = []
    for _ in range(10):
        figures = task.measure(batch)
        figures["loss"].backward()
        optimizer.step()
        optimizer.zero_grad()
        history.append({name: value.item() for name, value in figures.items() if name.endswith("loss")})
    assert all(history[-1][name] < history[0][name] for name in history[0])


def test_bfloat16_agrees_with_float32(trained, dataset):
    task, _ = task_for(trained, dataset, "3", "stage3.decoded_per_batch=2")
    batch = Batches(task.training, task.collate, 2, (0,))[0]
    task.network.eval()
    with torch.autocast("cpu", torch.bfloat16):
        mixed = task.measure(batch)["loss"]
    assert mixed.dtype == torch.float32 and mixed.item() == pytest.approx(task.measure(batch)["loss"].item(), rel=0.05)


def test_a_run_resumed_mid_epoch_ends_with_the_same_weights(trained, dataset, tmp_path, monkeypatch):
    def fit(name, fail_at=None):
        task, recipe = task_for(trained, dataset, "2", "max_steps=4", "stage2.batch_size=2")
        calls = []

        def measure(batch):
            calls.append(task.network.training)
            if len(calls) == fail_at:
                raise KeyboardInterrupt
            return task.measure(batch)

        loop.fit(replace(task, measure=measure), recipe, "2", 0, CPU, tmp_path / f"{name}.safetensors", tmp_path / name)
        return task.network.state_dict(), sum(calls)

    unbroken, _ = fit("unbroken")
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", -1)
    with pytest.raises(KeyboardInterrupt):
        fit("resumed", fail_at=3)
    resumed, steps_after = fit("resumed")
    assert steps_after == 2
    torch.testing.assert_close(resumed, unbroken, rtol=0, atol=0)


def test_a_non_finite_loss_stops_training(trained, dataset, tmp_path):
    task, recipe = task_for(trained, dataset, "1")
    poisoned = replace(task, measure=lambda batch: {"loss": task.measure(batch)["loss"] * torch.nan})
    with pytest.raises(InputError, match="not finite"):
        loop.fit(poisoned, recipe, "1", 0, CPU, tmp_path / "checkpoint.safetensors", tmp_path)


def test_trained_work_is_kept_shared_and_never_replaced_unasked(trained, tmp_path):
    root = shutil.copytree(trained, tmp_path / "workspace")
    f3d = partial(run_f3d, "train", "--stage", "3", "--workspace", root, "--workers", 1)
    original = find_run("factored3d", root).record
    f3d()
    assert "--overwrite" in f3d("--set", "stage3.learning_rate=0.01", status=1).stderr
    assert "seed" in f3d("--seed", 5, status=1).stderr
    assert find_run("factored3d", root).record == original

    variant = train(
        Workspace(root), None, "3", name="variant", overrides=[*QUICK[1::2], "stage3.learning_rate=0.01"]
    ).record
    assert [variant.stages[stage] == original.stages[stage] for stage in STAGES] == [True] * 4 + [False]
    f3d("--name", "variant", "--overwrite", *QUICK)
    assert find_run("variant", root).record == original and len(list(root.glob("runs/variant/*.safetensors"))) == 5

    run_f3d("preprocess", "voxelize", "--fit", "cube", "--workspace", root, "--workers", 1)
    assert "other data" in f3d(status=1).stderr


def test_boxes_are_sampled_by_the_papers_rule(dataset):
    stage, matched = builtin_recipe("factored3d", "paper").stage2, 0
    for sample in dataset.samples("train"):
        objects = sample.view.objects
        positives, owners, negatives = choose_boxes(objects, dataset.proposals(sample), stage, Random(0))
        assert set(owners) == set(np.flatnonzero(~objects.ignore))
        assert (box_iou(positives, objects.box_2d[owners]).diagonal() >= 0.7).all()
        assert len(negatives) and (box_iou(negatives, objects.box_2d) < 0.3).all()
        assert len(positives) <= max(10, len(sample.objects)) and len(positives) + len(negatives) <= 40
        matched += len(positives) - len(sample.objects)
    assert matched > 20


def test_an_epoch_shows_each_item_once():
    batches = Batches(range(10), lambda items, _: {"items": np.array(items)}, 4, (0,))
    stream = torch.cat([batches[step]["items"] for step in range(5)]).tolist()
    assert sorted(stream[:10]) == sorted(stream[10:]) == list(range(10)) and stream[:10] != stream[10:]


def test_the_paper_preset_has_the_published_schedule():
    recipe = builtin_recipe("factored3d", "paper")
    assert [recipe.schedule(stage).epochs for stage in STAGES] == [800, 8, 8, 1, 1]
    assert {loop.learning_rate(recipe.stage1, step, 100) for step in range(100)} == {1e-4}


@pytest.mark.parametrize(
    "bad", ["epochs=1", "stage1=3", "stage1.epochs", "stage1.epochs=-1", "stage1.epochs=nan", "coarse_size=[50,64]"]
)
def test_a_bad_override_is_refused(bad):
    with pytest.raises(InputError, match="--set"):
        with_overrides(builtin_recipe("factored3d", "demo"), [bad])
